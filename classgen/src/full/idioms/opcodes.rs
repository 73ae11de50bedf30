//! The least code that holds a chosen opcode. It serves the filter of opcodes, and keeps rare ones in every corpus.

use jitfuzz_classfile::Format;
use jitfuzz_classfile::Opcode::{self, *};

use super::calls::lambda;
use crate::ClassVersion;
use crate::full::builder::Builder;
use crate::full::tree::{Arith, Class, Encoding, Expr, Field, Op, Role, Signature, Stmt, Term, Ty};
use crate::number::{Num, Number, Prim};
use crate::sequences::Relation;

pub(super) fn opcodes(b: &Builder) {
    let choices = match b.opcodes {
        Some(allowed) => Vec::from_iter(allowed.iter()),
        None => Vec::from_iter(Opcode::ALL.into_iter().filter(|&it| b.subset.has(it))),
    };
    let body = || b.times(1, 3, || focus(b, b.pick(&choices)));
    if b.one_in(3) {
        b.count_to(3, 3, |_| body())
    } else {
        body()
    }
}

/// The position of an opcode in the family that starts with `first`.
fn rank(op: Opcode, first: Opcode) -> usize {
    op as usize - first as usize
}

fn focus(b: &Builder, op: Opcode) {
    let within = |first, last| (first..=last).contains(&op).then(|| rank(op, first));
    if let Some(value) = b.operator(op, 2) {
        b.observe(value);
    } else if let Some(constant) = constant(b, op) {
        b.observe(b.value(constant));
    } else if let Format::ImplicitLocal(slot) = op.format() {
        local(
            b,
            rank(op, if op < Istore0 { Iload0 } else { Istore0 }) / 4,
            slot.into(),
        );
    } else if let Some(family) = within(Iload, Aload)
        .or(within(Istore, Astore))
        .or(within(Ireturn, Areturn))
    {
        local(b, family, 4);
    } else if let Some(family) = within(Iaload, Saload).or(within(Iastore, Sastore)) {
        element(b, family);
    } else if (Pop..=Swap).contains(&op) {
        shuffle(b, op);
    } else if (Ifeq..=Goto).contains(&op) || matches!(op, Ifnull | Ifnonnull) {
        branch(b, op);
    } else {
        other(b, op);
    }
}

fn constant(b: &Builder, op: Opcode) -> Option<Expr> {
    let small = |num, first| Some((rank(op, first) as i32).to(num));
    match op {
        IconstM1 => Some((-1).into()),
        Iconst0 | Iconst1 | Iconst2 | Iconst3 | Iconst4 | Iconst5 => small(Num::Int, Iconst0),
        Lconst0 | Lconst1 => small(Num::Long, Lconst0),
        Fconst0 | Fconst1 | Fconst2 => small(Num::Float, Fconst0),
        Dconst0 | Dconst1 => small(Num::Double, Dconst0),
        Bipush => Some(b.pick(&[127, -128, 6, -2]).into()),
        Sipush => Some(b.pick(&[32767, -32768, 128, -129]).into()),
        Ldc => Some(b.pick(&[i32::MAX, i32::MIN, 32768, -32769]).into()),
        Ldc2W => Some(Number::min(b.pick(&[Num::Long, Num::Double])).into()),
        _ => None,
    }
}

/// An object or null.
fn maybe_object(b: &Builder) -> Expr {
    b.opaque(Num::Int)
        .is(Relation::Lt, 0)
        .select(Expr::null(Ty::A), b.construct(Class::A, b.leaf(Num::Int)))
}

fn key(b: &Builder, object: impl Term) -> Expr {
    object.dot(b.named(Field::KEY))
}

/// A method that stores to, loads and returns a local in a slot: an int, a long, a float, a double or a reference.
fn local(b: &Builder, family: usize, slot: usize) {
    let value = || {
        Num::ALL.get(family).map_or_else(
            || b.construct(Class::A, b.leaf(Num::Int)),
            |&num| b.expr(num, 1),
        )
    };
    let arguments: Vec<_> = (0..slot)
        .map(|_| b.leaf(Num::Int))
        .chain([value()])
        .collect();
    let parameters: Vec<_> = arguments
        .iter()
        .map(|argument| b.fresh(argument.ty, false))
        .collect();
    let id = b.method(Signature::helper(parameters[slot].ty), &parameters, || {
        b.set(parameters[slot], value());
        Some(parameters[slot].into())
    });
    let result = b.call(id, arguments);
    b.observe(if result.ty == Ty::A {
        key(b, result)
    } else {
        result
    });
}

fn element(b: &Builder, family: usize) {
    let index = || {
        if b.flag() {
            b.opaque(Num::Int)
        } else {
            b.between(0, 1).into()
        }
    };
    if family == 4 {
        let array = b.value(b.new_array(Ty::Objects(Class::A), 2));
        b.set(array.at(index()), b.construct(Class::A, b.leaf(Num::Int)));
        return b.observe(key(b, array.at(index())));
    }
    let prim = if family == 5 && b.one_in(4) {
        Prim::Boolean
    } else {
        Prim::ALL[family - usize::from(family > 4)]
    };
    let array = b.value(b.new_array(Ty::Array(prim), 2));
    b.eval(array.at(index()).assign(b.expr(prim.num(), 1)));
    b.observe(array.at(index()));
}

fn shuffle(b: &Builder, op: Opcode) {
    let num = if matches!(op, Pop2 | Dup2 | Dup2X1 | Dup2X2) {
        Num::Long
    } else {
        Num::Int
    };
    let place = match op {
        Pop | Pop2 => return b.eval(b.expr(num, 1)),
        Swap => {
            return b.observe(Expr::new(
                Op::Swapped(Arith::Add),
                num,
                [b.expr(num, 1), b.expr(num, 1)],
            ));
        }
        Dup | Dup2 => b.variable(b.leaf(num)).into(),
        DupX1 | Dup2X1 => b
            .construct(Class::A, 0)
            .dot(b.field(Role::Instance, num.into())),
        _ => b.new_array(Ty::Array(num.into()), 1).at(0),
    };
    b.observe(place.assigned(b.expr(num, 1)));
}

/// A conditional that compiles to `op`. As in javac, a test becomes the branch on its opposite.
fn branch(b: &Builder, op: Opcode) {
    let opposite = |first| Relation::ALL[rank(op, first) % 6].negated();
    let test = match op {
        Ifnull | Ifnonnull => maybe_object(b).is(opposite(Ifnull), Expr::null(Ty::A)),
        IfAcmpeq | IfAcmpne => maybe_object(b).is(opposite(IfAcmpeq), maybe_object(b)),
        _ if op < IfIcmpeq => b.expr(Num::Int, 1).is(opposite(Ifeq), 0),
        _ => b
            .expr(Num::Int, 1)
            .is(opposite(IfIcmpeq), b.opaque(Num::Int)),
    };
    b.observe(test.select(1, 2));
}

fn other(b: &Builder, op: Opcode) {
    let observe = || b.observe(b.expr(Num::Int, 1));
    let encoded = |encoding| {
        let argument = b.fresh(Num::Int, false);
        let id = b.method(
            Signature {
                encoding,
                ..Signature::helper(Num::Int)
            },
            &[argument],
            || {
                let step = || b.update(argument, Arith::Add, 3);
                if op == JsrW {
                    b.finally(step, step)
                } else {
                    b.count_to(2, 2, |_| step())
                }
                Some(argument.into())
            },
        );
        b.observe(b.call(id, [b.leaf(Num::Int)]));
    };
    match op {
        Nop => encoded(Encoding::Padded),
        Wide => encoded(Encoding::WideLocals),
        LdcW | GotoW | JsrW => encoded(Encoding::WideOperands),
        Jsr | Ret => b.finally(observe, observe),
        Iinc => b.count_to(2, 2, |counter| b.observe(counter)),
        Tableswitch | Lookupswitch => b.switch(op == Tableswitch, |arm| b.observe(arm as i32)),
        Getstatic | Putstatic => {
            let field = b.field(Role::Static, b.pick(&Prim::ALL));
            b.eval(field.assign(b.expr(Num::Int, 1)));
            b.observe(field);
        }
        Invokevirtual => b.observe(b.dispatch(maybe_object(b), b.leaf(Num::Int))),
        Invokedynamic if b.version == ClassVersion::V52 => {
            b.observe(b.dispatch(lambda(b), b.leaf(Num::Int)))
        }
        Invokeinterface => b.observe(b.dispatch(
            maybe_object(b).upcast(Ty::Object(Class::I)),
            b.leaf(Num::Int),
        )),
        Invokestatic | Return => b.eval(b.helper(Ty::Void, [b.leaf(Num::Int)], |[value]| {
            b.observe(value);
            None
        })),
        Newarray | Arraylength => b.observe(
            b.new_array(Ty::Array(b.pick(&Prim::ALL)), b.between(0, 8))
                .length(),
        ),
        Anewarray => b.observe(b.new_array(Ty::Objects(Class::A), b.between(0, 8)).length()),
        Multianewarray => {
            let ty = Ty::Matrix(b.pick(&Prim::ALL));
            b.observe(
                Expr::new(
                    Op::NewArray(ty),
                    ty,
                    [(); 2].map(|()| b.between(0, 3).at_most(b.len)),
                )
                .length(),
            );
        }
        Athrow => b.when(b.opaque(Num::Int).is(Relation::Lt, 0), || {
            b.push(Stmt::Throw(b.construct(Class::X, 0)))
        }),
        Checkcast => b.observe(key(
            b,
            maybe_object(b).check_cast(b.object_class()).upcast(Ty::A),
        )),
        Instanceof => b.observe(maybe_object(b).instance_of(b.object_class())),
        Monitorenter | Monitorexit => b.synchronized(maybe_object(b), observe),
        _ => b.observe(key(b, maybe_object(b))),
    }
}
