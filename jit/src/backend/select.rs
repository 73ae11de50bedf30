//! Operand selection: which values each node reads at run time, and where it can read them from.
//!
//! A node's *inputs* differ from its arguments in three ways:
//!
//! - Memory only orders the nodes, and is left out.
//! - A node that has a condition makes the comparison itself, so its first two inputs are the
//!   comparison's. Any other condition is compared with zero. The flags therefore never need to
//!   live from one node to the next.
//! - A frame state gives the values that exist at run time: no constants, and a removed object's
//!   fields in place of the object.
//!
//! ```text
//! v3 = compare lt v1, 10          no code
//! branch v3                 =>    inputs: v1 in a register, 10 as an immediate
//! ```
//!
//! A comparison gets code of its own only if it is also used as a number. The walk goes backward,
//! so it has seen all uses of a comparison when it gets there.
//!
//! Each input has a [`Need`], which must be one that the node's emitter can handle. Liveness for
//! `homes` and register allocation both work from these inputs, and not from the graph's arguments.

use crate::code::Location;
use crate::ir::{Binary, Condition, Graph, Op, Type, ValueId, Work};
use smallvec::SmallVec;
use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Need {
    Register,
    /// A register, or an integer constant that fits 32 bits.
    RegisterOrImmediate,
    /// A register, a frame slot or any constant.
    Anywhere,
}

pub(super) struct Selection {
    inputs: Vec<(ValueId, Need)>,
    /// By node. `None` for one that needs no code.
    spans: Vec<Option<Range<u32>>>,
}

/// The test that a node's condition stands for, and the type that it compares.
pub(super) fn test(g: &Graph, condition: ValueId) -> (Condition, Type) {
    g.comparison(condition, true)
        .map_or((Condition::Ne, Type::Int), |(test, left, _)| {
            (test, g[left].ty)
        })
}

impl Selection {
    pub fn of(g: &mut Graph) -> Self {
        let zero = g.int(0);
        let mut selection = Self {
            inputs: Vec::new(),
            spans: vec![None; g.nodes.len()],
        };
        let mut used = vec![false; g.nodes.len()];
        // Uses come before definitions here, since nothing but a parameter is used across a back
        // edge.
        for node in g
            .block_ids()
            .rev()
            .flat_map(|block| g.nodes_of(block).rev())
        {
            let op = g[node].op;
            if matches!(op, Op::Start | Op::Anchor(_) | Op::Virtual(_))
                || (matches!(op, Op::Compare(_)) && !used[node.index()])
            {
                continue;
            }
            let start = selection.inputs.len();
            selection.inputs.extend(inputs(g, node, zero));
            for input in &selection.inputs[start..] {
                used[input.0.index()] = true;
            }
            selection.spans[node.index()] = Some(start as u32..selection.inputs.len() as u32);
        }
        selection
    }

    /// `None` if the node needs no code.
    pub fn inputs(&self, node: ValueId) -> Option<&[(ValueId, Need)]> {
        self.spans[node.index()]
            .as_ref()
            .map(|span| &self.inputs[span.start as usize..span.end as usize])
    }
}

fn inputs(g: &Graph, node: ValueId, zero: ValueId) -> SmallVec<[(ValueId, Need); 8]> {
    use Need::*;
    let op = g[node].op;
    let mut inputs = SmallVec::new();
    let mut rest = &g[node].args[usize::from(op.takes_memory())..];
    if op.condition().is_some() {
        let (_, left, right) =
            g.comparison(rest[0], true)
                .unwrap_or((Condition::Ne, rest[0], zero));
        inputs.extend([(left, Register), (right, RegisterOrImmediate)]);
        rest = &rest[1..];
    }
    if op.state().is_some() {
        // Only the order in which the exit asks for its values matters here.
        g.exit(node, |value| {
            inputs.push((value, Anywhere));
            Location::Constant(0)
        });
        return inputs;
    }
    let need = |index: usize| match (op, index) {
        (
            Op::Runtime {
                work: Work::NewArray { .. },
                ..
            },
            _,
        ) => Register,
        (Op::Runtime { .. } | Op::Check(..) | Op::Copy | Op::Return | Op::Throw, _) => Anywhere,
        (
            Op::Binary(Binary::Div | Binary::Rem | Binary::MulHigh | Binary::Min | Binary::Max),
            _,
        ) => Register,
        (Op::Binary(_) | Op::Compare(_) | Op::Order(_), 1) => RegisterOrImmediate,
        (Op::Store(cell), _) if index == cell.address().len() => RegisterOrImmediate,
        // A larger index would not fit a displacement.
        (Op::Load(_) | Op::Store(_), 1) if g.bits(rest[1]).is_some_and(|index| index < 1 << 24) => {
            RegisterOrImmediate
        }
        _ => Register,
    };
    inputs.extend(
        rest.iter()
            .enumerate()
            .filter(|it| g[*it.1].ty != Type::Memory)
            .map(|(index, &value)| (value, need(index))),
    );
    inputs
}
