//! One program of a campaign, from its origin to its report and its finding.

use std::path::Path;

use jitfuzz_classfile::ClassFile;
use jitfuzz_classgen::Program;

use super::Campaign;
use crate::backend::{Draw, Settings, Subject};
use crate::compare::{Assessment, Examiner, Failure, Rigor};
use crate::model::{Error, Kind, Testcase};
use crate::reduce::Reproducer;
use crate::report::{Finding, Origin, ProgramReport};
use crate::run::corpus::ProgramFile;
use crate::run::inputs::{Modes, examine_input};
use crate::run::triage::Triage;
use crate::run::variants::Examined;

impl Campaign {
    /// Judges one program. If it shows a bug that is not known, there is a finding too, with its blame.
    pub(super) fn judge(
        &self,
        triage: Triage<'_>,
        mut examiner: Examiner<'_>,
        origin: Origin,
    ) -> Result<(ProgramReport, Option<Finding>), Error> {
        let is_costly = triage.subject.backend.runs_are_costly();
        if is_costly && self.known.has_bugs() && !matches!(origin, Origin::File(_)) {
            // A known bug need not be confirmed in new JVMs, which would take most of its time.
            let quick = Examiner {
                rigor: Rigor::Quick,
                ..examiner.reborrow()
            };
            let (mut report, finding) = self.examine(triage, quick, origin.clone())?;
            let Some(mut finding) = finding else {
                return Ok((report, None));
            };
            triage.blame(examiner.reborrow(), &mut finding)?;
            if triage.excuse(&finding, &mut report) {
                return Ok((report, None));
            }
        }
        let (mut report, finding) = self.examine(triage, examiner.reborrow(), origin)?;
        let Some(mut finding) = finding else {
            return Ok((report, None));
        };
        if let Some(announce) = self.announce {
            announce(&report);
        }
        if self.minimize && !is_costly {
            triage.reduce(examiner, &mut finding)?;
        } else {
            triage.blame(examiner, &mut finding)?;
        }
        let is_known = triage.excuse(&finding, &mut report);
        Ok((report, (!is_known).then_some(finding)))
    }

    /// Examines one program. If it fails, there is a finding too, which is not reduced yet.
    fn examine(
        &self,
        triage: Triage<'_>,
        mut examiner: Examiner<'_>,
        origin: Origin,
    ) -> Result<(ProgramReport, Option<Finding>), Error> {
        let subject = triage.subject;
        if let Some(tests) = triage.tests
            && let Some(examined) = tests.examine_origin(&mut examiner, &origin)?
        {
            let Examined {
                mut assessment,
                testcase,
                derivation,
            } = examined;
            for failure in assessment
                .failures
                .iter_mut()
                .filter(|it| it.kind != Kind::Split)
            {
                failure.details.push(derivation.recipe.test.clone());
            }
            let (report, mut finding) =
                self.conclude(&origin.name(), origin, assessment, testcase, None);
            if let Some(finding) = &mut finding {
                finding.derivation = Some(derivation);
            }
            return Ok((report, finding));
        }
        let tree = origin.program(subject, self.settings.plan.filter())?;
        let (assessment, stored) = match (&origin, &tree) {
            (Origin::Seed(seed, _), Some(program)) => {
                let lineup = subject.lineup(Draw::Seed(*seed, program));
                (examiner.examine_generated(program, &lineup)?, None)
            }
            (Origin::Input(target, _), Some(program)) => (
                examine_input(&mut examiner, subject, *target, program, Modes::All)?,
                None,
            ),
            (Origin::Input(_, bytes), None) => {
                let assessment = examiner.examine_raw_class(bytes, &subject.raw_class_lineup()?)?;
                let class = ClassFile::parse(bytes).ok();
                (
                    assessment,
                    class.map(|it| Testcase::new(&it.name.clone(), [it])),
                )
            }
            (Origin::File(file), _) => {
                // The fuel of a fuzz input is no limit for a user's program.
                examiner.limits = self.settings.limits;
                examine_file(&self.settings, subject, &mut examiner, file)?
            }
            (Origin::Seed(..), None) | (Origin::Variant(_), _) => {
                unreachable!("a seed has a program")
            }
        };
        let name = match (&tree, &stored) {
            (Some(program), _) => program.name().into(),
            (None, Some(testcase)) => testcase.main_class.replace('/', "."),
            (None, None) => origin.name(),
        };
        Ok(self.conclude(&name, origin, assessment, stored, tree))
    }

    /// The report of a program, and its finding if it fails. A generated program needs no `stored` classes.
    fn conclude(
        &self,
        name: &str,
        origin: Origin,
        assessment: Assessment,
        stored: Option<Testcase>,
        tree: Option<Program>,
    ) -> (ProgramReport, Option<Finding>) {
        let fail_on_rejection = self.settings.fail_on_rejection;
        let report = ProgramReport::of(&assessment, name, fail_on_rejection);
        let is_finding = |it: &Failure| it.fails(fail_on_rejection) && it.kind != Kind::BadInput;
        let failure = assessment.failures.into_iter().find(is_finding);
        let Some(failure) = failure.filter(|_| self.writes_findings) else {
            return (report, None);
        };
        let testcase = stored.or_else(|| tree.as_ref().map(Testcase::of_generated));
        let finding = testcase.map(|testcase| {
            let original = Reproducer {
                tree,
                ..Reproducer::new(testcase, failure)
            };
            Finding::new(&report, origin, original)
        });
        (report, finding)
    }
}

/// A file that cannot be used is reported, and the rest go on.
fn examine_file(
    settings: &Settings,
    subject: &Subject,
    examiner: &mut Examiner<'_>,
    file: &Path,
) -> Result<(Assessment, Option<Testcase>), Error> {
    let read = || {
        let programs =
            ProgramFile::open(file, settings, || unreachable!("source is not replayed"))?;
        Ok::<_, Error>((programs.first().testcase(subject)?, programs))
    };
    match read() {
        Ok((testcase, programs)) => Ok((
            programs.first().examine(examiner, settings, subject)?,
            Some(testcase),
        )),
        Err(error) if error.is_usage() => Ok((Assessment::bad_input(error.to_string()), None)),
        Err(error) => Err(error),
    }
}
