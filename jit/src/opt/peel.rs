//! Loop peeling: puts a copy of the first iteration in front of a loop.
//!
//! ```text
//!                              if (!test) goto done
//! while (test) {               check a != null; use a.f
//!     check a != null    =>    while (test) {
//!     use a.f                      check a != null; use a.f
//! }                            }
//!                              done:
//! ```
//!
//! Peeling removes nothing itself. But the copy's invariant checks and loads now dominate those in
//! the loop, so value numbering and load elimination can remove the latter. Unlike hoisting, this
//! needs no proof that a node is safe to run early: the copy includes the loop's tests, so
//! everything runs, and throws, just when it did before.
//!
//! The loop must be innermost, with one entry and one back edge. It may have several exits. By
//! default it is peeled only if some node [`repeats_itself`].
//!
//! The header's parameters are replaced in the copy by the values on entry, and the copy's back
//! edge becomes the loop's entry. Each exit can now be reached from both the copy and the loop. A
//! use after the loop of a value from inside it must therefore see either definition, and gets
//! block parameters from a [`Variable`].

use super::iteration::Iteration;
use crate::Pass;
use crate::code::Service;
use crate::decision::words;
use crate::ir::{BlockId, Graph, Loop, Op, ValueId, Variable, Work};
use crate::pass_context::PassContext;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// The largest loop that is peeled, in nodes.
const MAX_SIZE: usize = 200;
/// Each peeling searches the graph for uses, so a huge method gets only this many.
const MAX_LOOPS: usize = 16;

pub(super) fn run(g: &mut Graph, cx: &mut PassContext<'_>) {
    for cycle in g
        .loops()
        .into_iter()
        .filter(|cycle| cycle.is_innermost)
        .take(MAX_LOOPS)
    {
        let (Some(entry), Some(_)) = (cycle.entry, cycle.latch) else {
            cx.refuse(Pass::Peel, words::why_uncounted(g, &cycle));
            continue;
        };
        let gain = cycle.nodes(g).find(|&node| repeats_itself(g, &cycle, node));
        if cycle.nodes(g).count() > MAX_SIZE {
            cx.refuse(Pass::Peel, "too-large");
        } else if !cx.decide(gain.is_some()) {
            cx.refuse(Pass::Peel, "no-gain");
        } else if cx.fire(Pass::Peel) {
            let gain = gain.map_or("nothing", |node| words::operation(g[node].op));
            let exits = words::flag(!cycle.has_one_exit(g), "several-exits");
            cx.note(Pass::Peel, "saves", &[gain, exits]);
            cx.note_loop(Pass::Peel, g, &cycle);
            peel(g, &cycle, entry);
        }
    }
}

/// Whether a node does the same in every iteration, so that its peeled copy is likely to make it
/// redundant.
fn repeats_itself(g: &Graph, cycle: &Loop, node: ValueId) -> bool {
    let invariant = |args: &[ValueId]| args.iter().all(|&arg| cycle.is_invariant(g, arg));
    match g[node].op {
        Op::Check(..) | Op::Guard(..) => invariant(&g[node].args[1..2]),
        Op::Branch => {
            invariant(&g[node].args)
                && g[g[node].block]
                    .successors
                    .iter()
                    .any(|&to| !cycle.contains(to))
        }
        Op::Length | Op::ClassOf | Op::Instance { .. } => invariant(&g[node].args),
        Op::Load(cell) => !cell.address().is_empty() && invariant(&g[node].args[1..]),
        Op::Runtime {
            work: Work::Service(Service::Initialize(_)),
            catches: false,
            ..
        } => true,
        _ => false,
    }
}

/// A new block that only jumps to `to`.
fn edge_to(g: &mut Graph, to: BlockId) -> BlockId {
    let edge = g.add_block(g[to].cold);
    g.jump(edge, to, &[]);
    edge
}

fn peel(g: &mut Graph, cycle: &Loop, entry: BlockId) {
    let outside = g
        .block_ids()
        .filter(|&block| !cycle.contains(block))
        .flat_map(|block| g.nodes_of(block));
    let args = outside.flat_map(|user| (0..g[user].args.len()).map(move |index| (user, index)));
    let later_uses: Vec<_> = args
        .filter(|&(user, index)| !cycle.is_invariant(g, g[user].args[index]))
        .collect();

    let first = Iteration::copy(g, cycle, &g.args(g.end(entry)), |op| !op.is_gone());
    g.jump(entry, first.block(cycle.header), &[]);
    for &block in &cycle.blocks {
        // The successors of the block, and those of its copy.
        let mut own = SmallVec::<[_; 2]>::new();
        let mut copied = SmallVec::<[_; 2]>::new();
        for to in g[block].successors.clone() {
            if to == cycle.header {
                // The copy's back edge enters the loop.
                own.push(to);
                copied.push(to);
            } else if cycle.contains(to) {
                own.push(to);
                copied.push(first.block(to));
            } else {
                // An exit becomes a merge, which only jumps may lead to.
                own.push(edge_to(g, to));
                copied.push(edge_to(g, to));
            }
        }
        first.end_like(g, block, &copied);
        let end = g.end(block);
        g.set_end(block, g[end].op, &g.args(end), &own);
    }

    // After the loop, a value from inside it may also come from the peeled iteration.
    let mut variables = FxHashMap::default();
    for (user, index) in later_uses {
        let value = g.arg(user, index);
        let variable = variables.entry(value).or_insert_with(|| {
            let mut variable = Variable::new(g[value].ty);
            variable.assign(g[value].block, value);
            variable.assign(first.block(g[value].block), first.value(value));
            variable
        });
        g[user].args[index] = variable.on_entry(g, g[user].block);
    }
}
