//! `jitfuzz gen-opcodes`: a program for each opcode.

use std::path::PathBuf;

use clap::Args;
use jitfuzz_classgen::corpus::recipes;
use jitfuzz_oracle::Error;
use jitfuzz_oracle::private::OpcodeFile;

use crate::console::{Status, say};

/// Write a program for each of the 202 opcodes
#[derive(Args)]
#[command(
    after_help = "Example: jitfuzz gen-opcodes --out opcode-corpus && jitfuzz matrix --corpus opcode-corpus"
)]
pub struct GenOpcodes {
    /// The folder to write into
    #[arg(long, value_name = "DIR", default_value = "opcode-corpus")]
    out: PathBuf,
    /// Only list the files
    #[arg(long)]
    dry_run: bool,
    /// Leave out `wide` and `goto_w`, whose methods must be very large
    #[arg(long)]
    no_large: bool,
    /// Leave out the five assembled classes, for the opcodes that javac never writes
    #[arg(long)]
    source_only: bool,
}

impl GenOpcodes {
    pub fn execute(self) -> Result<Status, Error> {
        let mut count = 0;
        for recipe in recipes() {
            if self.no_large && recipe.is_large() {
                say(format_args!(
                    "skipped {}: it needs a large method (--no-large)",
                    recipe.opcode()
                ));
            } else if let Some(reason) = recipe.unreachable_reason().filter(|_| self.source_only) {
                say(format_args!(
                    "skipped {}: {reason} (--source-only)",
                    recipe.opcode()
                ));
            } else {
                let file = OpcodeFile::of(&recipe)?;
                if self.dry_run {
                    say(file.name())
                } else {
                    file.write(&self.out)?
                }
                count += 1;
            }
        }
        let verb = if self.dry_run { "would write" } else { "wrote" };
        say(format_args!(
            "{verb} {count} programs to {}",
            self.out.display()
        ));
        Ok(Status::Clean)
    }
}
