//! What peeling, unrolling and vectorization share: copying an iteration, and a main loop that does several at once.

use crate::ir::{Args, Binary, BlockId, Condition, Counted, Graph, Loop, Op, ValueId};
use crate::planted;
use rustc_hash::FxHashMap;

/// A copy of an innermost loop's blocks. Its branches out of the loop and its back edge are yet to be led somewhere.
pub(super) struct Iteration {
    blocks: FxHashMap<BlockId, BlockId>,
    values: FxHashMap<ValueId, ValueId>,
}

impl Iteration {
    /// Copies the nodes, but not the ends of the blocks, with `inputs` in place of the header's parameters.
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
            for param in if block == cycle.header {
                Vec::new()
            } else {
                g[block].params.clone()
            } {
                copy.values
                    .insert(param, g.add_param(g.cursor, g[param].ty));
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

/// A loop before a counted loop, which runs for as long as a whole group of iterations is left. The original does the rest.
pub(super) struct MainLoop {
    pub header: BlockId,
    pub params: Args,
    /// Empty and without an end, as is `exit`.
    pub body: BlockId,
    pub exit: BlockId,
}

impl MainLoop {
    /// The index must be strictly short of this value for `group` iterations to be left. It is computed at the cursor.
    pub fn bound(g: &mut Graph, counted: &Counted, group: i64) -> ValueId {
        let span = (group - 1)
            * if planted!(g.plant, MainLoopIgnoresStride) {
                counted.step.signum()
            } else {
                counted.step
            };
        let (clamp, extreme) = if counted.step > 0 {
            (Binary::Max, i32::MIN)
        } else {
            (Binary::Min, i32::MAX)
        };
        let limit = g.binary_with(clamp, g.resolve(counted.limit), i64::from(extreme) + span);
        g.binary_with(
            Binary::Sub,
            if planted!(g.plant, MainLoopBoundWraps) {
                g.resolve(counted.limit)
            } else {
                limit
            },
            span,
        )
    }

    /// Puts it between the entry and the header, with these first values of its parameters.
    pub fn insert(
        g: &mut Graph,
        cycle: &Loop,
        counted: &Counted,
        bound: ValueId,
        inputs: &[ValueId],
    ) -> Self {
        let [header, body, exit] = [(); 3].map(|()| g.add_block(g[cycle.header].cold));
        let params: Args = inputs
            .iter()
            .map(|&input| g.add_param(header, g[input].ty))
            .collect();
        (g[header].settled, g[cycle.header].settled, g.cursor) = (true, true, header);
        g.jump(counted.entry, header, inputs);
        let goes_on = g.compare(
            if counted.step > 0 {
                Condition::Lt
            } else {
                Condition::Gt
            },
            params[counted.position],
            bound,
        );
        g.set_end(header, Op::Branch, &[goes_on], &[body, exit]);
        Self {
            header,
            params,
            body,
            exit,
        }
    }
}
