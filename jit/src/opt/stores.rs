//! Store elimination. It removes two kinds of store.
//!
//! A store *changes nothing* if its place holds the value already: zero in a new object, a value
//! that was loaded from there, or one that was stored there before. In each case
//! [`Place::last_write`] must show that nothing can have written to the place since.
//!
//! A store is *overwritten* if a later store in the same block goes to the same place, and nothing
//! between the two can observe it. To find these, the pass walks each block with a list of the
//! stores that have not been observed yet.
//!
//! ```text
//! a.f = 1
//! x = b.g        =>    x = b.g
//! a.f = 2              a.f = 2
//! ```
//!
//! A load observes each store that it may overlap, so `x = b.f` would keep the first store. Any
//! other node that takes memory observes them all. That includes checks and guards: if one fails,
//! the second store is not reached, and a handler or the interpreter must find the first one's
//! value.

use super::alias::Place;
use crate::Pass;
use crate::decision::words;
use crate::ir::{Graph, Op, Type, ValueId};
use crate::pass_context::PassContext;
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
            // A load observes the stores that it may read.
            (_, Some(place)) => {
                if planted!(g.plant, StoresIgnoreAliasedLoads) {
                    return unobserved.retain(|it| it.0 != place);
                }
                unobserved.retain(|it| !it.0.may_overlap(g, &place, true));
            }
            // Anything else that takes memory may observe all of it.
            (op, _) if op.takes_memory() => {
                if planted!(g.plant, StoresIgnoreChecks) && matches!(op, Op::Check(..)) {
                    return;
                }
                unobserved.clear();
            }
            _ => {}
        });
    }
}

/// Whether the place already holds the value that is stored.
fn changes_nothing(g: &Graph, store: ValueId, place: &Place) -> bool {
    let stored = |store: ValueId| g.arg(store, place.address().len() + 1);
    let value = stored(store);
    let write = place.last_write(g, g.arg(store, 0));
    let accesses = |node: ValueId| Place::of(g, node).as_ref() == Some(place);
    match g[value].op {
        Op::Constant(0) if place.is_allocated_by(g, write) => true,
        Op::Load(_) if accesses(value) && place.last_write(g, g.arg(value, 0)) == write => true,
        _ => g[write].ty == Type::Memory && accesses(write) && stored(write) == value,
    }
}
