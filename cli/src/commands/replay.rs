//! `jitfuzz replay`: from the fuzzer's artifacts to minimized findings.

use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use jitfuzz_oracle::{Error, Target};

use crate::console::Status;
use crate::findings::Findings;
use crate::judging::Judging;
use crate::progress::Progress;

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
        self.findings.choose_vm(&mut self.judging);
        let mut campaign = self.findings.campaign(&self.judging)?;
        // The fuzz target stops on a rejection, so the artifact of one is not fixed while it shows.
        campaign.settings.fail_on_rejection = true;
        let mut progress = Progress::new(None);
        let summary = campaign.replay(&self.inputs, self.target, move |report| {
            progress.show(report)
        })?;
        let status = self.judging.conclude(&summary, &campaign.settings)?;
        self.findings.write_page(&summary)?;
        Ok(status)
    }
}
