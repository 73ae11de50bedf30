//! The structure lane, but for what
//! [`Definitions::survey`](super::definitions::Definitions::survey) sees.

use super::{Verdict, require};
use crate::ir::{BlockId, Graph, Node, Op, ValueId};

const LANE: &str = "structure";

/// Follows a block's safepoints and the nodes that take their results.
#[derive(Default)]
pub(super) struct Results {
    safepoint: Option<ValueId>,
    /// Whether that safepoint's `Pending` is still to come.
    awaited: bool,
}

impl Results {
    #[inline(always)]
    pub fn check(&mut self, g: &Graph, id: ValueId, node: &Node) -> Verdict {
        if !matches!(node.op, Op::Result | Op::Pending) {
            require(
                !self.awaited,
                g,
                id,
                LANE,
                "comes before the pending exception is taken",
            )?;
            self.safepoint = matches!(node.op, Op::Runtime { .. }).then_some(id);
            self.awaited = matches!(node.op, Op::Runtime { catches: true, .. });
            return Ok(());
        }
        require(
            node.args.first().copied() == self.safepoint,
            g,
            id,
            LANE,
            "does not follow its safepoint",
        )?;
        if matches!(node.op, Op::Pending) {
            require(
                std::mem::take(self).awaited,
                g,
                id,
                LANE,
                "follows a safepoint that does not catch",
            )?;
        }
        Ok(())
    }
}

pub(super) fn check_edges(g: &Graph, block: BlockId) -> Verdict {
    let end = g[block]
        .end
        .ok_or_else(|| format!("{LANE}: b{} has no end", block.0))?;
    let successors = &g[block].successors;
    let count_fits = match g[end].op {
        Op::Jump => successors.len() == 1,
        Op::Branch => successors.len() == 2,
        Op::Switch(table) => {
            !successors.is_empty() && g[table].iter().all(|&(_, to)| to < successors.len())
        }
        _ => successors.is_empty(),
    };
    require(
        count_fits && successors.iter().all(|to| to.index() < g.blocks.len()),
        g,
        end,
        LANE,
        "has the wrong successors",
    )?;
    for &to in successors {
        if matches!(g[end].op, Op::Jump) {
            require(
                g[to].predecessors.binary_search(&block).is_ok(),
                g,
                end,
                LANE,
                "is unknown to its successor",
            )?;
            require(
                g[end].args.len() == g[to].params.len(),
                g,
                end,
                LANE,
                "does not pass one value for each parameter",
            )?;
        } else {
            require(
                g[to].predecessors[..] == [block] && g[to].params.is_empty(),
                g,
                end,
                LANE,
                "leads straight to a merge",
            )?;
        }
    }
    let leads_here =
        |&from: &BlockId| g[block].predecessors.len() == 1 || g[from].successors[..] == [block];
    let entered = g[block].predecessors.is_empty() == (block == BlockId::ENTRY);
    require(
        entered && g[block].predecessors.iter().all(leads_here),
        g,
        end,
        LANE,
        "ends a block with the wrong predecessors",
    )
}
