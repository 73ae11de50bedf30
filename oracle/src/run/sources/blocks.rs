//! The flags of a search's generated programs.
//!
//! A JVM reads its flags when it starts, which costs as much as many programs do. So a *block* of programs in a row shares
//! one draw of flags, and with it one JVM.

use std::time::Duration;

use jitfuzz_classgen::Program;

use crate::backend::{NewInput, Plan};
use crate::model::InputFlags;

/// The first blocks are short, so that a short run meets every mode and many flags.
const FIRST_LENGTH: u64 = 24;
/// A block is longer than that by one part in this many of all the programs before it.
const GROWTH: u64 = 4;
/// Starting a JVM and warming its library up is then about a twentieth of its time.
const LONGEST: u64 = 1536;
/// A block also ends when it has taken this multiple of the usual time for its length, so that slow flags get little more
/// time than others, however slow or busy the machine is.
const PATIENCE: f64 = 1.25;
/// A job's first block is a multiple of this, which every number of modes' turns divides.
const ROUND: u64 = 720_720;

#[derive(Default)]
pub(super) struct Blocks {
    number: Option<u64>,
    programs: u64,
    /// After how many programs the block ends.
    end: u64,
    /// How long all programs have run.
    pub(super) time: Duration,
    /// At what such time the block ends. The first has no limit.
    deadline: Option<Duration>,
}

impl Blocks {
    /// The flags of the next program. The first `seed` decides which blocks this job gets.
    pub(super) fn next_flags(&mut self, plan: &Plan, seed: u64, program: &[u8]) -> InputFlags {
        let number = self.number.get_or_insert(u64::from(seed as u32) * ROUND);
        if self.programs == self.end || self.deadline.is_some_and(|it| self.time > it) {
            let length = LONGEST.min(FIRST_LENGTH + self.programs / GROWTH);
            self.end = self.programs + length;
            if self.programs > 0 {
                *number += 1;
                let growth = PATIENCE * length as f64 / self.programs as f64;
                self.deadline = Some(self.time.mul_f64(1.0 + growth));
            }
        }
        self.programs += 1;
        let program = || Program::from_bytes_within(program, &plan.choices.filter);
        (plan.backend.sampler()).flags_for(&plan.choices, NewInput::Generated(*number, &program))
    }
}
