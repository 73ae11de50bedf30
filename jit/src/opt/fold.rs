//! Constant folding.
//!
//! One walk over the blocks in reverse postorder meets each definition before its uses, so a whole
//! expression folds at once. There are three rules:
//!
//! ```text
//! v1 = add 2, 3                 =>  5
//! v2 = select 1, a, b           =>  a
//! check or guard on 1           =>  nothing
//! ```
//!
//! The arithmetic is [`eval`]'s, which has Java's meaning: integers wrap, shift counts are masked,
//! and a cast from a float saturates. The host's own operators would be wrong in each of these.
//!
//! An integer division by zero has no value and stays, behind the check that always throws before
//! it. A check or a guard on a false condition stays too. Branches on constants are left to
//! [`super::branches`], and identities with a variable operand to [`super::algebra`].

use crate::decision::words;
use crate::ir::{Binary, Graph, Op, Type, ValueId, eval};
use crate::pass_context::PassContext;
use crate::{Pass, planted};
use smallvec::SmallVec;

pub(super) fn run(g: &mut Graph, cx: &mut PassContext<'_>) {
    g.visit(|g, node| {
        let op = g[node].op;
        let condition = op.condition().and_then(|index| g.bits(g.arg(node, index)));
        match (op, condition) {
            (Op::Check(..) | Op::Guard(..), Some(1..)) if cx.fire(Pass::Fold) => g.remove(node),
            (Op::Select, Some(truth)) if cx.fire(Pass::Fold) => {
                g.replace(node, g.arg(node, if truth != 0 { 1 } else { 2 }))
            }
            _ if op.is_pure() && g.bits(g.arg(node, 0)).is_some() => evaluate(g, cx, node),
            _ => {}
        }
    });
}

/// Replaces a pure node by its value, if all of its arguments are constants.
fn evaluate(g: &mut Graph, cx: &mut PassContext<'_>, node: ValueId) {
    let op = g[node].op;
    let ty = g[node].ty;
    let args = (0..g[node].args.len()).map(|index| g.bits(g.arg(node, index)));
    let Some(args) = args.collect::<Option<SmallVec<[u64; 3]>>>() else {
        return;
    };
    let Some(mut bits) = eval::node(g, node, &args) else {
        return;
    };
    if planted!(cx.options.plant, FoldShiftUnmasked)
        && op == Op::Binary(Binary::Shl)
        && ty == Type::Int
    {
        bits = args[0] << (args[1] % 64);
    }
    if cx.fire(Pass::Fold) {
        let from = words::ty(g[g.arg(node, 0)].ty);
        cx.note(
            Pass::Fold,
            "rule",
            &[words::operation(op), from, words::ty(ty)],
        );
        let constant = g.constant(ty, bits);
        g.replace(node, constant);
    }
}
