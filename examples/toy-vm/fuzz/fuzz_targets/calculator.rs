//! A compiler with no VM around it. It takes straight code on ints, and has a bug of each kind: `ishr` is wrong, `idiv`
//! traps, `irem` panics, and `i2s` may hang.
#![no_main]

use std::error::Error;

use jitfuzz_harness::Opcode::{self, *};
use jitfuzz_harness::classfile::{Instruction, Operand, instructions};
use jitfuzz_harness::{Compiler, CustomVm, Leaf, Subset, Value};

const OPCODES: [Opcode; 24] = [
    IconstM1, Iconst0, Iconst1, Iconst2, Iconst3, Iconst4, Iconst5, Bipush, Sipush, Iload, Istore,
    Ireturn, Pop, Iadd, Isub, Imul, Idiv, Irem, Ishl, Ishr, Iand, Ixor, I2s, Nop,
];

struct Calculator;

impl Compiler for Calculator {
    type Code = Vec<Instruction>;

    fn compile(&mut self, leaf: &Leaf) -> Result<Self::Code, Box<dyn Error>> {
        let code = leaf.method.code.as_ref().ok_or("it has no code")?;
        let all = instructions(&code.bytes).collect::<Result<Vec<_>, _>>()?;
        match all.iter().find(|it| it.opcode == Nop) {
            Some(it) => Err(format!("nop at {}", it.bci.index()).into()),
            None => Ok(all),
        }
    }

    fn call(&mut self, code: &Self::Code, arguments: &[Value]) -> Result<Value, Box<dyn Error>> {
        let (mut locals, mut stack) = ([0; 256], Vec::new());
        for (local, argument) in locals.iter_mut().zip(arguments) {
            let &Value::Int(int) = argument else {
                panic!("it takes only ints")
            };
            *local = int;
        }
        for it in code {
            let mut pop = || stack.pop().expect("the code verifies");
            let value = match (it.opcode, &it.operand) {
                (Iload | Iload0 | Iload1 | Iload2 | Iload3, &Operand::Local(slot)) => {
                    Some(locals[usize::from(slot)])
                }
                (_, &Operand::Local(slot)) => {
                    locals[usize::from(slot)] = pop();
                    None
                }
                (_, &Operand::Int(value)) => Some(value),
                (Ireturn, _) => return Ok(Value::Int(pop())),
                (Pop, _) => Some(pop()).and(None),
                (I2s, _) => Some(narrow(pop())),
                (opcode, _) if opcode <= Iconst5 => Some(opcode as i32 - Iconst0 as i32),
                (opcode, _) => Some(binary(opcode, pop(), pop())),
            };
            stack.extend(value);
        }
        unreachable!("the code verifies")
    }
}

fn narrow(value: i32) -> i32 {
    while std::hint::black_box(value) == 1_000_000_007 {}
    (value as i16).into()
}

fn binary(opcode: Opcode, right: i32, left: i32) -> i32 {
    match opcode {
        Iadd => left.wrapping_add(right),
        Isub => left.wrapping_sub(right),
        Imul => left.wrapping_mul(right),
        Idiv if right == 0 => std::process::abort(),
        Idiv => left.wrapping_div(right),
        Irem => left.checked_rem(right).expect("a remainder never fails"),
        Ishl => left.wrapping_shl(right as u32),
        Ishr => (left as u32).wrapping_shr(right as u32) as i32,
        Iand => left & right,
        _ => left ^ right,
    }
}

jitfuzz_harness::fuzz_target!(
    CustomVm::of_compiler("calculator", || Ok(Calculator))
        .taking(Subset::LEAF.with_only_opcodes(OPCODES))
);
