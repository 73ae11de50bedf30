//! The assembler refuses each kind of ill-typed code, and `check_class_shape` catches each kind of damage.

use jitfuzz_classfile::Opcode::*;
use jitfuzz_classfile::{Access, Bci};
use jitfuzz_classgen::asm::{Assembler, Code, Refusal, Type};
use jitfuzz_classgen::{ClassVersion, ShapeFault, check_class_shape};

fn refusal_at(version: ClassVersion, body: impl FnOnce(&mut Code<'_, '_>)) -> Refusal {
    Assembler::new(version, "T", "java/lang/Object")
        .method(Access::STATIC, "m", "(I)V", body)
        .unwrap_err()
        .refusal
}

fn refusal(body: impl FnOnce(&mut Code<'_, '_>)) -> Refusal {
    refusal_at(ClassVersion::V52, body)
}

#[test]
fn refuses_operands_of_the_wrong_type() {
    let bodies: [fn(&mut Code<'_, '_>); 10] = [
        |code| _ = code.int(1).long(2).op(Iadd),
        |code| _ = code.float(1.0).define(Type::Int),
        |code| _ = code.int(1).new_array("[J").int(0).op(Iaload),
        |code| _ = code.string("").op(Arraylength),
        |code| _ = code.string("").op(Athrow),
        |code| _ = code.long(1).invoke(Invokestatic, "T", "m", "(I)V"),
        |code| _ = code.string("").field(Getfield, "T", "x", "I"),
        |code| _ = code.new_object("T").field(Getfield, "T", "x", "I"),
        |code| {
            _ = code
                .new_object("T")
                .invoke(Invokespecial, "U", "<init>", "()V")
        },
        |code| {
            let unassigned = code.new_local(Type::Int);
            code.load(unassigned);
        },
    ];
    for (index, body) in bodies.into_iter().enumerate() {
        assert!(
            matches!(refusal(body), Refusal::WrongType { .. }),
            "body {index}"
        );
    }
    assert_eq!(
        refusal(|code| _ = code.int(1).op(Iadd)),
        Refusal::StackUnderflow
    );
    assert_eq!(
        refusal(|code| _ = code.long(1).op(Dup)),
        Refusal::SplitsValue(Dup)
    );
    assert_eq!(
        refusal(|code| _ = code.long(1).int(1).op(Pop2)),
        Refusal::SplitsValue(Pop2)
    );
    assert_eq!(
        refusal(|code| _ = code.int(1).op(Ireturn)),
        Refusal::Misplaced(Ireturn)
    );
    assert_eq!(
        refusal(|code| _ = code.op(Bipush)),
        Refusal::Misplaced(Bipush)
    );
    assert_eq!(
        refusal(|code| _ = code.int(1).new_array("I")),
        Refusal::Descriptor("I".into())
    );
}

#[test]
fn refuses_jumps_and_fall_throughs_that_do_not_fit() {
    let with_label = |body: fn(&mut Code<'_, '_>, jitfuzz_classgen::asm::Label)| {
        refusal(|code| {
            let label = code.label();
            body(code, label);
        })
    };
    assert_eq!(
        with_label(|code, label| _ = code.int(1).jump(Goto, label)),
        Refusal::JumpMismatch
    );
    assert_eq!(
        with_label(|code, label| _ = code.int(1).bind(label)),
        Refusal::FallThroughMismatch
    );
    assert_eq!(
        with_label(|code, label| _ = code.jump(Goto, label)),
        Refusal::LabelBinding
    );
    assert_eq!(
        with_label(|code, label| _ = code.bind(label).bind(label)),
        Refusal::LabelBinding
    );
    assert_eq!(
        with_label(|code, label| _ = code.int(0).table_switch(i32::MAX, &[label; 2], label)),
        Refusal::SwitchKeys
    );
    assert_eq!(
        with_label(|code, label| _ = code.int(0).lookup_switch(&[(1, label); 2], label)),
        Refusal::SwitchKeys
    );
    let too_far = with_label(|code, label| {
        code.bind(label);
        (0..40_000).for_each(|_| _ = code.op(Nop));
        code.jump(Goto, label);
    });
    assert_eq!(too_far, Refusal::TooLong);
    let lost_local = refusal(|code| {
        let scope = code.scope();
        code.int(1).define(Type::Int);
        let label = code.label();
        code.end_scope(scope).jump(Goto, label);
    });
    assert_eq!(lost_local, Refusal::JumpMismatch);
}

#[test]
fn refuses_unreachable_code_and_an_open_end() {
    assert_eq!(
        refusal(|code| _ = code.op(Return).op(Nop)),
        Refusal::Unreachable
    );
    assert_eq!(refusal(|code| _ = code.op(Nop)), Refusal::FallsOffEnd);
}

#[test]
fn refuses_a_try_body_whose_locals_its_handler_could_not_accept() {
    let retyped = refusal(|code| {
        let scope = code.scope();
        code.int(1).define(Type::Int);
        let handler = code.handler(None);
        code.begin_try(handler)
            .end_scope(scope)
            .float(1.0)
            .define(Type::Float);
    });
    assert_eq!(retyped, Refusal::HandlerMismatch);
    assert_eq!(refusal(|code| _ = code.end_try()), Refusal::UnbalancedTry);
}

#[test]
fn refuses_what_the_class_version_forbids() {
    let jsr = refusal(|code| {
        let subroutine = code.subroutine();
        code.call_subroutine(Jsr, subroutine);
    });
    assert_eq!(jsr, Refusal::Misplaced(Jsr));
    let indy = refusal_at(ClassVersion::V49, |code| {
        _ = code.invoke_dynamic("m", "()V", |_| unreachable!())
    });
    assert_eq!(indy, Refusal::Misplaced(Invokedynamic));
}

#[test]
fn the_shape_check_catches_damage() {
    let fault = |damage: fn(&mut jitfuzz_classfile::Code)| {
        let mut class = Assembler::new(ClassVersion::V52, "T", "java/lang/Object");
        // 0: sipush, 3: ifeq 7, 6: nop, 7: return, 8: athrow
        let body = |code: &mut Code<'_, '_>| {
            let join = code.label();
            let handler = code.handler(None);
            code.begin_try(handler)
                .int(1000)
                .jump(Ifeq, join)
                .op(Nop)
                .end_try();
            code.bind(join).op(Return).bind(handler.label()).op(Athrow);
        };
        class.method(Access::STATIC, "m", "()V", body).unwrap();
        let mut class = class.finish();
        damage(class.methods[0].code.as_mut().unwrap());
        check_class_shape(&class).err().map(|error| error.fault)
    };
    assert_eq!(fault(|_| {}), None);
    assert_eq!(
        fault(|code| code.bytes[5] = 1),
        Some(ShapeFault::InsideInstruction(Bci(4)))
    );
    assert_eq!(
        fault(|code| code.handlers[0].end = Bci(1)),
        Some(ShapeFault::InsideInstruction(Bci(1)))
    );
    assert_eq!(
        fault(|code| code.frames[0].bci = Bci(5)),
        Some(ShapeFault::InsideInstruction(Bci(5)))
    );
    assert_eq!(
        fault(|code| code.handlers[0].end = Bci(0)),
        Some(ShapeFault::EmptyRange(Bci(8)))
    );
    assert_eq!(
        fault(|code| _ = code.frames.remove(0)),
        Some(ShapeFault::MissingFrame(Bci(7)))
    );
    assert_eq!(
        fault(|code| code.bytes[8] = Nop as u8),
        Some(ShapeFault::FallsOffEnd)
    );
    assert!(matches!(
        fault(|code| code.bytes[8] = Sipush as u8),
        Some(ShapeFault::Decode(_))
    ));
}
