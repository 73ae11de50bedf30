//! Edits of expressions.

use super::Countdown;
use super::stmts::each_block;
use crate::full::tree::{Expr, Op, Part, Term, Ty, Unit};
use crate::number::Number;

/// Offers the replacements of every expression that is read, outer ones first.
fn each_value(unit: &mut Unit, countdown: &mut Countdown, replacements: fn(&Expr) -> Vec<Expr>) {
    fn visit(
        expr: &mut Expr,
        is_read: bool,
        countdown: &mut Countdown,
        replacements: fn(&Expr) -> Vec<Expr>,
    ) {
        let mut options = if is_read && !countdown.is_over() {
            replacements(expr)
        } else {
            Vec::new()
        };
        if let Some(index) = countdown.among(options.len()) {
            *expr = options.swap_remove(index);
        }
        let assigns = expr.assigns();
        for (index, operand) in expr.operands.iter_mut().enumerate() {
            visit(operand, !assigns || index > 0, countdown, replacements);
        }
    }
    each_block(unit, countdown, |block, countdown| {
        for stmt in block {
            stmt.parts_mut(|part| {
                if let Part::Expr(expr) = part {
                    visit(expr, true, countdown, replacements);
                }
            });
        }
    });
}

/// Replaces an expression by one of its operands, or a number by 0 or 1.
pub(super) fn replace(unit: &mut Unit, countdown: &mut Countdown) {
    each_value(unit, countdown, |expr| {
        // `AtMost` stays, so that the soundness check still tests its operand against the bound.
        if matches!(expr.op, Op::AtMost(_) | Op::Const(_)) {
            return Vec::new();
        }
        let constants = expr
            .ty
            .num()
            .into_iter()
            .flat_map(|num| [0.to(num), 1.to(num)]);
        let fits = |operand: &&Expr| {
            operand.ty == expr.ty || expr.ty == Ty::Void && operand.ty != Ty::Test
        };
        constants
            .chain(expr.operands.iter().filter(fits).cloned())
            .collect()
    });
}

/// Moves a constant to 0 or 1, or halfway there. That shortens loops and arrays too.
pub(super) fn lessen_constants(unit: &mut Unit, countdown: &mut Countdown) {
    each_value(unit, countdown, |expr| {
        let Some(number) = expr.constant() else {
            return Vec::new();
        };
        let [zero, one] = [0, 1].map(|value| Number::whole(number.num, value));
        let half = number
            .num
            .is_integral()
            .then(|| Number::whole(number.num, number.bits() / 2));
        let mut options = if number == zero {
            vec![]
        } else if number == one {
            vec![zero]
        } else {
            vec![zero, one]
        };
        options.extend(half.filter(|half| ![zero, one].contains(half)));
        options.into_iter().map(Expr::from).collect()
    });
}
