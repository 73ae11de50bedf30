//! The frame-states lane.

use super::{Verdict, require};
use crate::code::Shape;
use crate::ir::{Graph, Node, Op, Type, ValueId};
use crate::linker::Linker;
use std::sync::Arc;

const LANE: &str = "frame-states";

pub(super) fn check_shapes(shapes: &[Arc<Shape>], linker: &mut dyn Linker) -> Verdict {
    for shape in shapes {
        for (depth, frame) in shape.frames.iter().enumerate() {
            let verdict = match linker.method(frame.position.method).body {
                Some(body) => body.check_shape(frame, depth + 1 == shape.frames.len()),
                None => Err("a frame's method has no bytecode".into()),
            };
            verdict.map_err(|problem| format!("{LANE}: {problem}"))?;
        }
    }
    Ok(())
}

/// The snapshots since a block's last state, which are the ones that its next state may use.
#[derive(Default)]
pub(super) struct Snapshots(Vec<ValueId>);

impl Snapshots {
    #[inline(always)]
    pub fn check(
        &mut self,
        g: &Graph,
        id: ValueId,
        node: &Node,
        types: &[Type],
        uses_snapshot: bool,
    ) -> Verdict {
        if uses_snapshot {
            self.check_uses(g, id, node)?;
        }
        if let Op::Virtual(object) = node.op {
            let fields = g[object].fields.iter().map(|field| Type::from(field.1));
            require(
                fields.eq(types.iter().copied()),
                g,
                id,
                LANE,
                "does not have its object's fields",
            )?;
            self.0.push(id);
        } else if let Some((shape, first)) = node.op.state() {
            let mut values = types.iter().skip(first);
            let fits = g[shape]
                .kinds()
                .all(|kind| values.next() == Some(&kind.into()))
                && values.next().is_none();
            require(fits, g, id, LANE, "does not have its shape's values")?;
            self.0.clear();
        }
        Ok(())
    }

    fn check_uses(&self, g: &Graph, id: ValueId, node: &Node) -> Verdict {
        let (operands, state) = match node.op {
            Op::Virtual(_) => node.args.split_at(0),
            op => node
                .args
                .split_at(op.state().map_or(node.args.len(), |(_, first)| first)),
        };
        let is_snapshot = |value: &&ValueId| matches!(g[**value].op, Op::Virtual(_));
        require(
            !operands.iter().any(|it| is_snapshot(&it)),
            g,
            id,
            LANE,
            "computes with a removed object",
        )?;
        let own = state
            .iter()
            .filter(is_snapshot)
            .all(|snapshot| self.0.contains(snapshot));
        require(own, g, id, LANE, "uses a snapshot that was taken elsewhere")
    }
}
