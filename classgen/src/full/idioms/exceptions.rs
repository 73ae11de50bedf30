//! Exceptions and code motion: what was written before a fault must show, and what comes after it must not.

use crate::full::builder::{Builder, named_choices};
use crate::full::tree::library::PARTIAL;
use crate::full::tree::{Arith, Class, Expr, Field, Op, Role, Term, Ty, Var};
use crate::number::Num;

pub(super) fn exception_motion(b: &Builder) {
    if b.one_in(4) {
        return interrupted_writes(b);
    }
    let progress = b.variable(0);
    let write = || match b.below(4) {
        0 | 1 => b.update(progress, Arith::Add, 1),
        2 => b.eval(b.effect()),
        _ => b.update(b.shared_place(), Arith::Add, 1),
    };
    // Made outside the loop, a fault is invariant and invites hoisting.
    let invariant = (!b.one_in(3)).then(|| fault(b));
    let risk = || {
        let first = invariant.clone().unwrap_or_else(|| fault(b));
        match b.below(8) {
            0..=2 => b.observe(first),
            3 => b.eval(first),
            4 => b.observe(first.arith(b.combiner(Num::Int), fault(b))),
            5 => b.set(b.element(), first),
            6 => b.when(b.test(0), || b.observe(first)),
            _ => b.set(b.place(), first.before(b.effect())),
        }
    };
    let step = || {
        write();
        risk();
        b.times(0, 1, write);
    };
    match b.below(8) {
        0..=2 => b.attempt(|| b.some_trips(|_| step())),
        3 => b.few_trips(|_| b.attempt(step)),
        4 => b.attempt(|| b.finally(|| b.few_trips(|_| step()), write)),
        5 => b.attempt(|| {
            b.catch(b.block(step), [b.exception_class()]);
            step();
        }),
        6 => b.attempt(|| b.synchronized(b.shared_object(), step)),
        _ => b.attempt(step),
    }
    b.observe(progress);
}

/// A fault between two writes of one field, in a method that leaves the exception to its caller.
fn interrupted_writes(b: &Builder) {
    let place = Expr::from(b.field(Role::Static, b.prim()));
    let writes = || {
        let fault = fault(b);
        b.set(&place, b.opaque(place.num()));
        b.observe(fault);
        b.set(&place, b.leaf(place.num()));
    };
    b.attempt(|| b.outline(|| b.times(1, 2, writes)));
    b.observe(&place);
}

/// An int whose evaluation throws on some calls. It may declare what it needs.
fn fault(b: &Builder) -> Expr {
    // 1 when it is time to throw.
    let bad = b.value(match b.below(4) {
        0 | 1 => b.late_bit() & (b.opaque(Num::Int) | b.below(2) as i32),
        2 => b.rarely().select(1, 0),
        _ => b.opaque(Num::Int) & (b.opaque(Num::Int) >> 1) & 1,
    });
    let fault = unguarded_fault(b, bad);
    // A test that averts the fault must stay ahead of it.
    if b.one_in(5) {
        bad.present().select(b.leaf(Num::Int), fault)
    } else {
        fault
    }
}

named_choices! {
    /// Why an expression throws.
    enum Cause out of 14 {
        0 | 1 => ZeroDivisor,
        2 | 3 => BadIndex,
        4 => NullObject,
        5 => NullArray,
        6 => NegativeLength,
        7 => NegativeInnerLength,
        8 => BadCast,
        9 => BadArrayStore,
        10 => PartialFunction,
        _ => ThrowInCallee,
    }
}

fn unguarded_fault(b: &Builder, bad: Var) -> Expr {
    let pick = |good: Expr, wrong: Expr| b.value(bad.present().select(wrong.upcast(good.ty), good));
    match Cause::draw(b) {
        Cause::ZeroDivisor => {
            let num = b.integral();
            let divisor = b.value((bad - 1).to(num) * b.pick(&[1, -1, -7]));
            b.leaf(num)
                .arith(b.pick(&[Arith::Div, Arith::Rem]), divisor)
                .to(Num::Int)
        }
        Cause::BadIndex => b
            .any_array(b.prim())
            .at(bad * b.pick(&[b.len, -1, i32::MIN, i32::MAX]))
            .to(Num::Int),
        Cause::NullObject => pick(b.shared_object(), Expr::null(Ty::A)).dot(b.named(Field::KEY)),
        Cause::NullArray => {
            let array = b.shared_array(b.prim(), 0);
            let array = pick(array.clone(), Expr::null(array.ty));
            if b.flag() {
                array.length()
            } else {
                array.at(b.index()).to(Num::Int)
            }
        }
        Cause::NegativeLength => b
            .new_array(
                Ty::Array(b.prim()),
                bad * -b.between(1, 5) + b.between(0, 3),
            )
            .length(),
        Cause::NegativeInnerLength => {
            let ty = Ty::Matrix(b.prim());
            let lengths = [
                b.between(0, 2).at_most(b.len),
                (bad * -2 + 1).at_most(b.len),
            ];
            Expr::new(Op::NewArray(ty), ty, lengths).length()
        }
        Cause::BadCast => {
            let object = pick(b.construct(Class::B, 1).upcast(Ty::A), b.new_object());
            object
                .check_cast(Class::B)
                .upcast(Ty::A)
                .dot(b.named(Field::KEY))
        }
        Cause::BadArrayStore => {
            let cells = b.value(
                b.new_array(Ty::Objects(Class::B), 2)
                    .upcast(Ty::Objects(Class::A)),
            );
            let stored = pick(b.construct(Class::B, 2).upcast(Ty::A), b.new_object());
            cells
                .at(b.opaque(Num::Int) & b.pick(&[1, 1, 3]))
                .assigned(stored)
                .dot(b.named(Field::KEY))
        }
        Cause::PartialFunction => {
            let num = b.integral();
            let operand = Builder::near_edge(num, b.flag(), (bad ^ 1) * 1000);
            b.pick_ref(PARTIAL[num as usize])
                .of([operand, bad + 1])
                .to(Num::Int)
        }
        Cause::ThrowInCallee => throw_from_depth(b, bad.into(), b.between(0, 2)),
    }
}

fn throw_from_depth(b: &Builder, bad: Expr, depth: i32) -> Expr {
    b.helper(Num::Int, [bad], |[bad]| {
        b.times(0, 1, || b.eval(b.effect()));
        if depth > 0 {
            return Some(throw_from_depth(b, bad.into(), depth - 1) + 1);
        }
        Some(match b.below(3) {
            0 => b.leaf(Num::Int) / (bad - 1),
            1 => b.shared_array(b.prim(), 0).at(-bad).to(Num::Int),
            _ => {
                b.throw_if(bad.present());
                b.leaf(Num::Int)
            }
        })
    })
}
