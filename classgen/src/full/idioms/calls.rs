//! Calls: sites that gain receivers, lambdas, earlier methods, recursion, and arguments that overflow the registers.

use crate::full::builder::Builder;
use crate::full::tree::{Class, Expr, Field, Op, Signature, Term, Ty, Var};
use crate::number::{Num, Prim};
use crate::{CONFIG, ClassVersion};

const INTERFACE: Ty = Ty::Object(Class::I);

/// A call site or a type test that sees one class during the warm-up, and then more.
pub(super) fn dispatch(b: &Builder) {
    let ty = if b.flag() { INTERFACE } else { Ty::A };
    let make = || {
        match b.below(8) {
            4 => b.shared_object(),
            5 if ty == INTERFACE => b.construct(Class::E, 0),
            6 if ty == INTERFACE && b.version == ClassVersion::V52 => lambda(b),
            7 => Expr::null(ty),
            _ => b.construct(b.or_declared(b.object_class(), ty), b.leaf(Num::Int)),
        }
        .upcast(ty)
    };
    match b.below(4) {
        0 => use_receiver(b, b.value(b.rarely().select(make(), make()))),
        1 => use_receiver(
            b,
            b.value(b.test(0).select(make(), b.rarely().select(make(), make()))),
        ),
        2 => {
            let receiver = b.variable(make());
            b.few_trips(|_| {
                use_receiver(b, receiver);
                b.when(b.rarely(), || b.set(receiver, make()));
            });
        }
        _ => {
            let table = b.value(b.new_array(Ty::Objects(ty.class().unwrap_or(Class::A)), 4));
            (0..4).for_each(|index| b.set(table.at(index), make()));
            let mask = b.value((b.late_bit() * b.pick(&[3, 1, 2])) | b.below(2) as i32);
            b.repeat(4, |i| use_receiver(b, b.value(table.at(i & mask))));
        }
    }
}

fn use_receiver(b: &Builder, receiver: Var) {
    b.times(1, 2, || {
        let class = b.object_class();
        let cast = || receiver.check_cast(class).upcast(Ty::A);
        match b.below(8) {
            4 => b.when(receiver.instance_of(class).present(), || {
                b.observe(b.dispatch(cast(), 1))
            }),
            5 => b.observe(
                receiver.instance_of(class) * 2
                    + receiver.instance_of(b.pick(&[Class::I, Class::B])),
            ),
            6 => b.when(receiver.instance_of(b.object_class()).present(), || {
                b.observe(cast().dot(b.named(Field::KEY)))
            }),
            // A true `instanceof` proves that the receiver is not null. A false one proves nothing.
            7 => {
                let probe = || {
                    b.observe(if b.flag() {
                        receiver.present().select(1, 2)
                    } else {
                        b.dispatch(receiver, 2)
                    })
                };
                b.either(receiver.instance_of(class).present(), probe, probe);
            }
            _ => b.observe(b.dispatch(receiver, b.leaf(Num::Int))),
        }
    });
}

/// An `I` that captures up to two numbers.
pub(super) fn lambda(b: &Builder) -> Expr {
    let captures: Vec<_> = (0..b.below(3)).map(|_| b.opaque(b.num())).collect();
    let parameters: Vec<_> = captures
        .iter()
        .map(|it| it.ty)
        .chain([Ty::INT])
        .map(|ty| b.fresh(ty, true))
        .collect();
    let sum = || {
        parameters
            .iter()
            .fold(b.constant(Num::Int), |sum, &parameter| sum + parameter)
    };
    Expr::new(
        Op::Lambda(b.method(Signature::helper(Num::Int), &parameters, || Some(sum()))),
        INTERFACE,
        captures,
    )
}

pub(super) fn calls(b: &Builder) {
    match b.below(6) {
        0 => b.use_result(b.call_earlier(CONFIG.sweeps).unwrap_or_else(|| chain(b, 2))),
        1 => b.few_trips(|_| {
            b.use_result(b.call_earlier(CONFIG.sweeps).unwrap_or_else(|| chain(b, 1)))
        }),
        2 => b.observe(chain(b, b.between(1, 3))),
        3 => many_arguments(b),
        _ => recursion(b),
    }
}

/// Small methods that call one another, with a cold path at some depth and results of any width.
fn chain(b: &Builder, depth: i32) -> Expr {
    let result = b.pick(&Prim::ALL);
    b.helper(
        Ty::Prim(result),
        [b.leaf(Num::Int), b.leaf(b.num())],
        |[key, _]| {
            b.times(0, 1, || b.when(b.rarely(), || b.simple()));
            let inner = if depth > 1 {
                chain(b, depth - 1)
            } else {
                b.expr(result.num(), 2)
            };
            Some(inner + key)
        },
    )
}

fn many_arguments(b: &Builder) {
    let count = b.between(7, CONFIG.max_parameters as i32);
    let arguments: Vec<_> = (0..count).map(|_| b.leaf(b.pick(&Num::ALL))).collect();
    let parameters: Vec<_> = arguments
        .iter()
        .map(|argument| b.fresh(argument.ty, true))
        .collect();
    let id = b.method(Signature::helper(Ty::Void), &parameters, || {
        b.times(0, 1, || b.when(b.rarely(), || b.simple()));
        parameters
            .iter()
            .for_each(|&parameter| b.observe(parameter));
        None
    });
    b.eval(b.call(id, arguments));
}

fn recursion(b: &Builder) {
    let num = b.num();
    let deepest = b.afford(b.pick(&[4, 2, 8])) - 1;
    let depth = b.fresh(Num::Int, true);
    let carried = b.fresh(num, false);
    let id = b.weighted(deepest + 1, || {
        b.method(Signature::helper(num), &[depth, carried], || {
            b.times(0, 1, || b.simple());
            let deeper = Expr::new(Op::Recurse, num, [carried.into(), b.expr(num, 1)]);
            Some(if b.flag() {
                b.opaque(num).arith(b.combiner(num), deeper)
            } else {
                deeper + depth
            })
        })
    });
    let depth = if b.flag() {
        b.opaque(Num::Int) & deepest
    } else {
        deepest.into()
    };
    b.observe(b.call(id, [depth.at_most(deepest), b.leaf(num)]));
}
