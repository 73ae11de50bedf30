//! The known file: findings that are tracked elsewhere, and may stay until they are fixed.

use std::fs::File;
use std::path::{self, Path};

use serde::{Deserialize, Serialize};

use crate::backend::Settings;
use crate::model::{Error, Kind};
use crate::process::files;
use crate::report::{JdkRange, ProgramReport, Remark};

/// The failures that do not fail a command. `path-gate` knows them by their programs, and a hunt by their
/// signatures. The default allows none.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KnownFindings {
    #[serde(default)]
    splits: Vec<Entry>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    bugs: Vec<Bug>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Bug {
    /// It must be a finding's whole signature, so that another bug of the same pass still shows.
    signature: String,
    note: String,
    /// Without it, every VM has the bug.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    jdks: Option<JdkRange>,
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

    /// Adds a bug to a file, which it makes if there is none. It says whether the entry is new.
    pub fn add_bug(
        file: &Path,
        signature: &str,
        note: &str,
        jdks: Option<&JdkRange>,
    ) -> Result<bool, Error> {
        let _lock = Self::lock(file)?;
        let mut known: Self = if file.exists() {
            files::read(file)?
        } else {
            Self::default()
        };
        if known
            .bugs
            .iter()
            .any(|bug| bug.signature == signature && bug.jdks.as_ref() == jdks)
        {
            return Ok(false);
        }
        known.bugs.push(Bug {
            signature: signature.into(),
            note: note.into(),
            jdks: jdks.cloned(),
        });
        files::write(file, &known)?;
        Ok(true)
    }

    /// Keeps other commands from changing the file. It is replaced and not changed, so it is its folder that is locked.
    pub(crate) fn lock(file: &Path) -> Result<File, Error> {
        let real = file
            .canonicalize()
            .or_else(|_| path::absolute(file))
            .map_err(Error::at(file))?;
        files::lock(real.parent().unwrap_or(&real))
    }

    pub(crate) fn has_bugs(&self) -> bool {
        !self.bugs.is_empty()
    }

    /// The signatures of the bugs that a JDK of this version is known to have.
    pub(crate) fn signatures(&self, jdk: Option<&str>) -> Vec<String> {
        let all = self.bugs.iter().map(|bug| bug.signature.clone());
        all.filter(|it| self.note_of(it, jdk).is_some()).collect()
    }

    /// The note of the bug with this signature, if a JDK of this version is known to have it.
    pub(crate) fn note_of(&self, signature: &str, jdk: Option<&str>) -> Option<&str> {
        let applies = |bug: &&Bug| {
            bug.jdks
                .as_ref()
                .is_none_or(|range| jdk.is_some_and(|it| range.contains(it)))
        };
        let bug = self
            .bugs
            .iter()
            .filter(applies)
            .find(|bug| bug.signature == signature)?;
        Some(&bug.note)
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
