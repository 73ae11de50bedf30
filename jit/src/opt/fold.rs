//! Constant folding.

use crate::pass_context::PassContext;
use crate::decision::words;
use crate::ir::{Binary, Graph, Op, Type, eval};
use crate::{Pass, planted};
use smallvec::SmallVec;

pub(super) fn run(g: &mut Graph, cx: &mut PassContext<'_>) {
    g.visit(|g, node| {
        let (op, ty) = (g[node].op, g[node].ty);
        let condition = op.condition().and_then(|index| g.bits(g.arg(node, index)));
        match (op, condition) {
            (Op::Check(..) | Op::Guard(..), Some(1..)) if cx.fire(Pass::Fold) => g.remove(node),
            (Op::Select, Some(truth)) if cx.fire(Pass::Fold) => {
                g.replace(node, g.arg(node, if truth != 0 { 1 } else { 2 }))
            }
            _ if op.is_pure() && g.bits(g.arg(node, 0)).is_some() => {
                let args = (0..g[node].args.len()).map(|index| g.bits(g.arg(node, index)));
                let Some(args) = args.collect::<Option<SmallVec<[u64; 3]>>>() else {
                    return;
                };
                let unmasked = planted!(cx.options.plant, FoldShiftUnmasked)
                    && (op, ty) == (Op::Binary(Binary::Shl), Type::Int);
                let bits = if unmasked {
                    Some(args[0] << (args[1] % 64))
                } else {
                    eval::node(g, node, &args)
                };
                if let Some(bits) = bits.filter(|_| cx.fire(Pass::Fold)) {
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
            _ => {}
        }
    });
}
