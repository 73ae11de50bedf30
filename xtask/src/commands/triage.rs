//! `cargo xtask triage`: how well `replay`, `min`, blame, `promote` and grouping do on the planted bugs.

use std::collections::BTreeMap;
use std::path::{self, Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};

use super::check_plants::check_promotion;
use crate::binaries::{Binaries, Profile};
use crate::catalog::{Fallback, Plant, Selection};
use crate::process::{self, PLANT, pasted};
use crate::reports::{self, Finding, Reduction, Totals};
use crate::statistics::median;
use crate::{folders, markdown};

/// Where the findings stay, under `target/`. Every printed command has to cope with this name.
const SCRATCH: &str = "triage/it's \"$here\"";

/// Ten parts of the VM, by plants that seeds meet often enough to give 20 findings.
const GROUP_SAMPLE: &[&str] = &[
    "baseline-f2i-nan",
    "decoded-iushr-signed",
    "deopt-swaps-stack-top",
    "exit-high-float-registers",
    "statics-survive-calls",
    "loads-forward-unnarrowed",
    "algebra-float-equals-itself",
    "array-size-zero-refused",
    "reduction-drops-start",
    "floats-survive-calls",
];

/// Measure reduction, blame and grouping. It needs `java`. Findings stay in target/triage/
#[derive(Args)]
pub struct Triage {
    #[arg(default_value = "both")]
    table: Table,
    #[command(flatten)]
    selection: Selection,
    /// The folder with a folder of artifacts for each plant [default: target/plants, where `plants` leaves them]
    #[arg(long, value_name = "DIR")]
    artifacts: Option<PathBuf>,
    /// The time that `group` gives each plant
    #[arg(long, value_name = "M", default_value = "5")]
    minutes: f64,
    #[command(flatten)]
    binaries: Binaries,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Table {
    /// An artifact of each plant, through replay, promote, path-gate, min and java
    Reduce,
    /// 20 findings of each of ten plants, from seeds
    Group,
    Both,
}

impl Triage {
    pub fn execute(self) -> Result<()> {
        let jitfuzz = self.binaries.planted_command(Profile::Release)?;
        if self.table != Table::Group {
            self.reduce(&jitfuzz)?;
        }
        if self.table == Table::Both {
            println!();
        }
        if self.table != Table::Reduce {
            self.group(&jitfuzz)?;
        }
        Ok(())
    }

    fn reduce(&self, jitfuzz: &Path) -> Result<()> {
        let artifacts = match &self.artifacts {
            Some(folder) => path::absolute(folder)?,
            None => folders::checkout().join("target/plants"),
        };
        let plants = self.selection.plants(jitfuzz, Fallback::All)?;
        let mut titles = vec!["plant", "instructions", "CPU seconds", "by `min` alone"];
        titles.push("signature");
        titles.extend(CHECKS);
        markdown::header(&titles);
        let mut rows = Vec::new();
        for plant in &plants {
            let name = format!("`{}`", plant.name);
            let Some(artifact) = folders::artifact(&artifacts.join(&plant.name)) else {
                markdown::row(&[name, "no artifact".into()]);
                continue;
            };
            let Some(row) = Reduced::measure(plant, &artifact, jitfuzz)? else {
                markdown::row(&[name, "NO finding".into()]);
                continue;
            };
            markdown::row(&[vec![name], row.cells()].concat());
            rows.push(row);
        }
        summarize(&rows);
        Ok(())
    }

    fn group(&self, jitfuzz: &Path) -> Result<()> {
        let plants = self
            .selection
            .names(jitfuzz, Fallback::Named(GROUP_SAMPLE))?;
        markdown::header(&["plant", "findings", "groups", "signatures"]);
        for plant in plants {
            let folder = folders::fresh(format!("{SCRATCH}/group/{plant}"))?;
            let mut command = process::command(jitfuzz, &folder);
            command
                .env(PLANT, &plant)
                .args(["fuzz-jit", "--shape=full", "--rounds=16", "--jobs=1"])
                .args(["--max-failures=20", "--fail-on-ir-verify-reject"])
                .arg(format!("--minutes={}", self.minutes))
                .arg("--json=totals.json");
            let finished = process::run(&mut command, &folder.join("log"))?;
            if !finished.exited(0) {
                finished.must_exit(1)?;
            }
            let totals: Totals = reports::read(&folder.join("totals.json"))?;
            let mut groups = BTreeMap::<_, u32>::new();
            for finding in &totals.findings {
                *groups.entry(&finding.signature).or_default() += 1;
            }
            let signatures = groups.iter().map(|(it, count)| format!("`{it}` {count}"));
            markdown::row(&[
                format!("`{plant}`"),
                totals.findings.len().to_string(),
                groups.len().to_string(),
                Vec::from_iter(signatures).join(" "),
            ]);
        }
        Ok(())
    }
}

const CHECKS: [&str; 4] = [
    "blame right",
    "gate red, then green",
    "like `java`",
    "commands work",
];

/// What became of one artifact.
struct Reduced {
    instructions: f64,
    cpu_seconds: f64,
    /// The size that `min` reaches from the class, without the generator's shrinker. Infinite if it fails.
    by_min_alone: f64,
    signature: String,
    /// In the order of [`CHECKS`].
    passed: [bool; CHECKS.len()],
}

impl Reduced {
    fn measure(plant: &Plant, artifact: &Path, jitfuzz: &Path) -> Result<Option<Self>> {
        let folder = &folders::fresh(format!("{SCRATCH}/reduce/{}", plant.name))?;
        let planted = |subcommand: &str| {
            let mut command = process::command(jitfuzz, folder);
            command.env(PLANT, &plant.name).arg(subcommand);
            command.arg(format!("--json={subcommand}.json"));
            command
        };
        let replay = process::run(
            planted("replay").arg("--jobs=1").arg(artifact),
            &folder.join("replay.log"),
        )?;
        if !replay.exited(1) {
            return Ok(None);
        }
        let totals: Totals = reports::read(&folder.join("replay.json"))?;
        let Some(finding) = totals.findings.first() else {
            return Ok(None);
        };

        let class = &finding.program;
        let original = finding.folder.join(format!("original/{class}.class"));
        let min = process::run(
            planted("min").arg(original).arg("--out=alone"),
            &folder.join("min.log"),
        )?;
        let mut by_min_alone = f64::INFINITY;
        let mut is_like_java = runs_like_java(jitfuzz, &finding.folder, class)?;
        if min.exited(0) {
            let reduction: Reduction = reports::read(&folder.join("min.json"))?;
            by_min_alone = reduction.instructions as f64;
            is_like_java &= runs_like_java(jitfuzz, &folder.join("alone"), class)?;
        }

        let culprit = finding.signature.split(':').next().unwrap_or_default();
        Ok(Some(Self {
            instructions: finding.instructions as f64,
            cpu_seconds: replay.cpu_seconds,
            by_min_alone,
            signature: finding.signature.clone(),
            passed: [
                plant.blame.iter().any(|expected| expected == culprit),
                check_promotion(&plant.name, finding, jitfuzz, folder).is_ok(),
                is_like_java,
                commands_work(finding, folder)?,
            ],
        }))
    }

    fn cells(&self) -> Vec<String> {
        let mut cells = vec![
            self.instructions.to_string(),
            format!("{:.2}", self.cpu_seconds),
            self.by_min_alone.to_string(),
            format!("`{}`", self.signature),
        ];
        cells.extend(self.passed.map(|ok| if ok { "yes" } else { "NO" }.into()));
        cells
    }
}

fn summarize(rows: &[Reduced]) {
    let middle = |column: fn(&Reduced) -> f64, decimals| {
        markdown::number(median(rows.iter().map(column)), decimals, "")
    };
    let mut cells = vec![
        "median or count".into(),
        middle(|row| row.instructions, 0),
        middle(|row| row.cpu_seconds, 2),
        middle(|row| row.by_min_alone, 0),
        String::new(),
    ];
    for check in 0..CHECKS.len() {
        let passed = rows.iter().filter(|row| row.passed[check]).count();
        cells.push(format!("{passed} of {}", rows.len()));
    }
    markdown::row(&cells);
    let is_close = |row: &&Reduced| row.by_min_alone <= 2.0 * row.instructions;
    let close = rows.iter().filter(is_close).count();
    println!("\n`min` alone is within twice the size for {close}.");
}

/// Whether HotSpot and our reference give the same output and exit code.
fn runs_like_java(jitfuzz: &Path, classes: &Path, class: &str) -> Result<bool> {
    let outcome = |command: &mut Command| {
        command.args(["-cp", ".", class]).env("LC_ALL", "C.UTF-8");
        let output = command.stderr(Stdio::null()).output();
        let output = output.with_context(|| format!("could not start: {command:?}"))?;
        anyhow::Ok((output.status, output.stdout))
    };
    let flags = ["-Xverify:all", "-Xint", "-XX:-UsePerfData"];
    let theirs = outcome(process::command("java", classes).args(flags))?;
    let ours = outcome(process::command(jitfuzz, classes).args(["run", "--mode=nojit"]))?;
    Ok(theirs == ours)
}

/// Whether the repro command fails and the reference's command succeeds.
fn commands_work(finding: &Finding, folder: &Path) -> Result<bool> {
    let paste = |line| process::run(&mut pasted(line, folder), &folder.join("pasted.log"));
    let Some(reference) = finding.runs.get("nojit") else {
        return Ok(false);
    };
    Ok(paste(&finding.repro)?.exited(1) && paste(reference)?.exited(0))
}
