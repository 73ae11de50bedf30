//! The instructions that the fast interpreter's loop leaves to the runtime.

use super::translate::next;
use crate::Ending;
use crate::heap::Object;
use crate::metadata::{Site, Target};
use crate::runtime::{Abrupt, Flow, Next, Runtime};
use jitfuzz_classfile::Opcode::*;
use jitfuzz_classfile::{Bci, Kind, Primitive};
use jitfuzz_jit::{Constant, Storage};

/// Carries out the innermost frame's instruction, or does what it lacked so that the loop can.
pub(super) fn complete(runtime: &mut Runtime) -> Flow<Next> {
    let site = runtime.stack.frame().site();
    let (code, at) = (site.method.bytes(), site.bci.index());
    if at >= code.len() {
        let what = format!(
            "{} runs past the end of its unverified code",
            site.method.reference()
        );
        return Err(runtime.halt(Ending::CouldNotLoad(what)));
    }
    let result = match site.opcode() {
        Invokevirtual | Invokespecial | Invokestatic | Invokeinterface | Invokedynamic => {
            return invoke(runtime, site);
        }
        Ireturn | Lreturn | Freturn | Dreturn | Areturn | Return => {
            return Ok(leave(runtime, site));
        }
        Athrow => {
            let thrown = runtime.stack.pop(Kind::Ref);
            runtime.context().exception = runtime.non_null(thrown)?.reference();
            return Err(Abrupt);
        }
        Getstatic | Putstatic | Getfield | Putfield => {
            let field = runtime.linked(|metadata| metadata.field_at(site))?;
            return runtime.initialize(field.class).map(|()| Next::Frame);
        }
        Ldc | LdcW | Ldc2W => match runtime.linked(|metadata| metadata.constant_at(site))? {
            Constant::Object(slot) => Some(runtime.constant_object(slot)?),
            Constant::Number(..) => unreachable!("a number has its own word"),
        },
        // Its class does not resolve, which null does not need. Null and 0 are the same slot.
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

fn invoke(runtime: &mut Runtime, site: Site) -> Flow<Next> {
    let call = runtime.linked(|metadata| metadata.call_at(site))?;
    if let Target::Static(method) = call.target {
        runtime.initialize(method.class)?;
        return runtime.call(method);
    }
    let receiver = runtime
        .stack
        .peek(call.resolved.argument_slots as usize - 1);
    let receiver = runtime.non_null(receiver)?;
    runtime.tiers.record_receiver(site, receiver.class());
    let method = runtime.linked(|metadata| metadata.select(call, metadata.class_of(receiver)))?;
    runtime.call(method)
}

/// A return that unlocks, or that narrows its result to the method's type (JVMS 6.5, `ireturn`).
fn leave(runtime: &mut Runtime, site: Site) -> Next {
    let bits = site
        .method
        .result
        .map_or(0, |storage| runtime.stack.pop(storage.kind()));
    runtime.leave(match site.method.result {
        Some(Storage::Boolean) => bits & 1,
        Some(Storage::Byte) => bits as i8 as u64,
        Some(Storage::Char) => bits as u16 as u64,
        Some(Storage::Short) => bits as i16 as u64,
        _ => bits,
    })
}
