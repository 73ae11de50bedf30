//! The library's classes that the table names. A tree only passes their instances from entry to entry.

use std::sync::LazyLock;

use super::{lines, parse};
use crate::full::tree::{Class, Ty};
use crate::library::Requirement;
use crate::number::Prim;

/// A position in `rows/types.txt`. Stored inputs hold it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct LibraryType(u16);

struct Declaration {
    /// What rows call it: the simple name, and perhaps a tag, as in `IntVector~128`.
    spelling: String,
    descriptor: String,
    is_interface: bool,
    requirement: Requirement,
}

static DECLARATIONS: LazyLock<Vec<Declaration>> = LazyLock::new(|| {
    let declare = |row: lines::Row| {
        let words: Vec<_> = row.text.split_whitespace().collect();
        let (spelling, descriptor) = match words[..] {
            ["array", spelling, descriptor] => (spelling, descriptor.into()),
            ["class" | "interface", tagged] => (
                tagged.rsplit(['/', '$']).next().unwrap_or(tagged),
                format!("L{};", untagged(tagged)),
            ),
            _ => panic!("`{}` declares no type", row.text),
        };
        Declaration {
            spelling: spelling.into(),
            descriptor,
            is_interface: words[0] == "interface",
            requirement: parse::traits(&row.traits).requirement,
        }
    };
    lines::rows(include_str!("rows/types.txt"))
        .into_iter()
        .map(declare)
        .collect()
});

fn untagged(name: &str) -> &str {
    name.split('~').next().unwrap_or(name)
}

impl LibraryType {
    /// Ids past the last are reserved, and wrap around.
    pub(crate) fn with_id(id: u64) -> Self {
        Self((id % DECLARATIONS.len() as u64) as u16)
    }

    pub(crate) fn id(self) -> u64 {
        self.0.into()
    }

    fn declaration(self) -> &'static Declaration {
        &DECLARATIONS[usize::from(self.0)]
    }

    pub(crate) fn descriptor(self) -> &'static str {
        &self.declaration().descriptor
    }

    /// Its name in a class file: the internal name, or the descriptor of an array.
    pub(crate) fn class(self) -> &'static str {
        let descriptor = self.descriptor();
        descriptor
            .strip_prefix('L')
            .map_or(descriptor, |name| name.trim_end_matches(';'))
    }

    /// Its name in Java source.
    pub(crate) fn simple_name(self) -> &'static str {
        untagged(&self.declaration().spelling)
    }

    pub(super) fn is_interface(self) -> bool {
        self.declaration().is_interface
    }

    pub(crate) fn requirement(self) -> Requirement {
        self.declaration().requirement
    }
}

/// The type that a row spells so.
pub(super) fn named(spelling: &str) -> Option<Ty> {
    use Class::*;
    const CLASSES: [(&str, Class); 13] = [
        ("A", A),
        ("B", B),
        ("C", C),
        ("D", D),
        ("E", E),
        ("I", I),
        ("J", J),
        ("K", K),
        ("Object", Object),
        ("String", String),
        ("StringBuilder", StringBuilder),
        ("Integer", Integer),
        ("Long", Long),
    ];
    if let Some(position) = DECLARATIONS.iter().position(|it| it.spelling == spelling) {
        return Some(Ty::Library(LibraryType(position as u16)));
    }
    let element = spelling.trim_end_matches("[]");
    let prim = Prim::ALL.into_iter().find(|prim| prim.name() == element);
    let class = CLASSES
        .iter()
        .find(|(name, _)| *name == element)
        .map(|&(_, class)| class);
    match (&spelling[element.len()..], prim, class) {
        ("", Some(prim), _) => Some(Ty::Prim(prim)),
        ("[]", Some(prim), _) => Some(Ty::Array(prim)),
        ("[][]", Some(prim), _) => Some(Ty::Matrix(prim)),
        ("", _, Some(class)) => Some(Ty::Object(class)),
        ("[]", _, Some(class)) => Some(Ty::Objects(class)),
        _ => (spelling == "void").then_some(Ty::Void),
    }
}
