//! Floating-point arithmetic, comparisons and conversions.

use super::Baseline;
use crate::code::Service;
use crate::planted;
use crate::x64::{Label, asm};
use jitfuzz_classfile::Kind;
use jitfuzz_classfile::Opcode::{self, *};

impl Baseline<'_> {
    fn push_xmm0(&mut self) {
        asm!(self.a; movq rax, xmm0);
        self.push_result();
    }

    pub(super) fn float_binary(&mut self, opcode: Opcode) {
        let (left, right) = self.pop_pair();
        asm!(self.a; movsd xmm0, [rbp + left]; movsd xmm1, [rbp + right]);
        match opcode {
            Fadd => asm!(self.a; addss xmm0, xmm1),
            Fsub => asm!(self.a; subss xmm0, xmm1),
            Fmul => asm!(self.a; mulss xmm0, xmm1),
            Fdiv => asm!(self.a; divss xmm0, xmm1),
            Dadd => asm!(self.a; addsd xmm0, xmm1),
            Dsub => asm!(self.a; subsd xmm0, xmm1),
            Dmul => asm!(self.a; mulsd xmm0, xmm1),
            Ddiv => asm!(self.a; divsd xmm0, xmm1),
            _ => unreachable!("{opcode} does not take two floats"),
        }
        self.push_xmm0();
    }

    pub(super) fn float_remainder(&mut self) {
        let is_float = self.signature().push() == Some(Kind::Float);
        self.pass_operands();
        self.call_service(if is_float {
            Service::FloatRemainder
        } else {
            Service::DoubleRemainder
        });
        self.push_result();
    }

    pub(super) fn float_compare(&mut self, opcode: Opcode) {
        let (left, right) = self.pop_pair();
        let done = self.a.label();
        let unordered = if matches!(opcode, Fcmpl | Dcmpl) {
            -1
        } else {
            1
        };
        asm!(self.a; movsd xmm0, [rbp + left]; movsd xmm1, [rbp + right]; mov eax, unordered);
        if matches!(opcode, Fcmpl | Fcmpg) {
            asm!(self.a; ucomiss xmm0, xmm1);
        } else {
            asm!(self.a; ucomisd xmm0, xmm1);
        }
        asm!(self.a; jp =>done; seta al; setb cl; sub al, cl; movsx eax, al; =>done);
        self.push_result();
    }

    pub(super) fn convert_to_float(&mut self, opcode: Opcode) {
        let value = self.pop();
        asm!(self.a; mov rax, [rbp + value]; movq xmm0, rax);
        match opcode {
            I2f => asm!(self.a; cvtsi2ss xmm0, eax),
            I2d => asm!(self.a; cvtsi2sd xmm0, eax),
            L2f => asm!(self.a; cvtsi2ss xmm0, rax),
            L2d => asm!(self.a; cvtsi2sd xmm0, rax),
            F2d => asm!(self.a; cvtss2sd xmm0, xmm0),
            D2f => asm!(self.a; cvtsd2ss xmm0, xmm0),
            _ => unreachable!("{opcode} does not give a float"),
        }
        self.push_xmm0();
    }

    /// The hardware gives MIN for NaN and for everything out of range. Java wants 0 for NaN, and
    /// MAX above the range.
    pub(super) fn convert_to_integer(&mut self, opcode: Opcode) {
        let value = self.pop();
        let (done, nan) = (self.a.label(), self.a.label());
        asm!(self.a; movsd xmm0, [rbp + value]);
        if matches!(opcode, F2i | F2l) {
            asm!(self.a; cvtss2sd xmm0, xmm0);
        }
        // Subtracting 1 overflows for MIN alone.
        if matches!(opcode, F2i | D2i) {
            asm!(self.a; cvttsd2si eax, xmm0; cmp eax, 1);
        } else {
            asm!(self.a; cvttsd2si rax, xmm0; cmp rax, 1);
        }
        asm!(self.a; jno =>done; xorps xmm1, xmm1; ucomisd xmm1, xmm0);
        self.jump_if_nan(nan);
        asm!(self.a; sbb rax, 0; jmp =>done; =>nan; xor eax, eax; =>done);
        self.push_result();
    }

    /// Follows a comparison of floats.
    fn jump_if_nan(&mut self, nan: Label) {
        if planted!(self.options.plant, BaselineF2iNan) {
            return;
        }
        asm!(self.a; jp =>nan);
    }
}
