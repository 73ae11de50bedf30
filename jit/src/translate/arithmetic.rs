//! Constants, arithmetic, conversions and comparisons.

use super::Translator;
use crate::code::Check;
use crate::ir::{Binary, Condition, Op, Type, Unary, eval};
use crate::linker::Storage;
use jitfuzz_classfile::Opcode::{self, *};
use jitfuzz_classfile::{Instruction, Operand};

impl Translator<'_, '_> {
    /// Translates an instruction that computes on operands alone. Returns whether it is one.
    pub(super) fn compute(&mut self, instruction: &Instruction) -> bool {
        let opcode = instruction.opcode;
        let Some(ty) = self.signature().push().map(Type::from) else {
            return opcode == Nop;
        };
        let value = if let Some(number) = constant(instruction) {
            self.g.constant(
                ty,
                if ty.is_float() {
                    eval::real_bits(ty, number.into())
                } else {
                    number as u64
                },
            )
        } else if let Some(op) = operation(opcode) {
            let operands = self.pop_operands();
            if matches!(opcode, Idiv | Irem | Ldiv | Lrem) {
                let not_zero = self.g.compare_with(Condition::Ne, operands[1], 0);
                self.check(not_zero, Check::Zero, &[]);
            }
            self.g.emit(op, ty, &operands)
        } else {
            return false;
        };
        self.stack.push(value);
        true
    }
}

fn constant(instruction: &Instruction) -> Option<i32> {
    Some(match (instruction.opcode, &instruction.operand) {
        (_, &Operand::Int(value)) => value,
        (IconstM1, _) => -1,
        (AconstNull | Iconst0 | Lconst0 | Fconst0 | Dconst0, _) => 0,
        (Iconst1 | Lconst1 | Fconst1 | Dconst1, _) => 1,
        (Iconst2 | Fconst2, _) => 2,
        (Iconst3, _) => 3,
        (Iconst4, _) => 4,
        (Iconst5, _) => 5,
        _ => return None,
    })
}

fn operation(opcode: Opcode) -> Option<Op> {
    Some(match opcode {
        Iadd | Ladd | Fadd | Dadd => Op::Binary(Binary::Add),
        Isub | Lsub | Fsub | Dsub => Op::Binary(Binary::Sub),
        Imul | Lmul | Fmul | Dmul => Op::Binary(Binary::Mul),
        Idiv | Ldiv | Fdiv | Ddiv => Op::Binary(Binary::Div),
        Irem | Lrem | Frem | Drem => Op::Binary(Binary::Rem),
        Ishl | Lshl => Op::Binary(Binary::Shl),
        Ishr | Lshr => Op::Binary(Binary::Shr),
        Iushr | Lushr => Op::Binary(Binary::Ushr),
        Iand | Land => Op::Binary(Binary::And),
        Ior | Lor => Op::Binary(Binary::Or),
        Ixor | Lxor => Op::Binary(Binary::Xor),
        Ineg | Lneg | Fneg | Dneg => Op::Unary(Unary::Neg),
        I2l | I2f | I2d | L2i | L2f | L2d | F2i | F2l | F2d | D2i | D2l | D2f => {
            Op::Unary(Unary::Convert)
        }
        I2b => Op::Unary(Unary::Narrow(Storage::Byte)),
        I2c => Op::Unary(Unary::Narrow(Storage::Char)),
        I2s => Op::Unary(Unary::Narrow(Storage::Short)),
        Fcmpl | Dcmpl => Op::Order(-1),
        Lcmp | Fcmpg | Dcmpg => Op::Order(1),
        _ => return None,
    })
}
