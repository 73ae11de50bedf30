//! The rules that an edit of a tree could break. The builder keeps them by construction, and the
//! shrinker drops each candidate that fails this check.
//!
//! - A variable is used only in its scope, and a final one is never assigned.
//! - `break` and `continue` name a loop that is around them.
//! - A loop either counts its trips at run time, or provably makes at most its `max_trips`.
//! - The operand of an `AtMost`, which is an array's size or a recursion's depth, is provably
//!   within the bound.
//! - An endless loop is never entered.
//! - A method with a result ends in a `return`.
//!
//! No edit changes a type, so types need no check.

use super::facts::Facts;
use super::tree::{Expr, Method, Op, Part, Stmt, Ty, Unit, Var};

impl Unit {
    pub(super) fn is_sound(&self) -> bool {
        let mut checker = Checker {
            facts: Facts::new(self.max_len),
            scope: Vec::new(),
            loops: Vec::new(),
            ok: true,
        };
        self.methods
            .values()
            .for_each(|method| checker.method(method));
        checker.ok
    }
}

struct Checker {
    facts: Facts,
    scope: Vec<Var>,
    loops: Vec<Var>,
    ok: bool,
}

impl Checker {
    fn method(&mut self, method: &Method) {
        self.ok &= method.signature.result == Ty::Void
            || matches!(method.body.last(), Some(Stmt::Return(_)));
        self.scope.clear();
        self.block(&method.parameters, &method.body);
    }

    fn block(&mut self, declared: &[Var], block: &[Stmt]) {
        let outer = self.scope.len();
        self.scope.extend(declared);
        block.iter().for_each(|stmt| self.stmt(stmt));
        self.scope.truncate(outer);
    }

    fn stmt(&mut self, stmt: &Stmt) {
        match stmt {
            Stmt::Loop(it) => {
                [&it.header.start, &it.header.limit]
                    .into_iter()
                    .for_each(|expr| self.expr(expr));
                let trips = self.facts.declare_counter(it.counter, &it.header);
                let until_fault = self
                    .facts
                    .trips_until_fault(it.counter.id, &it.header, &it.body);
                let mut bounds = trips.into_iter().chain(until_fault.map(i128::from));
                self.ok &= it.is_guarded || bounds.any(|trips| trips <= it.max_trips.into());
                self.loops.push(it.counter);
                self.block(&[it.counter], &it.body);
                self.loops.pop();
            }
            Stmt::Endless(test, _) if *test != Stmt::never() => self.ok = false,
            Stmt::Try(body, handlers) => {
                self.block(&[], body);
                handlers
                    .iter()
                    .for_each(|(exception, handler)| self.block(&[*exception], handler));
            }
            Stmt::Break(counter) | Stmt::Continue(counter) => {
                self.ok &= self.loops.contains(counter)
            }
            _ => stmt.parts(|part| match part {
                Part::Expr(expr) => self.expr(expr),
                Part::Block(block) => self.block(&[], block),
            }),
        }
        if let Stmt::Let(var, value) = stmt {
            self.facts.declare(*var, value);
        }
        self.scope.extend(stmt.declared());
    }

    fn expr(&mut self, expr: &Expr) {
        expr.walk(&mut |expr| {
            self.ok &= match (expr.op, expr.operands.first()) {
                (Op::Local(var), _) => self.scope.contains(&var),
                (Op::AtMost(most), Some(operand)) => self.facts.range(operand).high <= most.into(),
                (
                    _,
                    Some(Expr {
                        op: Op::Local(var), ..
                    }),
                ) if expr.assigns() => !var.is_final,
                _ => true,
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use crate::full::mutators::seeded;
    use crate::full::tree::{Header, Term};
    use crate::sequences::Relation;
    use crate::{Filter, SeedOptions, Shape};

    use super::*;

    fn unit(seed: u64) -> Unit {
        let input = seeded(seed, &SeedOptions::of(Shape::Full), &Filter::default());
        input.sketch.complete(&input.header)
    }

    #[test]
    fn what_the_builder_makes_is_sound() {
        (0..2000).for_each(|seed| assert!(unit(seed).is_sound(), "seed {seed}"));
    }

    #[test]
    fn a_loop_that_may_not_end_is_unsound() {
        let with_header = |header: Header| {
            let mut unit = unit(2);
            let loops = unit
                .methods
                .values_mut()
                .flat_map(|method| &mut method.body);
            let mut loops = loops.filter_map(|stmt| {
                if let Stmt::Loop(it) = stmt {
                    Some(it)
                } else {
                    None
                }
            });
            loops.next().unwrap().header = header;
            unit.is_sound()
        };
        assert!(with_header(Header::new(0, Relation::Lt, 3, 1)));
        assert!(with_header(Header::new(
            i32::MAX - 3,
            Relation::Lt,
            i32::MAX,
            1
        )));
        assert!(!with_header(Header::new(
            i32::MAX - 3,
            Relation::Le,
            i32::MAX,
            1
        )));
        assert!(!with_header(Header::new(
            i32::MIN + 3,
            Relation::Gt,
            i32::MIN,
            -2
        )));
        assert!(!with_header(Header::new(0, Relation::Ne, 3, 2)));
        assert!(!with_header(Header::new(0, Relation::Lt, 3, -1)));
        assert!(!with_header(Header::new(
            0,
            Relation::Lt,
            1.ushr(0) - 2 + i32::MIN,
            1
        )));
    }
}
