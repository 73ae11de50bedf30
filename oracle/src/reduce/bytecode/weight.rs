//! The measure that every step of the reducer must lower, so that the search ends.
//!
//! Whatever is harder to read weighs more: a call more than a local, and a local more than a zero.

use std::sync::Arc;

use jitfuzz_classfile::{
    ClassFile, Code, Constant, ConstantPool, Instruction, Opcode, Operand, instructions,
};

use crate::model::Testcase;

pub(super) fn weight(testcase: &Testcase) -> usize {
    let of_class = |class: &Arc<ClassFile>| {
        let flags = class
            .fields
            .iter()
            .map(|it| it.access)
            .chain(class.methods.iter().map(|it| it.access));
        let bodies = class.methods.iter().flat_map(|method| &method.code);
        1000 + 1000 * class.methods.len()
            + 100 * (class.fields.len() + class.interfaces.len())
            + class.other_attributes().count()
            + flags
                .map(|access| access.0.count_ones() as usize)
                .sum::<usize>()
            + class
                .methods
                .iter()
                .map(|method| method.descriptor.len())
                .sum::<usize>()
            + bodies
                .map(|code| code_weight(code, &class.pool))
                .sum::<usize>()
    };
    testcase.classes.iter().map(of_class).sum()
}

fn code_weight(code: &Code, pool: &ConstantPool) -> usize {
    let bits = |value: i32| (u32::BITS - value.unsigned_abs().leading_zeros()) as usize;
    let of_instruction = |it: Instruction| {
        use Opcode::*;
        usize::from(it.wide)
            + match (it.opcode, &it.operand) {
                (Pop | Pop2 | Nop, _) => 30,
                (AconstNull | Iconst0 | Lconst0 | Fconst0 | Dconst0, _) => 50,
                (Iconst1 | Lconst1 | Fconst1 | Dconst1, _) => 51,
                (IconstM1 | Iconst2 | Iconst3 | Iconst4 | Iconst5 | Fconst2, _) => 52,
                (_, &Operand::Int(value)) => 52 + bits(value),
                (Ldc | LdcW | Ldc2W, &Operand::Pool(index)) => match *pool.get(index) {
                    Constant::Integer(value) => 52 + bits(value),
                    _ => 85,
                },
                (_, Operand::Local(_)) => 90,
                (_, Operand::Switch(switch)) => 200 + 20 * switch.cases.len(),
                (Goto | GotoW, _) => 100,
                (_, Operand::Target(_)) => 200,
                (_, Operand::Pool(_)) => 250,
                _ => 120,
            }
    };
    instructions(&code.bytes)
        .flatten()
        .map(of_instruction)
        .sum::<usize>()
        + 100 * code.handlers.len()
        + usize::from(!code.lines.is_empty())
}
