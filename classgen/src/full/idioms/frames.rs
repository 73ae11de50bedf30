//! Frames that are hard to carry across: into a running loop, out of compiled code, over a call or a collection.

use crate::full::builder::Builder;
use crate::full::tree::{Arith, Expr, Field, Op, Term, Ty, Var};
use crate::number::Num;
use crate::sequences::Relation;

/// A loop that runs in only one call of `t` may be this many times as long as other loops.
const LONG_LOOP: i32 = 8;

/// Constants, floats and references that are live through a loop which is entered or left halfway.
pub(super) fn osr_state(b: &Builder) {
    let live: Vec<_> = (0..b.between(2, 5))
        .map(|_| live_value(b, b.pick(&Num::ALL)))
        .collect();
    let body = |i: Var| {
        b.times(1, 2, || match b.below(6) {
            0 | 1 => disturb(b, &live),
            2 => b.eval(b.effect()),
            // A path that the profile has not seen when the loop is compiled.
            3 | 4 => {
                let end = b.range(&i.into()).high.clamp(0, i32::MAX.into()) as i32;
                let near_end = i.is(Relation::Eq, end - b.between(0, 2));
                b.when(
                    if b.flag() {
                        near_end.and(b.late())
                    } else {
                        near_end
                    },
                    || disturb(b, &live),
                );
            }
            _ => b.observe(b.opaque(b.num()).before(b.effect()) + safepoint(b)),
        });
    };
    match b.below(6) {
        0 | 1 => {
            let call = if b.flag() {
                Expr::new(Op::WarmCalls, Num::Int, []) + 1
            } else {
                1.into()
            };
            b.once(b.calls().is(Relation::Eq, call), LONG_LOOP, body);
        }
        2 => b.switch(b.flag(), |arm| {
            if arm % 2 == 0 {
                b.some_trips(body)
            } else {
                disturb(b, &live)
            }
        }),
        3 => b.few_trips(|_| {
            b.some_trips(body);
            disturb(b, &live);
        }),
        _ => b.repeat(b.len, body),
    }
    observe_all(b, &live);
}

/// More live values than there are registers, across calls and allocations.
pub(super) fn spills(b: &Builder) {
    // Each class of registers runs out only if most values are of it.
    let types = b.pick(&[&Num::ALL[..], &Num::INTEGRAL, &Num::FLOATING]);
    let live: Vec<_> = (0..b.pick(&[8, 6, 12, 16, 20]))
        .map(|_| live_value(b, b.pick(types)))
        .collect();
    let body = || {
        b.times(1, 3, || match b.below(5) {
            0 => disturb(b, &live),
            1 => rotate(b, &live),
            4 => b.when(b.rarely(), || disturb(b, &live)),
            _ => b.observe(b.opaque(b.num()) + safepoint(b)),
        });
    };
    if b.one_in(3) {
        body()
    } else {
        b.few_trips(|_| body())
    }
    observe_all(b, &live);
}

fn live_value(b: &Builder, num: Num) -> Var {
    b.variable(match b.below(8) {
        0..=3 => b.opaque(num) + b.constant(num),
        4 | 5 => b.constant(num),
        _ => b.new_object(),
    })
}

/// Changes one of the values.
fn disturb(b: &Builder, live: &[Var]) {
    let var = b.pick(live);
    match var.ty.num() {
        Some(num) => b.update(var, b.combiner(num), b.leaf(num)),
        None if b.flag() => b.set(var, b.new_object()),
        None => b.update(var.dot(b.named(Field::KEY)), Arith::Add, b.leaf(Num::Int)),
    }
}

/// Moves each value of one type into the next, which in a loop is a cycle of parallel moves.
fn rotate(b: &Builder, live: &[Var]) {
    let ty = b.pick(live).ty;
    let ring: Vec<_> = live.iter().copied().filter(|var| var.ty == ty).collect();
    let first = b.value(ring[0]);
    ring.iter()
        .zip(ring[1..].iter().chain([&first]))
        .for_each(|(&to, &from)| b.set(to, from));
}

/// An int whose evaluation calls or allocates.
fn safepoint(b: &Builder) -> Expr {
    match b.below(5) {
        0 => b
            .new_array(Ty::Array(b.prim()), b.opaque(Num::Int) & 7)
            .length(),
        1 => b
            .shared_object()
            .assigned(b.new_object())
            .dot(b.named(Field::KEY)),
        2 => b.dispatch(b.shared_object(), b.leaf(Num::Int)),
        3 => (b.opaque(Num::Double) % b.constant(Num::Double)).to(Num::Int),
        _ => b.helper(Num::Int, [b.opaque(Num::Int)], |[key]| {
            b.set(b.shared_object(), b.new_object());
            Some(key + 1)
        }),
    }
}

fn observe_all(b: &Builder, live: &[Var]) {
    live.iter().for_each(|&var| {
        b.observe(if var.ty == Ty::A {
            var.dot(b.named(Field::KEY))
        } else {
            var.into()
        })
    });
}
