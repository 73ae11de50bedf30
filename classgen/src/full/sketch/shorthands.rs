//! Writes out what a sketch holds in short: repeated expressions, and collections.

use crate::full::tree::library::GC;
use crate::full::tree::{Expr, Field, Method, Op, Part, Stmt, Term};

pub(super) fn expand(method: &mut Method) {
    method.body.iter_mut().for_each(expand_stmt);
}

fn expand_stmt(stmt: &mut Stmt) {
    if let Stmt::Collect = stmt {
        let is_due = Field::CALLS.ends_warm_up();
        *stmt = Stmt::If(is_due, vec![Stmt::Eval(GC.of([]))], Vec::new());
    }
    stmt.parts_mut(|part| match part {
        Part::Expr(expr) => expand_expr(expr),
        Part::Block(block) => block.iter_mut().for_each(expand_stmt),
    });
}

fn expand_expr(expr: &mut Expr) {
    expr.operands.iter_mut().for_each(expand_expr);
    let (Op::Repeat(count), [start, step]) = (expr.op, &expr.operands[..]) else {
        return;
    };
    let whole = (0..count).fold(start.clone(), |previous, _| {
        let (mut next, mut previous) = (step.clone(), Some(previous));
        next.walk_mut(
            &mut |hole| match previous.take_if(|_| hole.op == Op::Previous) {
                Some(value) => {
                    *hole = value.upcast(hole.ty);
                    false
                }
                None => true,
            },
        );
        next
    });
    *expr = whole.upcast(expr.ty);
}
