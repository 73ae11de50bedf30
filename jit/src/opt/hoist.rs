//! Loop-invariant code motion, for what is safe to run even if the loop would not have run it. What needs a check first
//! leaves a loop by peeling and value numbering instead.

use super::alias::Place;
use crate::Pass;
use crate::pass_context::PassContext;
use crate::decision::words;
use crate::ir::{Graph, Loop, Op, Type, ValueId};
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

fn can_leave(g: &Graph, cycle: &Loop, node: ValueId) -> bool {
    match g[node].op {
        Op::Load(cell) if cell.address().is_empty() => {
            let place = Place::of(g, node).expect("it is a load");
            let (memory, header) = (g.arg(node, 0), &g[cycle.header]);
            let has_entry_state = cycle.is_invariant(g, memory)
                || header.params.iter().any(|&it| g[it].ty == Type::Memory);
            has_entry_state && cycle.is_invariant(g, place.last_write(g, memory))
        }
        Op::Binary(_) if planted!(g.plant, HoistDivision) => {
            g[node].args.iter().all(|&arg| cycle.is_invariant(g, arg))
        }
        op => {
            op.is_speculatable(g[node].ty)
                && g[node].args.iter().all(|&arg| cycle.is_invariant(g, arg))
        }
    }
}
