//! Global value numbering: replaces a node by an equal one that dominates it.
//!
//! The pass walks the dominator tree with a [`Scoped`] table from a node's [`key`] to the first
//! node that had it. Arguments are replaced before their users are seen, so equal expressions of
//! any depth are found in one walk.
//!
//! ```text
//! v1 = add a, b            v1 = add a, b
//! check null c             check null c
//! v2 = add b, a      =>
//! check null c
//! use v2                   use v1
//! ```
//!
//! These nodes have keys:
//!
//! - A pure node, whose value depends on its arguments alone. The operands of a commutative integer
//!   operation are sorted.
//! - A check or a guard. Control gets past one only if its condition holds, so a later one of
//!   either kind on that condition cannot fail.
//! - The initialization of a class, and the making of a constant object. Doing either again has no
//!   effect. This holds only for a safepoint that unwinds when it fails: after one that catches,
//!   control also goes on when the work was not done.
//! - Coverage marks, and the record that a method was entered. Both only set bits.
//!
//! No node moves, so a division or an array's length is never computed before the check that makes
//! it safe. Loads depend on memory, and are left to [`super::loads`].

use super::scoped::Scoped;
use crate::Pass;
use crate::code::Service;
use crate::ir::{Graph, Op, OriginId, Type, ValueId, Work};
use crate::pass_context::PassContext;

pub(super) fn run(g: &mut Graph, cx: &mut PassContext<'_>) {
    let mut seen = Scoped::with_capacity(g.nodes.len() / 3);
    for block in g.dominator_order() {
        // When the safepoint that makes a constant object has just been removed, this holds the
        // earlier object. The next node is the safepoint's `Result`, which it replaces.
        let mut superseded = None;
        g.edit_block(block, |g, node| {
            if let Some(earlier) = superseded.take()
                && matches!(g[node].op, Op::Result)
            {
                return g.replace(node, earlier);
            }
            let Some(key) = key(g, node) else { return };
            // A constant object's safepoint is not entered in the table. Its `Result` is, under the
            // same key, because that is the value which a duplicate needs.
            let is_constant = matches!(
                g[node].op,
                Op::Runtime {
                    work: Work::Service(Service::MakeConstant(_)),
                    ..
                }
            );
            let mut is_redundant = false;
            let earlier = seen.update(g, key, |earlier| {
                is_redundant = earlier.is_some() && cx.fire(Pass::ValueNumbering);
                (!is_redundant && !is_constant).then_some(node)
            });
            if is_redundant && let Some(earlier) = earlier {
                match g[node].ty {
                    Type::Memory => {
                        superseded = Some(earlier);
                        g.remove(node);
                    }
                    Type::Void => g.remove(node),
                    _ => g.replace(node, earlier),
                }
            }
        });
    }
}

/// No pure operation has more arguments than a select.
type Operands = [ValueId; 3];

/// A node is redundant if a node with the same key dominates it. `None` if it never is.
fn key(g: &Graph, node: ValueId) -> Option<(Op, Type, Operands)> {
    let op = g[node].op;
    let ty = g[node].ty;
    let once = |op: Op| match op {
        // A safepoint that catches is left out, since it also dominates the path on which it
        // failed.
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
        // Only the condition matters, so checks and guards share a key. `Branch` is just its tag.
        Op::Check(..) | Op::Guard(..) => Some((Op::Branch, ty, [g.arg(node, 1); 3])),
        Op::Mark { .. } | Op::Entered(_) => Some((op, ty, Operands::default())),
        Op::Runtime { .. } => once(op),
        Op::Result => once(g[g.arg(node, 0)].op),
        _ if op.is_pure() => {
            let mut args = Operands::default();
            for (slot, &arg) in args.iter_mut().zip(&g[node].args) {
                *slot = g.resolve(arg);
            }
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
