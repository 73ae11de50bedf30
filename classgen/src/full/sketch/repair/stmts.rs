//! Repairs statements.

use super::{Context, Repairer, WORK};
use crate::ClassVersion;
use crate::classic::RecordedSnippet;
use crate::full::tree::{
    Arith, Arm, Block, Class, ClassKind, Expr, Graph, Header, Jump, Loop, Modifier, Node, Op, Stmt,
    Switch, Ty, Var, VarId,
};
use crate::number::{Num, Number};

/// What a `try` costs, in statements: most of a throw is its stack trace.
const TRY_WORK: i64 = 8;
/// What a collection costs, in statements.
const COLLECTION_WORK: i64 = 2000;

/// The most keys from the lowest to the highest of a `tableswitch`.
const MAX_TABLE: i64 = 64;

impl Repairer<'_> {
    pub(super) fn block(&mut self, block: Block) -> Block {
        let outer = self.scope.len();
        let repaired = block
            .into_iter()
            .filter_map(|stmt| self.stmt(stmt))
            .collect();
        self.scope.truncate(outer);
        repaired
    }

    /// Repairs the body of a constructor. Its first `Construct` ends the prologue.
    pub(super) fn constructor(&mut self, body: Block) -> Block {
        let class = self.classes.of(self.signature.owner);
        // javac does not know that a null-free field is strict, and its frames would lose one that is set early.
        let components = if class.is_strict() && !class.has(Modifier::Value) {
            0
        } else {
            class.components.len() as u8
        };
        self.is_in_prologue = self.version == ClassVersion::V52
            && body.iter().any(|it| matches!(it, Stmt::Construct { .. }));
        let repair = |stmt| match stmt {
            Stmt::Construct { early } if self.is_in_prologue => {
                self.is_in_prologue = false;
                Some(Stmt::Construct {
                    early: early.min(components),
                })
            }
            _ => self.stmt(stmt),
        };
        body.into_iter().filter_map(repair).collect()
    }

    /// Repairs a statement, or gives `None` if it cannot stand here.
    fn stmt(&mut self, stmt: Stmt) -> Option<Stmt> {
        let needs_empty_stack = matches!(
            stmt,
            Stmt::Loop(_)
                | Stmt::Try(..)
                | Stmt::Finally(..)
                | Stmt::Synchronized(..)
                | Stmt::Graph(_)
                | Stmt::Snippet(..)
                | Stmt::Endless(..)
        );
        if needs_empty_stack && self.context.is_in_graph {
            return None;
        }
        // The enclosing loops already counted this statement when they chose their trips, so it is
        // charged even if the budget is empty.
        self.work_left -= own_work(&stmt) * self.context.weight;
        Some(match stmt {
            Stmt::Observe(value) => Stmt::Observe(self.any_number(value)),
            Stmt::Eval(effect) => Stmt::Eval(self.effect(effect)),
            Stmt::Let(given, value) => {
                let ty = self.classes.storable(given.ty);
                let value = self.value(value, ty);
                let var = self.declare(given.id, ty, given.is_final);
                self.facts.declare(var, &value);
                Stmt::Let(var, value)
            }
            Stmt::Idiom(kind, body) => Stmt::Idiom(kind, self.block(body)),
            Stmt::If(test, yes, no) => Stmt::If(self.test(test), self.block(yes), self.block(no)),
            Stmt::Loop(it) => Stmt::Loop(self.repeat(*it).into()),
            Stmt::Switch(it) => Stmt::Switch(self.switch(*it).into()),
            Stmt::Try(body, handlers) => Stmt::Try(self.block(body), self.handlers(handlers)),
            Stmt::Finally(..) if self.context.is_in_finally => return None,
            Stmt::Finally(body, last) => {
                let copied = Context {
                    is_in_finally: true,
                    ..self.sealed()
                };
                Stmt::Finally(
                    self.within(self.sealed(), |it| it.block(body)),
                    self.within(copied, |it| it.block(last)),
                )
            }
            Stmt::Synchronized(lock, body) => Stmt::Synchronized(
                self.identity(lock),
                self.within(self.sealed(), |it| it.block(body)),
            ),
            Stmt::Break(counter) => Stmt::Break(self.open_loop(counter.id)?),
            Stmt::Continue(counter) => Stmt::Continue(self.open_loop(counter.id)?),
            Stmt::Return(_) if !self.context.may_return => return None,
            Stmt::Return(_) if self.signature.result == Ty::Void => Stmt::Return(None),
            Stmt::Return(value) => {
                let value = value.unwrap_or_else(|| 0.into());
                Stmt::Return(Some(self.value(value, self.signature.result.widened())))
            }
            Stmt::Throw(exception) => Stmt::Throw(self.unchecked_exception(exception)),
            Stmt::Graph(it) => Stmt::Graph(self.graph(*it).into()),
            Stmt::Endless(_, body) => Stmt::Endless(
                Stmt::never(),
                self.within(self.repeated(1), |it| it.block(body)),
            ),
            Stmt::Collect => self.afford(COLLECTION_WORK).then_some(Stmt::Collect)?,
            Stmt::Construct { .. } => return None,
            Stmt::Snippet(..) if !self.afford(self.len.into()) => return None,
            Stmt::Snippet(given, snippet, arguments) => {
                // An input stores only the choices, so the snippet must be the one that they give.
                let snippet = RecordedSnippet::decode(
                    snippet.decoded.category(),
                    &mut snippet.choices.fields(),
                );
                let arguments = self.values(arguments, Num::ALL.map(Ty::from));
                Stmt::Snippet(
                    self.declare(given.id, Ty::LONG, true),
                    snippet.into(),
                    arguments,
                )
            }
        })
    }

    /// The context of a block that no jump may leave.
    fn sealed(&self) -> Context {
        Context {
            sealed_loops: self.loops.len(),
            may_return: false,
            ..self.context
        }
    }

    /// The counter of the loop that a jump means, or else of the innermost that it may leave.
    fn open_loop(&self, given: VarId) -> Option<Var> {
        let open = &self.loops[self.context.sealed_loops..];
        let meant = open.iter().rev().find(|(id, _)| *id == given);
        meant.or(open.last()).map(|(_, counter)| *counter)
    }

    /// How often the statements can be run here within the budget. It is at least once.
    fn affordable_trips<'b>(&self, body: impl Iterator<Item = &'b Stmt>) -> i32 {
        let mut work = 1;
        body.for_each(|stmt| stmt.walk(&mut |inner| work += own_work(inner)));
        (self.work_left / self.context.weight / work).max(1) as i32
    }

    pub(super) fn repeated(&self, trips: i32) -> Context {
        Context {
            weight: self.context.weight * i64::from(trips),
            loop_depth: self.context.loop_depth + 1,
            ..self.context
        }
    }

    fn repeat(&mut self, given: Loop) -> Loop {
        let num = given.counter.ty.num().unwrap_or(Num::Int);
        let header = self.header(given.header, num);
        let outer = self.scope.len();
        let counter = self.declare(given.counter.id, num.into(), true);
        let affordable = self.affordable_trips(given.body.iter());
        let provable = self.facts.declare_counter(counter, &header);
        let until_fault = self
            .facts
            .trips_until_fault(given.counter.id, &header, &given.body);
        let fits = |trips: &i128| !given.is_guarded && *trips <= affordable.into();
        let provable = provable.filter(fits);
        let bound = provable.or(until_fault.map(i128::from).filter(fits));
        let max_trips = bound.map_or(given.max_trips.clamp(1, affordable), |trips| trips as i32);
        self.loops.push((given.counter.id, counter));
        let body = self.within(self.repeated(max_trips), |it| {
            it.work_left -= it.context.weight;
            it.block(given.body)
        });
        // Repairing the body may have taken its index away.
        let faults = self
            .facts
            .trips_until_fault(counter.id, &header, &body)
            .is_some();
        let is_guarded = provable.is_none() && !(bound.is_some() && faults);
        self.loops.pop();
        self.scope.truncate(outer);
        let last = given
            .last
            .map(|last| self.declare(last.id, num.into(), true));
        Loop {
            counter,
            header,
            max_trips,
            is_guarded,
            body,
            last,
        }
    }

    fn header(&mut self, given: Header, num: Num) -> Header {
        let start = self.number(given.start, num);
        // The limit is evaluated on every trip, but the trips are not known until it is repaired. A
        // weight above the whole budget makes every call and allocation in it unaffordable.
        let endless = Context {
            weight: WORK + 1,
            ..self.repeated(1)
        };
        let limit = self.within(endless, |it| it.number(given.limit, num));
        let (arith, amount) = given.step;
        let arith = if Arith::of(num).contains(&arith) {
            arith
        } else {
            Arith::Add
        };
        let amount = match (arith.right(num), amount.num) {
            (wanted, found) if wanted == found => amount,
            (wanted, Num::Int | Num::Long) => Number::whole(wanted, amount.bits()),
            (wanted, _) => Number::whole(wanted, 1),
        };
        Header {
            start,
            limit,
            step: (arith, amount),
            wrap: given.wrap.filter(|_| num == Num::Int),
            is_unsigned: given.is_unsigned && num.is_integral(),
            ..given
        }
    }

    fn switch(&mut self, given: Switch) -> Switch {
        let selector = self.number(given.selector, Num::Int);
        let mut arms: Vec<Arm> = Vec::new();
        for arm in given.arms {
            if arms.iter().all(|earlier| earlier.key != arm.key) {
                arms.push(Arm {
                    body: self.block(arm.body),
                    ..arm
                });
            }
        }
        let keys = || arms.iter().map(|arm| i64::from(arm.key));
        let span = keys().max().unwrap_or(0) - keys().min().unwrap_or(0);
        Switch {
            selector,
            is_table: given.is_table && span < MAX_TABLE,
            arms,
            default: self.block(given.default),
        }
    }

    /// Repairs the handlers of a `try`. It gives at least one, and drops each whose exceptions an
    /// earlier handler already catches.
    fn handlers(&mut self, mut given: Vec<(Var, Block)>) -> Vec<(Var, Block)> {
        if given.is_empty() {
            given.push((
                Var {
                    id: VarId(u16::MAX),
                    ty: Ty::Void,
                    is_final: true,
                },
                Vec::new(),
            ));
        }
        let mut handlers: Vec<(Var, Block)> = Vec::new();
        for (exception, body) in given {
            let class = match exception.ty {
                Ty::Object(class) if class.is_exception() => class,
                Ty::Object(class)
                    if self.classes.of(self.classes.known(class)).kind
                        == ClassKind::Inaccessible =>
                {
                    class
                }
                _ => Class::RuntimeException,
            };
            let hides = |(earlier, _): &(Var, Block)| match earlier.ty.class() {
                // Looking at the handler of an inaccessible class throws, and JVMs may differ in whether its siblings get that.
                Some(Class::Throwable | Class::Declared(_)) => true,
                Some(Class::RuntimeException) => class != Class::Throwable,
                other => other == Some(class),
            };
            if !handlers.iter().any(hides) {
                let var = self.declare(exception.id, Ty::Object(class), true);
                handlers.push((var, self.block(body)));
                self.scope.pop();
            }
        }
        handlers
    }

    fn unchecked_exception(&mut self, given: Expr) -> Expr {
        let exception = self.expr(given);
        match exception.ty {
            Ty::Object(class) if class.is_exception() && class != Class::Throwable => exception,
            _ => Expr::new(Op::New(Class::X), Ty::Object(Class::X), [0.into()]),
        }
    }

    fn graph(&mut self, given: Graph) -> Graph {
        let mut carried = Vec::new();
        for (var, value) in given.carried {
            let num = var.ty.num().unwrap_or(Num::Int);
            carried.push((var.id, self.number(value, num)));
        }
        let affordable = self.affordable_trips(given.nodes.iter().flat_map(|node| &node.body));
        let fuel = given.fuel.clamp(1, affordable);
        let inside = Context {
            is_in_graph: true,
            sealed_loops: self.loops.len(),
            may_return: false,
            ..self.repeated(fuel)
        };
        let exit = given.nodes.len();
        let nodes = self.within(inside, |it| {
            it.work_left -= it.context.weight;
            let node = |node: Node| Node {
                body: it.block(node.body),
                jump: node.jump.map(|jump| it.jump(jump, exit)),
            };
            given.nodes.into_iter().map(node).collect()
        });
        let declare = |(id, value): (VarId, Expr)| (self.declare(id, value.ty, true), value);
        Graph {
            carried: carried.into_iter().map(declare).collect(),
            nodes,
            fuel,
        }
    }

    fn jump(&mut self, given: Jump, exit: usize) -> Jump {
        let mut targets: Vec<usize> = given
            .targets
            .iter()
            .map(|target| target % (exit + 1))
            .collect();
        if targets.is_empty() {
            targets.push(exit);
        }
        if given.on.ty == Ty::Test {
            targets.truncate(1);
            Jump {
                on: self.test(given.on),
                targets,
            }
        } else {
            Jump {
                on: self.number(given.on, Num::Int),
                targets,
            }
        }
    }
}

/// What a statement costs, apart from the statements and calls inside it.
fn own_work(stmt: &Stmt) -> i64 {
    if let Stmt::Try(..) = stmt {
        TRY_WORK
    } else {
        1
    }
}
