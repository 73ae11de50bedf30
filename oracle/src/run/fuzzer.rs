//! The engine under libFuzzer, which owns the loop: it asks for an input, and then has some input judged.

use std::fmt;
use std::path::Path;

use jitfuzz_classfile::ClassFile;
use jitfuzz_classgen::variant::Recipe;
use jitfuzz_classgen::{Cost, SearchStatistics};

use super::engine::{Engine, Job, Judged};
use super::sources::{Proposal, SearchOptions, Searching, SharedSearch, Source};
use crate::backend::Place;
use crate::model::{Error, Executor, Guidance, InputFlags, Kind, Target};
use crate::report::{Origin, ReachRecorder, Remark, Statistics, advice};
use crate::run::{Campaign, FuzzInput};

/// Proposes and judges fuzz inputs on one reused VM.
pub struct Fuzzer {
    target: Target,
    engine: Engine,
    job: Job,
    source: Searching<SharedSearch>,
    /// The latest input, until the search has learnt from it.
    latest: Option<(Judged, Cost)>,
    statistics: Statistics,
}

/// Why a fuzz target must stop. It displays each mode that failed, the dimensions that moved and both values.
#[derive(Debug, thiserror::Error)]
pub enum FuzzFailure {
    /// The input shows a bug.
    #[error("{}", .0.iter().map(Remark::to_string).collect::<Vec<_>>().join("\n"))]
    Found(Vec<Remark>),
    /// The VM could not be used.
    #[error(transparent)]
    Stopped(#[from] Error),
}

impl Fuzzer {
    /// Starts the campaign's VM. It writes no findings.
    pub fn start(
        target: Target,
        mut campaign: Campaign,
        mut search: SearchOptions,
    ) -> Result<Self, Error> {
        (campaign.writes_findings, campaign.minimize) = (false, false);
        search.place = Place::InProcess;
        let engine = Engine::start(campaign, Some(search))?;
        let mut job = Job::default();
        job.guided(&engine)?;
        Ok(Self {
            target,
            source: Searching::new(SharedSearch::new(&engine), &engine, target, 0),
            statistics: Statistics::of(&engine.plan().clone().for_target(target).choices.modes),
            engine,
            job,
            latest: None,
        })
    }

    /// The next input that its search wants run, of at most `max_len` bytes.
    pub fn propose(&mut self, seed: u64, max_len: usize) -> Result<Vec<u8>, Error> {
        (self.source.seed, self.source.max_len) = (seed, max_len);
        self.source.next_input(&mut self.job, &self.engine)
    }

    /// Leaves an input of the corpus for the search to propose, if running it now would cost a JVM. It says whether
    /// it did.
    pub fn defer(&mut self, input: FuzzInput<'_>) -> bool {
        let (flags, program) = InputFlags::of(input.0);
        let is_deferred = !flags.modes.is_empty() && !Recipe::is_in(program);
        if is_deferred {
            self.source.shared.recall(&self.engine, input.0);
        }
        is_deferred
    }

    /// Makes the next input's verdict independent of those before it, at the cost of new JVMs.
    pub fn renew(&mut self) -> Result<(), Error> {
        self.job.guided(&self.engine).map(Executor::renew)
    }

    /// Runs an input as its target does. On a VM in this process, anything but agreement or a discard is a
    /// failure, a flaky split included. On another JVM a hang must repeat in fresh processes, and so must a
    /// variant's wrong result.
    pub fn test(&mut self, input: FuzzInput<'_>) -> Result<(), FuzzFailure> {
        let proposal = Proposal::unordered(Origin::Input(self.target, input.0.into()), true);
        let outcome = self.job.run(&self.engine, proposal, |_| Ok(()))?;
        let Judged {
            assessment, report, ..
        } = &self.latest.insert(outcome).0;
        self.statistics.add(assessment);
        for signature in report.known.iter().chain(&report.further_known) {
            *self.statistics.known.entry(signature.clone()).or_default() += 1;
        }
        let is_benign = |kind| matches!(kind, Kind::Discarded | Kind::Unsupported | Kind::Known);
        if report.remarks.iter().all(|it| is_benign(it.kind)) {
            return Ok(());
        } else if self.engine.plan().backend.traits().has_launcher && !report.fails() {
            self.statistics.flaky += 1;
            return Ok(());
        }
        let mut remarks = report.remarks.clone();
        let frequencies = assessment.failures.iter().flat_map(|it| it.frequency);
        remarks[0]
            .details
            .extend(frequencies.map(|it| it.to_string()));
        Err(FuzzFailure::Found(remarks))
    }

    /// Shows the search what the latest input did, and says whether to store it. `edges` are those of a VM in this
    /// process.
    pub fn learn(&mut self, edges: Option<&[u8]>) -> Result<bool, Error> {
        let Some((mut judged, cost)) = self.latest.take() else {
            return Ok(false);
        };
        let mut tables = self.job.guided(&self.engine)?.tables();
        tables.extend(edges);
        self.source.learn(&mut judged, &tables, cost)
    }

    /// Whether the mutants of the latest input would test anything.
    pub fn is_worth_mutating(&self) -> bool {
        self.latest
            .as_ref()
            .is_some_and(|it| it.0.is_worth_mutating)
    }

    /// Whether the latest input failed on another JVM, and then passed.
    pub fn was_flaky(&self) -> bool {
        self.latest.as_ref().is_some_and(|it| it.0.was_flaky)
    }

    /// What the latest input made the compilers do, and the edge counters of a VM in another process.
    pub fn coverage(&self) -> (&Guidance, &[u8]) {
        let vm = self.job.started().expect("it was started with the fuzzer");
        (&vm.guidance, &vm.edges)
    }

    /// What the inputs so far have reached, if the VM logs that.
    pub fn recorder(&self) -> Option<&ReachRecorder> {
        self.engine.reach.as_ref()
    }

    /// How many edges the aim matches, and how many inputs have reached it.
    pub fn aimed(&self) -> Option<(usize, u64)> {
        let aim = self.job.started()?.aim.as_ref()?;
        Some((aim.edges.len(), aim.inputs))
    }

    /// What the inputs so far did.
    pub fn statistics(&self) -> &Statistics {
        &self.statistics
    }

    /// What its search among generated programs has tried and found, if it has one.
    pub fn search_statistics(&self) -> Option<SearchStatistics> {
        let has_trees = self.target != Target::Mutate && self.engine.tests.is_none();
        has_trees.then(|| self.source.shared.statistics())
    }

    /// Which known bugs hide nothing and why, and what to do if little runs compiled.
    pub fn warning(&self) -> Option<String> {
        let plan = self.engine.plan();
        let advice = self
            .statistics
            .modes()
            .find_map(|it| advice(plan, it.name, it.confirmed, it.drawn));
        let lines = self.engine.known.warning().into_iter().chain(advice);
        lines.reduce(|all, next| format!("{all}\n{next}"))
    }

    /// Prints an input as this fuzzer reads it.
    pub fn describe(&self, input: FuzzInput<'_>, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (flags, program) = InputFlags::of(input.0);
        match (self.target, Recipe::parse(program)) {
            (Target::Mutate, _) => match ClassFile::parse(input.0) {
                Ok(class) => write!(out, "{}", class.disassemble()),
                Err(cause) => writeln!(out, "no class file ({cause}): {:?}", input.0),
            },
            (_, Ok(recipe)) if self.engine.tests.is_some() => write!(out, "{flags}{recipe}"),
            (target, _) => input.describe(target, self.engine.plan(), out),
        }
    }

    /// The command that turns a saved input into a minimized finding, built from the checkout at `workspace`.
    pub fn replay_command(&self, workspace: &Path, artifact: &Path) -> String {
        let tests = self.engine.tests.as_ref().map(|it| it.folder());
        let javac = self.engine.writer().other_javac;
        (self
            .engine
            .commands()
            .replay(workspace, artifact, self.target, tests, javac))
        .to_string()
    }
}
