//! A `try` that holds exactly one instruction that can throw.
//!
//! A compiler that takes some instruction for one that cannot throw drops the handler only if
//! nothing else in the block needs it. So the operands are computed before the `try`, and the result
//! is observed after it.

use crate::full::builder::Builder;
use crate::full::tree::library::PARTIAL;
use crate::full::tree::{Arith, Class, Expr, Field, Op, Role, Stmt, Term, Ty, Var};
use crate::number::{Num, Prim};

/// Each gives an expression that throws if its variable is 1, and not if it is 0.
const FAULTS: [fn(&Builder, Var) -> Expr; 10] = [
    division, division, element, element, array_use, field, cast, allocation, call, exact,
];

pub(super) fn lone_fault(b: &Builder) {
    let body = || {
        let is_bad = b.value(bad_bit(b));
        let progress = b.variable(b.opaque(Num::Int));
        let mut result = None;
        let risk = match b.below(12) {
            0 => Stmt::Throw(b.value(or_null(is_bad, b.construct(Class::X, 0))).into()),
            1 => Stmt::Synchronized(b.value(or_null(is_bad, b.new_object())).into(), Vec::new()),
            _ => {
                let fault = with_plain_operands(b, b.pick(&FAULTS)(b, is_bad));
                match fault.ty {
                    Ty::Void => Stmt::Eval(fault),
                    ty => {
                        let start = ty.num().map_or_else(|| Expr::null(ty), |num| b.leaf(num));
                        Stmt::Eval(result.insert(b.variable(start)).assign(fault))
                    }
                }
            }
        };
        let guarded = || {
            b.times(0, 1, || b.update(progress, Arith::Add, 1));
            b.push(risk);
            b.times(0, 1, || b.update(progress, Arith::Add, 2));
        };
        if b.one_in(5) {
            b.attempt(|| b.finally(guarded, || b.update(progress, Arith::Xor, 16)));
        } else {
            b.attempt(guarded);
        }
        b.observe(progress);
        match result {
            Some(value) if value.ty.is_reference() => b.observe(value.present().select(1, 0)),
            Some(value) => b.observe(value),
            None => {}
        }
    };
    if b.one_in(5) {
        b.few_trips(|_| body())
    } else {
        body()
    }
}

/// 1 on some calls, and otherwise 0.
pub(super) fn bad_bit(b: &Builder) -> Expr {
    match b.below(3) {
        0 => b.late_bit(),
        1 => b.opaque(Num::Int) & b.late_bit(),
        _ => b.opaque(Num::Int) & 1,
    }
}

pub(super) fn any_fault(b: &Builder, is_bad: Var) -> Expr {
    b.pick(&FAULTS)(b, is_bad)
}

/// Moves each operand into a variable. The target of an assignment and an `AtMost` stay, and their
/// own operands move instead.
fn with_plain_operands(b: &Builder, mut expr: Expr) -> Expr {
    let assigns = expr.assigns();
    for (index, operand) in expr.operands.iter_mut().enumerate() {
        let stays = (assigns && index == 0) || matches!(operand.op, Op::AtMost(_));
        *operand = if stays {
            with_plain_operands(b, operand.clone())
        } else {
            b.value(&*operand).into()
        };
    }
    expr
}

fn or_null(is_bad: Var, reference: Expr) -> Expr {
    is_bad.present().select(Expr::null(reference.ty), reference)
}

fn division(b: &Builder, is_bad: Var) -> Expr {
    let num = b.pick(&Num::INTEGRAL);
    let divisor = (is_bad - 1).to(num) * b.pick(&[1, -1, -7]);
    b.opaque(num)
        .arith(b.pick(&[Arith::Div, Arith::Rem]), divisor)
}

fn some_array(b: &Builder) -> Expr {
    let ty = if b.one_in(8) {
        Ty::Objects(Class::A)
    } else {
        Ty::Array(b.pick(&Prim::ALL))
    };
    b.new_array(ty, 2)
}

fn element(b: &Builder, is_bad: Var) -> Expr {
    let place = if b.one_in(3) {
        or_null(is_bad, some_array(b)).at(1)
    } else {
        some_array(b).at(is_bad * b.pick(&[2, -1, i32::MIN, i32::MAX]))
    };
    load_or_store(b, place)
}

fn field(b: &Builder, is_bad: Var) -> Expr {
    let field = b.field(Role::Instance, b.pick(&Prim::ALL));
    load_or_store(b, or_null(is_bad, b.new_object()).dot(field))
}

fn load_or_store(b: &Builder, place: Expr) -> Expr {
    if b.flag() {
        return place;
    }
    let value = place
        .ty
        .num()
        .map_or_else(|| b.new_object(), |num| b.leaf(num));
    place.assign(value)
}

fn array_use(b: &Builder, is_bad: Var) -> Expr {
    let array = or_null(is_bad, some_array(b));
    if b.flag() {
        array.length()
    } else {
        Expr::new(Op::CloneArray, array.ty, [array])
    }
}

fn cast(b: &Builder, is_bad: Var) -> Expr {
    let wrong = b.construct(Class::A, b.leaf(Num::Int));
    let object = is_bad.present().select(wrong, b.construct(Class::D, 1));
    if b.one_in(3) {
        let cells = b
            .new_array(Ty::Objects(Class::B), 1)
            .upcast(Ty::Objects(Class::A));
        cells.at(0).assign(object)
    } else {
        object.check_cast(b.pick(&[Class::B, Class::D, Class::J]))
    }
}

fn allocation(b: &Builder, is_bad: Var) -> Expr {
    let length = (is_bad * -3 + 2).at_most(b.len);
    let matrix = Ty::Matrix(b.prim());
    match b.below(3) {
        0 => Expr::new(Op::NewArray(matrix), matrix, [2.at_most(b.len), length]),
        1 => Expr::new(
            Op::NewArray(Ty::Objects(Class::A)),
            Ty::Objects(Class::A),
            [length],
        ),
        _ => Expr::new(Op::NewArray(matrix.element()), matrix.element(), [length]),
    }
}

fn call(b: &Builder, is_bad: Var) -> Expr {
    let receiver = or_null(is_bad, b.new_object());
    match b.below(3) {
        0 => b.dispatch(receiver, b.leaf(Num::Int)),
        1 => b.dispatch(receiver.upcast(Ty::Object(Class::I)), b.leaf(Num::Int)),
        _ => b.helper(Num::Int, [receiver], |[object]| {
            Some(object.dot(b.named(Field::KEY)))
        }),
    }
}

fn exact(b: &Builder, is_bad: Var) -> Expr {
    let num = b.pick(&Num::INTEGRAL);
    let operand = Builder::near_edge(num, b.flag(), (is_bad ^ 1) * 1000);
    b.pick_ref(PARTIAL[num as usize]).of([operand, is_bad + 1])
}
