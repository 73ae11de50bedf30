//! `jitfuzz fuzz-jit`: the programs of a run of seeds.

use std::path::PathBuf;

use clap::{ArgGroup, Args};
use jitfuzz_classgen::{ClassVersion, Focus, Shape};
use jitfuzz_oracle::Error;
use jitfuzz_oracle::private::dry_run;

use crate::console::{Status, say};
use crate::findings::Findings;
use crate::judging::Judging;
use crate::lanes::axis::Axis;
use crate::progress::Progress;
use crate::seed_range::SeedRange;

/// How many seeds run when neither a count nor a time is given: as many as the regression gate has.
const DEFAULT_COUNT: u64 = 400;

/// Generate a program for each of a run of seeds, and compare its modes
#[derive(Args)]
#[command(group = ArgGroup::new("generated")
    .args(["shape", "focus", "class_version", "rounds", "dry_run"])
    .multiple(true)
    .conflicts_with("from"))]
#[command(after_help = "Example: jitfuzz fuzz-jit --seed 1 --count 400 --fail-on-ir-verify-reject")]
pub struct FuzzJit {
    #[command(flatten)]
    range: SeedRange<DEFAULT_COUNT>,
    /// The generator: classic or full. JITFUZZ_ALLOWED_OPS and JITFUZZ_ALLOWED_KINDS narrow it, and imply full [default: classic, or full with --vm]
    #[arg(long)]
    shape: Option<Shape>,
    /// What the full shape leans to: even, or loops, with longer arrays and the library [default: even, or loops with --vm]
    #[arg(long)]
    focus: Option<Focus>,
    /// 52, with stack maps, or 49, without [default: 52, or 49 on the no-stack-maps axis]
    #[arg(long, value_name = "VERSION")]
    class_version: Option<ClassVersion>,
    /// The axis of the lanes to run on, which sets modes, knobs or the class version
    #[arg(long, default_value_t = Axis::Default, ignore_case = true)]
    axis: Axis,
    /// How often `main` calls `t` on every input [default: 256 for classic, 32 for full, 9 for full on HotSpot]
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
        let mut options = self.axis.seed_options(self.shape, &campaign.settings)?;
        options.rounds = self.rounds.unwrap_or(options.rounds);
        options.focus = self.focus.unwrap_or(options.focus);
        options.class_version = self.class_version.unwrap_or(options.class_version);
        let seeds = self.range.seeds(options);

        let mut progress = Progress::new(self.range.count());
        let show = move |report: &_| progress.show(report);
        let summary = if self.dry_run {
            let (summary, census) =
                dry_run(&seeds, &campaign.settings, self.dump.as_deref(), show)?;
            say(census);
            summary
        } else {
            campaign.run_seeds(&seeds, show)?
        };
        let next = seeds.range.start().checked_add(summary.programs);
        if let Some(next) = next.filter(|next| seeds.range.contains(next)) {
            say(format_args!("go on with --seed {next}"));
        }
        let status = self.judging.conclude(&summary, &campaign.settings)?;
        self.findings.write_page(&summary)?;
        Ok(status)
    }
}
