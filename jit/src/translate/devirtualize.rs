//! Devirtualization: finds the one target of a virtual or interface call, which can then be called
//! directly or inlined. There are three ways, tried in this order.
//!
//! 1. The receiver was allocated in this graph, so its class is known and no guard is needed.
//! 2. The class hierarchy has only one implementation so far. This is for virtual calls only.
//! 3. The profile has seen only one receiver class.
//!
//! ```text
//! r.f()   =>   guard epoch == the epoch at compile time; A.f(r)       (2)
//! r.f()   =>   guard class of r == A; A.f(r)                          (3)
//! ```
//!
//! The first two count as the pass `hierarchy`, and the third as `type-profile`. In each case the
//! receiver has been checked for null, and the arguments are still on the stack, so after a failed
//! guard the interpreter makes the call itself.
//!
//! A class that is initialized later may break the second assumption. The code therefore lists it
//! as a dependency, and the VM then discards the code and changes the compiled method's *epoch*. A
//! frame that is already on the stack runs on, and leaves at its next guard on the epoch, just
//! before the assumption would matter. Only calls and class initialization can change the epoch, so
//! load elimination and value numbering remove most of these guards.
//!
//! The third guard tests for the exact class, because a subclass may override the method. Once a
//! speculation has failed at a call, the profile is not used there again.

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
            if planted!(self.g.plant, HierarchyNeverUndone) {
                return Some(target);
            }
            self.guard(unchanged, Reason::Invalidated);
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
        if planted!(self.g.plant, TypeGuardAcceptsSubclasses) {
            let test = Op::Instance {
                class,
                null_passes: false,
            };
            let is_instance = self.g.emit(test, Type::Int, &[receiver]);
            self.guard(is_instance, Reason::TypeProfile);
            return Some(target);
        }
        let as_profiled = self.g.compare_with(Condition::Eq, actual, class.0.into());
        self.guard(as_profiled, Reason::TypeProfile);
        Some(target)
    }
}
