//! Frame states: what the interpreter needs in order to take over from optimized code.
//!
//! A guard, a poll and an anchor each have a frame state. It has two parts. Its [`Shape`] says, for
//! the compiled method and for each call that is inlined at that point, the position, which locals
//! are live, the kinds of the operands, and whether the frame holds a lock. Its values are the last
//! arguments of the node, frame by frame from the outermost: locals, operands, lock.
//!
//! ```text
//! guard m0, condition,   a, b,             x, y, x
//!                        the caller,       the inlined callee,
//!                        at its invoke     at the instruction to run
//! ```
//!
//! Since the values are ordinary arguments, a pass that replaces, copies or keeps values alive does
//! so for frame states too. The node also takes the latest memory, so every store before it has
//! happened when it leaves, and none after it has.
//!
//! The innermost frame resumes by *running* the instruction at its position. So a state must be
//! taken before that instruction pops an operand or has an effect that cannot be repeated. Each
//! outer frame is in the middle of its invoke, with the arguments popped, and waits for the result.
//!
//! Dead locals are left out. The bytecode never reads them again, and listing them would keep their
//! values in registers. [`crate::ir::Graph::exit`] turns a state into the description that the
//! runtime reads.

use super::{Callers, Translator};
use crate::code::{FrameShape, Shape};
use crate::ir::{Op, StateId, Type, ValueId};
use crate::machine::Reason;
use std::sync::Arc;

impl Translator<'_, '_> {
    /// This frame, with its operands as they are now, on top of its callers.
    pub(super) fn frames(&self) -> Callers {
        let mut state = self.caller.cloned().unwrap_or_default();
        let kind = |&value: &ValueId| self.g[value].ty.kind().expect("an operand is a Java value");
        state.frames.push(FrameShape {
            position: self.position(),
            locals: self.body.locals(&self.step.live),
            stack: self.stack.iter().map(kind).collect(),
            locked: self.lock.is_some(),
        });
        let locals = self.step.live.iter().map(|variable| self.locals[variable]);
        state
            .values
            .extend(locals.chain(self.stack.iter().copied()).chain(self.lock));
        state
    }

    /// Emits a node from which the interpreter can run the current instruction. That must not have
    /// popped anything yet.
    pub(super) fn emit_with_state(
        &mut self,
        op: impl FnOnce(StateId) -> Op,
        condition: Option<ValueId>,
    ) {
        let Callers { frames, values, .. } = self.frames();
        let state = StateId::of(self.g, Arc::new(Shape { frames }));
        let args: Vec<ValueId> = [self.memory]
            .into_iter()
            .chain(condition)
            .chain(values)
            .collect();
        self.g.emit(op(state), Type::Void, &args);
    }

    /// Leaves for the interpreter unless a condition holds.
    pub(super) fn guard(&mut self, condition: ValueId, reason: Reason) {
        self.emit_with_state(|state| Op::Guard(reason, state), Some(condition));
    }
}
