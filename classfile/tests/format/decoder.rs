//! Operands of every format, and bytes that are no instruction.

use jitfuzz_classfile::{
    Bci, CpIndex, DecodeError, Opcode, Operand, Primitive, Switch, decode, instructions,
};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::seeded;

/// A switch after so many `nop`s, with its padding and these words.
fn switch(nops: usize, opcode: Opcode, words: &[i32]) -> Vec<u8> {
    let mut bytes = vec![0; (nops + 1).next_multiple_of(4)];
    bytes[nops] = opcode as u8;
    bytes.extend(words.iter().flat_map(|word| word.to_be_bytes()));
    bytes
}

#[test]
fn the_table_is_in_the_order_of_the_encodings() {
    for byte in 0..=u8::MAX {
        assert_eq!(
            Opcode::from_byte(byte).map(|opcode| opcode as u8),
            (byte < 202).then_some(byte)
        );
    }
}

#[test]
fn operands_have_their_width_and_sign() {
    let cases = [
        (code![Iadd], Operand::None),
        (code![Bipush, 0x80], Operand::Int(-128)),
        (code![Sipush, 0x80, 1], Operand::Int(-32767)),
        (code![Dstore3], Operand::Local(3)),
        (code![Aload, 0xff], Operand::Local(255)),
        (code![Wide, Ret, 0xff, 0xfe], Operand::Local(65534)),
        (
            code![Iinc, 0xff, 0xff],
            Operand::Iinc {
                local: 255,
                delta: -1,
            },
        ),
        (
            code![Wide, Iinc, 1, 0, 0x80, 0],
            Operand::Iinc {
                local: 256,
                delta: i16::MIN,
            },
        ),
        (code![Ldc, 0xff], Operand::Pool(CpIndex(255))),
        (code![Getfield, 0xff, 1], Operand::Pool(CpIndex(0xff01))),
        (
            code![Invokeinterface, 1, 2, 1, 0],
            Operand::Pool(CpIndex(0x102)),
        ),
        (
            code![Multianewarray, 0, 9, 0xff],
            Operand::MultiArray {
                class: CpIndex(9),
                dimensions: 255,
            },
        ),
        (code![Newarray, 11], Operand::NewArray(Primitive::Long)),
        (code![Ifeq, 0xff, 0xff], Operand::Target(Bci(0))),
        (
            code![GotoW, 0xff, 0xff, 0xff, 0xff],
            Operand::Target(Bci(0)),
        ),
    ];
    for (bytes, operand) in cases {
        let after_nop = [&[0], &bytes[..]].concat();
        let found = decode(&after_nop, Bci(1)).unwrap();
        assert_eq!(
            (found.operand, usize::from(found.len)),
            (operand, bytes.len())
        );
        assert_eq!(found.wide, bytes[0] == Opcode::Wide as u8);
        assert_eq!(found.opcode as u8, bytes[usize::from(found.wide)]);
        for length in 1..after_nop.len() {
            assert_eq!(
                decode(&after_nop[..length], Bci(1)),
                Err(DecodeError::Truncated(Bci(1)))
            );
        }
    }
}

#[test]
fn switches_are_padded_and_reach_the_ends_of_int() {
    for at in 0..4 {
        let table = (
            Opcode::Tableswitch,
            &[0, i32::MAX - 1, i32::MAX, 1, 2][..],
            i32::MAX - 1,
        );
        let lookup = (
            Opcode::Lookupswitch,
            &[0, 2, i32::MIN, 1, i32::MAX, 2][..],
            i32::MIN,
        );
        for (opcode, words, first_key) in [table, lookup] {
            let bytes = switch(at.into(), opcode, words);
            let found = decode(&bytes, Bci(at)).unwrap();
            assert_eq!(found.next().index(), bytes.len());
            assert!(found.targets().eq([at, at + 1, at + 2].map(Bci)));
            let cases = vec![(first_key, Bci(at + 1)), (i32::MAX, Bci(at + 2))];
            assert_eq!(
                found.operand,
                Operand::Switch(Box::new(Switch {
                    default: Bci(at),
                    cases
                }))
            );
        }
    }
}

#[test]
fn illegal_instructions_are_named_and_end_the_walk() {
    let at = Bci(0);
    let cases = [
        (vec![202, 0], DecodeError::Opcode(at, 202)),
        (code![Wide, Iadd, 0, 0], DecodeError::Opcode(at, 96)),
        (code![Wide, Wide, Iload, 0, 0], DecodeError::Opcode(at, 196)),
        (code![Newarray, 3], DecodeError::ElementType(at, 3)),
        (code![Goto, 0, 3], DecodeError::Target(at)),
        (code![Goto, 0xff, 0xff], DecodeError::Target(at)),
        (code![GotoW, 0, 1, 0, 0], DecodeError::Target(at)),
        (
            switch(0, Opcode::Tableswitch, &[0, 1, 0]),
            DecodeError::SwitchKeys(at),
        ),
        (
            switch(0, Opcode::Tableswitch, &[0, i32::MIN, i32::MAX, 0]),
            DecodeError::Truncated(at),
        ),
        (
            switch(0, Opcode::Lookupswitch, &[0, -1]),
            DecodeError::SwitchKeys(at),
        ),
        (
            switch(0, Opcode::Lookupswitch, &[0, 2, 7, 0, 7, 0]),
            DecodeError::SwitchKeys(at),
        ),
    ];
    for (bytes, error) in cases {
        assert_eq!(instructions(&bytes).collect::<Vec<_>>(), [Err(error)]);
    }
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn instructions_tile_the_code_and_jump_inside_it(bytes in vec(prop_oneof![0..8u8, 150..204u8, any::<u8>()], 0..48)) {
        let mut next = Bci(0);
        for instruction in instructions(&bytes) {
            let Ok(instruction) = instruction else { return Ok(()) };
            prop_assert!(instruction.bci == next && instruction.targets().all(|target| target.index() < bytes.len()));
            next = instruction.next();
        }
        prop_assert_eq!(next.index(), bytes.len());
    }
}
