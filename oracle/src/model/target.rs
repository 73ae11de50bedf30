//! Our fuzz targets.

use std::fmt;

/// A fuzz target. It displays as its name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// A generated program, in the modes of the plan that it draws.
    #[default]
    Jitfuzz,
    /// A generated program, with its IR interpreted after translation and after each pass that changed it.
    Optimizer,
    /// A generated program, with each method compiled by a reused compiler and by a fresh one.
    Recompile,
    /// The input as a class file, in every mode of the plan if it loads.
    Mutate,
    /// A generated program, in the one mode of HotSpot that it draws.
    HotSpot,
}

impl Target {
    /// Every target.
    pub const ALL: &[Target] = &[
        Self::Jitfuzz,
        Self::Optimizer,
        Self::Recompile,
        Self::Mutate,
        Self::HotSpot,
    ];

    /// Its name, which is also that of its folders under `fuzz/`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Jitfuzz => "jitfuzz",
            Self::Optimizer => "optimizer",
            Self::Recompile => "recompile",
            Self::Mutate => "mutate",
            Self::HotSpot => "hotspot",
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name())
    }
}
