//! One operator on every pair of edge values, with its operands in each place that a compiler has a
//! separate rule or instruction for.

use super::arithmetic::edge_value;
use crate::full::builder::{Builder, named_choices};
use crate::full::tree::{Arith, Expr, Role, Term, Var};
use crate::number::{Num, Number};

/// How many values [`edge_value`] has.
const EDGES: i32 = 8;

pub(super) fn operand_pairs(b: &Builder) {
    let num = b.pick(&[
        Num::Int,
        Num::Long,
        Num::Int,
        Num::Long,
        Num::Float,
        Num::Double,
    ]);
    let trips = b.afford(EDGES * EDGES);
    b.count_to(trips, trips, |i| {
        let left = b.value(edge_value(num, b.value(i & (EDGES - 1))));
        let right = b.value(edge_value(num, b.value(i >> EDGES.ilog2() as i32)));
        b.times(1, 3, || {
            let first = operand(b, left);
            let second = operand(b, if b.one_in(8) { left } else { right });
            b.observe(operation(b, first, second));
        });
    });
}

fn operation(b: &Builder, left: Expr, right: Expr) -> Expr {
    let num = left.num();
    match b.below(8) {
        0 => left.is(b.relation(), right).select(1, 0),
        1 | 2 => {
            let mut call = b.intrinsic(left);
            if let Some(second) = call.operands.get_mut(1) {
                *second = right.to(second.num());
            }
            call
        }
        _ => match b.pick(Arith::of(num)) {
            // An exception would end the loop before it has met the other pairs.
            arith if arith.divides() && num.is_integral() => {
                right.clone().present().select(left.arith(arith, right), 0)
            }
            arith => left.arith(arith, right),
        },
    }
}

/// The value in a variable, a field or an element, or with a step between; or a constant in its place.
fn operand(b: &Builder, value: Var) -> Expr {
    let num = Expr::from(value).num();
    let stored = |place: Expr| {
        b.set(&place, value);
        place
    };
    match b.below(12) {
        0 | 1 => rare_constant(b, num),
        2 => stored(b.field(Role::Static, num.into()).into()),
        3 => stored(
            b.value(b.new_object())
                .dot(b.field(Role::Instance, num.into())),
        ),
        4 => value.to(b.pick(&Num::ALL)).to(num),
        5 if num.is_integral() => value.cast(b.narrow()).to(num),
        6 => -value,
        _ => value.into(),
    }
}

named_choices! {
    /// A class of constants that a compiler may have a rule for.
    enum ConstantClass out of 10 {
        0 => PowerOfTwo,
        1 => NextToPower,
        2 => DifferenceOfPowers,
        3 => TwoBits,
        4 => Small,
        5 => RandomBits,
        6 => ShiftCount,
        _ => Usual,
    }
}

/// A constant of any class that a compiler may have a rule for, each class about as often.
pub(in crate::full) fn rare_constant(b: &Builder, num: Num) -> Expr {
    let bits = num.select([32, 64, 32, 64]);
    let power = || 1i64 << b.below(bits);
    let value = match ConstantClass::draw(b) {
        ConstantClass::PowerOfTwo => power(),
        ConstantClass::NextToPower => power().wrapping_add(b.pick(&[1, -1])),
        ConstantClass::DifferenceOfPowers => power().wrapping_sub(power()),
        ConstantClass::TwoBits => power() | power(),
        ConstantClass::Small => i64::from(b.between(-70, 70)),
        ConstantClass::RandomBits => i64::from_le_bytes([(); 8].map(|()| b.byte())) >> b.below(64),
        ConstantClass::ShiftCount => b.shift_count().into(),
        ConstantClass::Usual => return b.constant(num),
    };
    let value = if b.one_in(3) {
        value.wrapping_neg()
    } else {
        value
    };
    if !num.is_integral() && b.flag() {
        Number::real(num, 1.0 / value as f64).into()
    } else {
        Number::whole(num, value).into()
    }
}
