//! Edits of methods. Linking removes a method that nothing calls any more, so no edit has to.

use super::Countdown;
use super::stmts::each_block;
use crate::full::tree::{
    Class, Encoding, Expr, Inlining, Method, MethodId, Op, Part, Purpose, Stmt, Tier, Unit,
};

/// How many expressions of the program have this operation.
pub(super) fn count(unit: &Unit, op: Op) -> usize {
    let mut count = 0;
    unit.methods
        .values()
        .for_each(|method| method.walk_exprs(|expr| count += usize::from(expr.op == op)));
    count
}

fn recurses(method: &Method) -> bool {
    let mut recurses = false;
    method.walk_exprs(|expr| recurses |= expr.op == Op::Recurse);
    recurses
}

/// Drops a flag, a directive, a parameter, or a method that the program can do without.
pub(super) fn simplify(unit: &mut Unit, countdown: &mut Countdown) {
    for id in unit.methods.keys().copied().collect::<Vec<_>>() {
        let has_fixed_parameters = id == MethodId::T
            || count(unit, Op::Call(id)) == 0
            || count(unit, Op::Lambda(id)) > 0
            || recurses(&unit.methods[&id]);
        let method = unit
            .methods
            .get_mut(&id)
            .expect("no edit has been made yet");
        let signature = &mut method.signature;
        let is_optional = match signature.purpose {
            Purpose::Virtual(selector) => {
                let (classes, owner) =
                    (&unit.declarations, unit.declarations.method(selector).owner);
                let mut ancestors = classes.lineage(signature.owner).skip(1);
                ancestors.any(|it| classes.of(it).is_concrete() && classes.is_subclass(it, owner))
            }
            purpose => matches!(purpose, Purpose::Initializer | Purpose::Constructor),
        };
        if is_optional && countdown.is_due() {
            unit.methods.remove(&id);
        } else if signature.is_synchronized && countdown.is_due() {
            signature.is_synchronized = false;
        } else if signature.encoding != Encoding::Shortest && countdown.is_due() {
            signature.encoding = Encoding::Shortest;
        } else if signature.directives.tier != Tier::Default && countdown.is_due() {
            signature.directives.tier = Tier::Default;
        } else if signature.directives.inlining != Inlining::Default && countdown.is_due() {
            signature.directives.inlining = Inlining::Default;
        } else if let Some(index) = countdown.among(if has_fixed_parameters {
            0
        } else {
            method.parameters.len()
        }) {
            method.parameters.remove(index);
            for stmt in unit
                .methods
                .values_mut()
                .flat_map(|method| &mut method.body)
            {
                stmt.walk_exprs_mut(&mut |expr| {
                    if expr.op == Op::Call(id) {
                        expr.operands.remove(index);
                    }
                    true
                });
            }
        }
    }
}

/// Moves the body of a method to before its only call.
pub(super) fn inline(unit: &mut Unit, countdown: &mut Countdown) {
    let is_inlinable = |&(&id, method): &(&MethodId, &Method)| {
        let mut returns = 0;
        method.walk(|stmt| returns += usize::from(matches!(stmt, Stmt::Return(_))));
        let is_straight =
            returns == usize::from(matches!(method.body.last(), Some(Stmt::Return(_))));
        let is_called_once = count(unit, Op::Call(id)) == 1
            && count(unit, Op::Lambda(id)) == 0
            && !is_called_in_graph(unit, id);
        // `t` is the method under test, so it stays one.
        let is_movable = id != MethodId::T && method.signature.owner == Class::Main;
        is_movable && is_straight && is_called_once && !recurses(method)
    };
    let Some((&id, _)) = unit
        .methods
        .iter()
        .filter(is_inlinable)
        .find(|_| countdown.is_due())
    else {
        return;
    };
    let Some(Method {
        parameters,
        mut body,
        ..
    }) = unit.methods.remove(&id)
    else {
        return;
    };
    let result = match body.pop() {
        Some(Stmt::Return(result)) => result,
        last => {
            body.extend(last);
            None
        }
    };
    each_block(unit, &mut Countdown(Some(0)), |block, done| {
        for index in 0..block.len() {
            let mut arguments = None;
            block[index].parts_mut(|part| {
                let Part::Expr(root) = part else { return };
                root.walk_mut(&mut |expr| {
                    if expr.op == Op::Call(id) {
                        // Only a statement or an effect calls a void method, and those take any value.
                        let value = result.clone().unwrap_or_else(|| Expr::from(0));
                        arguments = Some(std::mem::replace(expr, value).operands);
                    }
                    true
                });
            });
            if let Some(arguments) = arguments {
                let bindings = parameters
                    .iter()
                    .zip(arguments)
                    .map(|(&var, value)| Stmt::Let(var, value));
                block.splice(index..index, bindings.chain(body.iter().cloned()));
                done.is_due();
                return;
            }
        }
    });
}

/// A call in a graph is not inlined: operands wait on the stack there, so its nodes cannot hold
/// loops or handlers.
fn is_called_in_graph(unit: &Unit, id: MethodId) -> bool {
    let mut is_called = false;
    for method in unit.methods.values() {
        method.walk(|stmt| {
            if let Stmt::Graph(_) = stmt {
                stmt.walk_exprs(&mut |expr| is_called |= expr.op == Op::Call(id));
            }
        });
    }
    is_called
}
