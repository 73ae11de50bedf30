//! The target's own flags, which have two dashes, and those of libFuzzer that it needs to know of.

use std::ffi::OsString;
use std::num::{NonZeroU64, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Args, Parser};
use jitfuzz_oracle::private::{Options, duration};

/// The flags of a jitfuzz target. Write a value after `=`. Those of libFuzzer have one dash, and -help=1 lists them
#[derive(Parser)]
#[command(name = "TARGET", no_binary_name = true, args_override_self = true)]
pub(crate) struct Flags {
    /// Run every input in all modes
    #[arg(long)]
    pub(crate) all_modes: bool,
    /// Ignore the corpus and keep nothing, as a control for the guidance
    #[arg(long)]
    pub(crate) blind: bool,
    /// Write the statistics to this file too
    #[arg(long, value_name = "FILE")]
    pub(crate) json: Option<PathBuf>,
    /// Save an input that fails in this folder, and go on
    #[arg(long, value_name = "DIR")]
    pub(crate) keep_going: Option<PathBuf>,
    /// Count the bugs in this known file, or folder of findings, and go on
    #[arg(long, value_name = "PATH", conflicts_with = "sweep")]
    pub(crate) known: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) options: Options,
    #[command(flatten)]
    pub(crate) hotspot: ForHotSpot,
    #[command(flatten)]
    pub(crate) custom: ForCustomVm,
    #[arg(skip)]
    pub(crate) libfuzzer: LibFuzzer,
}

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "For the hotspot target", about = None, long_about = None)]
pub(crate) struct ForHotSpot {
    /// Favour the events, functions and files that match
    #[arg(long, value_name = "REGEX")]
    pub(crate) aim: Option<String>,
    /// Make variants of the tests in this folder
    #[arg(long, value_name = "DIR")]
    pub(crate) from: Option<PathBuf>,
    /// A JDK whose javac compiles those tests
    #[arg(long, value_name = "PATH", requires = "from")]
    pub(crate) also_java: Option<PathBuf>,
    /// Write what the inputs have reached as JSON
    #[arg(long, value_name = "FILE")]
    pub(crate) reach: Option<PathBuf>,
}

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "For your own VM", about = None, long_about = None)]
#[command(group = clap::ArgGroup::new("job").args(["sweep", "hunt", "replay", "check"]))]
#[command(group = clap::ArgGroup::new("reduces").args(["hunt", "replay"]))]
pub(crate) struct ForCustomVm {
    /// Do not fuzz, but try one tiny method for each opcode on edge values
    #[arg(long)]
    pub(crate) sweep: bool,
    /// Search on all cores without libFuzzer, and reduce each new bug to a finding
    #[arg(long)]
    pub(crate) hunt: bool,
    /// Stop the hunt after this long [default: at Ctrl-C]
    #[arg(long, value_name = "M", requires = "hunt", value_parser = |text: &str| duration(text, 60.0))]
    pub(crate) minutes: Option<Duration>,
    /// Stop the hunt after this many programs
    #[arg(long, value_name = "K", requires = "hunt")]
    pub(crate) count: Option<NonZeroU64>,
    /// What the hunt's programs are drawn by [default: a random number]
    #[arg(long, value_name = "N", requires = "hunt")]
    pub(crate) seed: Option<u64>,
    /// Do not fuzz, but reduce an artifact, or each in a folder, to a finding
    #[arg(long, value_name = "PATH")]
    pub(crate) replay: Option<PathBuf>,
    /// The folder of the hunt, or of those findings [default: hunt, or findings]
    #[arg(long, value_name = "DIR", requires = "reduces")]
    pub(crate) out: Option<PathBuf>,
    /// End a reduction with the best that it has after this long [default: 30]
    #[arg(long, value_name = "SECONDS", requires = "reduces", value_parser = |text: &str| duration(text, 1.0))]
    pub(crate) time_to_reduce: Option<Duration>,
    /// How many programs to judge at a time [default: one for each core]
    #[arg(long, value_name = "N", requires = "job")]
    pub(crate) jobs: Option<NonZeroUsize>,
    /// Do not fuzz, but exit with 1 while a program, or one in a folder, fails
    #[arg(long, value_name = "PATH")]
    pub(crate) check: Option<PathBuf>,
    /// Run the VM for another process
    #[arg(long = jitfuzz_oracle::CustomVm::WORKER_FLAG.trim_start_matches('-'), hide = true)]
    pub(crate) is_worker: bool,
}

#[derive(Default)]
pub(crate) struct LibFuzzer {
    /// What it puts before the name of an artifact.
    pub(crate) artifact_prefix: String,
    /// Whether it is shrinking one input, as under `cargo fuzz tmin`.
    pub(crate) is_minimizing: bool,
    /// Whether it only judges stored inputs.
    pub(crate) is_reproducing: bool,
    /// Whether it runs stored inputs for their features, as under `cargo fuzz cmin`.
    pub(crate) is_merging: bool,
    /// Whether it leaves the fuzzing to children, under `-fork` or `-jobs`.
    pub(crate) delegates: bool,
}

impl Flags {
    /// A wrong flag ends the process with 2.
    pub(crate) fn read(arguments: impl Iterator<Item = OsString>) -> Self {
        // libFuzzer leaves every flag of two dashes to the target. OSS-Fuzz's launchers pass a bare one.
        let (ours, theirs): (Vec<_>, Vec<_>) = arguments
            .filter(|it| it != "--")
            .partition(|it| it.as_encoded_bytes().starts_with(b"--"));
        let mut flags = Self::parse_from(ours);
        let libfuzzer = &mut flags.libfuzzer;
        for argument in theirs {
            let text = argument.to_string_lossy();
            match text.split_once('=').unwrap_or((&text, "")) {
                ("-artifact_prefix", prefix) => libfuzzer.artifact_prefix = prefix.into(),
                ("-minimize_crash_internal_step", "1") => libfuzzer.is_minimizing = true,
                ("-runs", "0") => libfuzzer.is_reproducing = true,
                ("-merge_inner", "1" | "2") => libfuzzer.is_merging = true,
                ("-fork" | "-jobs", count) => libfuzzer.delegates |= count != "0",
                _ => libfuzzer.is_reproducing |= Path::new(&argument).is_file(),
            }
        }
        flags
    }
}
