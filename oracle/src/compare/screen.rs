//! An interpreter's opinion of a candidate, before it goes to a VM that says nothing of how it ran.
//!
//! It ends an endless candidate by fuel and not by a timeout, and it notices one that has come to depend
//! on the tier.

use super::predicate::{Conduct, fuel_after};
use crate::compare::Interpreter;
use crate::model::{Ending, Error, Limits, Run, Testcase};

/// A program that takes more back edges and calls is too slow to run twice for each candidate.
const MAX_FUEL: u64 = 50_000_000;

pub(super) struct Screen {
    interpreter: Interpreter,
    conduct: Conduct,
    fuel: Option<u64>,
}

impl Screen {
    /// `None` if the interpreter cannot run the original to its end.
    pub(super) fn of(
        mut interpreter: Interpreter,
        original: &Testcase,
    ) -> Result<Option<Self>, Error> {
        let run = interpret(&mut interpreter, original, Some(MAX_FUEL))?;
        let ends = matches!(run.observation.ending, Ending::Exit(_));
        Ok(ends.then(|| Self {
            interpreter,
            conduct: Conduct::of(&run),
            fuel: fuel_after(&run),
        }))
    }

    /// What a candidate may burn.
    pub(super) fn fuel(&self) -> Option<u64> {
        self.fuel
    }

    pub(super) fn allows(&mut self, candidate: &Testcase) -> Result<bool, Error> {
        let run = interpret(&mut self.interpreter, candidate, self.fuel)?;
        Ok(self.conduct.allows(&Conduct::of(&run)))
    }
}

fn interpret(
    interpreter: &mut Interpreter,
    testcase: &Testcase,
    fuel: Option<u64>,
) -> Result<Run, Error> {
    let limits = Limits {
        fuel,
        ..Limits::default()
    };
    interpreter.vm.load(&testcase.program())?;
    interpreter.vm.run(&interpreter.mode, limits)
}
