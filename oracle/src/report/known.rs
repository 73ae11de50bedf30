//! The known file: findings that are tracked elsewhere, and may stay until they are fixed.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::backend::Settings;
use crate::model::{Error, Kind};
use crate::process::files;
use crate::report::{ProgramReport, Remark};

/// The findings that `path-gate` allows. The default allows none.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KnownFindings {
    splits: Vec<Entry>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    program: String,
    mode: String,
    note: String,
    #[serde(default)]
    kind: EntryKind,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum EntryKind {
    #[default]
    Split,
    IrVerifyReject,
}

impl KnownFindings {
    /// Reads the file. Its modes must be those of the VM in the settings, or of the embedded one.
    pub fn read(file: &Path, settings: &Settings) -> Result<Self, Error> {
        let mut known: Self = files::read(file)?;
        let subject = settings.subject()?;
        for entry in &mut known.splits {
            let mode = subject.known_mode(&entry.mode);
            entry.mode = mode.map_err(|cause| Error::damaged(file, cause))?.into();
        }
        Ok(known)
    }

    /// Lists a program's failure, unless it is listed or no entry can allow it. It tells whether it did.
    pub(crate) fn allow(&mut self, program: &str, failure: &Remark, note: &str) -> bool {
        let (kind, mode) = match (failure.kind, &failure.mode) {
            (Kind::Split, Some(mode)) => (EntryKind::Split, mode),
            (Kind::IrVerifyReject, Some(mode)) => (EntryKind::IrVerifyReject, mode),
            _ => return false,
        };
        let is_new = !self
            .splits
            .iter()
            .any(|it| it.program == program && it.mode == *mode && it.kind == kind);
        self.splits.extend(is_new.then(|| Entry {
            program: program.into(),
            mode: mode.clone(),
            note: note.into(),
            kind,
        }));
        is_new
    }

    /// Excuses the findings that are listed, and adds a remark for each entry that ran and no longer shows.
    pub(crate) fn review(&self, report: &mut ProgramReport, main_class: Option<&str>) {
        let names = [
            Some(report.name.clone()),
            main_class.map(|class| class.replace('/', ".")),
        ];
        for entry in self
            .splits
            .iter()
            .filter(|entry| names.iter().flatten().any(|name| *name == entry.program))
        {
            let kind = match entry.kind {
                EntryKind::Split => Kind::Split,
                EntryKind::IrVerifyReject => Kind::IrVerifyReject,
            };
            if !report.excuse(kind, &entry.mode, &entry.note)
                && report.is_clean_in(&entry.mode, kind)
            {
                report.resolve(
                    &entry.mode,
                    format!("remove it from the known file: {}", entry.note),
                );
            }
        }
    }
}
