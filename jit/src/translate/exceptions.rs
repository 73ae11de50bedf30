//! Safepoints, run-time checks, and the search for a handler.
//!
//! Where no frame has a handler or a lock, an exception unwinds the compiled frame from the node
//! that throws it. Elsewhere it is a value, and finding its handler is ordinary control flow.

use super::paths::Path;
use super::{Callers, Translator};
use crate::bitset::BitSet;
use crate::code::{Check, Service};
use crate::ir::{Args, Condition, Op, Type, ValueId, Work};
use crate::planted;
use smallvec::smallvec;

impl Translator<'_, '_> {
    /// Whether an exception from the current instruction needs code of this compilation.
    pub(super) fn catches(&self) -> bool {
        if planted!(self.g.plant, LockKeptAfterThrow) {
            return !self.block.handlers.is_empty()
                || self.caller.is_some_and(|caller| caller.catches);
        }
        !self.block.handlers.is_empty()
            || self.lock.is_some()
            || self.caller.is_some_and(|caller| caller.catches)
    }

    fn runtime(&mut self, work: Work, operands: &[ValueId], catches: bool) {
        let origin = self.origin();
        let args: Args = [self.memory].iter().chain(operands).copied().collect();
        self.memory = self.g.emit(
            Op::Runtime {
                work,
                origin,
                catches,
            },
            Type::Memory,
            &args,
        );
    }

    /// Emits a safepoint, and goes on where it has not thrown.
    pub(super) fn safepoint(
        &mut self,
        work: Work,
        operands: &[ValueId],
        result: Option<Type>,
    ) -> Option<ValueId> {
        let catches = self.catches();
        self.runtime(work, operands, catches);
        let result = result.map(|ty| self.g.emit(Op::Result, ty, &[self.memory]));
        if catches {
            let exception = self.g.emit(Op::Pending, Type::Ref, &[self.memory]);
            let none = self.g.compare_with(Condition::Eq, exception, 0);
            let path = self.fork(none);
            self.g[path.block].cold = true;
            self.raised.push(Path {
                stack: smallvec![exception],
                ..path
            });
        }
        result
    }

    /// Ends the current path by throwing a reference that is not null.
    pub(super) fn throw(&mut self, exception: ValueId) {
        let path = self.suspend();
        self.raised.push(Path {
            stack: smallvec![exception],
            ..path
        });
    }

    /// Ends the current path with a service that always throws.
    pub(super) fn raise(&mut self, service: Service, operands: &[ValueId]) {
        self.runtime(Work::Service(service), operands, true);
        let exception = self.g.emit(Op::Pending, Type::Ref, &[self.memory]);
        self.throw(exception);
    }

    /// Goes on where a condition holds. Elsewhere the service throws.
    pub(super) fn require(&mut self, condition: ValueId, service: Service, operands: &[ValueId]) {
        if self.catches() {
            let failed = self.fork(condition);
            self.g[failed.block].cold = true;
            let passed = self.suspend();
            self.resume(failed);
            self.raise(service, operands);
            self.resume(passed);
        } else {
            let origin = self.origin();
            let args: Args = [self.memory, condition]
                .iter()
                .chain(operands)
                .copied()
                .collect();
            self.g.emit(Op::Check(service, origin), Type::Void, &args);
        }
    }

    pub(super) fn check(&mut self, condition: ValueId, check: Check, operands: &[ValueId]) {
        self.require(condition, Service::Throw(check), operands);
    }

    pub(super) fn check_not_null(&mut self, object: ValueId) {
        let not_null = self.g.compare_with(Condition::Ne, object, 0);
        self.check(not_null, Check::Null, &[]);
    }

    /// Sends what the current block throws to its handlers, or out of the method.
    pub(super) fn dispatch_raised(&mut self) {
        if self.raised.is_empty() {
            return;
        }
        let mut live = BitSet::new(self.body.variables.len());
        for handler in &self.block.handlers {
            live.union(self.body.block(handler.block).live());
        }
        let raised = std::mem::take(&mut self.raised);
        self.merge(raised, live.iter());
        for handler in &self.block.handlers {
            if planted!(self.g.plant, InlineSkipsFinally) {
                const NONE: &Callers = &Callers {
                    frames: Vec::new(),
                    values: Vec::new(),
                    catches: false,
                };
                let callers = self.caller.unwrap_or(NONE);
                let is_locked = callers
                    .frames
                    .iter()
                    .fold(false, |locked, it| locked | it.locked);
                if handler.catches_all & is_locked & (callers.frames.len() > 1) {
                    break;
                }
            }
            let mut uncaught = None;
            if !handler.catches_all {
                let Some(class) = self.cx.linker.catch_type(self.method, handler.row) else {
                    continue;
                };
                let caught = self.g.emit(
                    Op::Instance {
                        class,
                        null_passes: false,
                    },
                    Type::Int,
                    &[self.stack[0]],
                );
                uncaught = Some(self.fork(caught));
            }
            if self.body.block(handler.block).bci <= self.block.bci {
                self.g.emit(Op::Fuel(1), Type::Void, &[]);
            }
            self.go_to(handler.block);
            let Some(uncaught) = uncaught else { return };
            self.resume(uncaught);
        }
        let path = self.unlock();
        self.outcome.thrown.push(path);
    }

    /// Releases the method's lock, and takes the current path.
    pub(super) fn unlock(&mut self) -> Path {
        if let Some(lock) = self.lock {
            self.count_monitor(lock, -1);
        }
        self.suspend()
    }
}
