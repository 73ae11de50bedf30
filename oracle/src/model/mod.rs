//! The words that every other layer speaks: programs, modes, runs, and the [`Executor`] that makes them.

mod edge_map;
mod error;
mod evidence;
mod executor;
mod features;
mod input_flags;
mod kind;
mod mode;
mod observation;
mod program;
mod support;
mod target;
mod testcase;

pub(crate) use edge_map::{EdgeMap, Function};
pub use error::Error;
pub use evidence::{Evidence, Run};
pub use executor::Executor;
pub use features::{Feature, Guidance};
pub(crate) use input_flags::InputFlags;
pub use kind::Kind;
pub(crate) use mode::{KnobValue, ModeName};
pub use mode::{Limits, Lineup, Mode};
pub(crate) use observation::{Audit, MAX_OUTPUT, Uncaught};
pub use observation::{Ending, Observation};
pub(crate) use program::Invocation;
pub use program::{Classes, TestProgram};
pub(crate) use support::Support;
pub use target::Target;
pub use testcase::ENABLE_PREVIEW;
pub(crate) use testcase::{GENERATED, Testcase, VALUE_EXPORTS, VECTOR_MODULE};
