//! Makes a failing program and its options smaller while it keeps failing in the same way.

mod bytecode;
mod options;
mod screen;
mod source;
mod specimen;
mod trial;

pub(crate) use bytecode::reduce_classes;
pub(crate) use options::{fewest_knobs, simplest_mode, without_inlining, without_pass};
pub(crate) use source::{SourceCompiler, reduce_source};
pub(crate) use specimen::Specimen;
pub(crate) use trial::Trial;
