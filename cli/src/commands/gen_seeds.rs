//! `jitfuzz gen-seeds`: the fuzz targets' seed corpora.

use std::path::PathBuf;

use clap::Args;
use jitfuzz_oracle::private::write_seed_corpus;
use jitfuzz_oracle::{Error, Target};

use crate::console::{Status, say};

/// Write the inputs that the fuzz targets start from, which `cargo fuzz cmin` deletes
#[derive(Args)]
#[command(after_help = "Example: jitfuzz gen-seeds")]
pub struct GenSeeds {
    /// The folder that has a corpus for each target
    #[arg(long, value_name = "DIR", default_value = "fuzz/corpus")]
    out: PathBuf,
}

impl GenSeeds {
    pub fn execute(self) -> Result<Status, Error> {
        // Inputs of the record format are too large to start the search on HotSpot.
        for &target in Target::ALL.iter().filter(|&&it| it != Target::HotSpot) {
            let folder = self.out.join(target.name());
            say(format_args!(
                "wrote {} inputs to {}",
                write_seed_corpus(target, &folder)?,
                folder.display()
            ));
        }
        Ok(Status::Clean)
    }
}
