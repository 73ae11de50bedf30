//! Code with no pattern: trees of statements, and graphs of blocks.

use crate::full::builder::{Builder, named_choices};
use crate::full::tree::{Graph, Jump, Node, Stmt};
use crate::number::Num;

pub(super) fn statements(b: &Builder) {
    b.times(1, 3, || statement(b, 2));
}

named_choices! {
    /// The sort of a free statement.
    enum Statement out of 16 {
        3 | 4 => If,
        5 | 6 => IfElse,
        7 | 8 => Loop,
        9 => Switch,
        10 => Jump,
        11 => Try,
        12 => Finally,
        13 => Declaration,
        14 => DeepExpression,
        _ => Simple,
    }
}

/// A statement with at most `depth` levels of statements inside it.
pub(super) fn statement(b: &Builder, depth: u8) {
    let Some(depth) = depth.checked_sub(1) else {
        return b.simple();
    };
    let body = || b.times(1, 2, || statement(b, depth));
    match Statement::draw(b) {
        Statement::If => b.when(b.test(1), body),
        Statement::IfElse => b.either(b.test(2), body, body),
        Statement::Loop => b.some_trips(|_| body()),
        Statement::Switch => b.switch(b.flag(), |_| statement(b, 0)),
        Statement::Jump => b.leave_if(b.test(1)),
        Statement::Try => b.attempt(body),
        Statement::Finally => b.finally(body, || statement(b, depth)),
        Statement::Declaration => {
            let var = b.variable(b.expr(b.num(), 2));
            body();
            b.observe(var);
        }
        Statement::DeepExpression => b.observe(b.expr(b.num(), 4)),
        Statement::Simple => b.simple(),
    }
}

/// Up to 16 blocks that jump anywhere among themselves, which makes loops with several entries.
pub(super) fn free_flow(b: &Builder) {
    let count = b.pick(&[3, 4, 2, 5, 6, 8, 4, 3, 5, 12, 6, 16]);
    let fuel = b.afford(b.between(3, 12));
    let carry = |_| {
        let value = b.leaf(b.num());
        (b.fresh(value.ty, true), value)
    };
    let carried: Vec<_> = (0..b.pick(&[0, 1, 0, 2, 3])).map(carry).collect();
    let steering = b.variable(b.opaque(Num::Int));
    let node = |index: usize| {
        let target = |_| b.below(count + 1);
        let jump = match b.below(6) {
            0..=2 => Some(Jump {
                targets: vec![target(0)],
                on: b.test(0),
            }),
            3 => Some(Jump {
                targets: (0..b.between(1, 3)).map(target).collect(),
                on: steering & 3,
            }),
            _ => None,
        };
        // `steering` records the path taken, and makes the next visit of a node jump elsewhere.
        let record_path = || b.set(steering, steering * 5 + (index as i32 + 1));
        Node {
            body: b.sealed(|| {
                if b.one_in(3) {
                    b.simple()
                } else {
                    record_path()
                }
            }),
            jump,
        }
    };
    let nodes = b.weighted(fuel, || (0..count).map(node).collect());
    let results: Vec<_> = carried.iter().map(|(var, _)| *var).collect();
    b.push(Stmt::Graph(
        Graph {
            carried,
            nodes,
            fuel,
        }
        .into(),
    ));
    results
        .into_iter()
        .chain([steering])
        .for_each(|var| b.observe(var));
}
