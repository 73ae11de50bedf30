//! The copying collector, after Cheney.
//!
//! A collection copies every live object from the active space to the idle one, in two steps:
//!
//! 1. The runtime passes each root to [`Collection::relocate`]. That copies the object to the top of the new space, and
//!    turns the old copy into a *forwarding pointer*: its class becomes [`ClassId::NONE`], and its second word holds the
//!    new address. A later reference to the same object finds that address, so no object is copied twice.
//! 2. [`Collection::finish`] walks the new space from its start, and relocates the references in each object. That
//!    appends more objects, so the part that is not yet walked is the work list.
//!
//! ```text
//! new space:  | walked: refers to new copies | not yet walked: refers to old copies | free
//!             start                          next                                   top
//! ```
//!
//! When `next` reaches `top`, every copied object refers only to copied objects, and the old space is garbage. The new
//! space cannot overflow, since it can hold all that the old one does.
//!
//! # Why every object moves
//!
//! The collector is there to expose the compilers' mistakes. If a stack map omits a reference, that reference is wrong
//! after the very next collection, and not only when its object happens to move.
//!
//! For the same reason it does not trust a reference. One that is outside the old objects, is not aligned, or leads to
//! an impossible header is *stale*. The collector leaves it alone, and the run ends as a failed check. A stale reference
//! that happens to point to another object goes unnoticed here.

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
    /// The first free byte of `to`.
    pub(super) top: u64,
    pub(super) classes: C,
    /// Whether it met a stale reference, which an earlier collection should have updated.
    pub(super) met_stale: bool,
}

impl<C: FindClass> Collection<'_, C> {
    /// Points a reference at its object's new place. Returns whether this is the call that moved the object.
    #[inline]
    pub fn relocate(&mut self, reference: &mut u64) -> bool {
        if *reference == 0 {
            return false;
        }
        if !self.used.contains(reference) || !reference.is_multiple_of(object::ALIGNMENT as u64) {
            self.met_stale = true;
            return false;
        }
        // SAFETY: the address is aligned and among the old objects, and a space extends past its last object.
        let Some(old) = (unsafe { Object::at(*reference) }) else {
            return false;
        };
        if old.class() == ClassId::NONE {
            // SAFETY: the forwarding address is in the header.
            *reference = unsafe { old.get(FORWARDING) };
            return false;
        }
        let size = (self.classes)(old.class()).map(|class| class.layout.size(old.length()));
        let Some(size) = size.filter(|size| *reference + size <= self.used.end) else {
            self.met_stale = true;
            return false;
        };
        self.to.copy_from(self.top, self.from, *reference, size);
        // SAFETY: both are in the header of the old copy, which only the collector reads from now on.
        unsafe {
            old.set(object::CLASS as u32, ClassId::NONE.0);
            old.set(FORWARDING, self.top);
        }
        *reference = self.top;
        self.top += size;
        true
    }

    /// Moves everything that the moved objects reach.
    pub(super) fn finish(&mut self) {
        let mut next = self.to.start;
        while next < self.top {
            // SAFETY: `relocate` put whole objects end to end up to `top`, each with the size that its class gives it.
            // So `next` is one of them, and it has the fields or elements of that class's layout.
            unsafe {
                let object = Object::at(next).expect("the heap is above address 0");
                let class =
                    (self.classes)(object.class()).expect("it was known when the object moved");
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
}
