//! Strings and `Class` objects, which the VM makes without a constructor.

use super::{Flow, Runtime};
use crate::heap::Object;
use crate::metadata::{Class, Handle, ObjectConstant};
use jitfuzz_classfile::Primitive;
use jitfuzz_jit::abi::{ClassId, StaticSlot};
use std::rc::Rc;

impl Runtime {
    /// The string or class that belongs in a slot. It is made at its first use in a run.
    ///
    /// # Safety
    /// The slot must be that of a string or class constant.
    pub unsafe fn constant_object(&mut self, slot: StaticSlot) -> Flow<Object> {
        // SAFETY: a constant's slot is a root that holds null or its object.
        if let Some(made) = unsafe { Object::at(self.context().statics[slot.index()]) } {
            return Ok(made);
        }
        let object = match self.metadata.object_constant(slot) {
            ObjectConstant::String(text) => {
                self.intern(text, |runtime, text| runtime.new_string(text))?
            }
            ObjectConstant::Class(class) => {
                let mirror = self.allocate(self.known.class, 0)?;
                // SAFETY: the new `Class` object has that `int` field.
                unsafe { mirror.set(self.known.class_id, class.id.0) };
                mirror
            }
        };
        self.context().statics[slot.index()] = object.reference();
        self.run.static_roots.push(slot);
        Ok(object)
    }

    /// The one string of this text, which `make` supplies if there is none yet.
    pub fn intern(
        &mut self,
        text: Rc<[u16]>,
        make: impl FnOnce(&mut Self, &[u16]) -> Flow<Object>,
    ) -> Flow<Object> {
        if let Some(&index) = self.run.intern_table.get(&text) {
            // SAFETY: the interned strings are roots.
            return Ok(unsafe { Object::at(self.run.interned[index]) }
                .expect("an interned string is not null"));
        }
        let string = make(self, &text)?;
        self.run.intern_table.insert(text, self.run.interned.len());
        self.run.interned.push(string.reference());
        Ok(string)
    }

    /// The class that a `Class` object stands for.
    ///
    /// # Safety
    /// `mirror` must be a live instance of `Class`.
    pub unsafe fn mirrored(&self, mirror: Object) -> Handle<Class> {
        // SAFETY: the caller's promise.
        self.metadata
            .class(ClassId(unsafe { mirror.get(self.known.class_id) }))
    }

    pub fn new_string(&mut self, units: &[u16]) -> Flow<Object> {
        self.make_room(self.string_size(units))?;
        Ok(self.take_string(units))
    }

    pub fn new_text(&mut self, text: &str) -> Flow<Object> {
        self.new_string(&text.encode_utf16().collect::<Vec<_>>())
    }

    pub(super) fn string_size(&self, units: &[u16]) -> u64 {
        self.known.string.layout.size(0)
            + self
                .metadata
                .primitive_array(Primitive::Char)
                .layout
                .size(units.len() as u32)
    }

    /// Makes a string where room has been made.
    pub(super) fn take_string(&mut self, units: &[u16]) -> Object {
        let characters = self.take(
            self.metadata.primitive_array(Primitive::Char),
            units.len() as u32,
        );
        let string = self.take(self.known.string, 0);
        // SAFETY: both objects are new, and `take` does not collect.
        unsafe {
            characters.fill(units);
            string.set(self.known.string_value, characters.reference());
        }
        string
    }

    /// A string's `char[]`.
    ///
    /// # Safety
    /// `string` must be a live instance of `String`.
    pub unsafe fn characters(&self, string: Object) -> Object {
        // SAFETY: a string has that field, and it holds a reference.
        unsafe { Object::at(string.get(self.known.string_value)) }
            .expect("a constructed string has characters")
    }

    /// A string as UTF-8, with `?` for each unpaired surrogate, as Java encodes it.
    ///
    /// # Safety
    /// As for [`Runtime::characters`].
    pub unsafe fn text(&self, string: Object) -> String {
        // SAFETY: the caller's promise.
        let characters = unsafe { self.characters(string) };
        // SAFETY: it is a live `char[]`, and nothing collects while it is decoded.
        let units = unsafe { characters.elements::<u16>() };
        char::decode_utf16(units.iter().copied())
            .map(|unit| unit.unwrap_or('?'))
            .collect()
    }
}
