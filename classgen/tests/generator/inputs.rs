//! Fuzz inputs: any bytes are a program, short ones are not trivial, and an edit stays local.

use arbitrary::{Arbitrary, Unstructured};
use jitfuzz_classfile::{Instruction, Opcode};
use jitfuzz_classgen::{MAX_INPUT_LEN, Program, Shape, seed_bytes};

use crate::seeds::section;
use crate::{built, instructions_of, noise};

fn loops(code: &[Instruction]) -> bool {
    code.iter().any(|instruction| {
        instruction
            .targets()
            .any(|target| target <= instruction.bci)
    })
}

#[test]
fn any_bytes_build() {
    for seed in 0..2000 {
        let mut bytes = noise(seed, seed as usize % 700);
        if seed % 3 == 0 {
            // libFuzzer's inputs are mostly zeros.
            bytes
                .iter_mut()
                .skip(1)
                .filter(|byte| **byte % 4 != 1)
                .for_each(|byte| *byte = 0);
        }
        built(&Program::from_bytes(&bytes));
    }
    for byte in 0..=255 {
        built(&Program::from_bytes(&[byte; MAX_INPUT_LEN]));
    }
}

#[test]
fn short_inputs_loop_and_allocate() {
    for len in 0..=100 {
        for bytes in [vec![0; len], noise(len as u64, len)] {
            let program = Program::from_bytes(&bytes);
            let class = built(&program).remove(0);
            let tests = class.methods.iter().filter(|method| method.name != "main");
            let tests: Vec<_> = tests
                .map(|method| instructions_of(&class, &method.name))
                .collect();
            let allocates = tests
                .iter()
                .flatten()
                .any(|instruction| instruction.opcode == Opcode::Newarray);
            assert!(
                tests.iter().any(|code| loops(code)) && allocates,
                "{program:?}"
            );
            assert!(program.rounds() >= 1 && section(&program, "inputs").len() >= 6);
        }
    }
}

#[test]
fn bytes_past_the_limit_are_ignored() {
    let bytes = noise(1, 2 * MAX_INPUT_LEN);
    let program = Program::arbitrary_take_rest(Unstructured::new(&bytes)).unwrap();
    assert_eq!(program, Program::from_bytes(&bytes[..MAX_INPUT_LEN]));
    assert_ne!(
        program.name(),
        Program::from_bytes(&bytes[..MAX_INPUT_LEN - 1]).name()
    );
}

#[test]
fn a_changed_field_changes_one_snippet_or_input() {
    let parts = |bytes: &[u8]| {
        ["snippets", "inputs"]
            .map(|name| section(&Program::from_bytes(bytes), name))
            .concat()
    };
    let bytes = seed_bytes(3, Shape::Classic);
    let before = parts(&bytes);
    let mut changes = 0;
    for index in (48..bytes.len()).filter(|index| (index - 48) % 32 != 0) {
        let mut changed = bytes.clone();
        changed[index] ^= 0x15;
        let differing = before
            .iter()
            .zip(parts(&changed))
            .filter(|(before, after)| *before != after)
            .count();
        assert!(differing <= 1, "byte {index}");
        changes += differing;
    }
    assert!(changes > 40);
}

#[test]
fn tuning_is_the_headers_bytes_and_leaves_the_program_alone() {
    let plain = Program::from_bytes(&[]);
    let tuned = Program::from_bytes(&[0, 0, 0, 0, 9, 8]);
    assert_eq!(
        (plain.tuning(), &tuned.tuning()[..3]),
        ([0; 16], &[9, 8, 0][..])
    );
    assert_eq!(section(&plain, "snippets"), section(&tuned, "snippets"));
}
