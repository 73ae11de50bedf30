//! The operand stack and the locals.

use super::Baseline;
use crate::flow::VariableId;
use crate::x64::{asm, slot_offset};
use jitfuzz_classfile::{Kind, Opcode};

impl Baseline<'_> {
    /// The frame slot of an operand slot.
    pub(super) fn operand_slot(&self, depth: usize) -> u32 {
        (self.body.variables.len() + depth) as u32
    }

    pub(super) fn lock_slot(&self) -> u32 {
        self.operand_slot(self.body.stack_slots)
    }

    /// Makes room for an operand, and gives its displacement from `rbp`.
    pub(super) fn push(&mut self, kind: Kind) -> i32 {
        let depth = self.stack.len();
        self.stack.push(Some(kind));
        self.stack.resize(depth + usize::from(kind.slots()), None);
        slot_offset(self.operand_slot(depth))
    }

    /// Drops the top operand, and gives the displacement at which it still lies.
    pub(super) fn pop(&mut self) -> i32 {
        while self
            .stack
            .pop()
            .expect("verified code does not underflow the stack")
            .is_none()
        {}
        slot_offset(self.operand_slot(self.stack.len()))
    }

    /// Pops two operands, and gives the lower one first.
    pub(super) fn pop_pair(&mut self) -> (i32, i32) {
        let right = self.pop();
        (self.pop(), right)
    }

    /// Pushes `rax` as the instruction's result, if it has one.
    pub(super) fn push_result(&mut self) {
        if let Some(kind) = self.signature().push() {
            let to = self.push(kind);
            asm!(self.a; mov [rbp + to], rax);
        }
    }

    pub(super) fn push_bits(&mut self, kind: Kind, bits: u64) {
        let to = self.push(kind);
        match i32::try_from(bits as i64) {
            Ok(small) => asm!(self.a; mov QWORD [rbp + to], small),
            Err(_) => asm!(self.a; mov rax, QWORD bits as i64; mov [rbp + to], rax),
        }
    }

    /// Pops all of the instruction's operands into the outgoing arguments.
    pub(super) fn pass_operands(&mut self) {
        for index in (0..self.signature().pops().len()).rev() {
            let from = self.pop();
            asm!(self.a; mov rax, [rbp + from]; mov [rsp + 8 * index as i32], rax);
        }
    }

    pub(super) fn load(&mut self, variable: VariableId) {
        asm!(self.a; mov rax, [rbp + slot_offset(variable.0)]);
        self.push_result();
    }

    pub(super) fn store(&mut self, variable: VariableId) {
        let from = self.pop();
        asm!(self.a; mov rax, [rbp + from]; mov [rbp + slot_offset(variable.0)], rax);
    }

    /// The shuffles act on slots, whatever those hold.
    pub(super) fn shuffle(&mut self, opcode: Opcode) {
        let top = self.stack.len();
        // Each pair is a move of one slot, from and to, counted from the old top of the stack.
        let (moves, growth): (&[(isize, isize)], isize) = match opcode {
            Opcode::Pop => (&[], -1),
            Opcode::Pop2 => (&[], -2),
            Opcode::Dup => (&[(-1, 0)], 1),
            Opcode::DupX1 => (&[(-1, 0), (-2, -1), (0, -2)], 1),
            Opcode::DupX2 => (&[(-1, 0), (-2, -1), (-3, -2), (0, -3)], 1),
            Opcode::Dup2 => (&[(-1, 1), (-2, 0)], 2),
            Opcode::Dup2X1 => (&[(-1, 1), (-2, 0), (-3, -1), (1, -2), (0, -3)], 2),
            Opcode::Dup2X2 => (&[(-1, 1), (-2, 0), (-3, -1), (-4, -2), (1, -3), (0, -4)], 2),
            _ => {
                let (upper, lower) = (
                    slot_offset(self.operand_slot(top - 1)),
                    slot_offset(self.operand_slot(top - 2)),
                );
                asm!(self.a; mov rax, [rbp + upper]; mov rdx, [rbp + lower]; mov [rbp + upper], rdx; mov [rbp + lower], rax);
                return self.stack.swap(top - 1, top - 2);
            }
        };
        self.stack.resize(top.wrapping_add_signed(growth), None);
        for &(from, to) in moves {
            let (from, to) = (top.wrapping_add_signed(from), top.wrapping_add_signed(to));
            self.stack[to] = self.stack[from];
            if self.stack[to].is_some() {
                let (from, to) = (
                    slot_offset(self.operand_slot(from)),
                    slot_offset(self.operand_slot(to)),
                );
                asm!(self.a; mov rax, [rbp + from]; mov [rbp + to], rax);
            }
        }
    }
}
