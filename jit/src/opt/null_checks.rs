//! Decides null checks, type tests and array store checks.
//!
//! This is an analysis for [`facts::apply`]. For each reference it keeps whether it is null, its
//! exact class, and one class that it is assignable to. These come from its definition (an
//! allocation, a constant object and the compiled method's receiver are not null) and from the
//! tests that it has passed. A parameter is not null if none of its inputs is. A reference never
//! changes its class, so no store or call invalidates a fact.
//!
//! ```text
//! if (x instanceof T) {          if (x instanceof T) {
//!     check cast x to T    =>
//!     check x != null
//!     load x.f                       load x.f
//! }                              }
//! ```
//!
//! Null needs care, because it passes a cast and fails `instanceof`. A test shows that a reference
//! is not null only if it came out the other way than it would for null. Likewise, the class of a
//! reference that may be null decides a test only if null gives the same answer.
//!
//! A class that a reference is merely assignable to can show that a test passes, but never that it
//! fails: a subclass may implement any interface.
//!
//! A store check is dropped if the value is null or was loaded from the same array. A value from
//! another array will not do, since that array's element class may be wider.

use super::alias::are_distinct;
use super::facts::{self, Facts};
use super::scoped::ByValue;
use crate::Pass;
use crate::abi::ClassId;
use crate::code::Service;
use crate::ir::{Cell, Condition, Graph, Op, Type, ValueId, Work};
use crate::pass_context::PassContext;
use crate::planted;

pub(super) fn run(g: &mut Graph, cx: &mut PassContext<'_>) {
    let mut references = References {
        known: ByValue::new(),
        tested: ByValue::new(),
    };
    facts::apply(g, cx, Pass::NullChecks, &mut references);
}

#[derive(Clone, Copy, Default)]
struct Knowledge {
    is_null: Option<bool>,
    /// Its class, unless it is null.
    exactly: Option<ClassId>,
    /// A class that it is assignable to, unless it is null.
    at_least: Option<ClassId>,
}

struct References {
    known: ByValue<Knowledge>,
    /// The outcomes of type tests.
    tested: ByValue<bool>,
}

impl References {
    fn of(&mut self, g: &Graph, value: ValueId) -> Knowledge {
        self.known.get(g, value).unwrap_or_else(|| {
            let is_never_null = match g.producer(value) {
                Some((_, Work::Service(service))) => {
                    matches!(
                        service,
                        Service::MakeConstant(_) | Service::AllocateMultiArray(..)
                    )
                }
                Some((_, work)) => !matches!(work, Work::Call(_)),
                None => g.receiver == Some(value),
            };
            let is_null = if g.bits(value).is_some() {
                Some(true)
            } else {
                is_never_null.then_some(false)
            };
            Knowledge {
                is_null,
                exactly: g.allocated_class(value),
                at_least: None,
            }
        })
    }

    fn learn(&mut self, g: &Graph, value: ValueId, change: impl FnOnce(&mut Knowledge)) {
        let mut knowledge = self.of(g, value);
        change(&mut knowledge);
        self.known.insert(g, value, knowledge);
    }

    /// The outcome of a type test, if it is known.
    fn instance(
        &mut self,
        g: &Graph,
        cx: &mut PassContext<'_>,
        object: ValueId,
        class: ClassId,
        null_passes: bool,
    ) -> Option<bool> {
        let Knowledge {
            is_null,
            exactly,
            at_least,
        } = self.of(g, object);
        let mut unless_null = match exactly {
            Some(exactly) => Some(cx.linker.is_subtype(exactly, class)),
            None => {
                at_least.and_then(|at_least| cx.linker.is_subtype(at_least, class).then_some(true))
            }
        };
        if planted!(g.plant, InterfacesDisjoint)
            && let (None, Some(known)) = (unless_null, at_least)
            && cx.linker.is_interface(known)
                & cx.linker.is_interface(class)
                & !cx.linker.is_subtype(class, known)
        {
            unless_null = Some(false);
        }
        match is_null {
            Some(true) => Some(null_passes),
            Some(false) => unless_null,
            None => unless_null.filter(|&passes| passes == null_passes),
        }
    }
}

impl Facts for References {
    fn assume(&mut self, g: &Graph, condition: ValueId, truth: bool) {
        if let Op::Instance { class, null_passes } = g[condition].op {
            self.tested.insert(g, condition, truth);
            self.learn(g, g.arg(condition, 0), |it| {
                // Null would have given the other outcome.
                if truth != null_passes {
                    it.is_null = Some(false);
                }
                if truth {
                    it.at_least = Some(class);
                }
                if planted!(g.plant, FailedInstanceofNotNull) && !truth {
                    it.is_null = Some(false);
                }
            });
        } else if let Some((test, left, right)) = g.comparison(condition, truth) {
            match (g[left].op, g[left].ty, g.bits(right)) {
                (_, Type::Ref, Some(_)) => {
                    self.learn(g, left, |it| it.is_null = Some(test == Condition::Eq))
                }
                (Op::Instance { .. }, _, Some(0)) if test == Condition::Eq => {
                    self.assume(g, left, false)
                }
                (Op::Instance { .. }, _, Some(0)) if test == Condition::Ne => {
                    self.assume(g, left, true)
                }
                (Op::ClassOf, _, Some(class)) if test == Condition::Eq => {
                    self.learn(g, g.arg(left, 0), |it| {
                        it.exactly = Some(ClassId(class as u32))
                    });
                }
                _ => {}
            }
        }
    }

    fn decide(&mut self, g: &Graph, cx: &mut PassContext<'_>, condition: ValueId) -> Option<bool> {
        match g[condition].op {
            Op::Instance { class, null_passes } => self
                .tested
                .get(g, condition)
                .or_else(|| self.instance(g, cx, g.arg(condition, 0), class, null_passes)),
            Op::Storable => {
                let array = g.arg(condition, 0);
                let value = g.arg(condition, 1);
                if planted!(g.plant, StoreCheckAnyArray)
                    && matches!(g[value].op, Op::Load(Cell::Element(_)))
                {
                    return Some(true);
                }
                let came_from_it =
                    matches!(g[value].op, Op::Load(Cell::Element(_))) && g.arg(value, 1) == array;
                (came_from_it || self.of(g, value).is_null == Some(true)).then_some(true)
            }
            Op::Compare(test) if g[g.arg(condition, 0)].ty == Type::Ref => {
                let (left, right) = (g.arg(condition, 0), g.arg(condition, 1));
                let equal = match (self.of(g, left).is_null?, self.of(g, right).is_null?) {
                    (false, false) if are_distinct(g, left, right) => false,
                    (false, false) => return None,
                    (left, right) => left == right,
                };
                Some(equal == (test == Condition::Eq))
            }
            _ => None,
        }
    }

    fn visit(&mut self, g: &mut Graph, cx: &mut PassContext<'_>, node: ValueId) -> Option<ValueId> {
        let number = match (g[node].op, g[node].ty) {
            (Op::ClassOf, _) => self.of(g, g.arg(node, 0)).exactly?.0 as i32,
            (Op::Instance { .. } | Op::Storable | Op::Compare(_), _) => {
                self.decide(g, cx, node)?.into()
            }
            (Op::Param, Type::Ref) => {
                if g.incoming(node)
                    .all(|input| self.of(g, input).is_null == Some(false))
                {
                    self.learn(g, node, |it| it.is_null = Some(false));
                }
                return None;
            }
            _ => return None,
        };
        Some(g.int(number))
    }
}
