//! `jitfuzz replay`: from the fuzzer's artifacts to minimized findings.

use std::num::NonZeroU64;
use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use jitfuzz_oracle::private::check_writable;
use jitfuzz_oracle::{Campaign, Error, KnownFindings, Plan, Summary, Target};

use crate::console::Status;
use crate::judging::Judging;
use crate::other_jdks::OtherJdks;
use crate::progress::{Progress, announce, reducing};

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
    /// Count the bugs in this known file, and neither reduce them nor fail on them
    #[arg(long, value_name = "FILE")]
    known: Option<PathBuf>,
    /// Make variants of the tests in this folder: .java, .class and .jar files, and jtreg tests
    #[arg(long, value_name = "DIR", conflicts_with = "hotspot")]
    from: Option<PathBuf>,
    #[command(flatten)]
    others: OtherJdks,
    /// Write one page with each group, its smallest program and its JDKs
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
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
        campaign.from.clone_from(&self.from);
        campaign.max_failures = self.max_failures;
        campaign.announce = Some(announce);
        campaign.reducing = Some(reducing);
        campaign.other_jdks = self.others.locate(&campaign.settings)?;
        if let Some(jdk) = &campaign.hotspot
            && campaign.settings.library_release.is_none()
        {
            // The interpreter that checks the programs must have their library too.
            let release = jdk.release()?;
            if release < campaign.settings.library()?.release() {
                campaign.settings.library_release = Some(release);
            }
        }
        if let Some(file) = &self.known {
            campaign.known = KnownFindings::read(file, &campaign.settings)?;
        }
        if let Some(file) = &self.html {
            // A hunt takes long, so a page that cannot be written is refused before it.
            let folder = file.parent().filter(|it| !it.as_os_str().is_empty());
            check_writable(folder.unwrap_or(".".as_ref()))?;
        }
        Ok(campaign)
    }

    /// Writes the page, if that was asked for.
    pub fn write_page(&self, summary: &Summary) -> Result<(), Error> {
        self.html
            .iter()
            .try_for_each(|file| summary.write_page(file))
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
        let status = self.judging.conclude(&summary, &campaign.settings)?;
        self.findings.write_page(&summary)?;
        Ok(status)
    }
}
