//! Constants, arithmetic, conversions and comparisons.
//!
//! Integers are computed exactly in a wider type, and wrap when the result is pushed.

use super::narrow;
use crate::runtime::{Flow, Runtime};
use jitfuzz_classfile::Kind;
use jitfuzz_classfile::Opcode::{self, *};
use jitfuzz_jit::{FailedCheck, Storage, planted};

/// An operand or a result. Every `float` is exactly a `double`, but stays apart for its own rounding.
#[derive(Clone, Copy)]
enum Number {
    Whole(i128),
    Float(f32),
    Double(f64),
}

use Number::{Double, Float, Whole};

impl Number {
    #[inline(always)]
    fn pop(runtime: &mut Runtime, kind: Kind) -> Self {
        match (kind, runtime.stack.pop(kind)) {
            (Kind::Int, bits) => Whole((bits as i32).into()),
            (Kind::Float, bits) => Float(f32::from_bits(bits as u32)),
            (Kind::Double, bits) => Double(f64::from_bits(bits)),
            (_, bits) => Whole((bits as i64).into()),
        }
    }

    fn bits(self) -> u64 {
        match self {
            Whole(value) => value as u64,
            Float(value) => value.to_bits().into(),
            Double(value) => value.to_bits(),
        }
    }
}

fn width(kind: Kind) -> u32 {
    32 * u32::from(kind.slots())
}

pub(super) fn unary(runtime: &mut Runtime, opcode: Opcode, operand: Kind, kind: Kind) {
    let result = of_one(opcode, Number::pop(runtime, operand), width(kind));
    runtime.stack.push(kind, result.bits());
}

#[inline(always)]
pub(super) fn binary(
    runtime: &mut Runtime,
    opcode: Opcode,
    [left, right]: [Kind; 2],
    kind: Kind,
) -> Flow {
    let result = match (Number::pop(runtime, right), Number::pop(runtime, left)) {
        (Whole(0), _) if matches!(opcode, Idiv | Irem | Ldiv | Lrem) => {
            return Err(runtime.throw(FailedCheck::DivideByZero));
        }
        (Whole(y), Whole(x)) => {
            let mut result = whole(opcode, x, y, width(kind));
            if planted!(runtime.options.compile.plant, DecodedIushrSigned) && opcode == Iushr {
                result = whole(Ishr, x, y, width(kind));
            }
            Whole(result)
        }
        (Float(y), Float(x)) => match opcode {
            Fadd => Float(x + y),
            Fsub => Float(x - y),
            Fmul => Float(x * y),
            Fdiv => Float(x / y),
            Frem => Float(libm::fmodf(x, y)),
            _ => compare(x.into(), y.into(), opcode == Fcmpg),
        },
        (Double(y), Double(x)) => match opcode {
            Dadd => Double(x + y),
            Dsub => Double(x - y),
            Dmul => Double(x * y),
            Ddiv => Double(x / y),
            Drem => Double(libm::fmod(x, y)),
            _ => compare(x, y, opcode == Dcmpg),
        },
        _ => unreachable!("{opcode} takes two numbers of one sort"),
    };
    runtime.stack.push(kind, result.bits());
    Ok(())
}

/// The bits that it pushes.
pub(super) fn constant(opcode: Opcode) -> u64 {
    let number = match opcode {
        IconstM1 => Whole(-1),
        AconstNull | Iconst0 | Lconst0 => Whole(0),
        Iconst1 | Lconst1 => Whole(1),
        Iconst2 => Whole(2),
        Iconst3 => Whole(3),
        Iconst4 => Whole(4),
        Iconst5 => Whole(5),
        Fconst0 => Float(0.0),
        Fconst1 => Float(1.0),
        Fconst2 => Float(2.0),
        Dconst0 => Double(0.0),
        Dconst1 => Double(1.0),
        _ => unreachable!("{opcode} is no constant"),
    };
    number.bits()
}

fn of_one(opcode: Opcode, operand: Number, width: u32) -> Number {
    let narrowed = |storage, x: i128| Whole(narrow(storage, x as u64).into());
    match (opcode, operand) {
        (Ineg | Lneg, Whole(x)) => Whole(-x),
        (Fneg, Float(x)) => Float(f32::from_bits(x.to_bits() ^ 1 << 31)),
        (Dneg, Double(x)) => Double(f64::from_bits(x.to_bits() ^ 1 << 63)),
        (I2l | L2i, _) => operand,
        (I2b, Whole(x)) => narrowed(Storage::Byte, x),
        (I2c, Whole(x)) => narrowed(Storage::Char, x),
        (I2s, Whole(x)) => narrowed(Storage::Short, x),
        (I2f | L2f, Whole(x)) => Float(x as f32),
        (I2d | L2d, Whole(x)) => Double(x as f64),
        (F2d, Float(x)) => Double(x.into()),
        (D2f, Double(x)) => Float(x as f32),
        (F2i | F2l, Float(x)) => truncate(x.into(), width),
        (D2i | D2l, Double(x)) => truncate(x, width),
        _ => unreachable!("{opcode} does not take one number"),
    }
}

/// Rounds towards zero, to the nearest integer of `width` bits.
fn truncate(value: f64, width: u32) -> Number {
    let bound = 1i128 << (width - 1);
    Whole(if value.is_nan() {
        0
    } else {
        (value as i128).clamp(-bound, bound - 1)
    })
}

fn whole(opcode: Opcode, x: i128, y: i128, width: u32) -> i128 {
    let count = y & i128::from(width - 1);
    match opcode {
        Iadd | Ladd => x + y,
        Isub | Lsub => x - y,
        Imul | Lmul => x * y,
        Idiv | Ldiv => x / y,
        Irem | Lrem => x - x / y * y,
        Ishl | Lshl => x << count,
        Ishr | Lshr => x >> count,
        Iushr | Lushr => (x & ((1 << width) - 1)) >> count,
        Iand | Land => x & y,
        Ior | Lor => x | y,
        Ixor | Lxor => x ^ y,
        Lcmp => (x - y).signum(),
        _ => unreachable!("{opcode} does not take two integers"),
    }
}

fn compare(x: f64, y: f64, nan_is_greater: bool) -> Number {
    let is_greater = x > y || (nan_is_greater && (x.is_nan() || y.is_nan()));
    Whole(if x == y {
        0
    } else if is_greater {
        1
    } else {
        -1
    })
}
