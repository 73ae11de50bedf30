//! A built fuzz target, and the ways in which the tasks run it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::Result;

use crate::folders;
use crate::process::{self, PLANT};
use crate::reports::{self, Statistics};

/// The file, in the folder of a run, that gets the target's statistics.
const STATISTICS: &str = "statistics.json";

pub struct Target {
    binary: PathBuf,
}

impl Target {
    /// Runs it once, to see that it works.
    pub fn probe(binary: PathBuf) -> Result<Self> {
        let scratch = tempfile::tempdir()?;
        let target = Self { binary };
        let log = scratch.path().join("log");
        process::run(target.fuzz(scratch.path()).arg("-runs=0"), &log)?.must_exit(0)?;
        Ok(target)
    }

    /// It runs in `folder`, and leaves its artifacts there.
    pub fn command(&self, folder: &Path) -> Command {
        let mut command = process::command(&self.binary, folder);
        // Printing a backtrace would count as time to find a plant.
        command.env("RUST_BACKTRACE", "0").arg("-timeout=25");
        command
    }

    /// The same, for a run that leaves [`Self::statistics`] too.
    pub fn fuzz(&self, folder: &Path) -> Command {
        let mut command = self.command(folder);
        command.arg(format!("--json={STATISTICS}"));
        command
    }

    pub fn statistics(&self, folder: &Path) -> Result<Statistics> {
        reports::read(&folder.join(STATISTICS))
    }

    /// Runs `-minimize_crash` beside the artifact. Gives the inputs that it made and the artifact, smallest first.
    pub fn minimize(&self, plant: &str, artifact: &Path, seconds: u32) -> Result<Vec<PathBuf>> {
        let folder = artifact.with_file_name("minimized");
        fs::create_dir(&folder)?;
        // libFuzzer hands its arguments to a shell without quoting them, so they must be plain names.
        fs::copy(artifact, folder.join("input"))?;
        std::os::unix::fs::symlink(&self.binary, folder.join("target"))?;
        let mut command = process::command("./target", &folder);
        command
            .env(PLANT, plant)
            .args(["-timeout=25", "-seed=1", "-minimize_crash=1", "input"])
            .arg(format!("-max_total_time={seconds}"));
        // That limit is for each step, and there is a step for as long as the input shrinks.
        let time = Duration::from_secs(u64::from(seconds) * 2);
        if let Some(finished) = process::run_for(&mut command, &folder.join("log"), time)? {
            finished.must_exit(0)?;
        }
        let mut inputs = folders::files(&folder);
        inputs.retain(|file| folders::name_starts_with(file, "minimized-from-"));
        inputs.push(artifact.into());
        inputs.sort_by_cached_key(|file| fs::metadata(file).map_or(u64::MAX, |it| it.len()));
        Ok(inputs)
    }
}
