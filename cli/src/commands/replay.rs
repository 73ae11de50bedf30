//! `jitfuzz replay`: from the fuzzer's artifacts to minimized findings.

use std::num::NonZeroU64;
use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use jitfuzz_oracle::{Campaign, Error, Plan, Target};

use crate::console::{Progress, Status, announce};
use crate::judging::Judging;

/// The flags of the commands that judge generated programs.
#[derive(Args)]
pub struct Findings {
    /// The folder that gets a folder for each finding
    #[arg(long, value_name = "DIR", default_value = "findings")]
    out: PathBuf,
    /// Keep a failing program as it was generated
    #[arg(long)]
    no_minimize: bool,
    /// Also compare the reference with `java -Xint`
    #[arg(long)]
    hotspot: bool,
    /// Stop after this many failing programs
    #[arg(long, value_name = "F")]
    max_failures: Option<NonZeroU64>,
    /// How many of the optimizer's heuristic decisions an input may perturb in each compilation
    #[arg(long, value_name = "N", default_value_t = Plan::CONTROL_FUEL)]
    fuel: u16,
}

impl Findings {
    pub fn campaign(&self, judging: &Judging) -> Result<Campaign, Error> {
        let mut campaign = Campaign::new(judging.interruptible_settings()?, self.out.clone());
        campaign.settings.plan.set_control_fuel(self.fuel);
        campaign.minimize = !self.no_minimize;
        campaign.hotspot = self.hotspot.then(|| judging.jdk()).transpose()?;
        campaign.javac = judging.jdk().ok();
        campaign.max_failures = self.max_failures;
        campaign.announce = Some(announce);
        Ok(campaign)
    }
}

/// Run fuzz inputs or classes again, and write a minimized finding for each that still fails
#[derive(Args)]
#[command(after_help = "Example: jitfuzz replay fuzz/artifacts/jitfuzz --out findings")]
pub struct Replay {
    /// Artifacts of a fuzz target, .class or .jar files, findings, or folders of them
    #[arg(required = true, value_name = "FILE|DIR")]
    inputs: Vec<PathBuf>,
    /// The fuzz target that made the artifacts [default: the name of an artifact's folder, else jitfuzz]
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = target())]
    target: Option<Target>,
    #[command(flatten)]
    findings: Findings,
    #[command(flatten)]
    judging: Judging,
}

fn target() -> impl TypedValueParser<Value = Target> {
    let named = |name: String| {
        Target::ALL
            .iter()
            .copied()
            .find(|it| it.name().eq_ignore_ascii_case(&name))
    };
    PossibleValuesParser::new(Target::ALL.iter().map(|it| it.name()))
        .map(move |name| named(name).unwrap_or_default())
}

impl Replay {
    pub fn execute(mut self) -> Result<Status, Error> {
        let is_of_hotspot = |input: &PathBuf| {
            let folder = if input.is_dir() {
                Some(&**input)
            } else {
                input.parent()
            };
            folder.is_some_and(|it| it.ends_with(Target::HotSpot.name()))
        };
        if self.target.map_or_else(
            || self.inputs.iter().all(is_of_hotspot),
            |it| it == Target::HotSpot,
        ) {
            self.judging.default_to_hotspot();
        }
        let mut campaign = self.findings.campaign(&self.judging)?;
        // The fuzz target stops on a rejection, so the artifact of one is not fixed while it shows.
        campaign.settings.fail_on_rejection = true;
        let mut progress = Progress::new(None);
        let summary = campaign.replay(&self.inputs, self.target, move |report| {
            progress.show(report)
        })?;
        self.judging.conclude(&summary, &campaign.settings)
    }
}
