//! Every limit and ratio of the generator. Stored inputs and golden hashes depend on them.

use std::ops::RangeInclusive;

/// The generator's limits and ratios. There is one value, [`CONFIG`]: an input must mean the same program everywhere.
pub(crate) struct Config {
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
    /// Rounds of a seeded full program unless set. Its `t` does some ten times the work of a classic one.
    pub full_seed_rounds: u32,
    /// Argument tuples of a seeded full program.
    pub full_seed_inputs: usize,
    /// Edits of a seeded full program by the search's mutators.
    pub seed_edits: RangeInclusive<usize>,
    /// Records that a full program is made of. With more, a method could outgrow a 16-bit jump.
    pub max_full_records: usize,
    /// Idioms in a seeded full program: enough to meet, yet few enough that an optimizer is quick with them.
    pub seed_idioms: RangeInclusive<usize>,
    /// How deep records may nest blocks.
    pub max_nesting: usize,
    /// Methods that hold records, `t` included. Idioms add small ones of their own.
    pub max_methods: usize,
    /// Parameters of a method: enough to overflow the argument registers of both classes.
    pub max_parameters: usize,
    /// The lengths that a full program's arrays may have. Most are short, for speed. The long ones reach the main loop
    /// of an unrolled and vectorized one. None is under 16, which the idioms' margins rely on.
    pub array_lens: [i32; 16],
    /// Idioms in a seeded program under a focus on loops. Fewer, since an optimizer's time grows faster than its method.
    pub loop_idioms: RangeInclusive<usize>,
    /// Under that focus, the exceptions that records may throw in loops in one call of `t`. HotSpot can take
    /// thousands of times as long for a throw as for a statement.
    pub loop_throws: i32,
    /// A statement runs at most this many times the array length in one call of `t`, however loops nest.
    pub sweeps: i32,
    /// The most rounds of a tree input.
    pub max_tree_rounds: usize,
    /// The most argument tuples of a tree input.
    pub max_tree_arguments: usize,
}

/// The limits and ratios in force.
pub(crate) const CONFIG: Config = Config {
    max_records: 64,
    inputs: 6..=10,
    fuzz_rounds: 1..=4,
    seed_rounds: 256,
    first_raw_index: 216,
    snippets: 3..=6,
    full_seed_rounds: 32,
    full_seed_inputs: 8,
    seed_edits: 0..=3,
    max_full_records: 24,
    seed_idioms: 2..=6,
    max_nesting: 4,
    max_methods: 8,
    max_parameters: 16,
    array_lens: [
        36, 17, 19, 24, 33, 16, 41, 48, 64, 20, 35, 67, 100, 131, 256, 300,
    ],
    loop_idioms: 1..=3,
    loop_throws: 64,
    sweeps: 4,
    max_tree_rounds: 8,
    max_tree_arguments: 16,
};
