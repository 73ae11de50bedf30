//! Allocation, and the roots of a collection.

use super::{Abrupt, Flow, Runtime};
use crate::Ending;
use crate::heap::Object;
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
        let length =
            u32::try_from(length).map_err(|_| self.throw(FailedCheck::NegativeArraySize(length)))?;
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
                self.burn(u64::from(index % 64 == 63))?;
                let element = self.holding(&mut array, |runtime| {
                    runtime.allocate_nested(component, inner)
                })?;
                array.set_element(index, element.reference());
            }
        }
        Ok(array)
    }

    /// Keeps an object alive and its address right, over work that may collect.
    pub fn holding<T>(&mut self, object: &mut Object, work: impl FnOnce(&mut Self) -> T) -> T {
        self.stack.push(Kind::Ref, object.reference());
        let result = work(self);
        *object = Object::at(self.stack.pop(Kind::Ref)).expect("it was not null");
        result
    }

    /// Sees to it that objects of `size` bytes in all can be [taken](Runtime::take), or throws `OutOfMemoryError`.
    pub fn make_room(&mut self, size: u64) -> Flow {
        if self.heap.could_hold(size) && self.try_room(size, false)? {
            return self.burn_for_bytes(size);
        }
        Err(self.out_of_memory("Java heap space"))
    }

    /// The same for the VM's own objects, which may go past the limit since their failure could not be thrown.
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
        Object::bump(self.context(), class.id, class.layout.size(length), length)
            .expect("room was made")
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
        let (machine, classes, methods) = self.metadata.split();
        let (stack, run, tiers) = (&mut self.stack, &mut self.run, &mut self.tiers);
        let top = self.heap.collect(
            machine.context().heap_top,
            compiled_frames,
            classes,
            move |collection| {
                // These come first, so that an object counts as moved under them even if another root has it too.
                machine.visit_roots(|method, root| {
                    if collection.relocate(root) {
                        run.evidence.moved_under_compiled_frames += 1;
                        tiers.of(methods(method)).moved += 1;
                    }
                });
                let context = machine.context_mut();
                stack
                    .roots()
                    .chain(&mut run.interned)
                    .for_each(|root| _ = collection.relocate(root));
                run.static_roots
                    .iter()
                    .for_each(|slot| _ = collection.relocate(&mut context.statics[slot.index()]));
                collection.relocate(&mut context.exception);
            },
        );
        let top = top.map_err(|_| {
            self.halt(Ending::CheckFailed(
                "the collector met a stale reference".into(),
            ))
        })?;
        let context = self.metadata.machine.context_mut();
        (context.heap_top, context.heap_limit) = (top, top);
        self.run.audit.died_locked += locked_before.saturating_sub(self.locked_objects());
        let context = self.metadata.machine.context_mut();
        Ok(self.heap.admit(context, size, overdraw, compiled_frames))
    }

    fn out_of_memory(&mut self, message: &str) -> Abrupt {
        self.run.observed.heap_exhaustion = true;
        self.raise("java/lang/OutOfMemoryError", Some(message))
    }
}
