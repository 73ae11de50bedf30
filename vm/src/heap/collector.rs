//! Cheney's copying collection. Every live object moves, every time.

use super::Object;
use super::space::Space;
use crate::metadata::{FindClass, Layout};
use jitfuzz_jit::Storage;
use jitfuzz_jit::abi::{ClassId, object};
use std::ops::Range;

/// A moved object keeps [`ClassId::NONE`] as its class, and its new address here.
const FORWARDING: u32 = 8;

/// One collection. `C` finds a class by its id.
pub struct Collection<'a, C> {
    pub(super) from: &'a Space,
    /// The objects of `from`.
    pub(super) used: Range<u64>,
    pub(super) to: &'a mut Space,
    pub(super) top: u64,
    pub(super) classes: C,
    /// Whether a reference was met that is no object's: an earlier collection was not told of it.
    pub(super) met_stale: bool,
}

impl<C: FindClass> Collection<'_, C> {
    /// Points a reference at its object's new place. Returns whether this is the call that moved the object.
    #[inline]
    pub fn relocate(&mut self, reference: &mut u64) -> bool {
        let Some(old) = Object::at(*reference) else {
            return false;
        };
        if !self.used.contains(reference) || !reference.is_multiple_of(object::ALIGNMENT as u64) {
            self.met_stale = true;
            return false;
        }
        if old.class() == ClassId::NONE {
            *reference = old.get(FORWARDING);
            return false;
        }
        let size = (self.classes)(old.class()).map(|class| class.layout.size(old.length()));
        let Some(size) = size.filter(|size| *reference + size <= self.used.end) else {
            self.met_stale = true;
            return false;
        };
        self.to.copy_from(self.top, self.from, *reference, size);
        old.set(object::CLASS as u32, ClassId::NONE.0);
        old.set(FORWARDING, self.top);
        *reference = self.top;
        self.top += size;
        true
    }

    /// Moves all that the moved objects reach.
    pub(super) fn finish(&mut self) {
        let mut next = self.to.start;
        while let Some(object) = Object::at(next).filter(|_| next < self.top) {
            let class = (self.classes)(object.class()).expect("it was known when the object moved");
            match &class.layout {
                Layout::Instance { references, .. } => {
                    for &offset in references {
                        let mut field = object.get(offset);
                        self.relocate(&mut field);
                        object.set(offset, field);
                    }
                }
                Layout::Array(Storage::Ref) => {
                    for index in 0..object.length() as i32 {
                        if let Some(mut element @ 1..) = object.element::<u64>(index) {
                            self.relocate(&mut element);
                            object.set_element(index, element);
                        }
                    }
                }
                Layout::Array(_) => {}
            }
            next += class.layout.size(object.length());
        }
    }
}
