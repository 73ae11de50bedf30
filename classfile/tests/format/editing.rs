//! Drafts, computed frames and the compacted pool, on small cases and on the JDK's own classes.

use jitfuzz_classfile::{
    Access, Bci, ClassFile, Code, Draft, Handler, Method, Opcode, Operand, Step,
};
use jitfuzz_classfile::{WriteError, instructions};

use crate::hotspot::{JAVA_BASE, hotspot_verdicts, named, our_verdict};

fn bytes(draft: &Draft) -> Vec<u8> {
    draft.encode(&ClassFile::default().pool).unwrap().bytes
}

#[test]
fn jumps_and_handlers_follow_a_splice_and_a_pruning() {
    let mut code = Code::new(
        0,
        0,
        code![Iload0, Ifeq, 0, 5, Iconst1, Pop, Return, Athrow],
    );
    code.handlers = vec![Handler {
        start: Bci(4),
        end: Bci(6),
        target: Bci(7),
        catch_type: None,
    }];
    let mut draft = Draft::of(&code).unwrap();

    draft.splice(2..3, [Step::new(Opcode::Sipush, Operand::Int(300))]);
    assert_eq!(
        bytes(&draft),
        code![Iload0, Ifeq, 0, 7, Sipush, 1, 44, Pop, Return, Athrow]
    );
    assert_eq!(
        draft.handlers,
        [Handler {
            start: Bci(2),
            end: Bci(4),
            target: Bci(5),
            catch_type: None
        }]
    );

    draft.splice(2..4, []);
    draft.prune();
    assert_eq!(
        (bytes(&draft), draft.handlers),
        (code![Iload0, Ifeq, 0, 3, Return], Vec::new())
    );
}

#[test]
fn an_operand_is_widened_or_refused() {
    let one = |opcode, operand| Draft {
        steps: vec![Step::new(opcode, operand)],
        handlers: Vec::new(),
    };
    assert_eq!(
        bytes(&one(Opcode::Iload, Operand::Local(256))),
        code![Wide, Iload, 1, 0]
    );
    assert_eq!(
        bytes(&one(
            Opcode::Iinc,
            Operand::Iinc {
                local: 1,
                delta: 128
            }
        )),
        code![Wide, Iinc, 0, 1, 0, 128]
    );
    let refused = one(Opcode::Bipush, Operand::Int(128)).encode(&ClassFile::default().pool);
    assert_eq!(refused, Err(WriteError::Operand(Opcode::Bipush)));
}

#[test]
fn an_operand_that_names_no_constant_keeps_none() {
    let mut class = ClassFile::new(52, "A", "java/lang/Object");
    class.methods.push(Method::new(
        Access::STATIC,
        "f",
        "()V",
        Some(Code::new(1, 0, vec![Opcode::Ldc as u8, 0])),
    ));
    class.compact_pool().unwrap();
    assert_eq!(class.pool.entries().len(), 1);
}

/// The instructions with their constants spelt out, which moving the constants must not change.
fn spelt_out(class: &ClassFile) -> Vec<String> {
    let bodies = class
        .methods
        .iter()
        .filter_map(|method| method.code.as_ref());
    let lines = bodies
        .flat_map(|code| instructions(&code.bytes))
        .map(Result::unwrap);
    lines
        .filter(|it| it.opcode != Opcode::Invokedynamic)
        .map(|it| it.disassemble(&class.pool).to_string())
        .collect()
}

#[test]
fn the_classes_of_java_util_survive_being_taken_apart() {
    let Some(base) = &*JAVA_BASE else { return };
    let mut count = 0;
    for original in base
        .values()
        .filter(|class| class.name.starts_with("java/util/"))
    {
        let mut class = ClassFile::clone(original);
        for (index, method) in original.methods.iter().enumerate() {
            let Some(code) = &method.code else { continue };
            let encoded = Draft::of(code).unwrap().encode(&class.pool).unwrap();
            assert_eq!(
                (&encoded.bytes, &encoded.handlers),
                (&code.bytes, &code.handlers),
                "{}",
                class.name
            );
            class.methods[index].code = Some(encoded);
            class
                .compute_frames(index, &mut |name: &str| base.get(name).cloned())
                .unwrap();
            assert!(class.methods[index].code.as_ref().unwrap().max_locals <= code.max_locals);
        }
        class.compact_pool().unwrap();
        assert_eq!(spelt_out(&class), spelt_out(original));
        class.attribute_lists().for_each(Vec::clear);
        class.compact_pool().unwrap();
        assert!(class.pool.entries().len() < original.pool.entries().len());
        assert_eq!(spelt_out(&class), spelt_out(original));
        assert_eq!(our_verdict(&class.to_bytes().unwrap(), &[base]), Ok(()));
        count += 1;
    }
    assert!(count > 1000);
}

#[test]
fn hotspot_accepts_computed_frames() {
    let options = jitfuzz_classgen::SeedOptions::default();
    let Some(base) = &*JAVA_BASE else { return };
    let mut candidates = Vec::new();
    for seed in 0..64 {
        let mut class = jitfuzz_classgen::Program::from_seed(seed, &options)
            .build()
            .unwrap()
            .remove(0);
        for index in 0..class.methods.len() {
            let mut draft = Draft::of(class.methods[index].code.as_ref().unwrap()).unwrap();
            draft.prune();
            class.methods[index].code = Some(draft.encode(&class.pool).unwrap());
            class
                .compute_frames(index, &mut |name: &str| base.get(name).cloned())
                .unwrap();
        }
        class.compact_pool().unwrap();
        candidates.push(named(&class));
    }
    assert_eq!(hotspot_verdicts(&[], &candidates), Some(vec![Ok(()); 64]));
}
