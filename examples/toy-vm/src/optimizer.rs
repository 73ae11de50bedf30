//! Strength reduction: a shift in place of a multiplication or a division by a power of two.

use jitfuzz_classfile::{Instruction, Opcode, Operand};

/// Rewrites a method's code, and notes the rules that applied.
pub fn optimize(code: &mut [Instruction], rules: &mut Vec<&'static str>) {
    let targets: Vec<_> = code.iter().flat_map(Instruction::targets).collect();
    for at in 1..code.len() {
        let constant = match (code[at - 1].opcode, &code[at - 1].operand) {
            (Opcode::Iconst2, _) => 2,
            (Opcode::Iconst4, _) => 4,
            (Opcode::Bipush | Opcode::Sipush, &Operand::Int(value)) => value,
            _ => continue,
        };
        // Another path may bring another operand.
        if constant <= 0 || constant.count_ones() != 1 || targets.contains(&code[at].bci) {
            continue;
        }
        let (shift, rule) = match code[at].opcode {
            Opcode::Imul => (Opcode::Ishl, "multiply"),
            // The bug: a division rounds toward zero, and a shift rounds down.
            Opcode::Idiv => (Opcode::Ishr, "divide"),
            _ => continue,
        };
        code[at - 1].opcode = Opcode::Bipush;
        code[at - 1].operand = Operand::Int(constant.trailing_zeros() as i32);
        code[at].opcode = shift;
        rules.push(rule);
    }
}
