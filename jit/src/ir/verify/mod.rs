//! The IR verifier. It runs on a tidy graph, in five lanes:
//!
//! - **structure**: each block has one end, with the successors that its operation needs, and is
//!   their predecessor. Only a jump leads to a merge, and it passes a value for each parameter.
//!   Each node is in one block, uses only nodes that are in some block, and a `Result` or `Pending`
//!   directly follows its safepoint.
//! - **types**: each node has the arguments and the type that its operation is defined for.
//! - **frame-states**: a state has the values that its shape lists, and the shape fits the bytecode
//!   at its position. A removed object is used by one state only.
//! - **memory-chain**: whatever takes memory takes the latest state, and differing states meet in a
//!   parameter.
//! - **arena-order**: blocks are in reverse postorder, and definitions dominate their uses.
//!
//! The other lanes trust the first, and without it may panic on a broken graph. A fuzzer runs them
//! after every pass, so they share one walk over the nodes and one look at each argument.

mod definitions;
mod memory;
mod states;
mod structure;
mod types;

use super::{BlockId, Graph, Type, ValueId};
use crate::linker::Linker;
use crate::options::Lanes;
use definitions::Definitions;

/// A broken invariant, after the name of its lane.
type Verdict = Result<(), String>;

/// Verifies one graph as it changes.
#[derive(Default)]
pub(crate) struct Verifier {
    /// Shapes never change, so each is checked against the bytecode once.
    checked_shapes: usize,
    definitions: Definitions,
    /// Those of the current node's arguments.
    types: Vec<Type>,
    links: Vec<memory::Link>,
}

impl Verifier {
    /// The error names the lane and the broken invariant.
    pub fn check(&mut self, g: &Graph, lanes: Lanes, linker: &mut dyn Linker) -> Verdict {
        if lanes == Lanes::default() {
            return Ok(());
        }
        if lanes.structure {
            for block in g.block_ids() {
                structure::check_edges(g, block)?;
            }
        }
        self.definitions.survey(g, lanes.structure)?;
        if lanes.frame_states {
            let unchecked = &g.states[self.checked_shapes..];
            self.checked_shapes = g.states.len();
            states::check_shapes(unchecked, linker)?;
        }
        self.links.clear();
        for block in g.block_ids() {
            self.check_block(g, block, lanes)?;
        }
        if lanes.memory_chain {
            memory::check_edges(g, &mut self.links)
        } else {
            Ok(())
        }
    }

    fn check_block(&mut self, g: &Graph, block: BlockId, lanes: Lanes) -> Verdict {
        if lanes.arena_order
            && block != BlockId::ENTRY
            && g[block].predecessors.iter().all(|&from| from >= block)
        {
            return Err(format!(
                "arena-order: b{} comes before all of its predecessors",
                block.0
            ));
        }
        let mut results = structure::Results::default();
        let mut snapshots = states::Snapshots::default();
        let mut link = memory::Link::opening(g, block);
        for id in g.nodes_of(block) {
            let node = &g[id];
            let uses = self
                .definitions
                .of_arguments(id, &node.args, &mut self.types);
            if lanes.structure {
                require(
                    uses.exist,
                    g,
                    id,
                    "structure",
                    "uses a node that is in no block",
                )?;
                results.check(g, id, node)?;
            }
            if lanes.types {
                types::check(g, id, node, &self.types)?;
            }
            if lanes.frame_states {
                snapshots.check(g, id, node, &self.types, uses.have_snapshot)?;
            }
            if lanes.memory_chain {
                link.check(g, id, node)?;
            }
            if lanes.arena_order {
                require(
                    uses.dominate,
                    g,
                    id,
                    "arena-order",
                    "uses a value whose definition does not dominate it",
                )?;
            }
        }
        self.links.push(link);
        Ok(())
    }
}

#[inline(always)]
fn require(holds: bool, g: &Graph, node: ValueId, lane: &str, problem: &str) -> Verdict {
    if holds {
        Ok(())
    } else {
        Err(describe(g, node, lane, problem))
    }
}

#[cold]
fn describe(g: &Graph, node: ValueId, lane: &str, problem: &str) -> String {
    format!("{lane}: {:?} in b{} {problem}", g[node].op, g[node].block.0)
}
