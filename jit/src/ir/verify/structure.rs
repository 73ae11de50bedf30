//! The structure lane.

use super::{Verdict, require};
use crate::ir::{BlockId, Graph, Op};

pub(super) fn check(g: &Graph) -> Verdict {
    let mut placed = vec![false; g.nodes.len()];
    for block in g.block_ids() {
        check_edges(g, block)?;
        let params = g[block].params.iter().map(|&param| (param, true));
        for (node, is_param) in params.chain(g.nodes_of(block).map(|node| (node, false))) {
            let op = g[node].op;
            let again = std::mem::replace(&mut placed[node.index()], true);
            require(!again && g[node].block == block, g, node, "is listed twice, or in another block")?;
            let belongs = (op == Op::Param) == is_param && op.ends_block() == (Some(node) == g[block].end);
            require(belongs && !op.is_gone() && g.bits(node).is_none(), g, node, "does not belong where it is")?;
        }
    }
    for block in g.block_ids() {
        let (mut safepoint, mut awaited) = (None, false);
        for node in g.nodes_of(block) {
            let exists = g[node].args.iter().all(|&arg| placed[arg.index()] || g.bits(arg).is_some());
            require(exists, g, node, "uses a node that is in no block")?;
            match g[node].op {
                op @ (Op::Result | Op::Pending) => {
                    require(g[node].args.first().copied() == safepoint, g, node, "does not follow its safepoint")?;
                    if op == Op::Pending {
                        require(std::mem::take(&mut awaited), g, node, "follows a safepoint that does not catch")?;
                        safepoint = None;
                    }
                }
                op => {
                    require(!awaited, g, node, "comes before the pending exception is taken")?;
                    safepoint = matches!(op, Op::Runtime { .. }).then_some(node);
                    awaited = matches!(op, Op::Runtime { catches: true, .. });
                }
            }
        }
    }
    Ok(())
}

fn check_edges(g: &Graph, block: BlockId) -> Verdict {
    let end = g[block].end.ok_or_else(|| format!("b{} has no end", block.0))?;
    let successors = &g[block].successors;
    let count_fits = match g[end].op {
        Op::Jump => successors.len() == 1,
        Op::Branch => successors.len() == 2,
        Op::Switch(table) => !successors.is_empty() && g[table].iter().all(|&(_, to)| to < successors.len()),
        _ => successors.is_empty(),
    };
    require(count_fits && successors.iter().all(|to| to.index() < g.blocks.len()), g, end, "has the wrong successors")?;
    for &to in successors {
        if g[end].op == Op::Jump {
            require(g[to].predecessors.binary_search(&block).is_ok(), g, end, "is unknown to its successor")?;
            require(g[end].args.len() == g[to].params.len(), g, end, "does not pass one value for each parameter")?;
        } else {
            require(g[to].predecessors[..] == [block] && g[to].params.is_empty(), g, end, "leads straight to a merge")?;
        }
    }
    let leads_here = |&from: &BlockId| g[block].predecessors.len() == 1 || g[from].successors[..] == [block];
    let entered = g[block].predecessors.is_empty() == (block == BlockId::ENTRY);
    require(entered && g[block].predecessors.iter().all(leads_here), g, end, "ends a block with the wrong predecessors")
}
