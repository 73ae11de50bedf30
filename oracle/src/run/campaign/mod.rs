//! Runs many generated programs in worker processes, and writes a finding for each that fails.

mod judging;

use std::num::NonZeroU64;
use std::ops::ControlFlow;
use std::path::{self, PathBuf};
use std::time::Instant;

use super::artifacts;
use super::budget::ReductionBudget;
use super::inputs::INPUT_FUEL;
use super::known_bugs::KnownBugs;
use super::triage::Triage;
use super::variants::{BLOCK, Tests};
use super::vms::Vms;
use crate::backend::Settings;
use crate::model::{Error, Limits, Target};
use crate::process::{Jdk, Stop, files, in_order};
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
    /// A folder of the user's tests. Seeds then stand for variants of those, and inputs may.
    pub from: Option<PathBuf>,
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
            from: None,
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
        // The variants of a block share their JVMs, so one job takes them all.
        let batches = seeds.blocks(if self.from.is_some() { BLOCK } else { 1 });
        let origin = |seed| match self.from {
            Some(_) => Origin::Variant(seed),
            None => Origin::Seed(seed, seeds.options),
        };
        let batches = batches.map(|block| Ok(block.map(origin).collect()));
        let mut summary = self.run(batches, self.settings.limits, seeds.deadline, progress)?;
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
        let origins = files
            .iter()
            .map(|file| Ok(vec![artifacts::read(file, target, self.from.is_some())?]));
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
        batches: impl Iterator<Item = Result<Vec<Origin>, Error>> + Send,
        limits: Limits,
        deadline: Option<Instant>,
        mut progress: impl FnMut(&ProgramReport),
    ) -> Result<Summary, Error> {
        let settings = &self.settings;
        let mut subject = settings.subject()?;
        let known = &KnownBugs::of(&self.known, &mut subject, self.compiler());
        let subject = &subject;
        let mut out = PathBuf::new();
        if self.writes_findings {
            if let Some(folder) = &self.from {
                files::check_outside(&self.out, folder)?;
            }
            files::check_writable(&self.out)?;
            out = path::absolute(&self.out).map_err(Error::at(&self.out))?;
        }
        let open = |folder| {
            Tests::open(
                folder,
                settings,
                subject,
                self.javac.as_ref(),
                self.compiler(),
            )
        };
        let tests = self.from.as_deref().map(open).transpose()?;
        let has_own_javac = self.javac.as_ref().is_some_and(|jdk| jdk.javac().is_ok());
        let writer = FindingWriter {
            other_javac: self.compiler().filter(|_| !has_own_javac),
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
            known,
            tests: tests.as_ref(),
        };

        let start = || Vms::start(subject, self.hotspot.as_ref(), settings.stop());
        // An error ends a batch, and what came before it still counts.
        let work = |vms: &mut Vms, batch: Result<Vec<Origin>, Error>| {
            let mut done = Vec::new();
            for origin in batch? {
                done.push(self.judge(triage, vms.examiner(limits), origin));
                if done.last().is_some_and(Result::is_err) {
                    break;
                }
            }
            Ok(done)
        };
        let mut summary = Summary::of(subject);
        let mut failed = 0;
        let mut record = |(mut report, findings): (ProgramReport, Vec<Finding>)| {
            failed += u64::from(!findings.is_empty());
            for mut finding in findings {
                let mut other = None;
                if let Some(budget) = &mut budget {
                    budget.spend_on(&mut finding, |finding, stop| {
                        if let Some(reducing) = self.reducing {
                            reducing(&finding.name, &finding.reduced.signature());
                        }
                        let mut vms = Vms::start(subject, self.hotspot.as_ref(), stop.clone())?;
                        other = triage.reduce(vms.examiner(limits), finding)?;
                        Ok(())
                    })?;
                }
                for finding in [finding].into_iter().chain(other) {
                    let written = writer.record(&finding, &mut report);
                    summary.error = summary
                        .error
                        .take()
                        .or(written.err().map(|it| it.to_string()));
                }
            }
            progress(&report);
            summary.add(report);
            let has_enough = self.max_failures.is_some_and(|most| failed >= most.get());
            Ok::<_, Error>(match has_enough || summary.error.is_some() {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            })
        };
        let consume = |done: Vec<_>| {
            for judged in done {
                if record(judged?)?.is_break() {
                    return Ok(ControlFlow::Break(()));
                }
            }
            Ok(ControlFlow::Continue(()))
        };
        let outcome = in_order(settings.jobs, batches, start, work, consume);
        summary
            .passed_over
            .extend(tests.as_ref().and_then(Tests::passed_over));
        let mut summary = summary
            .ended(settings, outcome)?
            .weighed(subject, settings.require_confirmed);
        let warnings = summary.warning.take().into_iter().chain(known.warning());
        summary.warning = warnings.reduce(|all, next| format!("{all}\n{next}"));
        Ok(summary)
    }
}
