//! The full shape: several methods and classes, made of idioms that nest in one another.
//!
//! A builder makes a typed tree. The tree is what is shrunk, printed and lowered.
//! A [`Sketch`] is such a tree without its scaffolding, which is what the search stores and edits.

mod builder;
mod facts;
mod fitting;
mod idioms;
mod lower;
pub(crate) mod mutators;
mod print;
mod records;
mod shrink;
mod signs;
mod sketch;
mod soundness;
mod table;
mod tree;

pub(crate) use idioms::Idiom;
pub(crate) use lower::{METAFACTORY, Setting, lower};
pub(crate) use print::Source;
pub(crate) use records::decode;
pub(crate) use shrink::shrink_steps;
pub(crate) use sketch::Sketch;
pub use tree::Directive;
pub(crate) use tree::Unit;

use crate::Library;
use crate::classic::{Category, RecordedSnippet};
use crate::number::Num;
use builder::Builder;

/// A generator: an idiom, or a category of classic snippets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Idiom(Idiom),
    Snippet(Category),
}

impl Kind {
    pub(crate) fn all() -> impl Iterator<Item = Self> + Clone {
        Idiom::ALL
            .map(Self::Idiom)
            .into_iter()
            .chain(Category::ALL.map(Self::Snippet))
    }

    /// Its position among [`Self::all`].
    pub(crate) fn index(self) -> usize {
        match self {
            Self::Idiom(idiom) => idiom as usize,
            Self::Snippet(category) => Idiom::ALL.len() + category as usize,
        }
    }

    /// Whether a library has what it is about.
    pub(crate) fn is_in(self, library: Library) -> bool {
        match self {
            Self::Idiom(idiom) => idiom.is_in(library),
            Self::Snippet(_) => true,
        }
    }

    /// Whether its cases are sound only once they are repaired, and so only a sketch may hold them.
    pub(crate) fn needs_repair(self) -> bool {
        matches!(self, Self::Idiom(idiom) if idiom.needs_repair())
    }

    /// Pushes the statements of one case.
    fn build(self, b: &Builder) {
        match self {
            Self::Idiom(idiom) => idiom.build(b),
            // A snippet's own loops are short, but are not counted against the reach.
            Self::Snippet(_) if b.afford(b.len) < b.len => b.simple(),
            Self::Snippet(category) => {
                let snippet = b.draw(|fields| RecordedSnippet::decode(category, fields));
                let result = b.fresh(Num::Long, true);
                b.charge(b.len);
                let arguments = Num::ALL.map(|num| b.opaque(num));
                b.push(tree::Stmt::Snippet(
                    result,
                    snippet.into(),
                    arguments.into(),
                ));
                b.observe(result);
            }
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Idiom(idiom) => idiom.name(),
            Self::Snippet(category) => category.name(),
        }
    }
}

impl Unit {
    /// The kind of each record that is still in the tree.
    pub(crate) fn kinds(&self) -> Vec<Kind> {
        kinds_in(self.methods.values())
    }
}

fn kinds_in<'m>(methods: impl Iterator<Item = &'m tree::Method>) -> Vec<Kind> {
    let mut kinds = Vec::new();
    for method in methods {
        method.walk(|stmt| {
            if let tree::Stmt::Idiom(kind, _) = stmt {
                kinds.push(*kind);
            }
        });
    }
    kinds
}
