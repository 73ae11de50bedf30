//! `cargo xtask check-example`: takes the bug of `examples/toy-vm` from the fuzzer to a reduced finding.

use anyhow::{Context, Result, ensure};
use clap::Args;

use crate::folders;
use crate::process::{self, pasted};
use crate::reports::{self, Totals};

/// A division by a constant and its operand need no more.
const MAX_INSTRUCTIONS: u64 = 12;

/// Find the toy VM's bug with cargo-fuzz, reduce it, and run the finding's commands
#[derive(Args)]
pub struct CheckExample {}

impl CheckExample {
    pub fn execute(self) -> Result<()> {
        let folder = folders::fresh("check-example")?;
        std::fs::create_dir(folder.join("corpus"))?;
        // cargo-fuzz exits with 1 whether the target or its build failed, so each step must leave a file too.
        let fuzz = |name: &str, flags: &[String]| -> Result<()> {
            let mut command =
                process::command("cargo", &folders::checkout().join("examples/toy-vm"));
            command
                .args([
                    "fuzz",
                    "run",
                    "--sanitizer=none",
                    "--release",
                    "--no-trace-compares",
                    "toy",
                ])
                .arg(folder.join("corpus"))
                .arg("--")
                .args(flags);
            process::run(&mut command, &folder.join(format!("{name}.log")))?.must_exit(1)?;
            Ok(())
        };
        let here = folder.display();
        let search = [
            "-seed=1",
            "-max_total_time=120",
            &format!("-artifact_prefix={here}/"),
        ];
        fuzz("fuzz", &search.map(String::from))?;
        let artifact = folders::artifact(&folder)
            .with_context(|| format!("no artifact; see {here}/fuzz.log"))?;

        let replay = [
            format!("--replay={}", artifact.display()),
            format!("--out={here}/findings"),
            format!("--json={here}/replay.json"),
        ];
        fuzz("replay", &replay)?;
        let totals: Totals = reports::read(&folder.join("replay.json"))?;
        let finding = totals
            .findings
            .first()
            .context("--replay wrote no finding")?;
        ensure!(
            finding.signature == "optimized:division" && finding.instructions <= MAX_INSTRUCTIONS,
            "{} is not the toy's bug, reduced",
            finding.folder.display()
        );
        let mut repro = pasted(&finding.repro, &folder);
        let finished = process::run(&mut repro, &folder.join("repro.log"))?.must_exit(1)?;
        ensure!(
            finished.output().contains("SPLIT"),
            "{} shows no split",
            finding.repro
        );
        println!(
            "{}: {} instructions outside main",
            finding.signature, finding.instructions
        );
        Ok(())
    }
}
