//! A method of a loaded class, with the forms of its code that the tiers have made.

use super::{Class, Handle, Origin};
use crate::MethodRef;
use crate::interpreter::{DecodedCode, FusedCode};
use crate::natives::Native;
use crate::tiering::ActivityId;
use jitfuzz_classfile::{self as classfile, Access, Bci, ClassFile, Code, CpIndex, Kind, Opcode};
use jitfuzz_jit::abi::{MethodId, Position};
use jitfuzz_jit::{Bailout, Body, Storage};
use std::cell::{Cell, OnceCell};
use std::sync::Arc;

pub struct Method {
    pub id: MethodId,
    pub class: Handle<Class>,
    pub file: Arc<ClassFile>,
    /// Its position in the class file.
    pub index: usize,
    pub access: Access,
    /// The receiver first.
    pub arguments: Box<[Kind]>,
    pub result: Option<Storage>,
    /// The slots of its arguments, which are the first locals of an interpreter frame.
    pub argument_slots: u32,
    /// The slots of all its locals. The slot of the lock follows them.
    pub local_slots: u32,
    /// The slots of a whole frame: locals, lock and operands.
    pub frame_slots: u32,
    /// Its row in virtual tables, if it has one.
    pub(super) virtual_index: Cell<Option<u32>>,
    pub native: Option<Native>,
    pub fused: OnceCell<FusedCode>,
    pub decoded: OnceCell<DecodedCode>,
    pub body: OnceCell<Result<Arc<Body>, Bailout>>,
    /// A wrong analysis is kept apart, so that a later run without the plant does not get it.
    #[cfg(feature = "planted-bugs")]
    pub planted_body: OnceCell<Result<Arc<Body>, Bailout>>,
    /// Where this run keeps its record of the method, once it has one.
    pub activity: Cell<Option<ActivityId>>,
    /// Whether the fast interpreter may call it without the runtime in this run: it has been called, is never compiled,
    /// and takes no lock.
    pub plain_entry: Cell<bool>,
}

impl Method {
    #[inline]
    pub fn declaration(&self) -> &classfile::Method {
        &self.file.methods[self.index]
    }

    pub fn name(&self) -> &str {
        &self.declaration().name
    }

    pub fn descriptor(&self) -> &str {
        &self.declaration().descriptor
    }

    pub fn is(&self, name: &str, descriptor: &str) -> bool {
        self.name() == name && self.descriptor() == descriptor
    }

    #[inline]
    pub fn code(&self) -> Option<&Code> {
        self.declaration().code.as_ref()
    }

    /// Its bytecode; empty if it is native or abstract.
    #[inline]
    pub fn bytes(&self) -> &[u8] {
        self.code().map_or(&[], |code| &code.bytes)
    }

    pub fn is_static(&self) -> bool {
        self.access.contains(Access::STATIC)
    }

    pub fn is_abstract(&self) -> bool {
        self.access.contains(Access::ABSTRACT)
    }

    #[inline(always)]
    pub fn is_synchronized(&self) -> bool {
        self.access.contains(Access::SYNCHRONIZED)
    }

    /// Whether it can override or be overridden.
    pub(super) fn is_virtual(&self) -> bool {
        !self.access.intersects(Access::STATIC | Access::PRIVATE) && !self.name().starts_with('<')
    }

    pub fn reference(&self) -> MethodRef {
        MethodRef {
            class: self.file.clone(),
            index: self.index,
            built_in: self.class.origin != Origin::Program,
        }
    }
}

/// An instruction of a loaded method.
#[derive(Clone, Copy)]
pub struct Site {
    pub method: Handle<Method>,
    pub bci: Bci,
}

impl Site {
    pub fn position(self) -> Position {
        Position {
            method: self.method.id,
            bci: self.bci,
        }
    }

    #[inline]
    pub fn opcode(self) -> Opcode {
        Opcode::from_byte(self.method.bytes()[self.bci.index()]).expect("linked code decodes")
    }

    /// The instruction after this one, which must be an invoke.
    pub fn after_invoke(self) -> Bci {
        let length = match self.opcode() {
            Opcode::Invokeinterface | Opcode::Invokedynamic => 5,
            _ => 3,
        };
        Bci(self.bci.0 + length)
    }

    /// The constant that the instruction names.
    #[inline]
    pub(super) fn pool_index(self) -> CpIndex {
        let bytes = &self.method.bytes()[self.bci.index()..];
        CpIndex(if bytes[0] == Opcode::Ldc as u8 {
            bytes[1].into()
        } else {
            u16::from_be_bytes([bytes[1], bytes[2]])
        })
    }
}
