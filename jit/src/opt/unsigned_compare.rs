//! Folds two tests that fail to the same place, as in `0 <= i && i < a.length` or `c < '0' || c > '9'`, into one unsigned
//! test.

use crate::Pass;
use crate::pass_context::PassContext;
use crate::decision::words;
use crate::ir::{Args, Binary, BlockId, Condition, Graph, Op, Type, ValueId};
use crate::planted;

pub(super) fn run(g: &mut Graph, cx: &mut PassContext<'_>) {
    for block in g.block_ids() {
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

    /// The least value that passes.
    fn floor(&self, g: &Graph) -> Option<i64> {
        let is_strict = matches!(self.condition, Condition::Gt | Condition::Ge)
            .then_some(self.condition == Condition::Gt)?;
        Some(
            g.integer(self.bound)?
                + i64::from(is_strict && !planted!(g.plant, UnsignedFloorInclusive)),
        )
    }
}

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
    let span = match g.integer(upper.bound) {
        Some(ceiling) if ceiling >= floor || planted!(g.plant, UnsignedEmptyRange) => {
            Some(ceiling - floor)
        }
        None if floor == 0
            && (g[upper.bound].op == Op::Length || planted!(g.plant, UnsignedBoundOfAnySign)) =>
        {
            None
        }
        Some(_) => return refuse("empty-range"),
        None => return refuse("ceiling-of-any-sign"),
    };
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
    let inside = match span {
        Some(span) => g.compare_with(unsigned, offset, span),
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
