//! The first use of a class, between two reads of what its static initializer writes.

use crate::full::builder::Builder;
use crate::full::tree::{Arith, Class, Expr, Field, Purpose, Role, Signature, Term, Ty};
use crate::number::Num;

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
