//! Load elimination. A load takes the value of the store that it sees, zero from a new object, or the value of an earlier
//! load that saw the same write.

use super::alias::Place;
use super::scoped::Scoped;
use crate::Pass;
use crate::pass_context::PassContext;
use crate::decision::words;
use crate::ir::{Binary, Cell, Graph, Op};
use crate::linker::Storage;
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
            let mut goes = false;
            let earlier = loaded.update(g, (place, write), |earlier| {
                goes = (is_stored || is_zero || earlier.is_some()) && cx.fire(Pass::Loads);
                (!goes).then_some(node)
            });
            if goes {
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
                let mut value = earlier.unwrap_or_else(|| match is_stored {
                    true if planted!(g.plant, LoadsForwardUnnarrowed) => {
                        g.arg(write, cell.address().len() + 1)
                    }
                    true => g.narrow(storage, g.arg(write, cell.address().len() + 1)),
                    false => g.constant(g[node].ty, 0),
                });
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
