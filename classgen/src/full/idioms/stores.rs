//! Store motion: one field or cell, written and read before, in and after loops.

use crate::full::builder::{Builder, named_choices};
use crate::full::tree::{Expr, Op, Role, Term, Ty};
use crate::number::Num;

/// A place, and another that may or may not be the same.
struct Cell {
    place: Expr,
    alias: Expr,
    /// A value that is written again and again, so that stores look redundant.
    usual: Expr,
}

pub(super) fn store_motion(b: &Builder) {
    let cell = cell(b);
    b.times(0, 2, || access(b, &cell));
    nest(b, &cell, 2);
    b.times(0, 2, || access(b, &cell));
    b.observe(&cell.place);
}

fn cell(b: &Builder) -> Cell {
    let prim = b.prim();
    let (place, alias) = match b.below(5) {
        0 | 4 => (
            b.field(Role::Static, prim).into(),
            b.field(Role::Static, prim).into(),
        ),
        1 | 2 => {
            let field = b.field(Role::Instance, prim);
            (
                b.pass(b.shared_object()).dot(field),
                b.pass(b.shared_object()).dot(field),
            )
        }
        _ => {
            let index = b.index();
            let other = if b.flag() {
                index.clone()
            } else {
                b.opaque(Num::Int) & 3
            };
            (b.any_array(prim).at(index), b.any_array(prim).at(other))
        }
    };
    Cell {
        place,
        alias,
        usual: b.leaf(prim.num()),
    }
}

fn nest(b: &Builder, cell: &Cell, depth: u8) {
    let body = |_| {
        b.times(1, 3, || match b.below(8) {
            4 | 5 if depth > 0 => nest(b, cell, depth - 1),
            6 => b.leave_if(b.test(0)),
            7 => b.either(
                b.test(0),
                || access(b, cell),
                || b.times(0, 1, || access(b, cell)),
            ),
            _ => access(b, cell),
        });
    };
    if depth == 2 && !b.one_in(3) {
        b.some_trips(body)
    } else {
        b.repeat(b.between(1, 4), body)
    }
}

named_choices! {
    /// One use of a [`Cell`].
    enum Access out of 20 {
        0..=2 => StoreVariable,
        3 | 4 => StoreUsual,
        5 => StoreConstant,
        6 | 7 => Update,
        8 | 9 => Load,
        10 => StoreAlias,
        11 => LoadAlias,
        12 => SaveAndRestore,
        13 => StoreInCallee,
        14 => CopyElsewhere,
        15..=18 => AliasBetweenUses,
        _ => Unrelated,
    }
}

fn access(
    b: &Builder,
    Cell {
        place,
        alias,
        usual,
    }: &Cell,
) {
    let num = place.num();
    match Access::draw(b) {
        Access::StoreVariable => b.set(place, b.opaque(num)),
        Access::StoreUsual => b.set(place, usual),
        Access::StoreConstant => b.set(place, b.constant(num)),
        Access::Update => b.update(place, b.combiner(num), b.leaf(num)),
        Access::Load => b.observe(place),
        Access::StoreAlias => b.set(alias, b.leaf(num)),
        Access::LoadAlias => b.observe(alias),
        Access::SaveAndRestore => {
            // The old value goes back after another store.
            let saved = b.value(place);
            b.set(if b.flag() { place } else { alias }, b.leaf(num));
            b.set(place, saved);
        }
        Access::StoreInCallee => write_in_callee(b, place),
        Access::CopyElsewhere => b.set(b.place(), place),
        // The alias is used between two uses of the place.
        Access::AliasBetweenUses => {
            b.set(
                place,
                if b.flag() {
                    usual.clone()
                } else {
                    b.opaque(num)
                },
            );
            if b.flag() {
                b.observe(alias);
                b.set(place, b.leaf(num));
            } else {
                b.update(alias, b.combiner(num), b.leaf(num));
                b.observe(place);
            }
        }
        Access::Unrelated => b.simple(),
    }
}

fn write_in_callee(b: &Builder, place: &Expr) {
    let value = b.opaque(place.num());
    b.eval(match (place.op, &place.operands[..]) {
        (Op::Field(field), [object]) => {
            b.helper(Ty::Void, [object.clone(), value], |[object, value]| {
                b.set(object.dot(field), value);
                None
            })
        }
        (_, [array, index]) => b.helper(
            Ty::Void,
            [array.clone(), index.clone(), value],
            |[array, index, value]| {
                b.set(array.at(index), value);
                None
            },
        ),
        _ => b.helper(Ty::Void, [value], |[value]| {
            b.set(place, place + value);
            None
        }),
    });
}
