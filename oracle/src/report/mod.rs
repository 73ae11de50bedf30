//! What the user reads and keeps: remarks, totals, finding folders, and the files that excuse a failure.

mod attachments;
mod commands;
mod finding;
mod groups;
mod hunt_page;
mod known;
pub(crate) mod layout;
mod ledger;
mod options_file;
mod origin;
mod page;
mod proof;
mod reach;
mod remark;
mod signature;
mod statistics;
mod summary;
mod versions;

pub(crate) use attachments::write_crash;
pub(crate) use commands::Commands;
pub(crate) use finding::{Finding, FindingWriter};
pub use groups::{FindingSummary, Group};
pub use known::KnownFindings;
pub(crate) use known::{Bug, Example};
pub use ledger::Ledger;
pub(crate) use options_file::{ExtraRuns, ProgramOptions};
pub(crate) use origin::{Derivation, Origin, artifact_name};
pub use reach::{Reach, ReachRecorder};
pub use remark::{ProgramReport, Remark};
pub(crate) use signature::UNBLAMED;
pub use statistics::{ModeStatistics, Statistics};
pub use summary::{Summary, Tally};
pub use versions::JdkRange;
