//! Frame slots for the references that are live across a safepoint, and the stack maps.
//!
//! The collector moves objects, so at a safepoint it must update every copy of a reference that
//! will be used again. It cannot do so where the register allocator keeps the reference, because
//! the allocator may keep a second copy that it does not report. So such a reference gets a *home*:
//! a frame slot of its own that the allocator knows nothing of.
//!
//! ```text
//! a = argument 0          a = argument 0; home 0 = a
//! call f()          =>    call f()                       stack map: home 0
//! use a                   a2 = home 0; use a2
//! ```
//!
//! This module finds those references by a backward liveness analysis, which is repeated until
//! nothing changes if the graph has a cycle. A use is an input that `select` has listed, so the
//! values of frame states count. `lower` adds the stores and the loads.
//!
//! A safepoint's stack map lists the homes of just the references that are live after it. Listing
//! too few would leave a stale pointer. Listing too many would be wrong as well: the home of a
//! reference that is not live may never have been written, or may have missed an earlier
//! collection. A live reference's home is valid, since its definition dominates the safepoint and
//! it was in every map on the way.
//!
//! Homes are never shared, and a method without safepoints has none.

use super::select::Selection;
use crate::bitset::BitSet;
use crate::ir::{BlockId, Graph, Op, Type, ValueId};
use crate::planted;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

#[derive(Default)]
pub(super) struct Homes {
    /// By reference: its home.
    pub slots: FxHashMap<ValueId, u32>,
    /// By safepoint: the homes of the references that are live after it.
    pub maps: FxHashMap<ValueId, SmallVec<[u32; 4]>>,
}

struct Liveness<'a> {
    g: &'a Graph,
    selection: &'a Selection,
    /// Every value that is a reference. The sets hold positions in this list.
    references: Vec<ValueId>,
    /// By value: its position in `references`.
    numbers: Vec<Option<u32>>,
    /// By block: what is live on entry.
    on_entry: Vec<BitSet>,
}

impl Liveness<'_> {
    /// Walks a block backward, showing what is live after each safepoint. Returns what is live on
    /// entry.
    fn walk(&self, block: BlockId, mut at_safepoint: impl FnMut(ValueId, &BitSet)) -> BitSet {
        let g = self.g;
        let number = |value: ValueId| self.numbers[value.index()].map(|it| it as usize);
        let mut live = BitSet::new(self.references.len());
        for to in &g[block].successors {
            live.union(&self.on_entry[to.index()]);
        }
        for node in g
            .nodes_of(block)
            .rev()
            .chain(g[block].params.iter().copied())
        {
            if let Some(defined) = number(node) {
                live.remove(defined);
            }
            if let Op::Runtime { .. } = g[node].op {
                at_safepoint(node, &live);
            }
            let inputs = self.selection.inputs(node).unwrap_or_default();
            inputs
                .iter()
                .filter_map(|input| number(input.0))
                .for_each(|it| live.insert(it));
        }
        live
    }
}

impl Homes {
    pub fn of(g: &Graph, selection: &Selection) -> Self {
        let values = || {
            g.blocks
                .iter()
                .flat_map(|block| block.params.iter().chain(&block.body))
                .copied()
        };
        let mut homes = Self::default();
        if !values().any(|value| matches!(g[value].op, Op::Runtime { .. })) {
            return homes;
        }
        let references: Vec<ValueId> = values().filter(|&value| g[value].ty == Type::Ref).collect();
        let mut numbers = vec![None; g.nodes.len()];
        for (value, number) in references.iter().zip(0..) {
            numbers[value.index()] = Some(number);
        }
        let on_entry = vec![BitSet::new(references.len()); g.blocks.len()];
        let mut liveness = Liveness {
            g,
            selection,
            references,
            numbers,
            on_entry,
        };
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for block in g.block_ids().rev() {
                let live = liveness.walk(block, |_, _| {});
                changed |= live != liveness.on_entry[block.index()];
                liveness.on_entry[block.index()] = live;
            }
            if planted!(g.plant, StackMapsIgnoreBackEdges) {
                break;
            }
            // Without a cycle, one backward walk is exact.
            changed &= g.has_cycle();
        }
        for block in g.block_ids() {
            liveness.walk(block, |safepoint, live| {
                let slot = |number: usize| {
                    let next = homes.slots.len() as u32;
                    *homes
                        .slots
                        .entry(liveness.references[number])
                        .or_insert(next)
                };
                let map = live.iter().map(slot).collect();
                homes.maps.insert(safepoint, map);
            });
        }
        homes
    }
}
