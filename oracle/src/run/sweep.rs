//! A sweep of the opcodes: one tiny method for each, on edge values. It finds a young compiler's first bugs in seconds.

use std::ops::Range;
use std::sync::Arc;

use jitfuzz_classfile::Opcode;
use jitfuzz_classgen::OpcodeTest;

use crate::backend::Settings;
use crate::compare::{Agreement, Judge, Rigor, TEST_METHOD, Verdict};
use crate::model::{Classes, Ending, Error, Executor, Lineup, Mode, Observation, TestProgram};
use crate::report::{Grade, SweepRow, SweepTable};

/// Judges each opcode in each mode of the settings.
pub fn sweep(settings: &Settings) -> Result<SweepTable, Error> {
    let mut vm = settings.plan.executor(&settings.stop())?;
    let Lineup { reference, modes } = settings.plan.lineup();
    let mut table = SweepTable::default();
    for mode in modes.into_iter().filter(|it| *it != reference) {
        let name = String::from(mode.name());
        let lineup = Lineup::new(reference.clone(), vec![mode]);
        for opcode in Opcode::ALL {
            let mut trial = Trial {
                vm: &mut *vm,
                settings,
                lineup: &lineup,
                test: OpcodeTest::of(opcode),
            };
            let (grade, detail) = trial.grade()?;
            table.rows.push(SweepRow {
                mode: name.clone(),
                opcode: opcode.mnemonic(),
                grade,
                detail,
            });
        }
    }
    Ok(table)
}

/// One opcode in one mode.
struct Trial<'t> {
    vm: &'t mut dyn Executor,
    settings: &'t Settings,
    lineup: &'t Lineup,
    test: OpcodeTest,
}

impl Trial<'_> {
    fn grade(&mut self) -> Result<(Grade, String), Error> {
        let mut worst = self.run(0..self.test.cases())?;
        if worst.0 >= Grade::Declined {
            return Ok(worst);
        }
        // The cases before `passing` pass together, and those before `failing` do not.
        let (mut passing, mut failing) = (0, self.test.cases());
        while failing - passing > 1 {
            let middle = (passing + failing) / 2;
            match self.run(0..middle)? {
                found if found.0 < Grade::Declined => (worst, failing) = (found, middle),
                _ => passing = middle,
            }
        }
        Ok((worst.0, format!("{}: {}", self.test.call(passing), worst.1)))
    }

    /// The detail of a failure is about the last of the cases.
    fn run(&mut self, cases: Range<usize>) -> Result<(Grade, String), Error> {
        let last = cases.end - 1;
        let classes = self
            .test
            .build(cases)
            .map_err(|cause| Error::Unavailable(cause.to_string()))?;
        let program = TestProgram {
            test_method: Some(TEST_METHOD.into()),
            ..TestProgram::new(
                self.test.name(),
                Classes::Memory(classes.into_iter().map(Arc::new).collect()),
            )
        };
        let mut judge = Judge::new(self.vm)
            .within(self.settings.limits)
            .with_rigor(Rigor::Quick);
        let verdict = judge.judge(&program, self.lineup);
        Ok(match self.settings.stop().check().and(verdict)? {
            Verdict::Judged {
                reference,
                mut modes,
            } => {
                let it = modes.remove(0);
                let run = &it.run.observation;
                match it.agreement {
                    Agreement::Same if it.run.evidence.confirmed || !self.can_confirm(&it.mode) => {
                        (Grade::Right, String::new())
                    }
                    Agreement::Same => {
                        let reason = it.run.evidence.declines().next();
                        (
                            Grade::Declined,
                            reason.unwrap_or("nothing says that it ran compiled").into(),
                        )
                    }
                    _ if matches!(run.ending, Ending::Unsupported(_) | Ending::NotStarted(_)) => {
                        (Grade::Declined, run.ending.to_string())
                    }
                    _ => {
                        let [expected, actual] =
                            [&reference.observation, run].map(|it| self.result(it, last));
                        let grade = if let Ending::Exit(_) = run.ending {
                            Grade::Wrong
                        } else {
                            Grade::Crashed
                        };
                        (grade, format!("expected {expected}, got {actual}"))
                    }
                }
            }
            Verdict::Unfinished(run) if matches!(run.ending, Ending::Unsupported(_)) => {
                (Grade::Declined, run.ending.to_string())
            }
            Verdict::Unfinished(run) => {
                (Grade::Crashed, format!("in the reference, {}", run.ending))
            }
            Verdict::Nondeterministic(_) => {
                (Grade::Wrong, "the reference disagrees with itself".into())
            }
        })
    }

    fn can_confirm(&self, mode: &Mode) -> bool {
        self.settings.plan.backend.can_confirm(mode.name())
    }

    /// What a run gave for its last case. A compiler's run has the call before the result, and no line for a repeated call.
    fn result(&self, run: &Observation, last: usize) -> String {
        let stdout = String::from_utf8_lossy(&run.stdout);
        let of_compiler = stdout
            .lines()
            .filter_map(|it| it.split_once("): "))
            .next_back();
        match (of_compiler, stdout.lines().nth(last)) {
            (Some((_, result)), _) => result.into(),
            (None, Some(line)) => line
                .parse()
                .map_or(line.into(), |bits| self.test.result(bits)),
            (None, None) => run.ending.to_string(),
        }
    }
}
