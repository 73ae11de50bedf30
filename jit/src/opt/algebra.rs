//! Algebraic identities and canonical forms.
//!
//! Each rule looks at one node and the definitions of its operands, and gives an equal value. A
//! node that a rule makes is offered to the rules again, so no rule may undo another.
//!
//! ```text
//! 3 + x                =>  x + 3          a constant goes on the right
//! x - 3                =>  x + -3         and is added, not subtracted
//! (x + 3) + 4          =>  x + 7
//! x << n | x >>> -n    =>  rotate_left(x, n)
//! lcmp(a, b) < 0       =>  a < b
//! a < b ? a : b        =>  min(a, b)      for integers
//! new int[n].length    =>  n
//! ```
//!
//! Other passes rely on the first two forms. For example, a loop counts only if its next index is
//! `i + constant`.
//!
//! A rule must hold for every value of its operands, since nothing is known here of their ranges:
//!
//! - Integer arithmetic wraps, so sums and products may be regrouped freely.
//! - A shift count is masked by the width. Two shifts in a row are therefore not one shift by the
//!   sum of their counts if that sum reaches the width.
//! - Float arithmetic is never regrouped. Adding 0.0 changes -0.0, NaN does not equal itself, and
//!   division becomes multiplication only for a power of two, whose reciprocal is exact.
//! - A cast there and back is dropped only if the type in between holds every value: `int` survives
//!   a `double`, but not a `float`.

use crate::Pass;
use crate::ir::Binary::{self, *};
use crate::ir::{Condition, Graph, Op, Type, Unary, ValueId, Work, eval};
use crate::pass_context::PassContext;
use crate::planted;

pub(super) fn run(g: &mut Graph, cx: &mut PassContext<'_>) {
    super::peephole(g, cx, Pass::Algebra, |g, node| {
        let ty = g[node].ty;
        match g[node].op {
            Op::Binary(op) if ty.is_float() => float_binary(g, op, g.arg(node, 0), g.arg(node, 1)),
            Op::Binary(op) if op.is_shift() => shift(g, op, g.arg(node, 0), g.arg(node, 1)),
            Op::Binary(op) => integer_binary(g, op, g.arg(node, 0), g.arg(node, 1)),
            Op::Unary(op) => unary(g, op, ty, g.arg(node, 0)),
            Op::Compare(condition) => compare(g, condition, g.arg(node, 0), g.arg(node, 1)),
            Op::Select => select(g, g.arg(node, 0), g.arg(node, 1), g.arg(node, 2)),
            Op::Length => match g.producer(g.arg(node, 0))? {
                (allocation, Work::NewArray { .. }) => Some(g.arg(allocation, 1)),
                _ => None,
            },
            _ => None,
        }
    });
}

fn is_boolean(g: &Graph, value: ValueId) -> bool {
    matches!(
        g[value].op,
        Op::Compare(_) | Op::Instance { .. } | Op::Storable
    )
}

/// The opposite comparison, if the value is a comparison.
fn negation(g: &mut Graph, value: ValueId) -> Option<ValueId> {
    let (condition, left, right) = g.comparison(value, false)?;
    Some(g.compare(condition, left, right))
}

fn integer_binary(g: &mut Graph, op: Binary, left: ValueId, right: ValueId) -> Option<ValueId> {
    let ty = g[left].ty;
    let negated =
        |g: &Graph, value: ValueId| (g[value].op == Op::Unary(Unary::Neg)).then(|| g.arg(value, 0));
    Some(match (op, g.integer(left), g.integer(right)) {
        (_, Some(_), None) if op.is_associative() => g.binary(op, right, left),
        (Add | Sub | Or | Xor, _, Some(0)) | (Mul | Div, _, Some(1)) | (And, _, Some(-1)) => left,
        (Mul | And, _, Some(0)) | (Or, _, Some(-1)) => right,
        (Mul | Div, _, Some(-1)) => g.unary(Unary::Neg, ty, left),
        (Rem, _, Some(1 | -1)) => g.constant(ty, 0),
        (Sub, Some(0), _) => g.unary(Unary::Neg, ty, right),
        (Sub, _, Some(constant)) => g.binary_with(Add, left, constant.wrapping_neg()),
        (And, _, Some(1)) if is_boolean(g, left) => left,
        (_, _, Some(_)) if op.is_associative() => {
            let (base, inner) = g.operands(left, op)?;
            let (first, second) = (g.bits(inner)?, g.bits(right)?);
            let both = eval::binary(op, ty, first, second)?;
            if planted!(g.plant, AlgebraLongConstantsWrap) {
                let fits = |bits: u64| i64::from(bits as i32) == bits as i64;
                if (ty == Type::Long)
                    & (op == Add)
                    & fits(first)
                    & fits(second)
                    & !fits(both)
                    & ((both as i64) < 0)
                {
                    return Some(g.binary_with(op, base, (both as i32).into()));
                }
            }
            g.binary_with(op, base, both as i64)
        }
        (Sub | Xor, ..) if left == right => g.constant(ty, 0),
        (And | Or | Min | Max, ..) if left == right => left,
        (Add, ..) => match (negated(g, right), g.operands(left, Sub)) {
            (Some(subtracted), _) => g.binary(Sub, left, subtracted),
            (_, Some((minuend, subtracted))) if subtracted == right => minuend,
            _ => return None,
        },
        (Sub, ..) => match (negated(g, right), g.operands(left, Add)) {
            (Some(added), _) => g.binary(Add, left, added),
            (_, Some((rest, added) | (added, rest))) if added == right => rest,
            _ => return None,
        },
        (Or, ..) => return rotation(g, left, right).or_else(|| rotation(g, right, left)),
        _ => return None,
    })
}

/// Turns `x << n | x >>> -n` into a rotation.
fn rotation(g: &mut Graph, high: ValueId, low: ValueId) -> Option<ValueId> {
    let (value, up) = g.operands(high, Shl)?;
    let mut right_shift = g.operands(low, Ushr);
    if planted!(g.plant, AlgebraSignedRotation) {
        right_shift = right_shift.or(g.operands(low, Shr));
    }
    let (other, down) = right_shift?;
    let opposite = match (g.integer(up), g.integer(down)) {
        (Some(up), Some(down)) => (up + down) % i64::from(g[value].ty.bits()) == 0,
        _ => g[down].op == Op::Unary(Unary::Neg) && g.arg(down, 0) == up,
    };
    (value == other && opposite).then(|| g.binary(RotateLeft, value, up))
}

fn shift(g: &mut Graph, op: Binary, value: ValueId, count: ValueId) -> Option<ValueId> {
    let ty = g[value].ty;
    let last_bit = i64::from(ty.bits()) - 1;
    let Some(count) = g.integer(count) else {
        // A shift masks its count itself, so a mask that keeps all of those bits does nothing.
        let (unmasked, mask) = g.operands(count, And)?;
        let mut needed = last_bit;
        if planted!(g.plant, AlgebraLongCountMask) {
            needed = 31;
        }
        return (g.integer(mask)? & needed == needed).then(|| g.binary(op, value, unmasked));
    };
    if count & last_bit != count {
        return Some(g.binary_with(op, value, count & last_bit));
    }
    if count == 0 {
        return Some(value);
    }
    let Op::Binary(inner @ (Shl | Shr | Ushr)) = g[value].op else {
        return None;
    };
    let base = g.arg(value, 0);
    let first = g.integer(g.arg(value, 1))? & last_bit;
    let all = eval::truncate(ty, u64::MAX);
    if planted!(g.plant, AlgebraShiftSumWraps) && inner == op && op != Shr {
        return Some(g.binary_with(op, base, first + count));
    }
    Some(match (inner, op) {
        (Shr, Shr) => g.binary_with(Shr, base, (first + count).min(last_bit)),
        _ if inner == op && first + count > last_bit => g.constant(ty, 0),
        _ if inner == op => g.binary_with(op, base, first + count),
        (Shl, Ushr) if first == count => g.binary_with(And, base, (all >> count) as i64),
        (Shr | Ushr, Shl) if first == count => g.binary_with(And, base, (all << count) as i64),
        _ => return None,
    })
}

/// Each rule here gives the same result for every operand, including both zeros and NaN.
fn float_binary(g: &mut Graph, op: Binary, left: ValueId, right: ValueId) -> Option<ValueId> {
    let ty = g[left].ty;
    let constant = eval::real(ty, g.bits(right)?);
    // A power of two has no fraction bits. Within these exponents its reciprocal is a normal
    // `float`.
    let mut has_exact_reciprocal =
        constant.to_bits() << 12 == 0 && (-100.0..=100.0).contains(&constant.abs().log2());
    if planted!(g.plant, AlgebraInexactReciprocal) {
        has_exact_reciprocal = true;
    }
    if planted!(g.plant, AlgebraAddsZero) && matches!(op, Add | Sub) && constant == 0.0 {
        return Some(left);
    }
    match op {
        Mul | Div if constant == 1.0 => Some(left),
        // `x + -0.0` and `x - 0.0` are `x`. With the other zero, -0.0 would become 0.0.
        Add if constant == 0.0 && constant.is_sign_negative() => Some(left),
        Sub if constant == 0.0 && constant.is_sign_positive() => Some(left),
        Mul if constant == 2.0 => Some(g.binary(Add, left, left)),
        Div if has_exact_reciprocal => {
            let reciprocal = g.constant(ty, eval::real_bits(ty, constant.recip()));
            Some(g.binary(Mul, left, reciprocal))
        }
        _ => None,
    }
}

fn unary(g: &mut Graph, op: Unary, ty: Type, operand: ValueId) -> Option<ValueId> {
    if let (Unary::Narrow(storage), Op::Load(cell)) = (op, g[operand].op) {
        return (cell.storage() == storage).then_some(operand);
    }
    let Op::Unary(inner) = g[operand].op else {
        return None;
    };
    let source = g.arg(operand, 0);
    if planted!(g.plant, AlgebraWiderCastDropped)
        && let (Unary::Narrow(outer), Unary::Narrow(inner)) = (op, inner)
        && outer.size() > inner.size()
    {
        return Some(operand);
    }
    match (op, inner) {
        (Unary::Neg, Unary::Neg) | (Unary::ReverseBytes, Unary::ReverseBytes) => Some(source),
        (Unary::Abs, Unary::Neg | Unary::Abs) => Some(g.unary(op, ty, source)),
        (Unary::Narrow(outer), Unary::Narrow(inner)) if outer.size() <= inner.size() => {
            Some(g.unary(op, ty, source))
        }
        (Unary::Convert, Unary::Convert) if g[source].ty == ty => {
            // A cast there and back changes nothing if the type in between holds every value.
            let mut is_exact = matches!(
                (ty, g[operand].ty),
                (Type::Int, Type::Long | Type::Double) | (Type::Float, Type::Double)
            );
            if planted!(g.plant, AlgebraIntThroughFloat) && ty == Type::Int {
                is_exact = true;
            }
            is_exact.then_some(source)
        }
        _ => None,
    }
}

fn compare(g: &mut Graph, condition: Condition, left: ValueId, right: ValueId) -> Option<ValueId> {
    if g.bits(left).is_some() && g.bits(right).is_none() {
        return Some(g.compare(condition.swapped(), right, left));
    }
    // NaN does not equal itself.
    let mut equals_itself = !g[left].ty.is_float();
    if planted!(g.plant, AlgebraFloatEqualsItself) {
        equals_itself = true;
    }
    if left == right && equals_itself {
        return Some(g.int((condition.outcomes() & Condition::EQUAL != 0).into()));
    }
    let constant = g.bits(right).filter(|_| g[right].ty == Type::Int)?;
    let holds_for = |value: i64| {
        eval::compare(
            condition,
            Type::Int,
            eval::truncate(Type::Int, value as u64),
            constant,
        )
    };
    if let Op::Order(unordered) = g[left].op {
        // `lcmp(a, b) < 0` is `a < b`. The order's values -1, 0 and 1 are bits 0, 1 and 2 of a set
        // of outcomes.
        let (a, b) = (g.arg(left, 0), g.arg(left, 1));
        let outcomes = (0..3)
            .filter(|&bit| holds_for(bit - 1))
            .fold(0, |outcomes, bit| outcomes | 1 << bit);
        if outcomes == 0 || outcomes == Condition::ANY_OUTCOME {
            return None;
        }
        let nan_holds = g[a].ty.is_float() && holds_for(unordered.into());
        return Some(g.compare(Condition::with(outcomes, nan_holds), a, b));
    }
    // If `left` is one of two constants, test the condition that chose between them instead.
    let (choice, if_true, if_false) = match g[left].op {
        Op::Select => (
            g.arg(left, 0),
            g.integer(g.arg(left, 1))?,
            g.integer(g.arg(left, 2))?,
        ),
        _ => (left, 1, 0),
    };
    match (holds_for(if_true), holds_for(if_false)) {
        _ if !is_boolean(g, choice) => None,
        (true, false) => Some(choice),
        (false, true) => negation(g, choice),
        (always, _) => Some(g.int(always.into())),
    }
}

fn select(g: &mut Graph, choice: ValueId, if_true: ValueId, if_false: ValueId) -> Option<ValueId> {
    let ty = g[if_true].ty;
    match (ty, g.bits(if_true), g.bits(if_false)) {
        _ if if_true == if_false => Some(if_true),
        (Type::Int, Some(1), Some(0)) if is_boolean(g, choice) => Some(choice),
        (Type::Int, Some(0), Some(1)) => negation(g, choice),
        _ if ty.is_integer() => {
            // `a < b ? a : b` is the minimum, and `a < b ? b : a` the maximum.
            let (test, left, right) = g.comparison(choice, true)?;
            let is_crossed = (left, right) == (if_false, if_true);
            let mut condition = if is_crossed { test.swapped() } else { test };
            if planted!(g.plant, AlgebraMinForMax) {
                condition = test;
            }
            let op = match condition {
                Condition::Lt | Condition::Le => Min,
                Condition::Gt | Condition::Ge => Max,
                _ => return None,
            };
            let picks_an_operand = is_crossed || (left, right) == (if_true, if_false);
            picks_an_operand.then(|| g.binary(op, left, right))
        }
        _ => None,
    }
}
