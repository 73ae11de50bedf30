//! What a sweep of the opcodes found.

use std::fmt;
use std::path::Path;

use serde::Serialize;

use crate::model::Error;
use crate::process::files;

/// What became of an opcode in a mode. The worst come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Grade {
    /// A call gave another result than the reference's.
    Wrong,
    /// The VM died or hung.
    Crashed,
    /// The method did not run as the mode promises.
    Declined,
    /// All calls agreed.
    Right,
}

/// One opcode in one mode.
#[derive(Clone, Debug, Serialize)]
pub struct SweepRow {
    /// The mode.
    pub mode: String,
    /// Its mnemonic.
    pub opcode: &'static str,
    /// What became of it.
    pub grade: Grade,
    /// The plainest call that fails, with both results, or why it was declined.
    pub detail: String,
}

/// It displays as a table.
#[derive(Clone, Debug, Default, Serialize)]
pub struct SweepTable {
    /// By mode, and then by opcode.
    pub rows: Vec<SweepRow>,
}

impl Grade {
    const ALL: [Self; 4] = [Self::Wrong, Self::Crashed, Self::Declined, Self::Right];

    fn name(self) -> &'static str {
        ["wrong", "crashed", "declined", "right"][self as usize]
    }
}

impl SweepTable {
    /// Whether an opcode is wrong or crashes. It is an error if a mode ran none, since that proves nothing.
    pub fn has_bugs(&self) -> Result<bool, Error> {
        let has_bugs = self.rows.iter().any(|it| it.grade < Grade::Declined);
        let mut modes = self.rows.chunk_by(|a, b| a.mode == b.mode);
        match modes.find(|rows| !has_bugs && rows.iter().all(|it| it.grade == Grade::Declined)) {
            Some(rows) => Err(Error::Unavailable(format!(
                "{} declined every opcode",
                rows[0].mode
            ))),
            None => Ok(has_bugs),
        }
    }

    /// Writes it as JSON, whole or not at all.
    pub fn write(&self, file: &Path) -> Result<(), Error> {
        files::write(file, self)
    }
}

impl fmt::Display for SweepTable {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for rows in self.rows.chunk_by(|a, b| a.mode == b.mode) {
            let count = |grade: Grade| {
                format!(
                    "{} {}",
                    rows.iter().filter(|it| it.grade == grade).count(),
                    grade.name()
                )
            };
            writeln!(
                out,
                "{}: {}",
                rows[0].mode,
                Grade::ALL.map(count).join(", ")
            )?;
            let mut rows = Vec::from_iter(rows);
            rows.sort_by_key(|it| {
                (
                    it.grade,
                    (it.grade == Grade::Declined).then_some(&it.detail),
                )
            });
            // Those with nothing of their own to say share their lines.
            for same in rows.chunk_by(|a, b| {
                a.grade >= Grade::Declined && (a.grade, &a.detail) == (b.grade, &b.detail)
            }) {
                let SweepRow { grade, detail, .. } = same[0];
                let names =
                    |rows: &[&SweepRow]| Vec::from_iter(rows.iter().map(|it| it.opcode)).join(" ");
                let opcodes = Vec::from_iter(same.chunks(12).map(names)).join("\n           ");
                match detail.as_str() {
                    "" => writeln!(out, "  {:9}{opcodes}", grade.name())?,
                    _ if *grade == Grade::Declined => {
                        writeln!(out, "  {:9}{opcodes} ({detail})", grade.name())?
                    }
                    _ => writeln!(out, "  {:9}{opcodes:14} {detail}", grade.name())?,
                }
            }
        }
        Ok(())
    }
}
