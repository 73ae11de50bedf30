//! References that are kept in other objects: in arrays, whose stores are checked, and in objects
//! that a compiler removes.

use crate::full::builder::Builder;
use crate::full::tree::library::ARRAYCOPY;
use crate::full::tree::{Arith, Class, Expr, Field, Op, Role, Term, Ty, Var};
use crate::number::{Num, Prim};
use crate::sequences::Relation;

const LENGTH: i32 = 2;

/// Elements that move between arrays whose classes are narrower than their static types.
pub(super) fn reference_arrays(b: &Builder) {
    let element = b.pick(&[Class::A, Class::Object, Class::I]);
    let to = b.value(filled_array(b, element));
    let from = b.value(if b.one_in(6) {
        b.test(0).select(to, filled_array(b, element))
    } else {
        filled_array(b, element)
    });
    let moves = |[to, from]: [Var; 2]| b.times(1, 2, || move_elements(b, to, from));
    b.attempt(|| {
        if b.flag() {
            return moves([to, from]);
        }
        b.eval(b.helper(Ty::Void, [to.into(), from.into()], |arrays| {
            moves(arrays);
            None
        }));
    });
    b.count_to(LENGTH, LENGTH, |i| {
        b.observe(
            to.at(i).instance_of(b.object_class()) * 2
                + to.at(i).is(Relation::Eq, from.at(i)).select(1, 0),
        )
    });
}

/// An array that is seen as one of `element`, and is one of that or of a subclass.
fn filled_array(b: &Builder, element: Class) -> Expr {
    use Class::*;
    let (actual, contents): (Class, &[Class]) = match b.below(4) {
        0 => (B, &[B, D]),
        1 => (C, &[C]),
        2 => (A, &[A, B, C]),
        _ => (element, &[A, C, D]),
    };
    let declared = [b.or_declared(actual, Ty::Object(element))];
    let (actual, contents) = if declared[0] == actual {
        (actual, contents)
    } else {
        (declared[0], &declared[..])
    };
    let array = b.value(b.new_array(Ty::Objects(actual), LENGTH));
    for index in 0..b.between(1, LENGTH) {
        b.set(
            array.at(index),
            b.construct(b.pick(contents), b.leaf(Num::Int)),
        );
    }
    array.upcast(Ty::Objects(element))
}

fn move_elements(b: &Builder, to: Var, from: Var) {
    let index = || {
        if b.flag() {
            b.opaque(Num::Int) & 1
        } else {
            b.between(0, 1).into()
        }
    };
    match b.below(8) {
        0..=2 => b.set(to.at(index()), from.at(index())),
        3 => b.count_to(LENGTH, LENGTH, |i| b.set(to.at(i), from.at(i))),
        4 => b.set(
            to.at(index()),
            b.test(0).select(to.at(index()), from.at(index())),
        ),
        5 => b.eval(ARRAYCOPY.of([
            from.into(),
            0.into(),
            to.into(),
            0.into(),
            b.between(1, LENGTH).into(),
        ])),
        6 => {
            let copy = b.value(Expr::new(Op::CloneArray, to.ty, [to.into()]));
            b.set(copy.at(index()), from.at(index()));
            b.set(to.at(index()), copy.at(index()));
        }
        _ => b.set(
            to.at(index()),
            b.rarely().select(b.new_object(), Expr::null(Ty::A)),
        ),
    }
}

/// An object that never escapes and holds one that does. Where the code leaves, the first is rebuilt
/// around the second, which a collection may move meanwhile.
pub(super) fn held_references(b: &Builder) {
    let ints = Ty::Array(Prim::Int);
    let (place, value): (Expr, Expr) = match b.below(4) {
        0 => (
            b.value(b.new_array(Ty::Objects(Class::A), LENGTH))
                .at(b.between(0, 1)),
            b.shared_object(),
        ),
        1 => {
            let field = b.named(Field::new(Class::A, Role::Instance, ints, 0));
            (
                b.value(b.new_object()).dot(field),
                b.shared_array(Prim::Int, 0),
            )
        }
        2 => {
            let outer = b.value(b.new_object());
            let inner = b.value(b.new_object());
            b.set(outer.dot(b.named(Field::NEXT)), inner);
            (outer.dot(Field::NEXT).dot(Field::NEXT), b.shared_object())
        }
        _ => (
            b.value(b.new_object()).dot(b.named(Field::NEXT)),
            b.shared_object(),
        ),
    };
    b.set(&place, value);
    let cell = if place.ty == ints {
        place.at(b.between(0, 3))
    } else {
        place.dot(b.named(Field::KEY))
    };
    let touch = || b.update(&cell, Arith::Add, b.leaf(Num::Int));
    b.times(1, 3, || match b.below(5) {
        0 | 1 => b.when(b.rarely(), touch),
        2 => b.few_trips(|_| touch()),
        3 => b.set(b.shared_object(), b.new_object()),
        _ => b.simple(),
    });
    b.observe(cell);
}
