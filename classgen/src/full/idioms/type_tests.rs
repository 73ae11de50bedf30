//! Several type tests and casts of one reference, among classes and interfaces. A compiler decides
//! the later ones from what the earlier ones showed.

use crate::full::builder::Builder;
use crate::full::tree::{Class, Expr, Term, Ty, Var};
use crate::number::Num;

/// Interfaces come more often, since what one of them says of another is the least obvious.
const TESTED: [Class; 11] = {
    use Class::*;
    [I, J, K, I, J, K, A, B, C, D, E]
};

pub(super) fn type_tests(b: &Builder) {
    let tests = |object: Var| b.times(1, 3, || test_twice(b, object));
    if b.flag() {
        let table = b.value(b.new_array(Ty::Objects(Class::Object), 4));
        for index in 0..4 {
            b.set(table.at(index), any_object(b));
        }
        b.repeat(4, |i| tests(b.value(table.at(i))));
    } else {
        let either = || b.test(0).select(any_object(b), any_object(b));
        tests(b.value(b.test(0).select(either(), either())));
    }
}

/// An instance of any class, an array or null, as an `Object`.
fn any_object(b: &Builder) -> Expr {
    use Class::*;
    let object = match b.below(10) {
        0 => Expr::null(Ty::OBJECT),
        1 => b.new_array(Ty::Array(b.prim()), 1),
        _ => b.construct(
            b.or_declared(b.pick(&[C, D, E, A, B]), Ty::OBJECT),
            b.leaf(Num::Int),
        ),
    };
    object.upcast(Ty::OBJECT)
}

fn test_twice(b: &Builder, object: Var) {
    let [first, second] = [(); 2].map(|()| b.or_one_of(b.pick(&TESTED), &b.declared(|_, _| true)));
    let is = |class| object.instance_of(class).present();
    match b.below(6) {
        0 => b.observe(is(first).and(is(second)).select(1, 2)),
        1 => b.observe(is(first).or(is(second)).select(1, 2)),
        2 => b.either(
            is(first),
            || b.observe(object.instance_of(second)),
            || b.observe(object.instance_of(second) + 2),
        ),
        3 => b.attempt(|| b.observe(object.check_cast(first).instance_of(second))),
        4 => b.attempt(|| b.when(is(first), || call(b, object.check_cast(second)))),
        _ => b.when(is(first), || call(b, object.check_cast(first))),
    }
}

/// Calls a method of an interface that the receiver's type has.
fn call(b: &Builder, receiver: Expr) {
    let has = |interface| b.classes().is_subtype(receiver.ty, Ty::Object(interface));
    if !has(Class::I) && !has(Class::J) {
        return b.observe_instance(receiver, 1);
    }
    b.observe(if has(Class::J) && (!has(Class::I) || b.flag()) {
        b.dispatch_second(receiver, b.leaf(Num::Int))
    } else {
        b.dispatch(receiver, b.leaf(Num::Int))
    });
}
