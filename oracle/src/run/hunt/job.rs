//! What one job of a hunt does next: a pending input, a chore, or the search's next program.

use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use jitfuzz_classgen::Cost;

use super::Shared;
use super::chores::Chore;
use super::folder::Key;
use super::inputs::Inputs;
use crate::backend::Against;
use crate::model::{Error, Kind};
use crate::process::{Stop, lock};
use crate::reduce::Reducer;
use crate::report::layout::INPUT;
use crate::report::{Finding, Origin, ProgramReport, Remark};
use crate::run::budget::LEAST_TIME;
use crate::run::engine::{Engine, Job, Judged, Standing};
use crate::run::sources::{Proposal, Searching, SharedSearch, Source, files};
use crate::run::vms::Vms;

/// Each reduction of a finding gets twice the time of the one before, and there are at most so many.
const MOST_ATTEMPTS: u32 = 3;
/// A reduction that must stop gets this long to check and write what it has.
const WRAPPING_UP: Duration = Duration::from_secs(30);

/// Inputs that `--against` has excused are kept as the repeats of this, which is no finding. So the next hunt runs them again.
const SET_ASIDE: &str = "against";

pub(super) struct Hunter<'h> {
    shared: &'h Shared,
    search: Searching<&'h SharedSearch>,
    /// Whether the latest input is the search's.
    is_searching: bool,
    /// The file that holds it until its findings are written.
    holding: Option<PathBuf>,
    /// The finding whose input it is.
    resuming: Option<Key>,
}

impl<'h> Hunter<'h> {
    pub(super) fn new(shared: &'h Shared, seed: u64) -> Self {
        Self {
            shared,
            search: Searching::new(&shared.search, &shared.engine, shared.target, seed),
            is_searching: false,
            holding: None,
            resuming: None,
        }
    }

    fn stored(&self, engine: &Engine, file: PathBuf) -> Option<Proposal> {
        match files::read(&file, Some(self.shared.target), engine.tests.is_some()) {
            Ok(origin) => Some(Proposal::unordered(origin, false)),
            // Another hunt has dealt with it.
            Err(_) if !file.exists() => None,
            Err(error) => {
                lock(&self.shared.unreadable).push(error.to_string());
                None
            }
        }
    }

    fn with_reducer<T>(
        &self,
        engine: &Engine,
        work: impl FnOnce(&mut Reducer<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let stop = Stop {
            deadline: self.shared.deadline.map(|it| it + 2 * WRAPPING_UP),
            ..engine.settings().stop()
        };
        let mut vms = Vms::start(engine.plan(), None, stop)?;
        let examiner = vms.examiner(engine.settings().limits);
        work(&mut Reducer {
            plan: engine.plan(),
            examiner,
        })
    }

    /// A finding that passes now no longer explains the inputs that were taken for it. One that fails again is new again, and
    /// so is one that the JDK of `--against` does not have.
    fn check(&self, engine: &Engine, key: &str, signature: &str) -> Result<(), Error> {
        let Shared { folder, vm, .. } = self.shared;
        let standing = self.with_reducer(engine, |it| {
            engine
                .known
                .standing((signature, key), it, engine.settings())
        })?;
        if standing == Some(Standing::Passes) {
            lock(&self.shared.pending).extend(folder.repeats(Some(key))?);
        }
        folder.update(key, |record| match standing {
            Some(Standing::Passes) => _ = record.passes_on.insert(vm.clone()),
            Some(failing) => {
                record.is_reported &= !record.passes_on.remove(vm) && failing != Standing::Regresses
            }
            None => {}
        })
    }

    fn reduce(&self, engine: &Engine, key: &str, mut finding: Finding) -> Result<(), Error> {
        let Shared {
            folder, deadline, ..
        } = self.shared;
        let Some((before, attempts)) = folder
            .record(key)
            .and_then(|it| Some((it.finding, it.attempts?)))
        else {
            return Ok(());
        };
        let slowness = engine.settings().limits.slowness;
        let own_end =
            Instant::now() + LEAST_TIME * slowness * 2u32.pow(attempts.min(MOST_ATTEMPTS));
        let end = deadline.map_or(own_end, |it| it.min(own_end));
        let stop = Stop {
            last_candidate: Some(end),
            deadline: Some(
                end + if end < own_end {
                    WRAPPING_UP * slowness
                } else {
                    LEAST_TIME * slowness
                },
            ),
            ..engine.settings().stop()
        };
        let other = engine.reduce(&mut finding, &stop)?;
        let is_cut_short = !stop.allows_a_candidate() || stop.check().is_err();
        let attempts = Some(attempts + u32::from(Instant::now() >= own_end))
            .filter(|&it| is_cut_short && it < MOST_ATTEMPTS);
        if let Some(other) = other {
            let note = self.with_reducer(engine, |it| {
                engine.known.note_of(&other.reduced, it, engine.settings())
            });
            if !matches!(note, Ok(Some(_))) {
                folder.add(engine, &other, &mut ProgramReport::default(), None)?;
            }
        }
        let is_smaller =
            finding.reduced.is_reduced && finding.reduced.testcase.size() <= before.instructions;
        match is_smaller || !before.is_reduced {
            true => folder.replace(engine, key, &finding, attempts),
            false => folder.update(key, |record| record.attempts = attempts),
        }
    }

    /// It gives the program that the chore wants judged, if any.
    fn work(&mut self, engine: &Engine, chore: Chore) -> Result<Option<Proposal>, Error> {
        let folder = &self.shared.folder;
        match chore {
            Chore::Check(key) => {
                if let Some(record) = folder.record(&key) {
                    self.check(engine, &key, &record.finding.signature)?;
                }
            }
            Chore::Resume(key) => {
                let record = folder
                    .record(&key)
                    .filter(|it| !it.passes_on.contains(&self.shared.vm));
                if let Some(record) = record {
                    let proposal = self.stored(engine, record.finding.folder.join(INPUT));
                    self.resuming = proposal.is_some().then_some(key);
                    return Ok(proposal);
                }
            }
            Chore::Reduce(key, finding) => self.reduce(engine, &key, *finding)?,
        }
        Ok(None)
    }

    fn write_findings(&mut self, engine: &Engine, judged: &mut Judged) -> Result<(), Error> {
        let Shared { folder, chores, .. } = self.shared;
        let resuming = self.resuming.take();
        let is_set_aside = |it: &Remark| {
            it.kind == Kind::Flaky || it.details.iter().any(|it| it.ends_with(Against::SHARED))
        };
        if let (Some(_), Origin::Input(_, input)) = (&engine.settings().against, &judged.origin)
            && judged.report.remarks.iter().any(is_set_aside)
        {
            self.holding
                .take_if(|it| !it.starts_with(&folder.pending.0));
            folder.add_repeat(SET_ASIDE, input)?;
        }
        for (finding, key) in std::mem::take(&mut judged.repeats) {
            if resuming.as_ref() == Some(&key) {
                chores.add_first(Chore::Reduce(key, finding.into()));
            } else if let Some(input) = folder.record(&key).and(finding.input()) {
                // The input may be one of those repeats itself.
                self.holding
                    .take_if(|it| !it.starts_with(&folder.pending.0));
                folder.add_repeat(&key, &input)?;
            }
        }
        for finding in std::mem::take(&mut judged.findings) {
            let it = &finding.reduced;
            let can_be_reduced =
                !it.is_reduced && it.unblamed.is_none() && it.failure.kind != Kind::Build;
            let key = folder.add(
                engine,
                &finding,
                &mut judged.report,
                can_be_reduced.then_some(0),
            )?;
            self.shared.found.fetch_add(1, Relaxed);
            if can_be_reduced && engine.reduces_later() {
                chores.add(Chore::Reduce(key, finding.into()));
            }
        }
        Ok(())
    }
}

impl Source for Hunter<'_> {
    fn propose(&mut self, job: &mut Job, engine: &Engine) -> Result<Option<Proposal>, Error> {
        let shared = self.shared;
        while !shared.has_ended(engine) {
            if let Some(file) = { lock(&shared.pending).pop() } {
                if let Some(proposal) = self.stored(engine, file.clone()) {
                    self.holding = Some(file);
                    return Ok(Some(proposal));
                }
            } else if let Some((chore, _running)) =
                shared.chores.take(shared.has_searched_enough(engine))
            {
                match self.work(engine, chore) {
                    Ok(None) | Err(Error::Interrupted) => {}
                    proposal => return proposal,
                }
            } else if shared.has_searched_enough(engine) {
                break;
            } else if shared.take_a_program() {
                self.search.seed = self.search.seed.wrapping_add(1);
                self.is_searching = true;
                return self.search.propose(job, engine);
            }
        }
        Ok(None)
    }

    fn save(&mut self, origin: &Origin) -> Result<(), Error> {
        if let Origin::Input(_, input) = origin {
            self.holding = Some(self.shared.folder.pending.add(input)?);
        }
        Ok(())
    }

    fn learn(&mut self, judged: &mut Judged, tables: &[&[u8]], cost: Cost) -> Result<bool, Error> {
        let engine = &self.shared.engine;
        // After Ctrl-C a failure may lack its blame. Its input stays pending for the next run.
        engine.settings().stop().check()?;
        let is_find =
            std::mem::take(&mut self.is_searching) && self.search.learn(judged, tables, cost)?;
        if let (true, Origin::Input(_, input)) = (is_find, &judged.origin) {
            let file = self
                .shared
                .folder
                .corpus
                .add(SharedSearch::stored_form(input))?;
            lock(&self.shared.corpus).insert(file);
        }
        self.write_findings(engine, judged)?;
        self.holding
            .take()
            .iter()
            .try_for_each(|it| Inputs::remove(it))?;
        Ok(is_find)
    }
}
