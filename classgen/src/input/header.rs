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
//! | 29-47 | spare |

use crate::{CONFIG, ClassVersion, Shape};

pub(crate) const HEADER_LEN: usize = 48;

const SHAPE_BITS: u8 = 0b111;
const VERSION_BITS: u8 = 0b11 << 3;
const TUNING: std::ops::Range<usize> = 4..20;
const SPARE: std::ops::RangeFrom<usize> = 29..;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Header(pub(crate) [u8; HEADER_LEN]);

impl Header {
    /// Makes a header of random bytes. Half of the tuning stays at its default, so that usual settings are common.
    pub(crate) fn from_noise(noise: [u8; HEADER_LEN], shape: Shape) -> Self {
        let mut bytes = noise;
        bytes[0] &= !SHAPE_BITS;
        bytes[0] |= match shape {
            Shape::Classic => 0,
        };
        for (byte, coin) in bytes[TUNING].iter_mut().zip(&noise[SPARE]) {
            *byte *= coin & 1;
        }
        bytes[SPARE].fill(0);
        Self(bytes)
    }

    pub(crate) fn shape(&self) -> Shape {
        Shape::Classic
    }

    pub(crate) fn class_version(&self) -> ClassVersion {
        if self.0[0] & VERSION_BITS == VERSION_BITS { ClassVersion::V49 } else { ClassVersion::V52 }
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

    pub(crate) fn input_count(&self) -> usize {
        CONFIG.inputs.start() + usize::from(self.0[20]) % CONFIG.inputs.count()
    }
}
