//! The IR verifier. It runs on a tidy graph, in five lanes:
//!
//! - **structure**: each block has one end, with the successors that its operation needs, and is their predecessor. Only a
//!   jump leads to a merge, and it passes a value for each parameter. Each node is in one block, uses only nodes that
//!   are in some block, and a `Result` or `Pending` directly follows its safepoint.
//! - **types**: each node has the arguments and the type that its operation is defined for.
//! - **frame-states**: a state has the values that its shape lists, and the shape fits the bytecode at its position. A
//!   removed object is used by one state only.
//! - **memory-chain**: whatever takes memory takes the latest state, and differing states meet in a parameter.
//! - **arena-order**: blocks are in reverse postorder, and definitions dominate their uses.
//!
//! The other lanes trust the first, and without it may panic on a broken graph.

mod order;
mod states;
mod structure;
mod types;

use super::{Graph, ValueId};
use crate::linker::Linker;
use crate::options::Lanes;

type Verdict = Result<(), String>;

/// Verifies one graph as it changes.
#[derive(Default)]
pub(crate) struct Verifier {
    /// Shapes never change, so each is checked against the bytecode once.
    checked_shapes: usize,
}

impl Verifier {
    /// The error names the lane and the broken invariant.
    pub fn check(&mut self, g: &Graph, lanes: Lanes, linker: &mut dyn Linker) -> Verdict {
        let lane = |on: bool, name: &str, check: &mut dyn FnMut() -> Verdict| match on {
            true => check().map_err(|problem| format!("{name}: {problem}")),
            false => Ok(()),
        };
        lane(lanes.structure, "structure", &mut || structure::check(g))?;
        lane(lanes.types, "types", &mut || types::check(g))?;
        lane(lanes.frame_states, "frame-states", &mut || {
            states::check_shapes(&g.states[std::mem::replace(&mut self.checked_shapes, g.states.len())..], linker)?;
            states::check_values(g)
        })?;
        lane(lanes.memory_chain, "memory-chain", &mut || order::check_memory(g))?;
        lane(lanes.arena_order, "arena-order", &mut || order::check_dominance(g))
    }
}

#[inline(always)]
fn require(holds: bool, g: &Graph, node: ValueId, problem: &str) -> Verdict {
    if holds { Ok(()) } else { Err(describe(g, node, problem)) }
}

#[cold]
fn describe(g: &Graph, node: ValueId, problem: &str) -> String {
    format!("{:?} in b{} {problem}", g[node].op, g[node].block.0)
}
