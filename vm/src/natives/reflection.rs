//! `Object`, `Class` and `Throwable`.

use super::Native;
use crate::heap::Object;
use crate::metadata::{Class, Handle, Site};
use crate::runtime::{Flow, InterpreterFrame, Runtime};
use jitfuzz_classfile::{Access, Primitive};
use jitfuzz_jit::abi::object;

pub(super) fn object(name: &str) -> Option<Native> {
    Some(match name {
        "getClass" => |runtime, frame| {
            // SAFETY: the first argument is the receiver.
            let this = unsafe { runtime.object(frame, 0) }?;
            mirror(runtime, Some(runtime.metadata.class_of(this)))
        },
        "hashCode" => super::system::identity_hash,
        "clone" => clone,
        _ => return None,
    })
}

/// # Safety
/// As for a [`Native`].
unsafe fn clone(runtime: &mut Runtime, frame: InterpreterFrame) -> Flow<u64> {
    // SAFETY: the first argument is the receiver.
    let this = unsafe { runtime.object(frame, 0) }?;
    let class = runtime.metadata.class_of(this);
    let length = this.length();
    if !class.is_subtype_of(runtime.metadata.library_class("java/lang/Cloneable").id) {
        return Err(runtime.raise(
            "java/lang/CloneNotSupportedException",
            Some(&class.java_name()),
        ));
    }
    let copy = runtime.allocate(class, length)?;
    let bytes = class.layout.size(length) as usize - object::DATA as usize;
    // SAFETY: the receiver is read again, since allocating may have moved it. The copy has its class and length.
    unsafe { runtime.object(frame, 0)?.copy_data(0, copy, 0, bytes) };
    Ok(copy.reference())
}

/// The `Class` object of a class, or null.
fn mirror(runtime: &mut Runtime, class: Option<Handle<Class>>) -> Flow<u64> {
    let Some(class) = class else { return Ok(0) };
    // SAFETY: a mirror is a class constant.
    Ok(unsafe { runtime.constant_object(class.mirror) }?.reference())
}

/// # Safety
/// The argument in that slot must be of the type `Class`.
unsafe fn class_in(
    runtime: &mut Runtime,
    frame: InterpreterFrame,
    slot: u16,
) -> Flow<Handle<Class>> {
    // SAFETY: the caller's promise.
    unsafe {
        let mirror = runtime.object(frame, slot)?;
        Ok(runtime.mirrored(mirror))
    }
}

pub(super) fn class(name: &str) -> Option<Native> {
    // SAFETY: each closure is a `Native`, so its frame holds the arguments that the library declares for it.
    unsafe {
        Some(match name {
            "getName" => |runtime, frame| {
                let name = class_in(runtime, frame, 0)?
                    .java_name()
                    .encode_utf16()
                    .collect();
                runtime
                    .intern(name, Runtime::new_string)
                    .map(Object::reference)
            },
            "getSuperclass" => |runtime, frame| {
                let class = class_in(runtime, frame, 0)?;
                mirror(runtime, class.superclass.filter(|_| !class.is_interface()))
            },
            "getComponentType" => |runtime, frame| {
                class_in(runtime, frame, 0).and_then(|it| mirror(runtime, it.component))
            },
            "isInterface" => {
                |runtime, frame| Ok(class_in(runtime, frame, 0)?.is_interface().into())
            }
            "isAssignableFrom" => |runtime, frame| {
                Ok(class_in(runtime, frame, 1)?
                    .is_subtype_of(class_in(runtime, frame, 0)?.id)
                    .into())
            },
            "primitive" => |runtime, frame| {
                let primitive = Primitive::from_letter(char::from(runtime.int(frame, 0) as u8));
                let class = runtime.metadata.primitive(primitive);
                mirror(runtime, Some(class))
            },
            "innerName" => |runtime, frame| {
                let class = class_in(runtime, frame, 0)?;
                let own = class
                    .file
                    .iter()
                    .flat_map(|file| &file.inner_classes)
                    .find(|entry| entry.name == class.name);
                runtime.string_result(own.map(|entry| entry.simple_name.as_deref().unwrap_or("")))
            },
            "initialize" => |runtime, frame| {
                class_in(runtime, frame, 0)
                    .and_then(|it| runtime.initialize(it))
                    .map(|()| 0)
            },
            "newArray" => |runtime, frame| {
                let component = class_in(runtime, frame, 0)?;
                let length = runtime.int(frame, 1);
                let class = runtime.linked(|metadata| metadata.array_of(component))?;
                runtime.allocate_array(class, length).map(Object::reference)
            },
            "newInstance" => new_instance,
            _ => return None,
        })
    }
}

/// # Safety
/// As for a [`Native`].
unsafe fn new_instance(runtime: &mut Runtime, frame: InterpreterFrame) -> Flow<u64> {
    const INSTANTIATION: &str = "java/lang/InstantiationException";
    // SAFETY: the receiver is a `Class`.
    let class = unsafe { class_in(runtime, frame, 0) }?;
    let Some(constructor) = class.method("<init>", "()V") else {
        return Err(runtime.raise(INSTANTIATION, Some(&class.java_name())));
    };
    let caller = runtime
        .call_sites()
        .nth(1)
        .map_or(class, |site| site.method.class);
    if !runtime.metadata.may_construct(caller, constructor) {
        let words = [
            (Access::PUBLIC, "public"),
            (Access::PROTECTED, "protected"),
            (Access::PRIVATE, "private"),
        ];
        let modifier = words
            .iter()
            .find(|word| constructor.access.contains(word.0))
            .map_or("", |word| word.1);
        let caller = caller.java_name();
        let class = class.java_name();
        let message = format!(
            "class {caller} cannot access a member of class {class} with modifiers \"{modifier}\""
        );
        return Err(runtime.raise("java/lang/IllegalAccessException", Some(&message)));
    }
    if !class.is_concrete() {
        return Err(runtime.raise(INSTANTIATION, None));
    }
    runtime.initialize(class)?;
    let mut instance = runtime.allocate(class, 0)?;
    let receiver = instance.reference();
    // SAFETY: the new instance is the constructor's only argument, and `invoke` restores the stack.
    unsafe {
        runtime.holding(&mut instance, |runtime| {
            runtime.invoke(constructor, &[receiver])
        })
    }?;
    Ok(instance.reference())
}

pub(super) fn throwable(name: &str) -> Option<Native> {
    // SAFETY: each closure is a `Native`, so its frame holds the arguments that the library declares for it.
    // The library passes only a throwable's `backtrace` as a trace.
    unsafe {
        Some(match name {
            "fillInStackTrace" => |runtime, frame| {
                runtime
                    .object(frame, 0)
                    .and_then(|it| runtime.fill_in_stack_trace(it))
                    .map(Object::reference)
            },
            "depth" => |runtime, frame| {
                runtime
                    .object(frame, 0)
                    .map(|trace| runtime.traced_sites(&trace).len() as u64)
            },
            "frameText" => |runtime, frame| {
                let method = traced_site(runtime, frame)?.method;
                match runtime.int(frame, 2) {
                    0 => runtime.string_result(Some(&method.class.java_name())),
                    1 => runtime.string_result(Some(method.name())),
                    _ => runtime.string_result(method.file.source_file.as_deref()),
                }
            },
            "frameLine" => |runtime, frame| {
                let Site { method, bci } = traced_site(runtime, frame)?;
                Ok(method
                    .code()
                    .map_or(-2, |code| code.line_at(bci).map_or(-1, i64::from))
                    as u64)
            },
            _ => return None,
        })
    }
}

/// # Safety
/// The frame's arguments must start with a throwable's `backtrace` and an index.
unsafe fn traced_site(runtime: &mut Runtime, frame: InterpreterFrame) -> Flow<Site> {
    let index = runtime.int(frame, 1) as usize;
    // SAFETY: the caller's promise.
    let site = unsafe {
        let trace = runtime.object(frame, 0)?;
        runtime.traced_sites(&trace).nth(index)
    };
    Ok(site.expect("the library stays within the depth"))
}
