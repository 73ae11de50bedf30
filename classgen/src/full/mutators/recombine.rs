//! The edit that makes a new statement of the places and values of its neighbours.
//!
//! A statement of random parts mostly stops the optimization that made its block worth keeping: one
//! array of another type, and a loop is no longer vectorized. Parts that are there already do not.

use super::Edit;
use super::sites::Site;
use crate::full::builder::Builder;
use crate::full::tree::library::{MAX, MIN};
use crate::full::tree::{Arith, Expr, Op, Stmt, Term, Var};

pub(super) fn recombine(edit: &mut Edit<'_>) -> Option<()> {
    let is_simple = |stmt: &Stmt| matches!(stmt, Stmt::Eval(_) | Stmt::Observe(_));
    let site = Site::before(&edit.input.sketch, edit.random, is_simple)?;
    let accumulator = edit.build_at(site, |b, mut cursor| {
        let parts = Parts::of(cursor.block.iter().filter(|stmt| is_simple(stmt)))?;
        let mut accumulator = None;
        let stmts = b.block(|| match b.below(6) {
            0 | 1 => accumulator = Some(parts.accumulate(b)),
            2 => b.observe(parts.value(b)),
            3 => b.when(parts.test(b), || parts.assign(b)),
            _ => parts.assign(b),
        });
        cursor.index += b.below(2);
        cursor.insert(stmts);
        Some(accumulator.map(|var| (var, b.leaf(Expr::from(var).num()))))
    })?;
    if let Some((var, start)) = accumulator {
        edit.add_variable(site.method, var, start);
    }
    Some(())
}

struct Parts {
    places: Vec<Expr>,
    /// Numbers that are read or computed. Indexes are left out.
    values: Vec<Expr>,
}

impl Parts {
    fn of<'s>(stmts: impl Iterator<Item = &'s Stmt>) -> Option<Self> {
        let mut parts = Self {
            places: Vec::new(),
            values: Vec::new(),
        };
        for stmt in stmts {
            if let Stmt::Eval(expr) | Stmt::Observe(expr) = stmt {
                parts.add(expr);
            }
        }
        (!parts.values.is_empty()).then_some(parts)
    }

    fn add(&mut self, expr: &Expr) {
        let is_number = expr.ty.num().is_some();
        if is_number
            && expr.storage().is_some()
            && !matches!(expr.op, Op::Local(var) if var.is_final)
        {
            self.places.push(expr.clone());
        }
        if is_number && expr.constant().is_none() {
            self.values.push(expr.clone());
        }
        if expr.storage().is_none() {
            expr.operands.iter().for_each(|operand| self.add(operand));
        }
    }

    /// One of the values, or an operation on one or two.
    fn value(&self, b: &Builder) -> Expr {
        let value = b.pick_ref(&self.values).clone();
        let arith = b.combiner(value.num());
        match b.below(4) {
            0 => value.arith(arith, b.pick_ref(&self.values)),
            1 => b.constant(value.num()).arith(arith, value),
            _ => value,
        }
    }

    fn test(&self, b: &Builder) -> Expr {
        if b.one_in(3) {
            b.rarely()
        } else {
            self.value(b).is(b.relation(), b.pick_ref(&self.values))
        }
    }

    fn assign(&self, b: &Builder) {
        let place = if self.places.is_empty() {
            b.place()
        } else {
            b.pick_ref(&self.places).clone()
        };
        if b.one_in(3) {
            b.update(&place, b.combiner(place.num()), self.value(b));
        } else {
            b.set(place, self.value(b));
        }
    }

    /// Folds a value into a new variable, which it gives.
    fn accumulate(&self, b: &Builder) -> Var {
        let term = self.value(b);
        let num = term.num();
        let total = b.fresh(num, false);
        match b.below(4) {
            0 => b.set(
                total,
                b.pick(&[&MIN, &MAX])[num as usize].of([total.into(), term]),
            ),
            1 => b.update(total, Arith::Add, term),
            _ => b.update(total, b.combiner(num), term),
        }
        total
    }
}
