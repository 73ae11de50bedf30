//! Our own interpreter's opinion of a candidate, before it goes to a VM that says nothing of how a program ran.
//!
//! It ends an endless candidate by fuel and not by a timeout, and it notices one that has come to depend on the tier.

use super::Specimen;
use super::trial::{Conduct, fuel_after};
use crate::{Embedded, Ending, Error, Executor, Limits, Plan, Run};

/// A program that takes more back edges and calls is too slow to run twice for each candidate.
const MAX_FUEL: u64 = 50_000_000;

pub(super) struct Screen {
    vm: Embedded,
    conduct: Conduct,
    fuel: Option<u64>,
}

impl Screen {
    /// `None` if our VM cannot run the original to its end.
    pub(super) fn of(original: &Specimen) -> Result<Option<Self>, Error> {
        let mut vm = Embedded::new()?;
        let run = interpret(&mut vm, original, Some(MAX_FUEL))?;
        let ends = matches!(run.observation.ending, Ending::Exit(_));
        Ok(ends.then(|| Self {
            vm,
            conduct: Conduct::of(&run),
            fuel: fuel_after(&run),
        }))
    }

    pub(super) fn allows(&mut self, candidate: &Specimen) -> Result<bool, Error> {
        Ok(self.conduct.allows(&Conduct::of(&interpret(
            &mut self.vm,
            candidate,
            self.fuel,
        )?)))
    }
}

fn interpret(vm: &mut Embedded, specimen: &Specimen, fuel: Option<u64>) -> Result<Run, Error> {
    vm.load(&specimen.program())?;
    vm.run(
        &Plan::default().lineup().reference,
        Limits {
            fuel,
            ..Limits::default()
        },
    )
}
