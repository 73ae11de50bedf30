//! `jitfuzz fuzz-jit`: the programs of a run of seeds.

use std::num::NonZeroU64;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::Args;
use jitfuzz_classgen::{ClassVersion, Focus, SeedOptions, Shape};
use jitfuzz_oracle::private::dry_run;
use jitfuzz_oracle::{Error, Seeds};

use super::replay::Findings;
use crate::console::{Progress, Status, say};
use crate::judging::{Judging, duration};
use crate::lanes::axis::Axis;

/// How many seeds run when neither a count nor a time is given: as many as the regression gate has.
const DEFAULT_COUNT: u64 = 400;

/// Generate a program for each of a run of seeds, and compare its modes
#[derive(Args)]
#[command(after_help = "Example: jitfuzz fuzz-jit --seed 1 --count 400 --fail-on-ir-verify-reject")]
pub struct FuzzJit {
    /// The first seed
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// How many seeds [default: 400, or as many as --minutes allows]
    #[arg(long, value_name = "K")]
    count: Option<NonZeroU64>,
    /// Start no seed after this long. On another JVM, reduce no finding after it either
    #[arg(long, value_name = "M", value_parser = |text: &str| duration(text, 60.0))]
    minutes: Option<Duration>,
    /// The generator: classic or full. JITFUZZ_ALLOWED_OPS and JITFUZZ_ALLOWED_KINDS narrow it, and imply full
    #[arg(long, default_value_t = SeedOptions::default().shape)]
    shape: Shape,
    /// What the full shape leans to: even, or loops, with longer arrays [default: even, or loops with --vm]
    #[arg(long)]
    focus: Option<Focus>,
    /// 52, with stack maps, or 49, without [default: 52, or 49 on the no-stack-maps axis]
    #[arg(long, value_name = "VERSION")]
    class_version: Option<ClassVersion>,
    /// The axis of the lanes to run on, which sets modes, knobs or the class version
    #[arg(long, default_value_t = Axis::Default, ignore_case = true)]
    axis: Axis,
    /// How often `main` calls `t` on every input [default: 256 for classic, 32 for full]
    #[arg(long, value_name = "R")]
    #[arg(value_parser = clap::value_parser!(u32).range(..=i64::from(i32::MAX)))]
    rounds: Option<u32>,
    /// Only generate and check the classes, and print their opcodes, idioms and sizes
    #[arg(long, conflicts_with = "hotspot")]
    dry_run: bool,
    /// Write the classes of a dry run into this folder
    #[arg(long, value_name = "DIR", requires = "dry_run")]
    dump: Option<PathBuf>,
    #[command(flatten)]
    findings: Findings,
    #[command(flatten)]
    judging: Judging,
}

impl FuzzJit {
    pub fn execute(self) -> Result<Status, Error> {
        let mut campaign = self.findings.campaign(&self.judging)?;
        self.axis
            .apply(&mut campaign.settings, self.judging.names_modes())?;
        let count = self
            .count
            .map(NonZeroU64::get)
            .or(self.minutes.is_none().then_some(DEFAULT_COUNT));
        let last = count.map_or(u64::MAX, |count| self.seed.saturating_add(count - 1));
        let plan = &campaign.settings.plan;
        let shape = if plan.filter().narrows() {
            Shape::Full
        } else {
            self.shape
        };
        let mut options = self.axis.seed_options(shape, &campaign.settings);
        options.rounds = self.rounds.unwrap_or(options.rounds);
        options.focus = self.focus.unwrap_or(options.focus);
        options.class_version = self.class_version.unwrap_or(options.class_version);
        let mut seeds = Seeds::new(self.seed..=last, options);
        seeds.deadline = self.minutes.map(|time| Instant::now() + time);

        let mut progress = Progress::new(count);
        let show = move |report: &_| progress.show(report);
        let summary = if self.dry_run {
            let (summary, census) =
                dry_run(&seeds, &campaign.settings, self.dump.as_deref(), show)?;
            say(census);
            summary
        } else {
            campaign.run_seeds(&seeds, show)?
        };
        if let Some(next) = self
            .seed
            .checked_add(summary.programs)
            .filter(|&next| next <= last)
        {
            say(format_args!("go on with --seed {next}"));
        }
        self.judging.conclude(&summary, &campaign.settings)
    }
}
