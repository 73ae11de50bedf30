//! Allocation, and the roots of a collection.

use super::{Abrupt, Flow, Runtime};
use crate::Ending;
use crate::heap::{Collection, Object, StaleReference};
use crate::metadata::{Class, Handle};
use jitfuzz_classfile::Kind;
use jitfuzz_jit::FailedCheck;

/// HotSpot refuses longer arrays, whatever the heap.
const LONGEST_ARRAY: u32 = i32::MAX as u32 - 2;

impl Runtime {
    /// An instance of an initialized class, or an array of `length` elements.
    pub fn allocate(&mut self, class: Handle<Class>, length: u32) -> Flow<Object> {
        if length > LONGEST_ARRAY {
            return Err(self.out_of_memory("Requested array size exceeds VM limit"));
        }
        self.make_room(class.layout.size(length))?;
        Ok(self.take(class, length))
    }

    pub fn allocate_array(&mut self, class: Handle<Class>, length: i32) -> Flow<Object> {
        let length = u32::try_from(length)
            .map_err(|_| self.throw(FailedCheck::NegativeArraySize(length)))?;
        self.allocate(class, length)
    }

    /// The arrays of a `multianewarray`, whose lengths are outermost first.
    pub fn allocate_nested(&mut self, class: Handle<Class>, lengths: &[i32]) -> Flow<Object> {
        if let Some(&negative) = lengths.iter().find(|&&length| length < 0) {
            return Err(self.throw(FailedCheck::NegativeArraySize(negative)));
        }
        let mut array = self.allocate_array(class, lengths[0])?;
        if let (Some(component), inner @ [_, ..]) = (class.component, &lengths[1..]) {
            for index in 0..lengths[0] {
                // One unit of fuel for each 64 inner arrays.
                self.burn(u64::from(index % 64 == 63))?;
                // SAFETY: the array is new or was held, and allocating leaves the stack alone. Each element is of the
                // array's component class.
                unsafe {
                    let element = self.holding(&mut array, |runtime| {
                        runtime.allocate_nested(component, inner)
                    })?;
                    array.set_element(index, element.reference());
                }
            }
        }
        Ok(array)
    }

    /// Keeps an object alive during `work`, which may collect, and updates its address.
    ///
    /// # Safety
    /// The object must be live, and `work` must leave the stack as it found it.
    pub unsafe fn holding<T>(
        &mut self,
        object: &mut Object,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.stack.push(Kind::Ref, object.reference());
        let result = work(self);
        // SAFETY: this is the slot that was pushed above, which the collector has kept up to date.
        *object = unsafe { Object::at(self.stack.pop(Kind::Ref)) }.expect("it was not null");
        result
    }

    /// Ensures that objects of `size` bytes in all can be [taken](Runtime::take), or throws `OutOfMemoryError`.
    pub fn make_room(&mut self, size: u64) -> Flow {
        if self.heap.could_hold(size) && self.try_room(size, false)? {
            return self.burn_for_bytes(size);
        }
        Err(self.out_of_memory("Java heap space"))
    }

    /// Like [`Runtime::make_room`], but may exceed the heap's limit. It is for exceptions that the VM throws and objects
    /// that it rebuilds, where there is no way to throw `OutOfMemoryError`.
    pub fn overdraw(&mut self, size: u64) -> Flow {
        if self.try_room(size, true)? {
            return Ok(());
        }
        self.run.observed.heap_exhaustion = true;
        Err(self.halt(Ending::Unsupported(
            "a heap too full for the VM's own exceptions".into(),
        )))
    }

    /// Allocates where room has been made. Nothing moves.
    pub fn take(&mut self, class: Handle<Class>, length: u32) -> Object {
        let size = class.layout.size(length);
        // SAFETY: the marks are the heap's, and the size comes from the class.
        unsafe { Object::bump(self.context(), class.id, size, length) }.expect("room was made")
    }

    fn try_room(&mut self, size: u64, overdraw: bool) -> Flow<bool> {
        let context = self.metadata.machine.context_mut();
        if context.heap_top + size <= context.heap_limit || self.heap.extend(context, size) {
            return Ok(true);
        }
        self.collect(size, overdraw)
    }

    /// Collects, and says whether `size` more bytes fit.
    pub fn collect(&mut self, size: u64, overdraw: bool) -> Flow<bool> {
        let locked_before = self.locked_objects();
        let compiled_frames = self.metadata.machine.activations() > 0;
        let Ok(top) = self.move_live_objects(compiled_frames) else {
            return Err(self.halt(Ending::CheckFailed(
                "the collector met a stale reference".into(),
            )));
        };
        let context = self.metadata.machine.context_mut();
        context.heap_top = top;
        context.heap_limit = top;
        self.run.audit.died_locked += locked_before.saturating_sub(self.locked_objects());
        let context = self.metadata.machine.context_mut();
        Ok(self.heap.admit(context, size, overdraw, compiled_frames))
    }

    /// Shows the collector every root, and returns the new top of the heap.
    fn move_live_objects(&mut self, compiled_frames: bool) -> Result<u64, StaleReference> {
        let Self {
            stack,
            run,
            tiers,
            heap,
            metadata,
            ..
        } = self;
        let (machine, classes, methods) = metadata.split();
        let top = machine.context().heap_top;
        let roots = move |collection: &mut Collection<'_, _>| {
            // Compiled frames come first, so that an object counts as moved under them even if another root has it.
            machine.visit_roots(|method, root| {
                if collection.relocate(root) {
                    run.evidence.moved_under_compiled_frames += 1;
                    tiers.of(methods(method)).moved += 1;
                }
            });
            for root in stack.roots().chain(&mut run.interned) {
                collection.relocate(root);
            }
            let context = machine.context_mut();
            for slot in &run.static_roots {
                collection.relocate(&mut context.statics[slot.index()]);
            }
            collection.relocate(&mut context.exception);
        };
        // SAFETY: `top` is the context's.
        unsafe { heap.collect(top, compiled_frames, classes, roots) }
    }

    fn out_of_memory(&mut self, message: &str) -> Abrupt {
        self.run.observed.heap_exhaustion = true;
        self.raise("java/lang/OutOfMemoryError", Some(message))
    }
}
