//! Shrinks a generated program by its generator's own steps, before its bytecode is touched.
//!
//! Each step gives a program that is as sound as the original: it verifies, ends, and does nothing that
//! may differ by tier. So no candidate needs a screen, and this works on any failure, even on a program
//! that does not build. It is also quick, since one step removes a whole statement.

use std::time::Duration;

use jitfuzz_classgen::Program;

use crate::compare::{Examiner, Failure, Pollution, Rigor, Symptom};
use crate::model::{Error, Kind, Lineup, Mode};

/// The time that a candidate gets while a timeout is shrunk, since each success costs all of it twice.
const TIMEOUT_TIME: Duration = Duration::from_secs(1);

/// The smallest program that the steps reach with a like failure, and that failure. It must pass under the flags of
/// the `cure`, if there are any, or it would show another bug. `progress` is told of each program that seems to fail.
pub(super) fn shrink(
    mut examiner: Examiner<'_>,
    original: &Program,
    reference: &Mode,
    failure: &Failure,
    cure: &[String],
    progress: &mut dyn FnMut(&Program, Failure),
) -> Result<(Program, Failure), Error> {
    if failure.kind != Kind::HotSpot {
        examiner.hotspot = None;
    }
    let lineup = Lineup::new(reference.clone(), vec![failure.mode.clone()]);
    let cured = Lineup::new(
        reference.clone(),
        vec![failure.mode.clone().with_flags(cure)],
    );
    let stop = examiner.stop;
    let full = failure.limits(examiner.limits);
    let mut hurried = full;
    if failure.symptom == Symptom::Timeout {
        hurried.time = full.time.min(TIMEOUT_TIME * full.slowness);
    }
    let mut like_failure = |program: &Program, limits, rigor, process| {
        examiner.limits = limits;
        let mut failures = |lineup, rigor| {
            examiner.rigor = failure.rigor(rigor);
            let assessment =
                examiner.in_process(process, |mut it| it.examine_generated(program, lineup));
            assessment.map(|it| it.failures.into_iter())
        };
        let Some(like) = failures(&lineup, rigor)?.find(|other| other.is_like(failure)) else {
            return Ok(None);
        };
        let is_other_bug =
            !cure.is_empty() && failures(&cured, Rigor::Quick)?.any(|it| it.kind == Kind::Split);
        let frequency = failure.frequency;
        Ok((!is_other_bug).then_some(Failure { frequency, ..like }))
    };
    // What fails in a JVM that has run other programs may pass in a new one. Only then is each step checked there.
    for rigor in [Rigor::Quick, Rigor::Thorough] {
        let mut pollution = Pollution::new(original.clone());
        let best = smallest(original, |candidate| {
            if !stop.allows_a_candidate() {
                return Ok(false);
            }
            let found = pollution.attempt(candidate, |it, process| {
                like_failure(it, failure.candidate_limits(hurried, rigor), rigor, process)
            })?;
            Ok(found.map(|failure| progress(candidate, failure)).is_some())
        })?;
        if let Some(confirmed) = like_failure(&best, full, Rigor::Thorough, failure.process())?
            && (best != *original || rigor == Rigor::Thorough)
        {
            return Ok((best, confirmed));
        }
    }
    Ok((original.clone(), failure.clone()))
}

/// After a success the search goes on from the same step. It starts over after each pass that had one.
fn smallest(
    original: &Program,
    mut holds: impl FnMut(&Program) -> Result<bool, Error>,
) -> Result<Program, Error> {
    let mut best = original.clone();
    let mut step = 0;
    let mut has_progressed = false;
    loop {
        let mut smaller = None;
        for candidate in best.shrink_steps().skip(step) {
            if holds(&candidate)? {
                smaller = Some(candidate);
                break;
            }
            step += 1;
        }
        match smaller {
            Some(candidate) => {
                best = candidate;
                has_progressed = true;
            }
            None if has_progressed => {
                step = 0;
                has_progressed = false;
            }
            None => return Ok(best),
        }
    }
}

#[cfg(test)]
mod tests {
    use jitfuzz_classgen::SeedOptions;

    use super::*;
    use crate::model::{Classes, Ending, Executor, Limits, Observation, Run, TestProgram};
    use crate::process::Stop;

    /// Prints what its function makes of the mode's name and the length of `t`.
    struct Fake(fn(&str, usize) -> &'static str, usize);

    impl Executor for Fake {
        fn load(&mut self, program: &TestProgram) -> Result<(), Error> {
            let Classes::Memory(classes) = &program.classes else {
                panic!("{program:?}")
            };
            self.1 = classes[0].methods[0].code.as_ref().unwrap().bytes.len();
            Ok(())
        }

        fn run(&mut self, mode: &Mode, _: Limits) -> Result<Run, Error> {
            let stdout = self.0(mode.name(), self.1).into();
            Ok(Observation::new(Ending::Exit(0), stdout, Vec::new()).into())
        }
    }

    /// Shrinks the one failure of a program on such a VM, and checks that no step is left.
    fn shrunk(print: fn(&str, usize) -> &'static str) -> (Program, Failure) {
        let mut examiner = Examiner {
            vm: &mut Fake(print, 0),
            hotspot: None,
            limits: Limits::default(),
            rigor: Rigor::Thorough,
            may_decline: false,
            stop: &Stop::default(),
        };
        let program = Program::from_seed(3, &SeedOptions::default());
        let lineup = Lineup::new(Mode::new("a"), vec![Mode::new("b")]);
        let failure = examiner
            .examine_generated(&program, &lineup)
            .unwrap()
            .failures
            .remove(0);
        let (small, again) = shrink(
            examiner.reborrow(),
            &program,
            &lineup.reference,
            &failure,
            &[],
            &mut |_, _| (),
        )
        .unwrap();
        let hurried = Examiner {
            stop: &Stop {
                last_candidate: Some(std::time::Instant::now()),
                ..Stop::default()
            },
            ..examiner.reborrow()
        };
        let (kept, _) = shrink(
            hurried,
            &program,
            &lineup.reference,
            &failure,
            &[],
            &mut |_, _| (),
        )
        .unwrap();
        assert!(kept == program && small != program);
        for step in small.shrink_steps() {
            assert!(
                examiner
                    .examine_generated(&step, &lineup)
                    .unwrap()
                    .failures
                    .is_empty()
            );
        }
        (small, again)
    }

    #[test]
    fn agreeing_on_no_checksum_is_invalid() {
        let (_, failure) = shrunk(|_, _| "1\n");
        assert_eq!(
            (failure.kind, &*failure.signature()),
            (Kind::Invalid, "a:no-checksum")
        );
        assert!(failure.fails(false));
    }

    #[test]
    fn shrinking_stops_where_the_split_would_go() {
        let (small, failure) = shrunk(|mode, length| match mode {
            "b" if length > 20 => "##DIFFTEST-CHECKSUM## x 2\n",
            _ => "##DIFFTEST-CHECKSUM## x 1\n",
        });
        assert_eq!(failure.signature(), "b:stdout+checksum[x]");
        assert_eq!(small.rounds(), 0);
    }
}
