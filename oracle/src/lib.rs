//! Runs a Java program in several execution modes and judges the results.
//!
//! An [`Executor`] runs a [`TestProgram`] in a [`Mode`], and a [`Judge`] turns the runs of a [`Lineup`] into a
//! [`Verdict`]. That much works for any JVM. On top of it, a [`Fuzzer`] judges fuzz inputs in this process, a
//! [`Campaign`] judges seeds in worker processes and writes minimized findings, and a [`Corpus`] judges files.
//! Both drive the embedded VM, or the [`ExternalVm`] in their [`Settings`].
//!
//! ```
//! use std::sync::Arc;
//!
//! use jitfuzz_classgen::{Program, SeedOptions};
//! use jitfuzz_oracle::{Agreement, Classes, Embedded, Judge, Plan, TestProgram, Verdict};
//!
//! let program = Program::from_seed(7, &SeedOptions::default());
//! let classes = Classes::Memory(program.build()?.into_iter().map(Arc::new).collect());
//!
//! let mut vm = Embedded::new()?;
//! let verdict = Judge::new(&mut vm).judge(&TestProgram::new(program.name(), classes), &Plan::default().lineup())?;
//!
//! let Verdict::Judged { modes, .. } = verdict else { panic!("{verdict:?}") };
//! assert!(modes.iter().all(|mode| mode.agreement == Agreement::Same));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![forbid(unsafe_code)]

mod blame;
mod compare;
mod corpus;
mod embedded;
mod error;
mod examination;
mod executor;
mod external;
mod filter;
mod generated;
mod hotspot;
mod judge;
mod knobs;
mod matrix;
mod mode_draw;
mod observation;
mod parallel;
mod peer;
mod plan;
mod reduce;
mod settings;
mod shell;
mod stop;
mod stored;
mod summary;
mod triage;
mod tuning;

pub use compare::{Difference, Dimension};
pub use corpus::{Corpus, KnownFindings, Ledger};
pub use embedded::{Embedded, Guidance, ModeDefinition, Worker, serve_worker};
pub use error::Error;
pub use executor::{Classes, Evidence, Executor, Limits, Mode, Run, TestProgram};
pub use external::ExternalVm;
pub use generated::{
    Campaign, FuzzFailure, FuzzInput, Fuzzer, ModeStatistics, Seeds, Statistics, Target,
};
pub use hotspot::{HotSpot, Jdk};
pub use judge::{Agreement, Judge, Lineup, ModeVerdict, Verdict};
pub use matrix::{Baseline, Matrix};
pub use observation::{Ending, Observation};
pub use plan::Plan;
pub use settings::Settings;
pub use summary::{Kind, ProgramReport, Remark, Summary, Tally};
pub use triage::{FindingSummary, Group, Minimized, Minimizer, Promoted, Promotion};

/// What only the `jitfuzz` command needs. It is no part of the public interface, and any release may change it.
#[doc(hidden)]
pub mod private {
    pub use crate::embedded::write_compilation_report;
    pub use crate::generated::{dry_run, write_seed_corpus};
    pub use crate::knobs::apply_environment;
    pub use crate::matrix::OpcodeFile;
    pub use crate::stored::{read as read_json, write as write_json};
}
