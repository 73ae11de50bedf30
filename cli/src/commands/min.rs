//! `jitfuzz min`: reduces a program that has no seed behind it.

use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use clap::Args;
use indicatif::ProgressBar;
use jitfuzz_oracle::private::{duration, write_json};
use jitfuzz_oracle::{Error, JdkVerdict, Minimized, Minimizer, Summary};
use serde::Serialize;

use crate::console::{Status, say, warn};
use crate::judging::Judging;
use crate::other_jdks::OtherJdks;

/// How often the size is printed where there is no terminal. The first step is always printed.
const LINE_INTERVAL: Duration = Duration::from_secs(10);

/// Reduce a program that splits, and name the pass, tier or transition at fault
#[derive(Args)]
#[command(after_help = "Example: jitfuzz min Crash.java --out reduced\n\n\
                        Ctrl-C writes the best so far. Exit codes: 0 reduced, 2 it does not split, 130 interrupted.")]
pub struct Min {
    /// A .class file with its helpers beside it, a .jar or a .java file. A .json beside it supplies options
    file: PathBuf,
    /// The folder that gets the result, under the same name
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// End the reduction after this long, and write the best so far
    #[arg(long, value_name = "M", value_parser = |text: &str| duration(text, 60.0))]
    minutes: Option<Duration>,
    #[command(flatten)]
    others: OtherJdks,
    #[command(flatten)]
    judging: Judging,
}

/// What `--json` writes: the usual totals, and the reduced program.
#[derive(Serialize)]
struct Reduction<'a> {
    #[serde(flatten)]
    summary: &'a Summary,
    file: String,
    instructions: usize,
    instructions_before: usize,
    repro: Option<&'a str>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    jdks: &'a [JdkVerdict],
    #[serde(skip_serializing_if = "Option::is_none")]
    default_flags: Option<&'a JdkVerdict>,
}

/// Prints where one bug has been written, and what shows it.
fn describe(bug: &Minimized, is_stopped: bool) {
    if let Some(command) = &bug.command {
        say(format_args!("it fails under:\n    {command}"));
    }
    if let Some(repro) = &bug.repro {
        say(format_args!("repro (exits 1 while it fails):\n    {repro}"));
    }
    bug.filing.iter().for_each(say);
    say(format_args!(
        "{} {}: {} instructions outside main, from {}",
        match (bug.is_partial, is_stopped) {
            (false, _) => "wrote",
            (true, false) => "out of time; the best so far is",
            (true, true) => "interrupted; the best so far is",
        },
        bug.file.display(),
        bug.instructions,
        bug.instructions_before
    ));
}

impl Min {
    pub fn execute(self) -> Result<Status, Error> {
        let mut minimizer = Minimizer::new(self.judging.interruptible_settings()?, self.out);
        minimizer.deadline = self.minutes.map(|time| Instant::now() + time);
        minimizer.other_jdks = self.others.locate(&minimizer.settings)?;
        let spinner = ProgressBar::new_spinner();
        let mut last_line = None::<Instant>;
        let show = |size| {
            spinner.set_message(format!("{size} instructions outside main"));
            if spinner.is_hidden() && last_line.is_none_or(|it| it.elapsed() >= LINE_INTERVAL) {
                warn(format_args!("reducing: {}", spinner.message()));
                last_line = Some(Instant::now());
            }
        };
        let result = minimizer.run(&self.file, || self.judging.jdk(), show);
        spinner.finish_and_clear();
        let result = result?;

        let is_stopped = minimizer.settings.stop.load(Ordering::SeqCst);
        let all = || [&result].into_iter().chain(&result.others);
        for (bug, failure) in all().zip(&result.summary.failures) {
            say(format_args!("{failure}\nsignature: {}", failure.signature));
            describe(bug, is_stopped);
        }
        let is_interrupted = is_stopped && all().any(|it| it.is_partial);
        if let Some(json) = &self.judging.json {
            let reduction = Reduction {
                summary: &result.summary,
                file: result.file.display().to_string(),
                instructions: result.instructions,
                instructions_before: result.instructions_before,
                repro: result.repro.as_deref(),
                jdks: &result.jdks,
                default_flags: result.default_flags.as_ref(),
            };
            write_json(json, &reduction)?;
        }
        Ok(if is_interrupted {
            Status::Interrupted
        } else {
            Status::Clean
        })
    }
}
