//! Features: what a run made a VM's compilers do, as counters that guide the search.
//!
//! Two hashes of a feature, which are the same in every process, choose its counter. That of its first
//! words chooses a [family](Search::FAMILY) of counters, and that of all its parts one in the family.

use jitfuzz_classgen::Search;
use serde::{Deserialize, Serialize};

/// There is room for this many families. The embedded VM has some 80.
const FAMILIES: usize = 128;

/// Something that a VM did, in a few words and small numbers.
///
/// The search gives each family about the same attention. Keep a family to a few hundred distinct
/// features, and leave out names and addresses, or every input will look new.
///
/// ```
/// use jitfuzz_oracle::Feature;
///
/// let rule = Feature::of("strength-reduction").word("idiv").magnitude(1024);
/// assert_ne!(rule, Feature::of("strength-reduction").word("ldiv").magnitude(1024));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Feature {
    /// FNV-1a hashes: of the words that name its family, and of all its parts so far.
    family: u64,
    whole: u64,
}

impl Feature {
    /// The start of a feature of this family.
    pub fn of(family: &str) -> Self {
        let empty = Self {
            family: 0,
            whole: 0xcbf2_9ce4_8422_2325,
        };
        empty.word(family).into_family()
    }

    /// Makes all of its parts so far the name of its family.
    pub(crate) fn into_family(self) -> Self {
        Self {
            family: self.whole,
            ..self
        }
    }

    /// Adds a small number.
    pub fn number(self, number: u8) -> Self {
        Self {
            whole: (self.whole ^ u64::from(number)).wrapping_mul(0x100_0000_01b3),
            ..self
        }
    }

    /// Adds a word.
    pub fn word(self, word: &str) -> Self {
        word.bytes().fold(self, Self::number).number(0)
    }

    /// Adds a count, as 0, 1, 2 to 3, 4 to 7, 8 to 15, or more.
    pub fn magnitude(self, count: u64) -> Self {
        self.number((u64::BITS - count.leading_zeros()).min(5) as u8)
    }

    pub(crate) fn counter(self) -> usize {
        // The multiplication carries the last part, which FNV has hardly mixed, into the upper bits.
        let below = |hash: u64, count: usize| {
            (hash.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as usize % count
        };
        below(self.family, FAMILIES) * Search::FAMILY + below(self.whole, Search::FAMILY)
    }
}

/// Counters of what the runs of one input did. Each is 1 if its [`Feature`] was seen, and else 0.
#[derive(Clone)]
pub struct Guidance(Box<[u8; Guidance::COUNTERS]>);

impl Default for Guidance {
    fn default() -> Self {
        Self(Box::new([0; Self::COUNTERS]))
    }
}

impl Guidance {
    /// How many counters there are.
    pub const COUNTERS: usize = FAMILIES * Search::FAMILY;

    /// The counters.
    pub fn counters(&self) -> &[u8] {
        &self.0[..]
    }

    pub(crate) fn clear(&mut self) {
        self.0.fill(0);
    }

    pub(crate) fn extend(&mut self, features: impl IntoIterator<Item = Feature>) {
        for feature in features {
            self.0[feature.counter()] = 1;
        }
    }
}
