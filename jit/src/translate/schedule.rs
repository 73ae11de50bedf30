//! The order in which a method's blocks are translated, and what each loop changes.

use crate::bitset::BitSet;
use crate::flow::{Access, Body, FlowBlockId};

pub(super) struct Turn {
    pub block: FlowBlockId,
    /// Present if a block that comes later leads back here.
    pub cycle: Option<Cycle>,
}

pub(super) struct Cycle {
    /// The variables that may have changed when control comes back.
    pub assigned: BitSet,
    /// Whether control can get into the cycle without passing this block, and so reach it only by
    /// coming back.
    pub is_irreducible: bool,
}

/// The blocks that can be reached from `start`, in reverse postorder.
pub(super) fn of(body: &Body, start: FlowBlockId) -> Vec<Turn> {
    let count = body.blocks.len();
    let next = |block: FlowBlockId| {
        let block = body.block(block);
        block
            .handlers
            .iter()
            .map(|handler| handler.block)
            .chain(block.successors.iter().copied())
    };
    let mut predecessors = vec![Vec::new(); count];
    let mut latches = vec![Vec::new(); count];
    let mut seen = BitSet::new(count);
    let mut finished = BitSet::new(count);
    let mut postorder = Vec::with_capacity(count);
    let mut path = vec![(start, next(start))];
    seen.insert(start.index());
    while let Some((block, rest)) = path.last_mut() {
        let block = *block;
        let Some(to) = rest.next() else {
            finished.insert(block.index());
            postorder.push(block);
            path.pop();
            continue;
        };
        predecessors[to.index()].push(block);
        if !seen.contains(to.index()) {
            seen.insert(to.index());
            path.push((to, next(to)));
        } else if !finished.contains(to.index()) {
            latches[to.index()].push(block);
        }
    }

    let cycle = |header: FlowBlockId, mut work: Vec<FlowBlockId>| {
        let mut members = BitSet::new(count);
        members.insert(header.index());
        while let Some(block) = work.pop() {
            if !members.contains(block.index()) {
                members.insert(block.index());
                work.extend(&predecessors[block.index()]);
            }
        }
        let is_irreducible = header != start && members.contains(start.index());
        let mut assigned = BitSet::new(body.variables.len());
        let accesses = members
            .iter()
            .flat_map(|block| &body.blocks[block].steps)
            .filter_map(|step| step.access);
        accesses
            .filter(|access| access.0 != Access::Load)
            .for_each(|access| assigned.insert(access.1.index()));
        if is_irreducible {
            assigned.union(body.block(header).live());
        }
        Cycle {
            assigned,
            is_irreducible,
        }
    };
    let turn = |block: FlowBlockId| {
        let latches = std::mem::take(&mut latches[block.index()]);
        Turn {
            block,
            cycle: (!latches.is_empty()).then(|| cycle(block, latches)),
        }
    };
    postorder.into_iter().rev().map(turn).collect()
}
