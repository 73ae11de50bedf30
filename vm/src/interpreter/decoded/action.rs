//! What each instruction does, sorted out once so that running it takes one choice.

use super::arithmetic;
use jitfuzz_classfile::Opcode::*;
use jitfuzz_classfile::{Bci, Instruction, Kind, Operand, instructions};

#[derive(Clone, Copy)]
pub(super) enum Action {
    Nothing,
    Push(Kind, u64),
    Load(Kind, u16),
    Store(Kind, u16),
    Increment(u16, i64),
    /// The kinds of the operands, then that of the result.
    Unary(Kind, Kind),
    Binary(Kind, Kind, Kind),
    Discard(usize),
    /// How many slots are copied, and below how many more.
    Duplicate(usize, usize),
    Exchange,
    Jump(Bci),
    /// A test of one operand against zero or null.
    Test(Kind, Bci),
    Compare(Kind, Bci),
    Switch,
    EnterSubroutine(Bci),
    LeaveSubroutine(u16),
    Leave,
    Invoke,
    /// One that touches the heap or the constant pool.
    Object,
}

impl Action {
    fn of(instruction: &Instruction) -> Self {
        let opcode = instruction.opcode;
        match (opcode, &instruction.operand, opcode.effect()) {
            (Nop, ..) => Self::Nothing,
            (Ret, &Operand::Local(slot), _) => Self::LeaveSubroutine(slot),
            (_, &Operand::Local(slot), Some((&[kind], None))) => Self::Store(kind, slot),
            (_, &Operand::Local(slot), Some((_, Some(kind)))) => Self::Load(kind, slot),
            (_, &Operand::Iinc { local, delta }, _) => Self::Increment(local, delta.into()),
            (_, &Operand::Int(value), _) => Self::Push(Kind::Int, value as u64),
            (Goto | GotoW, &Operand::Target(target), _) => Self::Jump(target),
            (Jsr | JsrW, &Operand::Target(target), _) => Self::EnterSubroutine(target),
            (_, &Operand::Target(target), Some((&[kind], _))) => Self::Test(kind, target),
            (_, &Operand::Target(target), Some((&[kind, _], _))) => Self::Compare(kind, target),
            (_, Operand::Switch(_), _) => Self::Switch,
            (Pop, ..) => Self::Discard(1),
            (Pop2, ..) => Self::Discard(2),
            (Dup, ..) => Self::Duplicate(1, 0),
            (DupX1, ..) => Self::Duplicate(1, 1),
            (DupX2, ..) => Self::Duplicate(1, 2),
            (Dup2, ..) => Self::Duplicate(2, 0),
            (Dup2X1, ..) => Self::Duplicate(2, 1),
            (Dup2X2, ..) => Self::Duplicate(2, 2),
            (Swap, ..) => Self::Exchange,
            _ if opcode.is_return() => Self::Leave,
            (
                Invokevirtual | Invokespecial | Invokestatic | Invokeinterface | Invokedynamic,
                ..,
            ) => Self::Invoke,
            (_, _, Some(([Kind::Ref, ..], _))) => Self::Object,
            (_, Operand::None, Some((&[], Some(kind)))) => {
                Self::Push(kind, arithmetic::constant(opcode))
            }
            (_, Operand::None, Some((&[only], Some(kind)))) => Self::Unary(only, kind),
            (_, Operand::None, Some((&[left, right], Some(kind)))) => {
                Self::Binary(left, right, kind)
            }
            _ => Self::Object,
        }
    }
}

/// A method's instructions, in order.
pub struct DecodedCode {
    steps: Vec<(Action, Instruction)>,
    /// For each bytecode index, the position in `steps` of the instruction that starts there, or `u16::MAX`.
    positions: Vec<u16>,
}

impl DecodedCode {
    pub(super) fn of(bytes: &[u8]) -> Self {
        let steps: Vec<_> = instructions(bytes)
            .flatten()
            .map(|it| (Action::of(&it), it))
            .collect();
        let mut positions = vec![u16::MAX; bytes.len()];
        for ((_, instruction), position) in steps.iter().zip(0..u16::MAX) {
            positions[instruction.bci.index()] = position;
        }
        Self { steps, positions }
    }

    /// The instructions from `bci` to the end. It is empty if no instruction starts at `bci`.
    pub(super) fn starting_at(&self, bci: Bci) -> &[(Action, Instruction)] {
        let position = self
            .positions
            .get(bci.index())
            .map(|&position| usize::from(position));
        position
            .and_then(|position| self.steps.get(position..))
            .unwrap_or_default()
    }
}
