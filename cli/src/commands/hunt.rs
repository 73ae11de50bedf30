//! `jitfuzz hunt`: the guided search, with a folder for its state.

use std::hash::{BuildHasher, RandomState};
use std::num::NonZeroU64;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::Args;
use jitfuzz_oracle::Error;
use jitfuzz_oracle::private::{Hunt, SearchOptions, duration};

use crate::console::{Status, say, warn};
use crate::findings::Triage;
use crate::judging::Judging;
use crate::progress::Progress;

/// Search a JVM for bugs on all cores, and reduce each to a test
///
/// The folder of --out holds the corpus, the findings and a page about them. The next hunt goes on from there, and fails
/// only for a bug that is new.
#[derive(Args)]
#[command(after_help = "Example: jitfuzz hunt --java ~/jdk/build/images/jdk --minutes 10")]
pub struct HuntCommand {
    /// Stop after this long [default: at Ctrl-C]
    #[arg(long, value_name = "M", value_parser = |text: &str| duration(text, 60.0))]
    minutes: Option<Duration>,
    /// Stop after this many programs, once their findings are reduced
    #[arg(long, value_name = "K")]
    count: Option<NonZeroU64>,
    /// The hunt's folder
    #[arg(long, value_name = "DIR", default_value = "hunt")]
    out: PathBuf,
    /// Favour the events of the compile log, and on an instrumented JDK the functions and files, that match
    #[arg(long, value_name = "REGEX")]
    aim: Option<String>,
    /// Favour the programs whose compiled code this switch of the JVM changes, such as MergeStores
    #[arg(
        long,
        value_name = "NAME",
        conflicts_with = "aim",
        allow_hyphen_values = true
    )]
    aim_flag: Option<String>,
    /// Keep no corpus and learn nothing, as a control for the guidance
    #[arg(long, conflicts_with = "aim")]
    blind: bool,
    /// What programs and flags are drawn by [default: a random number]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    triage: Triage,
    #[command(flatten)]
    judging: Judging,
}

impl HuntCommand {
    pub fn execute(mut self) -> Result<Status, Error> {
        self.judging.default_to_hotspot();
        self.judging.options.default_to_search();
        let mut search = SearchOptions::default();
        (search.is_blind, search.aim, search.aim_flag) = (self.blind, self.aim, self.aim_flag);
        let hunt = Hunt {
            campaign: self.triage.campaign(&self.judging, self.out)?,
            search,
            seed: self.seed.unwrap_or_else(|| RandomState::new().hash_one(())),
            deadline: self.minutes.map(|time| Instant::now() + time),
            count: self.count,
        };
        let settings = &hunt.campaign.settings;
        warn(format_args!(
            "hunting in {}, {} at a time; the page is {}",
            settings
                .plan
                .description()
                .unwrap_or("the embedded VM".into()),
            settings.jobs,
            hunt.page().display()
        ));
        let mut progress = Progress::new(self.count.map(NonZeroU64::get));
        let (summary, unreduced) =
            hunt.run(move |report, status| progress.show_hunt(report, status))?;
        if unreduced > 0 {
            say(format_args!(
                "not yet reduced: {unreduced} of the findings; the next hunt in this folder goes on with that"
            ));
        }
        self.judging.conclude(&summary, settings)
    }
}
