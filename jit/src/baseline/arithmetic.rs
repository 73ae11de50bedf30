//! Integer arithmetic. The hardware masks shift counts as the JVMS does.

use super::Baseline;
use crate::code::Check;
use crate::planted;
use crate::x64::{Label, asm};
use jitfuzz_classfile::Opcode::{self, *};

impl Baseline<'_> {
    pub(super) fn int_binary(&mut self, opcode: Opcode) {
        let (left, right) = self.pop_pair();
        asm!(self.a; mov eax, [rbp + left]; mov ecx, [rbp + right]);
        match opcode {
            Iadd => asm!(self.a; add eax, ecx),
            Isub => asm!(self.a; sub eax, ecx),
            Imul => asm!(self.a; imul eax, ecx),
            Iand => asm!(self.a; and eax, ecx),
            Ior => asm!(self.a; or eax, ecx),
            Ixor => asm!(self.a; xor eax, ecx),
            Ishl => asm!(self.a; shl eax, cl),
            Ishr => asm!(self.a; sar eax, cl),
            Iushr => asm!(self.a; shr eax, cl),
            _ => unreachable!("{opcode} does not take two ints"),
        }
        self.push_result();
    }

    pub(super) fn long_binary(&mut self, opcode: Opcode) {
        let (left, right) = self.pop_pair();
        asm!(self.a; mov rax, [rbp + left]; mov rcx, [rbp + right]);
        match opcode {
            Ladd => asm!(self.a; add rax, rcx),
            Lsub => asm!(self.a; sub rax, rcx),
            Lmul => asm!(self.a; imul rax, rcx),
            Land => asm!(self.a; and rax, rcx),
            Lor => asm!(self.a; or rax, rcx),
            Lxor => asm!(self.a; xor rax, rcx),
            Lshl => asm!(self.a; shl rax, cl),
            Lshr => asm!(self.a; sar rax, cl),
            Lushr => asm!(self.a; shr rax, cl),
            Lcmp => asm!(self.a; cmp rax, rcx; setg al; setl cl; sub al, cl; movsx eax, al),
            _ => unreachable!("{opcode} does not take a long"),
        }
        self.push_result();
    }

    pub(super) fn divide(&mut self, opcode: Opcode) {
        let (left, right) = self.pop_pair();
        let wide = matches!(opcode, Ldiv | Lrem);
        let by_zero = self.throw(Check::Zero, &[]);
        let divide = self.a.label();
        let done = self.a.label();
        if wide {
            asm!(self.a; mov rax, [rbp + left]; mov rcx, [rbp + right]);
        } else {
            asm!(self.a; mov eax, [rbp + left]; movsxd rcx, DWORD [rbp + right]);
        }
        asm!(self.a; test rcx, rcx; jz =>by_zero);
        self.divide_by_minus_one(divide, done);
        if wide {
            asm!(self.a; =>divide; cqo; idiv rcx; =>done);
        } else {
            asm!(self.a; =>divide; cdq; idiv ecx; =>done);
        }
        if matches!(opcode, Irem | Lrem) {
            asm!(self.a; mov rax, rdx);
        }
        self.push_result();
    }

    /// `idiv` traps on MIN / -1. So if `rcx` is -1, this negates `rax` and goes to `done` with a
    /// remainder of 0. Any other divisor goes to `divide`.
    fn divide_by_minus_one(&mut self, divide: Label, done: Label) {
        if planted!(self.options.plant, BaselineIdivTraps) {
            return;
        }
        asm!(self.a; cmp rcx, -1; jne =>divide; neg rax; xor edx, edx; jmp =>done);
    }

    /// The unary operations that need no float register.
    pub(super) fn bitwise_unary(&mut self, opcode: Opcode) {
        let value = self.pop();
        asm!(self.a; mov rax, [rbp + value]);
        match opcode {
            Ineg => asm!(self.a; neg eax),
            Lneg => asm!(self.a; neg rax),
            Fneg => asm!(self.a; btc eax, 31),
            Dneg => asm!(self.a; btc rax, 63),
            I2l => asm!(self.a; cdqe),
            L2i => asm!(self.a; mov eax, eax),
            I2b => asm!(self.a; movsx eax, al),
            I2c => asm!(self.a; movzx eax, ax),
            I2s => asm!(self.a; cwde),
            _ => unreachable!("{opcode} is not unary"),
        }
        self.push_result();
    }
}
