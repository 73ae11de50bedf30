//! What is said about each program, and the totals of a whole command.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::triage::layout::REPORT;
use crate::{Error, FindingSummary, Settings, stored};

/// What a remark is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(into = "&str")]
#[non_exhaustive]
pub enum Kind {
    /// A mode differs from the reference, twice.
    Split,
    /// The reference crashed or did not finish, or a generated program threw or printed no checksum.
    Invalid,
    /// The generator made a class that the assembler or the shape check refuses.
    Build,
    /// Our reference and HotSpot's interpreter differ on a generated program.
    HotSpot,
    /// The IR verifier rejected what the optimizer made.
    IrVerifyReject,
    /// A file of the corpus cannot be used.
    BadInput,
    /// A mode differed once, and agreed when it was run again.
    Flaky,
    /// The reference disagrees with itself.
    Nondeterministic,
    /// The program needs something that the VM lacks.
    Unsupported,
    /// The reference used up a fuzz input's fuel.
    Discarded,
    /// A finding that the known file or the ledger allows.
    Known,
    /// An entry of the known file or the ledger whose finding no longer shows.
    Resolved,
}

impl From<Kind> for &str {
    fn from(kind: Kind) -> Self {
        match kind {
            Kind::Split => "SPLIT",
            Kind::Invalid => "INVALID",
            Kind::Build => "BUILD",
            Kind::HotSpot => "HOTSPOT",
            Kind::IrVerifyReject => "IR-VERIFY-REJECT",
            Kind::BadInput => "ERROR",
            Kind::Flaky => "flaky",
            Kind::Nondeterministic => "nondeterministic",
            Kind::Unsupported => "unsupported",
            Kind::Discarded => "discarded",
            Kind::Known => "known",
            Kind::Resolved => "resolved",
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad((*self).into())
    }
}

/// Something to say about a program.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Remark {
    /// The program's name.
    pub program: String,
    /// What it is about.
    pub kind: Kind,
    /// The mode that it concerns, if one ran.
    pub mode: Option<String>,
    /// That of its finding, if it was reduced to one, and else the mode and the symptom. It leaves out values.
    pub signature: String,
    /// The dimensions that moved, with their values, or the cause. A line each.
    pub details: Vec<String>,
    /// The finding's folder, if one was written.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "lossy")]
    pub folder: Option<PathBuf>,
    /// Whether it makes the command fail.
    #[serde(skip)]
    pub fails: bool,
}

fn lossy<S: serde::Serializer>(path: &Option<PathBuf>, out: S) -> Result<S::Ok, S::Error> {
    path.as_deref().map(Path::to_string_lossy).serialize(out)
}

pub(crate) fn lossy_path<S: serde::Serializer>(path: &Path, out: S) -> Result<S::Ok, S::Error> {
    path.to_string_lossy().serialize(out)
}

impl fmt::Display for Remark {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {}", self.kind, self.program)?;
        if let Some(mode) = &self.mode {
            write!(out, " in {mode}")?;
        }
        self.details
            .iter()
            .flat_map(|detail| detail.lines())
            .try_for_each(|line| write!(out, "\n    {line}"))?;
        self.folder
            .iter()
            .try_for_each(|folder| write!(out, "\n    see {}", folder.join(REPORT).display()))
    }
}

/// What became of one program.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ProgramReport {
    /// Its name.
    pub name: String,
    /// Whether its modes were compared.
    pub judged: bool,
    /// Each mode that was compared, and whether the evidence confirms all its runs.
    pub modes: Vec<(String, bool)>,
    /// What there is to say. A clean program has nothing.
    pub remarks: Vec<Remark>,
    /// What the VM was asked to log.
    pub log: String,
    /// The finding that was written for it.
    pub finding: Option<FindingSummary>,
}

impl ProgramReport {
    /// Whether it makes the command fail.
    pub fn fails(&self) -> bool {
        self.remarks.iter().any(|remark| remark.fails)
    }

    pub(crate) fn remarks_of(
        &mut self,
        kind: Kind,
        mode: &str,
    ) -> impl Iterator<Item = &mut Remark> {
        self.remarks
            .iter_mut()
            .filter(move |remark| remark.kind == kind && remark.mode.as_deref() == Some(mode))
    }

    /// Turns a finding into a known one, if it is there.
    pub(crate) fn excuse(&mut self, kind: Kind, mode: &str, reason: &str) -> bool {
        let Some(remark) = self.remarks_of(kind, mode).next() else {
            return false;
        };
        (remark.kind, remark.fails) = (Kind::Known, false);
        remark.details.push(reason.into());
        true
    }

    /// Whether the mode was compared and showed no such finding, not even once.
    pub(crate) fn is_clean_in(&mut self, mode: &str, kind: Kind) -> bool {
        self.modes.iter().any(|(name, _)| name == mode)
            && [kind, Kind::Flaky]
                .into_iter()
                .all(|kind| self.remarks_of(kind, mode).next().is_none())
    }

    pub(crate) fn resolve(&mut self, mode: &str, advice: String) {
        self.remarks.push(Remark {
            program: self.name.clone(),
            kind: Kind::Resolved,
            mode: Some(mode.into()),
            signature: format!("{mode}:resolved"),
            details: vec![advice],
            folder: None,
            fails: false,
        });
    }
}

/// How many programs were compared in a mode.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Tally {
    /// All of them.
    pub runs: u64,
    /// Those whose evidence shows what the mode promises.
    pub confirmed: u64,
}

/// The totals of a command.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// How many programs there were.
    pub programs: u64,
    /// How many of them were compared.
    pub judged: u64,
    /// The modes by name.
    pub modes: BTreeMap<String, Tally>,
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
}

impl Summary {
    /// Nothing yet, in the modes that are compared.
    pub(crate) fn of(settings: &Settings) -> Self {
        let modes = settings
            .lineup()
            .modes
            .iter()
            .map(|mode| (mode.name().into(), Tally::default()))
            .collect();
        Self {
            modes,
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
        self.findings.extend(report.finding);
        self.judged += u64::from(report.judged);
        for (mode, confirmed) in report.modes {
            let tally = self.modes.entry(mode).or_default();
            tally.runs += 1;
            tally.confirmed += u64::from(confirmed);
        }
        for remark in report.remarks {
            if remark.fails {
                &mut self.failures
            } else {
                &mut self.notes
            }
            .push(remark);
        }
    }

    /// Adds the totals of another run.
    pub fn absorb(&mut self, other: Self) {
        self.programs += other.programs;
        self.judged += other.judged;
        for (mode, more) in other.modes {
            let tally = self.modes.entry(mode).or_default();
            tally.runs += more.runs;
            tally.confirmed += more.confirmed;
        }
        self.failures.extend(other.failures);
        self.findings.extend(other.findings);
        self.notes.extend(other.notes);
        other
            .passed_over
            .into_iter()
            .for_each(|(why, files)| self.passed_over.entry(why).or_default().extend(files));
        self.interrupted |= other.interrupted;
    }

    /// Writes it as JSON, whole or not at all.
    pub fn write(&self, file: &Path) -> Result<(), Error> {
        stored::write(file, self)
    }
}
