//! A hunt's folder, which is its whole state.
//!
//! | path | content |
//! |---|---|
//! | `corpus/` | The inputs that showed a new feature |
//! | `pending/` | Inputs that failed, until their findings are written |
//! | `findings/NAME/` | A finding, with a [`Record`] of it. Each is a known bug for every later program |
//! | `repeats/NAME/` | A few inputs that were taken for that bug. They run again when it is fixed or removed |
//! | `known.json` | Further known bugs, if the user has put any there |
//! | `index.html` | The page |
//!
//! Each file and each finding appears whole, under a name that follows from its content. So a kill at any moment leaves
//! a valid folder, and copying one folder into another merges them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use serde::{Deserialize, Serialize};

use super::inputs::{Inputs, entries, unless_gone};
use crate::model::Error;
use crate::process::{files, lock};
use crate::report::{Finding, FindingSummary, ProgramReport, Remark, Summary};
use crate::run::engine::{Engine, entry_of};

pub(super) const FINDINGS: &str = "findings";
pub(super) const KNOWN: &str = "known.json";
pub(super) const PAGE: &str = "index.html";
const RECORD: &str = "summary.json";
/// How many inputs are kept of those that repeat one bug.
const MOST_REPEATS: usize = 8;

/// What the page and later runs need to know of a finding.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Record {
    pub(super) finding: FindingSummary,
    remark: Remark,
    /// Its program, as the page shows it.
    text: String,
    /// Whether a run has ended with it. Until then it is new to every run.
    pub(super) is_reported: bool,
    /// How many of its reductions have used up their time. It is `None` if no further one is wanted.
    pub(super) attempts: Option<u32>,
    /// The VMs on which it has been seen to pass. If it fails there again, it is new again.
    pub(super) passes_on: BTreeSet<String>,
}

/// A finding's folder within the hunt's. It is the note of its known bug too.
pub(super) type Key = String;

pub(super) struct Folder {
    /// Its full path.
    root: PathBuf,
    pub(super) corpus: Inputs,
    pub(super) pending: Inputs,
    records: Mutex<BTreeMap<Key, Record>>,
}

fn key_of(finding: &Path) -> Key {
    format!(
        "{FINDINGS}/{}",
        finding.file_name().unwrap_or_default().display()
    )
}

impl Folder {
    pub(super) fn at(root: PathBuf) -> Self {
        Self {
            corpus: Inputs(root.join("corpus")),
            pending: Inputs(root.join("pending")),
            records: Mutex::default(),
            root,
        }
    }

    pub(super) fn record(&self, key: &str) -> Option<Record> {
        lock(&self.records).get(key).cloned()
    }

    pub(super) fn records(&self) -> Vec<(Key, Record)> {
        Vec::from_iter(lock(&self.records).clone())
    }

    /// The record in a finding's folder. One without it is half written, and its input is still pending.
    fn read(finding: &Path) -> Result<Option<Record>, Error> {
        let file = finding.join(RECORD);
        if !file.is_file() {
            return Ok(None);
        }
        let mut record: Record = files::read(&file)?;
        // The hunt's folder may have moved.
        record.finding.folder = finding.into();
        record.finding.text.clone_from(&record.text);
        (record.remark.folder, record.remark.fails) = (Some(finding.into()), true);
        Ok(Some(record))
    }

    /// Makes known bugs of the findings that it has not seen yet. Those that another hunt has made meanwhile are
    /// `is_foreign`, and that hunt reports them.
    pub(super) fn load(&self, engine: &Engine, is_foreign: bool) -> Result<(), Error> {
        let _lock = files::lock(&self.root)?;
        for finding in entries(&self.root.join(FINDINGS))? {
            if self.record(&key_of(&finding)).is_none()
                && let Some(mut record) = Self::read(&finding)?
            {
                record.is_reported |= is_foreign;
                self.admit(engine, record, false);
            }
        }
        Ok(())
    }

    fn admit(&self, engine: &Engine, record: Record, has_failed: bool) -> Key {
        let key = key_of(&record.finding.folder);
        // One that has no blame, or has lost its program, hides nothing.
        if let Ok(bug) = entry_of(&record.finding.folder, &key, None) {
            engine.known.add(bug, has_failed);
        }
        lock(&self.records).insert(key.clone(), record);
        key
    }

    /// Writes a new finding, and makes its program's report say so.
    pub(super) fn add(
        &self,
        engine: &Engine,
        finding: &Finding,
        report: &mut ProgramReport,
        attempts: Option<u32>,
    ) -> Result<Key, Error> {
        let _lock = files::lock(&self.root)?;
        let record = Self::write(engine, finding, report, attempts)?;
        files::write(&record.finding.folder.join(RECORD), &record)?;
        Ok(self.admit(engine, record, true))
    }

    fn write(
        engine: &Engine,
        finding: &Finding,
        report: &mut ProgramReport,
        attempts: Option<u32>,
    ) -> Result<Record, Error> {
        let summary = engine.writer().record(finding, report)?;
        let failure = &finding.reduced.failure;
        let mut remark = Remark {
            program: finding.name.clone(),
            kind: failure.reported_kind(),
            mode: Some(failure.mode.name().into()),
            signature: String::new(),
            details: failure.details.clone(),
            folder: Some(summary.folder.clone()),
            fails: true,
        };
        remark.annotate(&finding.reduced);
        Ok(Record {
            text: summary.text.clone(),
            finding: summary,
            remark,
            is_reported: false,
            attempts,
            passes_on: BTreeSet::new(),
        })
    }

    /// Puts a finding in the place of its earlier form.
    pub(super) fn replace(
        &self,
        engine: &Engine,
        key: &str,
        finding: &Finding,
        attempts: Option<u32>,
    ) -> Result<(), Error> {
        let _lock = files::lock(&self.root)?;
        let (old, Some(before)) = (self.root.join(key), self.record(key)) else {
            return Ok(());
        };
        // For a moment neither form is there, so a kill must find the input pending.
        let pending = finding
            .input()
            .map(|it| self.pending.add(&it))
            .transpose()?;
        let draft = files::draft_folder(&self.root)?;
        let aside = draft.path().join("earlier");
        unless_gone(&old, fs::rename(&old, &aside))?;
        let written = Self::write(engine, finding, &mut ProgramReport::default(), attempts);
        let record = Record {
            is_reported: before.is_reported,
            ..written.inspect_err(|_| _ = fs::rename(&aside, &old))?
        };
        files::write(&record.finding.folder.join(RECORD), &record)?;
        lock(&self.records).remove(key);
        engine.known.remove(key);
        self.admit(engine, record, true);
        pending.iter().try_for_each(|it| Inputs::remove(it))
    }

    /// Changes a record, here and in its file, which another hunt may have changed too.
    pub(super) fn update(&self, key: &str, change: impl Fn(&mut Record)) -> Result<(), Error> {
        let _lock = files::lock(&self.root)?;
        lock(&self.records).get_mut(key).map(&change);
        let finding = self.root.join(key);
        let Some(mut record) = Self::read(&finding)? else {
            return Ok(());
        };
        change(&mut record);
        files::write(&finding.join(RECORD), &record)
    }

    fn repeats_of(&self, key: &str) -> Inputs {
        let name = Path::new(key).file_name().unwrap_or_default();
        Inputs(self.root.join("repeats").join(name))
    }

    /// Keeps an input that was taken for the bug of a finding.
    pub(super) fn add_repeat(&self, key: &str, input: &[u8]) -> Result<(), Error> {
        let repeats = self.repeats_of(key);
        repeats.add(input)?;
        repeats.keep_newest(MOST_REPEATS).map(drop)
    }

    /// The inputs that were taken for a finding's bug, or with `None` for that of any finding which has been removed.
    pub(super) fn repeats(&self, key: Option<&str>) -> Result<Vec<PathBuf>, Error> {
        let mut inputs = Vec::new();
        for folder in entries(&self.root.join("repeats"))? {
            let own = key_of(&folder);
            if key.map_or(self.record(&own).is_none(), |key| key == own) {
                inputs.extend(Inputs(folder).files()?);
            }
        }
        Ok(inputs)
    }

    /// Gives the totals of a run the findings that are new, and writes the page. `vm` is the one under test.
    pub(super) fn sum_up(&self, mut summary: Summary, vm: &str) -> Summary {
        let mut earlier = [
            ("Found before", Vec::new()),
            ("Found before, and passing now", Vec::new()),
        ];
        for (_, record) in self.records() {
            if record.is_reported {
                earlier[usize::from(record.passes_on.contains(vm))]
                    .1
                    .push(record.finding);
            } else {
                summary.findings.push(record.finding);
                summary.failures.push(record.remark);
            }
        }
        if let Err(error) = summary.write_page_with(&self.root.join(PAGE), &earlier) {
            summary.error.get_or_insert(error.to_string());
        }
        summary
    }
}
