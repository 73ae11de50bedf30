//! The known file: findings that are tracked elsewhere, and may stay until they are fixed.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::path::{self, Path};

use serde::{Deserialize, Serialize};

use crate::backend::Settings;
use crate::model::{Error, Kind};
use crate::process::files;
use crate::report::{JdkRange, ProgramReport, Remark};

/// The failures that do not fail a command. `path-gate` knows them by their programs, and a hunt by their
/// signatures and examples. The default allows none.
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
pub(crate) struct Bug {
    pub(crate) signature: String,
    pub(crate) note: String,
    /// Without it, every VM has the bug.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) jdks: Option<JdkRange>,
    /// The CPU that it was found on. On any other it hides a failure only if its example fails there too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) cpu: Option<String>,
    /// Without it, the example's own are found when they are first wanted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) needs: Option<BTreeSet<String>>,
    /// Without it, the entry hides nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) example: Option<Example>,
}

/// A finding's program, with its helpers and its options.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Example {
    /// One of the files.
    pub(crate) program: String,
    /// Base64, by relative paths.
    pub(crate) files: BTreeMap<String, String>,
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
    BlowUp,
    Bailout,
    DeoptLoop,
}

/// What each kind of entry allows.
const KINDS: [(EntryKind, Kind); 5] = [
    (EntryKind::Split, Kind::Split),
    (EntryKind::IrVerifyReject, Kind::IrVerifyReject),
    (EntryKind::BlowUp, Kind::BlowUp),
    (EntryKind::Bailout, Kind::Bailout),
    (EntryKind::DeoptLoop, Kind::DeoptLoop),
];

impl KnownFindings {
    /// Reads the file. Its modes must be those of the VM in the settings, or of the embedded one.
    pub fn read(file: &Path, settings: &Settings) -> Result<Self, Error> {
        let mut known: Self = files::read(file)?;
        let plan = &settings.plan;
        for entry in &mut known.splits {
            let mode = plan.known_mode(&entry.mode);
            entry.mode = mode.map_err(|cause| Error::damaged(file, cause))?.into();
        }
        Ok(known)
    }

    pub(crate) fn of(bugs: Vec<Bug>) -> Self {
        Self {
            bugs,
            ..Self::default()
        }
    }

    /// Takes the bugs of another file too.
    pub(crate) fn extend(&mut self, other: Self) {
        self.bugs.extend(other.bugs);
    }

    /// Adds bugs to a file, which it makes if there is none. It says of each whether its entry is new.
    pub(crate) fn add_bugs(file: &Path, bugs: Vec<Bug>) -> Result<Vec<bool>, Error> {
        let _lock = Self::lock(file)?;
        let mut known: Self = if file.exists() {
            files::read(file)?
        } else {
            Self::default()
        };
        let add = |new: Bug| {
            let is_new = !known.bugs.iter().any(|old| {
                (&old.signature, &old.needs, &old.jdks) == (&new.signature, &new.needs, &new.jdks)
                    && (new.needs.is_some() && old.note == new.note || old.example == new.example)
            });
            known.bugs.extend(is_new.then_some(new));
            is_new
        };
        let added: Vec<_> = bugs.into_iter().map(add).collect();
        if added.contains(&true) {
            files::write(file, &known)?;
        }
        Ok(added)
    }

    /// Keeps other commands from changing the file. It is replaced and not changed, so it is its folder that is locked.
    pub(crate) fn lock(file: &Path) -> Result<File, Error> {
        let real = file
            .canonicalize()
            .or_else(|_| path::absolute(file))
            .map_err(Error::at(file))?;
        files::lock(real.parent().unwrap_or(&real))
    }

    /// The bugs that a JDK of this version is said to have.
    pub(crate) fn bugs_of(&self, jdk: Option<&str>) -> impl Iterator<Item = &Bug> {
        self.bugs.iter().filter(move |bug| {
            let range = bug.jdks.as_ref();
            range.is_none_or(|range| jdk.is_some_and(|it| range.contains(it)))
        })
    }

    /// Lists a program's failure, unless it is listed or no entry can allow it. It tells whether it did.
    pub(crate) fn allow(&mut self, program: &str, failure: &Remark, note: &str) -> bool {
        let row = KINDS.iter().find(|it| it.1 == failure.kind);
        let Some((&(kind, _), mode)) = row.zip(failure.mode.as_ref()) else {
            return false;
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
            let &(_, kind) = KINDS
                .iter()
                .find(|it| it.0 == entry.kind)
                .expect("each has a row");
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
