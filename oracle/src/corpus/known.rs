//! The known file: findings that are tracked elsewhere, and may stay until they are fixed.

use std::path::Path;

use serde::Deserialize;

use crate::{Error, Kind, ModeDefinition, ProgramReport, stored};

/// The findings that `path-gate` allows. The default allows none.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KnownFindings {
    splits: Vec<Entry>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    program: String,
    mode: String,
    note: String,
    #[serde(default)]
    kind: EntryKind,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum EntryKind {
    #[default]
    Split,
    IrVerifyReject,
}

impl KnownFindings {
    /// Reads the file.
    pub fn read(file: &Path) -> Result<Self, Error> {
        let mut known: Self = stored::read(file)?;
        for entry in &mut known.splits {
            entry.mode = ModeDefinition::named(&entry.mode).map_err(|cause| Error::damaged(file, cause))?.name().into();
        }
        Ok(known)
    }

    /// Excuses the findings that are listed, and adds a remark for each entry that ran and no longer shows.
    pub(super) fn review(&self, report: &mut ProgramReport, main_class: Option<&str>) {
        let names = [Some(report.name.clone()), main_class.map(|class| class.replace('/', "."))];
        for entry in self.splits.iter().filter(|entry| names.iter().flatten().any(|name| *name == entry.program)) {
            let kind = match entry.kind {
                EntryKind::Split => Kind::Split,
                EntryKind::IrVerifyReject => Kind::IrVerifyReject,
            };
            if !report.excuse(kind, &entry.mode, &entry.note) && report.is_clean_in(&entry.mode, kind) {
                report.resolve(&entry.mode, format!("remove it from the known file: {}", entry.note));
            }
        }
    }
}
