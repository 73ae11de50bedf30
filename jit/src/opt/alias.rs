//! Which accesses may touch the same place, and which write an access sees.

use crate::code::Service;
use crate::ir::{Args, Cell, Graph, Lanewise, Op, ValueId, Work};
use crate::planted;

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
    a != b && (is_new(a) || is_new(b) || planted!(g.plant, ArgumentsNeverAlias)) && is_known(a) && is_known(b)
}

impl Place {
    /// Where a load or a store goes.
    pub fn of(g: &Graph, node: ValueId) -> Option<Self> {
        let (Op::Load(cell) | Op::Store(cell)) = g[node].op else { return None };
        let operand = |index: usize| if index <= cell.address().len() { g.arg(node, index) } else { ValueId(0) };
        Some(Self { cell, operands: [operand(1), operand(2)] })
    }

    pub fn address(&self) -> &[ValueId] {
        &self.operands[..self.cell.address().len()]
    }

    /// With `same_iteration`, a value stands for the same number in both, which it does not across a back edge.
    pub fn may_overlap(&self, g: &Graph, other: &Self, same_iteration: bool) -> bool {
        let differ = match (self.address(), other.address()) {
            (&[a, ..], &[b, ..]) if are_distinct(g, a, b) => true,
            (&[_, i], &[_, j]) if g.bits(i).is_some() && g.bits(j).is_some() => i != j,
            (&[_, i], &[_, j]) if planted!(g.plant, AliasIndexesDiffer) && g.bits(i).or(g.bits(j)).is_some() => true,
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
        self.address().first().is_some_and(|&object| g.allocated_class(object).is_some() && g.arg(object, 0) == memory)
    }

    /// The earliest memory state, back from `memory`, since which nothing can have written here. It dominates `memory`.
    pub fn last_write(&self, g: &Graph, memory: ValueId) -> ValueId {
        self.search(g, memory, &mut Args::new(), &mut { MAX_STEPS }).unwrap_or(memory)
    }

    /// `None` if every path leads back, with no write, to one of the merges that are being searched.
    fn search(&self, g: &Graph, mut memory: ValueId, open: &mut Args, steps: &mut u32) -> Option<ValueId> {
        while *steps > 0 {
            *steps -= 1;
            let passes = match g[memory].op {
                Op::Param if open.contains(&memory) => return None,
                Op::Param
                    if planted!(g.plant, LoadsIgnoreBackEdges)
                        && g.incoming(memory).any(|it| g[it].block >= g[memory].block) =>
                {
                    return self.search(g, g.incoming(memory).next()?, open, steps);
                }
                Op::Param => {
                    open.push(memory);
                    let mut writes = g.incoming(memory).filter_map(|input| self.search(g, input, open, steps));
                    let write = writes.next().map(|first| if writes.all(|it| it == first) { first } else { memory });
                    drop(writes);
                    open.pop();
                    return write;
                }
                Op::Store(cell) => {
                    cell != self.cell
                        || Self::of(g, memory).is_some_and(|it| !self.may_overlap(g, &it, open.is_empty()))
                }
                Op::Vector(Lanewise::Store, element) => self.cell != Cell::Element(element),
                Op::Runtime { work: Work::Call(_), .. } => {
                    planted!(g.plant, StaticsSurviveCalls) && matches!(self.cell, Cell::Static(..))
                }
                Op::Runtime { work: Work::Service(Service::Initialize(_)), .. } => {
                    planted!(g.plant, LoadsIgnoreInitializers)
                }
                Op::Copy => !matches!(self.cell, Cell::Element(_)) || planted!(g.plant, LoadsIgnoreArraycopy),
                Op::Runtime { work: Work::New { .. } | Work::NewArray { .. }, .. } => !self.is_allocated_by(g, memory),
                Op::Runtime { work: Work::Service(Service::MakeConstant(_)), .. } => self.address().is_empty(),
                _ => false,
            };
            if !passes {
                break;
            }
            memory = g.arg(memory, 0);
        }
        Some(memory)
    }
}
