//! The one way in which the oracle reaches a VM, its own included.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use jitfuzz_classfile::ClassFile;
use serde::{Deserialize, Serialize};

use crate::{Ending, Error, Observation};

/// A JVM that runs one program in several modes.
///
/// What goes wrong in a program, a crash of the VM included, is an [`Ending`]. An [`Error`] means that the VM cannot be
/// used at all, and stops the work.
pub trait Executor {
    /// Takes the program that the next runs are of, so that it is parsed and verified once.
    fn load(&mut self, program: &TestProgram) -> Result<(), Error>;

    /// Runs the loaded program's `main` with no arguments. Nothing may be left over from an earlier run.
    fn run(&mut self, mode: &Mode, limits: Limits) -> Result<Run, Error>;

    /// Runs it as a user would, in a new process with a plain command. A split counts only if it shows there too.
    ///
    /// The default is `None`, which says that [`run`](Self::run) is as good.
    fn run_alone(&mut self, _mode: &Mode, _limits: Limits) -> Result<Option<Observation>, Error> {
        Ok(None)
    }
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
}

/// A program to run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TestProgram {
    /// The internal name of the class that has `main`.
    pub main_class: String,
    /// Where its classes are.
    pub classes: Classes,
    /// The method of the main class that holds the test, if `main` only drives it. No mode is confirmed without it.
    pub test_method: Option<String>,
}

impl TestProgram {
    /// A program in which every method counts as test code.
    pub fn new(main_class: impl Into<String>, classes: Classes) -> Self {
        Self {
            main_class: main_class.into(),
            classes,
            test_method: None,
        }
    }
}

/// Where a program's classes are.
#[derive(Clone, Debug)]
pub enum Classes {
    /// In memory.
    Memory(Vec<Arc<ClassFile>>),
    /// In this folder or jar.
    Path(PathBuf),
}

/// A knob's name, without a prefix, and its value.
pub(crate) type Setting = (Cow<'static, str>, Cow<'static, str>);

/// A way to run a program: a name that the executor knows, and knobs and flags on top of what the name means.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mode {
    pub(crate) name: Cow<'static, str>,
    pub(crate) knobs: Vec<Setting>,
    pub(crate) flags: Vec<String>,
}

impl Mode {
    /// The mode of this name, as it is.
    pub fn new(name: impl Into<Cow<'static, str>>) -> Self {
        Self {
            name: name.into(),
            knobs: Vec::new(),
            flags: Vec::new(),
        }
    }

    pub(crate) fn with_flags(mut self, flags: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.flags.extend(flags.into_iter().map(Into::into));
        self
    }

    /// The flags on top, for the command line of another JVM.
    pub fn flags(&self) -> impl Iterator<Item = &str> {
        self.flags.iter().map(String::as_str)
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The knobs on top, as names without a prefix and values. A later one outranks an earlier one.
    /// For another JVM they are environment variables, by their full names.
    pub fn knobs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.knobs.iter().map(|(name, value)| (&**name, &**value))
    }
}

/// What one run may spend. An executor enforces those that it can.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Back edges and calls.
    pub fuel: Option<u64>,
    /// Time on the wall clock.
    pub time: Duration,
}

impl Default for Limits {
    /// A minute, and any amount of fuel.
    fn default() -> Self {
        Self {
            fuel: None,
            time: Duration::from_secs(60),
        }
    }
}

/// The result of one run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Run {
    /// What is judged.
    pub observation: Observation,
    /// What the VM says of itself.
    pub evidence: Evidence,
}

impl Run {
    /// A run that printed nothing.
    pub(crate) fn ended(ending: Ending) -> Self {
        Observation::new(ending, Vec::new(), Vec::new()).into()
    }
}

impl From<Observation> for Run {
    /// A run without evidence. It is judged all the same, and its mode is unconfirmed.
    fn from(observation: Observation) -> Self {
        Self {
            observation,
            evidence: Evidence::default(),
        }
    }
}

/// What a VM knows about how a run went.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Evidence {
    /// The program's own test code ran in the way that the mode promises.
    pub confirmed: bool,
    /// The back edges and calls that it took, if the VM counts them.
    pub fuel_used: Option<u64>,
    /// It saw something that may rightly differ by tier: a full stack or heap, a NaN's bits, or a clock.
    pub tier_dependent: bool,
    /// What the compiler's own verifier rejected.
    pub rejections: Vec<String>,
    /// How many exceptions of each class were thrown.
    pub exceptions: BTreeMap<String, u64>,
    /// What the VM was asked to log.
    pub log: String,
    /// How many rewrites the optimizer made.
    pub(crate) rewrites: u32,
    /// The pass whose rewrite used up the limit on them.
    pub(crate) last_pass: Option<String>,
    /// For each row of the matrix, the paths on which it ran, as the embedded VM's coverage bits.
    pub(crate) coverage: BTreeMap<String, u8>,
    /// Where the IR is interpreted, the optimizer's stages that changed something, with their passes.
    pub(crate) stages: BTreeMap<u16, String>,
}
