//! Inlining. The callee is translated in place, with its callers' frames under its own in every frame state.

use super::paths::Path;
use super::{Callers, Translator};
use crate::Pass;
use crate::abi::MethodId;
use crate::decision::words;
use crate::ir::{Op, Type, ValueId};
use crate::linker::{Lock, MethodInfo};
use crate::planted;

/// In instructions: a callee that is always worth it, one that is if it is hot, and the most that the control plane allows.
const SMALL: usize = 30;
const HOT: usize = 120;
const HUGE: usize = 400;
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
        let callers = Callers {
            catches: if planted!(self.g.plant, InlineForgetsOuterHandlers) {
                !self.block.handlers.is_empty()
            } else {
                self.catches()
            },
            ..self.frames()
        };
        self.g.emit(Op::Fuel(1), Type::Void, &[]);
        let mut callee =
            Translator::new(self.g, self.cx, target, &info, Some(&callers), self.memory);
        let start = callee.enter_from_call(arguments);
        let outcome = callee.run(start);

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
        let Some(size) = info.body.as_ref().map(|body| body.instructions.len()) else {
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
        let wanted = size <= if info.profiled { HOT } else { SMALL } && !is_cold;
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
