//! Runs many generated programs in worker processes, and writes a finding for each that fails.

use std::num::NonZeroU64;
use std::ops::ControlFlow;
use std::path::{self, Path, PathBuf};
use std::time::Instant;

use jitfuzz_classfile::ClassFile;

use super::artifacts;
use super::budget::ReductionBudget;
use super::corpus::ProgramFile;
use super::inputs::{INPUT_FUEL, Modes, examine_input};
use super::triage::Triage;
use super::vms::Vms;
use crate::backend::{Draw, Settings, Subject};
use crate::compare::{Assessment, Examiner, Failure, Rigor};
use crate::model::{Error, Kind, Limits, Target, Testcase};
use crate::process::{Jdk, Stop, files, in_order};
use crate::reduce::Reproducer;
use crate::report::{
    Commands, Finding, FindingWriter, KnownFindings, Origin, ProgramReport, Summary,
};
use crate::run::Seeds;

/// How generated programs are judged, and what is done with those that fail.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Campaign {
    /// What is compared.
    pub settings: Settings,
    /// The folder that gets a folder for each finding.
    pub out: PathBuf,
    /// Whether a failing program gets a finding at all. Otherwise it is only reported.
    pub writes_findings: bool,
    /// Whether a failing program is shrunk.
    pub minimize: bool,
    /// The JDK whose interpreter the reference is checked against.
    pub hotspot: Option<Jdk>,
    /// The JDK whose `javac` compiles the Java form of a finding on another JVM. Without one there is no such form.
    pub javac: Option<Jdk>,
    /// It stops after this many failing programs.
    pub max_failures: Option<NonZeroU64>,
    /// It is told of each failing program at once, before that is reduced and written.
    pub announce: Option<fn(&ProgramReport)>,
    /// On another JVM, it is told the name and the signature of each program that is about to be reduced.
    pub reducing: Option<fn(&str, &str)>,
    /// A program that shows one of its bugs is counted, gets no finding and does not fail.
    pub known: KnownFindings,
    /// The JDKs that run the test of each reduced finding on HotSpot too.
    pub other_jdks: Vec<Jdk>,
}

impl Campaign {
    /// One that shrinks every failure and never stops early.
    pub fn new(settings: Settings, out: PathBuf) -> Self {
        Self {
            settings,
            out,
            writes_findings: true,
            minimize: true,
            hotspot: None,
            javac: None,
            max_failures: None,
            announce: None,
            reducing: None,
            known: KnownFindings::default(),
            other_jdks: Vec::new(),
        }
    }

    /// The JDK that compiles Java forms. A debug build may have no javac of its own.
    pub(super) fn compiler(&self) -> Option<&Jdk> {
        self.javac
            .iter()
            .chain(&self.other_jdks)
            .find(|jdk| jdk.javac().is_ok())
    }

    /// Judges the program of each seed, and tells `progress` of each in order.
    pub fn run_seeds(
        &self,
        seeds: &Seeds,
        progress: impl FnMut(&ProgramReport),
    ) -> Result<Summary, Error> {
        let origins = seeds
            .iter()
            .map(|seed| Ok(Origin::Seed(seed, seeds.options)));
        let mut summary = self.run(origins, self.settings.limits, seeds.deadline, progress)?;
        summary.next_seed = seeds.range.start().checked_add(summary.programs);
        Ok(summary)
    }

    /// Judges fuzz inputs as a fuzz target did, under the options that each draws, and classes and jars under the options
    /// beside them. A folder stands for its files. Without a target, an input's is the one that its folder is named after.
    pub fn replay(
        &self,
        paths: &[PathBuf],
        target: Option<Target>,
        progress: impl FnMut(&ProgramReport),
    ) -> Result<Summary, Error> {
        let files = artifacts::collect(paths)?;
        let origins = files.iter().map(|file| artifacts::read(file, target));
        self.run(
            origins,
            Limits {
                fuel: Some(INPUT_FUEL),
                ..self.settings.limits
            },
            None,
            progress,
        )
    }

    fn run(
        &self,
        origins: impl Iterator<Item = Result<Origin, Error>> + Send,
        limits: Limits,
        deadline: Option<Instant>,
        mut progress: impl FnMut(&ProgramReport),
    ) -> Result<Summary, Error> {
        let settings = &self.settings;
        let subject = &settings.subject()?;
        let mut out = PathBuf::new();
        if self.writes_findings {
            files::check_writable(&self.out)?;
            out = path::absolute(&self.out).map_err(Error::at(&self.out))?;
        }
        let writer = FindingWriter {
            commands: Commands {
                settings,
                subject,
                hotspot: self.hotspot.as_ref(),
            },
            out,
            minimize: self.minimize,
            javac: self.compiler(),
        };
        // Where runs are cheap, each job reduces what it finds. Elsewhere the jobs only blame, and the
        // findings are reduced here, in order, as far as the budget allows.
        let is_costly = subject.backend.runs_are_costly();
        let mut budget = (self.minimize && is_costly).then(|| {
            ReductionBudget::new(Stop {
                deadline,
                ..settings.stop()
            })
        });
        let triage = Triage {
            campaign: self,
            subject,
        };

        let start = || Vms::start(subject, self.hotspot.as_ref(), settings.stop());
        let work = |vms: &mut Vms, origin: Result<Origin, Error>| {
            self.judge(triage, vms.examiner(limits), origin?)
        };
        let mut summary = Summary::of(subject);
        let consume = |(mut report, finding): (ProgramReport, Option<Finding>)| {
            if let Some(mut finding) = finding {
                if let Some(budget) = &mut budget {
                    budget.spend_on(&mut finding, |finding, stop| {
                        if let Some(reducing) = self.reducing {
                            reducing(&finding.name, &finding.reduced.signature());
                        }
                        let mut vms = Vms::start(subject, self.hotspot.as_ref(), stop.clone())?;
                        triage.reduce(vms.examiner(limits), finding)
                    })?;
                }
                if let Err(error) = writer.record(&finding, &mut report) {
                    progress(&report);
                    return Err(error);
                }
            }
            progress(&report);
            summary.add(report);
            let failed = summary.findings.len() as u64;
            Ok(match self.max_failures {
                Some(most) if failed >= most.get() => ControlFlow::Break(()),
                _ => ControlFlow::Continue(()),
            })
        };
        let outcome = in_order(settings.jobs, origins, start, work, consume);
        Ok(summary
            .ended(settings, outcome)?
            .weighed(subject, settings.require_confirmed))
    }

    /// Judges one program. If it shows a bug that is not known, there is a finding too, with its blame.
    fn judge(
        &self,
        triage: Triage<'_>,
        mut examiner: Examiner<'_>,
        origin: Origin,
    ) -> Result<(ProgramReport, Option<Finding>), Error> {
        let subject = triage.subject;
        let is_costly = subject.backend.runs_are_costly();
        if is_costly && self.known.has_bugs() && !matches!(origin, Origin::File(_)) {
            // A known bug need not be confirmed in new JVMs, which would take most of its time.
            let quick = Examiner {
                rigor: Rigor::Quick,
                ..examiner.reborrow()
            };
            let (mut report, finding) = self.examine(subject, quick, origin.clone())?;
            let Some(mut finding) = finding else {
                return Ok((report, None));
            };
            triage.blame(examiner.reborrow(), &mut finding)?;
            if triage.excuse(&finding, &mut report) {
                return Ok((report, None));
            }
        }
        let (mut report, finding) = self.examine(subject, examiner.reborrow(), origin)?;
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
        subject: &Subject,
        mut examiner: Examiner<'_>,
        origin: Origin,
    ) -> Result<(ProgramReport, Option<Finding>), Error> {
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
            (Origin::Seed(..), None) => unreachable!("a seed has a program"),
        };
        let name = match (&tree, &stored) {
            (Some(program), _) => program.name().into(),
            (None, Some(testcase)) => testcase.main_class.replace('/', "."),
            (None, None) => origin.name(),
        };
        let fail_on_rejection = self.settings.fail_on_rejection;
        let report = ProgramReport::of(&assessment, &name, fail_on_rejection);
        let is_finding = |it: &Failure| it.fails(fail_on_rejection) && it.kind != Kind::BadInput;
        let failure = assessment.failures.into_iter().find(is_finding);
        let Some(failure) = failure.filter(|_| self.writes_findings) else {
            return Ok((report, None));
        };
        let testcase = stored.or_else(|| tree.as_ref().map(Testcase::of_generated));
        let finding = testcase.map(|testcase| {
            let original = Reproducer {
                tree,
                ..Reproducer::new(testcase, failure)
            };
            Finding::new(&report, origin, original)
        });
        Ok((report, finding))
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
