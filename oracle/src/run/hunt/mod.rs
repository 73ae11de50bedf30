//! A hunt: the guided search on all cores, with one [folder] for its state.
//!
//! A failure is saved at once, blamed by the job that met it, and written as a finding. From then on that bug is known,
//! so a repeat is only counted. The finding is reduced later, as one of the [chores].

mod chores;
mod folder;
mod inputs;
mod job;

use std::collections::BTreeSet;
use std::fs;
use std::num::NonZeroU64;
use std::ops::ControlFlow;
use std::path::{self, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::{Duration, Instant};

use jitfuzz_classgen::MAX_TREE_INPUT_LEN;

use super::engine::{Engine, Judged};
use super::sources::{SearchOptions, SharedSearch};
use crate::backend::Frontend;
use crate::model::{Error, InputFlags, Target};
use crate::process::{files, lock};
use crate::report::{KnownFindings, ProgramReport, ReachRecorder, Summary};
use crate::run::Campaign;
use chores::{Chore, Chores};
use folder::{FINDINGS, Folder, KNOWN, PAGE};
use inputs::unless_gone;
use job::Hunter;

/// The most inputs that the corpus keeps. The oldest go first.
const MOST_INPUTS: usize = 4096;
/// How often the page is written, and the folder is read for what other hunts have added.
const REFRESH: Duration = Duration::from_secs(30);
/// The seeds of two jobs, and of two hunts whose own differ, are a multiple of this apart.
const SEED_STRIDE: u64 = 0x9e37_79b9_7f4a_7c15;

/// A search that goes on from a folder, and fails only for bugs that the folder does not have.
#[derive(Clone, Debug)]
pub struct Hunt {
    /// The VM, and what is done with a failure. Its `out` is the hunt's folder.
    pub campaign: Campaign,
    /// How it searches.
    pub search: SearchOptions,
    /// What its programs and flags are drawn by.
    pub seed: u64,
    /// It starts no program and no reduction after this.
    pub deadline: Option<Instant>,
    /// It starts no more programs than this, and then finishes its reductions.
    pub count: Option<NonZeroU64>,
}

/// What a hunt has reached.
#[derive(Clone, Copy, Debug)]
pub struct HuntStatus {
    /// How many inputs its corpus has.
    pub corpus: usize,
    /// How many events of the compile log its programs have shown, and how many edges, if the VM tells.
    pub reach: Option<(usize, usize)>,
}

/// What its jobs share.
struct Shared {
    engine: Engine,
    search: SharedSearch,
    folder: Folder,
    chores: Chores,
    target: Target,
    /// What tells the VM under test from others that hunt in the same folder.
    vm: String,
    deadline: Option<Instant>,
    /// How many more programs the search may start.
    programs_left: AtomicU64,
    /// How many findings it has made.
    found: AtomicU64,
    is_abandoned: AtomicBool,
    /// The files of the corpus that the search has been given or has written.
    corpus: Mutex<BTreeSet<PathBuf>>,
    /// Inputs that are judged before any other.
    pending: Mutex<Vec<PathBuf>>,
    /// Why some of those could not be.
    unreadable: Mutex<Vec<String>>,
}

impl Shared {
    fn has_ended(&self, engine: &Engine) -> bool {
        self.is_abandoned.load(Relaxed)
            || engine.settings().stop().check().is_err()
            || self.deadline.is_some_and(|it| Instant::now() >= it)
    }

    fn has_searched_enough(&self, engine: &Engine) -> bool {
        let most = engine.campaign.max_failures;
        self.programs_left.load(Relaxed) == 0
            || most.is_some_and(|it| self.found.load(Relaxed) >= it.get())
    }

    fn take_a_program(&self) -> bool {
        (self
            .programs_left
            .fetch_update(Relaxed, Relaxed, |it| it.checked_sub(1)))
        .is_ok()
    }

    /// Prunes the corpus, and gives the search those of its inputs that it has not had.
    fn load_corpus(&self) -> Result<(), Error> {
        let mut seen = lock(&self.corpus);
        let files = self.folder.corpus.keep_newest(MOST_INPUTS)?;
        let is_short = |file: &PathBuf| {
            fs::metadata(file)
                .is_ok_and(|it| it.len() <= (InputFlags::ROOM + MAX_TREE_INPUT_LEN) as u64)
        };
        for file in files
            .iter()
            .filter(|it| !seen.contains(*it) && is_short(it))
        {
            if let Some(input) = unless_gone(file, fs::read(file))? {
                self.search.recall(&self.engine, &input);
            }
        }
        *seen = files.into_iter().collect();
        Ok(())
    }

    /// Takes up what earlier runs have left undone.
    fn resume(&self) -> Result<(), Error> {
        self.folder.load(&self.engine, false)?;
        self.load_corpus()?;
        *lock(&self.pending) = [self.folder.repeats(None)?, self.folder.pending.files()?].concat();
        for (key, record) in self.folder.records() {
            if record.attempts.is_some() && self.engine.reduces_later() {
                self.chores.add(Chore::Resume(key.clone()));
            }
            self.chores.add_first(Chore::Check(key));
        }
        Ok(())
    }

    fn status(&self) -> HuntStatus {
        let latest = |it: &ReachRecorder| it.recorder.record().curve.last().copied();
        HuntStatus {
            corpus: lock(&self.corpus).len(),
            reach: (self.engine.reach.as_ref().and_then(latest)).map(|it| (it.events, it.edges)),
        }
    }
}

impl Hunt {
    /// The file of its page.
    pub fn page(&self) -> PathBuf {
        self.campaign.out.join(PAGE)
    }

    fn start(&self) -> Result<Shared, Error> {
        let mut campaign = self.campaign.clone();
        let root = path::absolute(&campaign.out).map_err(Error::at(&campaign.out))?;
        files::check_writable(&root)?;
        if root.join(KNOWN).exists() {
            (campaign.known).extend(KnownFindings::read(&root.join(KNOWN), &campaign.settings)?);
        }
        campaign.out.push(FINDINGS);
        let engine = Engine::start(campaign, Some(self.search.clone()))?;
        let plan = engine.plan();
        let vm = match plan.backend.frontend() {
            Frontend::Command { options, .. } => options.join(" ".as_ref()),
            Frontend::FuzzTarget(_) | Frontend::Unknown => Default::default(),
        };
        let shared = Shared {
            search: SharedSearch::new(&engine),
            folder: Folder::at(root),
            chores: Chores::new(engine.settings().jobs),
            target: match plan.backend.traits().has_events {
                true => Target::HotSpot,
                false => Target::Jitfuzz,
            },
            vm: vm.to_string_lossy().into(),
            deadline: self.deadline,
            programs_left: self.count.map_or(u64::MAX, NonZeroU64::get).into(),
            found: 0.into(),
            is_abandoned: false.into(),
            corpus: Mutex::default(),
            pending: Mutex::default(),
            unreadable: Mutex::default(),
            engine,
        };
        shared.resume().map(|()| shared)
    }

    /// Hunts, and tells `progress` of each program. The totals have the findings that no earlier run has reported. With
    /// them comes how many findings are yet to be reduced.
    pub fn run(
        &self,
        mut progress: impl FnMut(&ProgramReport, HuntStatus),
    ) -> Result<(Summary, usize), Error> {
        let shared = &self.start()?;
        let Shared {
            engine, folder, vm, ..
        } = shared;
        let mut totals = engine.no_totals();
        let mut refreshed = Instant::now();
        let mut consume = |Judged { mut report, .. }| {
            progress(&report, shared.status());
            let has_news = report.finding.take().is_some();
            // The folder has the findings. Of the rest one note of each sort will do, however long the hunt is.
            report.further_findings.clear();
            report.remarks.retain(|new| match new.fails {
                true => new.folder.is_none(),
                false => !(totals.notes.iter())
                    .any(|old| (old.kind, &old.signature) == (new.kind, &new.signature)),
            });
            totals.add(report);
            if refreshed.elapsed() >= REFRESH || has_news {
                folder.load(engine, true)?;
                shared.load_corpus()?;
                totals.error = folder.sum_up(totals.clone(), vm).error;
                refreshed = Instant::now();
            }
            Ok(match totals.error {
                Some(_) => ControlFlow::Break(()),
                None => ControlFlow::Continue(()),
            })
        };
        let jobs = AtomicU64::new(self.seed << 16);
        let hunter = || {
            Hunter::new(
                shared,
                jobs.fetch_add(1, Relaxed)
                    .wrapping_mul(SEED_STRIDE)
                    .rotate_left(32),
            )
        };
        let mut outcome = engine.run(hunter, |judged| {
            let flow = consume(judged);
            shared
                .is_abandoned
                .store(!matches!(flow, Ok(ControlFlow::Continue(()))), Relaxed);
            flow
        });
        // What it has found is still reported if the disk fills, or the JDK goes away.
        if let Err(error @ (Error::Io { .. } | Error::Unavailable(_))) = &outcome
            && totals.programs > 0
            && engine.settings().stop().check().is_ok()
        {
            totals.error = Some(error.to_string());
            outcome = Ok(());
        }
        let unreadable = std::mem::take(&mut *lock(&shared.unreadable));
        (totals.passed_over)
            .extend((!unreadable.is_empty()).then_some(("it cannot be run again", unreadable)));
        let summary = folder.sum_up(engine.conclude(totals, outcome)?, vm);
        let records = folder.records();
        for (key, _) in records
            .iter()
            .filter(|it| !it.1.is_reported && summary.error.is_none())
        {
            folder.update(key, |record| record.is_reported = true)?;
        }
        let unreduced = records
            .iter()
            .filter(|it| it.1.attempts.is_some() && !it.1.passes_on.contains(vm));
        Ok((
            summary,
            if engine.reduces_later() {
                unreduced.count()
            } else {
                0
            },
        ))
    }
}
