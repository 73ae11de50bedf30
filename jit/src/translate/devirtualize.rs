//! Finds the one target of a virtual or interface call.
//!
//! A call that trusts the class hierarchy first checks that the compiled method's epoch is unchanged. So a frame that is
//! on the stack when a class breaks the assumption leaves just before it would matter, and as only calls and class
//! initialization change the epoch, load elimination removes most of these checks.

use super::Translator;
use crate::Pass;
use crate::abi::MethodId;
use crate::ir::{Cell, Condition, Op, Type, ValueId};
use crate::linker::Dispatch;
use crate::machine::Reason;
use crate::planted;

impl Translator<'_, '_> {
    /// The receiver is not null, and the arguments are still on the stack.
    pub(super) fn devirtualize(
        &mut self,
        receiver: ValueId,
        dispatch: Dispatch,
    ) -> Option<MethodId> {
        let at = self.position();
        if let Some(class) = self.g.allocated_class(receiver) {
            return self
                .cx
                .linker
                .select(at, class)
                .filter(|_| self.cx.fire(Pass::Hierarchy));
        }
        if let Dispatch::Virtual(_) = dispatch
            && let Some(target) = self.cx.linker.unique_target(at)
            && self.cx.fire(Pass::Hierarchy)
        {
            let root = self.cx.task.method;
            self.cx.dependencies.push((at, target));
            let epoch = self.load(Cell::Epoch(root), &[]);
            let unchanged = self.g.compare_with(
                Condition::Eq,
                epoch,
                self.cx.linker.method(root).epoch.into(),
            );
            if !planted!(self.g.plant, HierarchyNeverUndone) {
                self.guard(unchanged, Reason::Invalidated);
            }
            return Some(target);
        }
        let class = self
            .cx
            .linker
            .receiver_profile(at)
            .filter(|_| !self.cx.linker.has_trapped(at))?;
        let target = self
            .cx
            .linker
            .select(at, class)
            .filter(|_| self.cx.fire(Pass::TypeProfile))?;
        let actual = self.g.emit(Op::ClassOf, Type::Int, &[receiver]);
        let as_profiled = match planted!(self.g.plant, TypeGuardAcceptsSubclasses) {
            true => self.g.emit(
                Op::Instance {
                    class,
                    null_passes: false,
                },
                Type::Int,
                &[receiver],
            ),
            false => self.g.compare_with(Condition::Eq, actual, class.0.into()),
        };
        self.guard(as_profiled, Reason::TypeProfile);
        Some(target)
    }
}
