//! One thread's VMs, and one turn of the loop on them.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use jitfuzz_classgen::Cost;

use super::aim::Aim;
use super::guided::Guided;
use super::judging::Outcome;
use super::{Engine, Judged};
use crate::backend::Place;
use crate::compare::{Examiner, Rigor};
use crate::model::{EdgeMap, Error};
use crate::process::Stop;
use crate::report::Origin;
use crate::run::sources::{Proposal, Source};
use crate::run::vms::Vms;

/// A screened run gets one part in this many of the user's time limit. One that needs more is judged under all of it.
const SCREENING_SHARE: u32 = 4;
/// So many of those limits is all that a search spends on one failure. What has no blame by then is reported without.
const TRIAGE_LIMITS: u32 = 8;

/// Its VMs start when they are first wanted.
#[derive(Default)]
pub(in crate::run) struct Job {
    /// For programs that come from a list, and for all triage on a VM that forks.
    vms: Option<Vms>,
    /// For those of a search.
    guided: Option<(Guided, Stop)>,
    /// The signatures that its search has met or knows.
    groups: BTreeSet<String>,
}

impl Job {
    /// The VM that screens a search's programs.
    pub(in crate::run) fn guided(&mut self, engine: &Engine) -> Result<&mut Guided, Error> {
        if self.guided.is_none() {
            let search = engine.search.as_ref().expect("only a search screens");
            let stop = engine.settings().stop();
            let mut plan = engine.plan().clone();
            plan.choices.recorder = engine.reach.as_ref().map(|it| it.recorder.clone());
            let edge_map = engine.reach.as_ref().and_then(|it| it.edge_map.as_deref());
            let edges = edge_map
                .map(EdgeMap::len)
                .or(plan.backend.coverage().map(|it| it.edges()));
            let mut guided = Guided::new(
                plan.recording_executor(search.place, &stop)?,
                edges.unwrap_or(0),
            );
            guided.aim.clone_from(&engine.aim);
            self.guided = Some((guided, stop));
        }
        Ok(&mut self.guided.as_mut().expect("it has been started").0)
    }

    /// The same VM, if it has been started.
    pub(in crate::run) fn started(&self) -> Option<&Guided> {
        self.guided.as_ref().map(|it| &it.0)
    }

    pub(in crate::run) fn screener(&mut self, engine: &Engine) -> Result<Examiner<'_>, Error> {
        self.guided(engine)?;
        let (vm, stop) = self.guided.as_mut().expect("it has been started");
        Ok(Examiner {
            vm,
            hotspot: None,
            limits: engine.settings().limits,
            rigor: Rigor::Quick,
            may_decline: engine.plan().backend.traits().may_decline,
            stop,
        })
    }

    /// Runs a proposal, and tells its source of the result.
    pub(super) fn step(
        &mut self,
        engine: &Engine,
        source: &mut impl Source,
        proposal: Proposal,
    ) -> Result<Judged, Error> {
        let (mut judged, cost) = self.run(engine, proposal, |it| source.save(it))?;
        judged.report.is_on_aim = cost.is_on_aim;
        let tables = self.started().map(Guided::tables).unwrap_or_default();
        source.learn(&mut judged, &tables, cost)?;
        Ok(judged)
    }

    /// `save` is given a program that has failed its screening, before the triage starts.
    pub(in crate::run) fn run(
        &mut self,
        engine: &Engine,
        Proposal {
            origin,
            is_screened,
            ..
        }: Proposal,
        save: impl FnOnce(&Origin) -> Result<(), Error>,
    ) -> Result<(Judged, Cost), Error> {
        let limits = engine.limits(&origin);

        let traits = engine.plan().backend.traits();
        let Some(search) = &engine.search else {
            let judged = engine.judge(self.lasting_vms(engine)?.examiner(limits), origin, None)?;
            return Ok((judged, Cost::default()));
        };
        let mut cost = Cost::default();
        let mut screened = None;
        if is_screened {
            let start = Instant::now();
            let mut outcome = self.screen(engine, &origin)?;
            cost.time = start.elapsed();
            cost.is_on_aim = self
                .started()
                .and_then(|it| it.aim.as_ref())
                .is_some_and(Aim::is_reached);
            // A fuzz target reports a failure as it is, unless that may be chance on another JVM or a known bug.
            let is_final =
                search.place == Place::InProcess && !traits.has_launcher && engine.known.is_empty();
            if is_final || !outcome.is_suspect() {
                return Ok((engine.untriaged(origin, outcome), cost));
            }
            save(&origin)?;
            let start = Instant::now();
            engine.excuse_shared(self.screener(engine)?, &origin, &mut outcome, false)?;
            if outcome.is_excused() {
                cost.repeat = Some(start.elapsed());
                return Ok((engine.untriaged(origin, outcome), cost));
            }
            screened = Some(outcome);
        }
        // The triage has VMs of its own, so that those of the search stay as they are.
        let start = Instant::now();
        let judged = if traits.forks {
            engine.judge(self.lasting_vms(engine)?.examiner(limits), origin, screened)?
        } else {
            let stop = Stop {
                deadline: Some(start + limits.time.max(Duration::from_secs(1)) * TRIAGE_LIMITS),
                ..engine.settings().stop()
            };
            let mut vms = Vms::start(engine.plan(), engine.campaign.hotspot.as_ref(), stop)?;
            engine.judge(vms.examiner(limits), origin, screened)?
        };
        self.groups.extend(engine.known.signatures());
        for finding in &judged.findings {
            cost.is_new_bug |= self.groups.insert(finding.reduced.signature());
        }
        cost.repeat = (!cost.is_new_bug).then(|| start.elapsed());
        Ok((judged, cost))
    }

    fn lasting_vms(&mut self, engine: &Engine) -> Result<&mut Vms, Error> {
        let start = || {
            Vms::start(
                engine.plan(),
                engine.campaign.hotspot.as_ref(),
                engine.settings().stop(),
            )
        };
        let vms = self.vms.take().map_or_else(start, Ok)?;
        Ok(self.vms.insert(vms))
    }

    fn screen(&mut self, engine: &Engine, origin: &Origin) -> Result<Outcome, Error> {
        self.guided(engine)?.clear();
        let mut examiner = self.screener(engine)?;
        examiner.limits = engine
            .limits(origin)
            .with_compilation_share(SCREENING_SHARE);
        examiner.limits.time /= SCREENING_SHARE;
        engine.examine(examiner, origin)
    }
}
