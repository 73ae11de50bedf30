//! What is known at a point because of what dominates it.

use crate::Pass;
use crate::pass_context::PassContext;
use crate::decision::words;
use crate::ir::{Graph, Op, ValueId};

/// An analysis that learns from the tests that have been passed.
pub(super) trait Facts {
    /// From the cursor on, the condition is known to have come out this way.
    fn assume(&mut self, g: &Graph, condition: ValueId, truth: bool);
    /// How the condition comes out at the cursor, if that is known.
    fn decide(&mut self, g: &Graph, cx: &mut PassContext<'_>, condition: ValueId) -> Option<bool>;
    /// Looks at a parameter or a node, and may give an equal value that is better.
    fn visit(&mut self, g: &mut Graph, cx: &mut PassContext<'_>, node: ValueId) -> Option<ValueId>;
}

/// Makes conditions constant where they are used. The node that computes one may be shared with uses that know less.
pub(super) fn apply(g: &mut Graph, cx: &mut PassContext<'_>, pass: Pass, facts: &mut impl Facts) {
    for block in g.dominator_order() {
        g.cursor = block;
        if let [from] = g[block].predecessors[..]
            && matches!(g[g.end(from)].op, Op::Branch)
        {
            facts.assume(g, g.arg(g.end(from), 0), g[from].successors[0] == block);
        }
        (0..g[block].params.len()).for_each(|index| _ = facts.visit(g, cx, g[block].params[index]));
        g.edit_block(block, |g, node| {
            if let Some(index) = g[node].op.condition() {
                let (condition, is_check) = (g.arg(node, index), index > 0);
                let known = g
                    .bits(condition)
                    .is_none()
                    .then(|| facts.decide(g, cx, condition))
                    .flatten();
                let known = known.filter(|_| cx.fire(pass));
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
