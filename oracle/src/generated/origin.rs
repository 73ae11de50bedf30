//! Where a campaign's program came from, which is all that it takes to make it again.

use std::path::PathBuf;

use jitfuzz_classgen::{Filter, Program, SeedOptions};

use super::{FuzzInput, Target};

pub(super) enum Origin {
    Seed(u64, SeedOptions),
    Input(Target, Vec<u8>),
    /// A class or a jar, by its full path.
    File(PathBuf),
}

impl Origin {
    /// `None` if no generator made it.
    pub(super) fn program(&self, filter: &Filter) -> Option<Program> {
        match self {
            Self::Seed(seed, options) => Some(Program::from_seed_within(*seed, options, filter)),
            Self::Input(Target::Mutate, _) | Self::File(_) => None,
            Self::Input(_, bytes) => Some(Program::from_bytes_within(bytes, filter)),
        }
    }

    /// What it is called if it holds no class.
    pub(super) fn name(&self) -> String {
        match self {
            Self::Seed(seed, _) => seed.to_string(),
            Self::Input(_, bytes) => FuzzInput(bytes).artifact_name(),
            Self::File(file) => file.display().to_string(),
        }
    }
}
