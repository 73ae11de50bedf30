//! Expressions that look like algebraic identities, and are or just fail to be.

use crate::full::builder::Builder;
use crate::full::tree::library::{self, ABS, MAX, MIN};
use crate::full::tree::{Arith, Expr, Term, Var};
use crate::number::{Num, Number};
use crate::sequences::Relation;

/// Trees that reuse an operand, and chains of masks, shifts and casts that end in a comparison or a narrow store.
pub(super) fn integer_identities(b: &Builder) {
    let num = b.integral();
    exercise(b, num, |x, y| {
        let constant = b.constant(num);
        (0..b.pick(&[1, 1, 2, 1, 3, 1])).fold(x.into(), |value, _| {
            integer_step(b, value, [x, y], &constant)
        })
    });
}

/// Negated sums, minima and maxima, signed zeros and round trips.
pub(super) fn floating_point(b: &Builder) {
    let num = b.pick(&[Num::Double, Num::Float]);
    exercise(b, num, |x, y| {
        (0..b.pick(&[1, 1, 2])).fold(x.into(), |value, _| float_step(b, value, [x, y]))
    });
}

/// Uses some expressions of two values, which are parameters, constants, or in a loop many different numbers.
/// Most are short, since a later step may hide what an earlier one got wrong.
fn exercise(b: &Builder, num: Num, build: impl Fn(Var, Var) -> Expr) {
    let body = |first: Expr| {
        let x = b.value(first.to(num));
        let y = b.value(if b.one_in(4) { -x } else { b.leaf(num) });
        b.times(4, 9, || match b.below(8) {
            4 => b.observe(build(x, y).is(b.relation(), b.leaf(num)).select(1, 0)),
            3 | 5 => b.observe(build(x, y).is(b.pick(&Relation::ALL[2..]), 0).select(1, 0)),
            6 => {
                let place = b.shared_place();
                b.set(&place, build(x, y));
                b.observe(place);
            }
            _ => b.observe(build(x, y)),
        });
    };
    match b.below(12) {
        8..=11 => b.repeat(8, |i| body(edge_value(num, i))),
        // Zero or the least value, or next to those, where no analysis of ranges sees it.
        2 if num.is_integral() => body((b.opaque(num) << -1) - b.pick(&[0, 0, 1, -1])),
        3 => body(b.constant(num)),
        // A value whose range a compiler knows, and may fold by.
        4 => body(b.test(0).select(b.constant(num), b.constant(num))),
        5 => b.few_trips(|i| body(i.to(num) + b.constant(num))),
        6 | 7 => {
            let array = b.any_array(if b.flag() { b.prim() } else { num.into() });
            b.repeat(b.len.min(32), |i| body(array.at(i)));
        }
        _ => body(b.opaque(num)),
    }
}

/// For a counter from 0 to 7: zero, the least value and those next to them; or both zeros, both infinities and NaN.
pub(super) fn edge_value(num: Num, i: Var) -> Expr {
    if num.is_integral() {
        (i.to(num) << -1) - (i >> 1) + 1
    } else {
        (i % 3 - 1).to(num) / ((i >> 1) - 1)
    }
}

fn integer_step(b: &Builder, value: Expr, [x, y]: [Var; 2], repeated: &Expr) -> Expr {
    let num = value.num();
    let constant = || {
        if b.flag() {
            b.constant(num)
        } else {
            repeated.clone()
        }
    };
    let operand = || b.pick(&[Some(y), Some(x), None]).map_or_else(constant, Expr::from);
    let shift = || b.pick(&Arith::SHIFTS);
    let count = b.shift_count();
    let near_count = || if b.one_in(3) { b.shift_count() } else { count };
    let first = b.combiner(num);
    let second = b.combiner(num);
    match b.below(29) {
        0 => value.arith(first, operand()).arith(second, operand()),
        1 => value
            .arith(first, operand())
            .arith(second, operand().arith(first, operand())),
        2 => operand().arith(first, value.arith(second, operand())),
        3 => value.arith(first, constant()).arith(first, constant()),
        4 => value.arith(shift(), count).arith(shift(), near_count()),
        5 => (value & constant()).arith(shift(), count),
        6 => value.arith(shift(), count).arith(first, constant()),
        7 => ((value << count) + operand()).arith(shift(), near_count()),
        8 => {
            (value + (y << count))
                & Number::whole(num, 1i64.wrapping_shl(near_count() as u32).wrapping_sub(1))
        }
        9 => {
            let back = value
                .clone()
                .arith(b.pick(&[Arith::Ushr, Arith::Shr]), -near_count());
            (value << count).arith(b.pick(&[Arith::Or, Arith::Xor, Arith::Add]), back)
        }
        10 => (0..b.pick(&[2, 1, 2]))
            .fold(value, |value, _| value.cast(b.narrow()))
            .to(num),
        11 if num == Num::Int => value
            .to(Num::Long)
            .arith(first, b.leaf(Num::Long))
            .arith(shift(), count)
            .to(num),
        11 => value.to(Num::Int).arith(first, constant()).to(num),
        12 => (!value).arith(first, if b.flag() { !operand() } else { operand() }),
        13 => (-value).arith(first, if b.flag() { -operand() } else { operand() }),
        14 => b.binary(value, b.pick(&[Arith::Div, Arith::Rem]), 0),
        15 => {
            let divisor = b.right_operand(num, Arith::Div, 0);
            &value - &value / &divisor * divisor
        }
        16 => extremum(
            b,
            extremum(b, value + constant(), operand()),
            x + constant(),
        ),
        26 | 27 => {
            let other = operand();
            let relation = b.relation();
            let test = value.clone().is(relation, &other);
            if b.flag() {
                test.select(value, other)
            } else {
                test.select(other, value)
            }
        }
        // A result that looks as if it could not be negative.
        28 => ABS[num as usize]
            .of([value])
            .is(b.pick(&[Relation::Lt, Relation::Ge]), 0)
            .select(constant(), operand()),
        17 => value
            .clone()
            .is(b.relation(), operand())
            .select(if b.flag() { -value } else { value }, operand()),
        18 => b.intrinsic(value).to(num),
        19 => ABS[num as usize].of([value]),
        20 => value
            .to(b.pick(&[Num::Float, Num::Double, Num::Float, Num::Long, Num::Int]))
            .to(num),
        21 => value.arith(
            shift(),
            operand()
                .to(Num::Int)
                .arith(first, b.pick(&[31, 63, 32, 15, 64])),
        ),
        23 => value.arith(shift(), b.opaque(Num::Int) & b.pick(&[31, 63, 15])),
        // The test is all that keeps the division from trapping.
        24 => y
            .present()
            .select(value.arith(b.pick(&[Arith::Div, Arith::Rem]), y), operand()),
        // What follows from the sign alone.
        22 => value
            .is(b.relation(), b.pick(&[0, -1, 1]))
            .select(operand(), constant()),
        _ => value * constant(),
    }
}

fn extremum(b: &Builder, left: Expr, right: Expr) -> Expr {
    b.pick(&[&MIN, &MAX])[left.num() as usize].of([left, right])
}

fn float_step(b: &Builder, value: Expr, [x, y]: [Var; 2]) -> Expr {
    let num = value.num();
    let special = || {
        let values = [
            0.0,
            -0.0,
            1.0,
            -1.0,
            2.0,
            0.5,
            3.0,
            f64::INFINITY,
            f64::NAN,
            0.1,
            4.0,
            1e-40,
        ];
        Expr::from(Number::real(num, b.pick(&values)))
    };
    let operand = || b.pick(&[Some(y), Some(x), None, None]).map_or_else(special, Expr::from);
    let arith = || b.pick(Arith::of(num));
    match b.below(12) {
        0 => value.arith(arith(), special()),
        1 => special().arith(arith(), value),
        2 => -value.arith(arith(), operand()),
        3 => (-value).arith(arith(), if b.flag() { -operand() } else { operand() }),
        4 => value.arith(arith(), operand()).arith(arith(), operand()),
        5 => special() - (special() - value),
        6 => extremum(b, value, operand()),
        7 => {
            let other = operand();
            value.clone().is(b.relation(), &other).select(value, other)
        }
        8 => value
            .clone()
            .is(b.pick(&[Relation::Lt, Relation::Le]), 0)
            .select(special() - &value, value),
        9 => value.to(b.pick(&Num::ALL)).to(b.pick(&Num::ALL)).to(num),
        10 if b.flag() => ABS[num as usize].of([value]),
        _ => b
            .apply(
                b.pick_ref(library::intrinsics(b.pick(&[num, Num::Double]))),
                value,
            )
            .to(num),
    }
}
