//! Which program of a file a number draws. Each part of a file is compiled only once.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::position;
use crate::backend::Plan;
use crate::model::{Error, Testcase};
use crate::run::corpus::LazyCorpus;

/// A program, or why it cannot run.
type Program = Arc<Result<Testcase, String>>;

/// Where a program is in the folder.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    pub(super) name: String,
    part: usize,
    run: usize,
}

pub(super) struct Catalogue {
    corpus: LazyCorpus,
    /// By file, the programs of each of its parts that has been compiled.
    parts: BTreeMap<String, Vec<Option<Vec<Program>>>>,
    flags: BTreeMap<String, Vec<String>>,
}

impl Catalogue {
    pub(super) fn of(corpus: LazyCorpus) -> Self {
        Self {
            corpus,
            parts: BTreeMap::new(),
            flags: BTreeMap::new(),
        }
    }

    /// `None` if the file is only a helper. A run that cannot be used is drawn only if there is no other.
    pub(super) fn draw(
        &mut self,
        name: &str,
        draw: u64,
        plan: &Plan,
    ) -> Result<Option<(Place, Program)>, Error> {
        let parts = self.parts.entry(name.into());
        let parts = parts.or_insert_with(|| vec![None; self.corpus.parts(name)]);
        let part = position(&format!("part {draw}"), parts.len());
        let runs = match &mut parts[part] {
            Some(runs) => runs,
            missing => {
                let mut runs = self.corpus.programs(name, part, plan)?;
                if runs.iter().any(Result::is_ok) {
                    runs.retain(Result::is_ok);
                }
                missing.insert(runs.into_iter().map(Arc::new).collect())
            }
        };
        Ok((!runs.is_empty()).then(|| {
            let run = position(&format!("run {draw}"), runs.len());
            let name = name.into();
            (Place { name, part, run }, runs[run].clone())
        }))
    }

    /// The flags in the tags of a jtreg test.
    pub(super) fn flags_of(&mut self, name: &str) -> &[String] {
        let flags = self.flags.entry(name.into());
        flags.or_insert_with(|| self.corpus.flags_of(name))
    }
}
