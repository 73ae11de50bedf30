//! The ways to run a program, and what a run may spend.

use std::borrow::Cow;
use std::time::Duration;

use serde::{Deserialize, Serialize};

pub(crate) type ModeName = Cow<'static, str>;

/// A knob's name, without a prefix, and its value.
pub(crate) type KnobValue = (Cow<'static, str>, Cow<'static, str>);

/// A way to run a program: a name that the executor knows, and knobs and flags on top of what the name means.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Mode {
    pub(crate) name: ModeName,
    pub(crate) knobs: Vec<KnobValue>,
    pub(crate) flags: Vec<String>,
}

impl Mode {
    /// The mode of this name, as it is.
    pub fn new(name: impl Into<Cow<'static, str>>) -> Self {
        Self {
            name: name.into(),
            knobs: Vec::new(),
            flags: Vec::new(),
        }
    }

    pub(crate) fn with_knobs(mut self, knobs: impl IntoIterator<Item = KnobValue>) -> Self {
        self.knobs.extend(knobs);
        self
    }

    pub(crate) fn with_flags(mut self, flags: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.flags.extend(flags.into_iter().map(Into::into));
        self
    }

    /// The flags on top, for the command line of another JVM.
    pub fn flags(&self) -> impl Iterator<Item = &str> {
        self.flags.iter().map(String::as_str)
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The knobs on top, as names without a prefix and values. A later one outranks an earlier one.
    /// For another JVM they are environment variables, by their full names.
    pub fn knobs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.knobs.iter().map(|(name, value)| (&**name, &**value))
    }
}

/// The modes in which a program runs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Lineup {
    /// The mode whose result is taken as right.
    pub reference: Mode,
    /// The modes that are compared with it.
    pub modes: Vec<Mode>,
}

impl Lineup {
    /// A reference and the modes to compare with it.
    pub fn new(reference: Mode, modes: Vec<Mode>) -> Self {
        Self { reference, modes }
    }
}

/// What one run may spend. An executor enforces those that it can.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Back edges and calls.
    pub fuel: Option<u64>,
    /// Time on the wall clock.
    pub time: Duration,
    /// The CPU time of one compilation. Without it the compilers are not watched for any pathology.
    pub(crate) compilation: Option<Duration>,
    /// How many times as long as usual the VM takes for anything, as under an emulator.
    pub(crate) slowness: u32,
}

impl Limits {
    /// The same, with one part in so many of a compilation's time.
    pub(crate) fn with_compilation_share(self, parts: u32) -> Self {
        Self {
            compilation: self.compilation.map(|it| it / parts),
            ..self
        }
    }

    /// The same, for a run of which only the result counts.
    pub(crate) fn unwatched(self) -> Self {
        Self {
            compilation: None,
            ..self
        }
    }
}

impl Default for Limits {
    /// A minute, and any amount of fuel.
    fn default() -> Self {
        Self {
            fuel: None,
            time: Duration::from_secs(60),
            compilation: None,
            slowness: 1,
        }
    }
}
