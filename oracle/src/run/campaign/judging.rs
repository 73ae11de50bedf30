//! One program of a campaign, from its origin to its report and its findings.

use std::path::Path;

use jitfuzz_classfile::ClassFile;
use jitfuzz_classgen::Program;

use super::Campaign;
use crate::backend::{Draw, Settings, Subject};
use crate::compare::{Assessment, Examiner, Failure};
use crate::model::{Error, InputFlags, Kind, Testcase};
use crate::reduce::{Reducer, Reproducer};
use crate::report::{Derivation, Finding, Origin, ProgramReport};
use crate::run::corpus::ProgramFile;
use crate::run::inputs::{Modes, examine_input};
use crate::run::triage::Triage;
use crate::run::variants::Examined;

/// A program, and what its runs showed.
struct Outcome {
    name: String,
    assessment: Assessment,
    /// Its classes, unless it is generated.
    stored: Option<Testcase>,
    tree: Option<Program>,
    derivation: Option<Derivation>,
}

impl Campaign {
    /// Judges one program, and gives a finding with its blame for each bug that is not known.
    pub(super) fn judge(
        &self,
        triage: Triage<'_>,
        mut examiner: Examiner<'_>,
        origin: Origin,
    ) -> Result<(ProgramReport, Vec<Finding>), Error> {
        let is_stored = matches!(origin, Origin::Input(..) | Origin::File(_));
        if is_stored {
            // A JVM's library keeps its profile, which could hide what the input once showed.
            examiner.vm.renew();
        }
        let mut examined = self.examine(triage, examiner.reborrow(), &origin)?;
        let fail_on_rejection = self.settings.fail_on_rejection;
        let is_finding = |it: &Failure| it.fails(fail_on_rejection) && it.kind != Kind::BadInput;
        let failures = &mut examined.assessment.failures;
        let testcase = (failures
            .iter()
            .any(|it| is_finding(it) || it.is_wrong_once()))
        .then(|| {
            examined
                .stored
                .or_else(|| examined.tree.as_ref().map(Testcase::of_generated))
        })
        .flatten();
        if let Some(testcase) = &testcase {
            let mut reducer = Reducer {
                subject: triage.subject,
                examiner: examiner.reborrow(),
            };
            for failure in &mut *failures {
                reducer.establish(testcase, failure)?;
            }
        }
        let mut report = ProgramReport::of(&examined.assessment, &examined.name, fail_on_rejection);
        let Some(testcase) = testcase.filter(|_| self.writes_findings) else {
            return Ok((report, Vec::new()));
        };
        let finding = |failure| {
            let original = Reproducer {
                tree: examined.tree.clone(),
                ..Reproducer::new(testcase.clone(), failure)
            };
            Finding {
                derivation: examined.derivation.clone(),
                ..Finding::new(&report, origin.clone(), original)
            }
        };
        let failures = examined.assessment.failures.into_iter().filter(is_finding);
        let failing: Vec<_> = failures.map(finding).collect();
        if failing.is_empty() {
            return Ok((report, failing));
        } else if let Some(announce) = self.announce {
            announce(&report);
        }
        let findings = triage.sort(examiner, failing, &mut report)?;
        Ok((report, findings))
    }

    fn examine(
        &self,
        triage: Triage<'_>,
        mut examiner: Examiner<'_>,
        origin: &Origin,
    ) -> Result<Outcome, Error> {
        let subject = triage.subject;
        if let Some(tests) = triage.tests
            && let Some(examined) = tests.examine_origin(&mut examiner, origin)?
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
            return Ok(Outcome {
                name: origin.name(),
                assessment,
                stored: testcase,
                tree: None,
                derivation: Some(derivation),
            });
        }
        let tree = origin.program(subject, self.settings.plan.filter())?;
        let (assessment, stored) = match (origin, &tree) {
            (Origin::Seed(seed, _), Some(program)) => {
                let lineup = subject.lineup(Draw::Seed(*seed, program));
                (examiner.examine_generated(program, &lineup)?, None)
            }
            (Origin::Input(target, bytes), Some(program)) => {
                let flags = &InputFlags::of(bytes).0;
                (
                    examine_input(&mut examiner, subject, *target, program, flags, Modes::All)?,
                    None,
                )
            }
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
        Ok(Outcome {
            name,
            assessment,
            stored,
            tree,
            derivation: None,
        })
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
            programs
                .first()
                .examine_as_stored(examiner.reborrow(), settings, subject)?,
            Some(testcase),
        )),
        Err(error) if error.is_usage() => Ok((Assessment::bad_input(error.to_string()), None)),
        Err(error) => Err(error),
    }
}
