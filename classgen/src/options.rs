//! What a caller chooses about a seeded program.

use std::{fmt, str::FromStr};

use crate::{CONFIG, Library};

/// Which generator makes the program.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Shape {
    /// One leaf method of independent snippets. A seed gives the same bytes in every release.
    #[default]
    Classic,
    /// Several methods and classes, made of idioms that are known to break compilers.
    Full,
}

/// What the full shape spends its code on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Focus {
    /// All idioms that the VM has the library for, in programs that are quick to run.
    #[default]
    Even,
    /// What a production compiler has: its intrinsics, and loops over arrays that outlast its pre-loop and its unrolled vectors.
    Loops,
}

/// The class file version to write.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ClassVersion {
    /// Java 8: stack map frames, `invokedynamic` and default methods.
    #[default]
    V52,
    /// Java 5: no stack map frames, and `jsr`.
    V49,
}

impl ClassVersion {
    /// The class file's major version.
    pub fn major(self) -> u16 {
        match self {
            Self::V52 => 52,
            Self::V49 => 49,
        }
    }
}

/// What, beside the seed, decides a seeded program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SeedOptions {
    /// The generator.
    pub shape: Shape,
    /// What the full shape leans to. The classic one ignores it.
    pub focus: Focus,
    /// The version of the class files.
    pub class_version: ClassVersion,
    /// How often `main` calls `t` on every input, after printing each result once.
    pub rounds: u32,
    /// What the full shape may call.
    pub library: Library,
}

impl SeedOptions {
    /// The defaults for a shape.
    pub fn of(shape: Shape) -> Self {
        let rounds = match shape {
            Shape::Classic => CONFIG.seed_rounds,
            Shape::Full => CONFIG.full_seed_rounds,
        };
        Self {
            shape,
            focus: Focus::default(),
            class_version: ClassVersion::default(),
            rounds,
            library: Library::default(),
        }
    }

    /// The same with another focus.
    pub fn with_focus(self, focus: Focus) -> Self {
        Self { focus, ..self }
    }

    /// The same with another class version.
    pub fn with_class_version(self, class_version: ClassVersion) -> Self {
        Self {
            class_version,
            ..self
        }
    }

    /// The same with another library.
    pub fn with_library(self, library: Library) -> Self {
        Self { library, ..self }
    }

    /// The same with another number of rounds.
    pub fn with_rounds(self, rounds: u32) -> Self {
        Self { rounds, ..self }
    }
}

impl Default for SeedOptions {
    fn default() -> Self {
        Self::of(Shape::default())
    }
}

/// A name that is none of those on offer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown {what} `{name}`: expected {expected}")]
pub struct UnknownName {
    what: &'static str,
    name: String,
    expected: String,
}

impl UnknownName {
    pub(crate) fn new(what: &'static str, name: &str, expected: impl Into<String>) -> Self {
        Self {
            what,
            name: name.to_owned(),
            expected: expected.into(),
        }
    }
}

impl FromStr for Shape {
    type Err = UnknownName;

    fn from_str(name: &str) -> Result<Self, UnknownName> {
        match name.to_ascii_lowercase().as_str() {
            "classic" => Ok(Self::Classic),
            "full" => Ok(Self::Full),
            _ => Err(UnknownName::new("shape", name, "classic or full")),
        }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Classic => "classic",
            Self::Full => "full",
        })
    }
}

impl FromStr for Focus {
    type Err = UnknownName;

    fn from_str(name: &str) -> Result<Self, UnknownName> {
        match name.to_ascii_lowercase().as_str() {
            "even" => Ok(Self::Even),
            "loops" => Ok(Self::Loops),
            _ => Err(UnknownName::new("focus", name, "even or loops")),
        }
    }
}

impl fmt::Display for Focus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Even => "even",
            Self::Loops => "loops",
        })
    }
}

impl FromStr for ClassVersion {
    type Err = UnknownName;

    fn from_str(name: &str) -> Result<Self, UnknownName> {
        match name {
            "52" => Ok(Self::V52),
            "49" => Ok(Self::V49),
            _ => Err(UnknownName::new("class version", name, "52 or 49")),
        }
    }
}

impl fmt::Display for ClassVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.major().fmt(f)
    }
}
