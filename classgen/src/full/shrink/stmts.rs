//! Edits of statements.

use super::Countdown;
use crate::full::tree::{Block, Expr, Layout, Op, Part, Stmt, Unit};

/// Offers every block to `edit`, outer ones first, until an edit is made.
pub(super) fn each_block(
    unit: &mut Unit,
    countdown: &mut Countdown,
    edit: impl Fn(&mut Block, &mut Countdown),
) {
    let mut level: Vec<&mut Block> = unit
        .methods
        .values_mut()
        .map(|method| &mut method.body)
        .collect();
    while !level.is_empty() {
        let mut inner = Vec::new();
        for block in level {
            edit(block, countdown);
            if countdown.is_over() {
                return;
            }
            for stmt in block {
                stmt.parts_mut(|part| {
                    if let Part::Block(block) = part {
                        inner.push(block);
                    }
                });
            }
        }
        level = inner;
    }
}

pub(super) fn delete(unit: &mut Unit, countdown: &mut Countdown) {
    // Last first, since a declaration can go only after its uses.
    each_block(unit, countdown, |block, countdown| {
        if let Some(index) = countdown.among(block.len()) {
            block.remove(block.len() - 1 - index);
        }
    });
}

/// Replaces a statement by the inside of one of its blocks.
pub(super) fn unwrap(unit: &mut Unit, countdown: &mut Countdown) {
    each_block(unit, countdown, |block, countdown| {
        let found = block.iter().enumerate().find_map(|(index, stmt)| {
            let mut inside = None;
            stmt.parts(|part| match part {
                Part::Block(inner) if !inner.is_empty() && countdown.is_due() => {
                    inside = Some(inner.clone())
                }
                _ => {}
            });
            Some((index, inside?))
        });
        let Some((index, mut inside)) = found else {
            return;
        };
        if let Stmt::Loop(it) = &block[index] {
            inside.insert(0, Stmt::Let(it.counter, it.header.start.clone()));
            inside.extend(it.last.map(|last| Stmt::Let(last, it.counter.into())));
        }
        block.splice(index..=index, inside);
    });
}

/// Takes one detail from a statement: a trip, a guard, an arm, a handler, a jump, or what an unused value has around
/// one of its calculations.
pub(super) fn simplify(unit: &mut Unit, countdown: &mut Countdown) {
    fn remove_one<T>(items: &mut Vec<T>, countdown: &mut Countdown) {
        if let Some(index) = countdown.among(items.len()) {
            items.remove(index);
        }
    }
    let simplify = |stmt: &mut Stmt, countdown: &mut Countdown| match stmt {
        Stmt::Loop(it) => {
            if it.is_guarded && countdown.is_due() {
                it.is_guarded = false;
            } else if it.is_guarded && it.max_trips > 1 && countdown.is_due() {
                it.max_trips /= 2;
            } else if it.header.layout != Layout::TestAtTop && countdown.is_due() {
                it.header.layout = Layout::TestAtTop;
            } else if it.last.is_some() && countdown.is_due() {
                it.last = None;
            } else if it.header.wrap.is_some() && countdown.is_due() {
                it.header.wrap = None;
            } else if it.header.is_unsigned && countdown.is_due() {
                it.header.is_unsigned = false;
            }
        }
        Stmt::Eval(unused) => {
            let mut kept = None;
            for operand in &unused.operands {
                operand.walk(&mut |inner| {
                    if inner.ty.num().is_some() && !inner.operands.is_empty() && countdown.is_due()
                    {
                        kept = Some(inner.clone());
                    }
                });
            }
            if let Some(kept) = kept {
                *unused = kept;
            }
        }
        Stmt::Switch(it) => remove_one(&mut it.arms, countdown),
        Stmt::Try(_, handlers) if handlers.len() > 1 => remove_one(handlers, countdown),
        Stmt::Graph(it) => {
            remove_one(&mut it.carried, countdown);
            if let Some(node) = it
                .nodes
                .iter_mut()
                .filter(|node| node.jump.is_some())
                .find(|_| countdown.is_due())
            {
                node.jump = None;
            }
            if let Some(index) = countdown.among(it.nodes.len()) {
                it.nodes.remove(index);
                let targets = it
                    .nodes
                    .iter_mut()
                    .flat_map(|node| &mut node.jump)
                    .flat_map(|jump| &mut jump.targets);
                targets.for_each(|target| *target -= usize::from(*target > index));
            }
            if it.fuel > 1 && countdown.is_due() {
                it.fuel /= 2;
            }
        }
        _ => {}
    };
    each_block(unit, countdown, |block, countdown| {
        block.iter_mut().for_each(|stmt| simplify(stmt, countdown))
    });
}

/// Puts the value of a declaration or an assignment where the variable is read, if that is one place or the value is a
/// leaf.
pub(super) fn forward(unit: &mut Unit, countdown: &mut Countdown) {
    each_block(unit, countdown, |block, countdown| {
        for index in 0..block.len() {
            let (var, value) = match &block[index] {
                Stmt::Let(var, value) => (*var, value),
                Stmt::Eval(Expr {
                    op: Op::Set,
                    operands,
                    ..
                }) => match operands[0].op {
                    Op::Local(var) => (var, &operands[1]),
                    _ => continue,
                },
                _ => continue,
            };
            let mut uses = 0;
            let mut is_assigned = false;
            for stmt in &block[index + 1..] {
                stmt.walk_exprs(&mut |expr| {
                    uses += usize::from(expr.op == Op::Local(var));
                    is_assigned |= expr.assigns() && expr.operands[0].op == Op::Local(var);
                });
            }
            if !is_assigned
                && (uses == 1 || uses > 1 && value.operands.is_empty())
                && countdown.is_due()
            {
                let value = value.clone();
                block.remove(index);
                for stmt in &mut block[index..] {
                    stmt.walk_exprs_mut(&mut |expr| {
                        let is_use = expr.op == Op::Local(var);
                        if is_use {
                            *expr = Expr {
                                ty: expr.ty,
                                ..value.clone()
                            };
                        }
                        !is_use
                    });
                }
                return;
            }
        }
    });
}
