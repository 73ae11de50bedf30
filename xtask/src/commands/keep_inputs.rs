//! `cargo xtask keep-inputs`: stores an input that shows each plant, so that a test can replay it without searching.

use std::fs;
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::Args;

use crate::binaries::{Binaries, Profile};
use crate::catalog::{Fallback, Selection};
use crate::process::{self, PLANT};
use crate::reports::{self, Totals};
use crate::target::Target;
use crate::trial::{Search, Trial};
use crate::{folders, parallel};

const MINIMIZE_SECONDS: u32 = 1;

/// Find each plant, and store a small input that fails with it and passes without it
#[derive(Args)]
pub struct KeepInputs {
    #[command(flatten)]
    selection: Selection,
    /// How many seeds to try before giving a plant up
    #[arg(long, value_name = "N", default_value = "3")]
    seeds: NonZeroU32,
    /// The CPU time of the search with each seed
    #[arg(long, value_name = "SECONDS", default_value = "300")]
    cap: NonZeroU32,
    /// How many plants to work on at a time
    #[arg(long, value_name = "N", default_value = "1")]
    jobs: NonZeroUsize,
    /// The folder that gets a file for each plant [default: oracle/tests/plants]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    binaries: Binaries,
}

impl KeepInputs {
    pub fn execute(self) -> Result<()> {
        let jitfuzz = self.binaries.planted_command(Profile::Dev)?;
        let plants = self.selection.names(&jitfuzz, Fallback::All)?;
        let target = Target::probe(self.binaries.planted_target()?)?;
        let default_out = folders::checkout().join("oracle/tests/plants");
        let out = self.out.as_ref().unwrap_or(&default_out);
        parallel::check_each(&plants, self.jobs, |plant| {
            let input = self.find(plant, &target, &jitfuzz)?;
            folders::write_whole(&out.join(plant), &input)?;
            Ok(format!("{} bytes", input.len()))
        })
    }

    fn find(&self, plant: &str, target: &Target, jitfuzz: &Path) -> Result<Vec<u8>> {
        let mut problem = "not found";
        for seed in 1..=self.seeds.get() {
            let trial = Trial::run(plant, Search::Guided(target), seed, self.cap.get())?;
            let Some(artifact) = trial.artifact else {
                continue;
            };
            for input in target.minimize(plant, &artifact, MINIMIZE_SECONDS)? {
                if shows_only(plant, &input, jitfuzz)? {
                    return Ok(fs::read(input)?);
                }
            }
            problem = "no artifact fails with the plant and passes without it";
        }
        bail!("{problem}; see target/plants/{plant}")
    }
}

/// Whether the input fails with the plant, and is judged and passes without it.
fn shows_only(plant: &str, input: &Path, jitfuzz: &Path) -> Result<bool> {
    let scratch = tempfile::tempdir()?;
    let folder = scratch.path();
    let log = folder.join("log");
    let mut replay = process::command(jitfuzz, folder);
    replay
        .args(["replay", "--target=jitfuzz", "--no-minimize", "--jobs=1"])
        .arg("--json=totals.json")
        .arg(input);
    let clean = process::run(&mut replay, &log)?;
    if clean.exited(1) {
        eprintln!("{} fails with no plant", input.display());
        return Ok(false);
    }
    clean.must_exit(0)?;
    let is_judged = reports::read::<Totals>(&folder.join("totals.json"))?.judged == 1;
    Ok(is_judged && process::run(replay.env(PLANT, plant), &log)?.exited(1))
}
