//! Algebraic identities. They also make forms canonical: a constant goes on the right, and is added, not subtracted.

use crate::Pass;
use crate::pass_context::PassContext;
use crate::ir::Binary::{self, *};
use crate::ir::{Condition, Graph, Op, Type, Unary, ValueId, Work, eval};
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

/// The opposite of a value that is 0 or 1, where that costs nothing.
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

/// `x << n | x >>> -n`.
fn rotation(g: &mut Graph, high: ValueId, low: ValueId) -> Option<ValueId> {
    let ((value, up), (other, down)) = (
        g.operands(high, Shl)?,
        g.operands(low, Ushr).or(g
            .operands(low, Shr)
            .filter(|_| planted!(g.plant, AlgebraSignedRotation)))?,
    );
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
        let (unmasked, mask) = g.operands(count, And)?;
        let needed = if planted!(g.plant, AlgebraLongCountMask) {
            31
        } else {
            last_bit
        };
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
    let (base, first) = (g.arg(value, 0), g.integer(g.arg(value, 1))? & last_bit);
    let all = eval::truncate(ty, u64::MAX);
    Some(match (inner, op) {
        (Shr, Shr) => g.binary_with(Shr, base, (first + count).min(last_bit)),
        _ if inner == op
            && first + count > last_bit
            && !planted!(g.plant, AlgebraShiftSumWraps) =>
        {
            g.constant(ty, 0)
        }
        _ if inner == op => g.binary_with(op, base, first + count),
        (Shl, Ushr) if first == count => g.binary_with(And, base, (all >> count) as i64),
        (Shr | Ushr, Shl) if first == count => g.binary_with(And, base, (all << count) as i64),
        _ => return None,
    })
}

/// Only what is exact for every value, both zeros and NaN included.
fn float_binary(g: &mut Graph, op: Binary, left: ValueId, right: ValueId) -> Option<ValueId> {
    let ty = g[left].ty;
    let constant = eval::real(ty, g.bits(right)?);
    let is_power_of_two =
        constant.to_bits() << 12 == 0 && (-100.0..=100.0).contains(&constant.abs().log2());
    match op {
        Mul | Div if constant == 1.0 => Some(left),
        Add | Sub
            if constant == 0.0
                && (constant.is_sign_negative() == (op == Add)
                    || planted!(g.plant, AlgebraAddsZero)) =>
        {
            Some(left)
        }
        Mul if constant == 2.0 => Some(g.binary(Add, left, left)),
        Div if is_power_of_two || planted!(g.plant, AlgebraInexactReciprocal) => {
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
    match (op, inner) {
        (Unary::Neg, Unary::Neg) | (Unary::ReverseBytes, Unary::ReverseBytes) => Some(source),
        (Unary::Abs, Unary::Neg | Unary::Abs) => Some(g.unary(op, ty, source)),
        (Unary::Narrow(outer), Unary::Narrow(inner)) if outer.size() <= inner.size() => {
            Some(g.unary(op, ty, source))
        }
        (Unary::Narrow(_), Unary::Narrow(_)) if planted!(g.plant, AlgebraWiderCastDropped) => {
            Some(operand)
        }
        (Unary::Convert, Unary::Convert) if g[source].ty == ty => {
            let is_exact = matches!(
                (ty, g[operand].ty),
                (Type::Int, Type::Long | Type::Double) | (Type::Float, Type::Double)
            );
            (is_exact || (planted!(g.plant, AlgebraIntThroughFloat) && ty == Type::Int))
                .then_some(source)
        }
        _ => None,
    }
}

fn compare(g: &mut Graph, condition: Condition, left: ValueId, right: ValueId) -> Option<ValueId> {
    if g.bits(left).is_some() && g.bits(right).is_none() {
        return Some(g.compare(condition.swapped(), right, left));
    }
    if left == right && (!g[left].ty.is_float() || planted!(g.plant, AlgebraFloatEqualsItself)) {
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
    // The test of a value that is one of two constants is the test of what chose between them.
    let (choice, if_true, if_false) = match g[left].op {
        Op::Order(unordered) => {
            let (a, b) = (g.arg(left, 0), g.arg(left, 1));
            let outcomes = (0..3)
                .filter(|&bit| holds_for(bit - 1))
                .fold(0, |outcomes, bit| outcomes | 1 << bit);
            let nan_holds = g[a].ty.is_float() && holds_for(unordered.into());
            let direct = (1..7)
                .contains(&outcomes)
                .then(|| Condition::with(outcomes, nan_holds))?;
            return Some(g.compare(direct, a, b));
        }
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
            let (condition, left, right) = g.comparison(choice, true)?;
            let condition =
                if (left, right) == (if_false, if_true) && !planted!(g.plant, AlgebraMinForMax) {
                    condition.swapped()
                } else {
                    condition
                };
            let op = match condition {
                Condition::Lt | Condition::Le => Min,
                Condition::Gt | Condition::Ge => Max,
                _ => return None,
            };
            [(if_true, if_false), (if_false, if_true)]
                .contains(&(left, right))
                .then(|| g.binary(op, left, right))
        }
        _ => None,
    }
}
