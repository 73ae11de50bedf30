//! Where a campaign's program came from, which is all that it takes to make it again.

use std::path::PathBuf;

use jitfuzz_classgen::{Filter, Program, SeedOptions};

use sha1_smol::Sha1;

use crate::backend::Subject;
use crate::model::{Error, Target};

/// The name under which libFuzzer saves an input after a crash.
pub(crate) fn artifact_name(input: &[u8]) -> String {
    format!("crash-{}", Sha1::from(input).digest())
}

#[derive(Clone)]
pub(crate) enum Origin {
    Seed(u64, SeedOptions),
    Input(Target, Vec<u8>),
    /// A class or a jar, by its full path.
    File(PathBuf),
}

impl Origin {
    /// `None` if no generator made it.
    pub(crate) fn program(
        &self,
        subject: &Subject,
        filter: &Filter,
    ) -> Result<Option<Program>, Error> {
        Ok(match self {
            Self::Seed(seed, options) => Some(Program::from_seed_within(*seed, options, filter)),
            Self::Input(Target::Mutate, _) | Self::File(_) => None,
            Self::Input(target, bytes) => Some(subject.program_of(*target, bytes, filter)?),
        })
    }

    /// What it is called if it holds no class.
    pub(crate) fn name(&self) -> String {
        match self {
            Self::Seed(seed, _) => seed.to_string(),
            Self::Input(_, bytes) => artifact_name(bytes),
            Self::File(file) => file.display().to_string(),
        }
    }
}
