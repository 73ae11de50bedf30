//! The flags that choose a run of seeds.

use std::num::NonZeroU64;
use std::time::{Duration, Instant};

use clap::Args;
use jitfuzz_classgen::SeedOptions;
use jitfuzz_oracle::private::{Seeds, duration};

/// `DEFAULT` seeds run when neither a count nor a time is given.
#[derive(Args)]
pub struct SeedRange<const DEFAULT: u64> {
    /// The first seed
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    #[arg(long, value_name = "K")]
    #[arg(help = format!("How many seeds [default: {DEFAULT}, or as many as --minutes allows]"))]
    count: Option<NonZeroU64>,
    /// Start no seed after this long. On another JVM, reduce no finding after it either
    #[arg(long, value_name = "M", value_parser = |text: &str| duration(text, 60.0))]
    minutes: Option<Duration>,
}

impl<const DEFAULT: u64> SeedRange<DEFAULT> {
    /// How many seeds there are, unless only the time ends them.
    pub fn count(&self) -> Option<u64> {
        let given = self.count.map(NonZeroU64::get);
        given.or(self.minutes.is_none().then_some(DEFAULT))
    }

    /// The time starts now.
    pub fn seeds(&self, options: SeedOptions) -> Seeds {
        let last = self
            .count()
            .map_or(u64::MAX, |count| self.seed.saturating_add(count - 1));
        let mut seeds = Seeds::new(self.seed..=last, options);
        seeds.deadline = self.minutes.map(|time| Instant::now() + time);
        seeds
    }
}
