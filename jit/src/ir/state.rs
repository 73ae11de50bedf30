//! Describes a frame state to the runtime.

use super::{Args, Graph, Op, ValueId};
use crate::code::{Exit, Location};
use crate::machine::Reason;
use crate::planted;

impl Graph {
    /// The exit of a guard or a poll. `locate` is asked for each value that exists at run time, in a fixed order.
    pub fn exit(&self, node: ValueId, mut locate: impl FnMut(ValueId) -> Location) -> Exit {
        let (state, first) = self[node].op.state().expect("the node has a frame state");
        let mut values = Args::from_slice(&self[node].args[first..]);
        let (mut snapshots, mut objects, mut locations) =
            (Vec::new(), Vec::new(), Vec::with_capacity(values.len()));
        while let Some(&value) = values.get(locations.len()) {
            locations.push(match self[value].op {
                Op::Constant(bits) if planted!(self.plant, ExitConstantTruncated) => {
                    Location::Constant(bits & u64::from(u32::MAX))
                }
                Op::Constant(bits) => Location::Constant(bits),
                Op::Virtual(object) => {
                    let index = snapshots
                        .iter()
                        .position(|&seen| {
                            seen == value && !planted!(self.plant, EscapeRebuildsTwice)
                        })
                        .unwrap_or_else(|| {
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
