//! Loop-invariant code motion, for what is safe to run even if the loop would not have run it. What needs a check first
//! leaves a loop by peeling and value numbering instead.

use super::alias::Place;
use crate::Pass;
use crate::compilation::Compilation;
use crate::ir::{Graph, Loop, Op, Type, ValueId};
use crate::planted;

pub(super) fn run(g: &mut Graph, cx: &mut Compilation<'_>) {
    for cycle in g.loops() {
        let Some(entry) = cycle.entry else { continue };
        let memory_on_entry = g
            .args(g.end(entry))
            .into_iter()
            .find(|&arg| g[arg].ty == Type::Memory);
        for &block in &cycle.blocks {
            let mut body = std::mem::take(&mut g[block].body);
            body.retain(|&node| {
                if (g[block].cold && !g[entry].cold)
                    || !can_leave(g, &cycle, node)
                    || !cx.fire(Pass::Hoist)
                {
                    return true;
                }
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
