//! Load elimination.
//!
//! For each load, in a preorder of the dominator tree, [`Place::last_write`] finds the memory state
//! since which nothing can have written to its place. The load is replaced in three cases:
//!
//! - A dominating load of the same place found the same state. Nothing wrote between the two, so
//!   they are equal.
//! - The state is a store to the same place. The load gives the value that was stored.
//! - The state is the allocation of the object. The load gives zero.
//!
//! ```text
//! a.f = x                a.f = x
//! b.g = 1          =>    b.g = 1
//! use a.f                use x
//! ```
//!
//! "The same place" means the same cell and the same SSA values as its address. A store that only
//! may overlap, such as `b.f = 1` above, ends the search and keeps the load.
//!
//! A store cuts its value to the size of the cell. A value that is forwarded from a `byte`, `char`
//! or `short` store must therefore be narrowed in the same way.

use super::alias::Place;
use super::scoped::Scoped;
use crate::Pass;
use crate::decision::words;
use crate::ir::{Binary, Cell, Graph, Op, ValueId};
use crate::linker::Storage;
use crate::pass_context::PassContext;
use crate::planted;

pub(super) fn run(g: &mut Graph, cx: &mut PassContext<'_>) {
    let mut loaded = Scoped::with_capacity(g.nodes.len() / 8);
    for block in g.dominator_order() {
        g.edit_block(block, |g, node| {
            let (Op::Load(cell), Some(place)) = (g[node].op, Place::of(g, node)) else {
                return;
            };
            let write = place.last_write(g, g.arg(node, 0));
            let is_stored = Place::of(g, write) == Some(place);
            let is_zero = place.is_allocated_by(g, write);
            let mut is_redundant = false;
            let earlier = loaded.update(g, (place, write), |earlier| {
                is_redundant = (is_stored || is_zero || earlier.is_some()) && cx.fire(Pass::Loads);
                (!is_redundant).then_some(node)
            });
            if is_redundant {
                let source = match earlier {
                    Some(_) => "load",
                    None if is_stored => "store",
                    None => "allocation",
                };
                let storage = cell.storage();
                let is_far = g[earlier.unwrap_or(write)].block != block;
                let far = words::flag(is_far, "other-block");
                cx.note(
                    Pass::Loads,
                    "reuses",
                    &[source, words::cell(cell), words::storage(storage), far],
                );
                let mut value = match earlier {
                    Some(load) => load,
                    None if is_stored => read_back(g, cell, write),
                    None => g.constant(g[node].ty, 0),
                };
                if planted!(g.plant, LoadsForwardCharSigned) {
                    let is_char_element =
                        matches!(cell, Cell::Element(_)) & (storage == Storage::Char);
                    // The shift may be behind the cast that javac adds.
                    let stored = g.resolve(g[write].args.last().copied().unwrap_or(write));
                    let source = g.resolve(g[stored].args.first().copied().unwrap_or(stored));
                    let is_shifted = (g[stored].op == Op::Binary(Binary::Shr))
                        | (g[source].op == Op::Binary(Binary::Shr));
                    if is_stored & is_far & is_char_element & is_shifted {
                        value = g.narrow(Storage::Short, value);
                    }
                }
                g.replace(node, value);
            }
        });
    }
}

/// What a load gives after a store to the same place.
fn read_back(g: &mut Graph, cell: Cell, store: ValueId) -> ValueId {
    let stored = g.arg(store, cell.address().len() + 1);
    if planted!(g.plant, LoadsForwardUnnarrowed) {
        return stored;
    }
    g.narrow(cell.storage(), stored)
}
