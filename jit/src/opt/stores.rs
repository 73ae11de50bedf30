//! Store elimination. A store goes if its place holds that value already, or is overwritten in the same block before
//! anything can look at it.

use super::alias::Place;
use crate::Pass;
use crate::pass_context::PassContext;
use crate::decision::words;
use crate::ir::{Graph, Op, Type, ValueId};
use crate::planted;

/// How many unobserved stores are remembered.
const WINDOW: usize = 32;

pub(super) fn run(g: &mut Graph, cx: &mut PassContext<'_>) {
    for block in g.block_ids() {
        let mut unobserved: Vec<(Place, ValueId)> = Vec::new();
        g.edit_block(block, |g, node| match (g[node].op, Place::of(g, node)) {
            (Op::Store(cell), Some(place)) => {
                let details = [words::cell(cell), words::storage(cell.storage())];
                if changes_nothing(g, node, &place) && cx.fire(Pass::Stores) {
                    cx.note(Pass::Stores, "unchanged", &details);
                    return g.remove(node);
                }
                if let Some(index) = unobserved.iter().position(|it| it.0 == place)
                    && cx.fire(Pass::Stores)
                {
                    cx.note(Pass::Stores, "overwritten", &details);
                    g.remove(unobserved.remove(index).1);
                }
                if unobserved.len() < WINDOW {
                    unobserved.push((place, node));
                }
            }
            (_, Some(place)) if planted!(g.plant, StoresIgnoreAliasedLoads) => {
                unobserved.retain(|it| it.0 != place)
            }
            (_, Some(place)) => unobserved.retain(|it| !it.0.may_overlap(g, &place, true)),
            (Op::Check(..), _) if planted!(g.plant, StoresIgnoreChecks) => {}

            (op, _) if op.takes_memory() => unobserved.clear(),
            _ => {}
        });
    }
}

fn changes_nothing(g: &Graph, store: ValueId, place: &Place) -> bool {
    let stored = |store: ValueId| g.arg(store, place.address().len() + 1);
    let (value, write) = (stored(store), place.last_write(g, g.arg(store, 0)));
    let accesses = |node: ValueId| Place::of(g, node).as_ref() == Some(place);
    match g[value].op {
        Op::Constant(0) if place.is_allocated_by(g, write) => true,
        Op::Load(_) if accesses(value) && place.last_write(g, g.arg(value, 0)) == write => true,
        _ => g[write].ty == Type::Memory && accesses(write) && stored(write) == value,
    }
}
