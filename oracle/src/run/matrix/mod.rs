//! The opcode × path matrix: which instructions a corpus really runs in which tier, by the VM's own evidence.

mod cell;
mod opcodes;
mod page;

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::path::Path;

use jitfuzz_classgen::corpus::recipes;
use serde::Deserialize;
use serde_json::json;

use crate::backend::{ModeDefinition, Plan, Row, Settings, Sites, sites};
use crate::compare::merge_coverage;
use crate::model::Error;
use crate::process::files;
use crate::report::{ProgramReport, Summary};
use crate::run::Corpus;

use cell::{Axis, Cell, Counts, Facts};
pub use opcodes::OpcodeFile;

/// A state for each opcode form on each of seven paths. It displays as a grid with totals.
#[derive(Debug)]
pub struct Matrix {
    rows: Vec<(Row, [Cell; Axis::ALL.len()])>,
    reconcile: Vec<String>,
    /// Whether the programs ran, so that cells could be confirmed.
    ran: bool,
    summary: Summary,
}

/// The counts of an earlier matrix.
#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Baseline {
    cells: Counts,
}

impl Baseline {
    /// Reads what [`Matrix::write`] wrote.
    pub fn read(file: &Path) -> Result<Self, Error> {
        files::read(file)
    }
}

impl Matrix {
    /// Runs the corpus with coverage on. Only a run that agrees with the reference confirms anything.
    pub fn measure(
        corpus: &Corpus,
        settings: &Settings,
        progress: impl FnMut(&ProgramReport),
    ) -> Result<Self, Error> {
        let mut settings = settings.clone();
        settings
            .plan
            .choices
            .common_knobs
            .push(("COVERAGE".into(), "1".into()));
        let mut coverage = BTreeMap::new();
        let summary = corpus.trace(
            &settings,
            |rows| merge_coverage(&mut coverage, rows),
            progress,
        )?;
        Ok(Self::new(corpus, &settings.plan, Some(&coverage), summary))
    }

    /// Reads the corpus's classes and runs nothing, so no cell is more than covered.
    pub fn survey(corpus: &Corpus, plan: &Plan, progress: impl FnMut(&ProgramReport)) -> Self {
        Self::new(corpus, plan, None, corpus.survey(progress))
    }

    fn new(
        corpus: &Corpus,
        plan: &Plan,
        coverage: Option<&BTreeMap<String, u8>>,
        summary: Summary,
    ) -> Self {
        let recipes = recipes();
        let modes = Vec::from_iter(
            plan.choices
                .modes
                .iter()
                .flat_map(|it| ModeDefinition::named(it)),
        );
        let mut found = HashMap::<Row, Sites>::new();
        let methods = corpus.classes.iter().flat_map(|it| &it.class.methods);
        for (row, site) in methods.flat_map(|method| &method.code).flat_map(sites) {
            let sites = found.entry(row).or_default();
            sites.in_loop |= site.in_loop;
            sites.in_try |= site.in_try;
        }
        let cells = |row: Row| {
            let facts = Facts {
                sites: found.get(&row).copied(),
                coverage: coverage
                    .and_then(|rows| rows.get(&row.to_string()))
                    .copied()
                    .unwrap_or(0),
                unreachable: opcodes::unreachable_reason(row, &recipes),
                generated: recipes.iter().any(|recipe| recipe.opcode() == row.opcode()),
            };
            (row, Axis::ALL.map(|axis| Cell::of(facts, axis, &modes)))
        };
        let reconcile = opcodes::reconcile(&corpus.classes, &recipes);
        Self {
            rows: Row::all().map(cells).collect(),
            reconcile,
            ran: coverage.is_some(),
            summary,
        }
    }

    fn counts(&self) -> Counts {
        let mut counts = Counts::default();
        self.rows
            .iter()
            .flat_map(|(_, cells)| cells)
            .for_each(|cell| counts.add(cell));
        counts
    }

    /// What became of the corpus's programs.
    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    /// A line for each row and gap, with the axes that share it. After a run, a cell that is only covered is one too.
    pub fn gaps(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for (row, cells) in &self.rows {
            let mut shared = BTreeMap::<String, Vec<_>>::new();
            for (axis, cell) in Axis::ALL.iter().zip(cells) {
                let Some(why) = cell.gap(self.ran) else {
                    continue;
                };
                shared.entry(why).or_default().push(axis.describe().0);
            }
            lines.extend(
                shared
                    .into_iter()
                    .map(|(why, axes)| format!("{row} [{}] {why}", axes.join(","))),
            );
        }
        lines
    }

    /// What the baseline had more of, if anything.
    pub fn shortfall(&self, baseline: &Baseline) -> Option<String> {
        let [now, then] = [self.counts(), baseline.cells];
        let [offered_now, offered_then] =
            [now, then].map(|counts| counts.confirmed + counts.covered);
        if self.ran && now.confirmed < then.confirmed {
            return Some(format!(
                "{} cells are confirmed, and the baseline has {}",
                now.confirmed, then.confirmed
            ));
        }
        (offered_now < offered_then).then(|| {
            format!(
                "{offered_now} cells are confirmed or covered, and the baseline has {offered_then}"
            )
        })
    }

    /// Writes it as JSON, whole or not at all: the summary's fields, the counts under `cells`, and every row.
    pub fn write(&self, file: &Path) -> Result<(), Error> {
        let rows = self.rows.iter().map(|(row, cells)| {
            let axes: BTreeMap<_, _> = Axis::ALL
                .iter()
                .map(|axis| axis.describe().0)
                .zip(cells)
                .collect();
            json!({"name": row.to_string(), "opcode": row.opcode() as u8, "axes": axes})
        });
        let mut body = json!(self.summary);
        body["cells"] = json!(self.counts());
        body["reconcile"] = json!(self.reconcile);
        body["rows"] = rows.collect();
        files::write(file, &body)
    }

    /// Writes it as an HTML page that needs no other file, whole or not at all.
    pub fn write_page(&self, file: &Path) -> Result<(), Error> {
        files::write_whole(file, page::Page(self).to_string().as_bytes())
    }
}

impl fmt::Display for Matrix {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = Axis::ALL.map(|axis| axis.describe().0);
        writeln!(out, "{:22}{}", "", names.join(" "))?;
        for (row, cells) in &self.rows {
            let marks = cells
                .iter()
                .zip(names)
                .map(|(cell, name)| format!("{:^1$} ", cell.mark(), name.len()));
            writeln!(
                out,
                "{:3} {:18}{}",
                row.opcode() as u8,
                row.to_string(),
                marks.collect::<String>().trim_end()
            )?;
        }
        self.reconcile
            .iter()
            .try_for_each(|line| writeln!(out, "RECONCILE {line}"))?;
        let (counts, all) = (self.counts(), self.rows.len() * names.len());
        write!(
            out,
            "{all} cells: {} confirmed (#, {:.1}%), {} covered (+), {} uncovered (.), {} unreachable-by-construction (-)",
            counts.confirmed,
            100.0 * counts.confirmed as f64 / all as f64,
            counts.covered,
            counts.uncovered,
            counts.unreachable_by_construction
        )
    }
}
