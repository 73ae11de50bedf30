//! Examines a generated program, and shrinks one that fails.

use std::sync::Arc;
use std::time::Duration;

use jitfuzz_classfile::ClassFile;
use jitfuzz_classgen::{Program, check_class_shape};

use crate::examination::{Examination, Fault};
use crate::judge::Rigor;
use crate::{
    Classes, Ending, Error, Executor, HotSpot, Judge, Kind, Limits, Lineup, Mode, TestProgram,
    Verdict,
};

/// The method of every shape that holds the test. `main` only drives it.
const TEST_METHOD: &str = "t";

/// The time that a candidate gets while a timeout is shrunk, since each success costs all of it twice.
const SHRINK_TIME: Duration = Duration::from_secs(1);

/// The VMs that one thread examines programs on.
pub(super) struct Bench<E> {
    pub(super) subject: E,
    /// If it is there, the reference is checked against it.
    pub(super) hotspot: Option<HotSpot>,
    pub(super) limits: Limits,
    pub(super) rigor: Rigor,
}

/// A program's classes, or why the generator is at fault.
type Lowered = Result<Vec<ClassFile>, String>;

/// Builds a program. A thorough check reads its classes back from their bytes.
pub(super) fn lower(program: &Program, rigor: Rigor) -> Lowered {
    let classes = program.build().map_err(|error| error.to_string())?;
    if rigor == Rigor::Thorough {
        let check = |class: &ClassFile| -> Result<(), Box<dyn std::error::Error>> {
            Ok(check_class_shape(&ClassFile::parse(&class.to_bytes()?)?)?)
        };
        classes.iter().try_for_each(|class| {
            check(class).map_err(|error| format!("{}: {error}", class.name))
        })?;
    }
    Ok(classes)
}

pub(super) fn build_fault(mode: &Mode, cause: String) -> Examination {
    Fault::new(Kind::Build, mode, "build", vec![cause]).into()
}

impl<E: Executor> Bench<E> {
    pub(super) fn examine(
        &mut self,
        program: &Program,
        lineup: &Lineup,
    ) -> Result<Examination, Error> {
        self.examine_lowered(program, lower(program, self.rigor), lineup)
    }

    /// The same, given what [`lower`] made of it.
    pub(super) fn examine_lowered(
        &mut self,
        program: &Program,
        classes: Lowered,
        lineup: &Lineup,
    ) -> Result<Examination, Error> {
        self.examine_within(program, classes, lineup, self.limits, self.rigor, true)
    }

    fn examine_within(
        &mut self,
        program: &Program,
        classes: Lowered,
        lineup: &Lineup,
        limits: Limits,
        rigor: Rigor,
        ask_hotspot: bool,
    ) -> Result<Examination, Error> {
        let classes = match classes {
            Ok(classes) => Classes::Memory(classes.into_iter().map(Arc::new).collect()),
            Err(cause) => return Ok(build_fault(&lineup.reference, cause)),
        };
        let test = TestProgram {
            test_method: Some(TEST_METHOD.into()),
            ..TestProgram::new(program.name(), classes)
        };
        let verdict = Judge::new(&mut self.subject)
            .within(limits)
            .with_rigor(rigor)
            .judge(&test, lineup)?;
        if let Some(fault) = invalid(&verdict, lineup) {
            return Ok(fault.into());
        }
        let mut examination = Examination::of(verdict, lineup);
        for fault in examination
            .faults
            .iter_mut()
            .filter(|it| matches!(it.kind, Kind::Unsupported | Kind::BadInput))
        {
            // The generator and the VM are both ours, so one of them is wrong.
            fault.kind = Kind::Invalid;
        }
        if let Some(hotspot) = self
            .hotspot
            .as_mut()
            .filter(|_| ask_hotspot && examination.judged)
        {
            let lineup = Lineup::new(
                Mode::new(HotSpot::INTERPRETER),
                vec![lineup.reference.clone()],
            );
            let mut judge = Judge::new(&mut self.subject)
                .against(hotspot)
                .within(limits)
                .with_rigor(Rigor::Quick);
            let faults = Examination::of(judge.judge(&test, &lineup)?, &lineup).faults;
            examination
                .faults
                .extend(faults.into_iter().filter_map(|fault| match fault.kind {
                    Kind::IrVerifyReject => None,
                    Kind::Flaky | Kind::Nondeterministic => Some(fault),
                    _ => Some(Fault {
                        kind: Kind::HotSpot,
                        mode: lineup.modes[0].clone(),
                        ..fault
                    }),
                }));
        }
        Ok(examination)
    }

    /// The smallest program that the shrink steps reach with a fault of the same kind, mode and symptom, and that fault.
    pub(super) fn shrink(
        &mut self,
        original: &Program,
        reference: &Mode,
        fault: &Fault,
    ) -> Result<(Program, Fault), Error> {
        let lineup = Lineup::new(reference.clone(), vec![fault.mode.clone()]);
        let timed_out = fault
            .actual
            .as_ref()
            .is_some_and(|run| run.ending == Ending::Timeout);
        let (full, thorough) = (self.limits, self.rigor);
        let hurried = Limits {
            time: if timed_out {
                full.time.min(SHRINK_TIME)
            } else {
                full.time
            },
            ..full
        };
        let mut same_fault = |program: &Program, limits, rigor| -> Result<Option<Fault>, Error> {
            let faults = self
                .examine_within(
                    program,
                    lower(program, rigor),
                    &lineup,
                    limits,
                    rigor,
                    fault.kind == Kind::HotSpot,
                )?
                .faults;
            Ok(faults
                .into_iter()
                .find(|other| other.kind == fault.kind && other.signature() == fault.signature()))
        };
        // What fails in a JVM that has run other programs may pass in a new one. Only then is each step checked there.
        for rigor in [Rigor::Quick, thorough] {
            let best = smallest(original, |candidate| {
                Ok(same_fault(candidate, hurried, rigor)?.is_some())
            })?;
            if let Some(fault) = same_fault(&best, full, thorough)?
                .filter(|_| best != *original || rigor == thorough)
            {
                return Ok((best, fault));
            }
        }
        Ok((original.clone(), fault.clone()))
    }
}

/// After a success the search goes on from the same step, and starts over only when a pass has had one.
fn smallest(
    original: &Program,
    mut holds: impl FnMut(&Program) -> Result<bool, Error>,
) -> Result<Program, Error> {
    let (mut best, mut step, mut progressed) = (original.clone(), 0, false);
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
            Some(candidate) => (best, progressed) = (candidate, true),
            None if progressed => (step, progressed) = (0, false),
            None => return Ok(best),
        }
    }
}

/// A generated program must run to its end and print its checksum, or agreement would mean nothing.
fn invalid(verdict: &Verdict, lineup: &Lineup) -> Option<Fault> {
    let Verdict::Judged { reference, .. } = verdict else {
        return None;
    };
    let run = &reference.observation;
    let (symptom, detail) = match run.uncaught() {
        Some(thrown) => (
            "exception",
            format!(
                "uncaught {}: {}",
                thrown.class,
                thrown.message.unwrap_or_default()
            ),
        ),
        None if run.ending != Ending::Exit(0) => ("exit-code", run.ending.to_string()),
        None if run.checksums().next().is_none() => {
            ("no-checksum", "it printed no checksum".into())
        }
        None => return None,
    };
    Some(Fault::of_reference(
        Kind::Invalid,
        lineup,
        symptom,
        detail,
        run,
    ))
}

#[cfg(test)]
mod tests {
    use jitfuzz_classgen::SeedOptions;

    use super::*;
    use crate::{Observation, Run};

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
            Ok(Observation::new(
                Ending::Exit(0),
                self.0(mode.name(), self.1).into(),
                Vec::new(),
            )
            .into())
        }
    }

    fn setup(print: fn(&str, usize) -> &'static str) -> (Bench<Fake>, Program, Lineup) {
        let bench = Bench {
            subject: Fake(print, 0),
            hotspot: None,
            limits: Limits::default(),
            rigor: Rigor::Thorough,
        };
        (
            bench,
            Program::from_seed(3, &SeedOptions::default()),
            Lineup::new(Mode::new("a"), vec![Mode::new("b")]),
        )
    }

    #[test]
    fn agreeing_on_no_checksum_is_invalid() {
        let (mut bench, program, lineup) = setup(|_, _| "1\n");
        let report = bench.examine(&program, &lineup).unwrap().report("p", false);
        assert_eq!(
            (report.remarks[0].kind, &*report.remarks[0].signature),
            (Kind::Invalid, "a:no-checksum")
        );
        assert!(report.fails() && !report.judged);
    }

    #[test]
    fn shrinking_stops_where_the_split_would_go() {
        let (mut bench, program, lineup) = setup(|mode, length| match mode {
            "b" if length > 20 => "##DIFFTEST-CHECKSUM## x 2\n",
            _ => "##DIFFTEST-CHECKSUM## x 1\n",
        });
        let fault = bench.examine(&program, &lineup).unwrap().faults.remove(0);
        let (small, again) = bench.shrink(&program, &lineup.reference, &fault).unwrap();
        assert_eq!(again.signature(), "b:stdout+checksum[x]");
        assert_eq!(small.rounds(), 0);
        assert!(
            small.shrink_steps().all(|step| bench
                .examine(&step, &lineup)
                .unwrap()
                .faults
                .is_empty())
        );
    }
}
