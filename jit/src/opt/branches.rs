//! Turns a branch or a switch on a constant into a jump, and joins a block to a successor that only it leads to.

use crate::Pass;
use crate::pass_context::PassContext;
use crate::ir::{BlockId, Graph, Op};

pub(super) fn run(g: &mut Graph, cx: &mut PassContext<'_>) {
    let before = cx.rewrites;
    for block in g.block_ids() {
        if let Some(taken) = decided(g, block).filter(|_| cx.fire(Pass::Branches)) {
            g.jump(block, g[block].successors[taken], &[]);
        }
    }
    if cx.rewrites != before {
        g.tidy();
    }
    for block in g.block_ids() {
        while g[block].end.is_some_and(|end| g[end].op == Op::Jump)
            && g[g[block].successors[0]].predecessors.len() == 1
            && cx.fire(Pass::Branches)
        {
            absorb_successor(g, block);
        }
    }
}

/// The index of the successor that control always takes.
fn decided(g: &Graph, block: BlockId) -> Option<usize> {
    let end = g.end(block);
    match g[end].op {
        Op::Branch => Some(usize::from(g.bits(g.arg(end, 0))? == 0)),
        Op::Switch(table) if g[table].is_empty() => Some(0),
        Op::Switch(table) => {
            let key = g.integer(g.arg(end, 0))?;
            Some(
                g[table]
                    .iter()
                    .find(|case| i64::from(case.0) == key)
                    .map_or(0, |case| case.1),
            )
        }
        _ => None,
    }
}

/// In a tidy graph, a block with one predecessor has no parameters.
fn absorb_successor(g: &mut Graph, block: BlockId) {
    let next = g[block].successors[0];
    let (end, successors) = (g.end(next), g[next].successors.clone());
    let absorbed = std::mem::take(&mut g[next].body);
    g[block].body.extend(absorbed);
    g.set_end(next, Op::Removed, &[], &[]);
    g.set_end(block, g[end].op, &g.args(end), &successors);
}
