//! Jumps and switches. A branch that goes backward pays one unit of fuel.

use super::Baseline;
use super::slow_paths::SlowPath;
use crate::flow::FlowBlockId;
use crate::x64::{Label, asm};
use jitfuzz_classfile::Opcode::{self, *};
use jitfuzz_classfile::Switch;

impl Baseline<'_> {
    /// Goes on in a block, for no fuel.
    pub(super) fn jump(&mut self, block: FlowBlockId) {
        if self.next_block != Some(block) {
            asm!(self.a; jmp =>self.labels[block.index()]);
        }
    }

    fn is_backward(&self, block: FlowBlockId) -> bool {
        self.body.block(block).bci <= self.instruction().bci
    }

    pub(super) fn branch_to(&mut self, block: FlowBlockId) {
        if self.is_backward(block) {
            self.a.charge_fuel(1, self.out_of_fuel);
        }
        self.jump(block);
    }

    /// Where the current instruction jumps to get to a block.
    fn edge(&mut self, block: FlowBlockId) -> Label {
        if !self.is_backward(block) {
            return self.labels[block.index()];
        }
        let start = self.a.label();
        self.slow_paths.push(SlowPath::BackEdge { start, block });
        start
    }

    pub(super) fn conditional(&mut self, opcode: Opcode) {
        let taken = self.edge(self.block.successors[0]);
        let top = self.pop();
        match opcode {
            Ifeq | Ifne | Iflt | Ifge | Ifgt | Ifle => asm!(self.a; cmp DWORD [rbp + top], 0),
            Ifnull | Ifnonnull => asm!(self.a; cmp QWORD [rbp + top], 0),
            IfAcmpeq | IfAcmpne => {
                let left = self.pop();
                asm!(self.a; mov rax, [rbp + left]; cmp rax, [rbp + top]);
            }
            _ => {
                let left = self.pop();
                asm!(self.a; mov eax, [rbp + left]; cmp eax, [rbp + top]);
            }
        }
        match opcode {
            Ifeq | IfIcmpeq | IfAcmpeq | Ifnull => asm!(self.a; je =>taken),
            Ifne | IfIcmpne | IfAcmpne | Ifnonnull => asm!(self.a; jne =>taken),
            Iflt | IfIcmplt => asm!(self.a; jl =>taken),
            Ifge | IfIcmpge => asm!(self.a; jge =>taken),
            Ifgt | IfIcmpgt => asm!(self.a; jg =>taken),
            Ifle | IfIcmple => asm!(self.a; jle =>taken),
            _ => unreachable!("{opcode} is not a conditional branch"),
        }
    }

    pub(super) fn switch(&mut self, switch: &Switch) {
        let key = self.pop();
        let targets: Vec<Label> = self
            .block
            .successors
            .iter()
            .map(|&block| self.edge(block))
            .collect();
        let default = targets[0];
        let cases = &targets[1..];
        asm!(self.a; mov eax, [rbp + key]);
        if self.instruction().opcode == Tableswitch {
            return self
                .a
                .jump_table(switch.cases[0].0, cases.iter().copied(), default);
        }
        for (&(value, _), &case) in switch.cases.iter().zip(cases) {
            asm!(self.a; cmp eax, value; je =>case);
        }
        asm!(self.a; jmp =>default);
    }
}
