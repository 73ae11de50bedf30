//! Turns a branch whose two sides only compute a little, and then meet, into selects.

use crate::Pass;
use crate::compilation::Compilation;
use crate::ir::{Args, BlockId, Graph, Op, ValueId};
use crate::planted;

/// The most nodes on both sides and selects together, by default and under the control plane.
const CHEAP: usize = 4;
const MOST: usize = 16;

pub(super) fn run(g: &mut Graph, cx: &mut Compilation<'_>) {
    for block in g.block_ids().rev() {
        if cost(g, block).is_some_and(|cost| cost <= MOST && cx.decide(cost <= CHEAP))
            && cx.fire(Pass::IfConversion)
        {
            convert(g, block);
        }
    }
}

fn cost(g: &Graph, block: BlockId) -> Option<usize> {
    let (Op::Branch, &[if_true, if_false]) = (g[g.end(block)].op, &g[block].successors[..]) else {
        return None;
    };
    let (ends, nodes) = ([g.end(if_true), g.end(if_false)], || {
        g[if_true].body.iter().chain(&g[if_false].body)
    });
    let meet = ends.iter().all(|&end| g[end].op == Op::Jump)
        && g[if_true].successors == g[if_false].successors;
    if !meet
        || !nodes().all(|&node| {
            g[node].op.is_speculatable(g[node].ty)
                || (planted!(g.plant, IfConversionDivides) && matches!(g[node].op, Op::Binary(_)))
        })
    {
        return None;
    }
    let selects = g
        .args(ends[0])
        .into_iter()
        .zip(g.args(ends[1]))
        .filter(|(a, b)| a != b)
        .count();
    Some(nodes().count() + selects)
}

fn convert(g: &mut Graph, block: BlockId) {
    let (condition, sides) = (g.arg(g.end(block), 0), g[block].successors.clone());
    g.cursor = block;
    for &side in &sides {
        std::mem::take(&mut g[side].body)
            .into_iter()
            .for_each(|node| g.adopt(node));
    }
    let pairs = g
        .args(g.end(sides[0]))
        .into_iter()
        .zip(g.args(g.end(sides[1])));
    let args: Args = pairs
        .map(|(a, b): (ValueId, ValueId)| if a == b { a } else { g.select(condition, a, b) })
        .collect();
    g.jump(block, g[sides[0]].successors[0], &args);
}
