//! Deoptimization: turns a compiled frame back into interpreter frames, and learns from why the code left.
//!
//! # How it works
//!
//! Compiled code leaves at an *exit*. There the machine reads the live values out of registers and stack slots into a
//! [`Deoptimization`], and drops the compiled frame. That state has an image of one interpreter frame for the compiled
//! method and one for each call inlined at the exit. It also describes the objects whose allocation the optimizer
//! removed. [`Runtime::rebuild`] then takes four steps:
//!
//! 1. It records the exit, and decides whether the code may be entered again ([`Runtime::learn`]).
//! 2. With `DEOPT_VERIFY`, it checks each image against the bytecode, and each reference against the heap.
//! 3. It allocates the removed objects, then fills in their fields.
//! 4. It opens a frame for each image, outermost first, and writes its locals, lock and operands.
//!
//! The innermost frame resumes by executing the instruction at its position. Each outer frame is in the middle of an
//! invoke, with the arguments popped. That is just how the interpreter leaves a caller, so returns and exceptions need
//! no special case.
//!
//! # Why it is right
//!
//! - The state's references are not roots, and allocating the removed objects may collect. So the references wait on the
//!   interpreter's stack while room is made for all the objects at once. Nothing can collect after that.
//! - Every removed object exists before any field is filled, so they may refer to each other, even in cycles.
//! - A monitor is a count in its object's header. A real object still has its count, and a removed object's count is
//!   restored as one of its fields. So no lock is entered again.
//! - An image lists only live locals. Opening a frame zeroes the rest, so the collector finds no stale reference there.
//! - The program did not ask for these frames and objects here, so it must not get an error for them. Both may go past
//!   their usual limits. If even the reserve is spent, the run ends as unsupported.
//! - Recompiling ends. The position of a failed speculation is recorded, and the optimizer does not speculate there
//!   again.
//!
//! Some planted bugs here join their conditions with `&`. That avoids a branch for each condition, whose coverage would
//! lead the fuzzer to the bug.

use crate::evidence::FrameCounts;
use crate::heap::Object;
use crate::metadata::{Handle, Method};
use crate::runtime::{Flow, InterpreterFrame, Runtime};
use crate::{Ending, Transition};
use jitfuzz_classfile::Kind;
use jitfuzz_jit::{Deoptimization, FrameImage, ObjectImage, Reason, Storage, Tier, Value, planted};

impl Runtime {
    /// Opens the frames of `state` on top of the stack. The innermost is ready to go on.
    ///
    /// # Safety
    /// `state` must come from compiled code of this run that has just left, with no collection since.
    pub unsafe fn rebuild(&mut self, mut state: Box<Deoptimization>) -> Flow {
        self.record_exit(&state);
        self.learn(&state);
        if self.options.deopt_verify
            && let Err(problem) = self.check(&mut state)
        {
            let method = self.metadata.method(state.method()).reference();
            let what = format!(
                "a frame rebuilt from {:?} code of {method}: {problem}",
                state.tier
            );
            return Err(self.halt(Ending::CheckFailed(what)));
        }
        if planted!(self.options.compile.plant, DeoptSwapsStackTop)
            && let Some(FrameImage { stack, .. }) = state.frames.last_mut()
            && let [.., below, top] = &mut stack[..]
            && below.kind() == top.kind()
        {
            std::mem::swap(below, top);
        }
        let collections = self.heap.collections();
        // SAFETY: the caller's promise, and nothing above collects.
        let objects = unsafe { self.restore_objects(&mut state) }?;
        let transition = Transition {
            restored_lock: objects.iter().any(|object| object.monitor() != 0),
            collected: self.heap.collections() != collections,
            ..outline(&state)
        };
        self.record_transition(self.metadata.method(state.method()), transition);
        for (depth, image) in state.frames.iter().enumerate() {
            let frame = self.open_rebuilt_frame(image, &objects)?;
            if planted!(self.options.compile.plant, RebuildLosesInlinedLock)
                & (depth > 0)
                & matches!(image.lock, Some(Value::Removed(_)))
            {
                self.stack.write(frame.lock(), Kind::Ref, 0);
            }
        }
        Ok(())
    }

    fn open_rebuilt_frame(
        &mut self,
        image: &FrameImage,
        objects: &[Object],
    ) -> Flow<InterpreterFrame> {
        let method = self.metadata.method(image.position.method);
        if !self.stack.can_rebuild(&method) {
            self.run.observed.stack_exhaustion = true;
            return Err(self.halt(Ending::Unsupported("a stack too deep to deoptimize".into())));
        }
        let frame = InterpreterFrame {
            method,
            base: self.stack.top as u32,
            bci: image.position.bci,
            rebuilt: true,
        };
        self.stack.open(frame);
        for &(slot, value) in &image.locals {
            self.stack
                .write(frame.local(slot), value.kind(), bits(value, objects));
        }
        if let Some(lock) = image.lock {
            self.stack
                .write(frame.lock(), lock.kind(), bits(lock, objects));
        }
        for &value in &image.stack {
            self.stack.push(value.kind(), bits(value, objects));
        }
        Ok(frame)
    }

    /// Allocates the objects that the optimizer removed, with the locks that are held on them.
    ///
    /// # Safety
    /// As for [`Runtime::rebuild`].
    unsafe fn restore_objects(&mut self, state: &mut Deoptimization) -> Flow<Vec<Object>> {
        if state.objects.is_empty() {
            return Ok(Vec::new());
        }
        let shape = |image: &ObjectImage| {
            (
                self.metadata.class(image.class),
                image.length.unwrap_or(0) as u32,
            )
        };
        let shapes: Vec<_> = state.objects.iter().map(shape).collect();
        let size = shapes
            .iter()
            .map(|(class, length)| class.layout.size(*length))
            .sum();

        let mut unrooted = Vec::new();
        if planted!(self.options.compile.plant, RebuildForgetsFieldRoots) {
            unrooted = std::mem::take(&mut state.objects);
        }
        self.make_room_holding(state, size)?;
        if planted!(self.options.compile.plant, RebuildForgetsFieldRoots) {
            state.objects = unrooted;
        }

        let objects: Vec<_> = shapes
            .into_iter()
            .map(|(class, length)| self.take(class, length))
            .collect();
        for (object, image) in objects.iter().zip(&state.objects) {
            for &(offset, storage, value) in &image.fields {
                // SAFETY: the object is new and of the image's class, and the compiler took each field from a store of
                // verified code to such an object.
                unsafe { object.set_bits(offset, storage, bits(value, &objects)) };
            }
            if planted!(self.options.compile.plant, RebuildTruncatesWideField) {
                for (index, &(offset, storage, value)) in image.fields.iter().enumerate() {
                    let is_wide = (storage == Storage::Long) | (storage == Storage::Double);
                    if is_wide & (index > 0) & (state.frames.len() > 1) {
                        let low_half = bits(value, &objects) & u64::from(u32::MAX);
                        // SAFETY: as above, and any bits are a `long` or a `double`.
                        unsafe { object.set_bits(offset, storage, low_half) };
                    }
                }
            }
        }
        self.run.evidence.rebuilt_objects += objects.len() as u64;
        Ok(objects)
    }

    /// Makes room for `size` bytes. Meanwhile the state's references wait on the stack, where the collector updates them.
    fn make_room_holding(&mut self, state: &mut Deoptimization, size: u64) -> Flow {
        let first = self.stack.top;
        state.visit_roots(|root| self.stack.push(Kind::Ref, *root));
        self.overdraw(size)?;
        self.stack.top = first;
        let mut moved = self.stack.slots()[first..].iter();
        state.visit_roots(|root| *root = *moved.next().expect("it was pushed"));
        Ok(())
    }

    /// The check of `DEOPT_VERIFY`. An error says what is wrong with the state.
    fn check(&mut self, state: &mut Deoptimization) -> Result<(), String> {
        for (index, image) in state.frames.iter().enumerate() {
            let body = self
                .body(self.metadata.method(image.position.method))
                .ok_or("a frame has no bytecode")?;
            body.check_frame(image, index + 1 == state.frames.len())?;
        }
        let mut are_objects = true;
        state.visit_roots(|&mut root| are_objects &= self.is_object(root));
        if are_objects {
            Ok(())
        } else {
            Err("it holds a reference that is no object's".into())
        }
    }

    /// Whether a reference points among the heap's objects, to a header that names a class.
    fn is_object(&self, reference: u64) -> bool {
        if !self
            .heap
            .contains(self.metadata.machine.context(), reference)
        {
            return false;
        }
        // SAFETY: the address is aligned and among the objects, and a space extends past its last object.
        let object = unsafe { Object::at(reference) };
        object.is_some_and(|object| self.metadata.find_class(object.class()).is_some())
    }

    /// Adds a transition to the evidence, unless the method already has an equal one.
    pub(super) fn record_transition(&mut self, method: Handle<Method>, transition: Transition) {
        if self.run.transitions.insert((method.id, transition)) {
            let evidence = &mut self.run.evidence;
            evidence.transitions.insert(transition);
            evidence
                .transitions_by_method
                .push((method.reference(), transition));
        }
    }

    /// Counts the exit for the method of each frame, and logs it.
    fn record_exit(&mut self, state: &Deoptimization) {
        for image in &state.frames {
            let counts = &mut self
                .activity(self.metadata.method(image.position.method))
                .deoptimizations;
            match counts
                .iter_mut()
                .find(|count| (count.0, count.1) == (state.tier, state.reason))
            {
                Some(count) => count.2 += 1,
                None => counts.push((state.tier, state.reason, 1)),
            }
        }
        if self.options.log_compiles {
            let place = |image: &FrameImage| {
                format!(
                    "{} at {}",
                    self.metadata.method(image.position.method).reference(),
                    image.position.bci
                )
            };
            let places: Vec<_> = state.frames.iter().rev().map(place).collect();
            self.run.console.log(&format!(
                "[deopt] {}: {}\n",
                state.reason.name(),
                places.join(", inlined in ")
            ));
        }
    }

    /// Decides what becomes of the code that was left, and how soon the method returns to compiled code.
    fn learn(&mut self, state: &Deoptimization) {
        let method = self.metadata.method(state.method());
        let threshold = self.options.threshold;
        let osr_backedge = self.options.osr_backedge;
        self.activity(method).loop_trips = 0;
        match state.reason {
            Reason::Forced => {
                self.tiers.forced_exits = self.tiers.forced_exits.saturating_add(1);
                self.reload_exit_countdown();
            }
            Reason::TierUp => {
                let activity = self.activity(method);
                // The next call or back edge compiles the method again, now with the optimizer.
                activity.calls = threshold;
                activity.loop_trips = osr_backedge;
                if !activity.is_hot {
                    activity.is_hot = true;
                    self.discard(method, |runtime, code| {
                        runtime.metadata.machine.code(code).tier == Tier::Baseline
                    });
                }
                // The method's other baseline frames leave at their next loop header. Without OSR they could not get
                // back into compiled code, so they stay.
                self.context().methods[method.id.index()].budget =
                    if self.options.osr { 0 } else { i32::MAX };
            }
            reason if reason.is_failed_speculation() => {
                let at = self
                    .metadata
                    .site(state.frames.last().expect("an exit has a frame").position);
                let traps = &mut self.activity(at.method).traps;
                let is_new = !traps.contains(&at.bci);
                if is_new {
                    traps.push(at.bci);
                }
                // Interpret some more calls before recompiling, since one new path tends to lead to others.
                let activity = self.activity(method);
                activity.calls = threshold / 2;
                activity.failed_speculations += u32::from(is_new);
                self.discard(method, |_, code| code == state.code);
            }
            _ => {}
        }
    }

    /// Sets how many exit points are passed before the next forced exit. Under stress, one more each time.
    pub(super) fn reload_exit_countdown(&mut self) {
        let turn = if self.options.deopt_stress {
            self.tiers.forced_exits
        } else {
            0
        };
        self.context().exit_countdown = i64::from(self.options.deopt_eager_skip) + i64::from(turn);
    }
}

/// The shape of an exit, as the evidence records it.
fn outline(state: &Deoptimization) -> Transition {
    let innermost = state.frames.last().expect("an exit has a frame");
    let operand_slots = innermost
        .stack
        .iter()
        .map(|value| usize::from(value.kind().slots()));
    let counts = FrameCounts {
        frames: state.frames.len(),
        operand_slots: operand_slots.sum(),
        locks: state.frames.iter().filter(|it| it.lock.is_some()).count(),
        removed_objects: state.objects.len(),
    };
    Transition::new(state.tier, Some(state.reason), counts)
}

/// The bits of a value, where `objects` are the removed objects after they have been allocated.
fn bits(value: Value, objects: &[Object]) -> u64 {
    match value {
        Value::Bits(_, bits) => bits,
        Value::Removed(index) => objects[index].reference(),
    }
}
