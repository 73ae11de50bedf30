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
use super::vms::Vms;
use crate::backend::{Draw, Settings, Subject};
use crate::compare::{Assessment, Examiner, Failure};
use crate::model::{Error, Kind, Limits, Target, Testcase};
use crate::process::{Jdk, Stop, files, in_order};
use crate::reduce::{Reducer, Reproducer};
use crate::report::{Commands, Finding, FindingWriter, Origin, ProgramReport, Summary};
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
        }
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
        self.run(origins, self.settings.limits, seeds.deadline, progress)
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
            javac: self.javac.as_ref(),
        };
        // Where runs are cheap, each job reduces what it finds. Elsewhere the jobs only blame, and the
        // findings are reduced here, in order, as far as the budget allows.
        let is_costly = subject.backend.runs_are_costly();
        let timed_stop = Stop {
            deadline,
            ..settings.stop()
        };
        let mut budget =
            (self.minimize && is_costly).then(|| ReductionBudget::new(timed_stop.clone()));

        let start = || Vms::start(subject, self.hotspot.as_ref(), settings.stop());
        let work = |vms: &mut Vms, origin: Result<Origin, Error>| {
            let (report, mut finding) = self.examine(subject, vms.examiner(limits), origin?)?;
            if let Some(finding) = &mut finding {
                if let Some(announce) = self.announce {
                    announce(&report);
                }
                if is_costly {
                    blame_until(&timed_stop, subject, limits, finding)?;
                } else {
                    let mut reducer = Reducer {
                        subject,
                        examiner: vms.examiner(limits),
                    };
                    if self.minimize {
                        self.reduce(reducer, finding)?;
                    } else {
                        reducer.blame(&mut finding.reduced)?;
                    }
                }
            }
            Ok((report, finding))
        };
        let mut summary = Summary::of(subject);
        let consume = |(mut report, finding): (ProgramReport, Option<Finding>)| {
            if let Some(mut finding) = finding {
                if let Some(budget) = &mut budget {
                    budget.spend_on(&mut finding, |finding, stop| {
                        let mut vms = Vms::start(subject, self.hotspot.as_ref(), stop.clone())?;
                        self.reduce(
                            Reducer {
                                subject,
                                examiner: vms.examiner(limits),
                            },
                            finding,
                        )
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

    /// Judges one program. If it fails, there is a finding too, which is not reduced yet.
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

    /// The finding changes only to what has been confirmed.
    fn reduce(&self, mut reducer: Reducer<'_>, finding: &mut Finding) -> Result<(), Error> {
        let mut best = finding.original.clone();
        reducer.reduce(&mut best, None, &mut |_| ())?;
        finding.reduced = best;
        let found = &finding.original.failure;
        if let Some(jdk) = &self.javac
            && jdk.javac().is_ok()
            && reducer.subject.backend.has_launcher()
            && found.kind == Kind::Split
        {
            finding.java = reducer.java_form(&finding.reduced, found, jdk)?;
        }
        Ok(())
    }
}

/// Blames a finding as it is. Once told to stop it leaves the finding without a blame, which is still written.
fn blame_until(
    stop: &Stop,
    subject: &Subject,
    limits: Limits,
    finding: &mut Finding,
) -> Result<(), Error> {
    // A difference from HotSpot's interpreter has no blame.
    if finding.reduced.failure.kind == Kind::HotSpot {
        return Ok(());
    }
    let mut vms = Vms::start(subject, None, stop.clone())?;
    let mut reducer = Reducer {
        subject,
        examiner: vms.examiner(limits),
    };
    match reducer.blame(&mut finding.reduced) {
        Err(Error::Interrupted) => Ok(()),
        outcome => outcome,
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
