//! Range-check elimination by loop predicates. An index that is linear in a counted loop's own is in bounds throughout if
//! it is at both ends, so one guard before the loop stands for the checks in it.
//!
//! The guard computes in `long`, where nothing overflows. It may fail though no check would, as when the loop leaves
//! early; the frame then goes to the interpreter, and the next compilation finds no anchor here.

use crate::Pass;
use crate::code::{Check, Service};
use crate::pass_context::PassContext;
use crate::decision::words;
use crate::ir::{Args, Binary, Condition, Counted, Graph, Loop, Op, Type, Unary, ValueId};
use crate::machine::Reason;
use crate::planted;
use rustc_hash::FxHashMap;

/// With these bounds on an index's depth and factors, its value fits a `long`.
const MAX_DEPTH: u32 = 3;
const MAX_FACTOR: i64 = 1 << 10;

pub(super) fn run(g: &mut Graph, cx: &mut PassContext<'_>) {
    for cycle in g.loops() {
        let Some(counted) = cycle.counted(g) else {
            cx.refuse(Pass::Predicates, words::why_uncounted(g, &cycle));
            continue;
        };
        let Some(anchor) = anchor(g, &cycle) else {
            cx.refuse(Pass::Predicates, "no-anchor");
            continue;
        };
        let mut guarded = Vec::new();
        // A check that an iteration may skip says nothing of what the program expects.
        let on_every_path = cycle.blocks[1..]
            .iter()
            .filter(|&&block| g.dominates(block, counted.latch));
        for user in on_every_path
            .flat_map(|&block| g.nodes_of(block))
            .collect::<Vec<_>>()
        {
            let position = match g[user].op {
                Op::Check(Service::Throw(Check::Bounds), _) => 1,
                Op::Branch if g[g[g[user].block].successors[1]].cold => 0,
                _ => continue,
            };
            let Some((Condition::Below, index, length)) = g.comparison(g.arg(user, position), true)
            else {
                continue;
            };
            if g[index].ty != Type::Int || !cycle.is_invariant(g, length) {
                cx.refuse(Pass::Predicates, "length-varies");
                continue;
            }
            let form = words::operation(g[index].op);
            if !is_linear(g, &cycle, &counted, index, MAX_DEPTH) {
                cx.note(Pass::Predicates, "refused", &["not-linear", form]);
            } else if cx.fire(Pass::Predicates) {
                let [left, right] = match g[index].op {
                    Op::Binary(_) => [0, 1].map(|it| term(g, &cycle, &counted, g.arg(index, it))),
                    _ => [""; 2],
                };
                let form = term(g, &cycle, &counted, index);
                cx.note(Pass::Predicates, "index", &[form, left, right]);
                let user_kind = words::operation(g[user].op);
                cx.note(
                    Pass::Predicates,
                    "removes",
                    &[user_kind, form, words::stride(counted.step)],
                );
                if !guarded.contains(&(index, length)) {
                    guarded.push((index, length));
                }
                g[user].args[position] = g.int(1);
            }
        }
        if !guarded.is_empty() {
            cx.note_counted(Pass::Predicates, g, &cycle, &counted);
            cx.note(Pass::Predicates, "checks", &[words::count(guarded.len())]);
            g.cursor = counted.entry;
            let condition = predicate(g, &cycle, &counted, &guarded);
            let mut inputs = g.args(g.end(counted.entry));
            if planted!(g.plant, PredicateRepeatsPeeledTrip) {
                inputs[counted.position] = g.binary_with(Binary::Sub, counted.first, counted.step);
            }
            guard(g, &cycle, anchor, inputs, condition);
        }
    }
}

/// A word for a part of a linear index.
fn term(g: &Graph, cycle: &Loop, counted: &Counted, value: ValueId) -> &'static str {
    match g.integer(value) {
        Some(..0) => "negative",
        Some(_) => "constant",
        None if value == counted.index => "counter",
        None if cycle.is_invariant(g, value) => "invariant",
        None => words::operation(g[value].op),
    }
}

/// The header's anchor, if nothing happens before it and its state can be had before the loop.
fn anchor(g: &Graph, cycle: &Loop) -> Option<ValueId> {
    let is_idle = |node: ValueId| {
        g[node].op.is_speculatable(g[node].ty) || matches!(g[node].op, Op::Virtual(_))
    };
    g.nodes_of(cycle.header)
        .find(|&node| !is_idle(node))
        .filter(|&node| matches!(g[node].op, Op::Anchor(_)))
}

fn is_linear(g: &Graph, cycle: &Loop, counted: &Counted, value: ValueId, depth: u32) -> bool {
    if value == counted.index || cycle.is_invariant(g, value) {
        return true;
    }
    let operand = |index| depth > 0 && is_linear(g, cycle, counted, g.arg(value, index), depth - 1);
    let constant = |range: std::ops::RangeInclusive<i64>| {
        g.integer(g.arg(value, 1))
            .is_some_and(|it| range.contains(&it))
    };
    match g[value].op {
        Op::Binary(Binary::Add | Binary::Sub) => operand(0) && operand(1),
        Op::Binary(Binary::Mul) => constant(-MAX_FACTOR..=MAX_FACTOR) && operand(0),
        Op::Binary(Binary::Shl) => constant(0..=MAX_FACTOR.ilog2().into()) && operand(0),
        _ => false,
    }
}

/// A linear value, exactly, for the loop's index at `at`.
fn evaluate(
    g: &mut Graph,
    cycle: &Loop,
    counted: &Counted,
    value: ValueId,
    at: ValueId,
) -> ValueId {
    match g[value].op {
        _ if value == counted.index => at,
        Op::Binary(op) if !cycle.is_invariant(g, value) => {
            let (left, right) = (
                evaluate(g, cycle, counted, g.arg(value, 0), at),
                g.arg(value, 1),
            );
            let right = if op.is_shift() {
                right
            } else {
                evaluate(g, cycle, counted, right, at)
            };
            g.binary(op, left, right)
        }
        _ => g.unary(Unary::Convert, Type::Long, value),
    }
}

/// Holds if the loop does not run, or its index does not overflow and every `(index, length)` is in bounds at both ends.
fn predicate(
    g: &mut Graph,
    cycle: &Loop,
    counted: &Counted,
    checks: &[(ValueId, ValueId)],
) -> ValueId {
    let [first, limit] =
        [counted.first, counted.limit].map(|it| g.unary(Unary::Convert, Type::Long, it));
    let mut last = g.binary_with(
        Binary::Add,
        limit,
        if planted!(g.plant, PredicateMissesInclusiveEnd) {
            -counted.step.signum()
        } else {
            counted.slack()
        },
    );
    if counted.step.abs() > 1 {
        let distance = g.binary(Binary::Sub, last, first);
        let overshoot = g.binary_with(Binary::Rem, distance, counted.step);
        last = g.binary(Binary::Sub, last, overshoot);
    }
    let mut safe = match counted.step > 0 {
        true => g.compare_with(Condition::Le, last, i64::from(i32::MAX) - counted.step),
        false => g.compare_with(Condition::Ge, last, i64::from(i32::MIN) - counted.step),
    };
    for &(index, length) in checks {
        // Any unsigned test before a cold path is taken for a check, so its bound may be negative.
        let length = g.binary_with(Binary::Max, length, 0);
        let length = g.unary(Unary::Convert, Type::Long, length);
        for end in [
            if planted!(g.plant, PredicateTestsLastOnly) {
                last
            } else {
                first
            },
            last,
        ] {
            let index = evaluate(g, cycle, counted, index, end);
            let inside = g.compare(Condition::Below, index, length);
            safe = g.binary(Binary::And, safe, inside);
        }
    }
    let skipped = g.compare(
        counted.condition.negated(Type::Int),
        counted.first,
        counted.limit,
    );
    g.binary(Binary::Or, skipped, safe)
}

/// Emits a guard at the cursor, with the state that the anchor has for these values of the header's parameters.
fn guard(g: &mut Graph, cycle: &Loop, anchor: ValueId, inputs: Args, condition: ValueId) {
    let mut on_entry: FxHashMap<ValueId, ValueId> =
        g[cycle.header].params.iter().copied().zip(inputs).collect();
    for node in g[cycle.header].body.clone() {
        let mut args = g.args(node);
        args.iter_mut()
            .for_each(|arg| *arg = on_entry.get(arg).copied().unwrap_or(*arg));
        if let (Op::Anchor(state), true) = (g[node].op, node == anchor) {
            args.insert(1, condition);
            g.emit(Op::Guard(Reason::LoopPredicate, state), Type::Void, &args);
            return;
        }
        on_entry.insert(node, g.emit(g[node].op, g[node].ty, &args));
    }
}
