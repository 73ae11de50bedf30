//! Multiplication, division and remainder by constants. Division follows Granlund and Montgomery, "Division by Invariant
//! Integers using Multiplication" (1994), section 5.

use crate::Pass;
use crate::pass_context::PassContext;
use crate::ir::Binary::*;
use crate::ir::{Graph, Op, Type, Unary, ValueId};
use crate::planted;

pub(super) fn run(g: &mut Graph, cx: &mut PassContext<'_>) {
    super::peephole(g, cx, Pass::Strength, |g, node| {
        let Op::Binary(op @ (Mul | Div | Rem)) = g[node].op else {
            return None;
        };
        let (value, constant) = (
            g.arg(node, 0),
            g.integer(g.arg(node, 1))
                .filter(|it| it.unsigned_abs() > 1)?,
        );
        if op == Mul {
            return multiply(g, value, constant);
        }
        let quotient = divide(g, value, constant.unsigned_abs());
        Some(match op {
            Div if constant < 0 => g.unary(Unary::Neg, g[node].ty, quotient),
            Div => quotient,
            _ => {
                let mut divisor = if planted!(g.plant, StrengthRemainderSign) {
                    constant
                } else {
                    constant.wrapping_abs()
                };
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

/// For a power of two, or a neighbour of one.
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
    let (bits, log) = (i64::from(ty.bits()), i64::from((divisor - 1).ilog2()) + 1);
    let sign = g.binary_with(Shr, value, bits - 1);
    if divisor.is_power_of_two() {
        let bias = g.binary_with(Ushr, sign, bits - log);
        let biased = g.binary(Add, value, bias);
        return g.binary_with(
            Shr,
            if planted!(g.plant, StrengthDivisionFloors) {
                value
            } else {
                biased
            },
            log,
        );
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
