//! The part of a backend that tells the search what the compilers did.

use crate::backend::Choices;
use crate::model::{EdgeMap, Error, Executor};
use crate::process::Stop;

pub(crate) trait Coverage {
    /// An executor whose evidence says all that the compilers did.
    fn recording_executor(
        &self,
        choices: &Choices,
        place: Place,
        stop: &Stop,
    ) -> Result<Box<dyn Executor>, Error>;

    /// Where the edge counters in that evidence are, if it has any.
    fn edge_map(&self) -> Result<Option<EdgeMap>, Error> {
        Ok(None)
    }

    /// How many edge counters it has, if it has no map of them.
    fn edges(&self) -> usize {
        0
    }
}

/// Where a VM that is written in Rust runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    /// In a fuzz target, where libFuzzer catches crashes.
    InProcess,
    Worker,
}
