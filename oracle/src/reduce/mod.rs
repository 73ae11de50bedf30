//! Makes a failing program and its options smaller while it keeps failing in the same way.
//!
//! Every command reduces through one [`Reducer`]. It first [separates](separation) a program's failures into bugs, and
//! then takes each through these steps:
//!
//! 1. `tree`: if a generator made the program, its statements are taken out of its tree.
//!    For a VM with a launcher, the next steps work on its Java form if that fails too.
//! 2. The backend looks for a simpler mode that shows the failure.
//! 3. `bytecode` reduces the classes, or `source` the Java text.
//! 4. `options` drops the knobs and flags that do not matter, and step 3 runs again.
//! 5. The result is confirmed under the user's own limits, and the backend blames it.
//! 6. `filing`: for HotSpot, it becomes a test that checks itself and a draft of a report, and is looked for on other JDKs.
//!
//! A step keeps a change only if the failure that then shows is like the original
//! ([`Failure::is_like`](crate::compare::Failure::is_like)).

mod bytecode;
mod ddmin;
mod filing;
mod options;
mod pipeline;
mod relocation;
mod separation;
mod source;
mod tree;

pub(crate) use filing::Filing;
pub use filing::{JdkOutcome, JdkVerdict};
pub(crate) use pipeline::{Reducer, Reproducer};
pub(crate) use relocation::NOT_CONFINED;
pub(crate) use source::{JavacSetup, SourceCompiler, Span, Tokens, preview_flags};
