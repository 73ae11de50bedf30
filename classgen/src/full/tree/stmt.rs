//! Statements. All but [`Stmt::Graph`] and [`Stmt::Snippet`] are Java's own.

use super::library::COMPARE_UNSIGNED;
use super::{Arith, Expr, Field, Op, Term, Var};
use crate::classic::RecordedSnippet;
use crate::full::Kind;
use crate::number::{Number, Prim};
use crate::sequences::{Layout, Relation};

/// Statements with a scope of their own.
pub(crate) type Block = Vec<Stmt>;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Stmt {
    Let(Var, Expr),
    Eval(Expr),
    /// Adds a number to the program's result. Only a sketch has it: see `sketch::hashing`.
    Observe(Expr),
    /// What one record of the input made.
    Idiom(Kind, Block),
    If(Expr, Block, Block),
    Loop(Box<Loop>),
    Switch(Box<Switch>),
    /// Each handler catches the class of its variable.
    Try(Block, Vec<(Var, Block)>),
    /// No jump leaves the first block, nor the second, which is a subroutine at version 49.
    Finally(Block, Block),
    /// No jump leaves the block.
    Synchronized(Expr, Block),
    /// Leaves the loop that has this counter.
    Break(Var),
    Continue(Var),
    Return(Option<Expr>),
    Throw(Expr),
    Graph(Box<Graph>),
    /// Declares a long: the result of a classic snippet on an int, a long, a float and a double.
    Snippet(Var, Box<RecordedSnippet>, Vec<Expr>),
    /// `if (test) while (true) …`, where the test is always [`Stmt::never`].
    Endless(Expr, Block),
    /// A collection, in the last call of the warm-up. Only a sketch has it.
    Collect,
    /// Ends a constructor's *prologue*, which cannot use `this`. So many components were set before the prologue. The
    /// others are set here, and the parent's constructor runs.
    Construct {
        early: u8,
    },
}

/// `for (counter = start; counter <relation> limit; counter <op>= amount)`
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Loop {
    pub(crate) counter: Var,
    pub(crate) header: Header,
    /// It never makes more trips.
    pub(crate) max_trips: i32,
    /// Whether it counts its trips at run time. Otherwise `max_trips` must be provable from the header.
    pub(crate) is_guarded: bool,
    pub(crate) body: Block,
    /// Declared after the loop, with the counter's last value.
    pub(crate) last: Option<Var>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Header {
    pub(crate) start: Expr,
    pub(crate) relation: Relation,
    /// Evaluated before each trip.
    pub(crate) limit: Expr,
    pub(crate) step: (Arith, Number),
    pub(crate) layout: Layout,
    /// What cuts an int counter down after each step.
    pub(crate) wrap: Option<Wrap>,
    /// Whether the counter and the limit are compared as unsigned.
    pub(crate) is_unsigned: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Wrap {
    /// It keeps so many low bits, from 1 to 31.
    Mask(u8),
    /// To `byte`, `char` or `short`.
    Cast(Prim),
}

impl Wrap {
    pub(crate) fn of(self, value: Expr) -> Expr {
        match self {
            Self::Mask(_) => value & self.range().1,
            Self::Cast(prim) => value.cast(prim),
        }
    }

    /// The least and the greatest value that it leaves.
    pub(crate) fn range(self) -> (i32, i32) {
        match self {
            Self::Mask(bits) => (0, i32::MAX >> (31 - bits)),
            Self::Cast(Prim::Byte) => (i8::MIN.into(), i8::MAX.into()),
            Self::Cast(Prim::Char) => (0, u16::MAX.into()),
            Self::Cast(_) => (i16::MIN.into(), i16::MAX.into()),
        }
    }
}

impl Loop {
    /// The assignment that steps the counter, as a value, if the counter wraps.
    pub(crate) fn wrapping_step(&self) -> Option<Expr> {
        let (arith, amount) = self.header.step;
        Some(
            self.counter
                .assigned(self.header.wrap?.of(self.counter.arith(arith, amount))),
        )
    }
}

impl Header {
    /// The test that the loop goes on with this value of its counter.
    pub(crate) fn test(&self, counter: Expr) -> Expr {
        match self.is_unsigned {
            true => COMPARE_UNSIGNED[counter.num() as usize]
                .of([counter, self.limit.clone()])
                .is(self.relation, 0),
            false => counter.is(self.relation, &self.limit),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Switch {
    pub(crate) selector: Expr,
    /// Their keys differ, and those of a table lie close together.
    pub(crate) arms: Vec<Arm>,
    pub(crate) default: Block,
    pub(crate) is_table: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Arm {
    pub(crate) key: i32,
    pub(crate) body: Block,
    pub(crate) falls_through: bool,
}

/// Free control flow. Each node falls into the next unless it jumps, so all are reachable.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Graph {
    /// Numbers that stay on the operand stack throughout, and the variables that they are declared as at the end. Each
    /// node adds to the top one. Nodes therefore hold nothing that needs an empty stack: no loop, handler or snippet.
    pub(crate) carried: Vec<(Var, Expr)>,
    pub(crate) nodes: Vec<Node>,
    /// How often jumps that may lead backwards are tried, all together.
    pub(crate) fuel: i32,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Node {
    pub(crate) body: Block,
    pub(crate) jump: Option<Jump>,
}

/// To the one target if a test holds, or to the target that an int selects. One past the last node is the exit.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Jump {
    pub(crate) on: Expr,
    pub(crate) targets: Vec<usize>,
}

/// A direct part of a statement.
pub(crate) enum Part<E, B> {
    Expr(E),
    Block(B),
}

macro_rules! parts {
    ($name:ident $($mutable:tt)?) => {
        /// Visits its direct parts, the expressions before the blocks that they govern.
        pub(crate) fn $name<'s>(
            &'s $($mutable)? self,
            mut visit: impl FnMut(Part<&'s $($mutable)? Expr, &'s $($mutable)? Block>),
        ) {
            match self {
                Self::Let(_, value) | Self::Eval(value) | Self::Observe(value) | Self::Throw(value) | Self::Return(Some(value)) => {
                    visit(Part::Expr(value));
                }
                Self::Break(_) | Self::Continue(_) | Self::Return(None) | Self::Collect | Self::Construct { .. } => {}
                Self::Idiom(_, body) => visit(Part::Block(body)),
                Self::If(test, yes, no) => {
                    [Part::Expr(test), Part::Block(yes), Part::Block(no)].into_iter().for_each(visit);
                }
                Self::Loop(it) => {
                    let Loop { header: Header { start, limit, .. }, body, .. } = &$($mutable)? **it;
                    [Part::Expr(start), Part::Expr(limit), Part::Block(body)].into_iter().for_each(visit);
                }
                Self::Switch(it) => {
                    let Switch { selector, arms, default, .. } = &$($mutable)? **it;
                    visit(Part::Expr(selector));
                    for Arm { body, .. } in arms {
                        visit(Part::Block(body));
                    }
                    visit(Part::Block(default));
                }
                Self::Try(body, handlers) => {
                    visit(Part::Block(body));
                    for (_, handler) in handlers {
                        visit(Part::Block(handler));
                    }
                }
                Self::Finally(body, last) => [body, last].into_iter().map(Part::Block).for_each(visit),
                Self::Synchronized(expr, body) | Self::Endless(expr, body) => {
                    [Part::Expr(expr), Part::Block(body)].into_iter().for_each(visit);
                }
                Self::Graph(it) => {
                    let Graph { carried, nodes, .. } = &$($mutable)? **it;
                    for (_, value) in carried {
                        visit(Part::Expr(value));
                    }
                    for Node { body, jump } in nodes {
                        visit(Part::Block(body));
                        if let Some(Jump { on, .. }) = jump {
                            visit(Part::Expr(on));
                        }
                    }
                }
                Self::Snippet(_, _, arguments) => {
                    for argument in arguments {
                        visit(Part::Expr(argument));
                    }
                }
            }
        }
    };
}

impl Stmt {
    parts!(parts);
    parts!(parts_mut mut);

    /// A test that never holds, though no compiler can know that.
    pub(crate) fn never() -> Expr {
        Field::CALLS.is(Relation::Lt, 0)
    }

    /// Visits itself, then every statement inside it.
    pub(crate) fn walk(&self, visit: &mut impl FnMut(&Stmt)) {
        visit(self);
        self.parts(|part| {
            if let Part::Block(block) = part {
                block.iter().for_each(|stmt| stmt.walk(visit));
            }
        });
    }

    /// Visits every expression inside it, at any depth.
    pub(crate) fn walk_exprs(&self, visit: &mut impl FnMut(&Expr)) {
        self.parts(|part| match part {
            Part::Expr(expr) => expr.walk(visit),
            Part::Block(block) => block.iter().for_each(|stmt| stmt.walk_exprs(visit)),
        });
    }

    /// Visits every mention of a variable inside it, declarations included.
    pub(crate) fn walk_vars_mut(&mut self, visit: &mut impl FnMut(&mut Var)) {
        match self {
            Self::Let(var, _) | Self::Snippet(var, ..) | Self::Break(var) | Self::Continue(var) => {
                visit(var)
            }
            Self::Loop(it) => {
                visit(&mut it.counter);
                it.last.iter_mut().for_each(&mut *visit);
            }
            Self::Try(_, handlers) => handlers.iter_mut().for_each(|(var, _)| visit(var)),
            Self::Graph(it) => it.carried.iter_mut().for_each(|(var, _)| visit(var)),
            _ => {}
        }
        self.parts_mut(|part| match part {
            Part::Expr(root) => root.walk_mut(&mut |expr| {
                if let Op::Local(var) = &mut expr.op {
                    visit(var);
                }
                true
            }),
            Part::Block(block) => block.iter_mut().for_each(|stmt| stmt.walk_vars_mut(visit)),
        });
    }

    /// The variables that it declares for the statements after it.
    pub(crate) fn declared(&self) -> Vec<Var> {
        match self {
            Self::Let(var, _) | Self::Snippet(var, ..) => vec![*var],
            Self::Loop(it) => it.last.into_iter().collect(),
            Self::Graph(it) => it.carried.iter().map(|(var, _)| *var).collect(),
            _ => Vec::new(),
        }
    }

    pub(crate) fn walk_exprs_mut(&mut self, visit: &mut impl FnMut(&mut Expr) -> bool) {
        self.parts_mut(|part| match part {
            Part::Expr(expr) => expr.walk_mut(visit),
            Part::Block(block) => block.iter_mut().for_each(|stmt| stmt.walk_exprs_mut(visit)),
        });
    }
}
