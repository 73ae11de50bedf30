//! What is said about one program.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::layout::REPORT;
use crate::backend::Against;
use crate::compare::Assessment;
use crate::model::Kind;
use crate::reduce::Reproducer;
use crate::report::FindingSummary;

/// Something to say about a program.
#[derive(Clone, Debug, Serialize, Deserialize)]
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
        for line in self.details.iter().flat_map(|detail| detail.lines()) {
            write!(out, "\n    {line}")?;
        }
        if let Some(folder) = &self.folder {
            write!(out, "\n    see {}", folder.join(REPORT).display())?;
        }
        Ok(())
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
    /// The signature of the known bug that it shows.
    pub known: Option<String>,
    /// The findings of its further bugs.
    pub further_findings: Vec<FindingSummary>,
    /// The signatures of the further known bugs that it shows.
    pub further_known: Vec<String>,
    /// Why a compiler declined its test.
    pub(crate) declines: Vec<String>,
    /// Whether it reached what a search aims at.
    pub is_on_aim: bool,
}

impl Reproducer {
    /// Lines on what it needs to show, and on what could not be learnt of it.
    pub(crate) fn caveats(&self) -> Vec<String> {
        let needs = self
            .blame
            .iter()
            .map(|it| &it.needs)
            .filter(|it| it.iter().any(|it| !it.starts_with('-')));
        let needs = needs.map(|it| {
            format!(
                "it needs: {}",
                Vec::from_iter(it.iter().cloned()).join(", ")
            )
        });
        needs
            .chain(self.failure.frequency.map(|it| it.to_string()))
            .chain(self.unblamed.map(|why| format!("no blame, since {why}")))
            .collect()
    }
}

impl Remark {
    /// Gives it the signature and the blame of the reproducer of its failure.
    pub(crate) fn annotate(&mut self, reproducer: &Reproducer) {
        self.signature = reproducer.signature();
        self.details
            .extend(reproducer.blame.iter().map(|it| it.explanation.clone()));
        self.details.extend(reproducer.caveats());
    }
}

impl ProgramReport {
    /// Merges the runs of each mode: it is confirmed if all are, and has one remark of a kind.
    pub(crate) fn of(assessment: &Assessment, name: &str, fail_on_rejection: bool) -> Self {
        let mut report = Self {
            name: name.into(),
            judged: assessment.judged,
            log: assessment.log.clone(),
            declines: assessment.declines.clone(),
            ..Self::default()
        };
        for (mode, confirmed) in &assessment.runs {
            match report
                .modes
                .iter_mut()
                .find(|(name, _)| name == mode.name())
            {
                Some((_, all)) => *all &= confirmed,
                None => report.modes.push((mode.name().into(), *confirmed)),
            }
        }
        for failure in &assessment.failures {
            let (mode, signature) = match failure.kind {
                Kind::Build | Kind::BadInput | Kind::Unsupported => {
                    (None, failure.symptom.to_string())
                }
                Kind::Discarded if failure.mode.name().is_empty() => {
                    (None, failure.kind.to_string())
                }
                _ => (Some(failure.mode.name().to_owned()), failure.signature()),
            };
            let kind = failure.reported_kind();
            if kind == Kind::Known {
                report.known = Some(Against::SHARED.into());
            }
            if report
                .remarks
                .iter()
                .any(|it| it.kind == kind && it.mode == mode)
            {
                continue;
            }
            report.remarks.push(Remark {
                program: name.into(),
                kind,
                mode,
                signature,
                details: failure.details.clone(),
                folder: None,
                fails: failure.fails(fail_on_rejection),
            });
        }
        report
    }

    /// Whether it makes the command fail.
    pub fn fails(&self) -> bool {
        self.remarks.iter().any(|remark| remark.fails)
    }

    /// A pathology counts as a split too, as it does inside the oracle.
    pub(crate) fn remarks_of(
        &mut self,
        kind: Kind,
        mode: &str,
    ) -> impl Iterator<Item = &mut Remark> {
        self.remarks.iter_mut().filter(move |remark| {
            (remark.kind == kind || kind == Kind::Split && remark.kind.is_pathology())
                && remark.mode.as_deref() == Some(mode)
        })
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

    /// Makes its failures those of these bugs: a remark for each mode that shows a new one, with that bug's signature,
    /// and one remark for each that is known, with its note.
    pub(crate) fn attribute(&mut self, bugs: &[&Reproducer], known: &[(&Reproducer, &str)]) {
        let all = bugs.iter().chain(known.iter().map(|(bug, _)| bug));
        let explained: Vec<_> = all.flat_map(|bug| &bug.modes).collect();
        let (old, rest): (Vec<_>, _) =
            std::mem::take(&mut self.remarks)
                .into_iter()
                .partition(|it| {
                    it.fails
                        && it
                            .mode
                            .as_ref()
                            .is_some_and(|mode| explained.contains(&mode))
                });
        let mut remarks = Vec::new();
        for bug in bugs {
            let mut own: Vec<_> = (old.iter())
                .filter(|it| {
                    it.mode
                        .as_ref()
                        .is_some_and(|mode| bug.modes.contains(mode))
                })
                .cloned()
                .collect();
            // What is left once another bug is switched off may be of another kind.
            let kind = bug.failure.reported_kind();
            for remark in own
                .iter_mut()
                .filter(|it| it.kind != kind && (it.kind.is_pathology() || kind.is_pathology()))
            {
                remark.kind = kind;
                remark.details.clone_from(&bug.failure.details);
            }
            own.iter_mut().for_each(|it| it.signature = bug.signature());
            remarks.extend(own);
        }
        for (bug, note) in known {
            let signature = bug.signature();
            remarks.push(Remark {
                program: self.name.clone(),
                kind: Kind::Known,
                mode: Some(bug.failure.mode.name().into()),
                details: vec![format!("{signature}: {note}")],
                signature: signature.clone(),
                folder: None,
                fails: false,
            });
            match self.known {
                None => self.known = Some(signature),
                Some(_) => self.further_known.push(signature),
            }
        }
        self.remarks = [remarks, rest].concat();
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
