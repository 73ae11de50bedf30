//! The reducer against predicates on the bytecode itself, so that no VM is needed.

use jitfuzz_classfile::{ClassFile, Opcode};
use jitfuzz_classgen::{ClassVersion, Program, SeedOptions, Shape};

use super::*;

fn seed(seed: u64, shape: Shape, class_version: ClassVersion) -> Testcase {
    let program = Program::from_seed(
        seed,
        &SeedOptions::of(shape).with_class_version(class_version),
    );
    Testcase::new(program.name(), program.build().unwrap())
}

fn has(testcase: &Testcase, opcode: Opcode) -> bool {
    testcase
        .test_code()
        .any(|(instruction, _)| instruction.opcode == opcode)
}

#[test]
fn programs_of_both_shapes_shrink_to_the_instruction_that_is_needed_and_stays_valid() {
    for (number, version) in (0..24).zip(["52", "49"].into_iter().cycle()) {
        let mut best = seed(
            number,
            if number < 16 {
                Shape::Classic
            } else {
                Shape::Full
            },
            version.parse().unwrap(),
        );
        let opcodes: Vec<_> = best
            .test_code()
            .map(|(instruction, _)| instruction.opcode)
            .collect();
        let needed = opcodes[opcodes.len() / 2];
        let mut holds = |candidate: &Testcase| {
            for class in &candidate.classes {
                let read = ClassFile::parse(&class.to_bytes().unwrap()).unwrap();
                verify(&read, &mut |name: &str| Some(look_up(candidate, name))).unwrap();
            }
            Ok(has(candidate, needed))
        };
        reduce_classes(&mut best, &mut holds).unwrap();
        assert!(
            has(&best, needed) && best.size() <= 12,
            "{needed} in seed {number}:\n{}",
            best.listing()
        );
    }
}

#[test]
fn an_error_leaves_the_best_so_far() {
    let mut best = seed(1, Shape::Classic, SeedOptions::default().class_version);
    let mut accepted: Option<Testcase> = None;
    let mut holds = |candidate: &Testcase| match accepted {
        None => Ok(accepted.replace(candidate.clone()).is_none()),
        Some(_) => Err(Error::Interrupted),
    };
    assert!(matches!(
        reduce_classes(&mut best, &mut holds),
        Err(Error::Interrupted)
    ));
    assert_eq!(best.listing(), accepted.unwrap().listing());
}

#[test]
fn no_candidate_passes_a_wide_value_as_a_byte() {
    use jitfuzz_classfile::Opcode::*;
    use jitfuzz_classfile::{Access, ClassFile, Code, Method};

    let mut class = ClassFile::new(52, "A", "java/lang/Object");
    let call = class
        .pool
        .add_method("java/lang/Byte", "valueOf", "(B)Ljava/lang/Byte;");
    let arguments = [
        Sipush as u8,
        1,
        44,
        Istore1 as u8,
        Iload1 as u8,
        I2b as u8,
        Istore2 as u8,
        Iload2 as u8,
    ];
    let rest = [Invokestatic as u8, 0, call.0 as u8, Pop as u8, Return as u8];
    let code = Code::new(1, 3, [&arguments[..], &rest].concat());
    let main = Method::new(
        Access::PUBLIC | Access::STATIC,
        "main",
        "([Ljava/lang/String;)V",
        Some(code),
    );
    class.methods.push(main);
    let mut best = Testcase::new("A", [class]);
    // The failure needs the constant 300 and the call, and would not miss the `i2b`.
    let has = |it: &Testcase, text: &str| it.listing().contains(text);
    let is_passed =
        |it: &Testcase| has(it, "sipush 300") && has(it, "valueOf") && !has(it, "iconst");
    reduce_classes(&mut best, &mut |it| Ok(is_passed(it))).unwrap();
    assert!(
        has(&best, "i2b") && !has(&best, "istore"),
        "{}",
        best.listing()
    );
}
