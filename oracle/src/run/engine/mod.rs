//! The one loop behind the commands and the fuzz targets: a [`Source`] proposes a program, a [`Job`] runs it and
//! triages a failure, and the source learns from the result.
//!
//! A search's program is first *screened*: one quick run in the modes that it draws, on VMs that record what the compilers
//! do. Only one that fails gets the thorough runs that every seed and stored input gets.

mod aim;
mod guided;
mod job;
mod judging;
mod known_bugs;
mod triage;

use std::ops::ControlFlow;
use std::path::{self, PathBuf};

use super::inputs::INPUT_FUEL;
use super::sources::{SearchOptions, Source};
use super::variants::Tests;
use crate::backend::{Plan, Settings};
use crate::compare::Assessment;
use crate::model::{Error, Limits};
use crate::process::{files, spread};
use crate::report::{
    AimTally, Commands, Finding, FindingWriter, Origin, ProgramReport, ReachRecorder, Summary,
};
use crate::run::Campaign;
use aim::Aim;
pub(super) use job::Job;
pub(super) use known_bugs::{KnownBugs, Standing, entry_of};
pub use known_bugs::{add_known, read_known};

/// What all jobs of one command share.
pub(super) struct Engine {
    pub(super) campaign: Campaign,
    pub(super) known: KnownBugs,
    /// What variants are made of.
    pub(super) tests: Option<Tests>,
    /// Only a search has them.
    pub(super) search: Option<SearchOptions>,
    /// Only a search on a VM that logs what its compilers reach has it.
    pub(super) reach: Option<ReachRecorder>,
    /// What each job's search aims at.
    aim: Option<Aim>,
    /// The full path of the folder of findings.
    out: PathBuf,
}

/// What became of a program.
pub(super) struct Judged {
    pub(super) origin: Origin,
    pub(super) assessment: Assessment,
    pub(super) report: ProgramReport,
    /// One for each of its bugs that is not known.
    pub(super) findings: Vec<Finding>,
    /// One for each that is, with the note of its entry.
    pub(super) repeats: Vec<(Finding, String)>,
    /// Whether it failed its screening, and then passed.
    pub(super) was_flaky: bool,
    /// Whether its mutants would test anything. They would not if it fails, if it missed the compiled code that its
    /// modes promise, or if it throws on every call, so that most of it is compiled but never runs.
    pub(super) is_worth_mutating: bool,
}

impl Engine {
    pub(super) fn start(
        mut campaign: Campaign,
        search: Option<SearchOptions>,
    ) -> Result<Self, Error> {
        let mut out = PathBuf::new();
        if campaign.writes_findings {
            if let Some(folder) = &campaign.from {
                files::check_outside(&campaign.out, folder)?;
            }
            files::check_writable(&campaign.out)?;
            out = path::absolute(&campaign.out).map_err(Error::at(&campaign.out))?;
        }
        let mut reach = None;
        if search.is_some() && campaign.settings.plan.backend.traits().has_events {
            reach = Some(ReachRecorder::of(&campaign.settings.plan)?);
        }
        search.iter().try_for_each(|it| it.check(&campaign))?;
        if let Some(name) = search.as_ref().and_then(|it| it.aim_flag.as_ref()) {
            campaign.settings.plan.aim_at(name)?;
        }
        let plan = &campaign.settings.plan;
        let aim = match search.as_ref().and_then(|it| it.aim.as_ref()) {
            Some(pattern) => Some(Aim::at_pattern(
                pattern,
                plan,
                reach.as_ref().and_then(|it| it.edge_map.as_deref()),
            )?),
            None => Aim::at_switch(plan),
        };
        campaign.settings.fail_on_rejection |= search.is_some();
        let settings = &campaign.settings;
        let open = |folder| {
            Tests::open(
                folder,
                settings,
                campaign.javac.as_ref(),
                campaign.compiler(),
            )
        };
        Ok(Self {
            known: KnownBugs::of(&campaign.known, &settings.plan, campaign.compiler()),
            tests: campaign.from.as_deref().map(open).transpose()?,
            campaign,
            search,
            reach,
            aim,
            out,
        })
    }

    pub(super) fn settings(&self) -> &Settings {
        &self.campaign.settings
    }

    pub(super) fn plan(&self) -> &Plan {
        &self.campaign.settings.plan
    }

    /// The fuel of a fuzz input is no limit for a seed or for a user's program.
    fn limits(&self, origin: &Origin) -> Limits {
        let limits = self.settings().limits;
        match origin {
            Origin::Input(..) => Limits {
                fuel: Some(INPUT_FUEL),
                ..limits
            },
            Origin::Seed(..) | Origin::Variant(_) | Origin::File(_) => limits,
        }
    }

    /// Whether findings are to be reduced, and triage leaves that to its caller since it takes long.
    pub(super) fn reduces_later(&self) -> bool {
        self.campaign.minimize && self.plan().backend.traits().has_launcher
    }

    pub(super) fn commands(&self) -> Commands<'_> {
        Commands {
            settings: self.settings(),
            plan: self.plan(),
            hotspot: self.campaign.hotspot.as_ref(),
        }
    }

    pub(super) fn writer(&self) -> FindingWriter<'_> {
        let campaign = &self.campaign;
        let has_own_javac = campaign
            .javac
            .as_ref()
            .is_some_and(|jdk| jdk.javac().is_ok());
        FindingWriter {
            commands: self.commands(),
            out: self.out.clone(),
            minimize: campaign.minimize,
            javac: campaign.compiler(),
            other_javac: campaign.compiler().filter(|_| !has_own_javac),
        }
    }

    /// The totals before any program.
    pub(super) fn no_totals(&self) -> Summary {
        let pattern = self.search.as_ref().and_then(|it| it.aim.clone());
        let flag = self
            .plan()
            .choices
            .switch
            .as_ref()
            .map(|it| it.name.clone());
        Summary {
            aim: (flag.map(|flag| AimTally::Flag { flag, changed: 0 })).or(pattern.map(
                |pattern| AimTally::Pattern {
                    pattern,
                    reached: 0,
                },
            )),
            ..Summary::of(self.plan())
        }
    }

    /// Runs each job on a source of its own, until all are exhausted or `consume` breaks.
    pub(super) fn run<S: Source>(
        &self,
        source: impl Fn() -> S + Sync,
        consume: impl FnMut(Judged) -> Result<ControlFlow<()>, Error>,
    ) -> Result<(), Error> {
        let job = || {
            let (mut source, mut job) = (source(), Job::default());
            std::iter::from_fn(move || match source.propose(&mut job, self) {
                Ok(proposal) => proposal.map(|it| (it.position, job.step(self, &mut source, it))),
                Err(error) => Some((source.position(), Err(error))),
            })
        };
        spread(self.settings().jobs.get(), job, consume)
    }

    /// Completes the totals with how the loop ended, and with what they leave unproven.
    pub(super) fn conclude(
        &self,
        mut summary: Summary,
        outcome: Result<(), Error>,
    ) -> Result<Summary, Error> {
        let settings = self.settings();
        (summary.passed_over).extend(self.tests.as_ref().and_then(Tests::passed_over));
        let mut summary = summary
            .ended(settings, outcome)?
            .weighed(self.plan(), settings.require_confirmed);
        let warnings = summary
            .warning
            .take()
            .into_iter()
            .chain(self.known.warning());
        summary.warning = warnings.reduce(|all, next| format!("{all}\n{next}"));
        Ok(summary)
    }
}
