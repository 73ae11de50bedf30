//! The jobs that a user starts. Each finds programs, has them examined, and reports.
//!
//! | job | its programs |
//! |---|---|
//! | [`Hunt`] | Those of a search, with a folder for its state |
//! | [`Fuzzer`] | The same, or any input, one at a time as libFuzzer asks |
//! | [`Campaign`] | Seeds or stored inputs |
//! | [`Corpus`] | A folder of `.java`, `.class` and `.jar` files, as a gate |
//! | [`Minimizer`], [`Promotion`] | One such file, to reduce or to keep |
//! | [`sweep()`] | One tiny method for each opcode |
//! | `Matrix` | A corpus, for which opcodes run on which paths |
//!
//! The first three share the `engine`, and differ in their `sources`.

mod budget;
mod campaign;
mod corpus;
mod engine;
mod fuzzer;
mod hunt;
mod inputs;
#[cfg(feature = "embedded")]
mod matrix;
mod minimizer;
mod promotion;
mod seeds;
mod sources;
mod sweep;
mod variants;
mod vms;

pub use campaign::{Campaign, Reduction};
pub use corpus::Corpus;
pub use engine::{add_known, read_known};
pub use fuzzer::{FuzzFailure, Fuzzer};
pub use hunt::{Hunt, HuntStatus};
pub use inputs::{FuzzInput, edit_class};
#[cfg(feature = "embedded")]
pub use matrix::{Baseline, Matrix, OpcodeFile};
pub use minimizer::{Minimized, Minimizer};
pub use promotion::{Promoted, Promotion};
pub use seeds::{Seeds, dry_run, write_seed_corpus};
pub use sources::SearchOptions;
pub use sweep::sweep;
