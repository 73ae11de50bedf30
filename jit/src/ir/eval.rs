//! What the arithmetic operations compute, on zero-extended bits. Constant folding and the IR
//! interpreter use it.

use super::{Binary, Condition, Graph, Op, Type, Unary, ValueId};
use crate::linker::Storage;
use std::cmp::Ordering;

pub(crate) fn truncate(ty: Type, bits: u64) -> u64 {
    bits & u64::MAX >> (64 - ty.bits())
}

pub(crate) fn signed(ty: Type, bits: u64) -> i64 {
    if ty == Type::Int {
        (bits as i32).into()
    } else {
        bits as i64
    }
}

/// A `float` widens exactly.
pub(crate) fn real(ty: Type, bits: u64) -> f64 {
    if ty == Type::Float {
        f32::from_bits(bits as u32).into()
    } else {
        f64::from_bits(bits)
    }
}

/// A `double` has over twice the digits of a `float`, so rounding a sum, product, quotient or root
/// twice does no harm.
pub(crate) fn real_bits(ty: Type, value: f64) -> u64 {
    if ty == Type::Float {
        (value as f32).to_bits().into()
    } else {
        value.to_bits()
    }
}

/// The value of an arithmetic node with these arguments. `None` for other nodes, and for a division
/// by zero.
pub(crate) fn node(g: &Graph, node: ValueId, args: &[u64]) -> Option<u64> {
    let operand = || g[g.arg(node, 0)].ty;
    Some(match g[node].op {
        Op::Unary(op) => unary(op, operand(), g[node].ty, args[0]),
        Op::Binary(op) => binary(op, g[node].ty, args[0], args[1])?,
        Op::Compare(condition) => compare(condition, operand(), args[0], args[1]).into(),
        Op::Order(unordered) => truncate(
            Type::Int,
            order(operand(), args[0], args[1]).map_or(unordered, |order| order as i8) as u64,
        ),
        Op::Select => args[if args[0] != 0 { 1 } else { 2 }],
        _ => return None,
    })
}

pub(crate) fn unary(op: Unary, from: Type, to: Type, x: u64) -> u64 {
    let sign = 1 << (from.bits() - 1);
    let unused = 64 - from.bits();
    let result = match op {
        Unary::Neg if from.is_float() => x ^ sign,
        Unary::Neg => x.wrapping_neg(),
        Unary::Abs if from.is_float() => x & !sign,
        Unary::Abs => signed(from, x).unsigned_abs(),
        Unary::Sqrt => real_bits(to, real(from, x).sqrt()),
        Unary::Convert => match (from.is_float(), to) {
            (true, Type::Int) => real(from, x) as i32 as u64,
            (true, Type::Long) => real(from, x) as i64 as u64,
            (true, _) => real_bits(to, real(from, x)),
            (false, Type::Float) => (signed(from, x) as f32).to_bits().into(),
            (false, Type::Double) => (signed(from, x) as f64).to_bits(),
            (false, _) => signed(from, x) as u64,
        },
        Unary::Narrow(Storage::Byte) => x as i8 as u64,
        Unary::Narrow(Storage::Short) => x as i16 as u64,
        Unary::Narrow(Storage::Char) => (x as u16).into(),
        Unary::Narrow(_) | Unary::Reinterpret => x,
        Unary::BitCount => x.count_ones().into(),
        Unary::LeadingZeros => (x.leading_zeros() - unused).into(),
        Unary::TrailingZeros => x.trailing_zeros().min(from.bits()).into(),
        Unary::ReverseBytes => x.swap_bytes() >> unused,
    };
    truncate(to, result)
}

/// `None` for an integer division by zero.
pub(crate) fn binary(op: Binary, ty: Type, left: u64, right: u64) -> Option<u64> {
    if ty.is_float() {
        return Some(real_bits(
            ty,
            real_binary(op, real(ty, left), real(ty, right)),
        ));
    }
    let a = signed(ty, left);
    let b = signed(ty, right);
    let count = right as u32 % ty.bits();
    let result = match op {
        Binary::Div | Binary::Rem if b == 0 => return None,
        Binary::Add => a.wrapping_add(b),
        Binary::Sub => a.wrapping_sub(b),
        Binary::Mul => a.wrapping_mul(b),
        Binary::Div => a.wrapping_div(b),
        Binary::Rem => a.wrapping_rem(b),
        Binary::And => a & b,
        Binary::Or => a | b,
        Binary::Xor => a ^ b,
        Binary::Shl => a << count,
        Binary::Shr => a >> count,
        Binary::Ushr => (left >> count) as i64,
        Binary::RotateLeft if ty == Type::Int => (left as u32).rotate_left(count).into(),
        Binary::RotateLeft => a.rotate_left(count),
        Binary::Min => a.min(b),
        Binary::Max => a.max(b),
        Binary::MulHigh => ((i128::from(a) * i128::from(b)) >> 64) as i64,
    };
    Some(truncate(ty, result as u64))
}

fn real_binary(op: Binary, a: f64, b: f64) -> f64 {
    match op {
        Binary::Add => a + b,
        Binary::Sub => a - b,
        Binary::Mul => a * b,
        Binary::Div => a / b,
        Binary::Rem => a % b,
        Binary::Min | Binary::Max if a.is_nan() || b.is_nan() => f64::NAN,
        Binary::Min => std::cmp::min_by(a, b, f64::total_cmp),
        Binary::Max => std::cmp::max_by(a, b, f64::total_cmp),
        _ => unreachable!("{op:?} is for integers"),
    }
}

fn order(ty: Type, left: u64, right: u64) -> Option<Ordering> {
    if ty.is_float() {
        real(ty, left).partial_cmp(&real(ty, right))
    } else {
        Some(signed(ty, left).cmp(&signed(ty, right)))
    }
}

pub(crate) fn compare(condition: Condition, ty: Type, left: u64, right: u64) -> bool {
    let order = if condition.is_unsigned() && !ty.is_float() {
        Some(left.cmp(&right))
    } else {
        order(ty, left, right)
    };
    match order {
        Some(order) => condition.outcomes() & 1 << (order as i8 + 1) != 0,
        None => condition.is_unsigned() || condition == Condition::Ne,
    }
}
