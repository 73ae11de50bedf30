//! Brings a graph back to its normal form after a pass, and answers questions of dominance.

use super::{Block, BlockId, Graph, Op, ValueId};
use smallvec::SmallVec;

impl Graph {
    /// Drops what is unreachable, replaced or removed, and parameters that merge only one value.
    /// Puts the blocks in reverse postorder, which renumbers them.
    pub fn tidy(&mut self) {
        if self.edges_changed {
            self.reorder(|_, _| 0);
        }
        while self.replace_trivial_params() {}
        for block in self.block_ids() {
            self.drop_gone_params(block);
        }
        for block in self.block_ids() {
            let mut body = std::mem::take(&mut self[block].body);
            body.retain(|&value| !self[value].op.is_gone());
            for value in body.iter().copied().chain(self[block].end) {
                if self[value].args.iter().fold(false, |stale, &arg| {
                    stale | matches!(self[arg].op, Op::Replaced)
                }) {
                    self[value].args = self.args(value);
                }
            }
            self[block].body = body;
        }
    }

    /// Puts the reachable blocks in a reverse postorder, in which successors of higher `rank` come
    /// first.
    pub fn reorder(&mut self, mut rank: impl FnMut(&Self, BlockId) -> u32) {
        const UNSEEN: BlockId = BlockId(u32::MAX);
        let mut renumbered = vec![UNSEEN; self.blocks.len()];
        let mut postorder = Vec::with_capacity(self.blocks.len());
        let mut unvisited = |block: BlockId| {
            let mut successors: SmallVec<[_; 2]> = self[block]
                .successors
                .iter()
                .map(|&to| (rank(self, to), to))
                .collect();
            successors.sort_by_key(|&(rank, _)| std::cmp::Reverse(rank));
            (block, successors)
        };
        renumbered[0] = BlockId::ENTRY;
        let mut path = vec![unvisited(BlockId::ENTRY)];
        while let Some((block, successors)) = path.last_mut() {
            match successors.pop() {
                Some((_, next)) if renumbered[next.index()] == UNSEEN => {
                    renumbered[next.index()] = next;
                    path.push(unvisited(next));
                }
                Some(_) => {}
                None => {
                    postorder.push(*block);
                    path.pop();
                }
            }
        }

        for (old, new) in postorder.iter().rev().zip(0..) {
            renumbered[old.index()] = BlockId(new);
        }
        let blocks: Vec<Block> = postorder
            .iter()
            .rev()
            .map(|&old| std::mem::take(&mut self[old]))
            .collect();
        self.blocks = blocks;
        for (block, id) in self.blocks.iter_mut().zip(0..) {
            block
                .predecessors
                .retain(|from| renumbered[from.index()] != UNSEEN);
            block
                .successors
                .iter_mut()
                .chain(&mut block.predecessors)
                .for_each(|it| *it = renumbered[it.index()]);
            block.predecessors.sort_unstable();
            let values = block.params.iter().chain(&block.body).chain(&block.end);
            values.for_each(|value| self.nodes[value.index()].block = BlockId(id));
        }
        self.number_dominator_tree();
        self.edges_changed = false;
    }

    /// Cooper, Harvey and Kennedy's iteration, then a preorder numbering in which siblings keep
    /// their order.
    fn number_dominator_tree(&mut self) {
        const UNKNOWN: usize = usize::MAX;
        let count = self.blocks.len();
        let mut parent = vec![UNKNOWN; count];
        parent[0] = 0;
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for block in 1..count {
                let known = self.blocks[block]
                    .predecessors
                    .iter()
                    .map(|it| it.index())
                    .filter(|&it| parent[it] != UNKNOWN);
                let common = known.reduce(|mut a, mut b| {
                    while a != b {
                        (a, b) = (parent[a.max(b)], a.min(b));
                    }
                    a
                });
                let common = common.expect("a predecessor comes earlier in reverse postorder");
                changed |= std::mem::replace(&mut parent[block], common) != common;
            }
        }
        let mut size = vec![1; count];
        for block in (1..count).rev() {
            size[parent[block]] += size[block];
        }
        let mut next_child = vec![1; count];
        self.blocks[0].dominance = (0, size[0]);
        for block in 1..count {
            let place = next_child[parent[block]];
            next_child[parent[block]] += size[block];
            next_child[block] = place + 1;
            self.blocks[block].dominance = (place, size[block]);
        }
    }

    /// Whether every path to `later` goes through `earlier`. A block dominates itself.
    pub fn dominates(&self, earlier: BlockId, later: BlockId) -> bool {
        let (place, size) = self[earlier].dominance;
        self[later].dominance.0.wrapping_sub(place) < size
    }

    /// The blocks in a preorder of the dominator tree.
    pub fn dominator_order(&self) -> Vec<BlockId> {
        let mut order = vec![BlockId::ENTRY; self.blocks.len()];
        for block in self.block_ids() {
            order[self[block].dominance.0 as usize] = block;
        }
        order
    }

    fn replace_trivial_params(&mut self) -> bool {
        let mut changed = false;
        for block in self.block_ids() {
            for index in 0..self[block].params.len() {
                let param = self[block].params[index];
                if matches!(self[param].op, Op::Param)
                    && let Some(only) = self.only_input(block, index)
                {
                    self.replace(param, only);
                    changed = true;
                }
            }
        }
        changed
    }

    fn only_input(&self, block: BlockId, index: usize) -> Option<ValueId> {
        let inputs = self[block]
            .predecessors
            .iter()
            .map(|&from| self.arg(self.end(from), index));
        let mut inputs = inputs.filter(|&input| input != self[block].params[index]);
        inputs
            .next()
            .filter(|&first| inputs.all(|input| input == first))
    }

    fn drop_gone_params(&mut self, block: BlockId) {
        for index in (0..self[block].params.len()).rev() {
            if self[self[block].params[index]].op.is_gone() {
                self[block].params.remove(index);
                for from in self[block].predecessors.clone() {
                    let jump = self.end(from);
                    self[jump].args.remove(index);
                }
            }
        }
    }
}
