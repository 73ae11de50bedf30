//! What each generator and mutator has tried and found.

use std::fmt;

use crate::full::Kind;
use crate::full::mutators::MUTATORS;

/// What a [`Search`](crate::Search) has done. It displays as a line for the corpus, and one for each
/// kind of source.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SearchStatistics {
    /// How many inputs it has proposed.
    pub proposals: u64,
    /// How many inputs it can mutate.
    pub corpus: usize,
    /// How many finds wait to be shrunk.
    pub waiting: usize,
    /// How many features it has seen.
    pub features: usize,
    /// Each generator and mutator, and the shrinker.
    pub sources: Vec<SourceStatistics>,
}

/// The yield of one source of inputs. An input that several mutators made counts for each.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SourceStatistics {
    /// Its name.
    pub name: &'static str,
    /// What it is.
    pub kind: SourceKind,
    /// How many of its inputs have run.
    pub tries: u64,
    /// How many of them showed a new feature. For the shrinker, how many lost none.
    pub finds: u64,
}

/// What makes an input. It displays as a word in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SourceKind {
    /// It makes a fresh program.
    Generator,
    /// It edits a program of the corpus.
    Mutator,
    /// It takes statements out of a find.
    Shrinker,
}

impl fmt::Display for SourceKind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(match self {
            Self::Generator => "generator",
            Self::Mutator => "mutator",
            Self::Shrinker => "shrinker",
        })
    }
}

/// A position among [`SearchStatistics::sources`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Source(usize);

impl Source {
    pub(super) const SHRINKING: Self = Self(0);

    pub(super) fn mutator(position: usize) -> Self {
        Self(1 + position)
    }

    pub(super) fn generator(kind: Kind) -> Self {
        Self(1 + MUTATORS.len() + kind.index())
    }
}

impl SearchStatistics {
    pub(super) fn new() -> Self {
        let mutators = MUTATORS
            .iter()
            .map(|mutator| (mutator.name, SourceKind::Mutator));
        let generators = Kind::all().map(|kind| (kind.name(), SourceKind::Generator));
        let sources = [("statements", SourceKind::Shrinker)]
            .into_iter()
            .chain(mutators)
            .chain(generators);
        Self {
            proposals: 0,
            corpus: 0,
            waiting: 0,
            features: 0,
            sources: sources
                .map(|(name, kind)| SourceStatistics {
                    name,
                    kind,
                    tries: 0,
                    finds: 0,
                })
                .collect(),
        }
    }

    pub(super) fn count(&mut self, source: Source, is_find: bool) {
        let row = &mut self.sources[source.0];
        row.tries += 1;
        row.finds += u64::from(is_find);
    }
}

impl fmt::Display for SearchStatistics {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            out,
            "   corpus: {} inputs for {} features, and {} to be shrunk",
            self.corpus, self.features, self.waiting
        )?;
        for kind in [
            SourceKind::Generator,
            SourceKind::Mutator,
            SourceKind::Shrinker,
        ] {
            let tried = self
                .sources
                .iter()
                .filter(|it| it.kind == kind && it.tries > 0);
            let yields: Vec<_> = tried
                .map(|it| format!("{} {}/{}", it.name, it.finds, it.tries))
                .collect();
            if !yields.is_empty() {
                write!(out, "\n   {kind} finds/tries: {}", yields.join(", "))?;
            }
        }
        Ok(())
    }
}
