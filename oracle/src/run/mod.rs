//! The jobs that a user starts. Each finds programs, has them examined, and reports.
//!
//! | job | its programs |
//! |---|---|
//! | [`Fuzzer`] | One fuzz input at a time, in this process |
//! | [`Campaign`] | Seeds or artifacts. It writes a finding for each that fails |
//! | [`Corpus`] | A folder of `.java`, `.class` and `.jar` files |
//! | [`Minimizer`], [`Promotion`] | One such file, to reduce or to keep |
//! | `Matrix` | A corpus, for which opcodes run on which paths |

mod artifacts;
mod budget;
mod campaign;
mod corpus;
mod fuzzer;
mod guided;
mod inputs;
mod known_bugs;
#[cfg(feature = "embedded")]
mod matrix;
mod minimizer;
mod promotion;
mod seeds;
mod triage;
mod variants;
mod vms;

pub use campaign::Campaign;
pub use corpus::Corpus;
pub use fuzzer::{FuzzFailure, Fuzzer};
pub use inputs::FuzzInput;
pub use inputs::edit_class;
pub use known_bugs::add_known;
#[cfg(feature = "embedded")]
pub use matrix::{Baseline, Matrix, OpcodeFile};
pub use minimizer::{Minimized, Minimizer};
pub use promotion::{Promoted, Promotion};
pub use seeds::{Seeds, dry_run, write_seed_corpus};
