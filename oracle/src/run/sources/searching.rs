//! A guided search as a source, for a hunt and for a fuzz target alike.

use std::sync::Mutex;

use jitfuzz_classgen::variant::Recipe;
use jitfuzz_classgen::{Cost, Focus, MAX_TREE_INPUT_LEN, Search, SearchStatistics};

use super::blocks::Blocks;
use super::variants::VariantSearch;
use super::{Proposal, Source};
use crate::backend::Place;
use crate::model::{Error, InputFlags, Target};
use crate::process::lock;
use crate::report::Origin;
use crate::run::Campaign;
use crate::run::engine::{Engine, Job, Judged};

/// While stored inputs wait to be run again, one proposal in this many is one of them. So a large corpus does not hold
/// the search up.
const STORED_ODDS: u64 = 4;

/// How a search goes about its work.
#[derive(Clone, Debug)]
pub struct SearchOptions {
    /// Whether it keeps and learns nothing, as a control.
    pub is_blind: bool,
    /// A regular expression for the events, functions and files to favour.
    pub aim: Option<String>,
    /// The name of a switch of the JVM. Programs whose compiled code it changes are favoured.
    pub aim_flag: Option<String>,
    /// Whether an input runs in all modes, and not only in those that it draws.
    pub runs_all_modes: bool,
    pub(crate) place: Place,
}

impl Default for SearchOptions {
    fn default() -> Self {
        Self {
            is_blind: false,
            aim: None,
            aim_flag: None,
            runs_all_modes: false,
            place: Place::Worker,
        }
    }
}

impl SearchOptions {
    pub(in crate::run) fn check(&self, campaign: &Campaign) -> Result<(), Error> {
        let plan = &campaign.settings.plan;
        let has_events = plan.backend.traits().has_events;
        let cannot_search = |mode: &str| !plan.backend.compiles(mode, &plan.choices.reference);
        let problem = if self.is_blind && campaign.from.is_some() {
            "--blind cannot go with --from; `jitfuzz fuzz-jit --from` is its control"
        } else if self.aim.is_some() && !has_events {
            "--aim needs HotSpot's compile log"
        } else if self.runs_all_modes && has_events {
            "an input for HotSpot runs in one mode; choose among them with --modes"
        } else if has_events
            && plan
                .choices
                .modes
                .iter()
                .all(|it| cannot_search(it) || it == "default")
        {
            "a search needs a mode that compiles a short program; name one with --modes"
        } else {
            return plan.library().map(drop);
        };
        Err(Error::Usage(problem.into()))
    }
}

/// What the jobs of one search share.
pub(in crate::run) struct SharedSearch {
    trees: Mutex<Search>,
    /// The inputs of a corpus that have not run yet. The last is next.
    stored: Mutex<Vec<Vec<u8>>>,
}

impl SharedSearch {
    pub(in crate::run) fn new(engine: &Engine) -> Self {
        let plan = engine.plan();
        let is_blind = engine.search.as_ref().is_some_and(|it| it.is_blind);
        let new = if is_blind { Search::blind } else { Search::new };
        let focus = match plan.backend.traits().has_launcher {
            true => Focus::Loops,
            false => Focus::Even,
        };
        let search = new(plan.choices.filter)
            .with_focus(focus)
            .with_library(plan.backend.sampler().library_to_search(&plan.choices));
        let is_aimed = engine
            .search
            .as_ref()
            .is_some_and(|it| it.aim.is_some() || it.aim_flag.is_some());
        Self {
            trees: if is_aimed && !is_blind {
                search.aimed()
            } else {
                search
            }
            .into(),
            stored: Mutex::default(),
        }
    }

    /// Has a stored input run again in its turn, which makes it a parent if it still shows something new. A generated
    /// program then gets the flags of its day, since its own would cost a JVM for that one run.
    pub(in crate::run) fn recall(&self, engine: &Engine, input: &[u8]) {
        let is_blind = engine.search.as_ref().is_some_and(|it| it.is_blind);
        let is_variant = Recipe::is_in(InputFlags::of(input).1);
        if !is_blind && is_variant == engine.tests.is_some() {
            lock(&self.stored).push(Self::stored_form(input).into());
        }
    }

    /// What a corpus needs of an input.
    pub(in crate::run) fn stored_form(input: &[u8]) -> &[u8] {
        let program = InputFlags::of(input).1;
        if Recipe::is_in(program) {
            input
        } else {
            program
        }
    }

    pub(in crate::run) fn statistics(&self) -> SearchStatistics {
        lock(&self.trees).statistics()
    }
}

/// One job's part of a search.
pub(in crate::run) struct Searching<S> {
    pub(in crate::run) shared: S,
    target: Target,
    /// What the next proposal is drawn by.
    pub(in crate::run) seed: u64,
    /// The most bytes that it may have.
    pub(in crate::run) max_len: usize,
    proposals: u64,
    blocks: Blocks,
    /// Each job visits tests of its own.
    variants: Option<VariantSearch>,
    /// Whether the latest proposal is in the corpus already.
    is_recalled: bool,
}

impl<S: AsRef<SharedSearch>> Searching<S> {
    pub(in crate::run) fn new(shared: S, engine: &Engine, target: Target, seed: u64) -> Self {
        Self {
            shared,
            target,
            seed,
            max_len: InputFlags::ROOM + MAX_TREE_INPUT_LEN,
            proposals: 0,
            blocks: Blocks::new(engine.search.as_ref().is_some_and(|it| !it.is_blind)),
            variants: engine.tests.as_ref().map(|_| VariantSearch::default()),
            is_recalled: false,
        }
    }

    /// The bytes of the next input.
    pub(in crate::run) fn next_input(
        &mut self,
        job: &mut Job,
        engine: &Engine,
    ) -> Result<Vec<u8>, Error> {
        let shared = self.shared.as_ref();
        let has_flags = engine.plan().backend.traits().has_launcher;
        let room = self
            .max_len
            .saturating_sub(InputFlags::ROOM * usize::from(has_flags));
        if has_flags && room == 0 {
            let problem = format!(
                "-max_len={} leaves no room for a program after its flags",
                self.max_len
            );
            return Err(Error::Usage(problem));
        }
        self.proposals += 1;
        let stored = self
            .proposals
            .is_multiple_of(STORED_ODDS)
            .then(|| lock(&shared.stored).pop());
        let stored = stored
            .flatten()
            .filter(|it| InputFlags::of(it).1.len() <= room);
        self.is_recalled = stored.is_some();
        if let Some((search, tests)) = self.variants.as_mut().zip(engine.tests.as_ref()) {
            let propose = || search.propose(tests, &mut job.screener(engine)?, self.seed, room);
            return stored.map_or_else(propose, Ok);
        }
        let program = stored.unwrap_or_else(|| lock(&shared.trees).propose(self.seed, room));
        Ok(self
            .blocks
            .next_flags(engine.plan(), self.seed, &program)
            .before(&program))
    }
}

impl AsRef<Self> for SharedSearch {
    fn as_ref(&self) -> &Self {
        self
    }
}

impl<S: AsRef<SharedSearch>> Source for Searching<S> {
    fn propose(&mut self, job: &mut Job, engine: &Engine) -> Result<Option<Proposal>, Error> {
        let input = self.next_input(job, engine)?;
        Ok(Some(Proposal::unordered(
            Origin::Input(self.target, input),
            true,
        )))
    }

    fn learn(&mut self, judged: &mut Judged, tables: &[&[u8]], cost: Cost) -> Result<bool, Error> {
        let Origin::Input(_, input) = &judged.origin else {
            return Ok(false);
        };
        let program = InputFlags::of(input).1;
        let tables = if judged.is_worth_mutating {
            tables
        } else {
            &[]
        };
        self.blocks.count(cost);
        let is_find = match &mut self.variants {
            Some(search) => search.learn_from(program, tables, cost.time),
            None => lock(&self.shared.as_ref().trees).learn_at(program, tables, cost),
        };
        let is_recalled = std::mem::take(&mut self.is_recalled);
        Ok(is_find && !is_recalled)
    }
}
