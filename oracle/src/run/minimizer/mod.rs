//! Reduces a program that has no seed behind it: a class with its helpers, a jar, or Java source.

mod input;
mod output;

use std::path::{Path, PathBuf};
use std::time::Instant;

use super::corpus::ProgramFile;
use crate::backend::{Plan, Settings};
use crate::compare::{Examiner, Rigor};
use crate::model::{Error, Executor, Lineup};
use crate::process::{Jdk, Stop};
use crate::reduce::{JdkVerdict, Reducer, SourceCompiler};
use crate::report::Summary;
use crate::report::layout::OTHER_BUGS;
use input::Input;

/// Reduces one file. It never changes that file, or any other that the program is made of.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Minimizer {
    /// What is compared. Once its `stop` is set, the reduction ends and the best so far is written.
    pub settings: Settings,
    /// The folder that gets the result, under the input's name.
    pub out: PathBuf,
    /// The reduction ends then, and the best so far is written.
    pub deadline: Option<Instant>,
    /// The JDKs that run the test of a failure on HotSpot too.
    pub other_jdks: Vec<Jdk>,
}

/// What a [`Minimizer`] has written.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Minimized {
    /// The reduced program. Its options are beside it.
    pub file: PathBuf,
    /// How many instructions it had outside `main`.
    pub instructions_before: usize,
    /// How many it has now.
    pub instructions: usize,
    /// Whether the reduction was stopped before its end.
    pub is_partial: bool,
    /// The verdict on the reduced program, with its signature and blame.
    pub summary: Summary,
    /// A command that exits with 1 while it fails, if `jitfuzz` can drive the VM.
    pub repro: Option<String>,
    /// The plain command of another JVM that shows the failure. For Java source it starts with `javac`.
    pub command: Option<String>,
    /// For HotSpot, lines that say where its jtreg test is and what each JDK does with it, or why there is none.
    pub filing: Option<String>,
    /// Whether each JDK has the bug.
    pub jdks: Vec<JdkVerdict>,
    /// Whether its own JDK shows it under default flags.
    pub default_flags: Option<JdkVerdict>,
    /// The input's further bugs, each in a folder of its own. `summary` has their remarks too.
    pub others: Vec<Minimized>,
}

impl Minimizer {
    /// One that runs to its end.
    pub fn new(settings: Settings, out: PathBuf) -> Self {
        Self {
            settings,
            out,
            deadline: None,
            other_jdks: Vec::new(),
        }
    }

    /// Reduces a file that fails on the VM of the settings, and finds what is at fault. `progress` is told each new size.
    pub fn run(
        &self,
        file: &Path,
        jdk: impl Fn() -> Result<Jdk, Error>,
        mut progress: impl FnMut(usize),
    ) -> Result<Minimized, Error> {
        let plan = &self.settings.plan;
        let mut vm = plan.executor(&self.settings.stop())?;
        self.minimize(plan, &mut *vm, file, &jdk, &mut progress)
    }

    /// Reduces a file on which the modes of any VM disagree.
    pub fn run_on(
        &self,
        vm: &mut dyn Executor,
        lineup: &Lineup,
        file: &Path,
        jdk: impl Fn() -> Result<Jdk, Error>,
        mut progress: impl FnMut(usize),
    ) -> Result<Minimized, Error> {
        self.minimize(&Plan::of_caller(lineup), vm, file, &jdk, &mut progress)
    }

    fn minimize(
        &self,
        plan: &Plan,
        vm: &mut dyn Executor,
        file: &Path,
        jdk: &dyn Fn() -> Result<Jdk, Error>,
        progress: &mut dyn FnMut(usize),
    ) -> Result<Minimized, Error> {
        let stop = &self.settings.stop();
        let examiner = Examiner {
            vm,
            hotspot: None,
            limits: self.settings.limits,
            rigor: Rigor::Thorough,
            may_decline: plan.backend.traits().may_decline,
            stop,
        };
        let reducer = &mut Reducer { plan, examiner };
        let opened = ProgramFile::open(file, &self.settings, jdk)?;
        self.destination(file, &opened, &opened.first().testcase(plan)?)?;
        let (program, assessment) = self.first_split(&opened, reducer, file)?;
        let mut javac = (program.javac.as_ref())
            .map(|setup| SourceCompiler::start(&jdk()?, file, setup, stop))
            .transpose()?;
        let input = Input {
            file,
            opened: &opened,
            program,
            assessment: &assessment,
            jdk,
        };
        // The blame comes first, so that a reduction which is stopped has one too.
        let bugs = input.bugs(reducer, javac.as_mut())?;
        let mut results: Vec<Minimized> = Vec::new();
        for found in bugs {
            let mut best = found.clone();
            let timed_stop = Stop {
                deadline: self.deadline,
                ..stop.clone()
            };
            let mut timed = Reducer {
                plan,
                examiner: Examiner {
                    stop: &timed_stop,
                    ..reducer.examiner.reborrow()
                },
            };
            let outcome = timed.reduce(&mut best, javac.as_mut(), progress);
            let has_slipped =
                plan.backend.blamer().blames_by_experiment() && best.has_slipped_from(&found);
            for (bug, outcome) in [(best, outcome)]
                .into_iter()
                .chain(has_slipped.then(|| (found.clone(), Ok(()))))
            {
                let mut own = self.clone();
                if !results.is_empty() {
                    own.out = self
                        .out
                        .join(OTHER_BUGS)
                        .join((results.len() + 1).to_string());
                }
                results.push(own.conclude(&input, plan, [&bug, &found], outcome)?);
            }
        }
        let mut first = results.remove(0);
        for other in &results {
            first
                .summary
                .failures
                .extend_from_slice(&other.summary.failures);
        }
        first.others = results;
        Ok(first)
    }
}
