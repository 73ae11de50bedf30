//! Builds a tree from choices. Idioms are written against it, so that they read like the Java that they emit.
//!
//! Every method takes `&self`, which lets calls nest as expressions do. Two things hold for whatever is built: the
//! trips of nested loops multiply to no more than [`Builder::reach`], and no exception leaves `t`.

mod choices;
mod classes;
mod control;
mod declarations;
mod entries;
mod exprs;
mod loops;
mod methods;
mod objects;
mod operators;
mod places;
mod ranges;
mod routes;
mod sketching;
mod state;

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};

pub(crate) use choices::{Feature, Pools, named_choices};
pub(super) use sketching::Scope;

use super::facts::{Facts, Interval};
use super::tree::{
    Arith, Block, Class, Classes, Expr, Field, Method, MethodId, Op, Selector, Stmt, Term, Ty, Var,
    VarId,
};
use crate::input::{Fields, Record};
use crate::number::{Num, Prim};
use crate::{CONFIG, ClassVersion, Library, OpcodeSet, Subset};

pub(crate) struct Builder {
    pub(crate) version: ClassVersion,
    /// The length of the shared arrays. No array is longer.
    pub(crate) len: i32,
    /// If it is there, free expressions use no other operators.
    pub(crate) opcodes: Option<OpcodeSet>,
    /// What the sketch will be fitted to.
    pub(crate) subset: Subset,
    /// What the entries that it draws may need.
    library: Library,
    /// Whether it makes a sketch, which leaves hashing and scaffolding for later.
    is_sketching: bool,
    pools: Pools,
    choices: RefCell<Fields>,
    facts: RefCell<Facts>,
    pub(in crate::full) classes: RefCell<Classes>,
    current: RefCell<OpenMethod>,
    methods: RefCell<BTreeMap<MethodId, Method>>,
    /// The methods that free expressions may call again.
    callees: RefCell<Vec<methods::Callee>>,
    /// What the program has named so far, and so must set up and hash.
    named: RefCell<Named>,
    next_var: Cell<u16>,
    next_method: Cell<u16>,
    /// How often the code being built may run in one call of `t`.
    weight: Cell<i32>,
    /// The sum of the weights of all statements so far.
    spent: Cell<i32>,
    /// If it is there, how many more exceptions the handlers of records may catch in loops, in one call of `t`.
    pub(crate) spare_throws: Cell<Option<i32>>,
}

#[derive(Default)]
struct Named {
    fields: BTreeSet<Field>,
    instantiated: BTreeSet<Class>,
    selectors: BTreeSet<Selector>,
}

/// The method being built.
#[derive(Default)]
struct OpenMethod {
    /// The innermost open block.
    block: Block,
    visible: Vec<Var>,
    /// Where observed values go. Without it they go to a static field.
    hash: Option<Var>,
    /// The counters of the open loops that a jump from here may leave.
    loops: Vec<Var>,
    /// Whether the method may return its hash from here.
    may_return: bool,
    /// Parameters that were added on demand, and their arguments. `None` if the method has several callers.
    captures: Option<Vec<(Var, Expr)>>,
    /// Whether the code must neither call the program's methods nor make its objects.
    is_leaf: bool,
}

impl Builder {
    pub(crate) fn new(
        version: ClassVersion,
        len: i32,
        pools: Pools,
        opcodes: Option<OpcodeSet>,
    ) -> Self {
        Self {
            version,
            len,
            opcodes,
            subset: Subset::ALL,
            library: Library::default(),
            is_sketching: false,
            pools,
            choices: Record::plain(0).fields().into(),
            facts: Facts::new(len).into(),
            classes: RefCell::default(),
            current: RefCell::default(),
            methods: RefCell::default(),
            callees: RefCell::default(),
            named: RefCell::default(),
            next_var: Cell::new(0),
            next_method: Cell::new(0),
            weight: Cell::new(1),
            spent: Cell::new(0),
            spare_throws: Cell::new(None),
        }
    }

    pub(crate) fn within(self, library: Library, subset: Subset) -> Self {
        Self {
            library,
            subset,
            ..self
        }
    }

    /// How often any statement may run in one call of `t`.
    fn reach(&self) -> i32 {
        CONFIG.sweeps * self.len
    }

    pub(crate) fn range(&self, expr: &Expr) -> Interval {
        self.facts.borrow().range(expr)
    }

    pub(crate) fn push(&self, stmt: Stmt) {
        self.charge(1);
        self.current.borrow_mut().block.push(stmt);
    }

    /// Counts the work of so many statements here.
    pub(crate) fn charge(&self, statements: i32) {
        self.spent.set(
            self.spent
                .get()
                .saturating_add(statements.saturating_mul(self.weight.get())),
        );
    }

    /// The statements that `body` pushes. Its variables are not visible afterwards.
    pub(crate) fn block(&self, body: impl FnOnce()) -> Block {
        let (outer, visible) = {
            let mut current = self.current.borrow_mut();
            (std::mem::take(&mut current.block), current.visible.len())
        };
        body();
        let mut current = self.current.borrow_mut();
        current.visible.truncate(visible);
        std::mem::replace(&mut current.block, outer)
    }

    /// A variable that is not declared yet.
    pub(crate) fn fresh(&self, ty: impl Into<Ty>, is_final: bool) -> Var {
        Var {
            id: VarId(self.next_var.replace(self.next_var.get() + 1)),
            ty: ty.into(),
            is_final,
        }
    }

    /// Lets free expressions use a variable until its block ends.
    pub(crate) fn reveal(&self, var: Var) -> Var {
        self.current.borrow_mut().visible.push(var);
        var
    }

    /// Declares a variable that may be assigned to.
    pub(crate) fn variable(&self, value: impl Term) -> Var {
        self.declare(value.into(), false)
    }

    /// Declares a final variable.
    pub(crate) fn value(&self, value: impl Term) -> Var {
        self.declare(value.into(), true)
    }

    fn declare(&self, value: Expr, is_final: bool) -> Var {
        let var = self.fresh(value.ty, is_final);
        self.facts.borrow_mut().declare(var, &value);
        self.push(Stmt::Let(var, value));
        self.reveal(var)
    }

    /// Gives the method a hash of its own. Free expressions never see it.
    fn open_hash(&self) -> Var {
        let hash = self.fresh(Num::Long, false);
        self.push(Stmt::Let(hash, 1.to(Num::Long)));
        self.current.borrow_mut().hash = Some(hash);
        hash
    }

    pub(crate) fn eval(&self, expr: Expr) {
        self.push(Stmt::Eval(expr));
    }

    /// Assigns. The value for a narrow place mostly gets javac's narrowing instruction, and sometimes not.
    pub(crate) fn set(&self, place: impl Term, value: impl Term) {
        let place: Expr = place.into();
        self.eval(match place.storage() {
            Some(Ty::Prim(prim)) if Prim::from(prim.num()) != prim && !self.unusual(2) => {
                place.assign(value.cast(prim))
            }
            _ => place.assign(value),
        });
    }

    /// `place <arith>= value`
    pub(crate) fn update(&self, place: impl Term, arith: Arith, value: impl Term) {
        let place: Expr = place.into();
        let value = value.to(arith.right(place.num()));
        self.eval(Expr::new(Op::Update(arith), Ty::Void, [place, value]));
    }

    /// Adds a number to the hash, with nothing lost but the bits of a NaN.
    pub(crate) fn observe(&self, value: impl Term) {
        let value: Expr = value.into();
        if self.is_sketching {
            return self.push(Stmt::Observe(value));
        }
        let num = value.num();
        let bits = if num.is_integral() {
            value
        } else {
            super::tree::library::REINTERPRET[num as usize].of([value])
        };
        let hash = self.current.borrow().hash;
        let hash = hash.map_or_else(|| self.named(Field::SINK).into(), Expr::from);
        // `hash * 31 + bits` is not enough for a long: two differences in bit 63 alone would
        // cancel.
        let next = match bits.num() {
            Num::Long => Expr::new(Op::Mix, Num::Long, [hash.clone(), bits]),
            _ => &hash * 31 + bits,
        };
        self.eval(hash.assign(next));
    }

    /// Observes the variables in scope that the innermost open block has assigned to.
    fn observe_assigned(&self) {
        let mut assigned = Vec::new();
        let current = self.current.borrow();
        for stmt in &current.block {
            stmt.walk_exprs(&mut |expr| {
                assigned.extend(expr.assigns().then(|| expr.operands[0].op))
            });
        }
        let changed: Vec<_> = current
            .visible
            .iter()
            .copied()
            .filter(|&var| assigned.contains(&Op::Local(var)))
            .collect();
        drop(current);
        changed.into_iter().for_each(|var| self.observe(var));
    }

    /// Picks a variable in scope for which `wanted` holds. A zero byte picks the latest, and half
    /// of all picks are among the latest three.
    pub(crate) fn pick_visible(&self, wanted: impl Fn(Var) -> bool) -> Option<Var> {
        let current = self.current.borrow();
        let choice = usize::from(self.byte());
        let candidates = || {
            current
                .visible
                .iter()
                .rev()
                .copied()
                .filter(|&var| wanted(var))
        };
        let count = candidates()
            .count()
            .min(if choice % 2 == 0 { 3 } else { usize::MAX });
        candidates().nth((choice / 2).checked_rem(count)?)
    }
}
