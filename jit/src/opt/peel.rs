//! Loop peeling. The first iteration's invariant checks and loads then dominate those in the loop, which other passes
//! remove.

use super::iteration::Iteration;
use crate::Pass;
use crate::code::Service;
use crate::pass_context::PassContext;
use crate::decision::words;
use crate::ir::{BlockId, Graph, Loop, Op, ValueId, Variable, Work};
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
        let (mut own, mut copied) = (SmallVec::<[_; 2]>::new(), SmallVec::<[_; 2]>::new());
        for to in g[block].successors.clone() {
            // An exit becomes a merge, which only jumps may lead to.
            let [from_loop, from_copy] = match cycle.contains(to) {
                true => [
                    to,
                    if to == cycle.header {
                        to
                    } else {
                        first.block(to)
                    },
                ],
                false => [(); 2].map(|()| {
                    let edge = g.add_block(g[to].cold);
                    g.jump(edge, to, &[]);
                    edge
                }),
            };
            own.push(from_loop);
            copied.push(from_copy);
        }
        first.end_like(g, block, &copied);
        let end = g.end(block);
        g.set_end(block, g[end].op, &g.args(end), &own);
    }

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
