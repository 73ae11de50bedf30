//! Turns something that is assigned in several blocks into SSA values.

use super::{BlockId, Graph, Type, ValueId};
use rustc_hash::FxHashMap;

/// All assignments come before the first question, and some assignment lies on every path to where
/// it is asked.
pub(crate) struct Variable {
    ty: Type,
    at_end: FxHashMap<BlockId, ValueId>,
    on_entry: FxHashMap<BlockId, ValueId>,
}

impl Variable {
    pub fn new(ty: Type) -> Self {
        Self {
            ty,
            at_end: FxHashMap::default(),
            on_entry: FxHashMap::default(),
        }
    }

    /// Records its value at the end of a block.
    pub fn assign(&mut self, block: BlockId, value: ValueId) {
        self.at_end.insert(block, value);
    }

    /// Its value at the start of a block. Each merge on the way gets a parameter; `tidy` drops
    /// those that are not needed.
    pub fn on_entry(&mut self, g: &mut Graph, block: BlockId) -> ValueId {
        let mut unfilled = Vec::new();
        let value = self.search(g, block, &mut unfilled);
        while let Some(merge) = unfilled.pop() {
            for from in g[merge].predecessors.clone() {
                let assigned = self.at_end.get(&from).copied();
                let input = assigned.unwrap_or_else(|| self.search(g, from, &mut unfilled));
                let jump = g.end(from);
                g[jump].args.push(input);
            }
        }
        value
    }

    fn search(&mut self, g: &mut Graph, start: BlockId, unfilled: &mut Vec<BlockId>) -> ValueId {
        let mut block = start;
        let value = loop {
            if let Some(&value) = self.on_entry.get(&block) {
                break value;
            }
            match g[block].predecessors[..] {
                [] => unreachable!("a variable is assigned on every path to its use"),
                [from] if self.at_end.contains_key(&from) => break self.at_end[&from],
                [from] => block = from,
                _ => {
                    unfilled.push(block);
                    break *self
                        .on_entry
                        .entry(block)
                        .or_insert(g.add_param(block, self.ty));
                }
            }
        };
        self.on_entry.insert(start, value);
        value
    }
}
