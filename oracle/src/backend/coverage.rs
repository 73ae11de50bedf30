//! The part of a backend that tells the search what the compilers did.

use crate::backend::Choices;
use crate::model::{EdgeMap, Error, Executor, Mode, ModeName};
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

    /// The events that its evidence can have, if that is known.
    fn possible_events(&self) -> Option<Vec<String>> {
        None
    }

    /// The switch of this name, given the flags that the user has set.
    fn switch(&self, name: &str, _users: &[String]) -> Result<Switch, Error> {
        Err(Error::Usage(format!(
            "--aim-flag {name} needs --vm hotspot"
        )))
    }

    /// A mode in which nothing but a switch changes the compiled code.
    fn steady(&self, mode: &Mode, _switch: &Switch) -> Mode {
        mode.clone()
    }
}

/// A flag of a VM that turns something on or off.
#[derive(Clone, Debug)]
pub(crate) struct Switch {
    pub(crate) name: String,
    /// The modes whose code it can change.
    pub(crate) modes: Vec<ModeName>,
    /// The flag that programs are judged under.
    pub(crate) set: String,
    /// Its opposite.
    pub(crate) flipped: String,
}

/// Where a VM that is written in Rust runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    /// In a fuzz target, where libFuzzer catches crashes.
    InProcess,
    Worker,
}
