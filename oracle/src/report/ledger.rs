//! The ledger: differences from HotSpot that were looked at and accepted, each exactly as it was then.

use std::path::Path;

use serde::{Deserialize, Serialize};
use sha1_smol::Sha1;

use crate::compare::Failure;
use crate::model::{Error, Kind};
use crate::process::files;
use crate::report::ProgramReport;

/// The differences that `gate` accepts. The default accepts none.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ledger {
    differences: Vec<Entry>,
    /// Whether it takes down what it sees, in place of judging by what it holds.
    #[serde(skip)]
    recording: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    program: String,
    jdk: String,
    mode: String,
    /// The dimensions that moved, for a person to read.
    details: Vec<String>,
    /// Covers both stdouts in full, since the details quote only the first line that differs.
    digest: String,
}

impl Ledger {
    /// Reads the file.
    pub fn read(file: &Path) -> Result<Self, Error> {
        files::read(file)
    }

    /// From now on it accepts and keeps each difference that it sees, and drops the entries that no longer show.
    pub fn start_recording(&mut self) {
        self.recording = true;
    }

    /// Writes the file, whole or not at all.
    pub fn write(&mut self, file: &Path) -> Result<(), Error> {
        self.differences.sort();
        files::write(file, self)
    }

    pub(crate) fn review(&mut self, jdk: &str, failures: &[Failure], report: &mut ProgramReport) {
        for (mode, _) in report.modes.clone() {
            let splits = failures
                .iter()
                .filter(|failure| failure.kind == Kind::Split && failure.mode.name() == mode);
            let seen = splits.clone().next().map(|first| Entry {
                program: report.name.clone(),
                jdk: jdk.into(),
                mode: mode.clone(),
                details: first.details.clone(),
                digest: digest(splits),
            });
            let is_same_place = |entry: &Entry| {
                entry.program == report.name && entry.jdk == jdk && entry.mode == mode
            };
            let held = self.differences.iter().position(is_same_place);
            match (&seen, held.map(|index| &self.differences[index])) {
                (Some(_), _) if self.recording => {
                    _ = report.excuse(Kind::Split, &mode, "recorded in the ledger")
                }
                (Some(seen), Some(held)) if seen.digest == held.digest => {
                    report.excuse(Kind::Split, &mode, "accepted by the ledger");
                }
                (Some(_), Some(held)) => {
                    let changed = format!(
                        "the ledger accepts another difference: {}",
                        held.details.join("; ")
                    );
                    report
                        .remarks_of(Kind::Split, &mode)
                        .for_each(|remark| remark.details.push(changed.clone()));
                }
                (None, Some(_)) if report.is_clean_in(&mode, Kind::Split) => {
                    report.resolve(
                        &mode,
                        "it agrees now, and --update-ledger drops its entry".into(),
                    );
                }
                (None, Some(_)) => continue,
                (_, None) => {}
            }
            if self.recording {
                held.map(|index| self.differences.remove(index));
                self.differences.extend(seen);
            }
        }
    }
}

fn digest<'a>(splits: impl Iterator<Item = &'a Failure>) -> String {
    let mut hash = Sha1::new();
    for failure in splits {
        let runs = failure
            .expected
            .iter()
            .map(|(_, run)| run)
            .chain(&failure.actual);
        for part in failure
            .details
            .iter()
            .map(String::as_bytes)
            .chain(runs.map(|run| &*run.stdout))
        {
            hash.update(&(part.len() as u64).to_be_bytes());
            hash.update(part);
        }
    }
    hash.digest().to_string()
}
