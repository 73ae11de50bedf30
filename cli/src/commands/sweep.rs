//! `jitfuzz sweep`: a table of the opcodes.

use clap::Args;
use jitfuzz_oracle::Error;
use jitfuzz_oracle::private::sweep;

use crate::console::{Status, say};
use crate::judging::Judging;

/// Try one tiny method for each opcode on edge values, and say which are right, wrong, crashed and declined
#[derive(Args)]
#[command(after_help = "Example: jitfuzz sweep --vm my-jvm.json")]
pub struct Sweep {
    #[command(flatten)]
    judging: Judging,
}

impl Sweep {
    pub fn execute(self) -> Result<Status, Error> {
        let table = sweep(&self.judging.interruptible_settings()?)?;
        say(table.to_string().trim_end());
        self.judging
            .json
            .iter()
            .try_for_each(|file| table.write(file))?;
        Ok(if table.has_bugs()? {
            Status::Findings
        } else {
            Status::Clean
        })
    }
}
