//! Edits of one expression.

use super::Edit;
use super::values::Picker;
use crate::full::builder::{Builder, named_choices};
use crate::full::idioms::rare_constant;
use crate::full::sketch::functions;
use crate::full::tree::library::{MAX, MIN};
use crate::full::tree::{Arith, Class, Expr, Function, Op, Term};
use crate::number::{Num, Number, Prim};

/// Replaces one of the `wanted` expressions by what `change` makes of it.
pub(super) fn replace(
    edit: &mut Edit<'_>,
    wanted: impl Fn(&Expr) -> bool,
    change: impl FnOnce(&Builder, Expr) -> Expr,
) -> Option<()> {
    let picker = Picker::new(wanted, edit.random);
    let site = picker.site(&edit.input.sketch, edit.random)?;
    edit.build_at(site, |b, cursor| {
        let expr = picker.pick(&mut cursor.block[cursor.index])?;
        *expr = change(b, std::mem::replace(expr, 0.into()));
        Some(())
    })
}

fn is_constant(expr: &Expr) -> bool {
    expr.constant().is_some()
}

pub(super) fn is_number(expr: &Expr) -> bool {
    expr.ty.num().is_some() && !matches!(expr.op, Op::AtMost(_))
}

/// Moves a constant a little, or gives it the value of another in the program, or one of a rare class.
pub(super) fn constant(edit: &mut Edit<'_>) -> Option<()> {
    let mut others = Vec::new();
    for method in edit.input.sketch.methods.values() {
        method.walk_exprs(|expr| others.extend(expr.constant()));
    }
    let other = edit.random.choose(others.iter().copied())?;
    replace(edit, is_constant, |b, old| changed_constant(b, old, other))
}

named_choices! {
    /// How a constant changes. An edit that needs an integer becomes `Rare` for a float.
    enum ConstantEdit out of 10 {
        0 | 1 => Nudge,
        2 | 5 => TwiddleBits,
        3 => CopyOther,
        4 => Small,
        _ => Rare,
    }
}

pub(super) fn changed_constant(b: &Builder, old: Expr, other: Number) -> Expr {
    let num = old.num();
    let value = old
        .constant()
        .filter(|_| num.is_integral())
        .map(Number::bits);
    let changed = match (ConstantEdit::draw(b), value) {
        (ConstantEdit::Nudge, Some(value)) => value.wrapping_add(b.pick(&[1, -1, 2, -2, 4, -4])),
        (ConstantEdit::TwiddleBits, Some(value)) => b.pick(&[
            value.wrapping_neg(),
            !value,
            value << 1,
            value >> 1,
            value ^ (1 << 31),
            value << 32,
        ]),
        (ConstantEdit::CopyOther, _) => return other.to(num),
        (ConstantEdit::Small, Some(_)) => b.between(0, 17).into(),
        _ => return rare_constant(b, num),
    };
    Number::whole(num, changed).into()
}

/// Whether [`changed_operator`] has something to change.
pub(super) fn has_operator(expr: &Expr) -> bool {
    match expr.op {
        Op::Library(function) => siblings(function).nth(1).is_some(),
        Op::Arith(_) | Op::Update(_) | Op::Is(_) | Op::And | Op::Or | Op::Cast(_) => true,
        Op::InstanceOf(_) | Op::CheckCast(_) | Op::New(_) => true,
        _ => false,
    }
}

/// The functions that take and give what this one does.
fn siblings(function: &'static Function) -> impl Iterator<Item = &'static Function> + Clone {
    let is_alike = move |other: &&Function| other.descriptor == function.descriptor;
    functions().iter().copied().filter(is_alike)
}

pub(super) fn operator(edit: &mut Edit<'_>) -> Option<()> {
    replace(edit, has_operator, changed_operator)
}

pub(super) fn changed_operator(b: &Builder, mut expr: Expr) -> Expr {
    use Class::*;
    let tested = || b.or_one_of(b.pick(&[I, J, K, A, B, C, D, E]), &b.declared(|_, _| true));
    expr.op = match expr.op {
        Op::Arith(_) if b.one_in(8) => {
            Op::Library(b.pick(&[&MIN, &MAX]).each_ref()[expr.num() as usize])
        }
        Op::Arith(old) => Op::Arith(other_arith(b, old, expr.num())),
        Op::Update(old) => Op::Update(other_arith(b, old, expr.operands[0].num())),
        Op::Is(_) => Op::Is(b.relation()),
        Op::And => Op::Or,
        Op::Or => Op::And,
        Op::Cast(_) => Op::Cast(b.pick(&Prim::ALL[..7])),
        Op::InstanceOf(_) => Op::InstanceOf(tested()),
        Op::CheckCast(_) => Op::CheckCast(tested()),
        Op::New(X) => Op::New(X),
        Op::New(Declared(_)) => return b.new_instance(expr.ty, 1),
        Op::New(_) => Op::New(b.object_class()),
        Op::Library(old) => Op::Library(b.pick(&siblings(old).collect::<Vec<_>>())),
        other => other,
    };
    expr
}

/// A shift mostly stays a shift, since its count suits nothing else.
fn other_arith(b: &Builder, old: Arith, num: Num) -> Arith {
    match b.below(4) {
        0 | 1 if Arith::SHIFTS.contains(&old) => b.pick(&Arith::SHIFTS),
        0 => b.combiner(num),
        _ => b.pick(Arith::of(num)),
    }
}

/// Replaces a number by a variable, a place, a constant or one of its own operands; or swaps two operands.
pub(super) fn operand(edit: &mut Edit<'_>) -> Option<()> {
    replace(edit, is_number, |b, mut old| {
        let num = old.num();
        match (b.below(8), &mut old.operands[..]) {
            (0 | 1, [.., left, right]) if left.ty == right.ty => {
                std::mem::swap(left, right);
                old
            }
            (2, [.., last]) if last.ty.num().is_some() => last.clone(),
            (3, _) => rare_constant(b, num),
            (4, _) => b.expr(num, 1),
            (5, _) => b.leaf(num),
            _ => b.opaque(num),
        }
    })
}

/// Writes a sum of integers, or an index that is one, in another order and grouping.
pub(super) fn respell(edit: &mut Edit<'_>) -> Option<()> {
    fn is_sum(expr: &Expr) -> bool {
        expr.op == Op::Arith(Arith::Add) && expr.num().is_integral()
    }
    fn terms(expr: Expr) -> Vec<Expr> {
        if is_sum(&expr) {
            expr.operands.into_iter().flat_map(terms).collect()
        } else {
            vec![expr]
        }
    }
    let has_sum = |expr: &Expr| is_sum(expr) || expr.op == Op::Element && is_sum(&expr.operands[1]);
    replace(edit, has_sum, |b, mut old| {
        let sum = if old.op == Op::Element {
            &mut old.operands[1]
        } else {
            &mut old
        };
        *sum = b.sum(terms(sum.clone()));
        old
    })
}

/// Puts one more operation around a number.
pub(super) fn deepen(edit: &mut Edit<'_>) -> Option<()> {
    let is_computed = |expr: &Expr| is_number(expr) && !is_constant(expr);
    replace(edit, is_computed, |b, value| {
        let num = value.num();
        let arith = b.pick(Arith::of(num));
        match (b.below(12), value.op) {
            // Rules for two operations mostly want the same one twice.
            (0 | 1, Op::Arith(inner)) => value.arith(inner, rare_constant(b, inner.right(num))),
            (0..=3, _) => value.arith(arith, rare_constant(b, arith.right(num))),
            (4 | 5, _) => b.binary(value, arith, 0),
            (6, _) => b.leaf(num).arith(b.combiner(num), value),
            (7, _) => -value,
            (8, _) => value.cast(b.pick(&Prim::ALL[..7])),
            (9, _) => b.test(0).select(value, b.leaf(num)),
            _ => b.intrinsic(value),
        }
    })
}
