//! Where a campaign's program came from, which is all that it takes to make it again.

use std::fmt;
use std::path::PathBuf;

use jitfuzz_classgen::SeedOptions;
use jitfuzz_classgen::variant::Recipe;

use sha1_smol::Sha1;

use crate::model::{InputFlags, Target};

/// The name under which libFuzzer saves an input after a crash.
pub(crate) fn artifact_name(input: &[u8]) -> String {
    format!("crash-{}", Sha1::from(input).digest())
}

#[derive(Clone)]
pub(crate) enum Origin {
    Seed(u64, SeedOptions),
    /// The seed of a variant.
    Variant(u64),
    Input(Target, Vec<u8>),
    /// A class or a jar, by its full path.
    File(PathBuf),
}

impl Origin {
    /// What it is called if it holds no class.
    pub(crate) fn name(&self) -> String {
        match self {
            Self::Seed(seed, _) => seed.to_string(),
            Self::Variant(seed) => format!("Variant_{seed}"),
            Self::Input(_, bytes) => artifact_name(bytes),
            Self::File(file) => file.display().to_string(),
        }
    }
}

/// The test that a variant was made of, and its edits. It displays as a paragraph of a report.
#[derive(Clone)]
pub(crate) struct Derivation {
    /// The full path of the folder of tests.
    pub(crate) folder: PathBuf,
    pub(crate) recipe: Recipe,
    pub(crate) flags: InputFlags,
    /// Each edit in words.
    pub(crate) edits: Vec<String>,
    /// How many more it had, which the failure does not need. It is `None` until that has been tried.
    pub(crate) undone: Option<usize>,
}

impl Derivation {
    /// The fuzz input that stands for it.
    pub(crate) fn input(&self) -> Vec<u8> {
        self.flags.before(self.recipe.to_string().as_bytes())
    }
}

impl fmt::Display for Derivation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "a variant of {}", self.recipe.test)?;
        let all = self.edits.len() + self.undone.unwrap_or(0);
        match (self.edits.len(), self.undone) {
            (0, _) => write!(out, ", which fails without any edit")?,
            (needed, Some(_)) => write!(out, ", which needs {needed} of its {all} edits:")?,
            (_, None) => write!(out, ", after these edits:")?,
        }
        self.edits
            .iter()
            .try_for_each(|it| write!(out, "\n    {it}"))
    }
}
