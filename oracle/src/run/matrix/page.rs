//! The matrix as one HTML page, which needs no script and no other file.

use std::fmt;

use html_escape::{encode_double_quoted_attribute, encode_text};

use super::Matrix;
use super::cell::{Axis, Cell};

const STYLE: &str = include_str!("page.css");

pub(super) struct Page<'a>(pub(super) &'a Matrix);

/// The class and the sign of a cell. The signs keep the states apart without colour.
fn look(cell: &Cell) -> (&'static str, char) {
    match cell {
        Cell::Confirmed => ("confirmed", '✓'),
        Cell::Covered => ("covered", '+'),
        Cell::Uncovered { .. } => ("uncovered", '✗'),
        Cell::UnreachableByConstruction { .. } => ("unreachable", '–'),
    }
}

impl Page<'_> {
    fn legend(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts = self.0.counts();
        let states = [
            (
                Cell::Confirmed,
                counts.confirmed,
                "confirmed: the VM's evidence shows the opcode running there",
            ),
            (
                Cell::Covered,
                counts.covered,
                "covered: the corpus offers it to a mode that drives the path",
            ),
            (
                Cell::Uncovered {
                    gap: "",
                    fix: String::new(),
                },
                counts.uncovered,
                "uncovered",
            ),
            (
                Cell::UnreachableByConstruction { reason: "" },
                counts.unreachable_by_construction,
                "unreachable by construction: no Java source yields it",
            ),
        ];
        writeln!(out, "<ul class=legend>")?;
        for (cell, count, meaning) in states {
            let (class, sign) = look(&cell);
            writeln!(
                out,
                "<li><span class={class}>{sign}</span> <b>{count}</b> {meaning}"
            )?;
        }
        writeln!(out, "</ul>")
    }

    fn grid(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "<table>\n<thead><tr><th scope=col>opcode")?;
        Axis::ALL
            .iter()
            .try_for_each(|axis| write!(out, "<th scope=col>{}", axis.describe().0))?;
        writeln!(out, "<tbody>")?;
        for (row, cells) in &self.0.rows {
            let has_gap = cells.iter().any(|cell| cell.gap(self.0.ran).is_some());
            write!(out, "<tr{}>", if has_gap { " class=gaps" } else { "" })?;
            write!(
                out,
                "<th scope=row><small>{}</small> {row}",
                row.opcode() as u8
            )?;
            for cell in cells {
                let (class, sign) = look(cell);
                write!(out, "<td class={class}")?;
                if let Some(gap) = cell.gap(self.0.ran) {
                    write!(
                        out,
                        " tabindex=0 data-gap=\"{}\"",
                        encode_double_quoted_attribute(&gap)
                    )?;
                }
                write!(out, ">{sign}")?;
            }
            writeln!(out)?;
        }
        writeln!(out, "</table>")
    }
}

impl fmt::Display for Page<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Matrix {
            summary,
            reconcile,
            ran,
            ..
        } = self.0;
        writeln!(out, "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>")?;
        writeln!(
            out,
            "<meta name=viewport content=\"width=device-width\">\n<title>jitfuzz opcode matrix</title>"
        )?;
        writeln!(out, "<style>\n{STYLE}</style>\n<h1>Opcode matrix</h1>")?;
        match ran {
            true => writeln!(
                out,
                "<p>{} programs, {} judged.",
                summary.programs, summary.judged
            )?,
            false => writeln!(
                out,
                "<p>{} programs. None ran, so no cell is more than covered.",
                summary.programs
            )?,
        }
        self.legend(out)?;
        let failures = summary.failures.iter().map(ToString::to_string);
        for problem in reconcile
            .iter()
            .map(|line| format!("RECONCILE {line}"))
            .chain(failures)
        {
            writeln!(out, "<pre>{}</pre>", encode_text(&problem))?;
        }
        writeln!(out, "<p>Point at a gap, or tab to it, for its fix.")?;
        writeln!(
            out,
            "<label><input type=checkbox> Only rows with a gap</label>"
        )?;
        self.grid(out)
    }
}
