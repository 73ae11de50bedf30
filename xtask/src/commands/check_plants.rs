//! `cargo xtask check-plants`: shows that detection works, along the path that a user takes from a crash to a regression.

use std::fs;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;

use crate::binaries::{Binaries, Profile};
use crate::catalog::{Fallback, Selection};
use crate::process::{self, PLANT, pasted};
use crate::reports::{self, Finding, Totals};
use crate::target::Target;
use crate::{folders, parallel};

const SEARCH_SECONDS: u32 = 120;
const MINIMIZE_SECONDS: u32 = 2;

/// Take plants from the fuzzer to an artifact, a finding and a regression. Unless chosen, those of kind classic
#[derive(Args)]
pub struct CheckPlants {
    #[command(flatten)]
    selection: Selection,
    /// How many plants to check at a time
    #[arg(long, value_name = "N", default_value = "1")]
    jobs: NonZeroUsize,
    #[command(flatten)]
    binaries: Binaries,
}

impl CheckPlants {
    pub fn execute(self) -> Result<()> {
        let jitfuzz = self.binaries.planted_command(Profile::Dev)?;
        let plants = self.selection.names(&jitfuzz, Fallback::Kind("classic"))?;
        let target = Target::probe(self.binaries.planted_target()?)?;
        parallel::check_each(&plants, self.jobs, |plant| {
            let check = Check {
                plant,
                target: &target,
                jitfuzz: &jitfuzz,
                folder: &folders::fresh(format!("check-plants/{plant}"))?,
            };
            check.run(self.binaries.jitfuzz.as_deref())
        })
    }
}

struct Check<'a> {
    plant: &'a str,
    target: &'a Target,
    jitfuzz: &'a Path,
    folder: &'a Path,
}

impl Check<'_> {
    /// Gives the finding's signature. `launcher` takes the place of `cargo run` in the target's command.
    fn run(&self, launcher: Option<&Path>) -> Result<String> {
        let artifact = self.search()?;
        let statistics = self.target.statistics(self.folder)?;
        let replay = statistics.replay_command(&artifact, launcher)?;
        self.format(&artifact).context("cargo fuzz fmt")?;
        self.minimize(&artifact).context("-minimize_crash")?;

        let totals = self.paste_failing(&replay, "replay")?;
        let finding = totals.findings.first().context("replay wrote no finding")?;
        self.paste_failing(&finding.repro, "repro")?;
        check_promotion(self.plant, finding, self.jitfuzz, self.folder).context("promote")?;
        Ok(finding.signature.clone())
    }

    fn search(&self) -> Result<PathBuf> {
        // libFuzzer writes into the first corpus that it is given, so the checkout's stays as it is.
        fs::create_dir(self.folder.join("corpus"))?;
        let mut command = self.target.fuzz(self.folder);
        command
            .env(PLANT, self.plant)
            .args(["-seed=1", "corpus"])
            .arg(folders::checkout().join("fuzz/corpus/jitfuzz"));
        process::cap_cpu(&mut command, SEARCH_SECONDS);
        let finished = process::run(&mut command, &self.folder.join("fuzz.log"))?;
        folders::artifact(self.folder).ok_or_else(|| finished.error("no artifact"))
    }

    /// Does what `cargo fuzz fmt` does, without a second build.
    fn format(&self, artifact: &Path) -> Result<()> {
        let listing = self.folder.join("listing.txt");
        let mut command = self.target.command(self.folder);
        command
            .env(PLANT, self.plant)
            .env("RUST_LIBFUZZER_DEBUG_PATH", &listing)
            .arg(artifact);
        process::run(&mut command, &self.folder.join("fmt.log"))?.must_exit(0)?;
        let names_class = fs::read_to_string(&listing)?.contains("JitFuzz_");
        ensure!(names_class, "{} shows no program", listing.display());
        Ok(())
    }

    fn minimize(&self, artifact: &Path) -> Result<()> {
        let inputs = self
            .target
            .minimize(self.plant, artifact, MINIMIZE_SECONDS)?;
        let mut command = self.target.command(self.folder);
        command.env(PLANT, self.plant).arg(&inputs[0]);
        let finished = process::run(&mut command, &self.folder.join("minimized.log"))?;
        if finished.exited(0) {
            return Err(finished.error("the smallest input does not crash"));
        }
        Ok(())
    }

    /// Runs a printed command, which must report a failure. The JSON shows that it was not cargo that failed.
    fn paste_failing(&self, line: &str, name: &str) -> Result<Totals> {
        let mut shell = pasted(&format!("{line} --json {name}.json"), self.folder);
        process::run(&mut shell, &self.folder.join(format!("{name}.log")))?
            .must_exit(1)
            .with_context(|| line.to_owned())?;
        reports::read(&self.folder.join(format!("{name}.json")))
    }
}

/// Promotes a finding into a corpus in `folder`. That corpus must then fail with the plant, and pass without it.
pub fn check_promotion(
    plant: &str,
    finding: &Finding,
    jitfuzz: &Path,
    folder: &Path,
) -> Result<()> {
    let log = folder.join("promote.log");
    let promote = finding.promote.as_ref().context("it has no such command")?;
    fs::create_dir_all(folder.join("oracle/regression"))?;
    process::run(&mut pasted(promote, folder), &log)?.must_exit(0)?;
    let mut gate = process::command(jitfuzz, folder);
    gate.args(["path-gate", "--corpus=oracle/regression"]);
    process::run(&mut gate, &log)?.must_exit(0)?;
    process::run(gate.env(PLANT, plant), &log)?.must_exit(1)?;
    Ok(())
}
