//! Turns a frame state into an [`Exit`], the description from which the runtime rebuilds
//! interpreter frames when a guard or a poll leaves.
//!
//! The frame state's shape says what each value is for. The exit adds where each value is at run
//! time, as a list of [`Location`]s in the same order. A constant is given by its bits. For most
//! other values the caller knows the place, such as a register or a frame slot.
//!
//! An object that escape analysis removed has no place. Its `Virtual` snapshot becomes an entry in
//! the exit's list of objects, and its fields are appended to the values that need a location. A
//! field may itself be a removed object.
//!
//! ```text
//! state:      n, box, 7, box       where box = virtual Box [x]
//! objects:    Box
//! locations:  rbx, removed 0, constant 7, removed 0, slot 2 (for x)
//! ```
//!
//! Two things must hold:
//!
//! - A snapshot that occurs twice gets one entry. Otherwise the interpreter would get two objects,
//!   and a store to one would not show in the other.
//! - The order in which locations are asked for depends on the node alone. The back end calls
//!   [`Graph::exit`] twice, once to learn which values the node reads and once to hand out their
//!   places, and matches the two by position.

use super::{Args, Graph, Op, ValueId};
use crate::code::{Exit, Location};
use crate::machine::Reason;
use crate::planted;

impl Graph {
    /// The exit of a guard or a poll. `locate` is asked for each value that exists at run time, in
    /// a fixed order.
    pub fn exit(&self, node: ValueId, mut locate: impl FnMut(ValueId) -> Location) -> Exit {
        let (state, first) = self[node].op.state().expect("the node has a frame state");
        let mut values = Args::from_slice(&self[node].args[first..]);
        // The snapshots that have been met, and at the same index the shape of each.
        let mut snapshots = Vec::new();
        let mut objects = Vec::new();
        let mut locations = Vec::with_capacity(values.len());
        // `values` grows by the fields of each new snapshot.
        while let Some(&value) = values.get(locations.len()) {
            locations.push(match self[value].op {
                Op::Constant(mut bits) => {
                    if planted!(self.plant, ExitConstantTruncated) {
                        bits &= u64::from(u32::MAX);
                    }
                    Location::Constant(bits)
                }
                Op::Virtual(object) => {
                    let mut known = snapshots.iter().position(|&seen| seen == value);
                    if planted!(self.plant, EscapeRebuildsTwice) {
                        known = None;
                    }
                    let index = known.unwrap_or_else(|| {
                        snapshots.push(value);
                        objects.push(self[object].clone());
                        values.extend_from_slice(&self[value].args);
                        objects.len() - 1
                    });
                    Location::Removed(index as u32)
                }
                _ => locate(value),
            });
        }
        let reason = if let Op::Guard(reason, _) = self[node].op {
            reason
        } else {
            Reason::Forced
        };
        Exit {
            reason,
            shape: self[state].clone(),
            objects,
            locations,
        }
    }
}
