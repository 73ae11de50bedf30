//! Runs a Java program in several execution modes and judges the results.
//!
//! An [`Executor`] runs a [`TestProgram`] in a [`Mode`], and a [`Judge`] turns the runs of a [`Lineup`] into a
//! [`Verdict`]. That works for any JVM, and so does a [`Minimizer`]. A [`CustomVm`] describes your own VM to the
//! `fuzz_target!` macro of `jitfuzz-harness`. Hunts, seeds and gates are jobs of the `jitfuzz` command.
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

// The layers. Each uses only those before it, which `tests/layers.rs` checks.
mod model;

mod process;

mod compare;

mod backend;

mod reduce;

mod report;

mod run;

#[cfg(feature = "embedded")]
pub use backend::Embedded;
pub use backend::{CustomVm, Plan, Settings};
pub use compare::{Agreement, Difference, Dimension, Judge, ModeVerdict, Verdict};
pub use model::{
    Classes, Compiler, Ending, Error, Evidence, Executor, Feature, Kind, Leaf, Limits, Lineup,
    Mode, Observation, Run, Target, TestProgram, Value,
};
pub use process::Jdk;
pub use reduce::{JdkOutcome, JdkVerdict};
pub use report::{AimTally, Declines, FindingSummary, Group, Remark, Summary, Tally};
pub use run::{Minimized, Minimizer};

/// What only the other crates of jitfuzz need. It is no part of the public interface, and any release may change it.
#[doc(hidden)]
pub mod private {
    pub use crate::backend::{
        Against, Fork, Host, Hosting, Options, VmName, Worker, duration, locate_jdk,
    };
    #[cfg(feature = "embedded")]
    pub use crate::backend::{
        ModeDefinition, apply_environment, serve_worker, write_compilation_report,
    };
    pub use crate::model::Guidance;
    pub use crate::process::files::{
        check_outside, check_writable, read as read_json, write as write_json, write_whole,
    };
    pub use crate::process::{remove_scratch, scratch_root};
    pub use crate::report::{
        Grade, JdkRange, KnownFindings, Ledger, ModeStatistics, ProgramReport, Reach,
        ReachRecorder, Statistics, SweepRow, SweepTable,
    };
    #[cfg(feature = "embedded")]
    pub use crate::run::{Baseline, Matrix, OpcodeFile};
    pub use crate::run::{
        Campaign, Corpus, FuzzFailure, FuzzInput, Fuzzer, Hunt, HuntStatus, Promoted, Promotion,
        Reduction, SearchOptions, Seeds, add_known, dry_run, edit_class, read_known, sweep,
        write_seed_corpus,
    };
}
