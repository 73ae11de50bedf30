//! Which accesses may touch the same place, and which write an access sees.

use crate::code::Service;
use crate::ir::{Cell, Graph, Lanewise, Op, ValueId, Work};
use crate::planted;
use smallvec::SmallVec;

/// How many memory states one search looks at.
const MAX_STEPS: u32 = 100;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Place {
    pub cell: Cell,
    /// Its address, and then zeros.
    operands: [ValueId; 2],
}

/// Whether two references that are not null are sure to differ: one is newer than the other can be.
pub(super) fn are_distinct(g: &Graph, a: ValueId, b: ValueId) -> bool {
    let is_new = |value| g.allocated_class(value).is_some();
    let is_known = |value: ValueId| is_new(value) || matches!(g[value].op, Op::Argument { .. });
    a != b
        && (is_new(a) || is_new(b) || planted!(g.plant, ArgumentsNeverAlias))
        && is_known(a)
        && is_known(b)
}

impl Place {
    /// Where a load or a store goes.
    pub fn of(g: &Graph, node: ValueId) -> Option<Self> {
        let (Op::Load(cell) | Op::Store(cell)) = g[node].op else {
            return None;
        };
        let operand = |index: usize| {
            if index <= cell.address().len() {
                g.arg(node, index)
            } else {
                ValueId(0)
            }
        };
        Some(Self {
            cell,
            operands: [operand(1), operand(2)],
        })
    }

    pub fn address(&self) -> &[ValueId] {
        &self.operands[..self.cell.address().len()]
    }

    /// With `same_iteration`, a value stands for the same number in both, which it does not across a back edge.
    pub fn may_overlap(&self, g: &Graph, other: &Self, same_iteration: bool) -> bool {
        let differ = match (self.address(), other.address()) {
            (&[a, ..], &[b, ..]) if are_distinct(g, a, b) => true,
            (&[_, i], &[_, j]) if g.bits(i).is_some() && g.bits(j).is_some() => i != j,
            (&[_, i], &[_, j])
                if planted!(g.plant, AliasIndexesDiffer) && g.bits(i).or(g.bits(j)).is_some() =>
            {
                true
            }
            (&[_, i], &[_, j]) => {
                let ((base, offset), (other_base, other_offset)) = (g.displaced(i), g.displaced(j));
                same_iteration && base == other_base && offset != other_offset
            }
            _ => false,
        };
        self.cell == other.cell && !differ
    }

    /// Whether a memory state is the allocation of this place's object.
    pub fn is_allocated_by(&self, g: &Graph, memory: ValueId) -> bool {
        self.address().first().is_some_and(|&object| {
            g.allocated_class(object).is_some() && g.arg(object, 0) == memory
        })
    }

    /// The earliest memory state, back from `memory`, since which nothing can have written here. It dominates `memory`.
    pub fn last_write(&self, g: &Graph, mut memory: ValueId) -> ValueId {
        let mut steps = MAX_STEPS;
        while steps > 0 {
            steps -= 1;
            let earlier = match g[memory].op {
                Op::Param
                    if planted!(g.plant, LoadsIgnoreBackEdges)
                        && g.incoming(memory).any(|it| g[it].block >= g[memory].block) =>
                {
                    g.incoming(memory).next()
                }
                Op::Param => self.before_merge(g, memory, &mut steps),
                // This node dominates the access, so a value that both use has not changed between them.
                _ => self.survives(g, memory, true).then(|| g.arg(memory, 0)),
            };
            let Some(earlier) = earlier else { break };
            memory = earlier;
        }
        memory
    }

    /// The state that all paths to a merge come from, if none of them may write here. Each state on the way is seen once.
    fn before_merge(&self, g: &Graph, merge: ValueId, steps: &mut u32) -> Option<ValueId> {
        let (mut states, mut next, mut source) =
            (SmallVec::<[ValueId; 16]>::from_slice(&[merge]), 0, None);
        while let Some(&memory) = states.get(next) {
            next += 1;
            let mut reach = |earlier: ValueId| {
                *steps = steps.checked_sub(1)?;
                if g[earlier].block != g[merge].block
                    && g.dominates(g[earlier].block, g[merge].block)
                {
                    return (*source.get_or_insert(earlier) == earlier).then_some(());
                }
                if !states.contains(&earlier) {
                    states.push(earlier);
                }
                Some(())
            };
            match g[memory].op {
                Op::Param => g.incoming(memory).try_for_each(reach)?,
                _ if self.survives(g, memory, false) => reach(g.arg(memory, 0))?,
                _ => return None,
            }
        }
        source
    }

    /// Whether the node that makes a memory state leaves this place as it was.
    fn survives(&self, g: &Graph, memory: ValueId, same_iteration: bool) -> bool {
        match g[memory].op {
            Op::Store(cell) => {
                cell != self.cell
                    || Self::of(g, memory)
                        .is_some_and(|it| !self.may_overlap(g, &it, same_iteration))
            }
            Op::Vector(Lanewise::Store, element) => self.cell != Cell::Element(element),
            Op::Runtime {
                work: Work::Call(_),
                ..
            } => planted!(g.plant, StaticsSurviveCalls) && matches!(self.cell, Cell::Static(..)),
            Op::Runtime {
                work: Work::Service(Service::Initialize(_)),
                ..
            } => {
                planted!(g.plant, LoadsIgnoreInitializers)
            }
            Op::Copy => {
                !matches!(self.cell, Cell::Element(_)) || planted!(g.plant, LoadsIgnoreArraycopy)
            }
            Op::Runtime {
                work: Work::New { .. } | Work::NewArray { .. },
                ..
            } => !self.is_allocated_by(g, memory),
            Op::Runtime {
                work: Work::Service(Service::MakeConstant(_)),
                ..
            } => self.address().is_empty(),
            _ => false,
        }
    }
}
