//! Runs seeds or stored inputs in order, and writes a finding for each that fails.

use std::num::NonZeroU64;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::budget::ReductionBudget;
use super::engine::{Engine, Judged};
use super::sources::{Listed, files};
use super::variants::BLOCK;
use crate::backend::Settings;
use crate::model::{Error, Target};
use crate::process::{Jdk, Stop};
use crate::report::{KnownFindings, Origin, ProgramReport, Summary};
use crate::run::Seeds;

/// How far a reduction has come.
#[derive(Clone, Copy, Debug)]
pub struct Reduction<'a> {
    /// The program's name.
    pub program: &'a str,
    /// That of its bug.
    pub signature: &'a str,
    /// How many instructions it has outside `main`. It is `None` once the reduction has ended.
    pub instructions: Option<usize>,
}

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
    /// After so long, a reduction on a VM in Rust ends with the best that it has.
    pub time_to_reduce: Option<Duration>,
    /// The JDK whose interpreter the reference is checked against.
    pub hotspot: Option<Jdk>,
    /// The JDK whose `javac` compiles the Java form of a finding on another JVM. Without one there is no such form.
    pub javac: Option<Jdk>,
    /// It stops after this many failing programs.
    pub max_failures: Option<NonZeroU64>,
    /// It is told of each failing program at once, before that is reduced and written.
    pub announce: Option<fn(&ProgramReport)>,
    /// It is told how each reduction goes, but on the embedded VM, where those are quick.
    pub reducing: Option<fn(Reduction<'_>)>,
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
            time_to_reduce: None,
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
        let mut summary = self.run(batches, seeds.deadline, progress)?;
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
        let files = files::collect(paths)?;
        let read = |file: &PathBuf| Ok(vec![files::read(file, target, self.from.is_some())?]);
        self.run(files.iter().map(read), None, progress)
    }

    fn run(
        &self,
        batches: impl Iterator<Item = Result<Vec<Origin>, Error>> + Send,
        deadline: Option<Instant>,
        mut progress: impl FnMut(&ProgramReport),
    ) -> Result<Summary, Error> {
        let engine = &Engine::start(self.clone(), None)?;
        // Where runs are cheap, each job reduces what it finds. Elsewhere the jobs only blame, and the
        // findings are reduced here, in order, as far as the budget allows.
        let mut budget = engine.reduces_later().then(|| {
            ReductionBudget::new(
                Stop {
                    deadline,
                    ..self.settings.stop()
                },
                self.settings.limits.slowness,
            )
        });
        let mut summary = Summary::of(&self.settings.plan);
        let mut failed = 0;
        let consume = |judged: Judged| {
            let Judged {
                mut report,
                findings,
                ..
            } = judged;
            failed += u64::from(!findings.is_empty());
            for mut finding in findings {
                let mut other = None;
                if let Some(stop) = budget.as_mut().and_then(|it| it.start(&mut finding)) {
                    other = engine.reduce(&mut finding, &stop)?;
                    budget.iter_mut().for_each(ReductionBudget::finish);
                }
                for finding in [finding].into_iter().chain(other) {
                    if let Err(error) = engine.writer().record(&finding, &mut report) {
                        summary.error.get_or_insert(error.to_string());
                    }
                }
            }
            progress(&report);
            summary.add(report);
            let has_enough = self.max_failures.is_some_and(|most| failed >= most.get());
            Ok(match has_enough || summary.error.is_some() {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            })
        };
        let list = &Mutex::new((batches, 0));
        let outcome = engine.run(|| Listed::of(list), consume);
        engine.conclude(summary, outcome)
    }
}
