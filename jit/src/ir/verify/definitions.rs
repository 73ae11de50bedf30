//! What the lanes need to know of each value that a node may use, in a table that is quick to read.

use super::{Verdict, require};
use crate::ir::{Graph, Op, Type, ValueId};

#[derive(Clone, Copy)]
struct Definition {
    ty: Type,
    is_snapshot: bool,
    /// Its place in a walk over the blocks in order. Constants come first.
    turn: u32,
    /// The places in the dominator tree that its block dominates: the first, and how many. None, if
    /// it is in no block.
    dominance: (u32, u32),
}

const ABSENT: Definition = Definition {
    ty: Type::Void,
    is_snapshot: false,
    turn: 0,
    dominance: (0, 0),
};

/// What holds for the arguments of a node.
pub(super) struct Uses {
    pub exist: bool,
    pub dominate: bool,
    pub have_snapshot: bool,
}

/// By value.
#[derive(Default)]
pub(super) struct Definitions(Vec<Definition>);

impl Definitions {
    /// Fills the table. With `strict`, this is also the part of the structure lane that sees each
    /// node in its place.
    pub fn survey(&mut self, g: &Graph, strict: bool) -> Verdict {
        self.0.clear();
        self.0.resize(g.nodes.len(), ABSENT);
        for &constant in g.constants.values().filter(|&&it| g.bits(it).is_some()) {
            self.0[constant.index()] = Definition {
                ty: g[constant].ty,
                dominance: (0, u32::MAX),
                ..ABSENT
            };
        }
        let mut turn = 0;
        for (block, id) in g.blocks.iter().zip(g.block_ids()) {
            let parts = [
                (&block.params[..], true, false),
                (&block.body, false, false),
                (block.end.as_slice(), false, true),
            ];
            for (values, are_params, are_ends) in parts {
                for &value in values {
                    let node = &g[value];
                    turn += 1;
                    let is_snapshot = matches!(node.op, Op::Virtual(_));
                    let definition = Definition {
                        ty: node.ty,
                        is_snapshot,
                        turn,
                        dominance: block.dominance,
                    };
                    let is_new =
                        std::mem::replace(&mut self.0[value.index()], definition).turn == 0;
                    let belongs = (matches!(node.op, Op::Param) == are_params)
                        & (node.op.ends_block() == are_ends)
                        & !matches!(node.op, Op::Replaced | Op::Removed | Op::Constant(_));
                    if strict {
                        let is_placed = is_new & (node.block == id);
                        require(
                            is_placed,
                            g,
                            value,
                            "structure",
                            "is listed twice, or in another block",
                        )?;
                        require(
                            belongs,
                            g,
                            value,
                            "structure",
                            "does not belong where it is",
                        )?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Also puts the types of the arguments in `types`.
    #[inline(always)]
    pub fn of_arguments(
        &self,
        user: ValueId,
        arguments: &[ValueId],
        types: &mut Vec<Type>,
    ) -> Uses {
        let Definition {
            turn,
            dominance: (place, _),
            ..
        } = self.0[user.index()];
        let mut uses = Uses {
            exist: true,
            dominate: true,
            have_snapshot: false,
        };
        types.clear();
        types.extend(arguments.iter().map(|argument| {
            let it = self.0[argument.index()];
            uses.exist &= it.dominance.1 > 0;
            uses.dominate &=
                (it.turn < turn) & (place.wrapping_sub(it.dominance.0) < it.dominance.1);
            uses.have_snapshot |= it.is_snapshot;
            it.ty
        }));
        uses
    }
}
