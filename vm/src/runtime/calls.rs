//! Starts and ends calls, whichever tier makes them and whichever runs them.

use super::{Abrupt, Flow, InterpreterFrame, Runtime};
use crate::heap::Object;
use crate::interpreter;
use crate::metadata::{Handle, InitState, Linkage, Method};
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
    /// Starts a call. A static method's class must be initialized.
    ///
    /// # Safety
    /// The top of the stack must hold arguments of the method's types, with a receiver that is not null.
    pub unsafe fn call(&mut self, method: Handle<Method>) -> Flow<Next> {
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
        // Initialization verifies a class. But `invokespecial` can call an interface's method on an object that does
        // not implement the interface, and then nothing has initialized it.
        if method.class.state.get() == InitState::Waiting {
            self.verify(method.class)
                .map_err(|error| self.linkage_error(error))?;
        }
        if method.code().is_none() {
            // SAFETY: the frame's locals are the caller's arguments.
            return unsafe { self.call_native(frame) };
        }
        if let Some(code) = self.code_for_call(method)? {
            let mut words: SmallVec<[u64; 8]> = method
                .arguments
                .iter()
                .rev()
                .map(|&it| self.stack.pop(it))
                .collect();
            words.reverse();
            // SAFETY: the code is the method's entry, and the words are its arguments.
            return unsafe { self.run_compiled(code, method, &words) };
        }
        self.burn(1)?;
        let lock = match (method.is_synchronized(), method.is_static()) {
            (false, _) => None,
            // SAFETY: the first argument is the receiver.
            (true, false) => unsafe { Object::at(self.stack.read(base, Kind::Ref)) },
            // SAFETY: a mirror is a class constant.
            (true, true) => Some(unsafe { self.constant_object(method.class.mirror) }?),
        };
        self.stack.open(frame);
        if let Some(lock) = lock {
            // SAFETY: nothing has collected since the lock was fetched.
            unsafe { lock.add_to_monitor(1) };
            self.stack.write(frame.lock(), Kind::Ref, lock.reference());
        }
        Ok(Next::Frame)
    }

    /// # Safety
    /// The locals of the frame must be arguments of its method.
    unsafe fn call_native(&mut self, frame: InterpreterFrame) -> Flow<Next> {
        let Some(native) = frame.method.native else {
            return Err(self.linkage_error(Linkage::UnsatisfiedLink.with(frame.method.signature())));
        };
        self.burn(1)?;
        self.stack.frames.push(frame);
        // SAFETY: the function implements the frame's method, and the frame holds that method's arguments.
        let result = unsafe { native(self, frame) };
        self.stack.close();
        Ok(self.returned(frame.method, result?))
    }

    /// Calls installed code of `method`, or enters it by OSR, with the words that it takes.
    ///
    /// # Safety
    /// `code` must be code of `method` from this run, and `words` must be its arguments or, for OSR, its frame.
    pub unsafe fn run_compiled(
        &mut self,
        code: CodeId,
        method: Handle<Method>,
        words: &[u64],
    ) -> Flow<Next> {
        self.heap
            .enter_compiled_code(self.metadata.machine.context_mut());
        self.run.activation_floors.push(self.stack.frames.len());
        // SAFETY: the caller vouches for the words, only verified code is compiled, and the context mirrors the
        // metadata.
        let completion =
            self.with_headroom(|runtime| unsafe { jitfuzz_jit::call(runtime, code, words) });
        self.run.activation_floors.pop();
        match completion {
            // SAFETY: the code has just left, and nothing has collected since.
            Completion::Deoptimized(state) => unsafe { self.rebuild(state) }.map(|()| Next::Frame),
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
    ///
    /// # Safety
    /// `result` must be of the result type of that frame's method.
    pub unsafe fn leave(&mut self, result: u64) -> Next {
        let method = self.stack.frame().method;
        self.unlock_and_close();
        self.returned(method, result)
    }

    pub(super) fn unlock_and_close(&mut self) {
        let slot = self.stack.frame().lock();
        // SAFETY: the lock slot of an interpreted frame is a root that holds null or the locked object.
        unsafe {
            if let Some(lock) = Object::at(self.stack.read(slot, Kind::Ref)) {
                lock.add_to_monitor(-1);
            }
        }
        self.stack.close();
    }

    /// Calls a method, and waits for its result.
    ///
    /// # Safety
    /// `words` must hold one value of the right type for each argument, with a receiver that is not null.
    pub unsafe fn invoke(&mut self, method: Handle<Method>, words: &[u64]) -> Flow<u64> {
        if self.native_stack_is_spent() {
            return Err(self.throw(FailedCheck::StackOverflow));
        }
        // SAFETY: the arguments are pushed just before the call, and `call` opens the frame of `method`.
        unsafe {
            self.complete(method, |runtime| {
                for (&kind, &word) in method.arguments.iter().zip(words) {
                    runtime.stack.push(kind, word);
                }
                runtime.call(method)
            })
        }
    }

    /// Interprets the frames that `start` opens, and returns the outermost one's result. The stack ends as it began.
    ///
    /// # Safety
    /// The frames must be well-typed frames of verified code, and the outermost must be one of `method`.
    pub unsafe fn complete(
        &mut self,
        method: Handle<Method>,
        start: impl FnOnce(&mut Self) -> Flow<Next>,
    ) -> Flow<u64> {
        let floor = self.stack.frames.len();
        let top = self.stack.top;
        let next = start(self);
        // SAFETY: the frames above the floor are those that `start` opened.
        let ended = unsafe { interpreter::run(self, floor, next) };
        self.stack.frames.truncate(floor);
        self.stack.top = top;
        ended?;
        Ok(method
            .result
            .map_or(0, |storage| self.stack.read(top, storage.kind())))
    }
}
