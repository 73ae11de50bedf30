//! The first use of a class, around which a compiler must not carry what the class's static initializer changes.

use crate::full::builder::Builder;
use crate::full::tree::{Arith, Class, Expr, Field, Purpose, Role, Signature, Term, Ty, Var};
use crate::number::Num;

/// An initializer that writes any place, uses its own class and a subclass, runs code that stays in use, and may fail.
pub(super) fn initializers(b: &Builder) {
    let Some(class) = b.fresh_class(Class::Object) else {
        return class_init(b);
    };
    let own = Field::new(class, Role::Static, Ty::INT, 0);
    let (object, field) = (b.shared_object(), b.field(Role::Instance, b.prim()));
    let (array, index) = (b.shared_array(b.prim(), 0), b.between(0, 3));
    let choice = b.below(4);
    let place = |object: Expr| match choice {
        0 => array.at(index),
        _ => object.dot(field),
    };
    let reader = b.helper(Num::Int, [], |[]| {
        b.times(0, 1, || b.update(own, Arith::Add, 1));
        Some(if b.one_in(4) {
            b.construct(class, 0).instance_of(class)
        } else {
            own.into()
        })
    });
    let reader = b.directed(b.directives(), reader);
    let child = b
        .one_in(4)
        .then(|| b.fresh_class(class))
        .flatten()
        .map(|it| Field::new(it, Role::Static, Ty::INT, 1));
    if let Some(child) = child {
        b.initializer(child.owner, || b.set(child, reader.clone() + 1));
    }
    let fails = b.one_in(3);
    b.initializer(class, || {
        b.set(own, b.between(1, 40));
        b.update(place(object.clone()), Arith::Add, b.between(1, 40));
        child
            .into_iter()
            .for_each(|child| b.update(own, Arith::Add, child));
        if fails || b.flag() {
            let trips = b.pick(&[3, 20, 60, 200]);
            b.count_to(trips, trips, |_| b.observe(&reader));
        }
        b.times(0, 1, || b.update(own, Arith::Xor, b.calls()));
        if fails {
            b.throw_if(b.calls().present());
        }
    });
    let first_use = || match (b.below(6), child) {
        (0, _) => b.construct(class, 0).instance_of(class),
        (1, _) => own.assigned(b.opaque(Num::Int)),
        (2, _) => reader.clone(),
        (3, Some(child)) => child.into(),
        _ => own.into(),
    };
    let around = |holder: Var| {
        let place = place(holder.into());
        if b.one_in(3) {
            b.observe(&place)
        } else {
            b.set(&place, b.opaque(place.num()))
        }
        b.observe(b.value(first_use()) + place);
    };
    let is_cold = fails || !b.one_in(4);
    let call = b.boundary(
        Ty::Void,
        [object.clone(), b.opaque(Num::Int)],
        |[holder, _]| {
            if is_cold {
                b.when(b.late(), || around(holder))
            } else {
                around(holder)
            }
            None
        },
    );
    if fails {
        b.catch(b.block(|| b.eval(call)), [Class::Throwable]);
        b.catch(
            b.block(|| b.when(b.late(), || b.observe(reader))),
            [Class::Throwable],
        );
    } else {
        b.eval(call);
    }
}

/// The first use of a standard class, between two reads of what its initializer writes.
pub(super) fn class_init(b: &Builder) {
    // The last class's initializer throws: the first use gets one error, and every later use another.
    let class = Class::LAZY[b.pick(&[0, 1, 2, 0, 1, 2, 0, 3])];
    let fails = class == Class::L3;
    let own = Field::new(class, Role::Static, Ty::INT, 0);
    let place: Expr = match b.below(4) {
        0..=2 => b.field(Role::Static, b.prim()).into(),
        _ => b.shared_array(b.prim(), 0).at(b.between(0, 3)),
    };
    b.initializer(class, || {
        b.update(&place, Arith::Add, b.between(1, 40));
        b.set(own, &place);
        if fails {
            b.throw_if(b.calls().present());
        }
    });
    let body = || {
        let before = b.value(&place);
        let between = b.variable(&place);
        let first_use = match b.below(4) {
            // The class is initialized before the argument is read, and its constructor runs after.
            0 => b
                .construct(class, between.assigned(&place))
                .instance_of(class),
            1 => own.into(),
            2 => own.assigned(&place),
            _ => {
                let argument = b.fresh(Num::Int, true);
                let id = b.method(
                    Signature::new(class, Purpose::Helper, Ty::INT),
                    &[argument],
                    || Some(if b.flag() { argument + own } else { -argument }),
                );
                b.call(id, [place.clone()])
            }
        };
        b.observe(first_use);
        b.observe(&place - before + between);
    };
    let sometime = || match b.below(4) {
        0 | 1 => body(),
        2 => b.when(b.rarely(), body),
        _ => b.few_trips(|i| b.when(i.present(), body)),
    };
    if fails {
        b.catch(b.block(|| b.when(b.rarely(), body)), [Class::Throwable])
    } else {
        sometime()
    }
}
