//! A trial is one search for one plant, from an empty corpus, with a cap on its CPU time.

use std::num::{NonZeroU32, NonZeroUsize};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;
use serde::Serialize;
use serde_json::json;

use crate::process::{self, PLANT};
use crate::reports::{self, SCHEMA_VERSION, Totals};
use crate::statistics::median;
use crate::target::Target;
use crate::{folders, parallel};

/// What makes the programs of a trial.
#[derive(Clone, Copy)]
pub enum Search<'a> {
    Guided(&'a Target),
    /// The same target with `--blind`.
    Blind(&'a Target),
    /// The seeds of `jitfuzz fuzz-jit`.
    Seeds {
        jitfuzz: &'a Path,
        shape: &'a str,
    },
}

impl<'a> Search<'a> {
    pub fn name(self) -> &'a str {
        match self {
            Self::Guided(_) => "guided",
            Self::Blind(_) => "blind",
            Self::Seeds { shape, .. } => shape,
        }
    }
}

#[derive(Serialize)]
pub struct Trial {
    pub plant: String,
    pub search: String,
    pub seed: u32,
    pub found: bool,
    /// The cap, if it missed.
    pub cpu_seconds: f64,
    /// How many inputs it took to find the plant, where that is known.
    pub inputs: Option<u64>,
    pub artifact: Option<PathBuf>,
}

impl Trial {
    /// Its log and its artifact stay in `target/plants/<plant>/<search>-<seed>/`.
    pub fn run(plant: &str, search: Search<'_>, seed: u32, cap: u32) -> Result<Self> {
        let folder = folders::fresh(format!("plants/{plant}/{}-{seed}", search.name()))?;
        let mut trial = Self {
            plant: plant.into(),
            search: search.name().into(),
            seed,
            found: false,
            cpu_seconds: cap.into(),
            inputs: None,
            artifact: None,
        };
        match search {
            Search::Guided(target) => trial.fuzz(target, &[], cap, &folder)?,
            Search::Blind(target) => trial.fuzz(target, &["--blind"], cap, &folder)?,
            Search::Seeds { jitfuzz, shape } => trial.try_seeds(jitfuzz, shape, cap, &folder)?,
        }
        Ok(trial)
    }

    fn fuzz(&mut self, target: &Target, flags: &[&str], cap: u32, folder: &Path) -> Result<()> {
        let mut command = target.fuzz(folder);
        command
            .env(PLANT, &self.plant)
            .arg(format!("-seed={}", self.seed))
            .args(flags);
        process::cap_cpu(&mut command, cap);
        let finished = process::run(&mut command, &folder.join("log"))?;
        self.artifact = folders::artifact(folder);
        if self.artifact.is_some() {
            self.found = true;
            self.cpu_seconds = finished.cpu_seconds;
            self.inputs = target.statistics(folder)?.inputs_at_crash();
        } else if !finished.was_capped() {
            return Err(finished.error("the target stopped before the cap, with no artifact"));
        }
        Ok(())
    }

    /// The work is in a worker process, which a CPU limit would crash. So this cap is on the clock.
    fn try_seeds(&mut self, jitfuzz: &Path, shape: &str, cap: u32, folder: &Path) -> Result<()> {
        let mut command = process::command(jitfuzz, folder);
        command
            .env(PLANT, &self.plant)
            .args(["fuzz-jit", "--shape", shape, "--count=999999", "--jobs=1"])
            // As few rounds as a fuzz input draws.
            .arg("--rounds=2")
            .arg(format!("--seed={}000000", self.seed))
            .arg(format!("--minutes={}", f64::from(cap) / 60.0))
            .args(["--max-failures=1", "--no-minimize"])
            .args(["--fail-on-ir-verify-reject", "--json=totals.json"]);
        let finished = process::run(&mut command, &folder.join("log"))?;
        if !finished.exited(0) {
            self.found = true;
            self.cpu_seconds = finished.must_exit(1)?.cpu_seconds;
            self.inputs = Some(reports::read::<Totals>(&folder.join("totals.json"))?.programs);
        }
        Ok(())
    }
}

/// The flags of the tasks that run many trials. Each task has its own defaults for the seeds and the cap.
#[derive(Args)]
pub struct Schedule {
    /// The first of libFuzzer's seeds
    // libFuzzer takes 0 to mean a random seed.
    #[arg(long, value_name = "S", default_value = "1")]
    first_seed: NonZeroU32,
    /// How many trials to run at a time
    #[arg(long, value_name = "N", default_value = "1")]
    jobs: NonZeroUsize,
    /// Write every trial as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
}

impl Schedule {
    /// Runs each search for each plant and seed. A trial that goes wrong is reported, and the others still run.
    pub fn run(
        &self,
        plants: &[String],
        searches: &[Search<'_>],
        seeds: NonZeroU32,
        cap: NonZeroU32,
    ) -> Result<Results> {
        let mut planned = Vec::new();
        for plant in plants {
            for seed in (self.first_seed.get()..=u32::MAX).take(seeds.get() as usize) {
                planned.extend(searches.iter().map(|&search| (plant, search, seed)));
            }
        }
        let outcomes = parallel::map(&planned, self.jobs, |&(plant, search, seed)| {
            let outcome = Trial::run(plant, search, seed, cap.get());
            let remark = match &outcome {
                Ok(trial) if trial.found => format!("{:.2} s", trial.cpu_seconds),
                Ok(_) => "not found".into(),
                Err(error) => format!("error: {error:#}"),
            };
            eprintln!("{plant}, {}, seed {seed}: {remark}", search.name());
            outcome.ok()
        });
        let trials: Vec<_> = outcomes.into_iter().flatten().collect();
        let errors = planned.len() - trials.len();
        if let Some(file) = &self.json {
            let json = json!({
                "schema_version": SCHEMA_VERSION,
                "cap_seconds": cap,
                "errors": errors,
                "trials": serde_json::to_value(&trials)?,
            });
            folders::write_whole(file, format!("{json:#}\n").as_bytes())?;
        }
        Ok(Results { trials, errors })
    }
}

pub struct Results {
    pub trials: Vec<Trial>,
    /// How many trials went wrong, and so are missing.
    errors: usize,
}

impl Results {
    pub fn series(&self, plant: &str, search: Search<'_>) -> Series<'_> {
        let belongs = |trial: &&Trial| trial.plant == plant && trial.search == search.name();
        Series(self.trials.iter().filter(belongs).collect())
    }

    pub fn must_be_complete(&self) -> Result<()> {
        ensure!(
            self.errors == 0,
            "trials that went wrong and are left out of the figures: {}",
            self.errors
        );
        Ok(())
    }
}

/// The trials of one plant and one search.
pub struct Series<'a>(pub Vec<&'a Trial>);

impl Series<'_> {
    /// Infinite unless most trials found the plant.
    pub fn median_seconds(&self) -> Option<f64> {
        median(self.0.iter().map(|trial| match trial.found {
            true => trial.cpu_seconds,
            false => f64::INFINITY,
        }))
    }

    /// The same in inputs. A find with no count is left out.
    pub fn median_inputs(&self) -> Option<f64> {
        median(self.0.iter().filter_map(|trial| match trial.found {
            true => trial.inputs.map(|inputs| inputs as f64),
            false => Some(f64::INFINITY),
        }))
    }

    /// The cell for the median time.
    pub fn time(&self, cap: NonZeroU32) -> String {
        match self.median_seconds() {
            Some(seconds) => capped_time(seconds, cap),
            None => "error".into(),
        }
    }

    /// The cell for how many trials found the plant.
    pub fn found(&self) -> String {
        let found = self.0.iter().filter(|trial| trial.found).count();
        format!("{found} of {}", self.0.len())
    }
}

pub fn capped_time(seconds: f64, cap: NonZeroU32) -> String {
    crate::markdown::number(Some(seconds), 2, &format!("missed at {cap}"))
}
