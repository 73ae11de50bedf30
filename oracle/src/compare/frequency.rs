//! How often a failure shows, and where. Wrong code may depend on an address, a race or a random number.

use std::fmt;

use crate::compare::{Examiner, Failure, Process, agree};
use crate::model::{Ending, Error, Mode, Testcase};

/// A failure that is not steady is counted over so many.
const RUNS: u32 = 16;
/// The share of failing programs that may be taken for passing ones.
const MISSES: f64 = 0.02;
const MOST_ATTEMPTS: u32 = 40;

/// That of a failure which does not show in every new process. It displays as a sentence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Frequency {
    pub(crate) wrong: u32,
    pub(crate) runs: u32,
    pub(crate) process: Process,
}

impl Frequency {
    /// A failure that shows in so many runs in a row is taken to show in all.
    pub(crate) const STEADY_RUNS: u32 = 4;

    /// What is assumed of a failure that is looked for, and has not been counted.
    pub(crate) const RARE: Self = Self {
        wrong: 1,
        runs: 4,
        process: Process::OfItsOwn,
    };

    /// In how many runs it nearly always shows.
    pub(crate) fn attempts(self) -> u32 {
        let right = f64::from(self.runs - self.wrong) / f64::from(self.runs);
        (MISSES.log(right).ceil() as u32).clamp(2, MOST_ATTEMPTS)
    }
}

impl fmt::Display for Frequency {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            wrong,
            runs,
            process,
        } = self;
        match (wrong, process) {
            (0, _) => write!(
                out,
                "it was wrong once, and in none of {runs} more runs; it may need the programs that its JVM had run before"
            ),
            (_, Process::OfItsOwn) => write!(out, "it is wrong in {wrong} of {runs} runs"),
            (_, Process::Shared) => write!(
                out,
                "it is wrong in {wrong} of {runs} runs in jitfuzz's long-lived JVM, and less often or never under plain `java`"
            ),
        }
    }
}

impl Examiner<'_> {
    /// The failure where it shows most often, with its frequency unless it always does. That may be in one of the
    /// `nearby` modes, or with `may_share` in the process that runs one program after another.
    pub(crate) fn measure(
        &mut self,
        testcase: &Testcase,
        failure: &Failure,
        nearby: Vec<Mode>,
        may_share: bool,
    ) -> Result<Failure, Error> {
        let modes = [failure.mode.clone()].into_iter().chain(nearby);
        let shared = may_share.then(|| (failure.mode.clone(), Process::Shared));
        let places = modes.map(|mode| (mode, Process::OfItsOwn)).chain(shared);
        let mut best = None::<Failure>;
        self.vm.load(&testcase.program())?;
        for (position, (mode, process)) in places.enumerate() {
            // Another mode is only worth its change of flags if it is steady.
            let is_nearby = position > 0 && process == Process::OfItsOwn;
            let counted = self.count(failure, mode, process, is_nearby)?;
            let wrong = |it: &Failure| it.frequency.map(|it| it.wrong);
            if counted.frequency.is_none() {
                return Ok(counted);
            } else if best
                .as_ref()
                .is_none_or(|best| !is_nearby && wrong(&counted) > wrong(best).map(|it| 2 * it))
            {
                best = Some(counted);
            }
        }
        Ok(best.expect("its own mode has been counted"))
    }

    fn count(
        &mut self,
        failure: &Failure,
        mode: Mode,
        process: Process,
        stops_at_a_pass: bool,
    ) -> Result<Failure, Error> {
        let (reference, expected) = failure.expected.clone().expect("it is a comparison");
        let mut counted = Failure {
            mode,
            ..failure.clone()
        };
        let (mut wrong, mut runs) = (0, 0);
        if process == Process::Shared {
            self.vm.renew();
        }
        while runs < RUNS && (runs, wrong) != (Frequency::STEADY_RUNS, Frequency::STEADY_RUNS) {
            let run = self.in_process(process, |it| {
                it.vm.run(&counted.mode, failure.limits(it.limits))
            });
            let run = self.stop.check().and(run)?.observation;
            runs += 1;
            if !agree(&expected, &run) && !matches!(run.ending, Ending::NotStarted(_)) {
                wrong += 1;
                counted.actual = Some(run);
            } else if stops_at_a_pass {
                break;
            }
        }
        let is_steady = wrong == runs && process == Process::OfItsOwn;
        counted.frequency = (!is_steady).then_some(Frequency {
            wrong,
            runs,
            process,
        });
        if counted.mode != failure.mode || failure.frequency != counted.frequency || wrong < runs {
            counted.compare_with(reference, expected);
        }
        Ok(counted)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rarer_failure_gets_more_attempts() {
        let attempts = |wrong| {
            let (runs, process) = (RUNS, Process::OfItsOwn);
            Frequency {
                wrong,
                runs,
                process,
            }
            .attempts()
        };
        assert_eq!([16, 8, 5, 1].map(attempts), [2, 6, 11, 40]);
    }
}
