//! The instructions that the fast interpreter's loop leaves to the runtime.

use super::translate::next;

use crate::heap::Object;
use crate::metadata::{Site, Target};
use crate::runtime::{Abrupt, Flow, Next, Runtime};
use jitfuzz_classfile::Opcode::*;
use jitfuzz_classfile::{Bci, Kind, Primitive};
use jitfuzz_jit::{Constant, Storage};

/// Carries out the innermost frame's instruction. For a field access it only initializes the class, and the loop retries.
///
/// # Safety
/// As for [`interpreter::run`](crate::interpreter::run).
pub(super) unsafe fn complete(runtime: &mut Runtime) -> Flow<Next> {
    let site = runtime.stack.frame().site();
    let code = site.method.bytes();
    let at = site.bci.index();
    let result = match site.opcode() {
        Invokevirtual | Invokespecial | Invokestatic | Invokeinterface | Invokedynamic => {
            // SAFETY: the frame is at an invoke.
            return unsafe { invoke(runtime, site) };
        }
        Ireturn | Lreturn | Freturn | Dreturn | Areturn | Return => {
            // SAFETY: the frame is at a return.
            return Ok(unsafe { leave(runtime, site) });
        }
        Athrow => {
            let thrown = runtime.stack.pop(Kind::Ref);
            // SAFETY: the verifier has checked that the operand is a throwable.
            runtime.context().exception = unsafe { runtime.non_null(thrown) }?.reference();
            return Err(Abrupt);
        }
        Getstatic | Putstatic | Getfield | Putfield => {
            let field = runtime.linked(|metadata| metadata.field_at(site))?;
            return runtime.initialize(field.class).map(|()| Next::Frame);
        }
        Ldc | LdcW | Ldc2W => match runtime.linked(|metadata| metadata.constant_at(site))? {
            // SAFETY: the slot is the constant's own.
            Constant::Object(slot) => Some(unsafe { runtime.constant_object(slot) }?),
            Constant::Number(..) => unreachable!("a number has its own word"),
        },
        // These come here only if their class does not resolve. That is no error for null, and both then give a slot of
        // 0. For any other operand, the last arm throws the error.
        Checkcast | Instanceof if runtime.stack.pop(Kind::Ref) == 0 => None,
        Newarray => {
            let element =
                Primitive::from_code(code[at + 1]).expect("the encoding has been checked");
            let length = runtime.stack.pop(Kind::Int) as i32;
            Some(runtime.allocate_array(runtime.metadata.primitive_array(element), length)?)
        }
        opcode => {
            let class = runtime.linked(|metadata| metadata.class_at(site))?;
            if opcode == New {
                runtime.initialize(class)?;
                Some(runtime.allocate(class, 0)?)
            } else {
                let dimensions = if opcode == Multianewarray {
                    code[at + 3]
                } else {
                    1
                };
                let mut lengths: Vec<_> = (0..dimensions)
                    .map(|_| runtime.stack.pop(Kind::Int) as i32)
                    .collect();
                lengths.reverse();
                Some(runtime.allocate_nested(class, &lengths)?)
            }
        }
    };
    runtime
        .stack
        .push(Kind::Ref, result.map_or(0, Object::reference));
    runtime.stack.frame().bci = Bci(next(code, at) as u16);
    Ok(Next::Frame)
}

/// # Safety
/// As for [`complete`], and the innermost frame must be at `site`, which is an invoke.
unsafe fn invoke(runtime: &mut Runtime, site: Site) -> Flow<Next> {
    let call = runtime.linked(|metadata| metadata.call_at(site))?;
    let method = if let Target::Static(method) = call.target {
        runtime.initialize(method.class)?;
        method
    } else {
        let receiver = runtime
            .stack
            .peek(call.resolved.argument_slots as usize - 1);
        // SAFETY: the first argument is the receiver.
        let receiver = unsafe { runtime.non_null(receiver) }?;
        runtime.tiers.record_receiver(site, receiver.class());
        runtime.linked(|metadata| metadata.select(call, metadata.class_of(receiver)))?
    };
    // SAFETY: the operands fit the call's descriptor, which is also the descriptor of the selected method.
    unsafe { runtime.call(method) }
}

/// A return that unlocks, or that narrows its result to the method's type (JVMS 6.5, `ireturn`).
///
/// # Safety
/// As for [`complete`], and the innermost frame must be at `site`, which is a return.
unsafe fn leave(runtime: &mut Runtime, site: Site) -> Next {
    let bits = site
        .method
        .result
        .map_or(0, |storage| runtime.stack.pop(storage.kind()));
    let result = match site.method.result {
        Some(Storage::Boolean) => bits & 1,
        Some(Storage::Byte) => bits as i8 as u64,
        Some(Storage::Char) => bits as u16 as u64,
        Some(Storage::Short) => bits as i16 as u64,
        _ => bits,
    };
    // SAFETY: the verifier has checked the operand against the method's result type.
    unsafe { runtime.leave(result) }
}
