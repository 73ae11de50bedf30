//! Profile pollution: a JVM that has run many programs no longer shows some failures. For example, once a method of
//! its library has trapped, C2 no longer uses the intrinsic there. A reduction would then try every step in vain.

use crate::compare::Examiner;
use crate::model::{Error, Executor, Limits, Mode, Observation, Run, TestProgram};

/// After this many candidates in a row have passed, and after each twice as many, the best one runs again.
const FIRST_CHECK: u32 = 16;

/// Where a candidate runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Process {
    Shared,
    OfItsOwn,
}

/// Runs candidates in the shared process, until the best so far fails only in one of its own.
#[derive(Clone)]
pub(crate) struct Pollution<T> {
    best: T,
    misses: u32,
    process: Process,
}

impl<T: Clone> Pollution<T> {
    pub(crate) fn new(original: T) -> Self {
        Self {
            best: original,
            misses: 0,
            process: Process::Shared,
        }
    }

    /// Where the failure is known to show.
    pub(crate) fn process(&self) -> Process {
        self.process
    }

    /// What `failure_of` gives for a candidate. One that fails becomes the best.
    pub(crate) fn attempt<F>(
        &mut self,
        candidate: &T,
        mut failure_of: impl FnMut(&T, Process) -> Result<Option<F>, Error>,
    ) -> Result<Option<F>, Error> {
        let is_due = self.misses >= FIRST_CHECK && self.misses.is_power_of_two();
        if is_due
            && self.process == Process::Shared
            && failure_of(&self.best, Process::Shared)?.is_none()
            && failure_of(&self.best, Process::OfItsOwn)?.is_some()
        {
            self.process = Process::OfItsOwn;
        }
        let found = failure_of(candidate, self.process)?;
        self.misses += 1;
        if found.is_some() {
            (self.best, self.misses) = (candidate.clone(), 0);
        }
        Ok(found)
    }
}

/// A VM that gives each run a process of its own, if it can.
struct Apart<'a>(&'a mut dyn Executor);

impl Executor for Apart<'_> {
    fn load(&mut self, program: &TestProgram) -> Result<(), Error> {
        self.0.load(program)
    }

    fn run(&mut self, mode: &Mode, limits: Limits) -> Result<Run, Error> {
        match self.0.run_alone(mode, limits)? {
            Some(observation) => Ok(observation.into()),
            None => self.0.run(mode, limits),
        }
    }

    fn run_alone(&mut self, mode: &Mode, limits: Limits) -> Result<Option<Observation>, Error> {
        self.0.run_alone(mode, limits)
    }
}

impl Examiner<'_> {
    /// Examines with a copy of itself whose runs take place in this sort of process.
    pub(crate) fn in_process<T>(
        &mut self,
        process: Process,
        examine: impl FnOnce(Examiner<'_>) -> T,
    ) -> T {
        let examiner = self.reborrow();
        match process {
            Process::Shared => examine(examiner),
            Process::OfItsOwn => examine(Examiner {
                vm: &mut Apart(examiner.vm),
                ..examiner
            }),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Which of the numbers below 120 are taken, if only the multiples of 40 fail.
    fn taken(fails_in: impl Fn(Process) -> bool) -> (Vec<u32>, Process) {
        let mut pollution = Pollution::new(120);
        let mut holds = |candidate: &u32| {
            let failure_of =
                |it: &u32, process| Ok((it.is_multiple_of(40) && fails_in(process)).then_some(()));
            pollution.attempt(candidate, failure_of).unwrap().is_some()
        };
        let taken = (1..120).rev().filter(&mut holds).collect();
        (taken, pollution.process)
    }

    #[test]
    fn candidates_get_their_own_processes_only_if_the_failure_needs_one() {
        assert_eq!(taken(|_| true), (vec![80, 40], Process::Shared));
        assert_eq!(taken(|_| false), (vec![], Process::Shared));
        assert_eq!(
            taken(|it| it == Process::OfItsOwn),
            (vec![80, 40], Process::OfItsOwn)
        );
    }
}
