//! Deoptimization: turns what a compiled frame knew into interpreter frames, and learns from why it left.

use crate::heap::Object;
use crate::metadata::{Handle, Method};
use crate::runtime::{Flow, InterpreterFrame, Runtime};
use crate::{Ending, Transition};
use jitfuzz_classfile::Kind;
use jitfuzz_jit::{Deoptimization, FrameImage, Reason, Storage, Tier, Value, planted};

impl Runtime {
    /// Opens the frames on top of the stack. The innermost is ready to go on.
    pub fn rebuild(&mut self, mut state: Box<Deoptimization>) -> Flow {
        self.record_exit(&state);
        self.learn(&state);
        if self.options.deopt_verify {
            self.check(&mut state).map_err(|problem| {
                let method = self.metadata.method(state.method()).reference();
                self.halt(Ending::CheckFailed(format!(
                    "a frame rebuilt from {:?} code of {method}: {problem}",
                    state.tier
                )))
            })?;
        }
        if planted!(self.options.compile.plant, DeoptSwapsStackTop)
            && let Some(FrameImage { stack, .. }) = state.frames.last_mut()
            && let [.., below, top] = &mut stack[..]
            && below.kind() == top.kind()
        {
            std::mem::swap(below, top);
        }
        let collections = self.heap.collections();
        let objects = self.restore_objects(&mut state)?;
        let transition = Transition {
            restored_lock: objects.iter().any(|object| object.monitor() != 0),
            collected: self.heap.collections() != collections,
            ..outline(&state)
        };
        self.record_transition(self.metadata.method(state.method()), transition);
        for (depth, image) in state.frames.iter().enumerate() {
            let method = self.metadata.method(image.position.method);
            let frame = InterpreterFrame {
                method,
                base: self.stack.top as u32,
                bci: image.position.bci,
                rebuilt: true,
            };
            self.stack.open(frame);
            let locals = image
                .locals
                .iter()
                .map(|&(slot, value)| (frame.local(slot), value));
            for (slot, value) in locals.chain(image.lock.map(|lock| (frame.lock(), lock))) {
                self.stack.write(slot, value.kind(), bits(value, &objects));
            }
            if planted!(self.options.compile.plant, RebuildLosesInlinedLock)
                & (depth > 0)
                & matches!(image.lock, Some(Value::Removed(_)))
            {
                self.stack.write(frame.lock(), Kind::Ref, 0);
            }
            image
                .stack
                .iter()
                .for_each(|&value| self.stack.push(value.kind(), bits(value, &objects)));
        }
        Ok(())
    }

    /// Allocates the objects that the optimizer removed, with the locks that are held on them.
    fn restore_objects(&mut self, state: &mut Deoptimization) -> Flow<Vec<Object>> {
        if state.objects.is_empty() {
            return Ok(Vec::new());
        }
        let shapes = state
            .objects
            .iter()
            .map(|it| (self.metadata.class(it.class), it.length.unwrap_or(0) as u32));
        let shapes: Vec<_> = shapes.collect();
        let mut unrooted = Vec::new();
        if planted!(self.options.compile.plant, RebuildForgetsFieldRoots) {
            unrooted = std::mem::take(&mut state.objects);
        }
        // The state's references wait on the stack, where the collector sees them.
        let first = self.stack.top;
        state.visit_roots(|root| self.stack.push(Kind::Ref, *root));
        self.overdraw(
            shapes
                .iter()
                .map(|(class, length)| class.layout.size(*length))
                .sum(),
        )?;
        self.stack.top = first;
        let mut moved = self.stack.slots()[first..].iter();
        state.visit_roots(|root| *root = *moved.next().expect("it was pushed"));
        if planted!(self.options.compile.plant, RebuildForgetsFieldRoots) {
            state.objects = unrooted;
        }

        let objects: Vec<_> = shapes
            .into_iter()
            .map(|(class, length)| self.take(class, length))
            .collect();
        for (object, image) in objects.iter().zip(&state.objects) {
            image.fields.iter().for_each(|&(offset, storage, value)| {
                object.set_bits(offset, storage, bits(value, &objects))
            });
            if planted!(self.options.compile.plant, RebuildTruncatesWideField) {
                for (index, &(offset, storage, value)) in image.fields.iter().enumerate() {
                    let is_wide = (storage == Storage::Long) | (storage == Storage::Double);
                    if is_wide & (index > 0) & (state.frames.len() > 1) {
                        object.set_bits(
                            offset,
                            storage,
                            bits(value, &objects) & u64::from(u32::MAX),
                        );
                    }
                }
            }
        }
        self.run.evidence.rebuilt_objects += objects.len() as u64;
        Ok(objects)
    }

    fn check(&mut self, state: &mut Deoptimization) -> Result<(), String> {
        for (index, image) in state.frames.iter().enumerate() {
            let body = self
                .body(self.metadata.method(image.position.method))
                .ok_or("a frame has no bytecode")?;
            body.check_frame(image, index + 1 == state.frames.len())?;
        }
        let mut are_objects = true;
        state.visit_roots(|&mut root| {
            are_objects &= self.heap.contains(self.metadata.machine.context(), root)
                && Object::at(root)
                    .is_some_and(|object| self.metadata.find_class(object.class()).is_some());
        });
        if are_objects {
            Ok(())
        } else {
            Err("it holds a reference that is no object's".into())
        }
    }

    pub(super) fn record_transition(&mut self, method: Handle<Method>, transition: Transition) {
        if self.run.transitions.insert((method.id, transition)) {
            let evidence = &mut self.run.evidence;
            evidence.transitions.insert(transition);
            evidence
                .transitions_by_method
                .push((method.reference(), transition));
        }
    }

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
        let (threshold, osr_backedge) = (self.options.threshold, self.options.osr_backedge);
        self.activity(method).loop_trips = 0;
        match state.reason {
            Reason::Forced => {
                self.tiers.forced_exits = self.tiers.forced_exits.saturating_add(1);
                self.reload_exit_countdown();
            }
            Reason::TierUp => {
                let activity = self.activity(method);
                (activity.calls, activity.loop_trips) = (threshold, osr_backedge);
                if !std::mem::replace(&mut activity.is_hot, true) {
                    self.discard(method, |runtime, code| {
                        runtime.metadata.machine.code(code).tier == Tier::Baseline
                    });
                }
                // Its other baseline frames follow at their next loop header, unless they could not come back.
                self.context().methods[method.id.index()].budget =
                    if self.options.osr { 0 } else { i32::MAX };
            }
            reason if reason.is_failed_speculation() => {
                let at = self
                    .metadata
                    .site(state.frames.last().expect("an exit has a frame").position);
                let traps = &mut self.activity(at.method).traps;
                let is_new = !traps.contains(&at.bci);
                traps.extend(is_new.then_some(at.bci));
                // The interpreter gets some more calls, since one new path tends to lead to others.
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

fn outline(state: &Deoptimization) -> Transition {
    let operands = state
        .frames
        .last()
        .into_iter()
        .flat_map(|it| &it.stack)
        .map(|it| usize::from(it.kind().slots()));
    let locks = state.frames.iter().filter(|it| it.lock.is_some()).count();
    let counts = [
        state.frames.len(),
        operands.sum(),
        locks,
        state.objects.len(),
    ];
    Transition::new(state.tier, Some(state.reason), counts)
}

fn bits(value: Value, objects: &[Object]) -> u64 {
    match value {
        Value::Bits(_, bits) => bits,
        Value::Removed(index) => objects[index].reference(),
    }
}
