//! Folds the two tests of a range into one unsigned test.
//!
//! ```text
//! 0 <= i && i < a.length    =>  i below a.length
//! '0' <= c && c <= '9'      =>  c - '0' below-or-equal 9
//! ```
//!
//! Subtracting the floor maps the range to `0..=span`. Every other `int` wraps to an unsigned
//! number above `span`, so one comparison rejects both sides. The negated form,
//! `c < '0' || c > '9'`, is the same graph with the successors swapped.
//!
//! The pass looks for two branches in a row that compare the same `int`, in either order. The first
//! becomes a jump, and the second makes the new test. That needs all of the following:
//!
//! - Both fail through empty blocks to the same merge, with the same arguments, so it does not
//!   matter which one failed.
//! - The second branch's block holds only nodes that are safe to run when the first test would have
//!   failed.
//! - One test is a constant lower bound, and the other an upper bound.
//! - The span is not negative, or it would be a huge unsigned number that lets nearly everything
//!   through. So the ceiling is a constant that is at least the floor, or the floor is 0 and the
//!   ceiling is an array's length.

use crate::Pass;
use crate::decision::words;
use crate::ir::{Args, Binary, BlockId, Condition, Graph, Op, Type, ValueId};
use crate::pass_context::PassContext;
use crate::planted;

pub(super) fn run(g: &mut Graph, cx: &mut PassContext<'_>) {
    for block in g.block_ids() {
        // Either successor of either branch may be the one where the value is in range.
        for (side, second_side) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            fold(g, cx, block, side, second_side);
        }
    }
}

/// A branch, seen from one of its successors.
struct Test {
    condition: Condition,
    value: ValueId,
    bound: ValueId,
    passed: BlockId,
    failed: BlockId,
}

impl Test {
    fn of(g: &Graph, block: BlockId, side: usize) -> Option<Self> {
        let end = Some(g.end(block)).filter(|&end| g[end].op == Op::Branch)?;
        let (condition, value, bound) = g.comparison(g.arg(end, 0), side == 0)?;
        let (passed, failed) = (g[block].successors[side], g[block].successors[1 - side]);
        (g[value].ty == Type::Int).then_some(Self {
            condition,
            value,
            bound,
            passed,
            failed,
        })
    }

    /// Where failing leads, if it does nothing on the way.
    fn failure(&self, g: &Graph) -> Option<(BlockId, Args)> {
        let end = g.end(self.failed);
        (g[self.failed].body.is_empty() && g[end].op == Op::Jump)
            .then(|| (g[self.failed].successors[0], g.args(end)))
    }

    /// The least value that passes, if the test is a constant lower bound.
    fn floor(&self, g: &Graph) -> Option<i64> {
        let bound = g.integer(self.bound)?;
        if planted!(g.plant, UnsignedFloorInclusive) && self.condition == Condition::Gt {
            return Some(bound);
        }
        match self.condition {
            Condition::Ge => Some(bound),
            Condition::Gt => Some(bound + 1),
            _ => None,
        }
    }
}

/// Folds a block's test with the test in its successor `side`. `None` if it changes nothing.
fn fold(
    g: &mut Graph,
    cx: &mut PassContext<'_>,
    block: BlockId,
    side: usize,
    second_side: usize,
) -> Option<()> {
    let first = Test::of(g, block, side)?;
    let second = Test::of(g, first.passed, second_side)?;
    // An integer test says nothing of whether an array is null, so a length may be read before it.
    let runs_anyway =
        |&node: &ValueId| g[node].op.is_speculatable(g[node].ty) || g[node].op == Op::Length;
    if first.value != second.value {
        return None;
    }
    let mut refuse = |reason| {
        cx.refuse(Pass::UnsignedCompare, reason);
        None
    };
    if first.failure(g)? != second.failure(g)? {
        return refuse("fail-apart");
    }
    if !g[first.passed].body.iter().all(runs_anyway) {
        return refuse("effect-between");
    }
    let (floor, upper) = match (first.floor(g), second.floor(g)) {
        (Some(floor), _) => (floor, &second),
        (None, Some(floor)) => (floor, &first),
        (None, None) => return refuse("no-constant-floor"),
    };
    let ceiling = g.integer(upper.bound);
    let mut obstacle = match ceiling {
        Some(ceiling) if ceiling < floor => Some("empty-range"),
        None if floor != 0 || g[upper.bound].op != Op::Length => Some("ceiling-of-any-sign"),
        _ => None,
    };
    if planted!(g.plant, UnsignedEmptyRange) && ceiling.is_some() {
        obstacle = None;
    }
    if planted!(g.plant, UnsignedBoundOfAnySign) && ceiling.is_none() && floor == 0 {
        obstacle = None;
    }
    if let Some(reason) = obstacle {
        return refuse(reason);
    }
    if !matches!(upper.condition, Condition::Lt | Condition::Le) {
        return refuse("no-ceiling");
    }
    if !cx.fire(Pass::UnsignedCompare) {
        return None;
    }
    let [a, b] = [&first, &second].map(|test| words::condition(test.condition));
    let sign = words::flag(floor < 0, "negative-floor");
    cx.note(
        Pass::UnsignedCompare,
        "folds",
        &[a, b, words::loop_end(g, upper.bound), sign],
    );

    g.cursor = first.passed;
    let unsigned = Condition::with(upper.condition.outcomes(), true);
    let offset = g.binary_with(Binary::Sub, first.value, floor);
    let inside = match ceiling {
        Some(ceiling) => g.compare_with(unsigned, offset, ceiling - floor),
        None => g.compare(unsigned, offset, upper.bound),
    };
    g.jump(block, first.passed, &[]);
    g.set_end(
        first.passed,
        Op::Branch,
        &[inside],
        &[second.passed, second.failed],
    );
    Some(())
}
