//! The frame-states lane.

use super::{Verdict, require};
use crate::code::Shape;
use crate::ir::{Graph, Op, Type, ValueId};
use crate::linker::Linker;
use std::sync::Arc;

pub(super) fn check_shapes(shapes: &[Arc<Shape>], linker: &mut dyn Linker) -> Verdict {
    for shape in shapes {
        for (depth, frame) in shape.frames.iter().enumerate() {
            let body = linker.method(frame.position.method).body.ok_or("a frame's method has no bytecode")?;
            body.check_shape(frame, depth + 1 == shape.frames.len())?;
        }
    }
    Ok(())
}

pub(super) fn check_values(g: &Graph) -> Verdict {
    let types =
        |values: &'_ [ValueId]| values.iter().map(|&value| g[value].ty).collect::<smallvec::SmallVec<[_; 16]>>();
    for block in g.block_ids() {
        // The snapshots since the last state, which are the ones that the next state may use.
        let mut fresh = Vec::new();
        for node in g.nodes_of(block) {
            let (op, args) = (g[node].op, &g[node].args[..]);
            let (operands, state) = match op {
                Op::Virtual(_) => args.split_at(0),
                _ => args.split_at(op.state().map_or(args.len(), |(_, first)| first)),
            };
            let is_snapshot = |value: &&ValueId| matches!(g[**value].op, Op::Virtual(_));
            require(!operands.iter().any(|it| is_snapshot(&it)), g, node, "computes with a removed object")?;
            let own = state.iter().filter(is_snapshot).all(|snapshot| fresh.contains(snapshot));
            require(own, g, node, "uses a snapshot that was taken elsewhere")?;
            if let Op::Virtual(object) = op {
                let fields = g[object].fields.iter().map(|field| Type::from(field.1));
                require(fields.eq(types(state)), g, node, "does not have its object's fields")?;
                fresh.push(node);
            } else if let Some((shape, _)) = op.state() {
                require(
                    g[shape].kinds().map(Type::from).eq(types(state)),
                    g,
                    node,
                    "does not have its shape's values",
                )?;
                fresh.clear();
            }
        }
    }
    Ok(())
}
