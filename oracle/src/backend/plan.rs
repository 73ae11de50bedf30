//! What the user asked of the generator and of the embedded VM, checked once.

use std::ffi::OsString;

use jitfuzz_classgen::Filter;

use super::embedded::Selection;
use super::filter;
use crate::model::Error;
use crate::process::ShellCommand;

/// What is generated, the modes of the embedded VM to compare, and the knobs on top of them.
///
/// Without the `embedded` feature it has only the generator's filter.
#[derive(Clone, Debug)]
pub struct Plan {
    pub(super) selection: Selection,
    /// From the environment. It narrows what is generated.
    filter: Filter,
    pub(super) control_fuel: u16,
}

impl Default for Plan {
    /// The default modes that this machine has, against `nojit`.
    fn default() -> Self {
        Self {
            selection: Selection::default(),
            filter: Filter::default(),
            control_fuel: Self::CONTROL_FUEL,
        }
    }
}

impl Plan {
    /// How many heuristic decisions of each compilation an input may perturb, unless that is set.
    pub const CONTROL_FUEL: u16 = 20;

    /// Lets an input perturb this many heuristic decisions of each compilation. With 0 it perturbs none.
    pub fn set_control_fuel(&mut self, decisions: u16) {
        self.control_fuel = decisions;
    }

    /// The flag that repeats that setting, unless it is the default.
    pub(crate) fn control_fuel_flag(&self) -> Option<String> {
        (self.control_fuel != Self::CONTROL_FUEL).then(|| format!("--fuel={}", self.control_fuel))
    }

    /// What generated programs are narrowed to.
    pub fn filter(&self) -> &Filter {
        &self.filter
    }

    /// Narrows generated programs to this, whatever the environment said.
    pub fn set_filter(&mut self, filter: Filter) {
        self.filter = filter;
    }

    /// Takes the generator's filter alone, as for another JVM, whose variables are its own.
    pub fn inherit_filter(&mut self, variables: &[(OsString, OsString)]) -> Result<(), Error> {
        self.filter = filter::read(variables)?;
        Ok(())
    }

    /// What it took from the environment, as `JITFUZZ_NAME=value`.
    pub fn inherited(&self) -> impl Iterator<Item = String> {
        self.environment()
            .map(|(name, value)| format!("{name}={value}"))
    }

    /// The start of a command that inherits the same knobs and filter.
    pub(crate) fn command(&self) -> ShellCommand {
        self.environment()
            .fold(ShellCommand::default(), |command, (name, value)| {
                command.assign(&name, value)
            })
    }

    fn environment(&self) -> impl Iterator<Item = (String, String)> {
        self.selection
            .variables()
            .into_iter()
            .chain(filter::variables(&self.filter))
    }
}
