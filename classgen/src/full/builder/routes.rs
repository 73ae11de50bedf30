//! The way to compiled code and back: how methods are compiled, and where a collection or a deoptimization strikes.

use super::Builder;
use crate::full::tree::{
    Class, Directive, Directives, Expr, Inlining, MethodId, Op, Purpose, Stmt, Term, Tier, Ty, Var,
    VirtualMethod,
};
use crate::number::Num;

impl Builder {
    /// Directives for a small method. Most make a real call of it, and some one between two tiers.
    pub(crate) fn directives(&self) -> Directives {
        match self.below(8) {
            0..=2 => Directives::default(),
            3 => Directives {
                inlining: Inlining::Always,
                tier: Tier::Default,
            },
            4 | 5 => Directives::NEVER_INLINED,
            6 => Directives {
                inlining: Inlining::Default,
                tier: Tier::Baseline,
            },
            _ => Directives::INTERPRETED,
        }
    }

    /// A call of a helper, which gets these directives.
    pub(crate) fn directed(&self, directives: Directives, call: Expr) -> Expr {
        if let Op::Call(id) = call.op {
            self.methods
                .borrow_mut()
                .entry(id)
                .and_modify(|it| it.signature.directives = directives);
        }
        call
    }

    /// As [`Self::helper`], with directives of any kind.
    pub(crate) fn boundary<const N: usize>(
        &self,
        result: impl Into<Ty>,
        arguments: [Expr; N],
        body: impl FnOnce([Var; N]) -> Option<Expr>,
    ) -> Expr {
        self.directed(self.directives(), self.helper(result, arguments, body))
    }

    /// Moves what `body` builds into a method that is compiled late, as are its helpers, and calls that more often.
    /// A compiler leaves out a cold branch only if its profile is that full.
    pub(crate) fn profiled(&self, body: impl FnOnce()) {
        let calls = Directive::PROFILE_FACTOR;
        if self.afford(calls) < calls {
            return body();
        }
        let first = MethodId(self.next_method.get());
        self.count_to(calls, calls, |i| {
            let arguments = [self.opaque(Num::Long), self.calls() + i];
            let call = self.helper(Ty::Void, arguments, |_| {
                body();
                self.observe_assigned();
                None
            });
            self.eval(self.directed(Directives::NEVER_INLINED, call));
        });
        for (_, method) in self.methods.borrow_mut().range_mut(first..) {
            if method.signature.purpose == Purpose::Helper
                && method.signature.directives.tier == Tier::Default
            {
                method.signature.directives.tier = Tier::Late;
            }
        }
    }

    /// Makes compiled code stop here once: at a cold branch, for a collection, or because a callee invalidates it.
    pub(crate) fn strike(&self) {
        match self.below(12) {
            0 => self.eval(self.boundary(Ty::Void, [], |[]| {
                self.push(Stmt::Collect);
                None
            })),
            1..=3 if self.invalidate().is_some() => {}
            4..=6 => self.when(self.rarely(), || self.eval(self.effect())),
            _ => self.when(self.late(), || self.eval(self.effect())),
        }
    }

    /// Calls a method that has no override, on what a callee returns. At the end of the warm-up that callee loads one.
    fn invalidate(&self) -> Option<()> {
        let parent = self.fresh_class(Class::Object)?;
        let child = self.fresh_class(parent)?;
        let method = VirtualMethod {
            owner: parent,
            parameters: Vec::new(),
            result: Ty::INT,
            directives: Directives::default(),
        };
        let selector = self.declare_method(method)?;
        self.plain_virtual_method(child, selector);
        self.plain_virtual_method(parent, selector);
        let receiver = self.helper(Ty::Object(parent), [], |[]| {
            self.when(self.calls().ends_warm_up(), || {
                self.eval(self.construct(child, 0))
            });
            Some(self.construct(parent, 0))
        });
        self.observe(self.invoke(
            selector,
            vec![self.directed(Directives::INTERPRETED, receiver)],
        ));
        Some(())
    }
}
