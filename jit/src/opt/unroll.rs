//! Loop unrolling. A [`MainLoop`] runs several copies of a counted loop's body for one test, and
//! the original loop runs what is left.
//!
//! ```text
//!                                   for (; i < n - 3; i += 4) {
//! for (; i < n; i++)                    body(i); body(i + 1); body(i + 2); body(i + 3)
//!     body(i)                 =>    }
//!                                   for (; i < n; i++) body(i)
//! ```
//!
//! Each copy starts from the values that the one before passes along its back edge. It has all of
//! the header's nodes, but jumps straight to the body instead of testing. That is right because the
//! main loop's bound shows that each of these tests would pass; [`super::iteration`] explains the
//! bound, and how it avoids overflow. Checks and guards are copied with their frame states, so a
//! copy can throw or leave for the interpreter in the middle of a group.
//!
//! The loop must be innermost, and its header must be its only exit. A loop that has been
//! vectorized is left alone. By default the factor is at most [`MAX_FACTOR`], less for a large
//! loop, and a loop with a safepoint is not unrolled. The control plane may choose any factor up
//! to 8.
//!
//! The copies have no `Fuel` nodes. The main loop pays one unit for each iteration of the group,
//! all at its back edge.

use super::iteration::{Iteration, MainLoop};
use crate::Pass;
use crate::decision::words;
use crate::ir::{Binary, BlockId, Condition, Counted, Graph, Loop, Op, Type};
use crate::pass_context::PassContext;
use crate::planted;
use smallvec::SmallVec;

/// The size, in nodes, that the main loop should stay under.
const TARGET_SIZE: usize = 96;
/// The largest loop that the control plane may unroll.
const MAX_SIZE: usize = 100;
const MAX_FACTOR: usize = 4;
/// A group's span must fit an `int`.
const MAX_STEP: i64 = 1 << 20;
/// Unrolling stops at a graph of this many nodes.
const MAX_NODES: usize = 20_000;

pub(super) fn run(g: &mut Graph, cx: &mut PassContext<'_>) {
    for cycle in g.loops() {
        let Some(counted) = cycle.counted(g) else {
            cx.refuse(Pass::Unroll, words::why_uncounted(g, &cycle));
            continue;
        };
        let size = cycle.nodes(g).count();
        if let Some(reason) = obstacle(g, &cycle, &counted, size) {
            cx.refuse(Pass::Unroll, reason);
            continue;
        }
        let calls = cycle
            .nodes(g)
            .any(|node| matches!(g[node].op, Op::Runtime { .. }));
        let factor = if calls {
            1
        } else {
            (TARGET_SIZE / size).min(MAX_FACTOR)
        };
        let factor = cx
            .perturb()
            .map_or(factor, |byte| usize::from(byte % 8) + 1);
        if factor <= 1 {
            cx.refuse(Pass::Unroll, if calls { "calls" } else { "no-gain" });
        } else if cx.fire(Pass::Unroll) {
            cx.note_counted(Pass::Unroll, g, &cycle, &counted);
            cx.note(
                Pass::Unroll,
                "factor",
                &[words::count(factor), words::stride(counted.step)],
            );
            unroll(g, &cycle, &counted, factor as i8);
        }
    }
}

/// Why a counted loop of this size cannot be unrolled, if it cannot.
fn obstacle(g: &Graph, cycle: &Loop, counted: &Counted, size: usize) -> Option<&'static str> {
    if counted.step.abs() > MAX_STEP {
        Some("huge-stride")
    } else if !cycle.is_innermost {
        Some("outer-loop")
    } else if !cycle.has_one_exit(g) {
        Some("several-exits")
    } else if g[cycle.header].settled {
        Some("vectorized")
    } else if size > MAX_SIZE || g.nodes.len() > MAX_NODES {
        Some("too-large")
    } else {
        None
    }
}

fn unroll(g: &mut Graph, cycle: &Loop, counted: &Counted, factor: i8) {
    g.cursor = counted.entry;
    let mut bound = MainLoop::bound(g, counted, factor.into());
    if planted!(g.plant, UnrollOverrunsDownward)
        & (counted.condition == Condition::Ge)
        & (counted.step < -1)
        & !matches!(g[g.resolve(counted.limit)].op, Op::Constant(_))
        & !counted.step.unsigned_abs().is_power_of_two()
    {
        bound = g.binary_with(Binary::Add, bound, counted.step);
    }
    let main = MainLoop::insert(g, cycle, counted, bound, &g.args(g.end(counted.entry)));
    g.jump(main.exit, cycle.header, &main.params);

    let mut previous = main.body;
    let mut values = main.params.clone();
    for turn in 1..=factor {
        let copy = Iteration::copy(g, cycle, &values, |op| !matches!(op, Op::Fuel(_)));
        g.jump(previous, copy.block(cycle.header), &[]);
        g.jump(copy.block(cycle.header), copy.block(counted.body), &[]);
        for &block in cycle.blocks[1..]
            .iter()
            .filter(|&&block| block != counted.latch)
        {
            let successors: SmallVec<[BlockId; 2]> = g[block]
                .successors
                .iter()
                .map(|&to| copy.block(to))
                .collect();
            copy.end_like(g, block, &successors);
        }
        let mut next = copy.args(g, g.end(counted.latch));
        if planted!(g.plant, UnrollStaleMerge) {
            let stores = values
                .iter()
                .fold(false, |stores, &it| stores | (g[it].ty == Type::Memory));
            for (position, value) in g.args(g.end(counted.latch)).into_iter().enumerate() {
                let node = &g[value];
                let is_merge = matches!(node.op, Op::Param) & (node.block > cycle.header);
                let is_wide = (node.ty == Type::Long) | (node.ty == Type::Double);
                if (turn == factor) & stores & is_merge & is_wide & (counted.step < -1) {
                    next[position] = values[position];
                }
            }
        }
        previous = copy.block(counted.latch);
        values = next;
    }
    g.cursor = previous;
    g.emit(Op::Fuel(factor), Type::Void, &[]);
    g.jump(previous, main.header, &values);
}
