//! Generated programs: from a seed or a fuzz input to a verdict, and from a failure to a minimized finding.

mod artifacts;
mod bench;
mod campaign;
mod commands;
mod finding;
mod fuzzer;
mod hunt;
mod origin;
mod statistics;
mod target;

pub use campaign::{Campaign, Seeds, dry_run};
pub use fuzzer::{FuzzFailure, FuzzInput, Fuzzer, write_seed_corpus};
pub use statistics::{ModeStatistics, Statistics};
pub use target::Target;
