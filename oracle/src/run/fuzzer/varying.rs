//! What a fuzzer needs to run variants of the user's tests, and to propose them.

use std::path::Path;

use super::Fuzzer;
use crate::compare::{Examiner, Rigor};
use crate::model::Error;
use crate::process::Jdk;
use crate::run::variants::{Tests, VariantSearch};

pub(super) struct Variants {
    pub(super) tests: Tests,
    pub(super) search: VariantSearch,
    /// The JDK that compiles the tests, if it is not the one under test.
    pub(super) compiler: Option<Jdk>,
}

impl Fuzzer {
    /// Lets inputs be variants of the tests in a folder. `jdk` is the one under test, and `compiler` one with javac.
    #[doc(hidden)]
    pub fn vary(&mut self, folder: &Path, jdk: &Jdk, compiler: Option<Jdk>) -> Result<(), Error> {
        let javac = compiler.iter().chain([jdk]).find(|it| it.javac().is_ok());
        self.variants = Some(Variants {
            tests: Tests::open(folder, &self.settings, &self.subject, Some(jdk), javac)?,
            search: VariantSearch::default(),
            compiler,
        });
        Ok(())
    }

    /// The next variant that its search wants run, if it has tests.
    #[doc(hidden)]
    pub fn propose_variant(&mut self, seed: u64, max_len: usize) -> Result<Option<Vec<u8>>, Error> {
        self.with_variants(Rigor::Quick, |variants, examiner| {
            let recipe = variants
                .search
                .propose(&variants.tests, examiner, seed, max_len)?;
            let text = recipe.to_string();
            if text.len() > max_len {
                return Err(Error::Usage(format!(
                    "-max_len={max_len} leaves no room for a variant"
                )));
            }
            Ok(text.into_bytes())
        })
    }

    /// `None` if it has no tests.
    pub(super) fn with_variants<T>(
        &mut self,
        rigor: Rigor,
        work: impl FnOnce(&mut Variants, &mut Examiner<'_>) -> Result<T, Error>,
    ) -> Result<Option<T>, Error> {
        let Some(mut variants) = self.variants.take() else {
            return Ok(None);
        };
        let outcome = work(&mut variants, &mut self.reducer(rigor).examiner);
        self.variants = Some(variants);
        outcome.map(Some)
    }
}
