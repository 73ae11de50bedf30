//! `jitfuzz known`: adds findings to a known file.

use std::path::PathBuf;

use clap::Args;
use clap::builder::NonEmptyStringValueParser;
use jitfuzz_oracle::private::signature_of;
use jitfuzz_oracle::{Error, JdkRange, KnownFindings};

use crate::console::{Status, say};

/// Add the signature of a finding to a known file, so that a hunt with --known passes over that bug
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
        let signatures = self.findings.iter().map(|finding| signature_of(finding));
        for signature in signatures.collect::<Result<Vec<_>, _>>()? {
            let is_new =
                KnownFindings::add_bug(&self.known, &signature, &self.note, self.jdks.as_ref())?;
            let verb = if is_new { "now has" } else { "already has" };
            say(format_args!("{} {verb} {signature}", self.known.display()));
        }
        Ok(Status::Clean)
    }
}
