//! The one way in which the oracle reaches a VM, its own included.

use crate::model::{Error, Limits, Mode, Observation, Run, TestProgram};

/// A JVM that runs one program in several modes.
///
/// What goes wrong in a program, a crash of the VM included, is an [`Ending`]. An [`Error`] means that the VM cannot be
/// used at all, and stops the work.
pub trait Executor {
    /// Takes the program that the next runs are of, so that it is parsed and verified once.
    fn load(&mut self, program: &TestProgram) -> Result<(), Error>;

    /// Runs the loaded program's `main`. Nothing may be left over from an earlier run.
    fn run(&mut self, mode: &Mode, limits: Limits) -> Result<Run, Error>;

    /// Runs it as a user would, in a new process with a plain command. A split counts only if it shows there too.
    ///
    /// The default is `None`, which says that [`run`](Self::run) is as good.
    fn run_alone(&mut self, _mode: &Mode, _limits: Limits) -> Result<Option<Observation>, Error> {
        Ok(None)
    }

    /// Ends the processes that have run other programs, so that no later run depends on those.
    #[doc(hidden)]
    fn renew(&mut self) {}
}

impl<E: Executor + ?Sized> Executor for Box<E> {
    fn load(&mut self, program: &TestProgram) -> Result<(), Error> {
        (**self).load(program)
    }

    fn run(&mut self, mode: &Mode, limits: Limits) -> Result<Run, Error> {
        (**self).run(mode, limits)
    }

    fn run_alone(&mut self, mode: &Mode, limits: Limits) -> Result<Option<Observation>, Error> {
        (**self).run_alone(mode, limits)
    }

    fn renew(&mut self) {
        (**self).renew();
    }
}
