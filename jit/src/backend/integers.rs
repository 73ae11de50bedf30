//! Integer arithmetic.

use super::emit::{Emitter, register, sized};
use crate::code::Location::{self, Constant, Register};
use crate::ir::{Binary, Condition, Type, Unary};
use crate::linker::Storage;
use crate::planted;
use crate::x64::{RAX, RDX, asm};

impl Emitter<'_> {
    pub(super) fn integer_test(&mut self, ty: Type, left: u8, right: Location) {
        match right {
            Constant(0) => sized!(self.a, ty; test r(left), r(left)),
            Constant(bits) => sized!(self.a, ty; cmp r(left); bits as i32),
            _ => sized!(self.a, ty; cmp r(left), r(register(right))),
        }
    }

    pub(super) fn order(&mut self, unordered: i8, ty: Type, result: u8, inputs: &[Location]) {
        if ty.is_float() {
            return self.float_order(
                unordered,
                ty,
                result,
                register(inputs[0]),
                register(inputs[1]),
            );
        }
        self.integer_test(ty, register(inputs[0]), inputs[1]);
        asm!(self.a; setg al; setl dl; sub al, dl; movsx Rd(result), al);
    }

    pub(super) fn integer_unary(&mut self, op: Unary, from: Type, to: Type, result: u8, value: u8) {
        match op {
            Unary::Convert if to == Type::Long => asm!(self.a; movsxd Rq(result), Rd(value)),
            Unary::Convert => asm!(self.a; mov Rd(result), Rd(value)),
            Unary::Narrow(Storage::Byte) => asm!(self.a; movsx Rd(result), Rb(value)),
            Unary::Narrow(Storage::Short) => asm!(self.a; movsx Rd(result), Rw(value)),
            Unary::Narrow(_) => asm!(self.a; movzx Rd(result), Rw(value)),
            Unary::Neg => {
                self.copy(Register(result), Register(value));
                sized!(self.a, to; neg r(result));
            }
            Unary::Abs => {
                self.copy(Register(RAX), Register(value));
                sized!(self.a, to; neg r(RAX));
                sized!(self.a, to; cmovs r(RAX), r(value));
                self.deliver(to, Register(result), RAX);
            }
            Unary::ReverseBytes => {
                self.copy(Register(result), Register(value));
                sized!(self.a, to; bswap r(result));
            }
            Unary::BitCount if self.features.popcnt => {
                sized!(self.a, from; popcnt r(result), r(value))
            }
            Unary::BitCount => {
                let (next, done) = (self.a.label(), self.a.label());
                asm!(self.a
                    ; mov rax, Rq(value)
                    ; xor Rd(result), Rd(result)
                    ; =>next
                    ; test rax, rax
                    ; jz =>done
                    ; lea rdx, [rax - 1]
                    ; and rax, rdx
                    ; inc Rd(result)
                    ; jmp =>next
                    ; =>done
                );
            }
            Unary::LeadingZeros if self.features.lzcnt => {
                sized!(self.a, from; lzcnt r(result), r(value))
            }
            Unary::LeadingZeros => {
                sized!(self.a, from; bsr r(RAX), r(value));
                asm!(self.a; mov edx, -1; cmovz eax, edx; mov Rd(result), from.bits() as i32 - 1; sub Rd(result), eax);
            }
            Unary::TrailingZeros if self.features.bmi => {
                sized!(self.a, from; tzcnt r(result), r(value))
            }
            Unary::TrailingZeros => {
                sized!(self.a, from; bsf r(RAX), r(value));
                asm!(self.a; mov Rd(result), from.bits() as i32; cmovnz Rd(result), eax);
            }
            Unary::Sqrt | Unary::Reinterpret => unreachable!("{op:?} involves a float"),
        }
    }

    pub(super) fn integer_binary(
        &mut self,
        op: Binary,
        ty: Type,
        result: u8,
        left: u8,
        right: Location,
    ) {
        match (op, right) {
            (_, Constant(count)) if op.is_shift() => {
                self.shift_by(op, ty, result, left, (count % u64::from(ty.bits())) as i8)
            }
            _ if op.is_shift() => self.shift(op, ty, result, left, register(right)),
            (Binary::Div | Binary::Rem, _) => self.divide(op, ty, result, left, register(right)),
            (Binary::MulHigh, _) => {
                asm!(self.a; mov rax, Rq(left); imul Rq(register(right)); mov Rq(result), rdx)
            }
            (Binary::Min | Binary::Max, _) => {
                self.integer_test(ty, left, right);
                self.select(
                    if op == Binary::Min {
                        Condition::Lt
                    } else {
                        Condition::Gt
                    },
                    Register(result),
                    Register(left),
                    right,
                );
            }
            (Binary::Mul, Constant(bits)) => {
                sized!(self.a, ty; imul r(result), r(left); bits as i32)
            }
            (Binary::Add, Constant(bits)) if result != left => {
                sized!(self.a, ty; lea r(result); [Rq(left) + bits as i32])
            }
            // The result shares the right operand's register, so `left` cannot be copied there
            // first.
            (Binary::Sub, Register(right)) if right == result && left != result => {
                self.copy(Register(RAX), Register(left));
                self.in_place(op, ty, RAX, Register(right));
                self.copy(Register(result), Register(RAX));
            }
            // The other operations commute.
            (_, Register(right)) if right == result && left != result => {
                self.in_place(op, ty, result, Register(left))
            }
            _ => {
                self.copy(Register(result), Register(left));
                self.in_place(op, ty, result, right);
            }
        }
    }

    fn in_place(&mut self, op: Binary, ty: Type, target: u8, right: Location) {
        macro_rules! apply {
            ($op:ident) => {
                match right {
                    Constant(bits) => sized!(self.a, ty; $op r(target); bits as i32),
                    _ => sized!(self.a, ty; $op r(target), r(register(right))),
                }
            };
        }
        match op {
            Binary::Add => apply!(add),
            Binary::Sub => apply!(sub),
            Binary::And => apply!(and),
            Binary::Or => apply!(or),
            Binary::Xor => apply!(xor),
            _ => sized!(self.a, ty; imul r(target), r(register(right))),
        }
    }

    fn shift_by(&mut self, op: Binary, ty: Type, result: u8, value: u8, count: i8) {
        self.copy(Register(result), Register(value));
        match op {
            Binary::Shl => sized!(self.a, ty; shl r(result); count),
            Binary::Shr => sized!(self.a, ty; sar r(result); count),
            Binary::Ushr => sized!(self.a, ty; shr r(result); count),
            _ => sized!(self.a, ty; rol r(result); count),
        }
    }

    fn shift(&mut self, op: Binary, ty: Type, result: u8, value: u8, count: u8) {
        macro_rules! three_operands {
            ($op:ident) => {
                if ty == Type::Long {
                    asm!(self.a; $op Rq(result), Rq(value), Rq(count))
                } else {
                    asm!(self.a; $op Rd(result), Rd(value), Rd(count))
                }
            };
        }
        match op {
            Binary::Shl if self.features.bmi => return three_operands!(shlx),
            Binary::Shr if self.features.bmi => return three_operands!(sarx),
            Binary::Ushr if self.features.bmi => return three_operands!(shrx),
            _ => asm!(self.a; mov rax, Rq(value); mov rdx, rcx; mov ecx, Rd(count)),
        }
        match op {
            Binary::Shl => sized!(self.a, ty; shl r(RAX); cl),
            Binary::Shr => sized!(self.a, ty; sar r(RAX); cl),
            Binary::Ushr => sized!(self.a, ty; shr r(RAX); cl),
            _ => sized!(self.a, ty; rol r(RAX); cl),
        }
        if planted!(self.g.plant, ShiftLosesRcx) {
            return self.deliver(ty, Register(result), RAX);
        }
        asm!(self.a; mov rcx, rdx);
        self.deliver(ty, Register(result), RAX);
    }

    /// `idiv` faults on the least value divided by -1, so that divisor gets a path of its own.
    fn divide(&mut self, op: Binary, ty: Type, result: u8, dividend: u8, divisor: u8) {
        let (ordinary, done) = (self.a.label(), self.a.label());
        asm!(self.a; mov rax, Rq(dividend));
        sized!(self.a, ty; cmp r(divisor); -1);
        asm!(self.a; jne =>ordinary; neg rax; xor edx, edx; jmp =>done; =>ordinary);
        if ty == Type::Long {
            asm!(self.a; cqo; idiv Rq(divisor); =>done);
        } else {
            asm!(self.a; cdq; idiv Rd(divisor); =>done);
        }
        self.deliver(
            ty,
            Register(result),
            if op == Binary::Div { RAX } else { RDX },
        );
    }
}
