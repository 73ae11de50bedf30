//! Strings and `Class` objects, which the VM makes without a constructor.

use super::{Flow, Runtime};
use crate::heap::Object;
use crate::metadata::{Class, Handle, ObjectConstant};
use jitfuzz_classfile::Primitive;
use jitfuzz_jit::abi::{ClassId, StaticSlot};
use std::rc::Rc;

impl Runtime {
    /// The string or class that belongs in a slot. It is made at its first use in a run.
    pub fn constant_object(&mut self, slot: StaticSlot) -> Flow<Object> {
        if let Some(made) = Object::at(self.context().statics[slot.index()]) {
            return Ok(made);
        }
        let object = match self.metadata.object_constant(slot) {
            ObjectConstant::String(text) => {
                self.intern(text, |runtime, text| runtime.new_string(text))?
            }
            ObjectConstant::Class(class) => {
                let mirror = self.allocate(self.known.class, 0)?;
                mirror.set(self.known.class_id, class.id.0);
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
        if let Some(known) = self
            .run
            .intern_table
            .get(&text)
            .and_then(|&index| Object::at(self.run.interned[index]))
        {
            return Ok(known);
        }
        let string = make(self, &text)?;
        self.run.intern_table.insert(text, self.run.interned.len());
        self.run.interned.push(string.reference());
        Ok(string)
    }

    /// The class that a `Class` object stands for.
    pub fn mirrored(&self, mirror: Object) -> Handle<Class> {
        self.metadata
            .class(ClassId(mirror.get(self.known.class_id)))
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
        characters.fill(units);
        let string = self.take(self.known.string, 0);
        string.set(self.known.string_value, characters.reference());
        string
    }

    /// A string's `char[]`.
    pub fn characters(&self, string: Object) -> Object {
        Object::at(string.get(self.known.string_value))
            .expect("a constructed string has characters")
    }

    /// A string as UTF-8, with `?` for each unpaired surrogate, as Java encodes it.
    pub fn text(&self, string: Object) -> String {
        let characters = self.characters(string);
        char::decode_utf16(characters.elements::<u16>().iter().copied())
            .map(|unit| unit.unwrap_or('?'))
            .collect()
    }
}
