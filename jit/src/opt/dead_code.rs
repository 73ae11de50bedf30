//! Removes the values that no effect depends on, cycles of parameters included.

use crate::Pass;
use crate::compilation::Compilation;
use crate::ir::{Graph, Op, ValueId};

pub(super) fn run(g: &mut Graph, cx: &mut Compilation<'_>) {
    let nodes = g.block_ids().flat_map(|block| g.nodes_of(block));
    let mut work: Vec<ValueId> = nodes.filter(|&node| !g[node].op.is_removable()).collect();
    let mut live = vec![false; g.nodes.len()];
    while let Some(node) = work.pop() {
        if !std::mem::replace(&mut live[node.index()], true) {
            match g[node].op {
                Op::Jump => {}
                Op::Param => work.extend(g.incoming(node)),
                _ => work.extend_from_slice(&g[node].args),
            }
        }
    }
    let values = g.blocks.iter().flat_map(|block| block.params.iter().chain(&block.body));
    let dead: Vec<ValueId> = values.copied().filter(|value| !live[value.index()]).collect();
    // Dead values use each other, so they can only go together.
    if !dead.is_empty() && cx.fire(Pass::DeadCode) {
        dead.into_iter().for_each(|value| g.remove(value));
    }
}
