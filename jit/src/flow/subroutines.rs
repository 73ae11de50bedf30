//! Tracks return addresses, which tell the copies of a subroutine apart.

use super::effect::{Access, local_access};
use crate::bitset::BitSet;
use jitfuzz_classfile::{Bci, Code, Instruction, Opcode};

/// Where a frame holds return addresses that a `ret` may yet use.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct ReturnAddresses {
    /// Sorted by slot.
    pub locals: Vec<(u16, Bci)>,
    /// With the index of the operand.
    pub stack: Vec<(usize, Bci)>,
}

impl ReturnAddresses {
    /// Whether an interpreter frame with these locals is in this copy. Operands cannot be compared,
    /// so they never fit.
    pub fn fit(&self, local: impl Fn(u16) -> u32) -> bool {
        self.stack.is_empty()
            && self
                .locals
                .iter()
                .all(|&(slot, bci)| local(slot) == u32::from(bci.0))
    }
}

/// For each slot that a `ret` names, the instructions from which that `ret` can be reached with the
/// slot unchanged.
///
/// Forgetting the other addresses lets the copies merge again after a subroutine is left by a jump
/// or an exception. Otherwise each such exit would double the rest of the method.
pub(super) struct NeededAddresses(Vec<(u16, BitSet)>);

impl NeededAddresses {
    pub fn new(instructions: &[Instruction], code: &Code) -> Self {
        let rets = instructions.iter().filter(|it| it.opcode == Opcode::Ret);
        let mut slots: Vec<u16> = rets
            .filter_map(local_access)
            .map(|access| access.1)
            .collect();
        slots.sort_unstable();
        slots.dedup();
        Self(
            slots
                .into_iter()
                .map(|slot| (slot, reaching_ret(instructions, code, slot)))
                .collect(),
        )
    }

    pub fn contains(&self, slot: u16, at: Bci) -> bool {
        self.0
            .iter()
            .any(|(needed, places)| *needed == slot && places.contains(at.index()))
    }
}

fn reaching_ret(instructions: &[Instruction], code: &Code, slot: u16) -> BitSet {
    let calls = instructions
        .iter()
        .filter(|it| matches!(it.opcode, Opcode::Jsr | Opcode::JsrW));
    let return_points: Vec<Bci> = calls.map(Instruction::next).collect();
    let mut places = BitSet::new(code.bytes.len() + 1);
    loop {
        let before = places.clone();
        for instruction in instructions.iter().rev() {
            let needed = |bci: Bci| places.contains(bci.index());
            let onward = match (instruction.opcode, local_access(instruction)) {
                (Opcode::Ret, Some((_, used))) => {
                    used == slot || return_points.iter().copied().any(needed)
                }
                (_, Some((Access::Store, stored))) if stored == slot => false,
                (opcode, _) => {
                    instruction.targets().any(needed)
                        || (opcode.falls_through() && needed(instruction.next()))
                }
            };
            if onward
                || code
                    .handlers
                    .iter()
                    .any(|it| it.covers(instruction.bci) && needed(it.target))
            {
                places.insert(instruction.bci.index());
            }
        }
        if places == before {
            return places;
        }
    }
}
