//! The table of library methods. Each *entry* is a small expression of calls, with typed *holes*
//! for its operands. A tree names an entry by [`Op::Entry`], which [`expand`] turns into plain calls
//! just before the tree is lowered or printed.
//!
//! Whatever fills its holes, an entry is safe and prints the same on every JVM: it checks its own
//! unsafe accesses, gives no array that could outgrow the shared ones, and shows of a result only
//! what is specified. So neither a mutator nor the shrinker has a rule to know.
//!
//! The entries are text, in `rows/`. [`lines`] explains the macros, and [`parse`] the expressions.

mod expand;
mod lines;
mod parse;
#[cfg(test)]
mod tests;
mod types;

use std::fmt;
use std::sync::OnceLock;

pub(crate) use types::LibraryType;

use super::tree::{Block, Expr, Op, Term, Ty, Var};
use crate::library::Requirement;
use crate::{ClassVersion, Library};

/// One file of entries. Each has a maker and an observer of every type that it names.
///
/// Stored inputs depend on the order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Topic {
    Numbers,
    Strings,
    Arrays,
    Objects,
    Memory,
    Handles,
    Digests,
    Vectors,
}

/// The low bits of an entry's id are its topic, so that an input makes only its own topics be read.
const TOPIC_BITS: u32 = 4;

impl Topic {
    pub(crate) const ALL: [Self; 8] = {
        use Topic::*;
        [
            Numbers, Strings, Arrays, Objects, Memory, Handles, Digests, Vectors,
        ]
    };

    /// Its entries. Those of one family are neighbours.
    pub(crate) fn entries(self) -> &'static [Entry] {
        static ENTRIES: [OnceLock<Vec<Entry>>; Topic::ALL.len()] =
            [const { OnceLock::new() }; Topic::ALL.len()];
        ENTRIES[self as usize].get_or_init(|| parse::entries(self, self.text()))
    }

    fn text(self) -> &'static str {
        match self {
            Self::Numbers => include_str!("rows/numbers.txt"),
            Self::Strings => include_str!("rows/strings.txt"),
            Self::Arrays => include_str!("rows/arrays.txt"),
            Self::Objects => include_str!("rows/objects.txt"),
            Self::Memory => include_str!("rows/memory.txt"),
            Self::Handles => include_str!("rows/handles.txt"),
            Self::Digests => include_str!("rows/digests.txt"),
            Self::Vectors => include_str!("rows/vectors.txt"),
        }
    }

    /// Whether a library has any of its entries.
    pub(crate) fn is_in(self, library: Library) -> bool {
        match self {
            Self::Numbers | Self::Strings | Self::Arrays | Self::Objects => true,
            Self::Memory | Self::Handles | Self::Digests => library.has(Requirement::BASE),
            Self::Vectors => library.has(Requirement::VECTORS),
        }
    }
}

pub(crate) struct Entry {
    /// A hash of its text, above its topic. Stored inputs hold it, so a row may move but not change.
    pub(crate) id: u32,
    pub(crate) topic: Topic,
    /// Entries that differ only in their types share it, and together are drawn as often as one.
    pub(crate) family: usize,
    pub(crate) holes: Vec<Hole>,
    /// As it is declared, so it may be narrow.
    pub(crate) result: Ty,
    pub(crate) traits: Traits,
    /// What comes before the value. Hole `n` is variable `n` here.
    steps: Block,
    value: Expr,
}

/// What a row says of itself, after a `|` or in the heading of its section.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Traits {
    pub(crate) requirement: Requirement,
    /// `cost=N`: about how many statements it is worth. One that takes an array or a string costs
    /// a pass over that too.
    pub(crate) cost: i32,
    /// `throws`: it may throw, even if all its holes are numbers.
    pub(crate) throws: bool,
    /// `checked`: javac wants its exceptions caught.
    is_checked: bool,
    /// `sign`: only the sign of its result is specified.
    pub(crate) gives_only_sign: bool,
    /// `observes`: its result tells all about its first operand.
    pub(crate) observes: bool,
    /// `name=N`: what an idiom that wants just this entry calls it.
    name: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Hole {
    /// As it is declared, so it may be narrow.
    pub(crate) ty: Ty,
    pub(crate) hint: Option<Hint>,
}

/// What an operand should mostly be, so that the call does its work and does not just throw.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Hint {
    /// `index WIDTH SCALE`: where `width` units start in a shared array of `scale` units an element.
    Index { width: i32, scale: i32 },
    /// `start`: in the first half of a shared array. It suits a count too.
    Start,
    /// `end`: in the second half, or just past it.
    End,
    /// `below N`
    Below(i32),
    /// `shift`: a shift count.
    Shift,
    /// `letter`: a character that texts are likely to hold.
    Letter,
}

/// A `static final` field of the main class. A compiler folds a handle only if it is in one.
pub(crate) struct Constant {
    pub(crate) name: &'static str,
    pub(crate) ty: Ty,
    /// It has no holes.
    recipe: Entry,
}

impl Entry {
    /// The entry of a stored id. An id that names none is reserved.
    pub(crate) fn with_id(id: u64) -> Option<&'static Self> {
        let id = u32::try_from(id).ok().filter(|id| id >> 31 == 1)?;
        let topic = Topic::ALL.get((id % (1 << TOPIC_BITS)) as usize)?;
        topic.entries().iter().find(|entry| entry.id == id)
    }

    /// An entry about numbers, by the name in its row.
    pub(crate) fn named(name: &str) -> &'static Self {
        let mut entries = Topic::Numbers.entries().iter();
        entries
            .find(|entry| entry.traits.name == Some(name))
            .expect("the table has a row of that name")
    }

    /// The call. Numbers are converted to the types of the holes.
    pub(crate) fn of(&'static self, operands: impl IntoIterator<Item = Expr>) -> Expr {
        let fit = |(operand, hole): (Expr, &Hole)| match hole.ty.num() {
            Some(num) => operand.to(num),
            None => operand.upcast(hole.ty),
        };
        let operands: Vec<_> = operands.into_iter().zip(&self.holes).map(fit).collect();
        Expr::new(Op::Entry(self), self.result.widened(), operands)
    }

    /// Whether all its operands are numbers.
    pub(crate) fn takes_numbers(&self) -> bool {
        self.holes.iter().all(|hole| hole.ty.num().is_some())
    }

    pub(crate) fn may_throw(&self) -> bool {
        self.traits.throws || !self.takes_numbers()
    }

    /// What a call costs, in statements, where arrays have this length.
    pub(crate) fn work(&self, len: i32) -> i32 {
        const ELEMENTS_PER_STATEMENT: i32 = 8;
        let is_bulk = matches!(self.topic, Topic::Strings | Topic::Arrays | Topic::Digests);
        self.traits.cost
            * if is_bulk {
                1 + len / ELEMENTS_PER_STATEMENT
            } else {
                1
            }
    }

    /// Whether a class of this version may hold it. The larger library needs instructions, or a
    /// version, that a class without stack maps cannot have.
    pub(crate) fn suits(&self, version: ClassVersion) -> bool {
        version == ClassVersion::V52 || Library::default().has(self.traits.requirement)
    }

    /// Whether another takes and gives the same types.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        let types = |entry: &'_ Self| entry.holes.iter().map(|hole| hole.ty).collect::<Vec<_>>();
        self.result == other.result && types(self) == types(other)
    }

    fn variables(&self) -> impl Iterator<Item = Var> {
        (0..)
            .zip(&self.holes)
            .map(|(index, hole)| parse::variable(index, hole.ty))
    }
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl fmt::Debug for Entry {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:?} {:#x}", self.topic, self.id)
    }
}

impl PartialEq for Constant {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl fmt::Debug for Constant {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name)
    }
}
