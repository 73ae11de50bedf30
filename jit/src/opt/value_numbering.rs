//! Global value numbering: a node gives way to an equal one that dominates it.

use super::scoped::Scoped;
use crate::Pass;
use crate::code::Service;
use crate::pass_context::PassContext;
use crate::ir::{Graph, Op, OriginId, Type, ValueId, Work};

pub(super) fn run(g: &mut Graph, cx: &mut PassContext<'_>) {
    let mut seen = Scoped::with_capacity(g.nodes.len() / 3);
    for block in g.dominator_order() {
        // A constant's safepoint that was found redundant, and the earlier one, whose result follows it.
        let mut superseded = None;
        g.edit_block(block, |g, node| {
            if let Some(earlier) = superseded
                .take()
                .filter(|_| matches!(g[node].op, Op::Result))
            {
                return g.replace(node, earlier);
            }
            let Some(key) = key(g, node) else { return };
            // What stands for a constant is its result, which a later one needs.
            let is_constant = matches!(
                g[node].op,
                Op::Runtime {
                    work: Work::Service(Service::MakeConstant(_)),
                    ..
                }
            );
            let mut goes = false;
            let earlier = seen.update(g, key, |earlier| {
                goes = earlier.is_some() && cx.fire(Pass::ValueNumbering);
                (!goes && !is_constant).then_some(node)
            });
            match (earlier.filter(|_| goes), g[node].ty) {
                (None, _) => {}
                (earlier, Type::Memory) => {
                    superseded = earlier;
                    g.remove(node);
                }
                (_, Type::Void) => g.remove(node),
                (Some(earlier), _) => g.replace(node, earlier),
            }
        });
    }
}

/// No pure operation has more arguments than a select.
type Operands = [ValueId; 3];

/// What two nodes share if the later one adds nothing.
fn key(g: &Graph, node: ValueId) -> Option<(Op, Type, Operands)> {
    let (op, ty) = (g[node].op, g[node].ty);
    let once = |op: Op| match op {
        // One that catches also dominates the path on which it failed.
        Op::Runtime {
            work: work @ Work::Service(Service::Initialize(_) | Service::MakeConstant(_)),
            catches: false,
            ..
        } => Some((
            Op::Runtime {
                work,
                origin: OriginId::default(),
                catches: false,
            },
            Type::Memory,
            Operands::default(),
        )),
        _ => None,
    };
    match op {
        Op::Check(..) | Op::Guard(..) => Some((Op::Branch, ty, [g.arg(node, 1); 3])),
        Op::Mark { .. } | Op::Entered(_) => Some((op, ty, Operands::default())),
        Op::Runtime { .. } => once(op),
        Op::Result => once(g[g.arg(node, 0)].op),
        _ if op.is_pure() => {
            let mut args = Operands::default();
            args.iter_mut()
                .zip(&g[node].args)
                .for_each(|(slot, &arg)| *slot = g.resolve(arg));
            if matches!(op, Op::Binary(op) if op.is_associative() && ty.is_integer())
                && args[0] > args[1]
            {
                args.swap(0, 1);
            }
            Some((op, ty, args))
        }
        _ => None,
    }
}
