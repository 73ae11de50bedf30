//! Strength reduction of integer multiplication, division and remainder by a constant. The
//! constants -1, 0 and 1 are not handled here.
//!
//! ```text
//! x * 8    =>  x << 3
//! x * 7    =>  (x << 3) - x
//! x / 8    =>  (x + (sign >>> 29)) >> 3                   where sign = x >> 31
//! x / 7    =>  (int) ((long) x * 0x92492493L >> 34) - sign
//! x / -7   =>  -(x / 7)
//! x % -7   =>  x - (x / 7) * 7
//! ```
//!
//! The products are exact because both sides wrap in the same way. A quotient needs more care,
//! since Java rounds it toward zero and a shift rounds down. For a power of two, a negative
//! dividend first gets `divisor - 1` added.
//!
//! Other divisors follow Granlund and Montgomery, "Division by Invariant Integers using
//! Multiplication" (1994), section 5. For `N` bits and `l = ceil(log2 d)`, the magic number is
//! `m = floor(2^(N+l-1) / d) + 1`. The quotient is `floor(x * m / 2^(N+l-1))`, plus 1 if `x` is
//! negative. An `int` gets the full product from a `long` multiplication, and a `long` gets its
//! upper half from `MulHigh`.
//!
//! The divisor's magnitude is taken as an unsigned number, so the least value is just a power of
//! two. A remainder has the sign of the dividend, and ignores that of the divisor.

use crate::Pass;
use crate::ir::Binary::*;
use crate::ir::{Graph, Op, Type, Unary, ValueId};
use crate::pass_context::PassContext;
use crate::planted;

pub(super) fn run(g: &mut Graph, cx: &mut PassContext<'_>) {
    super::peephole(g, cx, Pass::Strength, |g, node| {
        let Op::Binary(op @ (Mul | Div | Rem)) = g[node].op else {
            return None;
        };
        let value = g.arg(node, 0);
        let constant = g
            .integer(g.arg(node, 1))
            .filter(|it| it.unsigned_abs() > 1)?;
        if op == Mul {
            return multiply(g, value, constant);
        }
        let quotient = divide(g, value, constant.unsigned_abs());
        Some(match op {
            Div if constant < 0 => g.unary(Unary::Neg, g[node].ty, quotient),
            Div => quotient,
            _ => {
                let mut divisor = constant.wrapping_abs();
                if planted!(g.plant, StrengthRemainderSign) {
                    divisor = constant;
                }
                if planted!(g.plant, StrengthWideNeighbour) {
                    let magnitude = constant.unsigned_abs();
                    if (constant < -(1 << 48)) & (magnitude + 1).is_power_of_two() {
                        divisor = divisor.wrapping_add(1);
                    }
                }
                let whole = multiply(g, quotient, divisor)
                    .unwrap_or_else(|| g.binary_with(Mul, quotient, divisor));
                g.binary(Sub, value, whole)
            }
        })
    });
}

/// Multiplies by a shift, if the factor is a power of two or differs from one by 1.
fn multiply(g: &mut Graph, value: ValueId, factor: i64) -> Option<ValueId> {
    let factor = u64::try_from(factor).ok()?;
    let power = [factor, factor - 1, factor + 1]
        .into_iter()
        .find(|it| it.is_power_of_two())?;
    let shifted = g.binary_with(Shl, value, power.ilog2().into());
    Some(match factor.cmp(&power) {
        std::cmp::Ordering::Less => g.binary(Sub, shifted, value),
        std::cmp::Ordering::Equal => shifted,
        std::cmp::Ordering::Greater => g.binary(Add, shifted, value),
    })
}

/// Rounds toward zero. The divisor is at least 2.
fn divide(g: &mut Graph, value: ValueId, divisor: u64) -> ValueId {
    let ty = g[value].ty;
    let bits = i64::from(ty.bits());
    // The divisor's logarithm, rounded up.
    let log = i64::from((divisor - 1).ilog2()) + 1;
    // -1 for a negative dividend, and otherwise 0.
    let sign = g.binary_with(Shr, value, bits - 1);
    if divisor.is_power_of_two() {
        let bias = g.binary_with(Ushr, sign, bits - log);
        let biased = g.binary(Add, value, bias);
        if planted!(g.plant, StrengthDivisionFloors) {
            return g.binary_with(Shr, value, log);
        }
        return g.binary_with(Shr, biased, log);
    }
    let magic = (1u128 << (bits + log - 1)) / u128::from(divisor) + 1;
    let floor = if ty == Type::Int {
        let wide = g.unary(Unary::Convert, Type::Long, value);
        let product = g.binary_with(Mul, wide, magic as i64);
        let floor = g.binary_with(Shr, product, bits + log - 1);
        g.unary(Unary::Convert, Type::Int, floor)
    } else {
        // The magic number has its top bit set, so as a `long` it is 2^64 too small.
        let high = g.binary_with(MulHigh, value, magic as i64);
        let corrected = g.binary(Add, high, value);
        g.binary_with(Shr, corrected, log - 1)
    };
    g.binary(Sub, floor, sign)
}
