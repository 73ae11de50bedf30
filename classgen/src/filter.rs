//! Filters, which narrow generation to a few opcodes or idioms: for work on one instruction or one pass.

use std::fmt;
use std::str::FromStr;

use jitfuzz_classfile::Opcode;

use crate::full::{Idiom, Kind};
use crate::{ClassVersion, Subset, UnknownName};

/// What programs may be made of, beyond their scaffolding. The default allows everything.
///
/// A filter that narrows anything gives programs of the full shape, whichever was asked for.
///
/// ```
/// use jitfuzz_classgen::{Filter, Program};
///
/// let mut filter = Filter::default();
/// filter.opcodes = Some("ineg, ishl".parse()?);
/// assert!(Program::from_bytes_within(b"any bytes", &filter).build().is_ok());
///
/// let error = "inge".parse::<jitfuzz_classgen::OpcodeSet>().unwrap_err();
/// assert_eq!(error.to_string(), "unknown opcode `inge`: expected a mnemonic, such as `ineg`");
/// # Ok::<(), jitfuzz_classgen::UnknownName>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Filter {
    /// Programs are made of the least code that holds these opcodes, and free expressions use no other operators.
    pub opcodes: Option<OpcodeSet>,
    /// Programs are made of these idioms and classic categories.
    pub kinds: Option<KindSet>,
    /// The test of each program is fitted to this.
    pub subset: Subset,
}

impl Filter {
    /// Whether it narrows anything.
    pub fn narrows(&self) -> bool {
        *self != Self::default()
    }

    /// Whether it says which generators are drawn.
    pub(crate) fn names_generators(&self) -> bool {
        self.opcodes.is_some() || self.kinds.is_some()
    }

    /// This filter, with each part that it leaves open taken from another.
    pub fn or(self, other: &Self) -> Self {
        Self {
            opcodes: self.opcodes.or(other.opcodes),
            kinds: self.kinds.or(other.kinds),
            subset: self.subset.and(other.subset),
        }
    }

    pub(crate) fn allowed_kinds(&self) -> Option<Vec<Kind>> {
        let named = self.kinds.into_iter().flat_map(KindSet::iter);
        self.names_generators().then(|| {
            named
                .chain(self.opcodes.map(|_| Kind::Idiom(Idiom::Opcodes)))
                .collect()
        })
    }

    /// The version that was asked for, unless the opcodes exist only in the other.
    pub(crate) fn class_version(&self, asked: ClassVersion) -> ClassVersion {
        let allows = |ops: &[Opcode]| {
            self.opcodes
                .is_some_and(|set| set.iter().any(|op| ops.contains(&op)))
        };
        match (
            allows(&[Opcode::Jsr, Opcode::JsrW, Opcode::Ret]),
            allows(&[Opcode::Invokedynamic]),
        ) {
            (true, false) => ClassVersion::V49,
            (false, true) => ClassVersion::V52,
            _ => asked,
        }
    }
}

/// One or more opcodes. It parses from mnemonics in any letter case, between commas or spaces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OpcodeSet([u128; 2]);

impl OpcodeSet {
    /// Its opcodes, in the order of their encoding.
    pub fn iter(self) -> impl Iterator<Item = Opcode> {
        Opcode::ALL
            .into_iter()
            .filter(move |&op| self.0[op as usize / 128] >> (op as u8 % 128) & 1 == 1)
    }
}

impl FromStr for OpcodeSet {
    type Err = UnknownName;

    fn from_str(list: &str) -> Result<Self, UnknownName> {
        let mut bits = [0; 2];
        for index in positions(list, &Opcode::ALL.map(Opcode::mnemonic), "opcode", |near| {
            format!("a mnemonic, such as `{near}`")
        })? {
            bits[index / 128] |= 1 << (index % 128);
        }
        Ok(Self(bits))
    }
}

impl fmt::Display for OpcodeSet {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(
            &self
                .iter()
                .map(Opcode::mnemonic)
                .collect::<Vec<_>>()
                .join(","),
        )
    }
}

/// One or more idioms and classic categories. It parses from their names in any letter case, between commas or spaces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KindSet(u128);

impl KindSet {
    /// The name of every idiom, and then of every classic category.
    pub fn names() -> impl Iterator<Item = &'static str> {
        Kind::all().map(Kind::name)
    }

    fn iter(self) -> impl Iterator<Item = Kind> {
        Kind::all().filter(move |kind| self.0 >> kind.index() & 1 == 1)
    }
}

impl FromStr for KindSet {
    type Err = UnknownName;

    fn from_str(list: &str) -> Result<Self, UnknownName> {
        let names: Vec<_> = Self::names().collect();
        let positions = positions(list, &names, "kind", |near| {
            format!("`{near}`, or another of {}", names.join(", "))
        })?;
        Ok(Self(
            positions
                .into_iter()
                .fold(0, |bits, index| bits | 1 << index),
        ))
    }
}

impl fmt::Display for KindSet {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(&self.iter().map(Kind::name).collect::<Vec<_>>().join(","))
    }
}

/// Where each name of a list is among `known`. `expected` words the error from the nearest known name.
fn positions(
    list: &str,
    known: &[&str],
    what: &'static str,
    expected: impl Fn(&str) -> String,
) -> Result<Vec<usize>, UnknownName> {
    let position = |name: &str| {
        let lower = name.to_ascii_lowercase();
        known.iter().position(|it| *it == lower).ok_or_else(|| {
            let nearest = known
                .iter()
                .min_by_key(|it| strsim::damerau_levenshtein(it, &lower));
            UnknownName::new(what, name, expected(nearest.unwrap_or(&"")))
        })
    };
    let names: Vec<_> = list
        .split(|it: char| it == ',' || it.is_whitespace())
        .filter(|it| !it.is_empty())
        .collect();
    if names.is_empty() {
        Ok(vec![position(list)?])
    } else {
        names.into_iter().map(position).collect()
    }
}
