//! The header: choices about the whole program. The bytes that change most come first, since libFuzzer starts with four.
//!
//! | bytes | meaning |
//! |---|---|
//! | 0 | bits 0-2: shape; bits 3-4: class version; bits 5-6: rounds |
//! | 1-2 | seed of the records that a short input lacks |
//! | 3 | seed of the arguments that no record gives |
//! | 4-19 | tuning, for the VM under test |
//! | 20 | number of argument tuples |
//! | 21-24 | full shape: seed of its pools |
//! | 25-28 | full shape: features switched off |
//! | 29 | full shape: length of its arrays; version 4 of the tree format: its [`Conventions`] |
//! | 30-37 | the magic of the tree format, which ends in its version; in the record format anything else |
//! | 38-47 | tree format: more tuning, which draws the modes |
//!
//! The tree format takes only the class version, the tuning, the pools and the features from bytes 0-29.

use super::Stream;
use crate::{CONFIG, ClassVersion, Shape};

pub(crate) const HEADER_LEN: usize = 48;

const SHAPE_BITS: u8 = 0b111;
const VERSION_BITS: u8 = 0b11 << 3;
const TUNING: std::ops::Range<usize> = 4..20;
const POOL_SEED: usize = 21;
const SWITCHED_OFF: usize = 25;
const ARRAY_LEN: usize = 29;
const CONVENTIONS: usize = 29;
const SPARE: usize = 30;
const MAGIC: std::ops::Range<usize> = 30..38;
const MODE_TUNING: std::ops::Range<usize> = 38..48;

/// A version of the tree format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TreeFormat {
    /// Its programs have only the standard classes. It is only read.
    Standard,
    /// It adds declarations of classes, directives for methods, and more loop headers.
    Declaring,
}

/// That of an input which is fitted to a compiler. It is [`TreeFormat::Declaring`] with [`Conventions`].
const FITTED_MAGIC: &[u8; 8] = b"\x89JITree4";

/// How a sketch becomes a program, for a compiler that takes only a [`Subset`](crate::Subset).
#[derive(Clone, Copy, Default)]
pub(crate) struct Conventions {
    /// Whether `t` returns what it observes, and leaves the hashing to its caller.
    pub(crate) hashes_outside: bool,
    /// Whether each variable has a local slot of its own.
    pub(crate) keeps_slots: bool,
}

impl TreeFormat {
    fn magic(self) -> &'static [u8; 8] {
        match self {
            Self::Standard => b"\x89JITree2",
            Self::Declaring => b"\x89JITree3",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Header(pub(crate) [u8; HEADER_LEN]);

impl Header {
    /// Makes a header of random bytes. Half of the tuning stays at its default, so that usual settings are common.
    pub(crate) fn from_noise(noise: [u8; HEADER_LEN], shape: Shape) -> Self {
        let mut bytes = noise;
        bytes[0] &= !SHAPE_BITS;
        bytes[0] |= match shape {
            Shape::Classic => 0,
            Shape::Full => 1,
        };
        let mut coins: [u8; 16] = std::array::from_fn(|index| noise[ARRAY_LEN + index]);
        // Each coin decides whether one tuning byte is kept, so it must decide nothing else. In a
        // full program the first of these bytes is the array length, so another takes its place.
        if shape == Shape::Full {
            coins[0] = noise[HEADER_LEN - 1];
        }
        for (byte, coin) in bytes[TUNING].iter_mut().zip(coins) {
            *byte *= coin & 1;
        }
        match shape {
            Shape::Classic => bytes[ARRAY_LEN..].fill(0),
            Shape::Full => {
                // Each feature is off in one program of four. The bits that no feature has yet stay clear.
                bytes[SWITCHED_OFF] &= noise[SWITCHED_OFF + 1];
                bytes[SWITCHED_OFF + 1..ARRAY_LEN].fill(0);
                bytes[SPARE..].fill(0);
            }
        }
        Self(bytes)
    }

    /// The header of a tree input with the same choices.
    pub(crate) fn for_tree(mut self) -> Self {
        if !self.is_fitted() {
            self.0[MAGIC].copy_from_slice(TreeFormat::Declaring.magic());
        }
        self
    }

    fn is_fitted(&self) -> bool {
        self.0[MAGIC] == *FITTED_MAGIC
    }

    pub(crate) fn conventions(&self) -> Conventions {
        let has = |bit: u8| self.is_fitted() && self.0[CONVENTIONS] & bit != 0;
        Conventions {
            hashes_outside: has(1),
            keeps_slots: has(2),
        }
    }

    pub(crate) fn set_conventions(&mut self, it: Conventions) {
        self.0[MAGIC].copy_from_slice(FITTED_MAGIC);
        self.0[CONVENTIONS] = u8::from(it.hashes_outside) | u8::from(it.keeps_slots) << 1;
    }

    /// `None` in the record format.
    pub(crate) fn tree_format(&self) -> Option<TreeFormat> {
        [TreeFormat::Declaring, TreeFormat::Standard]
            .into_iter()
            .find(|it| self.0[MAGIC] == *it.magic() || self.is_fitted())
    }

    pub(crate) fn set_class_version(&mut self, version: ClassVersion) {
        match version {
            ClassVersion::V49 => self.0[0] |= VERSION_BITS,
            ClassVersion::V52 => self.0[0] &= !VERSION_BITS,
        }
    }

    pub(crate) fn mode_tuning(&self) -> [u8; 10] {
        std::array::from_fn(|index| self.0[MODE_TUNING.start + index])
    }

    pub(crate) fn redraw_mode_tuning(&mut self, stream: &mut Stream) {
        self.0[MODE_TUNING].copy_from_slice(&stream.bytes::<10>());
    }

    /// Gives each byte of the tuning, with a chance of one in `odds`, a new value or the default.
    pub(crate) fn redraw_tuning(&mut self, odds: usize, stream: &mut Stream) {
        for byte in &mut self.0[TUNING] {
            if stream.one_in(odds) {
                *byte = if stream.one_in(2) { 0 } else { stream.byte() };
            }
        }
    }

    /// Draws new pools, which also decide what the shared arrays hold.
    pub(crate) fn redraw_pools(&mut self, stream: &mut Stream) {
        self.0[POOL_SEED..SWITCHED_OFF].copy_from_slice(&stream.bytes::<4>());
        self.0[SWITCHED_OFF] = stream.byte() & stream.byte();
    }

    /// Leaves no feature switched off.
    pub(crate) fn switch_all_on(&mut self) {
        self.0[SWITCHED_OFF..ARRAY_LEN].fill(0);
    }

    pub(crate) fn shape(&self) -> Shape {
        if self.0[0] & SHAPE_BITS == 0 {
            Shape::Classic
        } else {
            Shape::Full
        }
    }

    pub(crate) fn class_version(&self) -> ClassVersion {
        if self.0[0] & VERSION_BITS == VERSION_BITS {
            ClassVersion::V49
        } else {
            ClassVersion::V52
        }
    }

    pub(crate) fn rounds(&self) -> u32 {
        (CONFIG.fuzz_rounds.start() + u32::from(self.0[0] >> 5 & 3)).min(*CONFIG.fuzz_rounds.end())
    }

    pub(crate) fn filler_seed(&self) -> u64 {
        u16::from_le_bytes([self.0[1], self.0[2]]).into()
    }

    pub(crate) fn argument_seed(&self) -> u64 {
        self.0[3].into()
    }

    pub(crate) fn tuning(&self) -> [u8; 16] {
        std::array::from_fn(|index| self.0[TUNING.start + index])
    }

    pub(crate) fn pool_seed(&self) -> u64 {
        self.word(POOL_SEED).into()
    }

    pub(crate) fn switched_off(&self) -> u32 {
        self.word(SWITCHED_OFF)
    }

    pub(crate) fn array_len(&self) -> i32 {
        CONFIG.array_lens[usize::from(self.0[ARRAY_LEN]) % CONFIG.array_lens.len()]
    }

    fn word(&self, start: usize) -> u32 {
        u32::from_le_bytes(std::array::from_fn(|index| self.0[start + index]))
    }

    pub(crate) fn input_count(&self) -> usize {
        CONFIG.inputs.start() + usize::from(self.0[20]) % CONFIG.inputs.count()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn every_byte_of_the_tuning_meets_every_array_length() {
        let mut stream = Stream::new(1);
        let headers: Vec<_> = (0..2000)
            .map(|_| Header::from_noise(stream.bytes(), Shape::Full))
            .collect();
        for byte in 0..TUNING.len() {
            let tuned = headers.iter().filter(|header| header.tuning()[byte] != 0);
            let lengths: BTreeSet<_> = tuned.map(|header| header.array_len()).collect();
            assert_eq!(lengths, CONFIG.array_lens.into(), "byte {byte}");
        }
    }
}
