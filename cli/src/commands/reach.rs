//! `jitfuzz reach`: how much of HotSpot's compilers a set of programs reaches.

use std::num::NonZeroU64;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::Args;
use jitfuzz_classgen::{Focus, SeedOptions, Shape};
use jitfuzz_oracle::{
    Campaign, Corpus, Error, KnownFindings, ReachRecorder, Seeds, Settings, Summary, Target,
};

use crate::console::{Progress, Status, say, summarize, warn};
use crate::judging::{Judging, duration};

/// How many seeds run when nothing else is asked for.
const DEFAULT_COUNT: u64 = 100;

/// Show which optimizations, intrinsics and edges of HotSpot some programs reach
///
/// The programs are those of seeds, unless --inputs or --corpus is given. A failure is printed, but gets no finding.
#[derive(Args)]
#[command(after_help = "Example: jitfuzz reach --count 200 --html reach.html")]
pub struct ReachCommand {
    /// The first seed
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// How many seeds [default: 100, or as many as --minutes allows]
    #[arg(long, value_name = "K")]
    count: Option<NonZeroU64>,
    /// Start no seed after this long
    #[arg(long, value_name = "M", value_parser = |text: &str| duration(text, 60.0))]
    minutes: Option<Duration>,
    /// The generator of the seeds: classic or full
    #[arg(long, default_value_t = Shape::Full)]
    shape: Shape,
    /// A folder of fuzz inputs, which run as under the hotspot target
    #[arg(long, value_name = "DIR", conflicts_with_all = ["seed", "count", "minutes", "shape", "corpus"])]
    inputs: Option<PathBuf>,
    /// A folder of .java, .class and .jar files or of jtreg tests, or one such file
    #[arg(long, value_name = "DIR", conflicts_with_all = ["seed", "count", "minutes", "shape"])]
    corpus: Option<PathBuf>,
    /// Write one page, with the curve over time
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten)]
    judging: Judging,
}

impl ReachCommand {
    pub fn execute(mut self) -> Result<Status, Error> {
        self.judging.default_to_hotspot();
        let mut settings = self.judging.interruptible_settings()?;
        let recorder = ReachRecorder::attach(&mut settings)?;
        let summary = self.run(&settings)?;
        let reach = recorder.reach();
        say(&reach);
        if let Some(file) = &self.judging.json {
            reach.write(file)?;
        }
        if let Some(file) = &self.html {
            reach.write_page(file)?;
        }
        if !summary.failures.is_empty() {
            warn("some programs failed; `fuzz-jit`, `replay` and `min` reduce them");
        }
        Ok(summarize(&summary, &settings.plan))
    }

    fn run(&self, settings: &Settings) -> Result<Summary, Error> {
        let mut progress = Progress::new(None);
        let show = move |report: &_| progress.show(report);
        if let Some(folder) = &self.corpus {
            let corpus = Corpus::discover_with(folder, settings, || self.judging.jdk())?;
            return corpus.path_gate(settings, &KnownFindings::default(), show);
        }
        let mut campaign = Campaign::new(settings.clone(), PathBuf::new());
        campaign.writes_findings = false;
        if let Some(folder) = &self.inputs {
            return campaign.replay(std::slice::from_ref(folder), Some(Target::HotSpot), show);
        }
        let count = self
            .count
            .map(NonZeroU64::get)
            .or(self.minutes.is_none().then_some(DEFAULT_COUNT));
        let last = count.map_or(u64::MAX, |count| self.seed.saturating_add(count - 1));
        let mut seeds = Seeds::new(
            self.seed..=last,
            SeedOptions::of(self.shape).with_focus(Focus::Loops),
        );
        seeds.deadline = self.minutes.map(|time| Instant::now() + time);
        campaign.run_seeds(&seeds, show)
    }
}
