//! Branches, jumps, switches, handlers and locks.

use super::Builder;
use crate::full::tree::library::{GET_CLASS, GET_NAME, HASH_CODE};
use crate::full::tree::{Arm, Block, Class, Expr, Stmt, Switch, Term, Ty, Var};
use crate::number::Num;

/// What a throw costs, in statements. Most of it is the stack trace.
const THROW_COST: i32 = 16;

impl Builder {
    pub(crate) fn when(&self, test: Expr, body: impl FnOnce()) {
        self.either(test, body, || ());
    }

    pub(crate) fn either(&self, test: Expr, yes: impl FnOnce(), no: impl FnOnce()) {
        self.push(Stmt::If(test, self.block(yes), self.block(no)));
    }

    /// Leaves or continues one of the open loops if a test holds, or returns. It does nothing where no jump may go.
    pub(crate) fn leave_if(&self, test: Expr) {
        let choice = self.below(8);
        let jump = {
            let current = self.current.borrow();
            match (choice, current.loops.first(), current.loops.last()) {
                (0..=2, _, Some(&innermost)) => Some(Stmt::Break(innermost)),
                (3, Some(&outermost), _) => Some(Stmt::Break(outermost)),
                (4 | 5, _, Some(&innermost)) => Some(Stmt::Continue(innermost)),
                (6, Some(&outermost), _) => Some(Stmt::Continue(outermost)),
                _ if current.may_return => Some(Stmt::Return(current.hash.map(Expr::from))),
                (_, _, inner) => inner.copied().map(Stmt::Break),
            }
        };
        if let Some(jump) = jump {
            self.when(test, || self.push(jump));
        }
    }

    /// A block that no jump leaves.
    pub(crate) fn sealed(&self, body: impl FnOnce()) -> Block {
        let (loops, may_return) = {
            let mut current = self.current.borrow_mut();
            (
                std::mem::take(&mut current.loops),
                std::mem::take(&mut current.may_return),
            )
        };
        let block = self.block(body);
        let mut current = self.current.borrow_mut();
        (current.loops, current.may_return) = (loops, may_return);
        block
    }

    /// A switch of a few arms. `arm` builds each, by its position, and then the default.
    pub(crate) fn switch(&self, is_table: bool, mut arm: impl FnMut(usize)) {
        let first = self.pick(&[0, 1, -2, i32::MIN, i32::MAX - 7, 100]);
        let gap = self.pick(&[1, 1, 2]);
        let count = self.between(2, 4);
        let selector = self.opaque(Num::Int) & self.pick(&[3, 7, 1]);
        let scale = if is_table {
            1
        } else {
            self.pick(&[1, 1000, -(1 << 28)])
        };
        let selector = if scale == 1 {
            selector
        } else {
            selector * scale
        };
        let selector = if first == 0 {
            selector
        } else {
            selector + first
        };
        let arms = (0..count).map(|index| Arm {
            key: first.wrapping_add(index * gap * scale),
            falls_through: self.one_in(4),
            body: self.block(|| arm(index as usize)),
        });
        let arms: Vec<_> = arms.collect();
        self.end_switch(selector, arms, is_table, arm);
    }

    /// A switch with an arm for each key. `arm` builds each, by its position, and then the default.
    pub(crate) fn cases(&self, selector: Expr, keys: &[i32], mut arm: impl FnMut(usize)) {
        let case = |(index, &key)| Arm {
            key,
            falls_through: false,
            body: self.block(|| arm(index)),
        };
        let arms = keys.iter().enumerate().map(case).collect();
        self.end_switch(selector, arms, true, arm);
    }

    fn end_switch(
        &self,
        selector: Expr,
        arms: Vec<Arm>,
        is_table: bool,
        mut arm: impl FnMut(usize),
    ) {
        let default = self.block(|| arm(arms.len()));
        let switch = Switch {
            selector,
            arms,
            default,
            is_table,
        };
        self.push(Stmt::Switch(switch.into()));
    }

    /// `try`, with a handler of every unchecked exception, and sometimes one of a single class before it.
    pub(crate) fn attempt(&self, body: impl FnOnce()) {
        let first = self.one_in(3).then(|| self.exception_class());
        self.catch(
            self.block(body),
            first.into_iter().chain([Class::RuntimeException]),
        );
    }

    pub(crate) fn exception_class(&self) -> Class {
        use Class::*;
        self.pick(&[
            ArithmeticException,
            IndexOutOfBoundsException,
            NullPointerException,
            CastException,
            X,
        ])
    }

    /// `try`, with handlers that observe the exception's class and the variables.
    pub(crate) fn catch(&self, body: Block, classes: impl IntoIterator<Item = Class>) {
        let handler = |class| {
            let exception = self.fresh(Ty::Object(class), true);
            self.facts.borrow_mut().declare_whole(exception);
            (exception, self.block(|| self.observe_catch(exception)))
        };
        self.charge(THROW_COST);
        self.push(Stmt::Try(body, classes.into_iter().map(handler).collect()));
    }

    fn observe_catch(&self, exception: Var) {
        self.observe(
            [&GET_CLASS, &GET_NAME, &HASH_CODE]
                .into_iter()
                .fold(exception.into(), |it, get| get.of([it])),
        );
        // The rest are observed when their method ends, with whatever the failed statement left in them.
        if let Some(var) = self.pick_visible(|var| !var.is_final && var.ty.num().is_some()) {
            self.observe(var);
        }
    }

    /// Pushes what one record made, under a handler if `must_catch` and it may throw.
    pub(crate) fn contain(&self, must_catch: bool, body: impl FnOnce()) {
        let block = self.block(body);
        let may_throw = || block.iter().any(|stmt| self.facts.borrow().may_throw(stmt));
        if must_catch && may_throw() && self.affords_throws() {
            self.catch(block, [Class::RuntimeException]);
        } else {
            self.current.borrow_mut().block.extend(block);
        }
    }

    /// Whether a handler here may catch on every trip of the loops around it, and if so counts that.
    /// Without one, an exception ends those loops, and the handler outside all of them gets it.
    fn affords_throws(&self) -> bool {
        let trips = self.weight.get();
        let Some(spare) = self.spare_throws.get().filter(|_| trips > 1) else {
            return true;
        };
        if trips > spare {
            return false;
        }
        self.spare_throws.set(Some(spare - trips));
        true
    }

    pub(crate) fn finally(&self, body: impl FnOnce(), last: impl FnOnce()) {
        self.push(Stmt::Finally(self.sealed(body), self.sealed(last)));
    }

    pub(crate) fn synchronized(&self, lock: impl Term, body: impl FnOnce()) {
        self.push(Stmt::Synchronized(lock.into(), self.sealed(body)));
    }

    pub(crate) fn throw_if(&self, test: Expr) {
        self.when(test, || self.push(Stmt::Throw(self.construct(Class::X, 0))));
    }
}
