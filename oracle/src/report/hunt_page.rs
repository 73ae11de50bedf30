//! A hunt's [`Summary`] as one HTML page, which needs no script and no other file.

use std::fmt;

use html_escape::encode_text;

use super::layout::REPORT;
use super::page::write_head;
use crate::model::Kind;
use crate::report::{Group, Summary};

pub(super) struct Page<'a>(pub(super) &'a Summary);

fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn group(out: &mut fmt::Formatter<'_>, group: Group<'_>) -> fmt::Result {
    let finding = group.smallest;
    let report = finding.folder.join(REPORT);
    writeln!(
        out,
        "<h2><code>{}</code></h2>",
        encode_text(&finding.signature)
    )?;
    write!(out, "<p>{}. ", counted(group.count as u64, "program"))?;
    write!(out, "The smallest is {}", encode_text(&finding.program))?;
    writeln!(
        out,
        "{}.</p>",
        if finding.is_reduced {
            ""
        } else {
            ", which is not reduced"
        }
    )?;
    if !finding.jdks.is_empty() {
        let jdks: Vec<_> = finding.jdks.iter().map(ToString::to_string).collect();
        writeln!(out, "<p>JDKs: {}.</p>", encode_text(&jdks.join(", ")))?;
    }
    for line in finding.explanation.lines() {
        writeln!(out, "<div>{}</div>", encode_text(line))?;
    }
    let open = if finding.is_reduced { " open" } else { "" };
    writeln!(
        out,
        "<details{open}><summary>The program</summary><pre>{}</pre></details>",
        encode_text(&finding.text)
    )?;
    writeln!(
        out,
        "<p>Report: <code>{}</code></p>",
        encode_text(&report.to_string_lossy())
    )
}

impl Page<'_> {
    fn known(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "<h2>Known bugs</h2><table>")?;
        for (signature, count) in &self.0.known {
            let remark = self
                .0
                .notes
                .iter()
                .find(|it| it.kind == Kind::Known && it.signature == *signature);
            let line = remark
                .and_then(|it| it.details.first())
                .unwrap_or(signature);
            writeln!(
                out,
                "<tr><td class='count'>{}</td><td>{}</td></tr>",
                counted(*count, "program"),
                encode_text(line)
            )?;
        }
        writeln!(out, "</table>")
    }
}

impl fmt::Display for Page<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let summary = self.0;
        let groups = summary.groups();
        let place = summary
            .jdk
            .as_ref()
            .map(|version| format!(" on JDK {version}"));
        write_head(
            out,
            &format!(
                "{}{}",
                counted(groups.len() as u64, "new group"),
                place.unwrap_or_default()
            ),
        )?;
        write!(
            out,
            "<p>{}, of which {} judged.",
            counted(summary.programs, "program"),
            summary.judged
        )?;
        if let Some(seed) = summary.next_seed {
            write!(out, " Go on with <code>--seed {seed}</code>.")?;
        }
        writeln!(out, "</p>")?;
        let interruption = summary.interrupted.then_some("the hunt was interrupted");
        for caveat in [
            summary.shortfall.as_deref(),
            summary.warning.as_deref(),
            interruption,
        ]
        .into_iter()
        .flatten()
        {
            writeln!(
                out,
                "<p><strong>Note: {}.</strong></p>",
                encode_text(caveat)
            )?;
        }
        groups.into_iter().try_for_each(|it| group(out, it))?;
        if !summary.known.is_empty() {
            self.known(out)?;
        }
        writeln!(out, "<h2>Compiled code ran</h2><table>")?;
        for (mode, tally) in &summary.modes {
            writeln!(
                out,
                "<tr><td>{}</td><td class='count'>for {} of {}</td></tr>",
                encode_text(mode),
                tally.confirmed,
                tally.runs
            )?;
        }
        writeln!(out, "</table>")
    }
}
