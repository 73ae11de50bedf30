//! From runs to failures.
//!
//! A [`Judge`] runs a program in its modes and gives a [`Verdict`]. An [`Examiner`] adds the checks that
//! depend on where the program came from, and gives an [`Assessment`], which lists the [`Failure`]s. A
//! [`Predicate`] asks whether a changed program or mode still shows one of them.

mod assessment;
mod differences;
mod examiner;
mod failure;
mod frequency;
mod judge;
mod pollution;
mod predicate;
mod screen;

pub(crate) use assessment::Assessment;
#[cfg(feature = "embedded")]
pub(crate) use assessment::merge_coverage;
pub(crate) use differences::agree;
pub use differences::{Difference, Dimension};
pub(crate) use examiner::{Examiner, Interpreter, TEST_METHOD, lower};
pub(crate) use failure::{Failure, Symptom};
pub(crate) use frequency::Frequency;
pub(crate) use judge::Rigor;
pub use judge::{Agreement, Judge, ModeVerdict, Verdict};
pub(crate) use pollution::{Pollution, Process};
pub(crate) use predicate::Predicate;
