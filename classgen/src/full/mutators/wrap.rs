//! Edits that put a run of statements inside something new.

use super::Edit;
use super::sites::{Site, used_vars};
use crate::full::builder::Builder;
use crate::full::tree::{Expr, Method, Op, Signature, Stmt, Ty, Var};

/// Replaces a run of statements by what `enclose` builds around them.
fn wrap(edit: &mut Edit<'_>, enclose: impl FnOnce(&Builder, &dyn Fn())) -> Option<()> {
    let site = Site::before(&edit.input.sketch, edit.random, is_wrappable)?;
    edit.build_at(site, |b, cursor| {
        let run = cursor.run(b.between(1, 3) as usize);
        let body = || {
            cursor.block[run.clone()]
                .iter()
                .for_each(|stmt| b.push(stmt.clone()))
        };
        let wrapped = b.block(|| enclose(b, &body));
        cursor.block.splice(run, wrapped);
    });
    Some(())
}

fn is_wrappable(stmt: &Stmt) -> bool {
    !matches!(stmt, Stmt::Return(_))
}

pub(super) fn in_loop(edit: &mut Edit<'_>) -> Option<()> {
    wrap(edit, |b, body| {
        if b.one_in(3) {
            b.some_trips(|_| body())
        } else {
            b.few_trips(|_| body())
        }
    })
}

pub(super) fn in_handler(edit: &mut Edit<'_>) -> Option<()> {
    wrap(edit, |b, body| {
        if b.one_in(3) {
            b.finally(body, || b.simple())
        } else {
            b.attempt(body)
        }
    })
}

pub(super) fn in_lock(edit: &mut Edit<'_>) -> Option<()> {
    wrap(edit, |b, body| {
        let in_scope = b.pick_visible(|var| var.ty == Ty::A || var.ty.is_array());
        let lock = match (b.below(3), in_scope) {
            (0 | 1, Some(object)) => object.into(),
            (0, None) => b.shared_object(),
            _ => b.new_object(),
        };
        b.synchronized(lock, body);
    })
}

/// Under a test that is cold during the warm-up, or one that goes both ways.
pub(super) fn in_branch(edit: &mut Edit<'_>) -> Option<()> {
    wrap(edit, |b, body| match b.below(5) {
        0 | 1 => b.when(b.rarely(), body),
        2 => b.either(b.rarely(), || b.simple(), body),
        3 => b.either(b.test(0), body, || b.simple()),
        _ => b.when(b.test(1), body),
    })
}

/// Moves the statements into a method, which takes the variables that they use.
pub(super) fn in_call(edit: &mut Edit<'_>) -> Option<()> {
    let site = Site::before(&edit.input.sketch, edit.random, is_wrappable)?;
    let count = edit.random.within(1..=3);
    let cursor = site.open(&mut edit.input.sketch);
    let run = cursor.run(count);
    let mut body: Vec<Stmt> = cursor.block.drain(run).collect();
    let mut parameters: Vec<Var> = used_vars(&body);
    parameters.retain(|var| cursor.scope.visible.contains(var));
    // Assignments to the parameters no longer reach the caller, so the new method observes them.
    let assigned = parameters
        .iter()
        .filter(|var| !var.is_final && var.ty.num().is_some() && is_assigned(**var, &body));
    let observations: Vec<Stmt> = assigned.map(|&var| Stmt::Observe(var.into())).collect();
    body.extend(observations);

    let arguments: Vec<Expr> = parameters.iter().map(|&var| var.into()).collect();
    let signature = Signature {
        is_synchronized: edit.random.one_in(4),
        ..Signature::helper(Ty::Void)
    };
    let id = edit.add_method(Method {
        signature,
        parameters,
        body,
    });
    let call = Expr::new(Op::Call(id), Ty::Void, arguments);
    site.open(&mut edit.input.sketch)
        .insert(vec![Stmt::Eval(call)]);
    Some(())
}

fn is_assigned(var: Var, block: &[Stmt]) -> bool {
    let mut is_assigned = false;
    for stmt in block {
        stmt.walk_exprs(&mut |expr| {
            is_assigned |= expr.assigns() && expr.operands[0].op == Op::Local(var)
        });
    }
    is_assigned
}
