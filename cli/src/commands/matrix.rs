//! `jitfuzz matrix`: which opcodes a corpus runs on which paths.

use std::path::PathBuf;

use clap::Args;
use jitfuzz_oracle::Error;
use jitfuzz_oracle::private::{Baseline, Matrix};

use super::gate::CorpusFlag;
use crate::console::{Status, say, summarize};
use crate::judging::Judging;

/// Show which opcodes a corpus really runs in each interpreter and compiler, under OSR, deoptimization and a handler
#[derive(Args)]
#[command(after_help = "Example: jitfuzz matrix --corpus opcode-corpus --show-gaps")]
pub struct MatrixCommand {
    #[command(flatten)]
    corpus: CorpusFlag,
    /// List each cell that is not confirmed, with its fix
    #[arg(long)]
    show_gaps: bool,
    /// Run nothing, so that no cell is more than covered
    #[arg(long = "static")]
    is_static: bool,
    /// Exit with 1 if this earlier matrix has more cells confirmed or covered
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Write the matrix as JSON
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Write the matrix as one HTML page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten)]
    judging: Judging,
}

impl MatrixCommand {
    pub fn execute(self) -> Result<Status, Error> {
        if (self.judging.options.name.vm.as_ref())
            .is_some_and(|it| !it.as_os_str().eq_ignore_ascii_case("embedded"))
        {
            let advice = "this command needs the evidence of the embedded VM; leave out --vm";
            return Err(Error::Usage(advice.into()));
        }
        let settings = self.judging.settings()?;
        let baseline = self.baseline.as_deref().map(Baseline::read).transpose()?;
        let (corpus, progress) = self.corpus.open(&self.judging, &settings)?;
        let matrix = if self.is_static {
            Matrix::survey(&corpus, &settings.plan, progress)
        } else {
            Matrix::measure(&corpus, &settings, progress)?
        };
        // The matrix reports, and `path-gate` gates.
        summarize(matrix.summary(), &settings.plan);
        say(&matrix);
        if self.show_gaps {
            matrix.gaps().iter().for_each(say);
        }
        self.out
            .iter()
            .chain(&self.judging.json)
            .try_for_each(|file| matrix.write(file))?;
        self.html
            .iter()
            .try_for_each(|file| matrix.write_page(file))?;
        let shortfall = baseline.and_then(|baseline| matrix.shortfall(&baseline));
        shortfall
            .iter()
            .for_each(|shortfall| say(format_args!("FAILED: {shortfall}")));
        Ok(if shortfall.is_some() {
            Status::Findings
        } else {
            Status::Clean
        })
    }
}
