//! `jitfuzz explore`: a day's window of new seeds, on each axis.

use std::collections::BTreeMap;
use std::env;
use std::num::NonZeroU64;
use std::time::SystemTime;

use chrono::{DateTime, NaiveDate, Utc};
use clap::{Args, ValueEnum};
use jitfuzz_classgen::Shape;
use jitfuzz_oracle::private::{Campaign, Seeds, write_json};
use jitfuzz_oracle::{Error, Settings, Summary};
use serde::Serialize;

use crate::console::{Status, say, summarize, warn};
use crate::findings::Findings;
use crate::judging::Judging;
use crate::lanes::axis::Axis;
use crate::lanes::exploration::{AxisResult, Exploration};
use crate::lanes::github::announce;
use crate::lanes::window::{SEEDS_A_DAY, Shard, Window};
use crate::progress::Progress;

/// Run a day's window of new seeds, in the full shape, on the four axes
#[derive(Args)]
#[command(after_help = "Example: jitfuzz explore --date 2026-09-16 --count 200 --shard 1/4")]
pub struct Explore {
    /// The day whose window to run [default: today, in UTC]
    #[arg(long, value_name = "YYYY-MM-DD", value_parser = date)]
    date: Option<NaiveDate>,
    /// Start at this seed instead
    #[arg(long, value_name = "N", conflicts_with = "date")]
    seed: Option<u64>,
    /// How many seeds, over all shards. A day has 10000
    #[arg(long, value_name = "K", default_value_t = SEEDS_A_DAY)]
    count: NonZeroU64,
    /// Run only part I of N disjoint parts, counted from 1
    #[arg(long, value_name = "I/N", default_value = "1/1")]
    shard: Shard,
    /// The axes, separated by commas [default: all that the VM has]
    #[arg(long, value_name = "LIST", value_delimiter = ',', ignore_case = true)]
    axis: Vec<Axis>,
    /// Only print the first seed
    #[arg(long)]
    print_window: bool,
    #[command(flatten)]
    findings: Findings,
    #[command(flatten)]
    judging: Judging,
}

fn date(text: &str) -> Result<NaiveDate, String> {
    text.parse()
        .map_err(|cause| format!("{cause}; expected a day such as 2026-09-16"))
}

/// What `--json` writes: the totals of all axes, as any command gives them, and what is particular to this one.
#[derive(Serialize)]
struct Stored<'a> {
    #[serde(flatten)]
    total: &'a Summary,
    #[serde(flatten)]
    exploration: &'a Exploration,
}

impl Explore {
    pub fn execute(self) -> Result<Status, Error> {
        let day = self
            .date
            .unwrap_or_else(|| DateTime::<Utc>::from(SystemTime::now()).date_naive());
        let whole = match self.seed {
            Some(seed) => Window::starting_at(seed, self.count)?,
            None => Window::of_day(day, self.count)?,
        };
        let window = whole.part(self.shard)?;
        if self.print_window {
            say(window.first);
            return Ok(Status::Clean);
        }
        let campaign = self.findings.campaign(&self.judging)?;
        let campaigns = self.campaigns(&campaign)?;
        let command = self.repeat_command(day, &campaign.settings);
        let (mut exploration, mut total) = (
            Exploration {
                window,
                command,
                axes: BTreeMap::new(),
            },
            Summary::default(),
        );
        announce("Exploring", &exploration.notice());

        let mut status = Ok(Status::Clean);
        for (axis, campaign) in campaigns {
            say(format_args!("== {axis}"));
            match run(axis, &campaign, window) {
                Ok(summary) => {
                    match summarize(&summary, &campaign.settings.plan) {
                        Status::Clean => {}
                        _ if summary.error.is_some() => status = Ok(Status::CouldNotStart),
                        // Findings outrank an axis that proved too little.
                        Status::CouldNotStart if matches!(status, Ok(Status::Findings)) => {}
                        worse => status = Ok(worse),
                    }
                    exploration.axes.insert(axis, AxisResult::of(&summary));
                    total.absorb(summary);
                }
                Err(error) => status = Err(error),
            }
            if matches!(status, Err(_) | Ok(Status::Interrupted)) || total.error.is_some() {
                warn(format_args!("stopped on the {axis} axis"));
                break;
            }
        }
        announce("Explored", &exploration.notice());
        let stored = Stored {
            total: &total,
            exploration: &exploration,
        };
        self.judging
            .json
            .iter()
            .try_for_each(|file| write_json(file, &stored))?;
        self.findings.write_page(&total)?;
        status
    }

    /// A campaign for each axis, with a folder of its own.
    fn campaigns(&self, common: &Campaign) -> Result<BTreeMap<Axis, Campaign>, Error> {
        let is_wanted = |axis: &&Axis| {
            if self.axis.is_empty() {
                axis.suits(&common.settings)
            } else {
                self.axis.contains(axis)
            }
        };
        let on = |&axis: &Axis| {
            let mut campaign = common.clone();
            campaign.out.push(axis.to_string());
            axis.apply(&mut campaign.settings, self.judging.names_modes())?;
            Ok((axis, campaign))
        };
        Axis::value_variants()
            .iter()
            .filter(is_wanted)
            .map(on)
            .collect()
    }

    /// This command as it was typed, with the knobs that it inherited and with today's date spelled out.
    fn repeat_command(&self, day: NaiveDate, settings: &Settings) -> String {
        let mut words: Vec<String> = settings.plan.inherited().collect();
        if !words.is_empty() {
            words.insert(0, "env".into());
        }
        words.extend(env::args_os().map(|word| word.to_string_lossy().into_owned()));
        if self.date.is_none() && self.seed.is_none() {
            words.extend(["--date".into(), day.to_string()]);
        }
        shlex::try_join(words.iter().map(String::as_str)).expect("an argument holds no NUL")
    }
}

fn run(axis: Axis, campaign: &Campaign, window: Window) -> Result<Summary, Error> {
    let options = axis.seed_options(Some(Shape::Full), &campaign.settings)?;
    let mut progress = Progress::new(Some(window.count()));
    campaign.run_seeds(
        &Seeds::new(window.first..=window.last, options),
        move |report| progress.show(report),
    )
}
