//! Allocations that meet in one variable. A compiler removes them only by splitting each use of the
//! merge among them.

use crate::full::builder::{Builder, named_choices};
use crate::full::tree::{Arith, Class, Expr, Field, Role, Term, Ty, Var};
use crate::number::Num;
use crate::sequences::Relation;

named_choices! {
    /// What is done with the merged reference.
    enum Use out of 12 {
        0 => Store,
        1 => NullTest,
        2 => Compare,
        3 => TypeTest,
        4 => Dispatch,
        5 | 6 => ColdLoad,
        7 => Hold,
        8 => Lock,
        _ => Load,
    }
}

pub(super) fn merged_allocations(b: &Builder) {
    let field = b.field(Role::Instance, b.prim());
    let class = b.object_class();
    let allocation = || -> Expr {
        match b.below(10) {
            0 => b.shared_object(),
            1 => b.new_object(),
            _ => {
                let object = b.value(b.construct(class, b.leaf(Num::Int)).upcast(Ty::A));
                b.times(0, 1, || b.set(object.dot(field), b.leaf(Num::Int)));
                object.into()
            }
        }
    };
    let may_be_null = b.one_in(4);
    let merged = b.variable(if may_be_null {
        Expr::null(Ty::A)
    } else {
        allocation()
    });
    let assign = || b.set(merged, allocation());
    let uses = || {
        b.times(1, 3, || {
            if may_be_null {
                b.when(merged.present(), || use_merged(b, merged, field));
            } else {
                use_merged(b, merged, field);
            }
        })
    };
    let merge = || match b.below(6) {
        0 | 1 => b.either(b.test(0), assign, assign),
        2 => b.switch(true, |_| assign()),
        3 => b.either(b.test(0), || b.when(b.test(0), assign), assign),
        _ => b.when(b.test(0), assign),
    };
    if b.one_in(3) {
        b.few_trips(|_| {
            merge();
            uses();
        });
    } else {
        b.times(1, 2, merge);
    }
    uses();
}

/// A choice between local objects, which is used where compiled code may be left. They are all read afterwards.
pub(super) fn removed_objects(b: &Builder) {
    let class = b.or_declared(b.pick(&[Class::A, Class::A, Class::B]), Ty::OBJECT);
    let objects = Vec::from_iter(
        (0..b.pick(&[2, 2, 2, 3]))
            .map(|_| b.value(b.construct(class, b.opaque(Num::Int) + b.between(0, 9)))),
    );
    let choose = |others: Expr, &object: &Var| chooser(b).select(object, others);
    let last = if b.one_in(6) {
        b.instance(objects[0].ty, 1)
    } else {
        objects[0].into()
    };
    let choice = objects[1..].iter().fold(last, choose);
    let visit = |it: Var| {
        b.times(0, 1, || b.observe(b.number_in(it)));
        b.strike();
        if it.ty == Ty::A && b.one_in(3) {
            b.update(it.dot(b.named(Field::KEY)), Arith::Add, 1);
        }
    };
    let use_it = |it: Var| {
        if b.classes().has_identity(it.ty) && b.one_in(4) {
            b.synchronized(it, || visit(it))
        } else {
            visit(it)
        }
    };
    if b.one_in(3) {
        let chosen = b.value(choice);
        use_it(chosen);
        b.observe(b.number_in(chosen));
    } else {
        b.observe(
            b.helper(Num::Long, [choice, b.opaque(Num::Int)], |[chosen, _]| {
                use_it(chosen);
                Some(b.number_in(chosen))
            }),
        );
    }
    for &object in objects.iter().filter(|_| !b.one_in(6)) {
        b.observe(b.number_in(object));
    }
}

/// A test that goes both ways, or one that is found to be constant only once loops have been optimized.
fn chooser(b: &Builder) -> Expr {
    match b.below(6) {
        0 => {
            let trips = b.between(2, 5);
            let count = b.variable(0);
            b.count_to(trips, trips, |i| b.set(count, i + 1));
            count.is(b.pick(&[Relation::Eq, Relation::Ne]), trips)
        }
        1 => b.test(0),
        _ => (b.opaque(Num::Int) & b.pick(&[1, 2])).present(),
    }
}

fn use_merged(b: &Builder, merged: Var, field: Field) {
    let load = || b.observe(merged.dot(b.pick(&[field, b.named(Field::KEY)])));
    match Use::draw(b) {
        Use::Load => load(),
        Use::ColdLoad => b.when(b.rarely(), load),
        Use::Store => b.set(merged.dot(field), b.leaf(Num::Int)),
        Use::NullTest => b.observe(merged.present().select(1, 0)),
        Use::Compare => {
            let other = b
                .pick_visible(|var| var.ty == Ty::A)
                .map_or_else(|| b.shared_object(), Expr::from);
            b.observe(merged.is(Relation::Eq, other).select(1, 0));
        }
        Use::TypeTest => b.observe(merged.instance_of(b.object_class())),
        Use::Dispatch => b.observe(b.dispatch(merged, b.leaf(Num::Int))),
        Use::Hold => {
            let holder = b.value(b.new_object());
            b.set(holder.dot(b.named(Field::NEXT)), merged);
            b.when(b.rarely(), || b.observe(holder.dot(Field::NEXT).dot(field)));
        }
        Use::Lock => b.synchronized(merged, load),
    }
}
