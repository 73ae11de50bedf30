//! A hunt's [`Summary`] as one HTML page, which needs no script and no other file.

use std::fmt;
use std::path::Path;

use html_escape::encode_text;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};

use super::layout::{DRAFT, REPORT};
use super::page::write_head;
use crate::model::Kind;
use crate::process::ShellCommand;
use crate::report::{FindingSummary, Group, Summary};

/// What a link must escape of a path.
const IN_LINKS: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'_')
    .remove(b'-');

pub(super) struct Page<'a> {
    pub(super) summary: &'a Summary,
    /// The findings of earlier runs, under headings.
    pub(super) earlier: &'a [(&'a str, Vec<FindingSummary>)],
    /// The full path of the folder that the page is in. Its links and commands start there.
    pub(super) folder: &'a Path,
}

fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

impl Page<'_> {
    fn link(&self, file: &Path, text: &str) -> String {
        let relative = pathdiff::diff_paths(file, self.folder).unwrap_or(file.into());
        let address = percent_encode(relative.as_os_str().as_encoded_bytes(), IN_LINKS);
        format!("<a href='{address}'>{}</a>", encode_text(text))
    }

    fn groups(&self, out: &mut fmt::Formatter<'_>, findings: &[FindingSummary]) -> fmt::Result {
        for Group { smallest, .. } in Group::all_of(findings) {
            self.finding(out, smallest)?;
            let others = findings
                .iter()
                .filter(|it| it.signature == smallest.signature && it.folder != smallest.folder);
            let links =
                Vec::from_iter(others.map(|it| self.link(&it.folder.join(REPORT), &it.program)));
            if !links.is_empty() {
                writeln!(
                    out,
                    "<p>With the same signature, and perhaps another bug: {}.</p>",
                    links.join(", ")
                )?;
            }
        }
        Ok(())
    }

    fn finding(&self, out: &mut fmt::Formatter<'_>, finding: &FindingSummary) -> fmt::Result {
        let FindingSummary {
            folder, program, ..
        } = finding;
        writeln!(
            out,
            "<h3><code>{}</code></h3>",
            encode_text(&finding.signature)
        )?;
        let state = if finding.is_reduced {
            ""
        } else {
            ", which is not reduced"
        };
        write!(
            out,
            "<p>{}{state}",
            self.link(&folder.join(REPORT), program)
        )?;
        let draft = Some(folder.join(DRAFT)).filter(|it| it.is_file());
        for (file, text) in [
            (finding.jtreg_test(), "jtreg test"),
            (draft, "draft of a report"),
        ] {
            file.iter()
                .try_for_each(|it| write!(out, ", its {}", self.link(it, text)))?;
        }
        if !finding.jdks.is_empty() {
            let jdks = Vec::from_iter(finding.jdks.iter().map(ToString::to_string));
            write!(out, ". JDKs: {}", encode_text(&jdks.join("; ")))?;
        }
        writeln!(out, ".</p>")?;
        for line in finding.explanation.lines() {
            writeln!(out, "<div>{}</div>", encode_text(line))?;
        }
        writeln!(
            out,
            "<pre>{}</pre>",
            encode_text(&finding.differences.join("\n"))
        )?;
        let open = if finding.is_reduced { " open" } else { "" };
        let text = encode_text(&finding.text);
        writeln!(
            out,
            "<details{open}><summary>The program</summary><pre>{text}</pre></details>"
        )?;
        let relative = pathdiff::diff_paths(folder, self.folder).unwrap_or(folder.clone());
        let enter = ShellCommand::default()
            .arg("cd")
            .arg(Path::new(".").join(relative));
        let command = finding
            .repro_in_folder
            .as_ref()
            .map(|it| format!("({enter} && {it})"));
        let command = encode_text(command.as_ref().unwrap_or(&finding.regenerate));
        writeln!(
            out,
            "<p>To repeat it, from the folder of this page:</p><pre>{command}</pre>"
        )
    }

    fn known(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "<h2>Bugs that were met again</h2><table>")?;
        for (signature, count) in &self.summary.known {
            let remark = self
                .summary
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
        let summary = self.summary;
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
        if let Some(aim) = &summary.aim {
            write!(out, " {}.", encode_text(&aim.to_string()))?;
        }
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
        self.groups(out, &summary.findings)?;
        for (heading, findings) in self.earlier.iter().filter(|it| !it.1.is_empty()) {
            writeln!(out, "<h2>{}</h2>", encode_text(heading))?;
            self.groups(out, findings)?;
        }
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
