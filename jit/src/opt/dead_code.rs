//! Removes the values that no effect depends on, cycles of parameters included.

use crate::Pass;
use crate::pass_context::PassContext;
use crate::ir::{Graph, Op, ValueId};

pub(super) fn run(g: &mut Graph, cx: &mut PassContext<'_>) {
    let mut live = vec![false; g.nodes.len()];
    let mut work = Vec::new();
    // Backward, a use comes before its definition. Only a parameter leads elsewhere: to what a jump passes to it.
    for block in g.blocks.iter().rev() {
        for &node in block.body.iter().chain(&block.end).rev() {
            let it = &g[node];
            live[node.index()] |= !it.op.is_removable();
            if live[node.index()] && !matches!(it.op, Op::Jump) {
                it.args.iter().for_each(|arg| live[arg.index()] = true);
            }
        }
        work.extend(block.params.iter().filter(|param| live[param.index()]));
    }
    while let Some(node) = work.pop() {
        let mut reach = |value: ValueId| {
            if !std::mem::replace(&mut live[value.index()], true) {
                work.push(value);
            }
        };
        match g[node].op {
            Op::Param => g.incoming(node).for_each(reach),
            _ => g[node].args.iter().for_each(|&arg| reach(arg)),
        }
    }
    let values = g
        .blocks
        .iter()
        .flat_map(|block| block.params.iter().chain(&block.body));
    let dead: Vec<ValueId> = values
        .copied()
        .filter(|value| !live[value.index()])
        .collect();
    // Dead values use each other, so they can only go together.
    if !dead.is_empty() && cx.fire(Pass::DeadCode) {
        dead.into_iter().for_each(|value| g.remove(value));
    }
}
