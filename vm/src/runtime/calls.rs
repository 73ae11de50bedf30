//! Starts and ends calls, whichever tier makes them and whichever runs them.

use super::{Abrupt, Flow, InterpreterFrame, Runtime};
use crate::heap::Object;
use crate::interpreter;
use crate::metadata::{Handle, Linkage, Method};
use jitfuzz_classfile::{Bci, Kind};
use jitfuzz_jit::{CodeId, Completion, FailedCheck};
use smallvec::SmallVec;

/// Where an interpreter goes on after the runtime has had control.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Next {
    /// In the innermost frame, at its `bci`.
    Frame,
    /// A method is over, and its result is in the place of its arguments. Its caller is still at the invoke.
    Returned,
}

impl Runtime {
    /// Starts a call whose arguments are on top of the stack. A static method's class must be initialized.
    pub fn call(&mut self, method: Handle<Method>) -> Flow<Next> {
        let base = self.stack.top - method.argument_slots as usize;
        if !self.stack.has_room(&method, base) {
            return Err(self.throw(FailedCheck::StackOverflow));
        }
        let frame = InterpreterFrame {
            method,
            base: base as u32,
            bci: Bci(0),
            rebuilt: false,
        };
        if method.code().is_none() {
            return self.call_native(frame);
        }
        if let Some(code) = self.code_for_call(method)? {
            let mut words: SmallVec<[u64; 8]> = method
                .arguments
                .iter()
                .rev()
                .map(|&it| self.stack.pop(it))
                .collect();
            words.reverse();
            return self.run_compiled(code, method, &words);
        }
        self.burn(1)?;
        let lock = match (method.is_synchronized(), method.is_static()) {
            (false, _) => None,
            (true, false) => Object::at(self.stack.read(base, Kind::Ref)),
            (true, true) => Some(self.constant_object(method.class.mirror)?),
        };
        self.stack.open(frame);
        if let Some(lock) = lock {
            lock.add_to_monitor(1);
            self.stack.write(frame.lock(), Kind::Ref, lock.reference());
        }
        Ok(Next::Frame)
    }

    fn call_native(&mut self, frame: InterpreterFrame) -> Flow<Next> {
        let Some(native) = frame.method.native else {
            return Err(self.linkage_error(Linkage::UnsatisfiedLink.with(frame.method.signature())));
        };
        self.burn(1)?;
        self.stack.frames.push(frame);
        let result = native(self, frame);
        self.stack.close();
        Ok(self.returned(frame.method, result?))
    }

    /// Calls installed code of `method`, or enters it by OSR, with the words that it takes.
    pub fn run_compiled(
        &mut self,
        code: CodeId,
        method: Handle<Method>,
        words: &[u64],
    ) -> Flow<Next> {
        self.heap
            .enter_compiled_code(self.metadata.machine.context_mut());
        self.run.activation_floors.push(self.stack.frames.len());
        // SAFETY: the words come from a frame or a call of verified code, and the context mirrors the metadata.
        let completion =
            self.with_headroom(|runtime| unsafe { jitfuzz_jit::call(runtime, code, words) });
        self.run.activation_floors.pop();
        match completion {
            Completion::Deoptimized(state) => self.rebuild(state).map(|()| Next::Frame),
            Completion::Returned(_) if self.context().exception != 0 || self.context().halted => {
                Err(Abrupt)
            }
            Completion::Returned(bits) => Ok(self.returned(method, bits)),
        }
    }

    fn returned(&mut self, method: Handle<Method>, result: u64) -> Next {
        if let Some(storage) = method.result {
            self.stack.push(storage.kind(), result);
        }
        Next::Returned
    }

    /// Ends the innermost frame's call with a result, which a `void` method ignores.
    pub fn leave(&mut self, result: u64) -> Next {
        let method = self.stack.frame().method;
        self.unlock_and_close();
        self.returned(method, result)
    }

    pub(super) fn unlock_and_close(&mut self) {
        let slot = self.stack.frame().lock();
        if let Some(lock) = Object::at(self.stack.read(slot, Kind::Ref)) {
            lock.add_to_monitor(-1);
        }
        self.stack.close();
    }

    /// Calls a method with a word for each argument, and waits for its result.
    pub fn invoke(&mut self, method: Handle<Method>, words: &[u64]) -> Flow<u64> {
        if self.native_stack_is_spent() {
            return Err(self.throw(FailedCheck::StackOverflow));
        }
        self.complete(method, |runtime| {
            method
                .arguments
                .iter()
                .zip(words)
                .for_each(|(&kind, &word)| runtime.stack.push(kind, word));
            runtime.call(method)
        })
    }

    /// Interprets the frames that `start` opens, of which `method`'s is the outermost. The stack ends as it began.
    pub fn complete(
        &mut self,
        method: Handle<Method>,
        start: impl FnOnce(&mut Self) -> Flow<Next>,
    ) -> Flow<u64> {
        let (floor, top) = (self.stack.frames.len(), self.stack.top);
        let next = start(self);
        let ended = interpreter::run(self, floor, next);
        self.stack.frames.truncate(floor);
        self.stack.top = top;
        ended.map(|()| {
            method
                .result
                .map_or(0, |storage| self.stack.read(top, storage.kind()))
        })
    }
}
