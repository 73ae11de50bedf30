//! Expressions that look like algebraic identities, and are or just fail to be.

use crate::full::builder::{Builder, named_choices};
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

named_choices! {
    /// Where the first operand of an identity comes from.
    enum Source out of 12 {
        2 => HiddenEdge,
        3 => Constant,
        4 => EitherConstant,
        5 => Counter,
        6 | 7 => ArrayElements,
        8..=11 => EdgeValues,
        _ => Variable,
    }
}

named_choices! {
    /// What is done with the value of an identity.
    enum Usage out of 8 {
        3 | 5 => CompareWithZero,
        4 => Compare,
        6 => Store,
        _ => Observe,
    }
}

/// Observes several expressions that `build` makes of two values. The values are parameters or
/// constants, or vary in a loop. Most expressions are short, since a later operation may hide what
/// an earlier one got wrong.
fn exercise(b: &Builder, num: Num, build: impl Fn(Var, Var) -> Expr) {
    let body = |first: Expr| {
        let x = b.value(first.to(num));
        let y = b.value(if b.one_in(4) { -x } else { b.leaf(num) });
        b.times(4, 9, || match Usage::draw(b) {
            Usage::CompareWithZero => {
                b.observe(build(x, y).is(b.pick(&Relation::ALL[2..]), 0).select(1, 0))
            }
            Usage::Compare => b.observe(build(x, y).is(b.relation(), b.leaf(num)).select(1, 0)),
            Usage::Store => {
                let place = b.shared_place();
                b.set(&place, build(x, y));
                b.observe(place);
            }
            Usage::Observe => b.observe(build(x, y)),
        });
    };
    match Source::draw(b) {
        // Zero or the least value, or next to those, where no analysis of ranges sees it.
        Source::HiddenEdge if num.is_integral() => {
            body((b.opaque(num) << -1) - b.pick(&[0, 0, 1, -1]))
        }
        Source::Constant => body(b.constant(num)),
        // A value whose range a compiler knows, and may fold by.
        Source::EitherConstant => body(b.test(0).select(b.constant(num), b.constant(num))),
        Source::Counter => b.few_trips(|i| body(i.to(num) + b.constant(num))),
        Source::ArrayElements => {
            let array = b.any_array(if b.flag() { b.prim() } else { num.into() });
            b.repeat(b.len.min(32), |i| body(array.at(i)));
        }
        Source::EdgeValues => b.repeat(8, |i| body(edge_value(num, i))),
        Source::HiddenEdge | Source::Variable => body(b.opaque(num)),
    }
}

/// An edge value, computed from a counter that runs from 0 to 7. Integers give zero, the least
/// value and their neighbours. Floats give both zeros, both infinities and NaN.
pub(super) fn edge_value(num: Num, i: Var) -> Expr {
    if num.is_integral() {
        (i.to(num) << -1) - (i >> 1) + 1
    } else {
        (i % 3 - 1).to(num) / ((i >> 1) - 1)
    }
}

named_choices! {
    /// One way to wrap an integer `v` in more operations. Below, `p`, `q` and `r` are other
    /// operands, `c` and `d` constants, and `n` and `m` shift counts. `+`, `*` and the shifts
    /// mostly stand for any operator of their sort.
    enum IntegerStep out of 29 {
        /// `(v + p) * q`
        0 => LeftNested,
        /// `(v + p) * (q + r)`
        1 => Balanced,
        /// `p + (v * q)`
        2 => RightNested,
        /// `(v + c) + d`
        3 => TwoConstants,
        /// `(v << n) >> m`
        4 => TwoShifts,
        /// `(v & c) >> n`
        5 => MaskThenShift,
        /// `(v >> n) + c`
        6 => ShiftThenConstant,
        /// `((v << n) + p) >> m`
        7 => ShiftAddShift,
        /// `(v + (p << n)) & ((1 << m) - 1)`
        8 => MaskedSum,
        /// `(v << n) | (v >>> -m)`
        9 => Rotate,
        /// `(byte) (char) v`
        10 => Narrow,
        /// An int computed as a long, or a long as an int.
        11 => OtherWidth,
        /// `~v + ~p`
        12 => Complement,
        /// `-v + -p`
        13 => Negate,
        /// `v / p` or `v % p`
        14 => Divide,
        /// `v - v / p * p`
        15 => SpelledRemainder,
        /// `min(max(v + c, p), q + d)`
        16 => NestedExtrema,
        /// `v < p ? -v : q`
        17 => SpelledAbs,
        /// A library function of `v`.
        18 => Intrinsic,
        /// `abs(v)`
        19 => Abs,
        /// `(int) (float) v`
        20 => RoundTrip,
        /// `v << (p + 32)`
        21 => ComputedCount,
        /// `v < 0 ? p : c`
        22 => SignTest,
        /// `v << (p & 31)`
        23 => MaskedCount,
        /// `p != 0 ? v / p : q`
        24 => GuardedDivide,
        /// `v < p ? v : p`
        26 | 27 => SpelledExtremum,
        /// `abs(v) < 0 ? c : p`
        28 => SignOfAbs,
        /// `v * c`
        _ => Multiply,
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
    let operand = || {
        b.pick(&[Some(y), Some(x), None])
            .map_or_else(constant, Expr::from)
    };
    let shift = || b.pick(&Arith::SHIFTS);
    let count = b.shift_count();
    let near_count = || if b.one_in(3) { b.shift_count() } else { count };
    let first = b.combiner(num);
    let second = b.combiner(num);
    match IntegerStep::draw(b) {
        IntegerStep::LeftNested => value.arith(first, operand()).arith(second, operand()),
        IntegerStep::Balanced => value
            .arith(first, operand())
            .arith(second, operand().arith(first, operand())),
        IntegerStep::RightNested => operand().arith(first, value.arith(second, operand())),
        IntegerStep::TwoConstants => value.arith(first, constant()).arith(first, constant()),
        IntegerStep::TwoShifts => value.arith(shift(), count).arith(shift(), near_count()),
        IntegerStep::MaskThenShift => (value & constant()).arith(shift(), count),
        IntegerStep::ShiftThenConstant => value.arith(shift(), count).arith(first, constant()),
        IntegerStep::ShiftAddShift => ((value << count) + operand()).arith(shift(), near_count()),
        IntegerStep::MaskedSum => {
            (value + (y << count))
                & Number::whole(num, 1i64.wrapping_shl(near_count() as u32).wrapping_sub(1))
        }
        IntegerStep::Rotate => {
            let back = value
                .clone()
                .arith(b.pick(&[Arith::Ushr, Arith::Shr]), -near_count());
            (value << count).arith(b.pick(&[Arith::Or, Arith::Xor, Arith::Add]), back)
        }
        IntegerStep::Narrow => (0..b.pick(&[2, 1, 2]))
            .fold(value, |value, _| value.cast(b.narrow()))
            .to(num),
        IntegerStep::OtherWidth if num == Num::Int => value
            .to(Num::Long)
            .arith(first, b.leaf(Num::Long))
            .arith(shift(), count)
            .to(num),
        IntegerStep::OtherWidth => value.to(Num::Int).arith(first, constant()).to(num),
        IntegerStep::Complement => {
            (!value).arith(first, if b.flag() { !operand() } else { operand() })
        }
        IntegerStep::Negate => (-value).arith(first, if b.flag() { -operand() } else { operand() }),
        IntegerStep::Divide => b.binary(value, b.pick(&[Arith::Div, Arith::Rem]), 0),
        IntegerStep::SpelledRemainder => {
            let divisor = b.right_operand(num, Arith::Div, 0);
            &value - &value / &divisor * divisor
        }
        IntegerStep::NestedExtrema => extremum(
            b,
            extremum(b, value + constant(), operand()),
            x + constant(),
        ),
        IntegerStep::SpelledAbs => value
            .clone()
            .is(b.relation(), operand())
            .select(if b.flag() { -value } else { value }, operand()),
        IntegerStep::Intrinsic => b.intrinsic(value).to(num),
        IntegerStep::Abs => ABS[num as usize].of([value]),
        IntegerStep::RoundTrip => value
            .to(b.pick(&[Num::Float, Num::Double, Num::Float, Num::Long, Num::Int]))
            .to(num),
        IntegerStep::ComputedCount => value.arith(
            shift(),
            operand()
                .to(Num::Int)
                .arith(first, b.pick(&[31, 63, 32, 15, 64])),
        ),
        // A compiler may decide this test from the sign alone.
        IntegerStep::SignTest => value
            .is(b.relation(), b.pick(&[0, -1, 1]))
            .select(operand(), constant()),
        IntegerStep::MaskedCount => {
            value.arith(shift(), b.opaque(Num::Int) & b.pick(&[31, 63, 15]))
        }
        // The test is all that keeps the division from trapping.
        IntegerStep::GuardedDivide => y
            .present()
            .select(value.arith(b.pick(&[Arith::Div, Arith::Rem]), y), operand()),
        IntegerStep::SpelledExtremum => {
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
        IntegerStep::SignOfAbs => ABS[num as usize]
            .of([value])
            .is(b.pick(&[Relation::Lt, Relation::Ge]), 0)
            .select(constant(), operand()),
        IntegerStep::Multiply => value * constant(),
    }
}

fn extremum(b: &Builder, left: Expr, right: Expr) -> Expr {
    b.pick(&[&MIN, &MAX])[left.num() as usize].of([left, right])
}

named_choices! {
    /// One way to wrap a float or a double in more operations.
    enum FloatStep out of 12 {
        0 => SpecialOnRight,
        1 => SpecialOnLeft,
        2 => NegateResult,
        3 => NegateOperands,
        4 => TwoOperators,
        5 => SubtractTwice,
        6 => Extremum,
        7 => SpelledExtremum,
        8 => SpelledAbs,
        9 => RoundTrip,
        10 => Abs,
        _ => Intrinsic,
    }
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
    let operand = || {
        b.pick(&[Some(y), Some(x), None, None])
            .map_or_else(special, Expr::from)
    };
    let arith = || b.pick(Arith::of(num));
    match FloatStep::draw(b) {
        FloatStep::SpecialOnRight => value.arith(arith(), special()),
        FloatStep::SpecialOnLeft => special().arith(arith(), value),
        FloatStep::NegateResult => -value.arith(arith(), operand()),
        FloatStep::NegateOperands => {
            (-value).arith(arith(), if b.flag() { -operand() } else { operand() })
        }
        FloatStep::TwoOperators => value.arith(arith(), operand()).arith(arith(), operand()),
        FloatStep::SubtractTwice => special() - (special() - value),
        FloatStep::Extremum => extremum(b, value, operand()),
        FloatStep::SpelledExtremum => {
            let other = operand();
            value.clone().is(b.relation(), &other).select(value, other)
        }
        FloatStep::SpelledAbs => value
            .clone()
            .is(b.pick(&[Relation::Lt, Relation::Le]), 0)
            .select(special() - &value, value),
        FloatStep::RoundTrip => value.to(b.pick(&Num::ALL)).to(b.pick(&Num::ALL)).to(num),
        FloatStep::Abs if b.flag() => ABS[num as usize].of([value]),
        FloatStep::Abs | FloatStep::Intrinsic => b
            .apply(
                b.pick_ref(library::intrinsics(b.pick(&[num, Num::Double]))),
                value,
            )
            .to(num),
    }
}
