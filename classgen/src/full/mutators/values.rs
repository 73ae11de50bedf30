//! Picks one of the expressions that a statement directly holds and reads.

use super::sites::Site;
use crate::full::Sketch;
use crate::full::tree::{Expr, Op, Part, Stmt};
use crate::input::Stream;

/// One pick in this many may be in an index, a size or a loop's bounds. Most changes there throw
/// at once, and then the rest of the program tests nothing.
const BOUNDS_ODDS: usize = 8;

pub(super) struct Picker<W> {
    wanted: W,
    enters_bounds: bool,
    choice: usize,
}

impl<W: Fn(&Expr) -> bool> Picker<W> {
    pub(super) fn new(wanted: W, random: &mut Stream) -> Self {
        Self {
            wanted,
            enters_bounds: random.one_in(BOUNDS_ODDS),
            choice: random.word() as usize,
        }
    }

    /// A gap before a statement with something to pick. Each such expression is as likely.
    pub(super) fn site(&self, sketch: &Sketch, random: &mut Stream) -> Option<Site> {
        Site::pick(sketch, random, |stmt| {
            stmt.map_or(0, |stmt| self.count_in(stmt))
        })
    }

    pub(super) fn pick<'t>(&self, stmt: &'t mut Stmt) -> Option<&'t mut Expr> {
        let mut left = self.choice.checked_rem(self.count_in(stmt))?;
        let mut found = None;
        stmt.parts_mut(|part| match part {
            Part::Expr(expr) if found.is_none() => found = self.find(expr, true, &mut left),
            _ => {}
        });
        found
    }

    fn count_in(&self, stmt: &Stmt) -> usize {
        let mut total = 0;
        if self.enters_bounds || !matches!(stmt, Stmt::Loop(_)) {
            stmt.parts(|part| {
                if let Part::Expr(expr) = part {
                    total += self.count(expr, true);
                }
            });
        }
        total
    }

    /// How many of an expression's operands it looks into.
    fn reach(&self, expr: &Expr) -> usize {
        match expr.op {
            Op::Element if !self.enters_bounds => 1,
            Op::AtMost(_) if !self.enters_bounds => 0,
            _ => expr.operands.len(),
        }
    }

    /// A place that is only assigned to is not read.
    fn count(&self, expr: &Expr, is_read: bool) -> usize {
        let operands = expr.operands.iter().take(self.reach(expr)).enumerate();
        let inner =
            operands.map(|(index, operand)| self.count(operand, index > 0 || !expr.assigns()));
        usize::from(is_read && (self.wanted)(expr)) + inner.sum::<usize>()
    }

    fn find<'t>(
        &self,
        expr: &'t mut Expr,
        is_read: bool,
        left: &mut usize,
    ) -> Option<&'t mut Expr> {
        if is_read && (self.wanted)(expr) {
            if *left == 0 {
                return Some(expr);
            }
            *left -= 1;
        }
        let assigns = expr.assigns();
        let reach = self.reach(expr);
        let mut operands = expr.operands.iter_mut().take(reach).enumerate();
        operands.find_map(|(index, operand)| self.find(operand, index > 0 || !assigns, left))
    }
}
