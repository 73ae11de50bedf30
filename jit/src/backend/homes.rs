//! Frame slots for the references that are live across a safepoint, and the stack maps.
//!
//! The collector cannot update a reference where the register allocator keeps it, because the allocator may keep a second
//! copy. So such a reference is stored in a *home* of its own when it is defined, and loaded from there after a safepoint.

use super::select::Selection;
use crate::bitset::BitSet;
use crate::ir::{BlockId, Graph, Op, Type, ValueId};
use crate::planted;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

#[derive(Default)]
pub(super) struct Homes {
    pub slots: FxHashMap<ValueId, u32>,
    /// By safepoint.
    pub maps: FxHashMap<ValueId, SmallVec<[u32; 4]>>,
}

struct Liveness<'a> {
    g: &'a Graph,
    selection: &'a Selection,
    /// The references, and by value the position of each among them.
    references: Vec<ValueId>,
    numbers: Vec<Option<u32>>,
    on_entry: Vec<BitSet>,
}

impl Liveness<'_> {
    /// Walks a block backward, showing what is live after each safepoint. Returns what is live on entry.
    fn walk(&self, block: BlockId, mut at_safepoint: impl FnMut(ValueId, &BitSet)) -> BitSet {
        let (g, number) = (self.g, |value: ValueId| {
            self.numbers[value.index()].map(|it| it as usize)
        });
        let mut live = BitSet::new(self.references.len());
        g[block]
            .successors
            .iter()
            .for_each(|to| live.union(&self.on_entry[to.index()]));
        for node in g
            .nodes_of(block)
            .rev()
            .chain(g[block].params.iter().copied())
        {
            number(node).into_iter().for_each(|it| live.remove(it));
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
        references
            .iter()
            .zip(0..)
            .for_each(|(value, number)| numbers[value.index()] = Some(number));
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
            changed &= g.has_cycle() && !planted!(g.plant, StackMapsIgnoreBackEdges);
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
