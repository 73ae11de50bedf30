//! `jitfuzz path-gate` and `jitfuzz gate`: a corpus against our reference, or against HotSpot's interpreter.

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use clap::Args;
use jitfuzz_oracle::private::{Corpus, KnownFindings, Ledger, ProgramReport};
use jitfuzz_oracle::{Error, Settings};

use crate::console::{Status, say, warn};
use crate::judging::Judging;
use crate::other_jdks::AgainstFlag;
use crate::progress::Progress;

pub const KNOWN: &str = "oracle/path-gate-known.json";
const LEDGER: &str = "oracle/gate-ledger.json";

/// The flag of the commands that read a corpus.
#[derive(Args)]
pub struct CorpusFlag {
    /// A folder of .java, .class and .jar files, searched recursively, or one such file
    #[arg(long, value_name = "DIR", default_value = "oracle/seeds")]
    corpus: PathBuf,
}

impl CorpusFlag {
    /// The corpus, and what shows the progress through it.
    pub fn open(
        &self,
        judging: &Judging,
        settings: &Settings,
    ) -> Result<(Corpus, impl FnMut(&ProgramReport) + use<>), Error> {
        let corpus = Corpus::discover_with(&self.corpus, settings, || judging.jdk())?;
        let mut progress = Progress::new(Some(corpus.program_count() as u64));
        Ok((corpus, move |report: &ProgramReport| progress.show(report)))
    }
}

/// Compare the modes on a corpus of Java programs
#[derive(Args)]
#[command(
    after_help = "Example: jitfuzz path-gate --corpus oracle/regression --fail-on-ir-verify-reject"
)]
pub struct PathGate {
    #[command(flatten)]
    corpus: CorpusFlag,
    /// The findings that are allowed [default: oracle/path-gate-known.json, if it is there]
    #[arg(long, value_name = "FILE")]
    known: Option<PathBuf>,
    /// Run each mode up to N times, and fail if it differs even once
    #[arg(long, value_name = "N")]
    repeat: Option<NonZeroU32>,
    #[command(flatten)]
    against: AgainstFlag,
    #[command(flatten)]
    judging: Judging,
}

impl PathGate {
    pub fn execute(mut self) -> Result<Status, Error> {
        self.against.choose_vm(&mut self.judging);
        let mut settings = self.judging.interruptible_settings()?;
        self.against.apply(&mut settings)?;
        settings.repeat = self.repeat;
        let file = self
            .known
            .as_deref()
            .or(Some(Path::new(KNOWN)).filter(|file| file.exists()));
        let known = file
            .map(|file| KnownFindings::read(file, &settings))
            .transpose()?;
        let (corpus, progress) = self.corpus.open(&self.judging, &settings)?;
        let summary = corpus.path_gate(&settings, &known.unwrap_or_default(), progress)?;
        self.judging.conclude(&summary, &settings)
    }
}

/// Compare the modes with `java -Xint` on a corpus of Java programs
#[derive(Args)]
#[command(after_help = "Example: jitfuzz gate --corpus oracle/seeds")]
pub struct Gate {
    #[command(flatten)]
    corpus: CorpusFlag,
    /// The differences that are accepted [default: oracle/gate-ledger.json, if it is there]
    #[arg(long, value_name = "FILE")]
    ledger: Option<PathBuf>,
    /// Accept the differences that show now, and write them to the ledger
    #[arg(long)]
    update_ledger: bool,
    #[command(flatten)]
    judging: Judging,
}

impl Gate {
    pub fn execute(self) -> Result<Status, Error> {
        if self.judging.options.reference.is_some() {
            warn(
                "error: the reference of `gate` is always `java -Xint`; use `path-gate` with --reference",
            );
            return Ok(Status::Usage);
        }
        let settings = self.judging.interruptible_settings()?;
        let file = self.ledger.as_deref().unwrap_or(Path::new(LEDGER));
        // No file is a ledger that accepts nothing, which can only make the gate stricter.
        let mut ledger = if file.exists() {
            Ledger::read(file)?
        } else {
            Ledger::default()
        };
        if self.update_ledger {
            ledger.start_recording();
        } else if self.ledger.is_some() && !file.exists() {
            warn(format_args!(
                "{} does not exist, so no difference is accepted",
                file.display()
            ));
        }
        let jdk = self.judging.jdk()?;
        let (corpus, progress) = self.corpus.open(&self.judging, &settings)?;
        let summary = corpus.gate(&settings, &jdk, &mut ledger, progress)?;
        if self.update_ledger && !summary.interrupted {
            ledger.write(file)?;
            say(format_args!("wrote {}", file.display()));
        }
        self.judging.conclude(&summary, &settings)
    }
}
