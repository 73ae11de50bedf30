//! The programs of the five opcodes that javac never writes. They have the outline of the Java ones.

use jitfuzz_classfile::Opcode::{self, *};
use jitfuzz_classfile::{Access, ClassFile};

use super::{CALLS, Recipe, TRIPS};
use crate::asm::{Assembler, Code, Local, Type};
use crate::driver::{MAIN_DESCRIPTOR, print};
use crate::number::Num;
use crate::sequences::{FNV_OFFSET, FNV_PRIME};
use crate::{BuildError, ClassVersion};

/// Methods that return from inside a `try` range, one for each return opcode.
const RETURNS: [(&str, &str); 6] = [
    ("returnsInt", "(I)I"),
    ("returnsLong", "(I)J"),
    ("returnsFloat", "(I)F"),
    ("returnsDouble", "(I)D"),
    ("returnsArray", "(I)[I"),
    ("returnsNothing", "(I)V"),
];

pub(super) fn class(recipe: &Recipe) -> Result<ClassFile, BuildError> {
    let name = &recipe.class_name();
    let op = recipe.opcode;
    let version = if matches!(op, Nop | Swap) {
        ClassVersion::V52
    } else {
        ClassVersion::V49
    };
    let returns = if op == Nop { &RETURNS[..] } else { &[] };
    let mut class = Assembler::new(version, name, "java/lang/Object");
    class.field(Access::STATIC, "hash", "J");
    class.method(Access::STATIC, "mix", "(J)V", |code| emit_mix(code, name))?;

    class.method(Access::STATIC, "run", "(I)V", |code| {
        loop_in_try(code, |code, counter| match op {
            Nop => {
                mix(code.op(Nop).load(counter).op(Nop).op(I2l).op(Nop), name);
                mix(
                    code.load(counter)
                        .new_multi_array("[[I", 1)
                        .op(Arraylength)
                        .op(I2l),
                    name,
                );
            }
            Swap => {
                mix(code.load(counter).int(1000).op(Swap).op(Isub).op(I2l), name);
                code.float(0.5)
                    .load(counter)
                    .new_array("[I")
                    .op(Swap)
                    .op(F2i)
                    .op(Swap)
                    .op(Arraylength);
                mix(code.op(Isub).op(I2l), name);
            }
            _ => {
                call_subroutine_twice(code, name, if op == JsrW { JsrW } else { Jsr }, counter);
                if op == Ret {
                    call_subroutine_twice(code.skip_to_slot(300), name, Jsr, counter);
                }
            }
        });
        code.op(Return);
    })?;
    for (index, &(method, descriptor)) in returns.iter().enumerate() {
        class.method(Access::STATIC, method, descriptor, |code| {
            emit_returning(code, name, index)
        })?;
    }

    class.method(
        Access::PUBLIC | Access::STATIC,
        "main",
        MAIN_DESCRIPTOR,
        |code| {
            code.long(FNV_OFFSET).field(Putstatic, name, "hash", "J");
            let trips = code
                .load(code.parameter(0))
                .op(Arraylength)
                .int(TRIPS)
                .op(Iadd)
                .define(Type::Int);
            code.each_index(CALLS, false, |code, _| {
                code.load(trips).invoke(Invokestatic, name, "run", "(I)V");
                for (index, &(method, descriptor)) in returns.iter().enumerate() {
                    code.load(trips)
                        .invoke(Invokestatic, name, method, descriptor);
                    match Num::ALL.get(index) {
                        Some(&num) => _ = mix(code.observe(num), name),
                        None if !code.stack().is_empty() => {
                            _ = mix(code.op(Arraylength).op(I2l), name)
                        }
                        None => {}
                    }
                }
            });
            let heading = format!("##DIFFTEST-CHECKSUM## {} ", recipe.checksum_name());
            print(code, "print", "(Ljava/lang/String;)V", |code| {
                _ = code.string(&heading)
            });
            print(code, "println", "(Ljava/lang/String;)V", |code| {
                code.field(Getstatic, name, "hash", "J");
                code.invoke(
                    Invokestatic,
                    "java/lang/Long",
                    "toHexString",
                    "(J)Ljava/lang/String;",
                );
            });
            code.op(Return);
        },
    )?;
    Ok(class.finish())
}

fn mix<'m, 'c, 'a>(code: &'m mut Code<'c, 'a>, class: &'a str) -> &'m mut Code<'c, 'a> {
    code.invoke(Invokestatic, class, "mix", "(J)V")
}

/// FNV-1a over the eight bytes of a long, lowest first.
fn emit_mix<'a>(code: &mut Code<'_, 'a>, class: &'a str) {
    let value = code.parameter(0);
    code.count(0, 56, 8, |code, shift| {
        code.field(Getstatic, class, "hash", "J")
            .load(value)
            .load(shift)
            .op(Lushr)
            .long(0xff)
            .op(Land)
            .op(Lxor);
        code.long(FNV_PRIME)
            .op(Lmul)
            .field(Putstatic, class, "hash", "J");
    });
    code.op(Return);
}

/// `try { for (int i = 0; i < trips; i++) body } catch (RuntimeException e) {}`, where `trips` is the parameter.
fn loop_in_try<'c, 'a>(code: &mut Code<'c, 'a>, body: impl FnOnce(&mut Code<'c, 'a>, Local<'a>)) {
    let trips = code.parameter(0);
    let counter = code.int(0).define(Type::Int);
    let handler = code.handler(Some("java/lang/RuntimeException"));
    let head = code.label();
    let exit = code.label();
    code.begin_try(handler)
        .bind(head)
        .load(counter)
        .load(trips)
        .jump(IfIcmpge, exit);
    body(code, counter);
    code.iinc(counter, 1)
        .jump(Goto, head)
        .end_try()
        .bind(handler.label())
        .op(Pop)
        .bind(exit);
}

/// Two call sites, so that `ret` has to choose. The subroutine lies between them, inside the loop and the `try`.
fn call_subroutine_twice<'a>(
    code: &mut Code<'_, 'a>,
    class: &'a str,
    jsr: Opcode,
    counter: Local<'a>,
) {
    let value = code.load(counter).define(Type::Int);
    let subroutine = code.subroutine();
    let second_call = code.label();
    mix(
        code.call_subroutine(jsr, subroutine).load(value).op(I2l),
        class,
    )
    .jump(Goto, second_call);
    let address = code.bind(subroutine).define(Type::ReturnAddress);
    code.load(value)
        .int(31)
        .op(Imul)
        .int(7)
        .op(Iadd)
        .store(value)
        .ret(subroutine, address);
    mix(
        code.bind(second_call)
            .call_subroutine(jsr, subroutine)
            .load(value)
            .op(Ineg)
            .op(I2l),
        class,
    );
}

/// The `index`-th of [`RETURNS`]: it returns on the last trip of its loop.
fn emit_returning<'a>(code: &mut Code<'_, 'a>, class: &'a str, index: usize) {
    let trips = code.parameter(0);
    let leave = |code: &mut Code<'_, 'a>, value| {
        match Num::ALL.get(index) {
            Some(&num) => _ = code.load(value).convert(Num::Int, num),
            None if index == Num::ALL.len() => _ = code.load(value).new_array("[I"),
            None => {}
        }
        code.leave();
    };
    loop_in_try(code, |code, counter| {
        let go_on = code.label();
        leave(
            code.op(Nop)
                .load(counter)
                .int(1)
                .op(Iadd)
                .load(trips)
                .jump(IfIcmplt, go_on),
            counter,
        );
        mix(code.bind(go_on).load(counter).op(I2l), class);
    });
    leave(code, trips);
}
