//! If-conversion: turns a branch whose two sides compute little, and then meet, into selects.
//!
//! Both successors of the branch must be single blocks that jump to the same merge. Their nodes
//! move up into the branching block, which then jumps to the merge itself. Each argument on which
//! the two jumps differ becomes a select.
//!
//! ```text
//! b0: branch c -> b1, b2               b0: x = a + 1
//! b1: x = a + 1; jump x -> b3    =>        v = select c, x, a
//! b2: jump a -> b3                         jump v -> b3
//! ```
//!
//! Both sides now always run, so every node in them must be safe to run where the program would not
//! have run it ([`Op::is_speculatable`]). That rules out loads and integer divisions, whose safety
//! may rest on this very branch, and every effect. As neither side changes memory, no select is
//! ever needed for it.
//!
//! Running both sides takes time, so only a branch of a low [`cost`] is converted, unless the
//! control plane says otherwise.

use crate::Pass;
use crate::decision::words;
use crate::ir::{Args, BlockId, Graph, Op, Type, ValueId};
use crate::pass_context::PassContext;
use crate::planted;

/// The highest [`cost`] that is converted by default.
const CHEAP: usize = 4;
/// The highest that the control plane may ask for.
const MOST: usize = 16;

pub(super) fn run(g: &mut Graph, cx: &mut PassContext<'_>) {
    for block in g.block_ids().rev() {
        let Some(cost) = cost(g, cx, block) else {
            continue;
        };
        if cost > MOST || !cx.decide(cost <= CHEAP) {
            cx.note(
                Pass::IfConversion,
                "refused",
                &["too-costly", words::count(cost)],
            );
        } else if cx.fire(Pass::IfConversion) {
            convert(g, cx, block);
        }
    }
}

/// The nodes on both sides of a block's branch, plus the selects that it needs. `None` if it cannot
/// be converted.
fn cost(g: &Graph, cx: &mut PassContext<'_>, block: BlockId) -> Option<usize> {
    let (Op::Branch, &[if_true, if_false]) = (g[g.end(block)].op, &g[block].successors[..]) else {
        return None;
    };
    let ends = [g.end(if_true), g.end(if_false)];
    let nodes = || g[if_true].body.iter().chain(&g[if_false].body);
    let meet = ends.iter().all(|&end| g[end].op == Op::Jump)
        && g[if_true].successors == g[if_false].successors;
    if !meet {
        return None;
    }
    let may_run_early = |node: ValueId| {
        if planted!(g.plant, IfConversionDivides) && matches!(g[node].op, Op::Binary(_)) {
            return true;
        }
        g[node].op.is_speculatable(g[node].ty)
    };
    if let Some(&node) = nodes().find(|&&node| !may_run_early(node)) {
        cx.note(
            Pass::IfConversion,
            "refused",
            &["effect", words::operation(g[node].op)],
        );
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

fn convert(g: &mut Graph, cx: &mut PassContext<'_>, block: BlockId) {
    let condition = g.arg(g.end(block), 0);
    let sides = g[block].successors.clone();
    g.cursor = block;
    for &side in &sides {
        for node in std::mem::take(&mut g[side].body) {
            g.adopt(node);
        }
    }
    let pairs = g
        .args(g.end(sides[0]))
        .into_iter()
        .zip(g.args(g.end(sides[1])));
    let tested = g
        .comparison(condition, true)
        .map_or(Type::Int, |(_, left, _)| g[left].ty);
    let mut args = Args::new();
    let mut selects = 0;
    let mut previous = Type::Void;
    for (a, b) in pairs {
        if a == b {
            args.push(a);
            continue;
        }
        let ty = g[a].ty;
        let select = g.select(condition, a, b);
        if planted!(g.plant, SelectsOfTwoTypesSwapped) {
            let is_wide = (tested == Type::Long) | (tested == Type::Double);
            if is_wide & previous.is_integer() & ty.is_float() {
                g[select].args.swap(1, 2);
            }
        }
        args.push(select);
        cx.note(
            Pass::IfConversion,
            "select",
            &[words::ty(tested), words::ty(previous), words::ty(ty)],
        );
        selects += 1;
        previous = ty;
    }
    cx.note(
        Pass::IfConversion,
        "selects",
        &[words::count(selects), words::ty(tested)],
    );
    g.jump(block, g[sides[0]].successors[0], &args);
}
