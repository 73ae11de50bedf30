//! Natural loops, and which of them count.

use super::{BlockId, Condition, Graph, Op, ValueId};
use crate::bitset::BitSet;
use crate::planted;

/// A loop that is entered only through its header. Irreducible cycles are not loops.
pub(crate) struct Loop {
    pub header: BlockId,
    /// In order, so the header is the first.
    pub blocks: Vec<BlockId>,
    /// The block that jumps into it, if there is only one.
    pub entry: Option<BlockId>,
    /// The block that jumps back, if there is only one.
    pub latch: Option<BlockId>,
    /// Whether every cycle in it goes through its header.
    pub is_innermost: bool,
}

/// A loop with one entry and one latch, whose header leaves it unless `index condition limit`.
pub(crate) struct Counted {
    pub entry: BlockId,
    pub latch: BlockId,
    /// An `int` parameter of the header, and its position among them.
    pub index: ValueId,
    pub position: usize,
    pub first: ValueId,
    /// Positive under `Lt` and `Le`, negative under `Gt` and `Ge`. Adding it may overflow.
    pub step: i64,
    pub condition: Condition,
    pub limit: ValueId,
    /// The header's successor inside the loop.
    pub body: BlockId,
}

impl Graph {
    /// Whether a tidy graph has a loop or an irreducible cycle.
    pub fn has_cycle(&self) -> bool {
        self.block_ids()
            .any(|block| self[block].successors.iter().any(|&to| to <= block))
    }

    /// The loops of a tidy graph, inner ones before those around them.
    pub fn loops(&self) -> Vec<Loop> {
        self.block_ids()
            .rev()
            .filter_map(|header| self.loop_at(header))
            .collect()
    }

    fn loop_at(&self, header: BlockId) -> Option<Loop> {
        let is_latch = |from: &BlockId| self.dominates(header, *from);
        self[header]
            .predecessors
            .iter()
            .find(|from| is_latch(from))?;
        let (latches, entries): (Vec<_>, Vec<_>) = self[header]
            .predecessors
            .iter()
            .copied()
            .partition(is_latch);
        let mut members = BitSet::new(self.blocks.len());
        members.insert(header.index());
        let mut work = latches.clone();
        while let Some(block) = work.pop() {
            if !members.contains(block.index()) {
                members.insert(block.index());
                work.extend(&self[block].predecessors);
            }
        }
        let blocks: Vec<BlockId> = members.iter().map(|index| BlockId(index as u32)).collect();
        let is_innermost = blocks[1..]
            .iter()
            .all(|&block| self[block].predecessors.iter().all(|&from| from < block));
        let only = |blocks: &[BlockId]| (blocks.len() == 1).then(|| blocks[0]);
        Some(Loop {
            header,
            blocks,
            entry: only(&entries),
            latch: only(&latches),
            is_innermost,
        })
    }
}

impl Loop {
    pub fn contains(&self, block: BlockId) -> bool {
        self.blocks.binary_search(&block).is_ok()
    }

    /// Whether a value is defined before the loop.
    pub fn is_invariant(&self, g: &Graph, value: ValueId) -> bool {
        !self.contains(g[g.resolve(value)].block)
    }

    /// Its nodes, without the parameters.
    pub fn nodes<'a>(&'a self, g: &'a Graph) -> impl Iterator<Item = ValueId> + 'a {
        self.blocks
            .iter()
            .flat_map(|&block| g.nodes_of(block))
            .filter(|&node| !g[node].op.is_gone())
    }

    /// Whether the header's is the only branch out.
    pub fn has_one_exit(&self, g: &Graph) -> bool {
        self.blocks[1..]
            .iter()
            .all(|&block| g[block].successors.iter().all(|&to| self.contains(to)))
    }

    pub fn counted(&self, g: &Graph) -> Option<Counted> {
        let entry = self.entry?;
        let latch = self.latch?;
        let end = g.end(self.header);
        let (Op::Branch, &[if_true, if_false]) = (g[end].op, &g[self.header].successors[..]) else {
            return None;
        };
        let stays_if = self.contains(if_true);
        let (mut condition, mut index, mut limit) = g.comparison(g.arg(end, 0), stays_if)?;
        if self.is_invariant(g, index) {
            (condition, index, limit) = (condition.swapped(), limit, index);
        }
        let position = g[self.header]
            .params
            .iter()
            .position(|&param| param == index)?;
        let (base, step) = g.displaced(g.arg(g.end(latch), position));
        if planted!(g.plant, NotEqualEndsLoop) && condition == Condition::Ne && step.abs() == 1 {
            condition = if step > 0 {
                Condition::Lt
            } else {
                Condition::Gt
            };
        }
        let heads_for_limit = match condition {
            Condition::Lt | Condition::Le => step > 0,
            Condition::Gt | Condition::Ge => step < 0,
            _ => false,
        };
        let counts = g[index].ty == super::Type::Int
            && base == index
            && heads_for_limit
            && self.is_invariant(g, limit);
        (counts && stays_if != self.contains(if_false)).then(|| Counted {
            entry,
            latch,
            index,
            position,
            first: g.arg(g.end(entry), position),
            step,
            condition,
            limit,
            body: if stays_if { if_true } else { if_false },
        })
    }
}

impl Counted {
    /// What to add to the limit to get the furthest index that passes the test.
    pub fn slack(&self) -> i64 {
        if matches!(self.condition, Condition::Lt | Condition::Gt) {
            -self.step.signum()
        } else {
            0
        }
    }
}
