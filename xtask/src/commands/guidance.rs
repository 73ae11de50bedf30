//! `cargo xtask guidance`: how much sooner the guided search finds plants than the same target does blind.

use std::num::NonZeroU32;

use anyhow::Result;
use clap::Args;

use crate::binaries::{Binaries, Profile};
use crate::catalog::{Fallback, Selection};
use crate::markdown;
use crate::statistics::geometric_mean;
use crate::target::Target;
use crate::trial::{Schedule, Search, Series};

/// Measure the guided search beside the blind one. Unless plants are chosen, it takes those of kind deep
#[derive(Args)]
pub struct Guidance {
    #[command(flatten)]
    selection: Selection,
    /// How many trials each plant gets, guided and blind
    #[arg(long, value_name = "N", default_value = "5")]
    seeds: NonZeroU32,
    /// The CPU time after which a trial has missed
    #[arg(long, value_name = "SECONDS", default_value = "60")]
    cap: NonZeroU32,
    /// Add columns for the seeds of `jitfuzz fuzz-jit`, in the full and the classic shape
    #[arg(long)]
    fuzz_jit: bool,
    #[command(flatten)]
    schedule: Schedule,
    #[command(flatten)]
    binaries: Binaries,
}

impl Guidance {
    pub fn execute(self) -> Result<()> {
        let profile = if self.fuzz_jit {
            Profile::Release
        } else {
            Profile::Dev
        };
        let jitfuzz = &self.binaries.planted_command(profile)?;
        let plants = self.selection.names(jitfuzz, Fallback::Kind("deep"))?;
        let target = Target::probe(self.binaries.planted_target()?)?;
        let guided = Search::Guided(&target);
        let blind = Search::Blind(&target);
        let mut searches = vec![guided, blind];
        if self.fuzz_jit {
            searches.extend(["full", "classic"].map(|shape| Search::Seeds { jitfuzz, shape }));
        }
        let results = self
            .schedule
            .run(&plants, &searches, self.seeds, self.cap)?;

        let mut titles = vec!["plant"];
        titles.extend(searches.iter().flat_map(|search| [search.name(), "found"]));
        titles.push("blind over guided");
        markdown::header(&titles);
        let mut all_ratios = Vec::new();
        for plant in &plants {
            let mut cells = vec![format!("`{plant}`")];
            for &search in &searches {
                let series = results.series(plant, search);
                cells.extend([series.time(self.cap), series.found()]);
            }
            let ratios = ratios(
                &results.series(plant, blind),
                &results.series(plant, guided),
            );
            cells.push(markdown::number(geometric_mean(ratios.clone()), 2, ""));
            markdown::row(&cells);
            all_ratios.extend(ratios);
        }
        println!(
            "\nTimes are medians in CPU seconds. Blind takes {} times as long as guided, by the geometric mean \
             over {} pairs of trials, with a miss counted at the cap of {} s.",
            markdown::number(geometric_mean(all_ratios.clone()), 2, "?"),
            all_ratios.len(),
            self.cap
        );
        results.must_be_complete()
    }
}

/// The blind time over the guided time, for each seed that has both.
fn ratios(blind: &Series<'_>, guided: &Series<'_>) -> Vec<f64> {
    let mut ratios = Vec::new();
    for blind in &blind.0 {
        if let Some(guided) = guided.0.iter().find(|trial| trial.seed == blind.seed) {
            ratios.push(blind.cpu_seconds / guided.cpu_seconds);
        }
    }
    ratios
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::trial::Trial;

    const CAP: f64 = 60.0;

    fn trial(seed: u32, cpu_seconds: f64) -> Trial {
        Trial {
            plant: String::new(),
            search: String::new(),
            seed,
            found: cpu_seconds < CAP,
            cpu_seconds,
            inputs: None,
            artifact: None,
        }
    }

    #[test]
    fn a_miss_counts_at_the_cap_in_a_ratio_but_not_in_a_median() {
        let blind = [trial(1, CAP), trial(2, CAP), trial(3, 4.0)];
        let guided = [trial(1, 6.0), trial(3, 8.0)];
        let blind = Series(blind.iter().collect());
        let guided = Series(guided.iter().collect());
        assert_eq!(ratios(&blind, &guided), [10.0, 0.5]);
        assert_eq!(blind.median_seconds(), Some(f64::INFINITY));
        assert_eq!(blind.found(), "1 of 3");
    }
}
