//! `jitfuzz gen-seeds`: the fuzz target's seed corpus.

use std::path::PathBuf;

use clap::Args;
use jitfuzz_oracle::{Error, write_seed_corpus};

use crate::console::{Status, say};

/// Write the inputs that the fuzz target starts from, which `cargo fuzz cmin` deletes
#[derive(Args)]
#[command(after_help = "Example: jitfuzz gen-seeds")]
pub struct GenSeeds {
    /// The folder to write into
    #[arg(long, value_name = "DIR", default_value = "fuzz/corpus/jitfuzz")]
    out: PathBuf,
}

impl GenSeeds {
    pub fn execute(self) -> Result<Status, Error> {
        say(format_args!("wrote {} inputs to {}", write_seed_corpus(&self.out)?, self.out.display()));
        Ok(Status::Clean)
    }
}
