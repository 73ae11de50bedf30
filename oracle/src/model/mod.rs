//! The words that every other layer speaks: programs, modes, runs, and the [`Executor`] that makes them.

mod compiler;
mod edge_map;
mod error;
mod evidence;
mod executor;
mod families;
mod features;
mod input_flags;
mod kind;
mod mode;
mod observation;
mod program;
mod support;
mod target;
mod testcase;

pub use compiler::{Compiler, Leaf, Value};
pub(crate) use edge_map::{EdgeMap, Function};
pub use error::Error;
pub use evidence::{Evidence, Run};
pub use executor::Executor;
pub(crate) use families::{FAMILIES, family};
pub use features::{Feature, Guidance};
pub(crate) use input_flags::InputFlags;
pub use kind::Kind;
pub(crate) use mode::{KnobValue, ModeName};
pub use mode::{Limits, Lineup, Mode};
pub(crate) use observation::PANIC_AT;
pub(crate) use observation::{Audit, CHECKSUM_MARK, MAX_OUTPUT, Uncaught};
pub use observation::{Ending, Observation};
pub(crate) use program::Invocation;
pub use program::{Classes, TestProgram};
pub(crate) use support::Support;
pub use target::Target;
pub use testcase::ENABLE_PREVIEW;
pub(crate) use testcase::{GENERATED, SCAFFOLDING, Testcase, VALUE_EXPORTS, VECTOR_MODULE};
