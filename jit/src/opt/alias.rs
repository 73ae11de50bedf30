//! Alias analysis: which accesses may touch the same place, and which write an access sees.
//!
//! A [`Place`] is a [`Cell`] and an address. Different cells never overlap. Within a cell, two
//! places are apart if their objects are known to differ, or if their indexes are different
//! constants, or one value plus different constants. Otherwise they may overlap.
//!
//! [`Place::last_write`] walks back along the memory chain, past every node that cannot write to
//! the place:
//!
//! ```text
//! m1 = store a.f m0, 1      the search for a.f stops here
//! m2 = store b.g m1, 2      another cell
//! m3 = new C m2             another object
//! v  = load a.f m3
//! ```
//!
//! The search passes a merge only if every path into it, back edges included, leads back to one
//! dominating state without such a write. On those paths it does not take `a[i]` and `a[i + 1]` to
//! be apart, because `i` may be from another iteration.
//!
//! Calls and class initializers may write anything, and end the search. So does a limit on its
//! steps. Stopping early is always safe: the answer is then a later state than it could have been,
//! and need not be a write at all.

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

/// Whether two references that are not null are sure to differ: one is an allocation, and the other
/// is another allocation or an argument.
pub(super) fn are_distinct(g: &Graph, a: ValueId, b: ValueId) -> bool {
    let is_new = |value| g.allocated_class(value).is_some();
    let is_known = |value: ValueId| is_new(value) || matches!(g[value].op, Op::Argument { .. });
    if planted!(g.plant, ArgumentsNeverAlias) {
        return a != b && is_known(a) && is_known(b);
    }
    a != b && (is_new(a) || is_new(b)) && is_known(a) && is_known(b)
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

    /// Whether two accesses may touch the same bytes. `same_iteration` says that no back edge lies
    /// between them, so that `a[i]` and `a[i + 1]` have the same `i`.
    pub fn may_overlap(&self, g: &Graph, other: &Self, same_iteration: bool) -> bool {
        if planted!(g.plant, AliasIndexesDiffer)
            && let (&[_, i], &[_, j]) = (self.address(), other.address())
            && g.bits(i).is_some() != g.bits(j).is_some()
        {
            return false;
        }
        let differ = match (self.address(), other.address()) {
            (&[a, ..], &[b, ..]) if are_distinct(g, a, b) => true,
            (&[_, i], &[_, j]) if g.bits(i).is_some() && g.bits(j).is_some() => i != j,
            (&[_, i], &[_, j]) => {
                let (base, offset) = g.displaced(i);
                let (other_base, other_offset) = g.displaced(j);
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

    /// The earliest memory state, back from `memory`, since which nothing can have written here. It
    /// dominates `memory`.
    pub fn last_write(&self, g: &Graph, mut memory: ValueId) -> ValueId {
        let mut steps = MAX_STEPS;
        while steps > 0 {
            steps -= 1;
            if planted!(g.plant, LoadsIgnoreBackEdges)
                && g[memory].op == Op::Param
                && g.incoming(memory).any(|it| g[it].block >= g[memory].block)
                && let Some(on_entry) = g.incoming(memory).next()
            {
                memory = on_entry;
                continue;
            }
            let earlier = match g[memory].op {
                Op::Param => self.before_merge(g, memory, &mut steps),
                // This node dominates the access, so a value that both use has not changed between
                // them.
                _ => self.survives(g, memory, true).then(|| g.arg(memory, 0)),
            };
            let Some(earlier) = earlier else { break };
            memory = earlier;
        }
        memory
    }

    /// The state that all paths to a merge come from, if none of them may write here. Each state on
    /// the way is seen once.
    fn before_merge(&self, g: &Graph, merge: ValueId, steps: &mut u32) -> Option<ValueId> {
        let mut states = SmallVec::<[ValueId; 16]>::from_slice(&[merge]);
        let mut next = 0;
        let mut source = None;
        while let Some(&memory) = states.get(next) {
            next += 1;
            // Gives `None` to abandon the search.
            let mut reach = |earlier: ValueId| {
                *steps = steps.checked_sub(1)?;
                let is_above_merge = g[earlier].block != g[merge].block
                    && g.dominates(g[earlier].block, g[merge].block);
                if is_above_merge {
                    if *source.get_or_insert(earlier) != earlier {
                        return None;
                    }
                } else if !states.contains(&earlier) {
                    states.push(earlier);
                }
                Some(())
            };
            match g[memory].op {
                Op::Param => {
                    for input in g.incoming(memory) {
                        reach(input)?;
                    }
                }
                _ if self.survives(g, memory, false) => reach(g.arg(memory, 0))?,
                _ => return None,
            }
        }
        source
    }

    /// Whether the node that makes a memory state leaves this place as it was.
    fn survives(&self, g: &Graph, memory: ValueId, same_iteration: bool) -> bool {
        let op = g[memory].op;
        if planted!(g.plant, StaticsSurviveCalls)
            && let Op::Runtime {
                work: Work::Call(_),
                ..
            } = op
        {
            return matches!(self.cell, Cell::Static(..));
        }
        if planted!(g.plant, LoadsIgnoreInitializers)
            && let Op::Runtime {
                work: Work::Service(Service::Initialize(_)),
                ..
            } = op
        {
            return true;
        }
        if planted!(g.plant, LoadsIgnoreArraycopy) && op == Op::Copy {
            return true;
        }
        match op {
            Op::Store(cell) => {
                cell != self.cell
                    || Self::of(g, memory)
                        .is_some_and(|it| !self.may_overlap(g, &it, same_iteration))
            }
            Op::Vector(Lanewise::Store, element) => self.cell != Cell::Element(element),
            Op::Copy => !matches!(self.cell, Cell::Element(_)),
            Op::Runtime {
                work: Work::New { .. } | Work::NewArray { .. },
                ..
            } => !self.is_allocated_by(g, memory),
            Op::Runtime {
                work: Work::Service(Service::MakeConstant(_)),
                ..
            } => self.address().is_empty(),
            // Among the rest are calls and class initializers, which may write anything.
            _ => false,
        }
    }
}
