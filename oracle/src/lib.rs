//! Runs a Java program in several execution modes and judges the results.
//!
//! An [`Executor`] runs a [`TestProgram`] in a [`Mode`], and a [`Judge`] turns the runs of a [`Lineup`] into a
//! [`Verdict`]. That much works for any JVM. On top of it, a [`Fuzzer`] judges fuzz inputs in this process, a
//! [`Campaign`] judges seeds in worker processes and writes minimized findings, and a [`Corpus`] judges files.
//! Both drive the embedded VM, or the [`ExternalVm`] in their [`Settings`]. A [`CustomVm`] describes your own VM
//! to the `fuzz_target!` macro of `jitfuzz-harness`.
//!
//! The default feature `embedded` brings in our own JVM and its compilers.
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
// Some of what the layers offer serves only the embedded VM.
#![cfg_attr(not(feature = "embedded"), allow(dead_code))]

// The layers. Each uses only those before it, which `tests/layers.rs` checks.
mod model;

mod process;

mod compare;

mod backend;

mod reduce;

mod report;

mod run;

pub use backend::{CustomVm, ExternalVm, HotSpot, Plan, Settings, Worker};
#[cfg(feature = "embedded")]
pub use backend::{Embedded, ModeDefinition, serve_worker};
pub use compare::{Agreement, Difference, Dimension, Judge, ModeVerdict, Verdict};
pub use model::{
    Classes, Ending, Error, Evidence, Executor, Feature, Guidance, Kind, Limits, Lineup, Mode,
    Observation, Run, Target, TestProgram,
};
pub use process::Jdk;
pub use reduce::{JdkOutcome, JdkVerdict};
pub use report::{
    FindingSummary, Group, JdkRange, KnownFindings, Ledger, ModeStatistics, ProgramReport, Reach,
    ReachRecorder, Remark, Statistics, Summary, Tally,
};
#[cfg(feature = "embedded")]
pub use run::{Baseline, Matrix};
pub use run::{
    Campaign, Corpus, FuzzFailure, FuzzInput, Fuzzer, Minimized, Minimizer, Promoted, Promotion,
    Seeds,
};

/// What only the other crates of jitfuzz need. It is no part of the public interface, and any release may change it.
#[doc(hidden)]
pub mod private {
    #[cfg(feature = "embedded")]
    pub use crate::backend::{apply_environment, write_compilation_report};
    pub use crate::model::ENABLE_PREVIEW;
    pub use crate::process::files::{
        check_outside, check_writable, read as read_json, write as write_json, write_whole,
    };
    pub use crate::process::{remove_scratch, scratch_root};
    #[cfg(feature = "embedded")]
    pub use crate::run::OpcodeFile;
    pub use crate::run::{add_known, dry_run, edit_class, write_seed_corpus};
}
