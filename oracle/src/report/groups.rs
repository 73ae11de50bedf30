//! Findings by signature, so that many findings of one bug read as one.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::{fmt, fs};

use serde::{Deserialize, Serialize};

use super::layout::{JTREG, REPORT};
use crate::reduce::JdkVerdict;
use crate::report::Summary;

/// A finding whose folder has been written.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct FindingSummary {
    /// The program's name.
    pub program: String,
    /// What findings of one bug have in common.
    pub signature: String,
    /// The pass, tier or transition at fault, where that can be found.
    pub blame: Option<String>,
    /// How many instructions it has outside `main`.
    pub instructions: usize,
    /// Its folder.
    #[serde(serialize_with = "super::remark::lossy_path")]
    pub folder: PathBuf,
    /// How many instructions it had outside `main` before it was reduced.
    pub instructions_before: usize,
    /// The shell command that exits with 1 while it fails.
    pub repro: String,
    /// The shell command that makes the finding again from its seed or input.
    pub regenerate: String,
    /// The shell command that keeps it as a regression, if it is of a kind that can be kept.
    pub promote: Option<String>,
    /// The shell command of each run in its report, by the name of the mode.
    pub runs: BTreeMap<String, String>,
    /// Whether each JDK has the bug, once it has been reduced.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub jdks: Vec<JdkVerdict>,
    /// Whether its own JDK shows it under default flags.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default_flags: Option<JdkVerdict>,
    /// The blame in words.
    pub explanation: String,
    /// The dimensions that moved, each with both values.
    pub differences: Vec<String>,
    /// The shell command that exits with 1 while it fails, from inside its folder, wherever that is.
    pub repro_in_folder: Option<String>,
    /// Its best form for a reader: the jtreg test, the source or the bytecode.
    #[serde(skip)]
    pub(crate) text: String,
    /// Whether it has been reduced.
    #[serde(rename = "reduced")]
    pub is_reduced: bool,
    /// For a variant, the path of its test within the folder of tests.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test: Option<String>,
    /// Its edits, in words. Once it has been reduced, only those that it needs.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub edits: Vec<String>,
}

impl FindingSummary {
    /// The file of its jtreg test, if it has one.
    pub(super) fn jtreg_test(&self) -> Option<PathBuf> {
        let files = fs::read_dir(self.folder.join(JTREG))
            .ok()?
            .flatten()
            .map(|it| it.path());
        files
            .into_iter()
            .find(|it| it.extension().is_some_and(|it| it == "java"))
    }
}

/// The findings of one signature. It displays as a line and the place of the report.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Group<'a> {
    /// How many there are.
    pub count: usize,
    /// The first of the reduced ones with the fewest instructions.
    pub smallest: &'a FindingSummary,
}

impl Summary {
    /// Its findings by signature, in the order in which each signature first showed.
    pub fn groups(&self) -> Vec<Group<'_>> {
        Group::all_of(&self.findings)
    }
}

impl<'a> Group<'a> {
    pub(super) fn all_of(findings: &'a [FindingSummary]) -> Vec<Self> {
        let mut groups: Vec<Self> = Vec::new();
        for finding in findings {
            match groups
                .iter_mut()
                .find(|group| group.smallest.signature == finding.signature)
            {
                Some(group) => {
                    group.count += 1;
                    group.smallest = std::cmp::min_by_key(group.smallest, finding, |it| {
                        (!it.is_reduced, it.instructions)
                    });
                }
                None => groups.push(Group {
                    count: 1,
                    smallest: finding,
                }),
            }
        }
        groups
    }
}

impl fmt::Display for Group<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let FindingSummary {
            signature,
            instructions,
            folder,
            ..
        } = self.smallest;
        match self.count {
            1 => write!(out, "group {signature}: 1 finding, with"),
            count => write!(
                out,
                "group {signature}: {count} findings, the smallest with"
            ),
        }?;
        write!(
            out,
            " {instructions} instructions outside main\n    see {}",
            folder.join(REPORT).display()
        )?;
        if self.smallest.jtreg_test().is_some() {
            write!(out, "\n    its test is in {}", folder.join(JTREG).display())?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_group_shows_its_smallest_member() {
        let finding = |(program, signature, instructions): (&str, &str, _)| FindingSummary {
            program: program.into(),
            signature: signature.into(),
            instructions,
            is_reduced: true,
            ..FindingSummary::default()
        };
        let findings = [
            ("a", "fold", 9),
            ("b", "osr", 1),
            ("c", "fold", 4),
            ("d", "fold", 4),
        ]
        .map(finding)
        .into();
        let summary = Summary {
            findings,
            ..Summary::default()
        };
        let groups: Vec<_> = summary
            .groups()
            .iter()
            .map(|it| (it.count, &*it.smallest.program))
            .collect();
        assert_eq!(groups, [(3, "c"), (1, "b")]);
    }

    #[test]
    fn a_group_names_its_test_if_it_has_one() {
        let root = tempfile::tempdir().unwrap();
        let finding = FindingSummary {
            folder: root.path().join("found"),
            ..FindingSummary::default()
        };
        let line = |smallest: &FindingSummary| Group { count: 1, smallest }.to_string();
        assert!(line(&finding).ends_with("found/report.txt"));
        crate::process::files::write_whole(&finding.folder.join("jtreg/T.java"), b"").unwrap();
        assert!(line(&finding).ends_with("found/jtreg"));
    }
}
