//! Whether a compiler takes the instructions that a node is lowered to. Where those depend on the node's place, it must take
//! all that they could be.

use jitfuzz_classfile::Opcode::{self, *};

use crate::Subset;
use crate::full::tree::{Arith, Class, Expr, Form, Op, Stmt, Ty};
use crate::number::{Num, Number};
use crate::sequences::Relation;

/// What pushes a count.
const COUNTS: &[Opcode] = &[
    Iconst0, Iconst1, Iconst2, Iconst3, Iconst4, Iconst5, Bipush, Sipush,
];
const HASH: &[Opcode] = &[Lconst1, Ldc2W, Bipush, I2l, Lmul, Ladd, Lushr, Lxor, Dup2];
const CALLS: &[Opcode] = &[
    Invokestatic,
    Invokevirtual,
    Invokespecial,
    Invokeinterface,
    New,
    Dup,
    Getstatic,
    Checkcast,
];

/// Whether a method may hash what it observes.
pub(super) fn takes_the_hash(subset: Subset) -> bool {
    subset.has_all(HASH)
        && subset.has_all(&[Invokestatic, Getstatic, Putstatic])
        && takes_type(subset, Ty::LONG)
}

/// Whether it has variables of a type.
pub(super) fn takes_type(subset: Subset, ty: Ty) -> bool {
    subset.has_family(ty.num().map_or(4, |num| num as usize))
}

fn pushes(number: Number) -> Opcode {
    let small = |first: Opcode, count| {
        let position = (0..count).position(|it| number == Number::whole(number.num, it));
        position.map(|it| Opcode::ALL[first as usize + it])
    };
    match (number.num, number.bits()) {
        (Num::Int, -1) => IconstM1,
        (Num::Int, -128..=127) => small(Iconst0, 6).unwrap_or(Bipush),
        (Num::Int, -32768..=32767) => Sipush,
        (Num::Int, _) => Ldc,
        (Num::Long, _) => small(Lconst0, 2).unwrap_or(Ldc2W),
        (Num::Float, _) => small(Fconst0, 3).unwrap_or(Ldc),
        (Num::Double, _) => small(Dconst0, 2).unwrap_or(Ldc2W),
    }
}

fn is_wide(ty: Ty) -> bool {
    matches!(ty.num(), Some(Num::Long | Num::Double))
}

fn takes_increment(subset: Subset, amount: i64) -> bool {
    subset.has(Iinc) && (i8::try_from(amount).is_ok() || subset.has(Wide))
}

fn takes_comparison(subset: Subset, relation: Relation, right: &Expr) -> bool {
    let both = [relation, relation.negated()];
    match right.ty.num() {
        None => subset.has_all(&[Ifnull, Ifnonnull, IfAcmpeq, IfAcmpne]),
        Some(Num::Int) if right.constant() != Some(Number::int(0)) => {
            subset.has_all(&both.map(Relation::between_ints))
        }
        Some(num) => {
            let compares: [&[Opcode]; 4] = [&[], &[Lcmp], &[Fcmpl, Fcmpg], &[Dcmpl, Dcmpg]];
            subset.has_all(num.select(compares))
                && subset.has_all(&both.map(Relation::against_zero))
        }
    }
}

/// Whether it takes an expression's own instructions, whatever its operands need.
pub(super) fn takes_node(subset: Subset, expr: &Expr) -> bool {
    let operands = &expr.operands[..];
    let has = |opcodes: &[Opcode]| subset.has_all(opcodes);
    let is_taken = match expr.op {
        Op::AtMost(_) | Op::Then | Op::And | Op::Or | Op::Not | Op::Repeat(_) | Op::Previous => {
            true
        }
        Op::Const(number) => has(&[pushes(number)]),
        Op::WarmCalls => has(COUNTS),
        Op::Null => has(&[AconstNull]),
        Op::Text(_) => has(&[Ldc]),
        Op::Local(var) => takes_type(subset, var.ty),
        Op::Field(field) if field.is_static() => has(&[Getstatic, Putstatic]),
        Op::Field(field) => {
            has(&[Getfield, Putfield, Dup]) && (!field.owner.is_declared() || has(CALLS))
        }
        Op::Element => match operands[0].ty {
            Ty::Array(prim) => {
                has(&[prim.load_op(), prim.store_op(), Dup2]) && has(prim.narrowing().as_slice())
            }
            _ => has(&[Aaload, Aastore]),
        },
        Op::Set => {
            let copies = if is_wide(expr.ty) {
                [Dup2, Dup2X1, Dup2X2]
            } else {
                [Dup, DupX1, DupX2]
            };
            expr.ty == Ty::Void || has(&[copies[operands[0].operands.len()]])
        }
        Op::Update(arith) => {
            let is_increment = arith == Arith::Add && matches!(operands[0].op, Op::Local(_));
            let amount = operands[1]
                .constant()
                .filter(|it| is_increment && it.num == Num::Int);
            has(&[arith.opcode(operands[0].num())])
                && amount.is_none_or(|it| takes_increment(subset, it.bits()))
                && (matches!(operands[0].op, Op::Local(_)) || has(&[I2b, I2c, I2s]))
        }
        Op::PostAdd(amount) => takes_increment(subset, amount.into()),
        Op::Arith(arith) => has(&[arith.opcode(expr.num())]),
        Op::Swapped(arith) => has(&[
            arith.opcode(expr.num()),
            Swap,
            DupX2,
            Dup2X1,
            Dup2X2,
            Pop,
            Pop2,
        ]),
        Op::Negate => has(&[expr.num().op(Ineg)]),
        Op::Cast(prim) => has(prim
            .narrowing()
            .or(operands[0].num().conversion_to(prim.num()))
            .as_slice()),
        Op::Compare(opcode) => has(&[opcode]),
        Op::Mix => has(HASH),
        Op::Select => has(&[Goto]),
        Op::Is(relation) => takes_comparison(subset, relation, &operands[1]),
        Op::Length => has(&[Arraylength]),
        Op::InstanceOf(_) => has(&[Instanceof]),
        Op::CheckCast(_) => has(&[Checkcast]),
        Op::NewArray(Ty::Array(_)) => has(&[Newarray]),
        Op::NewArray(_) => has(&[Anewarray, Multianewarray]),
        Op::Call(_) => has(&[Invokestatic]),
        Op::Library(function) if matches!(function.form, Form::Total | Form::Static) => {
            has(&[Invokestatic])
        }
        Op::Recurse => has(&[Invokestatic, Iconst1, Isub, Ifle, Ifgt, Goto]),
        Op::Library(_) | Op::Dispatch(_) | Op::Super(_) | Op::CloneArray | Op::CloneObject(_) => {
            has(CALLS)
        }
        Op::New(class) if !class.is_declared() => has(&[New, Dup, Invokespecial]),
        Op::Lambda(_) => has(&[Invokedynamic]),
        _ => subset.has_all_code(),
    };
    let is_value = expr.ty.is_reference() || expr.ty.num().is_some();
    is_taken && (!is_value || takes_type(subset, expr.ty))
}

/// The same, with its operands.
pub(super) fn takes_expr(subset: Subset, expr: &Expr) -> bool {
    takes_node(subset, expr) && expr.operands.iter().all(|it| takes_expr(subset, it))
}

/// Whether it takes a statement's own instructions, whatever its parts need.
pub(super) fn takes_stmt(subset: Subset, stmt: &Stmt) -> bool {
    let has = |opcodes: &[Opcode]| subset.has_all(opcodes);
    let catches =
        || subset.has_handlers && takes_type(subset, Ty::Object(Class::Throwable)) && has(&[Goto]);
    // A guard, or a graph's fuel.
    let counts = || has(COUNTS) && has(&[Iinc, Iflt, Goto]);
    match stmt {
        Stmt::Idiom(..) | Stmt::Observe(_) | Stmt::Return(_) | Stmt::Construct { .. } => true,
        Stmt::Let(var, _) => takes_type(subset, var.ty),
        Stmt::Eval(expr) => {
            expr.ty == Ty::Void || has(&[if is_wide(expr.ty) { Pop2 } else { Pop }])
        }
        Stmt::If(_, _, otherwise) => otherwise.is_empty() || has(&[Goto]),
        Stmt::Break(_) | Stmt::Continue(_) => has(&[Goto]),
        Stmt::Loop(it) => {
            let (counter, (arith, amount)) = (Expr::from(it.counter), it.header.step);
            let step = match it.wrapping_step() {
                Some(step) => Expr {
                    ty: Ty::Void,
                    ..step
                },
                None => Expr::new(
                    Op::Update(arith),
                    Ty::Void,
                    [counter.clone(), amount.into()],
                ),
            };
            counts() && takes_expr(subset, &step) && takes_expr(subset, &it.header.test(counter))
        }
        Stmt::Switch(it) => has(&[
            Goto,
            if it.is_table && !it.arms.is_empty() {
                Tableswitch
            } else {
                Lookupswitch
            },
        ]),
        Stmt::Graph(it) => {
            let adds =
                |ty: Ty| ty.num().is_some_and(|num| has(&[num.op(Iadd)])) && takes_type(subset, ty);
            counts()
                && has(&[Tableswitch, Ldc, Ldc2W, Lconst1, Fconst1, Fconst2, Dconst1])
                && it.carried.iter().all(|(var, _)| adds(var.ty))
        }
        Stmt::Try(..) => catches(),
        Stmt::Finally(..) => catches() && has(&[Athrow, AconstNull, Jsr, Ret]),
        Stmt::Synchronized(..) => catches() && has(&[Athrow, Dup, Monitorenter, Monitorexit]),
        Stmt::Throw(_) => has(&[Athrow, New, Dup, Invokespecial]),
        Stmt::Endless(..) => has(&[Goto]) && takes_expr(subset, &Stmt::never()),
        Stmt::Collect | Stmt::Snippet(..) => subset.has_all_code(),
    }
}
