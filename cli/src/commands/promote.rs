//! `jitfuzz promote`: keeps a finding as a regression.

use std::path::PathBuf;

use clap::Args;
use clap::builder::NonEmptyStringValueParser;
use jitfuzz_oracle::Error;
use jitfuzz_oracle::private::Promotion;

use super::gate::KNOWN;
use crate::console::{Status, say};
use crate::judging::Judging;

const REGRESSION: &str = "oracle/regression";

/// Copy a finding's minimized classes and their options into the regression corpus
#[derive(Args)]
#[command(
    after_help = "Example: jitfuzz promote findings/JitFuzz_7 --note 'fold drops the mask of a shift count'"
)]
pub struct Promote {
    /// A folder that `replay`, `fuzz-jit` or `min` wrote
    finding: PathBuf,
    /// The corpus, which gets a folder for the finding [default: oracle/regression]
    #[arg(long, value_name = "DIR")]
    corpus: Option<PathBuf>,
    /// Allow the finding until it is fixed, with this note in the known file
    #[arg(long, value_name = "TEXT", value_parser = NonEmptyStringValueParser::new())]
    note: Option<String>,
    /// The known file [default: oracle/path-gate-known.json]
    #[arg(long, value_name = "FILE", requires = "note")]
    known: Option<PathBuf>,
    #[command(flatten)]
    judging: Judging,
}

impl Promote {
    pub fn execute(self) -> Result<Status, Error> {
        let mut promotion = Promotion::new(
            self.judging.interruptible_settings()?,
            self.corpus.clone().unwrap_or(REGRESSION.into()),
        );
        let known = self.known.clone().unwrap_or(KNOWN.into());
        promotion.known = self.note.clone().map(|note| (known.clone(), note));
        let promoted = promotion.run(&self.finding, || self.judging.jdk())?;

        say(format_args!(
            "{} {}",
            if promoted.is_new {
                "wrote"
            } else {
                "it is already in"
            },
            promoted.folder.display()
        ));
        let modes: Vec<_> = promoted
            .summary
            .failures
            .iter()
            .filter_map(|it| it.mode.as_deref())
            .collect();
        match (modes.join(", "), &self.note) {
            (modes, None) if modes.is_empty() => say("it passes in this build"),
            (modes, Some(_)) if modes.is_empty() => {
                say("it passes in this build, so it needs no known entry")
            }
            (modes, None) => say(format_args!(
                "it fails in {modes}; to land it before its fix, promote it with --note"
            )),
            (modes, Some(_)) => {
                say(format_args!(
                    "it fails in {modes}; new entries in {}: {}",
                    known.display(),
                    promoted.known_entries
                ));
            }
        }
        self.judging
            .json
            .iter()
            .try_for_each(|file| promoted.summary.write(file))?;
        Ok(Status::Clean)
    }
}
