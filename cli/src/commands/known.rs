//! `jitfuzz known`: adds findings to a known file.

use std::path::PathBuf;

use clap::Args;
use clap::builder::NonEmptyStringValueParser;
use jitfuzz_oracle::Error;
use jitfuzz_oracle::private::{JdkRange, add_known};

use crate::console::{Status, say};

/// Add a finding to a known file, so that a hunt with --known passes over that bug
#[derive(Args)]
#[command(
    after_help = "Example: jitfuzz known findings/JitFuzz_7 --known known.json --note JDK-8349637 --jdks 21-24"
)]
pub struct Known {
    /// Folders that `replay`, `fuzz-jit` or `min` wrote
    #[arg(required = true, value_name = "FINDING")]
    findings: Vec<PathBuf>,
    /// The known file. It is made if it is not there
    #[arg(long, value_name = "FILE")]
    known: PathBuf,
    /// Where the bug is tracked
    #[arg(long, value_name = "TEXT", value_parser = NonEmptyStringValueParser::new())]
    note: String,
    /// The JDKs that have it, such as 17, 17.0.3-21 or 21- [default: all]
    #[arg(long, value_name = "RANGE", allow_hyphen_values = true)]
    jdks: Option<JdkRange>,
}

impl Known {
    pub fn execute(self) -> Result<Status, Error> {
        let jdks = self.jdks.as_ref();
        for (signature, is_new) in add_known(&self.known, &self.findings, &self.note, jdks)? {
            let verb = if is_new { "now has" } else { "already has" };
            say(format_args!("{} {verb} {signature}", self.known.display()));
        }
        Ok(Status::Clean)
    }
}
