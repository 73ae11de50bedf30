//! Removes decided branches, and joins blocks.
//!
//! First, a branch or a switch on a constant becomes a jump, as does a switch that has only its
//! default. The graph is then tidied, which drops the blocks that have become unreachable and the
//! parameters that are left with one input. Second, a block that jumps to a successor with no other
//! predecessor absorbs that successor.
//!
//! ```text
//! b0: branch 1 -> b1, b2         b0: x
//! b1: x; jump 5 -> b3       =>       return 5
//! b2: y; jump 6 -> b3
//! b3(v): return v
//! ```
//!
//! The tidying between the two steps is needed for correctness. Absorbing a block drops the jump's
//! arguments, which is right only because a block with one predecessor has no parameters in a tidy
//! graph.
//!
//! Joining matters to the passes that look at single blocks, such as store elimination,
//! if-conversion and vectorization.

use crate::Pass;
use crate::ir::{BlockId, Graph, Op};
use crate::pass_context::PassContext;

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
    let end = g.end(next);
    let successors = g[next].successors.clone();
    let absorbed = std::mem::take(&mut g[next].body);
    g[block].body.extend(absorbed);
    g.set_end(next, Op::Removed, &[], &[]);
    g.set_end(block, g[end].op, &g.args(end), &successors);
}
