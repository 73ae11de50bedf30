//! The instructions that touch the heap or the constant pool.
//!
//! Each `unsafe fn` here has one condition: the innermost frame is a well-typed frame of verified code, and is at an
//! instruction that the function carries out. The verifier has then checked the type of each operand that it pops.

use super::narrow;
use crate::heap::Object;
use crate::metadata::{Class, Handle, Layout, Site, Target};
use crate::runtime::{Abrupt, Flow, Next, Runtime};
use jitfuzz_classfile::Opcode::*;
use jitfuzz_classfile::{Instruction, Kind, Operand};
use jitfuzz_jit::{Constant, FailedCheck, Place, Storage};

/// # Safety
/// See the top of the file.
pub(super) unsafe fn invoke(runtime: &mut Runtime, site: Site) -> Flow<Next> {
    let call = runtime.linked(|metadata| metadata.call_at(site))?;
    let method = if let Target::Static(method) = call.target {
        runtime.initialize(method.class)?;
        method
    } else {
        let slot = runtime.stack.top - call.resolved.argument_slots as usize;
        let reference = runtime.stack.read(slot, Kind::Ref);
        // SAFETY: the first argument is the receiver.
        let receiver = unsafe { runtime.non_null(reference) }?;
        let class = runtime.metadata.class_of(receiver);
        runtime.tiers.record_receiver(site, class.id);
        runtime.linked(|metadata| metadata.select(call, class))?
    };
    // SAFETY: the operands fit the call's descriptor, which is also the descriptor of the selected method.
    unsafe { runtime.call(method) }
}

/// # Safety
/// See the top of the file.
pub(super) unsafe fn execute(runtime: &mut Runtime, site: Site, instruction: &Instruction) -> Flow {
    // SAFETY: each arm pops the operands of its own opcodes, and uses an object before anything can collect.
    unsafe {
        match instruction.opcode {
            Ldc | LdcW | Ldc2W => {
                let (kind, bits) = match runtime.linked(|metadata| metadata.constant_at(site))? {
                    Constant::Number(kind, bits) => (kind, bits),
                    Constant::Object(slot) => {
                        (Kind::Ref, runtime.constant_object(slot)?.reference())
                    }
                };
                runtime.stack.push(kind, bits);
            }
            Getstatic | Getfield => access_field(runtime, site, false)?,
            Putstatic | Putfield => access_field(runtime, site, true)?,
            Iaload | Laload | Faload | Daload | Aaload | Baload | Caload | Saload => {
                load_element(runtime)?
            }
            Iastore | Fastore | Aastore | Bastore | Castore | Sastore => {
                store_element(runtime, Kind::Ref)?
            }
            Lastore | Dastore => store_element(runtime, Kind::Long)?,
            Arraylength => {
                let array = pop_object(runtime)?;
                runtime.stack.push(Kind::Int, array.length().into());
            }
            Athrow => {
                runtime.context().exception = pop_object(runtime)?.reference();
                return Err(Abrupt);
            }
            Monitorenter => pop_object(runtime)?.add_to_monitor(1),
            Monitorexit => {
                let object = pop_object(runtime)?;
                if object.monitor() == 0 {
                    return Err(runtime.throw(FailedCheck::IllegalMonitorState));
                }
                object.add_to_monitor(-1);
            }
            Checkcast => {
                if let Some((from, to)) = type_test(runtime, site)?
                    && !from.is_subtype_of(to.id)
                {
                    return Err(runtime.throw(FailedCheck::ClassCast {
                        from: from.id,
                        to: to.id,
                    }));
                }
            }
            Instanceof => {
                let is_instance =
                    type_test(runtime, site)?.is_some_and(|(from, to)| from.is_subtype_of(to.id));
                runtime.stack.pop(Kind::Ref);
                runtime.stack.push(Kind::Int, is_instance.into());
            }
            _ => {
                let object = allocate(runtime, site, instruction)?;
                runtime.stack.push(Kind::Ref, object.reference());
            }
        }
    }
    Ok(())
}

/// # Safety
/// The top operand must be a reference.
unsafe fn pop_object(runtime: &mut Runtime) -> Flow<Object> {
    let reference = runtime.stack.pop(Kind::Ref);
    // SAFETY: the caller's promise.
    unsafe { runtime.non_null(reference) }
}

/// The class of the top operand and the one to test for, unless the operand is null.
///
/// # Safety
/// See the top of the file.
unsafe fn type_test(
    runtime: &mut Runtime,
    site: Site,
) -> Flow<Option<(Handle<Class>, Handle<Class>)>> {
    // SAFETY: the operand of a type test is a reference.
    let Some(object) = (unsafe { Object::at(runtime.stack.peek(0)) }) else {
        return Ok(None);
    };
    runtime.linked(|metadata| Ok(Some((metadata.class_of(object), metadata.class_at(site)?))))
}

fn allocate(runtime: &mut Runtime, site: Site, instruction: &Instruction) -> Flow<Object> {
    let class = match instruction.operand {
        Operand::NewArray(element) => runtime.metadata.primitive_array(element),
        _ => runtime.linked(|metadata| metadata.class_at(site))?,
    };
    if instruction.opcode == New {
        runtime.initialize(class)?;
        return runtime.allocate(class, 0);
    }
    let dimensions = match instruction.operand {
        Operand::MultiArray { dimensions, .. } => dimensions.into(),
        _ => 1,
    };
    runtime.stack.top -= dimensions;
    let first = runtime.stack.top;
    let lengths: Vec<_> = runtime.stack.slots()[first..][..dimensions]
        .iter()
        .map(|&slot| slot as i32)
        .collect();
    runtime.allocate_nested(class, &lengths)
}

/// # Safety
/// See the top of the file.
unsafe fn access_field(runtime: &mut Runtime, site: Site, stores: bool) -> Flow {
    let field = runtime.linked(|metadata| metadata.field_at(site))?;
    if matches!(field.place, Place::Static(_)) {
        runtime.initialize(field.class)?;
    }
    let value = stores.then(|| runtime.stack.pop(field.storage.kind()));
    // SAFETY: the verifier has checked that the object has this field and that the value is of its type. Nothing
    // collects from here on, unless the access is abandoned for an exception.
    unsafe {
        let (holder, offset) = match field.place {
            Place::Static(slot) => (Object::of_static(runtime.context(), slot), 0),
            Place::Instance(offset) => (pop_object(runtime)?, offset),
        };
        match (value, field.storage.size()) {
            (Some(value), _) => {
                holder.set_bits(offset, field.storage, narrow(field.storage, value))
            }
            (None, 1) => push(runtime, field.storage, holder.get::<u8>(offset).into()),
            (None, 2) => push(runtime, field.storage, holder.get::<u16>(offset).into()),
            (None, 4) => push(runtime, field.storage, holder.get::<u32>(offset).into()),
            (None, _) => push(runtime, field.storage, holder.get(offset)),
        }
    }
    Ok(())
}

fn push(runtime: &mut Runtime, storage: Storage, bits: u64) {
    runtime.stack.push(storage.kind(), narrow(storage, bits));
}

/// Pops an index and an array, and checks the bounds. The array's own class tells how its elements are stored.
///
/// # Safety
/// The top operands must be an array and an index.
unsafe fn pop_element(runtime: &mut Runtime) -> Flow<(Object, i32, Storage)> {
    let index = runtime.stack.pop(Kind::Int) as i32;
    // SAFETY: the caller's promise.
    let array = unsafe { pop_object(runtime) }?;
    let length = array.length() as i32;
    if index < 0 || index >= length {
        return Err(runtime.throw(FailedCheck::IndexOutOfBounds { index, length }));
    }
    let Layout::Array(element) = runtime.metadata.class_of(array).layout else {
        unreachable!("it has a length")
    };
    Ok((array, index, element))
}

/// # Safety
/// See the top of the file.
unsafe fn load_element(runtime: &mut Runtime) -> Flow {
    // SAFETY: the operands are an array and an index, and the array's class gives the size of an element.
    unsafe {
        let (array, index, element) = pop_element(runtime)?;
        let bits = match element.size() {
            1 => array.elements::<u8>()[index as usize].into(),
            2 => array.elements::<u16>()[index as usize].into(),
            4 => array.elements::<u32>()[index as usize].into(),
            _ => array.elements::<u64>()[index as usize],
        };
        push(runtime, element, bits);
    }
    Ok(())
}

/// `width` is any kind with as many slots as the value.
///
/// # Safety
/// See the top of the file.
unsafe fn store_element(runtime: &mut Runtime, width: Kind) -> Flow {
    let value = runtime.stack.pop(width);
    // SAFETY: an array and an index are under the value.
    let (array, index, element) = unsafe { pop_element(runtime) }?;
    if element == Storage::Ref
        // SAFETY: only `aastore` may store to an array of references, and its value is a reference.
        && let Some(object) = unsafe { Object::at(value) }
    {
        let class = runtime.metadata.class_of(object);
        let component = runtime.metadata.class_of(array).component;
        if !component.is_some_and(|component| class.is_subtype_of(component.id)) {
            return Err(runtime.throw(FailedCheck::ArrayStore(class.id)));
        }
    }
    let bits = narrow(element, value);
    // SAFETY: the array's class gives the size of an element, and the class of a reference was checked above.
    unsafe {
        match element.size() {
            1 => array.set_element(index, bits as u8),
            2 => array.set_element(index, bits as u16),
            4 => array.set_element(index, bits as u32),
            _ => array.set_element(index, bits),
        }
    }
    Ok(())
}
