//! Which variables are live before each instruction.

use super::{Access, Body, can_throw};
use crate::bitset::BitSet;

pub(super) fn solve(body: &mut Body) {
    let empty = BitSet::new(body.variables.len());
    let mut on_entry = vec![empty.clone(); body.blocks.len()];
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (index, block) in body.blocks.iter_mut().enumerate().rev() {
            let mut live = empty.clone();
            let mut caught = empty.clone();
            for successor in &block.successors {
                live.union(&on_entry[successor.index()]);
            }
            for handler in &block.handlers {
                caught.union(&on_entry[handler.block.index()]);
            }
            for step in block.steps.iter_mut().rev() {
                match step.access {
                    Some((Access::Store, variable)) => live.remove(variable.index()),
                    Some((_, variable)) => live.insert(variable.index()),
                    None if can_throw(body.instructions[step.instruction].opcode, body.plant) => {
                        live.union(&caught)
                    }
                    None => {}
                }
                step.live = live.clone();
            }
            changed |= live != on_entry[index];
            on_entry[index] = live;
        }
    }
}
