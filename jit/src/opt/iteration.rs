//! What peeling, unrolling and vectorization share: copying an [`Iteration`], and a [`MainLoop`]
//! that runs a group of iterations for one test.
//!
//! A main loop goes in front of a counted loop, which stays as it is and runs whatever is left:
//!
//! ```text
//! bound = max(limit, MIN + span) - span        where span = (group - 1) * step
//! for (; i < bound; i += group * step)  a whole group
//! for (; i < limit; i += step)          one iteration
//! ```
//!
//! If `i < bound`, then `i + span < limit`. So every iteration of the group would have passed the
//! original test, and none of their indexes overflows. This is also safe for a loop that tests
//! `<=`, which just leaves a little more to the original. A loop that counts down is the mirror
//! image.
//!
//! The `max` keeps the subtraction from wrapping. Without it, a limit near the least `int` would
//! give a huge bound. With it the bound is the least `int`, and the main loop does not run.

use crate::ir::{Args, Binary, BlockId, Condition, Counted, Graph, Loop, Op, ValueId};
use crate::planted;
use rustc_hash::FxHashMap;

/// A copy of an innermost loop's blocks. Its branches out of the loop and its back edge are yet to
/// be led somewhere.
pub(super) struct Iteration {
    blocks: FxHashMap<BlockId, BlockId>,
    values: FxHashMap<ValueId, ValueId>,
}

impl Iteration {
    /// Copies the nodes, but not the ends of the blocks, with `inputs` in place of the header's
    /// parameters.
    pub fn copy(
        g: &mut Graph,
        cycle: &Loop,
        inputs: &[ValueId],
        keep: impl Fn(Op) -> bool,
    ) -> Self {
        let values = g[cycle.header]
            .params
            .iter()
            .copied()
            .zip(inputs.iter().copied())
            .collect();
        let mut copy = Self {
            blocks: FxHashMap::default(),
            values,
        };
        for &block in &cycle.blocks {
            g.cursor = g.add_block(g[block].cold);
            copy.blocks.insert(block, g.cursor);
            if block != cycle.header {
                for param in g[block].params.clone() {
                    copy.values
                        .insert(param, g.add_param(g.cursor, g[param].ty));
                }
            }
            for node in g[block].body.clone() {
                if keep(g[node].op) {
                    let args = copy.args(g, node);
                    copy.values
                        .insert(node, g.emit(g[node].op, g[node].ty, &args));
                }
            }
        }
        copy
    }

    pub fn block(&self, original: BlockId) -> BlockId {
        self.blocks[&original]
    }

    /// The copy of a value, or itself if it is from outside the loop.
    pub fn value(&self, original: ValueId) -> ValueId {
        self.values.get(&original).copied().unwrap_or(original)
    }

    pub fn args(&self, g: &Graph, original: ValueId) -> Args {
        g.args(original)
            .into_iter()
            .map(|arg| self.value(arg))
            .collect()
    }

    /// Ends a block's copy as the block ends, but with these successors.
    pub fn end_like(&self, g: &mut Graph, original: BlockId, successors: &[BlockId]) {
        let end = g.end(original);
        g.set_end(
            self.block(original),
            g[end].op,
            &self.args(g, end),
            successors,
        );
    }
}

/// A loop before a counted loop, which runs for as long as a whole group of iterations is left. The
/// original does the rest.
pub(super) struct MainLoop {
    pub header: BlockId,
    pub params: Args,
    /// Empty and without an end, as is `exit`.
    pub body: BlockId,
    pub exit: BlockId,
}

impl MainLoop {
    /// The index must be strictly short of this value for `group` iterations to be left. It is
    /// computed at the cursor.
    pub fn bound(g: &mut Graph, counted: &Counted, group: i64) -> ValueId {
        let mut span = (group - 1) * counted.step;
        if planted!(g.plant, MainLoopIgnoresStride) {
            span = (group - 1) * counted.step.signum();
        }
        let (clamp, extreme) = if counted.step > 0 {
            (Binary::Max, i32::MIN)
        } else {
            (Binary::Min, i32::MAX)
        };
        let limit = g.resolve(counted.limit);
        let clamped = g.binary_with(clamp, limit, i64::from(extreme) + span);
        if planted!(g.plant, MainLoopBoundWraps) {
            return g.binary_with(Binary::Sub, limit, span);
        }
        g.binary_with(Binary::Sub, clamped, span)
    }

    /// Puts it between the entry and the header, with these first values of its parameters.
    pub fn insert(
        g: &mut Graph,
        cycle: &Loop,
        counted: &Counted,
        bound: ValueId,
        inputs: &[ValueId],
    ) -> Self {
        let cold = g[cycle.header].cold;
        let header = g.add_block(cold);
        let body = g.add_block(cold);
        let exit = g.add_block(cold);
        let params: Args = inputs
            .iter()
            .map(|&input| g.add_param(header, g[input].ty))
            .collect();
        g[header].settled = true;
        g[cycle.header].settled = true;
        g.cursor = header;
        g.jump(counted.entry, header, inputs);
        let short_of = if counted.step > 0 {
            Condition::Lt
        } else {
            Condition::Gt
        };
        let goes_on = g.compare(short_of, params[counted.position], bound);
        g.set_end(header, Op::Branch, &[goes_on], &[body, exit]);
        Self {
            header,
            params,
            body,
            exit,
        }
    }
}
