//! The walk that [`super::null_checks`] and [`super::ranges`] share, in which an analysis learns
//! from the tests that dominate a node.
//!
//! The blocks are visited in a preorder of the dominator tree. The analysis is told that a
//! condition is true or false on entry to a block whose only predecessor branches on it, and that
//! it is true after a check or a guard of it. At each branch, select, check and guard, the analysis
//! is asked whether it knows the outcome already.
//!
//! ```text
//! c = i < n                 c = i < n
//! if (c) {            =>    if (c) {
//!     if (c) ...                if (true) ...
//! }                         }
//! ```
//!
//! A known outcome replaces the condition in that one use, as the example shows. The node that
//! computes the condition may have other uses where less is known, so it is itself replaced only
//! from what is known where it is defined. A check or a guard that is sure to pass is removed.
//!
//! An analysis must keep its facts in the tables of [`super::scoped`], so that a fact is not used
//! outside the blocks that its test dominates.

use crate::Pass;
use crate::decision::words;
use crate::ir::{Graph, Op, ValueId};
use crate::pass_context::PassContext;

/// An analysis that learns from the tests that have been passed.
pub(super) trait Facts {
    /// From the cursor on, the condition is known to have come out this way.
    fn assume(&mut self, g: &Graph, condition: ValueId, truth: bool);
    /// How the condition comes out at the cursor, if that is known.
    fn decide(&mut self, g: &Graph, cx: &mut PassContext<'_>, condition: ValueId) -> Option<bool>;
    /// Looks at a parameter or a node, and may give an equal value that is better.
    fn visit(&mut self, g: &mut Graph, cx: &mut PassContext<'_>, node: ValueId) -> Option<ValueId>;
}

/// Walks the graph with an analysis, and makes the changes that it justifies.
pub(super) fn apply(g: &mut Graph, cx: &mut PassContext<'_>, pass: Pass, facts: &mut impl Facts) {
    for block in g.dominator_order() {
        g.cursor = block;
        if let [from] = g[block].predecessors[..]
            && matches!(g[g.end(from)].op, Op::Branch)
        {
            facts.assume(g, g.arg(g.end(from), 0), g[from].successors[0] == block);
        }
        for index in 0..g[block].params.len() {
            facts.visit(g, cx, g[block].params[index]);
        }
        g.edit_block(block, |g, node| {
            if let Some(index) = g[node].op.condition() {
                let condition = g.arg(node, index);
                let is_check = matches!(g[node].op, Op::Check(..) | Op::Guard(..));
                let known = match g.bits(condition) {
                    // A constant condition is for `fold` and `branches`.
                    Some(_) => None,
                    None => facts.decide(g, cx, condition).filter(|_| cx.fire(pass)),
                };
                if let Some(truth) = known {
                    let [user, test] = [node, condition].map(|it| words::operation(g[it].op));
                    cx.note(pass, "decides", &[user, test, words::flag(truth, "holds")]);
                    cx.note_rewrite(pass, g, condition);
                }
                match known {
                    Some(true) if is_check => return g.remove(node),
                    Some(truth) => g[node].args[index] = g.int(truth.into()),
                    None if is_check => facts.assume(g, condition, true),
                    None => {}
                }
            }
            if cx.allows(pass)
                && let Some(better) = facts.visit(g, cx, node)
            {
                cx.fire(pass);
                cx.note_rewrite(pass, g, node);
                g.replace(node, better);
            }
        });
    }
}
