//! `jitfuzz reach`: how much of HotSpot's compilers a set of programs reaches.

use std::path::PathBuf;

use clap::Args;
use jitfuzz_classgen::Shape;
use jitfuzz_oracle::private::{Campaign, Corpus, KnownFindings, ReachRecorder};
use jitfuzz_oracle::{Error, Settings, Summary, Target};

use crate::console::{Status, say, summarize, warn};
use crate::judging::Judging;
use crate::lanes::axis::Axis;
use crate::progress::Progress;
use crate::seed_range::SeedRange;

/// How many seeds run when nothing else is asked for.
const DEFAULT_COUNT: u64 = 100;

/// Show which optimizations, intrinsics and edges of HotSpot some programs reach
///
/// The programs are those of seeds, unless --inputs or --corpus is given. A failure is printed, but gets no finding.
#[derive(Args)]
#[command(after_help = "Example: jitfuzz reach --count 200 --html reach.html")]
pub struct ReachCommand {
    #[command(flatten)]
    range: SeedRange<DEFAULT_COUNT>,
    /// The generator of the seeds: classic or full
    #[arg(long, default_value_t = Shape::Full)]
    shape: Shape,
    /// A folder of fuzz inputs, which run as under the hotspot target
    #[arg(long, value_name = "DIR", conflicts_with_all = ["seed", "count", "minutes", "shape", "corpus"])]
    inputs: Option<PathBuf>,
    /// A folder of .java, .class and .jar files or of jtreg tests, or one such file
    #[arg(long, value_name = "DIR", conflicts_with_all = ["seed", "count", "minutes", "shape"])]
    corpus: Option<PathBuf>,
    /// A folder of tests that the seeds, or some of the inputs, are variants of
    #[arg(long, value_name = "DIR", conflicts_with_all = ["shape", "corpus"])]
    from: Option<PathBuf>,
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
        campaign.from.clone_from(&self.from);
        campaign.javac = Some(self.judging.jdk()?);
        if let Some(folder) = &self.inputs {
            return campaign.replay(std::slice::from_ref(folder), Some(Target::HotSpot), show);
        }
        let options = Axis::Default.seed_options(Some(self.shape), settings)?;
        campaign.run_seeds(&self.range.seeds(options), show)
    }
}
