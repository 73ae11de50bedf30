//! Range-check elimination by loop predicates.
//!
//! If an array index is a linear function of a counted loop's index, its extremes are in the first
//! and the last iteration. So one guard before the loop, which tests both ends, can stand for the
//! check in every iteration:
//!
//! ```text
//!                                      guard 0 >= n || (k below len && n - 1 + k below len)
//! for (i = 0; i < n; i++)              for (i = 0; i < n; i++)
//!     check i + k below len     =>
//!     use a[i + k]                         use a[i + k]
//! ```
//!
//! A check qualifies if its length is invariant and it runs in every iteration that reaches the
//! back edge. Inside a `try` range a check is a branch to a cold block, which is treated in the
//! same way. The pass makes the condition true, and the simplifiers remove the rest.
//!
//! The guard computes in `long`, where the limits on an index's depth and factors rule out
//! overflow. If the exact value is in bounds, the wrapping `int` arithmetic in the loop gives that
//! same value. The guard also tests that the loop's own index does not overflow in its last step,
//! since the loop would then go on past what was taken for its end. It always passes if the loop
//! does not run.
//!
//! A guard that fails must not throw: the iterations before the bad one have effects, and the loop
//! may leave early and never get there. Instead the frame goes to the interpreter, at the loop's
//! header and before any iteration that is still to run. The frame state for that comes from the
//! `Anchor` that translation puts in each header, with the values on entry in place of the header's
//! parameters. After such a failure the next compilation makes no anchor there, and so keeps the
//! checks.

use crate::Pass;
use crate::code::{Check, Service};
use crate::decision::words;
use crate::ir::{Args, Binary, Condition, Counted, Graph, Loop, Op, Type, Unary, ValueId};
use crate::machine::Reason;
use crate::pass_context::PassContext;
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
        // Leave the checks that an iteration may skip: their index may well be out of bounds when
        // it does, and the guard would fail for nothing.
        let on_every_path = cycle.blocks[1..]
            .iter()
            .filter(|&&block| g.dominates(block, counted.latch));
        let users: Vec<_> = on_every_path.flat_map(|&block| g.nodes_of(block)).collect();
        for user in users {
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

/// Emits a linear value in `long` arithmetic, with `at` in place of the loop's index.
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
            let left = evaluate(g, cycle, counted, g.arg(value, 0), at);
            let right = g.arg(value, 1);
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

/// Holds if the loop does not run, or its index does not overflow and every `(index, length)` is in
/// bounds at both ends.
fn predicate(
    g: &mut Graph,
    cycle: &Loop,
    counted: &Counted,
    checks: &[(ValueId, ValueId)],
) -> ValueId {
    let [first, limit] =
        [counted.first, counted.limit].map(|it| g.unary(Unary::Convert, Type::Long, it));
    let mut slack = counted.slack();
    if planted!(g.plant, PredicateMissesInclusiveEnd) {
        slack = -counted.step.signum();
    }
    // The last iteration's index: the furthest that passes the test and is a whole number of steps
    // from the first.
    let mut last = g.binary_with(Binary::Add, limit, slack);
    if counted.step.abs() > 1 {
        let distance = g.binary(Binary::Sub, last, first);
        let overshoot = g.binary_with(Binary::Rem, distance, counted.step);
        last = g.binary(Binary::Sub, last, overshoot);
    }
    let mut safe = match counted.step > 0 {
        true => g.compare_with(Condition::Le, last, i64::from(i32::MAX) - counted.step),
        false => g.compare_with(Condition::Ge, last, i64::from(i32::MIN) - counted.step),
    };
    let mut ends = [first, last];
    if planted!(g.plant, PredicateTestsLastOnly) {
        ends = [last, last];
    }
    for &(index, length) in checks {
        // Any unsigned test before a cold path is taken for a check, so its bound may be negative.
        let length = g.binary_with(Binary::Max, length, 0);
        let length = g.unary(Unary::Convert, Type::Long, length);
        for end in ends {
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

/// Emits a guard at the cursor, with the state that the anchor has for these values of the header's
/// parameters.
fn guard(g: &mut Graph, cycle: &Loop, anchor: ValueId, inputs: Args, condition: ValueId) {
    let mut on_entry: FxHashMap<ValueId, ValueId> =
        g[cycle.header].params.iter().copied().zip(inputs).collect();
    for node in g[cycle.header].body.clone() {
        let mut args = g.args(node);
        for arg in &mut args {
            *arg = on_entry.get(arg).copied().unwrap_or(*arg);
        }
        if node == anchor
            && let Op::Anchor(state) = g[node].op
        {
            args.insert(1, condition);
            g.emit(Op::Guard(Reason::LoopPredicate, state), Type::Void, &args);
            return;
        }
        on_entry.insert(node, g.emit(g[node].op, g[node].ty, &args));
    }
}
