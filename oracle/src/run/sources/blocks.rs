//! The flags of a search's generated programs.
//!
//! A JVM reads its flags when it starts, which costs as much as many programs do. So a *block* of programs in a row shares
//! one draw of flags, and with it one JVM.

use std::time::Duration;

use jitfuzz_classgen::{Cost, Program};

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
/// A block is not said to miss an aim before the usual rate would have had it get there so often.
const EXPECTED_HITS: u64 = 8;
/// A job's first block is a multiple of this, which every number of modes' turns divides.
const ROUND: u64 = 720_720;

#[derive(Default)]
pub(super) struct Blocks {
    number: Option<u64>,
    programs: u64,
    /// After how many programs the block ends.
    end: u64,
    /// How long all programs have run.
    time: Duration,
    /// Whether a block ends early if its flags keep its programs from the aim.
    learns: bool,
    /// How many programs have run and how many of them reached the aim: in all, and in this block.
    on_aim: [(u64, u64); 2],
    /// At what such time the block ends. The first has no limit.
    deadline: Option<Duration>,
}

impl Blocks {
    pub(super) fn new(learns: bool) -> Self {
        Self {
            learns,
            ..Self::default()
        }
    }

    pub(super) fn count(&mut self, cost: Cost) {
        self.time += cost.time;
        for (programs, hits) in &mut self.on_aim {
            *programs += 1;
            *hits += u64::from(cost.is_on_aim);
        }
    }

    /// Whether this block has had its chance, and reaches the aim less than half as often as usual.
    fn misses_the_aim(&self) -> bool {
        let [(all, all_hits), (own, own_hits)] = self.on_aim;
        self.learns
            && own >= FIRST_LENGTH
            && own * all_hits >= EXPECTED_HITS * all
            && 2 * own_hits * all < own * all_hits
    }
    /// The flags of the next program. The first `seed` decides which blocks this job gets.
    pub(super) fn next_flags(&mut self, plan: &Plan, seed: u64, program: &[u8]) -> InputFlags {
        let misses_the_aim = self.misses_the_aim();
        let number = self.number.get_or_insert(u64::from(seed as u32) * ROUND);
        if self.programs == self.end
            || misses_the_aim
            || self.deadline.is_some_and(|it| self.time > it)
        {
            let length = LONGEST.min(FIRST_LENGTH + self.programs / GROWTH);
            self.end = self.programs + length;
            self.on_aim[1] = (0, 0);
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
