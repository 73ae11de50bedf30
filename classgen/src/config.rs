//! Every limit and ratio of the generator. Stored inputs and golden hashes depend on them.

use std::ops::RangeInclusive;

/// The generator's limits and ratios. There is one value, [`CONFIG`]: an input must mean the same program everywhere.
#[derive(Debug)]
#[non_exhaustive]
pub struct Config {
    /// Records read after the header. Later bytes are ignored, which bounds the cost of one input.
    pub max_records: usize,
    /// Argument tuples that `main` passes to `t`: enough that a branch on one bit of `a` goes both ways.
    pub inputs: RangeInclusive<usize>,
    /// Rounds that fuzz bytes may draw. Few, because the fuzzer's thresholds are low and its rate matters.
    pub fuzz_rounds: RangeInclusive<u32>,
    /// Rounds of a seeded program unless set: past the low thresholds of the tiered modes many times over.
    pub seed_rounds: u32,
    /// Of 256 pool indexes, those from here on stand for a raw bit pattern instead of an edge value.
    pub first_raw_index: u8,
    /// Snippets in a classic `t`: several, so that they meet in one compilation, yet few enough to read.
    pub snippets: RangeInclusive<usize>,
}

/// The limits and ratios in force.
pub const CONFIG: Config = Config {
    max_records: 64,
    inputs: 6..=10,
    fuzz_rounds: 1..=4,
    seed_rounds: 256,
    first_raw_index: 216,
    snippets: 3..=6,
};
