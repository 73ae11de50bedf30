//! `cargo xtask recall`: how long a hunt takes to meet each of some known bugs of a JDK.
//!
//! Each bug is given as a program that shows it, which is blamed as a finding is. A hunt has met the bug at its first
//! finding that has the same signature, and one of its needs if it has any: a library call, if it needs one.

use std::collections::BTreeSet;
use std::fs;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Result, ensure};
use clap::Args;
use serde::Deserialize;

use crate::binaries::{Binaries, existing};
use crate::process::{self, command};
use crate::reports::{self, Finding, Totals};
use crate::{folders, markdown};

const VECTORS: &str = "jdk.incubator.vector";

/// Hunt on a JDK, and print after how many CPU seconds each known bug is met. Findings stay in target/recall/
#[derive(Args)]
pub struct Recall {
    /// The JDK's folder
    #[arg(value_name = "JDK", value_parser = existing)]
    jdk: PathBuf,
    /// A folder of .java files, each with a `main` that shows one bug
    #[arg(long, value_name = "DIR", value_parser = existing)]
    bugs: PathBuf,
    /// The length of each hunt
    #[arg(long, value_name = "M", default_value = "30")]
    minutes: NonZeroU32,
    /// The seed of each hunt
    #[arg(long, value_name = "LIST", value_delimiter = ',', default_value = "1")]
    seeds: Vec<u64>,
    #[command(flatten)]
    binaries: Binaries,
}

/// What the blame of a finding came to.
#[derive(Deserialize)]
struct Blame {
    signature: String,
    #[serde(default)]
    needs: BTreeSet<String>,
}

impl Blame {
    fn of(finding: &Finding) -> Result<Self> {
        reports::read(&finding.folder.join(format!("{}.json", finding.program)))
    }

    fn is_like(&self, other: &Self) -> bool {
        let is_call = |need: &String| need.contains('.');
        let has_calls = self.needs.iter().any(is_call);
        let mut shared = self.needs.intersection(&other.needs);
        self.signature == other.signature
            && (self.needs.is_empty() || shared.any(|it| is_call(it) || !has_calls))
    }
}

impl Recall {
    pub fn execute(self) -> Result<()> {
        let jitfuzz = self.binaries.clean_command()?;
        let root =
            folders::fresh(Path::new("recall").join(self.jdk.file_name().unwrap_or_default()))?;
        let mut bugs = Vec::new();
        for file in folders::files(&self.bugs)
            .iter()
            .filter(|it| it.extension().is_some_and(|it| it == "java"))
        {
            let name = file
                .file_stem()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned();
            let blames = self.blames(&jitfuzz, file, &root.join(&name))?;
            bugs.push((name, blames));
        }
        ensure!(
            bugs.iter().any(|it| !it.1.is_empty()),
            "no .java file in {} fails on this JDK",
            self.bugs.display()
        );
        let hunts = self
            .seeds
            .iter()
            .map(|&seed| self.hunt(&jitfuzz, seed, &root));
        let hunts = hunts.collect::<Result<Vec<_>>>()?;

        let seeds = Vec::from_iter(self.seeds.iter().map(|seed| format!("seed {seed}, CPU s")));
        markdown::header(&Vec::from_iter(
            ["bug", "signature"]
                .into_iter()
                .chain(seeds.iter().map(String::as_str)),
        ));
        for (name, blames) in bugs.iter().filter(|it| !it.1.is_empty()) {
            let signatures = Vec::from_iter(blames.iter().map(|it| format!("`{}`", it.signature)));
            let first = |hunt: &Vec<(f64, Blame)>| {
                let met = hunt
                    .iter()
                    .filter(|(_, found)| blames.iter().any(|it| it.is_like(found)));
                markdown::number(met.map(|it| it.0).reduce(f64::min), 0, "not met")
            };
            markdown::row(&Vec::from_iter(
                [name.clone(), signatures.join(", ")]
                    .into_iter()
                    .chain(hunts.iter().map(first)),
            ));
        }
        let others = Vec::from_iter(bugs.iter().filter(|it| it.1.is_empty()).map(|it| &*it.0));
        if !others.is_empty() {
            println!(
                "\nThese do not compile or do not fail on this JDK: {}",
                others.join(", ")
            );
        }
        Ok(())
    }

    /// Runs a judging command, which may find something, and gives its totals and its share of a CPU.
    fn judge(&self, jitfuzz: &Path, folder: &Path, arguments: &[&str]) -> Result<(Totals, f64)> {
        let mut judging = command(jitfuzz, folder);
        judging.args(arguments).arg("--java").arg(&self.jdk);
        judging.args([
            "--vm=hotspot",
            "--no-minimize",
            "--jobs=1",
            "--json=totals.json",
        ]);
        let finished = process::run(&mut judging, &folder.join("log"))?;
        let finished = if finished.exited(1) {
            finished
        } else {
            finished.must_exit(0)?
        };
        Ok((
            reports::read(&folder.join("totals.json"))?,
            finished.cpu_seconds / finished.wall_seconds,
        ))
    }

    /// One for each way in which a program fails.
    fn blames(&self, jitfuzz: &Path, source: &Path, folder: &Path) -> Result<Vec<Blame>> {
        fs::create_dir_all(folder)?;
        let mut javac = command(self.jdk.join("bin/javac"), folder);
        javac.args(["-d", "."]).arg(source);
        if fs::read_to_string(source)?.contains(VECTORS) {
            javac.args(["--add-modules", VECTORS]);
        }
        if !process::run(&mut javac, &folder.join("log"))?.exited(0) {
            return Ok(Vec::new());
        }
        let class = format!(
            "./{}.class",
            source.file_stem().unwrap_or_default().display()
        );
        let (totals, _) = self.judge(jitfuzz, folder, &["replay", &class])?;
        totals.findings.iter().map(Blame::of).collect()
    }

    /// Each finding, after the CPU seconds that it took.
    fn hunt(&self, jitfuzz: &Path, seed: u64, root: &Path) -> Result<Vec<(f64, Blame)>> {
        let folder = root.join(format!("seed-{seed}"));
        fs::create_dir_all(&folder)?;
        let arguments = [
            "hunt",
            &format!("--seed={seed}"),
            &format!("--minutes={}", self.minutes),
        ];
        let start = SystemTime::now();
        let (totals, cpu_share) = self.judge(jitfuzz, &folder, &arguments)?;
        let cpu_seconds = start.elapsed()?.as_secs_f64() * cpu_share;
        eprintln!(
            "seed {seed}: {} programs and {} findings in {cpu_seconds:.0} CPU s",
            totals.programs,
            totals.findings.len()
        );
        let timed = |finding: &Finding| {
            let written = fs::metadata(finding.folder.join("input"))?.modified()?;
            Ok((
                written.duration_since(start)?.as_secs_f64() * cpu_share,
                Blame::of(finding)?,
            ))
        };
        totals.findings.iter().map(timed).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_finding_with_the_signature_of_a_bug_and_only_other_needs_is_another_bug() {
        let blame = |signature: &str, needs: &[&str]| Blame {
            signature: signature.into(),
            needs: needs.iter().map(|&it| it.into()).collect(),
        };
        let bug = blame("c2", &["mask", "field"]);
        let found = [
            blame("c2", &["mask"]),
            blame("c2", &[]),
            blame("c2", &["array load"]),
            blame("c1", &["mask"]),
        ];
        assert_eq!(
            found.map(|it| bug.is_like(&it)),
            [true, false, false, false]
        );
        let bug = blame("c2", &["String.substring", "field"]);
        assert!(
            bug.is_like(&blame("c2", &["String.substring"]))
                && !bug.is_like(&blame("c2", &["field"]))
        );
    }
}
