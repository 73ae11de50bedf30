//! Decides null checks and type tests from where a reference comes from and from the tests that it has passed.

use super::facts::{self, Facts};
use super::scoped::ByValue;
use crate::Pass;
use crate::abi::ClassId;
use crate::code::Service;
use crate::pass_context::PassContext;
use crate::ir::{Cell, Condition, Graph, Op, Type, ValueId, Work};
use crate::planted;

pub(super) fn run(g: &mut Graph, cx: &mut PassContext<'_>) {
    facts::apply(
        g,
        cx,
        Pass::NullChecks,
        &mut References {
            known: ByValue::new(),
            tested: ByValue::new(),
        },
    );
}

#[derive(Clone, Copy, Default)]
struct Knowledge {
    is_null: Option<bool>,
    /// Its class, or a class that it is assignable to, unless it is null.
    exactly: Option<ClassId>,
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
            let is_made = match g.producer(value) {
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
                is_made.then_some(false)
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
        let mut otherwise = match exactly {
            Some(exactly) => Some(cx.linker.is_subtype(exactly, class)),
            None => {
                at_least.and_then(|at_least| cx.linker.is_subtype(at_least, class).then_some(true))
            }
        };
        if planted!(g.plant, InterfacesDisjoint)
            && let (None, Some(known)) = (otherwise, at_least)
            && cx.linker.is_interface(known)
                & cx.linker.is_interface(class)
                & !cx.linker.is_subtype(class, known)
        {
            otherwise = Some(false);
        }
        match is_null {
            Some(true) => Some(null_passes),
            Some(false) => otherwise,
            None => otherwise.filter(|&passes| passes == null_passes),
        }
    }
}

impl Facts for References {
    fn assume(&mut self, g: &Graph, condition: ValueId, truth: bool) {
        if let Op::Instance { class, null_passes } = g[condition].op {
            self.tested.insert(g, condition, truth);
            self.learn(g, g.arg(condition, 0), |it| {
                it.is_null = if truth == null_passes
                    && (truth || !planted!(g.plant, FailedInstanceofNotNull))
                {
                    it.is_null
                } else {
                    Some(false)
                };
                it.at_least = if truth { Some(class) } else { it.at_least };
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
                let (array, value) = (g.arg(condition, 0), g.arg(condition, 1));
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
                    (false, false) => {
                        super::alias::are_distinct(g, left, right).then_some(false)?
                    }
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
