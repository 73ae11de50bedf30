//! Global value numbering: a node gives way to an equal one that dominates it.

use super::facts::Scoped;
use crate::Pass;
use crate::code::Service;
use crate::compilation::Compilation;
use crate::ir::{Args, Graph, Op, OriginId, Type, ValueId, Work};

pub(super) fn run(g: &mut Graph, cx: &mut Compilation<'_>) {
    let mut seen = Scoped::new();
    for block in g.dominator_order() {
        // A constant's safepoint that was found redundant, and the earlier one, whose result follows it.
        let mut superseded = None;
        g.edit_block(block, |g, node| {
            if let Some(earlier) = superseded.take().filter(|_| g[node].op == Op::Result) {
                return g.replace(node, earlier);
            }
            let Some(key) = key(g, node) else { return };
            match seen.get(g, &key) {
                Some(earlier) if cx.fire(Pass::ValueNumbering) => match g[node].ty {
                    Type::Memory => {
                        superseded = Some(earlier);
                        g.remove(node);
                    }
                    Type::Void => g.remove(node),
                    _ => g.replace(node, earlier),
                },
                _ if matches!(key.0, Op::Runtime { work: Work::Service(Service::MakeConstant(_)), .. }) => {
                    if g[node].op == Op::Result {
                        seen.insert(g, key, node);
                    }
                }
                _ => seen.insert(g, key, node),
            }
        });
    }
}

/// What two nodes share if the later one adds nothing.
fn key(g: &Graph, node: ValueId) -> Option<(Op, Type, Args)> {
    let (op, ty) = (g[node].op, g[node].ty);
    let once = |op: Op| match op {
        // One that catches also dominates the path on which it failed.
        Op::Runtime {
            work: work @ Work::Service(Service::Initialize(_) | Service::MakeConstant(_)),
            catches: false,
            ..
        } => Some((Op::Runtime { work, origin: OriginId::default(), catches: false }, Type::Memory, Args::new())),
        _ => None,
    };
    match op {
        Op::Check(..) | Op::Guard(..) => Some((Op::Branch, ty, Args::from_slice(&[g.arg(node, 1)]))),
        Op::Mark { .. } | Op::Entered(_) => Some((op, ty, Args::new())),
        Op::Runtime { .. } => once(op),
        Op::Result => once(g[g.arg(node, 0)].op),
        _ if op.is_pure() => {
            let mut args = g.args(node);
            if matches!(op, Op::Binary(op) if op.is_associative() && ty.is_integer()) {
                args.sort_unstable();
            }
            Some((op, ty, args))
        }
        _ => None,
    }
}
