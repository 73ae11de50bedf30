//! `cargo xtask plants`: how soon the fuzz target finds each planted bug.

use std::num::NonZeroU32;

use anyhow::Result;
use clap::Args;

use crate::binaries::{Binaries, Profile};
use crate::catalog::{Fallback, Selection};
use crate::markdown;
use crate::statistics::median;
use crate::target::Target;
use crate::trial::{Schedule, Search, Series, capped_time};

/// Measure the CPU time to find each plant from an empty corpus. Artifacts stay in target/plants/
#[derive(Args)]
pub struct Plants {
    #[command(flatten)]
    selection: Selection,
    /// How many trials each plant gets
    #[arg(long, value_name = "N", default_value = "1")]
    seeds: NonZeroU32,
    /// The CPU time after which a trial has missed
    #[arg(long, value_name = "SECONDS", default_value = "300")]
    cap: NonZeroU32,
    /// Have the target ignore its corpus
    #[arg(long)]
    blind: bool,
    #[command(flatten)]
    schedule: Schedule,
    #[command(flatten)]
    binaries: Binaries,
}

impl Plants {
    pub fn execute(self) -> Result<()> {
        let jitfuzz = self.binaries.planted_command(Profile::Dev)?;
        let plants = self.selection.names(&jitfuzz, Fallback::All)?;
        let target = Target::probe(self.binaries.planted_target()?)?;
        let search = if self.blind {
            Search::Blind(&target)
        } else {
            Search::Guided(&target)
        };
        let results = self
            .schedule
            .run(&plants, &[search], self.seeds, self.cap)?;

        markdown::header(&["plant", "CPU s", "inputs", "found"]);
        let mut medians = Vec::new();
        for plant in &plants {
            let series = results.series(plant, search);
            markdown::row(&[
                format!("`{plant}`"),
                series.time(self.cap),
                markdown::number(series.median_inputs(), 0, ""),
                series.found(),
            ]);
            medians.extend(series.median_seconds().map(|seconds| (plant, seconds)));
        }
        let all = Series(results.trials.iter().collect());
        println!("\n- Trials that found their plant: {}", all.found());
        self.summarize(&medians);
        results.must_be_complete()
    }

    fn summarize(&self, medians: &[(&String, f64)]) {
        let times = || medians.iter().map(|&(_, seconds)| seconds);
        let slowest = medians.iter().max_by(|a, b| a.1.total_cmp(&b.1));
        let (Some(middle), Some(&(slowest, longest))) = (median(times()), slowest) else {
            return;
        };
        let cap = f64::from(self.cap.get());
        let total: f64 = times().map(|seconds| seconds.min(cap)).sum();
        println!("- Total of the medians, with a miss at the cap: {total:.1} s");
        println!("- Median: {} s", capped_time(middle, self.cap));
        println!(
            "- Slowest: `{slowest}`, {} s",
            capped_time(longest, self.cap)
        );
    }
}
