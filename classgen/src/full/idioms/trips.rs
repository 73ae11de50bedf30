//! Loops whose trips are hard to count, and the comparisons that compilers fold into one unsigned test.

use crate::full::builder::{Builder, named_choices};
use crate::full::tree::library::{COMPARE_UNSIGNED, MAX, MIN};
use crate::full::tree::{Arith, Expr, Header, Term, Var};
use crate::number::{Num, Number};
use crate::sequences::Relation::{self, *};

/// A near-empty loop whose counter, or something that follows it, is used afterwards.
pub(super) fn trip_counts(b: &Builder) {
    b.times(1, 3, || {
        if b.one_in(6) {
            overrun(b)
        } else {
            counting_loop(b)
        }
    });
}

/// A loop that stays in bounds during the warm-up, and then overruns its array. Each trip before
/// the exception must take effect exactly once.
fn overrun(b: &Builder) {
    let array = b.any_array(b.numeric_prim());
    b.attempt(|| b.overrunning_sweep([0, 0], 1, |i| b.update(array.at(i), Arith::Add, i + 1)));
}

named_choices! {
    /// One statement in a counting loop. The follower is a variable that the loop changes.
    enum Body out of 10 {
        0 | 1 => StepFollower,
        2 => CopyCounter,
        3 => CombineCounter,
        4 => Leave,
        5 => InnerLoop,
        6 => StoreCounter,
        8 | 9 => CompareCounter,
        _ => Unrelated,
    }
}

fn counting_loop(b: &Builder) {
    let trips = b.afford(b.pick(&[7, b.len, 3, 20, 2, 3 * b.len, 1, 33]));
    let header = b.vary(if b.one_in(6) {
        recurrence(b)
    } else {
        counted(b, trips)
    });
    count_with(b, header, 2 * trips + 8);
}

/// A near-empty loop with this header, after which its counter and its follower are observed.
pub(super) fn count_with(b: &Builder, header: Header, max_trips: i32) {
    let follower = b.variable(b.leaf(b.num()));
    let num = Expr::from(follower).num();
    let last = b.run_for_counter(header, max_trips, |i| {
        b.times(0, 2, || match Body::draw(b) {
            Body::StepFollower => {
                b.update(follower, b.pick(&[Arith::Add, Arith::Sub]), b.constant(num))
            }
            Body::CopyCounter => b.set(follower, i),
            Body::CombineCounter => b.update(follower, b.combiner(num), i),
            Body::Leave => b.leave_if(i.is(b.relation(), b.leaf(Num::Int))),
            Body::InnerLoop => b.few_trips(|j| b.update(follower, Arith::Add, i.to(num) * j)),
            Body::StoreCounter => b.set(b.shared_place(), i),
            // A compiler that assumes that the counter never wraps would fold this test.
            Body::CompareCounter => b.update(
                follower,
                Arith::Add,
                i.is(b.relation(), b.pick(&[0, -1, 100, -100])).select(1, 2),
            ),
            Body::Unrelated => b.simple(),
        });
    });
    b.observe(last);
    b.observe(follower);
}

named_choices! {
    /// Where the limit of a counted loop lies. The edge is the end of the counter's type that it
    /// moves towards.
    enum Limit out of 8 {
        0 => StartAtZero,
        1 => Zero,
        2 => StrideFromEdge,
        3 | 6 => AtEdge,
        4 | 7 => StartAtOtherEdge,
        _ => Small,
    }
}

/// A header of about `trips` trips, by an uneven or a huge stride, often at the edge of the counter's type.
fn counted(b: &Builder, trips: i32) -> Header {
    let num = b.integral();
    let rises = !b.one_in(3);
    let huge = i64::from(i32::MAX / (trips + 2));
    let stride = b
        .pick(&[1, 2, 3, 1, 7, 5, 4, 1000, 1 << 16, huge, 1 << huge.ilog2()])
        .min(huge);
    let span = stride * i64::from(trips) - b.below(3) as i64 % stride;
    let sign = if rises { 1 } else { -1 };
    let edge = if rises {
        Number::max(num)
    } else {
        Number::min(num)
    }
    .bits();
    // The counter cannot wrap if the limit is a stride or more from the edge.
    let limit = match Limit::draw(b) {
        Limit::StartAtZero => sign * span,
        Limit::Zero => 0,
        Limit::StrideFromEdge => edge - sign * (stride + b.below(3) as i64),
        Limit::AtEdge => edge - sign * b.below(3) as i64,
        Limit::StartAtOtherEdge => (!edge).wrapping_add(sign * (span + b.pick(&[3, 0, 1]))),
        Limit::Small => i64::from(b.between(-100, 100)),
    };
    let [start, limit] = [limit.wrapping_sub(sign * span), limit].map(|value| {
        let constant = Expr::from(Number::whole(num, value));
        match b.below(8) {
            3 | 4 => constant - (b.opaque(Num::Int) & 3) * sign as i32,
            5 => b
                .test(0)
                .select(constant, Number::whole(num, value.wrapping_sub(sign * 2))),
            6 if b.flag() => constant - b.late_bit() * sign as i32,
            7 if b.one_in(3) => b.opaque(num),
            _ => constant,
        }
    });
    let relation = b.pick(&if rises {
        [Lt, Le, Lt, Ne]
    } else {
        [Gt, Ge, Gt, Ne]
    });
    Header::new(start, relation, limit, sign * stride)
}

/// A counter that is multiplied, shifted or divided, or is a float.
fn recurrence(b: &Builder) -> Header {
    let num = b.num();
    let (start, relation, limit, step) = match (b.below(3), num.is_integral()) {
        (0, _) => (
            b.between(1, 5).to(num),
            Lt,
            b.constant(num),
            (Arith::Mul, Number::whole(num, b.pick(&[2, 3, -2]))),
        ),
        (1, true) => (
            b.opaque(num),
            b.pick(&[Ne, Gt]),
            0.into(),
            (b.pick(&Arith::SHIFTS), Number::int(b.between(1, 4))),
        ),
        (_, true) => (
            b.opaque(num),
            Gt,
            1.into(),
            (Arith::Div, Number::whole(num, b.pick(&[2, 3, 10]))),
        ),
        (_, false) => (
            b.leaf(num),
            Lt,
            b.constant(num),
            (Arith::Add, Number::real(num, b.pick(&[1.0, 0.1, 0.75]))),
        ),
    };
    Header {
        step,
        ..Header::new(start, relation, limit, 1)
    }
}

/// Every spelling of a range test, on values near its bounds: alone, as the exit of a loop, or before an array access.
pub(super) fn unsigned_compares(b: &Builder) {
    let num = b.integral();
    let bound = b.value(bound(b, num));
    let decide = |value: Expr| {
        let value = b.value(value);
        b.times(2, 4, || {
            let test = range_test(b, value, bound);
            match b.below(6) {
                0 | 1 => b.observe(test.select(1, 2)),
                2 => b.either(
                    test,
                    || b.observe(value),
                    || b.observe(range_test(b, value, bound).select(3, 4)),
                ),
                3 => b.when(test, || {
                    b.observe(value.is(b.relation(), b.leaf(num)).select(5, 6))
                }),
                _ => {
                    b.leave_if(if b.flag() { test } else { !test });
                    b.observe(value);
                }
            }
        });
    };
    match b.below(6) {
        0 => decide(b.opaque(num)),
        1 => b.some_trips(|i| decide(i.to(num) - b.between(0, 4))),
        2 => b.repeat(7, |i| decide(bound + i - 3)),
        3 => {
            let trips = b.afford(b.between(4, 20));
            b.run(counted(b, trips), 2 * trips + 8, |i| decide(i.to(num)));
        }
        _ => guarded_access(b),
    }
}

named_choices! {
    /// The upper bound of a range test.
    enum Bound out of 10 {
        0 | 1 | 8 | 9 => Small,
        2 => NearEdge,
        3 => EitherConstant,
        4 => Masked,
        5 => Clamped,
        6 => Constant,
        _ => Variable,
    }
}

fn bound(b: &Builder, num: Num) -> Expr {
    match Bound::draw(b) {
        Bound::Small => b.between(1, 20).to(num),
        Bound::NearEdge => Builder::near_edge(num, b.flag(), b.between(0, 4)),
        Bound::EitherConstant => b.test(0).select(b.constant(num), b.constant(num)),
        Bound::Masked => b.opaque(num) & b.constant(num),
        Bound::Clamped => b.pick(&[&MIN, &MAX])[num as usize].of([b.opaque(num), b.constant(num)]),
        Bound::Constant => b.constant(num),
        Bound::Variable => b.opaque(num),
    }
}

named_choices! {
    /// One way to write a range test.
    enum Spelling out of 14 {
        0 | 1 | 10 | 11 => Inside,
        2 | 12 | 13 => Outside,
        3 => AddMin,
        4 => XorMin,
        5 => CompareUnsigned,
        6 => ZeroExtended,
        7 => SignOfOr,
        8 => Difference,
        _ => AnyTwoTests,
    }
}

fn range_test(b: &Builder, value: Var, bound: Var) -> Expr {
    let num = Expr::from(value).num();
    let least = Number::min(num);
    let order = b.pick(&[Lt, Le, Ge, Gt]);
    let low = match b.below(5) {
        0 | 1 => 0.to(num),
        2 => b.constant(num),
        4 => b.between(-4, 24).to(num),
        // The range is empty, or holds a value or two.
        _ => bound + b.between(-2, 3),
    };
    match Spelling::draw(b) {
        Spelling::Inside => value
            .is(b.pick(&[Ge, Gt]), low)
            .and(value.is(b.pick(&[Lt, Le]), bound)),
        Spelling::Outside => value
            .is(b.pick(&[Lt, Le]), low)
            .or(value.is(b.pick(&[Ge, Gt]), bound)),
        Spelling::AddMin => (value + least).is(order, bound + least),
        Spelling::XorMin => (value ^ least).is(order, bound ^ least),
        Spelling::CompareUnsigned => COMPARE_UNSIGNED[num as usize]
            .of([value - low, bound.into()])
            .is(order, 0),
        Spelling::ZeroExtended => {
            let mask = Number::whole(Num::Long, u32::MAX.into());
            (value.to(Num::Long) & mask).is(order, bound.to(Num::Long) & mask)
        }
        Spelling::SignOfOr => (value | (bound - 1 - value)).is(b.pick(&[Ge, Lt]), 0),
        Spelling::Difference => (value - bound).is(order, low),
        Spelling::AnyTwoTests => value
            .is(b.relation(), bound)
            .and((value + b.constant(num)).is(b.relation(), low)),
    }
}

/// An access at a linear function of the counter, which a test keeps in bounds or only nearly so.
fn guarded_access(b: &Builder) {
    let array = b.any_array(b.prim());
    let offset = b.value(match b.below(4) {
        0 => b.between(-3, 3).into(),
        1 => (b.opaque(Num::Int) & 7) - 3,
        2 => b.late_bit() * b.pick(&[1, -1, i32::MAX, i32::MIN]),
        _ => b.opaque(Num::Int),
    });
    let scale = b.pick(&[1, 1, -1, 2, 3, -2, 1 << 30]);
    let length = b.value(array.length());
    b.repeat(b.len, |i| {
        let index = b.value(if scale == 1 {
            i + offset
        } else {
            i * scale + offset
        });
        let access = || {
            if b.flag() {
                b.set(array.at(index), i)
            } else {
                b.observe(array.at(index))
            }
        };
        let tests: [Relation; 2] = [b.pick(&[Ge, Ge, Gt]), b.pick(&[Lt, Lt, Lt, Le])];
        match b.below(4) {
            0 | 1 => b.when(
                index.is(tests[0], 0).and(index.is(tests[1], length)),
                access,
            ),
            2 => b.when(range_test(b, index, length), access),
            _ => access(),
        }
    });
}
