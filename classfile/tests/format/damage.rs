//! No input makes the reader, the disassembler or a verifier panic, and whatever is read can be written.

use jitfuzz_classfile::{
    Access, Bci, ClassFile, Code, Handler, Method, Opcode, VerifyError, verify,
};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;

use crate::sample::{OBJECT, code_of, sample, small_hierarchy};
use crate::seeded;
use crate::writer::assert_round_trip;

/// Takes a file as far as it goes, and tells whether it verifies.
fn passes(bytes: &[u8]) -> bool {
    let Ok(class) = ClassFile::parse(bytes) else {
        return false;
    };
    assert_round_trip(&class);
    assert!(class.disassemble().to_string().contains(&class.name));
    verify(&class, &mut small_hierarchy).is_ok()
}

#[test]
fn every_flipped_bit_is_survived() {
    let mut bytes = sample().to_bytes().unwrap();
    assert!(passes(&bytes));
    let mut passed = 0;
    for bit in 0..8 * bytes.len() {
        bytes[bit / 8] ^= 1 << (bit % 8);
        passed += usize::from(passes(&bytes));
        bytes[bit / 8] ^= 1 << (bit % 8);
    }
    assert!(
        (bytes.len()..6 * bytes.len()).contains(&passed),
        "{passed} pass"
    );
}

#[test]
fn handlers_cost_nothing_outside_their_ranges() {
    let mut bytes = vec![Opcode::Nop as u8; 60_000];
    bytes.extend(code![Return, Athrow]);
    let mut code = Code::new(1, 0, bytes);
    code.handlers = vec![
        Handler {
            start: Bci(0),
            end: Bci(1),
            target: Bci(60_001),
            catch_type: None
        };
        5_000
    ];
    let mut class = ClassFile::new(49, "Guarded", OBJECT);
    class
        .methods
        .push(Method::new(Access::STATIC, "run", "()V", Some(code)));
    assert_eq!(verify(&class, &mut small_hierarchy), Ok(()));
}

#[test]
fn a_class_that_would_take_too_long_is_given_up_on() {
    let mut bytes = code![Iconst0, Wide, Istore, 0xff, 0xfe];
    (0..20_000).for_each(|_| bytes.extend(code![Goto, 0, 3]));
    bytes.push(Opcode::Return as u8);
    let mut class = ClassFile::new(49, "Wide", OBJECT);
    class.methods.push(Method::new(
        Access::STATIC,
        "run",
        "()V",
        Some(Code::new(1, u16::MAX, bytes)),
    ));
    assert_eq!(
        verify(&class, &mut small_hierarchy),
        Err(VerifyError::TooComplex)
    );
}

/// Mostly whole instructions with small operands, so that verification gets past the decoder.
fn instruction() -> impl Strategy<Value = Vec<u8>> {
    let moves = [
        code![Iconst0],
        code![AconstNull],
        code![Lconst0],
        code![Astore1],
        code![Dup],
        code![Ret, 1],
    ];
    prop_oneof![
        prop::sample::select(moves.to_vec()),
        (0..202u8).prop_map(|opcode| vec![opcode]),
        (0..202u8, 0..30u8).prop_map(|(opcode, operand)| vec![opcode, 0, operand]),
        (-6..9i16).prop_map(|offset| code![Jsr, offset >> 8, offset]),
    ]
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn spliced_files_are_survived(splices in vec((any::<Index>(), 0..3usize, vec(any::<u8>(), 0..3)), 1..4)) {
        let mut bytes = sample().to_bytes()?;
        for (place, removed, inserted) in splices {
            let start = place.index(bytes.len() - removed);
            bytes.splice(start..start + removed, inserted);
        }
        passes(&bytes);
    }

    #[test]
    fn any_code_is_survived(body in vec(instruction(), 1..8), major in 49..=51u16) {
        let mut class = sample();
        class.version.major = major;
        let bytes = [body.concat(), code![Return]].concat();
        *code_of(&mut class) = Code::new(4, 4, bytes);
        if let Err(error) = verify(&class, &mut small_hierarchy) {
            let message = error.to_string();
            prop_assert!(message.starts_with("demo/Sample.run(I)V at ") || message.contains("missing class"));
        }
    }
}
