//! Small objects, arrays and boxes that stay local, or nearly do.

use crate::full::builder::{Builder, named_choices};
use crate::full::tree::library::{ARRAYCOPY, BOX, COPY_OF, UNBOX};
use crate::full::tree::{Expr, Field, Op, Role, Term, Ty, Var};
use crate::number::Num;
use crate::sequences::Relation;

pub(super) fn escape_analysis(b: &Builder) {
    let body = || match b.below(8) {
        0..=3 => objects(b),
        4..=6 => arrays(b),
        _ => boxes(b),
    };
    if b.one_in(3) {
        b.few_trips(|_| body())
    } else {
        body()
    }
}

/// Runs a step as it is, in a loop, on a cold path or under a lock.
fn anywhere(b: &Builder, lock: Var, step: impl Fn() + Copy) {
    match b.below(11) {
        4 => b.few_trips(|_| step()),
        5 | 6 => b.when(b.rarely(), step),
        7 => b.either(b.test(0), step, step),
        8 | 9 => b.synchronized(lock, || {
            b.times(0, 1, step);
            b.when(if b.one_in(4) { b.test(0) } else { b.rarely() }, step);
        }),
        _ => step(),
    }
}

named_choices! {
    /// One statement on two local objects.
    enum ObjectUse out of 14 {
        0 | 1 => Store,
        2 => Update,
        3 | 4 => Load,
        5 => Link,
        6 => StoreThroughLink,
        7 => Merge,
        8 => Replace,
        9 => EscapeRarely,
        10 => Compare,
        11 => Dispatch,
        12 => Lock,
        _ => PassToHelper,
    }
}

fn objects(b: &Builder) {
    let first = b.value(b.new_object());
    let second = b.variable(b.new_object());
    let field = b.field(Role::Instance, if b.flag() { b.narrow() } else { b.prim() });
    let next = Field::NEXT;
    let num = field.ty.num().unwrap_or(Num::Int);
    let step = || {
        let (one, other) = if b.flag() {
            (second, first)
        } else {
            (first, second)
        };
        match ObjectUse::draw(b) {
            ObjectUse::Store => b.set(one.dot(field), b.leaf(num)),
            ObjectUse::Update => b.update(one.dot(field), b.combiner(num), other.dot(field)),
            ObjectUse::Load => b.observe(one.dot(field)),
            ObjectUse::Link => b.set(one.dot(b.named(next)), b.pick(&[other, one])),
            ObjectUse::StoreThroughLink => b.when(one.dot(b.named(next)).present(), || {
                b.set(one.dot(next).dot(field), b.leaf(num))
            }),
            ObjectUse::Merge => b.set(
                second,
                b.test(0).select(
                    first,
                    if b.flag() {
                        b.new_object()
                    } else {
                        second.into()
                    },
                ),
            ),
            ObjectUse::Replace => b.set(
                second,
                b.construct(b.object_class(), second.dot(b.named(Field::KEY)) + 1),
            ),
            ObjectUse::EscapeRarely => b.when(b.rarely(), || b.set(b.shared_object(), one)),
            ObjectUse::Compare => b.observe(
                one.is(Relation::Eq, other)
                    .select(1, one.instance_of(b.object_class()) + 2),
            ),
            ObjectUse::Dispatch => b.observe(b.dispatch(one, b.leaf(Num::Int))),
            ObjectUse::Lock => {
                b.synchronized(one, || b.update(other.dot(field), b.combiner(num), 1))
            }
            ObjectUse::PassToHelper => b.observe(b.helper(num, [one.into()], |[object]| {
                b.when(b.rarely(), || {
                    b.update(object.dot(field), b.combiner(num), 3)
                });
                Some(object.dot(field))
            })),
        }
    };
    b.times(0, 1, || b.set(first.dot(field), b.opaque(num)));
    b.times(1, 5, || anywhere(b, first, step));
    b.observe_object(&first);
    b.times(0, 1, || b.observe_object(&second));
}

named_choices! {
    /// One statement on two local arrays.
    enum ArrayUse out of 10 {
        0 | 1 => Store,
        2 => Update,
        3 => Load,
        4..=6 => Arraycopy,
        7 | 8 => Clone,
        _ => CopyOf,
    }
}

fn arrays(b: &Builder) {
    let prim = b.numeric_prim();
    let len = b.pick(&[2, 3, 1, 4, 8]);
    let first = b.value(b.new_array(Ty::Array(prim), len));
    let second = b.variable(b.new_array(Ty::Array(prim), len));
    let index = || {
        if b.one_in(6) {
            b.opaque(Num::Int).ushr(1) % len
        } else {
            b.between(0, len - 1).into()
        }
    };
    b.set(first.at(index()), b.opaque(prim.num()));
    let step = || {
        let (one, other) = if b.flag() {
            (second, first)
        } else {
            (first, second)
        };
        match ArrayUse::draw(b) {
            ArrayUse::Store => b.set(one.at(index()), b.leaf(prim.num())),
            ArrayUse::Update => {
                b.update(one.at(index()), b.combiner(prim.num()), other.at(index()))
            }
            ArrayUse::Load => b.observe(one.at(index())),
            ArrayUse::Arraycopy => {
                let count = b.between(1, len);
                let shared = || b.shared_array(prim, 0);
                let [from, to] = [(); 2].map(|()| match b.below(5) {
                    0 | 1 => [
                        b.pick(&[one, other]).into(),
                        b.between(0, len - count).into(),
                    ],
                    2 => [one.into(), b.opaque(Num::Int) & (len - count)],
                    3 => [other.into(), 0.into()],
                    _ => [shared(), 0.into()],
                });
                b.eval(ARRAYCOPY.of(from.into_iter().chain(to).chain([count.into()])));
            }
            ArrayUse::Clone => b.set(second, Expr::new(Op::CloneArray, one.ty, [one.into()])),
            ArrayUse::CopyOf => b.set(
                second,
                COPY_OF[prim as usize].of([one.into(), len.at_most(b.len)]),
            ),
        }
    };
    b.times(2, 5, || anywhere(b, first, step));
    (0..len.min(3)).for_each(|_| b.observe(b.pick(&[first, second]).at(index())));
    b.observe(second.at(len - 1));
}

fn boxes(b: &Builder) {
    let num = b.integral();
    let wrap = |value: Expr| BOX[num as usize].of([value]);
    let boxed = b.variable(wrap(b.leaf(num)));
    let unwrapped = || UNBOX[num as usize].of([boxed.into()]);
    let step = || b.set(boxed, wrap(unwrapped().arith(b.combiner(num), b.leaf(num))));
    b.times(1, 3, || match b.below(4) {
        0 => b.few_trips(|_| step()),
        1 => b.when(b.test(0), step),
        2 => b.when(b.rarely(), || b.observe(unwrapped())),
        _ => step(),
    });
    b.observe(unwrapped());
}
