//! A second JDK, such as a build without the user's change. A failure that it has too is not the change's.
//!
//! It runs the very program, in the same mode and under the same flags. That it fails at all is not enough, since one program
//! may show an old bug and a new one.

use crate::backend::{Plan, hotspot};
use crate::compare::{Examiner, Failure, Frequency, Process, Symptom, agree};
use crate::model::{Ending, Error, Kind, Observation, PathologyKind, TestProgram};
use crate::process::Jdk;

/// A compilation there is a blow-up at one part in this many of the limit, so that one near the limit is not taken for new.
const LENIENCE: u32 = 2;

/// The JDK that a run is compared with.
#[derive(Clone, Debug)]
pub struct Against(Plan);

/// How the other JDK does on a program that has failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Outcome {
    /// It passes, or cannot run it.
    Passes,
    /// The same wrong output, or the same crash, hang or pathology.
    Same,
    /// It fails in another way.
    Differs,
}

impl Against {
    /// What stands for the signature and the note of a failure that the other JDK has too.
    pub(crate) const SHARED: &str = "shared with --against";

    /// `ours` is the plan that is judged.
    pub fn new(jdk: &Jdk, ours: &Plan) -> Result<Self, Error> {
        let mut plan = hotspot::plan(jdk)?;
        if ours.vm_name() != plan.vm_name() {
            return Err(Error::Usage("--against needs --vm hotspot".into()));
        }
        plan.choices
            .common_flags
            .clone_from(&ours.choices.common_flags);
        (plan.backend.launcher()).drop_unusable_flags(&mut plan.choices.common_flags, &[]);
        Ok(Self(plan))
    }

    /// Turns each failure that the other JDK has into a known one. Unless that `is_final`, each gets only one run there.
    pub(crate) fn excuse(
        &self,
        failures: &mut [Failure],
        program: &TestProgram,
        examiner: &mut Examiner<'_>,
        is_final: bool,
    ) -> Result<(), Error> {
        let is_open = |it: &&mut Failure| {
            matches!(it.kind, Kind::Split | Kind::Invalid) && it.actual.is_some()
        };
        for failure in failures.iter_mut().filter(is_open) {
            let is_shared = match is_final {
                true => self.has(program, failure, examiner)?,
                false => self.outcome(program, failure, 1, examiner)? == Outcome::Same,
            };
            if is_shared {
                failure.kind = Kind::Known;
                failure.details = vec![format!("{}: {}", failure.symptom, Self::SHARED)];
            } else if is_final && failure.is_unrepeated() {
                failure.kind = Kind::Flaky;
                failure.details.push(
                    "it did not show again, so there is no telling whether the other JDK has it"
                        .into(),
                );
            }
        }
        Ok(())
    }

    /// Whether it fails in the very same way, or at all where our own result changes from run to run.
    pub(crate) fn has(
        &self,
        program: &TestProgram,
        failure: &Failure,
        examiner: &mut Examiner<'_>,
    ) -> Result<bool, Error> {
        Ok(
            match self.outcome(program, failure, attempts(failure), examiner)? {
                Outcome::Passes => false,
                Outcome::Same => true,
                Outcome::Differs => is_erratic(program, failure, examiner)?,
            },
        )
    }

    fn outcome(
        &self,
        program: &TestProgram,
        failure: &Failure,
        attempts: u32,
        ours: &Examiner<'_>,
    ) -> Result<Outcome, Error> {
        let (Some(mode), Some(actual)) = (self.0.adopt(&failure.mode), &failure.actual) else {
            return Ok(Outcome::Passes);
        };
        let mut limits = failure.limits(ours.limits);
        if failure.symptom == Symptom::Pathology(PathologyKind::CompileTime) {
            limits = limits.with_compilation_share(LENIENCE);
        }
        let mut vm = self.0.executor(ours.stop)?;
        vm.load(program)?;
        let mut examiner = Examiner {
            vm: &mut *vm,
            hotspot: None,
            ..*ours
        };
        let mut run = |mode, process| {
            examiner
                .in_process(process, |it| it.vm.run(mode, limits))
                .map(|it| it.observation)
        };
        let mut outcome = Outcome::Passes;
        for _ in 0..attempts {
            let theirs = run(&mode, failure.process())?;
            if is_same(failure, actual, &theirs) {
                return Ok(Outcome::Same);
            } else if let Some((reference, expected)) = &failure.expected
                && outcome == Outcome::Passes
                && let Some(symptom) = Symptom::between(expected, &theirs)
            {
                // A program that it cannot run says nothing of its compilers.
                if symptom == Symptom::NotStarted
                    || !agree(expected, &run(reference, Process::OfItsOwn)?)
                {
                    break;
                }
                outcome = Outcome::Differs;
            }
        }
        Ok(outcome)
    }
}

/// Enough for a failure that shows only now and then, whether or not that is known.
fn attempts(failure: &Failure) -> u32 {
    match (&failure.symptom, failure.frequency) {
        (Symptom::Timeout | Symptom::Pathology(_), _) => 1,
        (_, Some(frequency)) if frequency.wrong > 0 => 2 * frequency.attempts(),
        _ => Frequency::STEADY_RUNS,
    }
}

fn is_same(failure: &Failure, ours: &Observation, theirs: &Observation) -> bool {
    match (&failure.symptom, &ours.ending) {
        (Symptom::Pathology(kind), _) => {
            theirs.pathology.as_ref().is_some_and(|it| it.kind == *kind)
        }
        (_, Ending::Exit(_)) => agree(ours, theirs),
        (_, ending) => *ending == theirs.ending,
    }
}

/// Whether the JDK under test does something else in another run.
fn is_erratic(
    program: &TestProgram,
    failure: &Failure,
    examiner: &mut Examiner<'_>,
) -> Result<bool, Error> {
    examiner.vm.load(program)?;
    let limits = failure.limits(examiner.limits);
    for _ in 1..Frequency::STEADY_RUNS {
        let again = examiner.vm.run_alone(&failure.mode, limits)?;
        if again
            .zip(failure.actual.as_ref())
            .is_some_and(|(again, first)| !is_same(failure, first, &again))
        {
            return Ok(true);
        }
    }
    Ok(false)
}
