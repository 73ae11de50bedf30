//! Inlining of calls that have one known target.
//!
//! A second [`Translator`] translates the callee into the same graph, with the arguments as its
//! first locals. Its returns merge, and the caller goes on from there with the result on its stack:
//!
//! ```text
//! int twice(int x) { return x + x; }
//! y = twice(a) + 1                     =>    y = (a + a) + 1
//! ```
//!
//! The caller has already initialized the callee's class and checked the receiver for null. All
//! else that a real call does must still be seen to happen:
//!
//! - The callee gets the [`Callers`](super::Callers), the frames under its own. They go into each
//!   of its frame states, so a failed guard rebuilds one interpreter frame for each inlined call.
//!   They also give stack traces their positions.
//! - An exception that leaves the callee is raised again at the invoke, with the caller's locals.
//!   If any frame below has a handler there or holds a lock, the callee may not simply unwind the
//!   compiled frame, which `Callers::catches` tells it.
//! - A synchronized callee locks on entry, and unlocks on each return and each throw.
//! - The call still costs its unit of fuel.
//!
//! By default a callee is inlined if it is small, or somewhat larger and has a profile, and the
//! call is not on a cold path. The control plane may overrule that, but not the limits on depth,
//! recursion and the graph's size, which make translation end.

use super::Translator;
use super::paths::Path;
use crate::Pass;
use crate::abi::MethodId;
use crate::decision::words;
use crate::ir::{Op, Type, ValueId};
use crate::linker::{Lock, MethodInfo};
use crate::planted;

/// The largest callee, in instructions, that is inlined without a profile.
const SMALL: usize = 30;
/// The largest that is inlined if it has a profile.
const HOT: usize = 120;
/// The largest that the control plane may ask for.
const HUGE: usize = 400;
/// How many inlined frames may be on top of the compiled method's.
const MAX_DEPTH: usize = 6;
/// How many copies of one method may be in a chain of frames.
const MAX_COPIES: usize = 3;
/// Inlining stops at a graph of this many nodes.
const MAX_NODES: usize = 2000;

impl Translator<'_, '_> {
    /// Returns whether it has translated the call, whose arguments have been popped.
    pub(super) fn inline(&mut self, target: MethodId, arguments: &[ValueId]) -> bool {
        let info = self.cx.linker.method(target);
        if !self.cx.allows(Pass::Inline) || !self.is_worth_inlining(target, &info) {
            return false;
        }
        self.cx.fire(Pass::Inline);
        self.note_inlining(&info);
        let mut callers = self.frames();
        callers.catches = self.catches();
        if planted!(self.g.plant, InlineForgetsOuterHandlers) {
            callers.catches = !self.block.handlers.is_empty();
        }
        self.g.emit(Op::Fuel(1), Type::Void, &[]);
        let mut callee =
            Translator::new(self.g, self.cx, target, &info, Some(&callers), self.memory);
        let start = callee.enter_from_call(arguments);
        let outcome = callee.run(start);

        // The callee's paths hold its own locals and operands, so this frame's are put back.
        let Path { locals, stack, .. } = self.suspend();
        self.raised
            .extend(outcome.thrown.into_iter().map(|path| Path {
                locals: locals.clone(),
                ..path
            }));
        self.merge(outcome.returned, std::iter::empty());
        self.locals = locals;
        self.stack.insert_from_slice(0, &stack);
        true
    }

    fn note_inlining(&mut self, callee: &MethodInfo) {
        let Some(body) = &callee.body else { return };
        let depth = words::count(self.caller.map_or(0, |caller| caller.frames.len()) + 1);
        let lock = match callee.lock {
            Lock::None => "",
            Lock::Receiver => "locks-receiver",
            Lock::Class(_) => "locks-class",
        };
        let handlers = body.blocks.iter().any(|block| !block.handlers.is_empty());
        let handlers = words::flag(handlers, "has-handlers");
        let covered = words::flag(self.catches(), "under-handlers");
        self.cx
            .note(Pass::Inline, "depth", &[depth, lock, handlers, covered]);
        let result = body.result.map_or("void", words::storage);
        let operands = words::flag(!self.stack.is_empty(), "over-operands");
        let has_loop = words::flag(body.has_loop(), "has-loop");
        self.cx
            .note(Pass::Inline, "callee", &[result, has_loop, operands]);
    }

    fn is_worth_inlining(&mut self, target: MethodId, info: &MethodInfo) -> bool {
        let body = info
            .body
            .as_deref()
            .filter(|body| !super::has_too_many_handlers(body));
        let Some(size) = body.map(|body| body.instructions.len()) else {
            return false;
        };
        let outer = self.caller.map_or(&[][..], |caller| &caller.frames);
        let copies = outer
            .iter()
            .map(|frame| frame.position.method)
            .chain([self.method])
            .filter(|&it| it == target)
            .count();
        let is_cold = self.g[self.g.cursor].cold;
        let limit = if info.profiled { HOT } else { SMALL };
        let wanted = size <= limit && !is_cold;
        let reason = if !info.inlinable {
            "not-inlinable"
        } else if outer.len() >= MAX_DEPTH {
            "too-deep"
        } else if copies >= MAX_COPIES {
            "recursive"
        } else if size > HUGE || self.g.nodes.len() >= MAX_NODES {
            "too-large"
        } else if self.cx.decide(wanted) {
            return true;
        } else if is_cold {
            "cold"
        } else {
            "no-gain"
        };
        self.cx.refuse(Pass::Inline, reason);
        false
    }
}
