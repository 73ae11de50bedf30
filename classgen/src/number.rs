//! The four numeric types of the JVM, their values, and the frozen pools of edge values.

use std::fmt;

use jitfuzz_classfile::Opcode::{self, *};

use crate::CONFIG;
use crate::asm::Type;
use crate::input::{Fields, Stream};

/// The JVM's canonical NaNs. Rust does not fix the bits of its own.
const FLOAT_NAN: f32 = f32::from_bits(0x7fc0_0000);
const DOUBLE_NAN: f64 = f64::from_bits(0x7ff8 << 48);

/// A type that the JVM computes with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Num {
    Int,
    Long,
    Float,
    Double,
}

impl Num {
    pub(crate) const ALL: [Self; 4] = [Self::Int, Self::Long, Self::Float, Self::Double];
    pub(crate) const INTEGRAL: [Self; 2] = [Self::Int, Self::Long];
    pub(crate) const FLOATING: [Self; 2] = [Self::Float, Self::Double];

    /// Chooses among options listed for int, long, float and double.
    pub(crate) fn select<T: Copy>(self, options: [T; 4]) -> T {
        options[self as usize]
    }

    /// This type's member of the family of opcodes that starts with `int_form`. The JVM numbers them in this order.
    pub(crate) fn op(self, int_form: Opcode) -> Opcode {
        Opcode::from_byte(int_form as u8 + self as u8)
            .expect("the family has a member for this type")
    }

    pub(crate) fn is_integral(self) -> bool {
        matches!(self, Self::Int | Self::Long)
    }

    pub(crate) fn ty(self) -> Type<'static> {
        self.select([Type::Int, Type::Long, Type::Float, Type::Double])
    }

    pub(crate) fn name(self) -> &'static str {
        Prim::from(self).name()
    }

    /// The type of the same width on the other side of `floatToIntBits` and its kin.
    pub(crate) fn bit_twin(self) -> Self {
        self.select([Self::Float, Self::Double, Self::Int, Self::Long])
    }

    pub(crate) fn conversion_to(self, to: Self) -> Option<Opcode> {
        to.select(self.select([
            [None, Some(I2l), Some(I2f), Some(I2d)],
            [Some(L2i), None, Some(L2f), Some(L2d)],
            [Some(F2i), Some(F2l), None, Some(F2d)],
            [Some(D2i), Some(D2l), Some(D2f), None],
        ]))
    }
}

/// A primitive type of an array element or a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Prim {
    Int,
    Long,
    Float,
    Double,
    Byte,
    Char,
    Short,
    Boolean,
}

impl Prim {
    pub(crate) const ALL: [Self; 8] = [
        Self::Int,
        Self::Long,
        Self::Float,
        Self::Double,
        Self::Byte,
        Self::Char,
        Self::Short,
        Self::Boolean,
    ];

    pub(crate) fn from_letter(letter: char) -> Option<Self> {
        "IJFDBCSZ".find(letter).map(|index| Self::ALL[index])
    }

    pub(crate) fn name(self) -> &'static str {
        [
            "int", "long", "float", "double", "byte", "char", "short", "boolean",
        ][self as usize]
    }

    /// The instruction that narrows an int to it.
    pub(crate) fn narrowing(self) -> Option<Opcode> {
        [
            None,
            None,
            None,
            None,
            Some(I2b),
            Some(I2c),
            Some(I2s),
            None,
        ][self as usize]
    }

    pub(crate) fn matrix_descriptor(self) -> &'static str {
        ["[[I", "[[J", "[[F", "[[D", "[[B", "[[C", "[[S", "[[Z"][self as usize]
    }

    /// The type of its values on the operand stack.
    pub(crate) fn num(self) -> Num {
        Num::ALL.get(self as usize).copied().unwrap_or(Num::Int)
    }

    pub(crate) fn array_descriptor(self) -> &'static str {
        &self.matrix_descriptor()[1..]
    }

    pub(crate) fn load_op(self) -> Opcode {
        [
            Iaload, Laload, Faload, Daload, Baload, Caload, Saload, Baload,
        ][self as usize]
    }

    pub(crate) fn store_op(self) -> Opcode {
        [
            Iastore, Lastore, Fastore, Dastore, Bastore, Castore, Sastore, Bastore,
        ][self as usize]
    }
}

impl From<Num> for Prim {
    fn from(num: Num) -> Self {
        num.select([Self::Int, Self::Long, Self::Float, Self::Double])
    }
}

/// A numeric constant. Floats are kept as bits, so that NaN payloads survive and equality is exact.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Number {
    pub(crate) num: Num,
    bits: i64,
}

#[rustfmt::skip]
const INTS: [i32; 54] = [
    0, 1, -1, i32::MIN, i32::MAX, 2, -2, 3, 0, -1, i32::MIN, 4, 5, 7, -7, 8, 10, 15, 16, 31, 32, 33, 63, 64, 100, 127,
    128, -128, -129, 255, 256, 1000, 32767, 32768, -32768, -32769, 65535, 65536, 46341, 1 << 24, (1 << 24) + 1,
    1 << 30, -(1 << 30), i32::MIN + 1, i32::MAX - 1, i32::MAX - 2, i32::MAX, 0x5555_5555, -0x5555_5556, 0x00ff_00ff,
    -256, -65536, 1_000_000_007, 6,
];

#[rustfmt::skip]
const LONGS: [i64; 36] = [
    0, 1, -1, i64::MIN, i64::MAX, 2, -2, 3, 0, -1, i64::MIN, 7, 10, 32, 63, 64, 255, -128, 65535, (1 << 31) - 1,
    1 << 31, -(1 << 31), -(1 << 31) - 1, (1 << 32) - 1, 1 << 32, (1 << 32) + 1, -(1 << 32), 1 << 53, (1 << 53) + 1,
    1 << 62, i64::MIN + 1, i64::MAX - 1, 0x5555_5555_5555_5555, 0x0123_4567_89ab_cdef, 1_000_000_000_039,
    // Rounds differently to float when it goes through double first.
    (1 << 60) + (1 << 36) + 1,
];

#[rustfmt::skip]
const FLOATS: [f32; 36] = [
    0.0, 1.0, -1.0, -0.0, FLOAT_NAN, f32::INFINITY, f32::NEG_INFINITY, 2.0, 0.5, -0.5, 1.5, -2.5, 0.1, 3.0, f32::MAX,
    f32::MIN, f32::MIN_POSITIVE, f32::from_bits(1), f32::from_bits(0x8000_0001), f32::from_bits(0x007f_ffff),
    f32::from_bits(0x7fa0_0001), f32::from_bits(0xffc1_2345), 2_147_483_648.0, 2_147_483_520.0, -2_147_483_648.0,
    -2_147_483_904.0, i64::MAX as f32, i64::MIN as f32, f32::from_bits(0x5eff_ffff), 16_777_216.0, 1e8, -1e8,
    0.999_999_94, 1e-20, 255.5, -0.0,
];

#[rustfmt::skip]
const DOUBLES: [f64; 36] = [
    0.0, 1.0, -1.0, -0.0, DOUBLE_NAN, f64::INFINITY, f64::NEG_INFINITY, 2.0, 0.5, -0.5, 1.5, -2.5, 0.1, 3.0, f64::MAX,
    f64::MIN, f64::MIN_POSITIVE, f64::from_bits(1), f64::from_bits(1 << 63 | 1), f64::from_bits((1 << 52) - 1),
    f64::from_bits(0x7ff4_0000_0000_0001), f64::from_bits(0xfff8_0000_1234_5678), 2_147_483_648.0, 2_147_483_647.5,
    -2_147_483_648.5, -2_147_483_649.0, i64::MAX as f64, i64::MIN as f64, f64::from_bits(0x43df_ffff_ffff_ffff),
    9_007_199_254_740_992.0, 1e16, -1e16, 0.499_999_999_999_999_94, 1e-46, 3.5e38, -0.0,
];

impl Number {
    /// The value whose representation is the low bits of `bits`.
    pub(crate) fn from_bits(num: Num, bits: i64) -> Self {
        Self {
            num,
            bits: num.select([bits as i32 as i64, bits, bits as i32 as i64, bits]),
        }
    }

    pub(crate) fn int(value: i32) -> Self {
        Self::from_bits(Num::Int, value.into())
    }

    /// `value` as a `num`, wrapped or rounded as a Java cast would.
    pub(crate) fn whole(num: Num, value: i64) -> Self {
        if num.is_integral() {
            Self::from_bits(num, value)
        } else {
            Self::real(num, value as f64)
        }
    }

    /// `value` as a `num`, truncated or rounded as a Java cast would.
    pub(crate) fn real(num: Num, value: f64) -> Self {
        // A cast may give any NaN, and a seed must give the same bytes on every host.
        let (float, double) = if value.is_nan() {
            (FLOAT_NAN, DOUBLE_NAN)
        } else {
            (value as f32, value)
        };
        let [float, double] = [float.to_bits().into(), double.to_bits() as i64];
        Self::from_bits(
            num,
            num.select([(value as i32).into(), value as i64, float, double]),
        )
    }

    /// The least int or long, or negative infinity.
    pub(crate) fn min(num: Num) -> Self {
        Self::real(num, f64::NEG_INFINITY)
    }

    /// The greatest int or long, or infinity.
    pub(crate) fn max(num: Num) -> Self {
        Self::real(num, f64::INFINITY)
    }

    /// Its representation, sign-extended. For an int or a long that is its value.
    pub(crate) fn bits(self) -> i64 {
        self.bits
    }

    /// An entry of the edge pool, or for the highest indexes the bit pattern `raw`.
    pub(crate) fn edge_or_raw(num: Num, index: u8, raw: i64) -> Self {
        if index >= CONFIG.first_raw_index {
            return Self::from_bits(num, raw);
        }
        let index = usize::from(index);
        let bits = match num {
            Num::Int => INTS[index % INTS.len()].into(),
            Num::Long => LONGS[index % LONGS.len()],
            Num::Float => FLOATS[index % FLOATS.len()].to_bits().into(),
            Num::Double => DOUBLES[index % DOUBLES.len()].to_bits() as i64,
        };
        Self::from_bits(num, bits)
    }

    /// Reads two bytes: mostly an edge value, sometimes scrambled bits.
    pub(crate) fn decode(num: Num, fields: &mut Fields) -> Self {
        let bytes = fields.bytes();
        Self::edge_or_raw(
            num,
            bytes[0],
            Stream::new(u16::from_le_bytes(bytes).into()).word() as i64,
        )
    }
}

/// As Java source would spell it, and exactly: a NaN shows its bits.
impl fmt::Debug for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let float = f32::from_bits(self.bits as u32);
        let double = f64::from_bits(self.bits as u64);
        match self.num {
            Num::Int => write!(f, "{}", self.bits),
            Num::Long => write!(f, "{}L", self.bits),
            Num::Float if float.is_finite() => write!(f, "{float:?}f"),
            Num::Double if double.is_finite() => write!(f, "{double:?}"),
            Num::Float if float.is_nan() => {
                write!(f, "Float.intBitsToFloat({:#x})", self.bits as u32)
            }
            Num::Double if double.is_nan() => {
                write!(f, "Double.longBitsToDouble({:#x}L)", self.bits)
            }
            Num::Float | Num::Double => {
                let class = if self.num == Num::Float {
                    "Float"
                } else {
                    "Double"
                };
                write!(
                    f,
                    "{class}.{}_INFINITY",
                    if self.bits < 0 {
                        "NEGATIVE"
                    } else {
                        "POSITIVE"
                    }
                )
            }
        }
    }
}
