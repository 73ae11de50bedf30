//! Loop-invariant code motion: moves a node to the end of the block that enters its loop.
//!
//! ```text
//!                                   t = a * b + Some.field
//! while (test)                =>    while (test)
//!     use a * b + Some.field            use t
//! ```
//!
//! Inner loops come first and each loop's blocks are in reverse postorder, so a whole expression
//! can leave several loops in one run. The loop must have one entry. Nothing moves from a cold
//! block to one that is not cold.
//!
//! A hoisted node runs even if the loop would never have reached it, so it must not be able to
//! fault. Two kinds of node qualify:
//!
//! - Arithmetic whose arguments are all defined before the loop, except for integer division and
//!   remainder.
//! - A load of a static field or of a method's epoch, which has no address that could be null. Its
//!   [`Place::last_write`] must be before the loop, so a call or a class initialization that may
//!   come before it in the loop keeps it there. It then takes the memory state on entry.
//!
//! A division, or a load from an object, is safe only behind its check, and a check cannot move
//! without throwing too early. These leave a loop by [`super::peel`] instead.

use super::alias::Place;
use crate::Pass;
use crate::decision::words;
use crate::ir::{Graph, Loop, Op, Type, ValueId};
use crate::pass_context::PassContext;
use crate::planted;

pub(super) fn run(g: &mut Graph, cx: &mut PassContext<'_>) {
    for cycle in g.loops() {
        let Some(entry) = cycle.entry else {
            cx.refuse(Pass::Hoist, "several-entries");
            continue;
        };
        let memory_on_entry = g
            .args(g.end(entry))
            .into_iter()
            .find(|&arg| g[arg].ty == Type::Memory);
        for &block in &cycle.blocks {
            let mut body = std::mem::take(&mut g[block].body);
            body.retain(|&node| {
                let op = g[node].op;
                if g[block].cold && !g[entry].cold {
                    return true;
                }
                if !can_leave(g, &cycle, node) {
                    note_refusal(g, cx, &cycle, node);
                    return true;
                }
                if !cx.fire(Pass::Hoist) {
                    return true;
                }
                let outer = words::flag(!cycle.is_innermost, "outer-loop");
                cx.note(
                    Pass::Hoist,
                    "moves",
                    &[words::operation(op), words::ty(g[node].ty), outer],
                );
                if let (Op::Load(_), Some(memory)) = (g[node].op, memory_on_entry) {
                    g[node].args[0] = memory;
                }
                g.cursor = entry;
                g.adopt(node);
                false
            });
            g[block].body = body;
        }
    }
}

/// Most nodes stay because an operand varies, which is not worth recording.
fn note_refusal(g: &Graph, cx: &mut PassContext<'_>, cycle: &Loop, node: ValueId) {
    let invariant = |args: &[ValueId]| args.iter().all(|&arg| cycle.is_invariant(g, arg));
    let reason = match g[node].op {
        Op::Load(cell) if cell.address().is_empty() => "written-in-loop",
        Op::Load(_) if invariant(&g[node].args[1..]) => "needs-check",
        Op::Binary(_) if invariant(&g[node].args) => "may-divide-by-zero",
        _ => return,
    };
    cx.note(Pass::Hoist, "refused", &[reason, words::ty(g[node].ty)]);
}

/// Whether a node can run before the loop instead, with the same result.
fn can_leave(g: &Graph, cycle: &Loop, node: ValueId) -> bool {
    let has_invariant_args = || g[node].args.iter().all(|&arg| cycle.is_invariant(g, arg));
    if planted!(g.plant, HoistDivision) && matches!(g[node].op, Op::Binary(_)) {
        return has_invariant_args();
    }
    match g[node].op {
        Op::Load(cell) if cell.address().is_empty() => {
            let place = Place::of(g, node).expect("it is a load");
            let memory = g.arg(node, 0);
            let header = &g[cycle.header];
            let has_entry_state = cycle.is_invariant(g, memory)
                || header.params.iter().any(|&it| g[it].ty == Type::Memory);
            has_entry_state && cycle.is_invariant(g, place.last_write(g, memory))
        }
        op => op.is_speculatable(g[node].ty) && has_invariant_args(),
    }
}
