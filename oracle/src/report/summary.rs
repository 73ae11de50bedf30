//! The totals of a whole command.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use serde::Serialize;

use super::hunt_page::Page;
use crate::backend::{Plan, Settings};
use crate::model::Error;
use crate::process::files;
use crate::report::{Declines, FindingSummary, ProgramReport, Remark};

/// How many programs were compared in a mode.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Tally {
    /// All of them.
    pub runs: u64,
    /// Those whose evidence shows what the mode promises.
    pub confirmed: u64,
}

/// What a search aimed at, and how many programs got there. It displays as a sentence.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum AimTally {
    /// A switch of the JVM.
    Flag {
        /// Its name.
        flag: String,
        /// How many programs had their compiled code changed by it.
        changed: u64,
    },
    /// Events, functions or files.
    Pattern {
        /// What they match.
        pattern: String,
        /// How many programs reached one.
        reached: u64,
    },
}

impl AimTally {
    pub(super) fn programs(&mut self) -> &mut u64 {
        let (Self::Flag { changed: count, .. } | Self::Pattern { reached: count, .. }) = self;
        count
    }
}

impl fmt::Display for AimTally {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Flag { flag, changed } => write!(
                out,
                "{flag} changed the compiled code of {changed} programs"
            ),
            Self::Pattern { pattern, reached } => {
                write!(out, "{reached} programs reached `{pattern}`")
            }
        }
    }
}

/// The totals of a command.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The version of the JDK that was judged, if the VM is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub jdk: Option<String>,
    /// The CPU that it is built for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cpu: Option<String>,
    /// What a search aimed at.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub aim: Option<AimTally>,
    /// After a run of seeds, the one to go on from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_seed: Option<u64>,
    /// How many programs showed each known bug, by its signature.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub known: BTreeMap<String, u64>,
    /// How many programs there were.
    pub programs: u64,
    /// How many of them were compared.
    pub judged: u64,
    /// The modes by name.
    pub modes: BTreeMap<String, Tally>,
    /// How often a compiler declined a test, by the reason.
    #[serde(skip_serializing_if = "Declines::is_empty")]
    pub declined: Declines,
    /// The remarks that make the command fail, in the order of the programs.
    pub failures: Vec<Remark>,
    /// The findings that were written, in the same order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<FindingSummary>,
    /// The other remarks.
    pub notes: Vec<Remark>,
    /// The files of a corpus that are not programs, under the reason.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub passed_over: BTreeMap<&'static str, Vec<String>>,
    /// Whether it was stopped before its end.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub interrupted: bool,
    /// Why it proves too little to pass: nothing was judged, no compiled mode was confirmed, the aim was never reached,
    /// or a mode was confirmed less often than the settings require.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shortfall: Option<String>,
    /// Why it may prove little, where that cannot be known, and which known bugs hide nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warning: Option<String>,
    /// Why it ended early: a finding could not be written.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

impl Summary {
    /// Nothing yet, in the modes that are compared.
    pub(crate) fn of(plan: &Plan) -> Self {
        let modes = plan
            .choices
            .modes
            .iter()
            .map(|mode| (mode.to_string(), Tally::default()))
            .collect();
        Self {
            modes,
            jdk: plan.backend.traits().jdk_version.map(String::from),
            cpu: plan.backend.traits().cpu.map(String::from),
            ..Self::default()
        }
    }

    /// Takes how the work ended. Once it has been told to stop, any error may be of a process that Ctrl-C killed.
    pub(crate) fn ended(
        mut self,
        settings: &Settings,
        outcome: Result<(), Error>,
    ) -> Result<Self, Error> {
        self.interrupted = settings.stop().check().is_err();
        if self.interrupted {
            Ok(self)
        } else {
            outcome.map(|()| self)
        }
    }

    pub(crate) fn add(&mut self, report: ProgramReport) {
        self.programs += 1;
        if let Some(aim) = &mut self.aim {
            *aim.programs() += u64::from(report.is_on_aim);
        }
        self.findings.extend(report.finding);
        self.findings.extend(report.further_findings);
        for signature in report.known.into_iter().chain(report.further_known) {
            *self.known.entry(signature).or_default() += 1;
        }
        self.judged += u64::from(report.judged);
        report
            .declines
            .iter()
            .for_each(|it| self.declined.add(it, 1));
        for (mode, confirmed) in report.modes {
            let tally = self.modes.entry(mode).or_default();
            tally.runs += 1;
            tally.confirmed += u64::from(confirmed);
        }
        for remark in report.remarks {
            if remark.fails {
                self.failures.push(remark);
            } else {
                self.notes.push(remark);
            }
        }
    }

    /// Adds the totals of another run.
    pub fn absorb(&mut self, other: Self) {
        self.programs += other.programs;
        self.judged += other.judged;
        self.declined.absorb(&other.declined);
        for (mode, more) in other.modes {
            let tally = self.modes.entry(mode).or_default();
            tally.runs += more.runs;
            tally.confirmed += more.confirmed;
        }
        self.jdk = self.jdk.take().or(other.jdk);
        self.cpu = self.cpu.take().or(other.cpu);
        self.next_seed = self.next_seed.into_iter().chain(other.next_seed).min();
        for (signature, count) in other.known {
            *self.known.entry(signature).or_default() += count;
        }
        self.failures.extend(other.failures);
        self.findings.extend(other.findings);
        self.notes.extend(other.notes);
        for (why, files) in other.passed_over {
            self.passed_over.entry(why).or_default().extend(files);
        }
        self.interrupted |= other.interrupted;
        self.shortfall = self.shortfall.take().or(other.shortfall);
        self.error = self.error.take().or(other.error);
        self.warning = self.warning.take().or(other.warning);
    }

    /// Writes one page with each group, its smallest program and its JDKs.
    pub fn write_page(&self, file: &Path) -> Result<(), Error> {
        self.write_page_with(file, &[])
    }

    /// The same, with further findings under each of some headings.
    pub(crate) fn write_page_with(
        &self,
        file: &Path,
        earlier: &[(&str, Vec<FindingSummary>)],
    ) -> Result<(), Error> {
        let whole = std::path::absolute(file).map_err(Error::at(file))?;
        let page = Page {
            summary: self,
            earlier,
            folder: whole.parent().unwrap_or(&whole),
        };
        files::write_whole(file, page.to_string().as_bytes())
    }

    /// Writes it as JSON, whole or not at all.
    pub fn write(&self, file: &Path) -> Result<(), Error> {
        files::write(file, self)
    }
}
