//! The memory-chain lane: first within each block, then over the edges.

use super::{Verdict, require};
use crate::ir::{BlockId, Graph, Node, Type, ValueId};

const LANE: &str = "memory-chain";
const STALE: &str = "does not take the latest memory";

/// One block's part of the chain.
#[derive(Default)]
pub(super) struct Link {
    /// The position of its parameter for memory.
    param: Option<usize>,
    /// The first node that takes the state that the block was entered with, if no parameter gives
    /// that.
    first_user: Option<ValueId>,
    /// The last state that it made or named.
    latest: Option<ValueId>,
    /// `None` where states have met without a parameter, which is fine as long as nothing asks for
    /// memory again.
    on_entry: Option<ValueId>,
    /// Whether a back edge is known to bring another state than the block's other edges.
    disagrees: bool,
}

impl Link {
    pub fn opening(g: &Graph, block: BlockId) -> Self {
        let param = g[block]
            .params
            .iter()
            .position(|&param| g[param].ty == Type::Memory);
        Self {
            param,
            latest: param.map(|index| g[block].params[index]),
            ..Self::default()
        }
    }

    #[inline(always)]
    pub fn check(&mut self, g: &Graph, id: ValueId, node: &Node) -> Verdict {
        if node.op.takes_memory() {
            let taken = node.args.first().copied();
            if self.latest.is_none() {
                self.first_user = Some(id);
                self.latest = taken;
            }
            require(taken.is_some() && taken == self.latest, g, id, LANE, STALE)?;
        }
        if node.ty == Type::Memory {
            self.latest = Some(id);
        }
        Ok(())
    }

    fn at_end(&self) -> Option<ValueId> {
        self.latest.or(self.on_entry)
    }
}

/// Back edges are first assumed to agree. A block whose back edges do not is marked, and the walk
/// starts again.
pub(super) fn check_edges(g: &Graph, links: &mut [Link]) -> Verdict {
    loop {
        for block in g.block_ids() {
            let earlier = g[block].predecessors.iter().filter(|&&from| from < block);
            let mut states = earlier.map(|from| links[from.index()].at_end());
            let common = states
                .next()
                .flatten()
                .filter(|&first| states.all(|it| it == Some(first)));
            let link = &mut links[block.index()];
            link.on_entry = common.filter(|_| !link.disagrees && link.param.is_none());
            if let Some(user) = link.first_user {
                require(Some(g[user].args[0]) == link.on_entry, g, user, LANE, STALE)?;
            }
            let latest = link.at_end();
            if let [to] = g[block].successors[..]
                && let Some(index) = links[to.index()].param
            {
                let jump = g.end(block);
                require(
                    Some(g[jump].args[index]) == latest,
                    g,
                    jump,
                    LANE,
                    "does not pass the latest memory",
                )?;
            }
        }
        let is_wrongly_assumed = |block: &BlockId| {
            let assumed = links[block.index()].on_entry;
            assumed.is_some()
                && g[*block]
                    .predecessors
                    .iter()
                    .any(|from| links[from.index()].at_end() != assumed)
        };
        match g.block_ids().find(is_wrongly_assumed) {
            Some(block) => links[block.index()].disagrees = true,
            None => return Ok(()),
        }
    }
}
