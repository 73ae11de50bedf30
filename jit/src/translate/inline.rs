//! Inlining. The callee is translated in place, with its callers' frames under its own in every frame state.

use super::paths::Path;
use super::{Callers, Translator};
use crate::Pass;
use crate::abi::MethodId;
use crate::ir::{Op, Type, ValueId};
use crate::linker::MethodInfo;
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
        let possible =
            info.inlinable && size <= HUGE && outer.len() < MAX_DEPTH && copies < MAX_COPIES;
        let wanted = size <= if info.profiled { HOT } else { SMALL } && !self.g[self.g.cursor].cold;
        possible && self.g.nodes.len() < MAX_NODES && self.cx.decide(wanted)
    }
}
