//! Repairs any tree into a sound sketch. This is the type checker of the tree format, and what
//! bounds a program's work.
//!
//! # How it works
//!
//! The declarations of classes are repaired first. Then come the methods, callees first. A call or a `new` may name only
//! a method that is already repaired, so one that would close a cycle finds no callee and is replaced. Each method is walked once, and
//! every node is rebuilt from parts that are already sound:
//!
//! - A number of the wrong type is converted.
//! - A variable that is out of scope is replaced by one of its type that is in scope.
//! - An expression that cannot be repaired becomes a plain value of its type, such as 0.
//! - A statement that cannot stand where it is, such as a `break` outside any loop, is dropped.
//!
//! Work is counted in statements. Each method has a budget, and a statement or a call is charged
//! once for each time that the loops around it may run it. A loop stays as it is if [`Facts`]
//! proves a number of trips that the budget allows. Any other loop gets a guard, which counts its
//! trips at run time. A call or an allocation that the budget does not allow becomes a plain value.
//!
//! Last, the methods that `t` does not need are dropped, and the rest are renumbered.
//!
//! The result of each repair passes the check that called for it, so a second walk changes nothing.
//! That is why a sketch survives encoding and decoding unchanged.
//!
//! # What holds afterwards
//!
//! - **It verifies.** Types, scopes and jumps are right.
//! - **It ends soon.** Calls form no cycle, except that a method may call itself in one place, with
//!   a depth that falls. Every loop has a bound. No array is longer than the shared ones.
//! - **It prints the same on every JVM.** It calls only known functions and entries of the table, and
//!   never sees the identity of a box, a string, a lambda or an exception.
//!
//! An exception may leave `t`. The scaffolding catches it.

mod calls;
mod classes;
mod exprs;
mod objects;
mod stmts;

use std::collections::BTreeMap;

use super::Sketch;
use super::ids::MAX_PARAMETERS;
use crate::ClassVersion;
use crate::full::facts::Facts;
use crate::full::tree::{
    Class, ClassKind, Classes, Directives, Expr, Method, MethodId, Modifier, Op, Purpose, Selector,
    Signature, Stmt, Ty, Unit, Var, VarId,
};
use crate::number::Num;

/// The statements that one call of a static method may run.
const WORK: i64 = 20_000;
/// The most work of a virtual method, a lambda or an initializer. No call names such a method, so
/// its callers cannot be charged for its actual work.
const LEAF_WORK: i64 = 100;
/// The most work of a declared class's initializer. It runs only once.
const INITIALIZER_WORK: i64 = 2000;

/// How many nodes the repeated expressions of one method may grow to.
const REPEATED_NODES: usize = 1000;

/// The least and the greatest length of the shared arrays. The idioms rely on the least to keep
/// their offsets in bounds.
const LENGTHS: (i32, i32) = (16, 1100);

pub(super) fn sketch(sketch: Sketch, version: ClassVersion) -> Sketch {
    let len = sketch.len.clamp(LENGTHS.0, LENGTHS.1);
    let classes = sketch.classes.repaired(version);
    let mut pending = sketch.methods;
    pending.entry(MethodId::T).or_insert_with(|| Method {
        signature: Signature::helper(Ty::Void),
        parameters: Vec::new(),
        body: Vec::new(),
    });
    // Each class keeps the first of its methods with one purpose.
    let mut declared = Vec::new();
    pending.retain(|&id, method| {
        method.signature = signature(id, method.signature, &classes, version);
        let key = (method.signature.owner, method.signature.purpose);
        let is_new = key.1 == Purpose::Helper || !declared.contains(&key);
        declared.push(key);
        is_new
    });

    let is_constructor = |it: &(&MethodId, &Method)| it.1.signature.purpose == Purpose::Constructor;
    let constructors = pending
        .iter()
        .filter(is_constructor)
        .map(|(&id, it)| (it.signature.owner, id))
        .collect();
    let mut callees = BTreeMap::new();
    let mut methods = BTreeMap::new();
    for id in callees_first(&pending, &classes, &constructors) {
        let method = pending.remove(&id).expect("each method is listed once");
        let repairer = Repairer::new(
            method.signature,
            len,
            version,
            &classes,
            &constructors,
            &callees,
        );
        let (method, callee) = repairer.method(method);
        callees.extend(callee.map(|callee| (id, callee)));
        methods.insert(id, method);
    }
    let unit = Unit::link(methods, classes, len);
    Sketch {
        classes: unit.declarations,
        methods: renumbered(unit.methods),
        len,
    }
}

/// The constructor of each class that has one in the tree.
type Constructors = BTreeMap<Class, MethodId>;

/// An order in which each method follows those that it names, unless they form a cycle.
fn callees_first(
    methods: &BTreeMap<MethodId, Method>,
    classes: &Classes,
    constructors: &Constructors,
) -> Vec<MethodId> {
    fn visit(
        id: MethodId,
        named: &impl Fn(MethodId) -> Option<Vec<MethodId>>,
        seen: &mut Vec<MethodId>,
        order: &mut Vec<MethodId>,
    ) {
        if !seen.contains(&id)
            && let Some(callees) = named(id)
        {
            seen.push(id);
            callees
                .into_iter()
                .for_each(|callee| visit(callee, named, seen, order));
            order.push(id);
        }
    }
    let named = |id| {
        let mut named = Vec::new();
        methods.get(&id)?.walk_exprs(|expr| match expr.op {
            Op::Call(callee) | Op::Lambda(callee) => named.push(callee),
            Op::New(class) => named.extend(
                classes
                    .lineage(classes.known(class))
                    .filter_map(|it| constructors.get(&it)),
            ),
            _ => {}
        });
        Some(named)
    };
    let (mut seen, mut order) = (Vec::new(), Vec::new());
    methods
        .keys()
        .for_each(|&id| visit(id, &named, &mut seen, &mut order));
    order
}

/// Numbers the methods from 0 without gaps, as their positions in an input do.
fn renumbered(methods: BTreeMap<MethodId, Method>) -> BTreeMap<MethodId, Method> {
    let old: Vec<MethodId> = methods.keys().copied().collect();
    let renumber = |mut method: Method| {
        method.walk_exprs_mut(|expr| {
            if let Op::Call(id) | Op::Lambda(id) = &mut expr.op {
                *id = MethodId(old.binary_search(id).expect("a callee is linked") as u16);
            }
        });
        method
    };
    (0..)
        .map(MethodId)
        .zip(methods.into_values().map(renumber))
        .collect()
}

/// Repairs a signature. A method whose purpose is impossible in its class, such as an override
/// outside the hierarchy, becomes a static helper.
fn signature(
    id: MethodId,
    given: Signature,
    classes: &Classes,
    version: ClassVersion,
) -> Signature {
    let owner = classes.known(given.owner);
    let declaration = classes.of(owner);
    let may_define = |selector| {
        let introducer = classes.method(selector).owner;
        // Two interfaces never bring one class the same default, and a lambda has only `f`.
        let is_default = owner == introducer
            && version == ClassVersion::V52
            && !matches!(selector, Selector::F | Selector::H);
        classes.is_subclass(owner, introducer) && (!declaration.is_interface() || is_default)
    };
    let (owner, purpose, result) = match given.purpose {
        _ if id == MethodId::T => (Class::Main, Purpose::Test, Ty::Void),
        Purpose::Initializer if classes.may_have_statics(owner) => (owner, given.purpose, Ty::Void),
        Purpose::Constructor if owner.is_declared() && declaration.kind == ClassKind::Class => {
            (owner, given.purpose, Ty::Void)
        }
        Purpose::Virtual(selector)
            if classes.known_selector(selector) == selector && may_define(selector) =>
        {
            (owner, given.purpose, classes.method(selector).result)
        }
        _ => {
            let owner = if classes.may_have_statics(owner) {
                owner
            } else {
                Class::Main
            };
            (owner, Purpose::Helper, classes.returnable(given.result))
        }
    };
    let may_lock = match purpose {
        Purpose::Initializer | Purpose::Constructor => false,
        Purpose::Virtual(_) => !declaration.is_interface() && !declaration.has(Modifier::Value),
        _ => true,
    };
    Signature {
        owner,
        purpose,
        result,
        is_synchronized: given.is_synchronized && may_lock,
        encoding: given.encoding,
        directives: if purpose == Purpose::Helper {
            given.directives
        } else {
            Directives::default()
        },
    }
}

/// Text stays in final variables of one method, so that it cannot double in a loop.
fn is_text(ty: Ty) -> bool {
    matches!(ty, Ty::Object(Class::String | Class::StringBuilder))
}

/// What a call needs to know of a repaired helper or constructor.
struct Callee {
    signature: Signature,
    parameters: Vec<Ty>,
    work: i64,
    /// Whether it, or a method that it calls, makes a virtual call.
    dispatches: bool,
    recurses: bool,
}

/// A variable in scope.
struct Binding {
    /// The number that the given tree knows it by.
    given: VarId,
    var: Var,
    /// How many loops are around its declaration.
    loop_depth: usize,
}

/// What the statements at one place may be.
#[derive(Clone, Copy)]
struct Context {
    /// How often they may run in one call.
    weight: i64,
    loop_depth: usize,
    /// How many of the open loops are outside a block that no jump may leave.
    sealed_loops: usize,
    may_return: bool,
    /// Operands wait on the stack, so nothing may loop or catch.
    is_in_graph: bool,
    /// They are copied for each way out of a `try`, so they hold no `finally` of their own.
    is_in_finally: bool,
}

/// Repairs one method.
struct Repairer<'m> {
    signature: Signature,
    parameters: Vec<Var>,
    len: i32,
    version: ClassVersion,
    classes: &'m Classes,
    constructors: &'m Constructors,
    callees: &'m BTreeMap<MethodId, Callee>,
    facts: Facts,
    scope: Vec<Binding>,
    /// The counters of the open loops, each with its given number.
    loops: Vec<(VarId, Var)>,
    context: Context,
    next_var: u16,
    work_left: i64,
    has_recursed: bool,
    /// How many strings that are no literals have been put into builders.
    appended_texts: usize,
    /// Whether a constructor's prologue is being repaired, which cannot use `this`.
    is_in_prologue: bool,
    /// How often the expression being repaired is written out.
    copies: usize,
    /// The `Previous` of a repeated expression, until it has been used.
    previous: Option<Expr>,
    repeated_nodes: usize,
}

impl<'m> Repairer<'m> {
    fn new(
        signature: Signature,
        len: i32,
        version: ClassVersion,
        classes: &'m Classes,
        constructors: &'m Constructors,
        callees: &'m BTreeMap<MethodId, Callee>,
    ) -> Self {
        Self {
            classes,
            constructors,
            signature,
            parameters: Vec::new(),
            len,
            version,
            callees,
            facts: Facts::new(len),
            scope: Vec::new(),
            loops: Vec::new(),
            context: Context {
                weight: 1,
                loop_depth: 0,
                sealed_loops: 0,
                may_return: !matches!(
                    signature.purpose,
                    Purpose::Initializer | Purpose::Constructor
                ),
                is_in_graph: false,
                is_in_finally: false,
            },
            next_var: 0,
            work_left: match signature.purpose {
                Purpose::Initializer if signature.owner.is_declared() => INITIALIZER_WORK,
                Purpose::Initializer | Purpose::Virtual(_) => LEAF_WORK,
                _ => WORK,
            },
            has_recursed: false,
            appended_texts: 0,
            is_in_prologue: false,
            copies: 1,
            previous: None,
            repeated_nodes: 0,
        }
    }

    /// Whether the method is virtual, a constructor or an initializer, and so runs without a call that names it.
    /// Such a method may make no virtual call, which could lead back to it.
    fn is_leaf(&self) -> bool {
        !matches!(self.signature.purpose, Purpose::Test | Purpose::Helper)
    }

    fn method(mut self, method: Method) -> (Method, Option<Callee>) {
        let budget = self.work_left;
        let signature = self.signature;
        self.declare_parameters(&method.parameters);
        let mut body = method.body;
        if signature.result != Ty::Void && !matches!(body.last(), Some(Stmt::Return(_))) {
            body.push(Stmt::Return(None));
        }
        let body = if signature.purpose == Purpose::Constructor {
            self.constructor(body)
        } else {
            self.block(body)
        };
        let method = Method {
            signature,
            parameters: self.parameters,
            body,
        };

        let mut callee = Callee {
            signature,
            parameters: method.parameters.iter().map(|var| var.ty).collect(),
            work: 1 + budget - self.work_left,
            dispatches: false,
            recurses: false,
        };
        method.walk_exprs(|expr| match expr.op {
            Op::Dispatch(_) => callee.dispatches = true,
            Op::Call(id) => callee.dispatches |= self.callees[&id].dispatches,
            Op::Recurse => callee.recurses = true,
            _ => {}
        });
        (
            method,
            matches!(signature.purpose, Purpose::Helper | Purpose::Constructor).then_some(callee),
        )
    }

    fn declare_parameters(&mut self, given: &[Var]) {
        let (classes, owner) = (self.classes, self.signature.owner);
        let this = [Ty::Object(owner)];
        let types: Vec<Ty> = match self.signature.purpose {
            Purpose::Test => Num::ALL.map(Ty::from).into(),
            Purpose::Virtual(selector) => {
                [&this[..], &classes.method(selector).parameters].concat()
            }
            Purpose::Constructor => [&this[..], &classes.parameters(owner)].concat(),
            Purpose::Helper => given
                .iter()
                .take(MAX_PARAMETERS)
                .map(|var| classes.passable(var.ty))
                .collect(),
            _ => Vec::new(),
        };
        for (index, ty) in types.into_iter().enumerate() {
            let missing = Var {
                id: VarId(index as u16),
                ty,
                is_final: false,
            };
            let var = given.get(index).copied().unwrap_or(missing);
            let is_receiver = index == 0 && !self.signature.is_static();
            // `new` has made these canonical or light, so a prologue must not change them.
            let is_vetted = self.signature.purpose == Purpose::Constructor
                && classes.of(owner).compares_by_state()
                && !ty.num().is_some_and(Num::is_integral);
            let parameter = self.declare(var.id, ty, var.is_final || is_receiver || is_vetted);
            self.parameters.push(parameter);
        }
    }

    /// Brings a new variable into scope, in place of the given tree's variable of that number.
    fn declare(&mut self, given: VarId, ty: Ty, is_final: bool) -> Var {
        let var = Var {
            id: VarId(self.next_var),
            ty,
            is_final: is_final || is_text(ty),
        };
        self.next_var += 1;
        self.scope.push(Binding {
            given,
            var,
            loop_depth: self.context.loop_depth,
        });
        var
    }

    /// The variable that the given tree means, or else another in scope that has its type.
    fn resolve(&self, given: Var) -> Option<Var> {
        // A builder that a loop appends to could grow with every trip.
        let is_usable = |it: &&Binding| {
            let is_unborn = self.is_in_prologue && it.var == self.parameters[0];
            !is_unborn
                && (it.var.ty != Ty::Object(Class::StringBuilder)
                    || it.loop_depth == self.context.loop_depth)
        };
        let usable = || self.scope.iter().rev().filter(is_usable);
        if let Some(binding) = usable().find(|it| it.given == given.id) {
            return Some(binding.var);
        }
        let alike = || usable().filter(|it| it.var.ty == given.ty);
        let position = given.id.index().checked_rem(alike().count())?;
        alike().nth(position).map(|binding| binding.var)
    }

    /// Pays for work that is done each time control gets here, if the budget allows.
    fn afford(&mut self, work: i64) -> bool {
        let total = work.saturating_mul(self.context.weight);
        let is_affordable = total <= self.work_left;
        if is_affordable {
            self.work_left -= total;
        }
        is_affordable
    }

    /// Repairs something in another context.
    fn within<T>(&mut self, context: Context, repair: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.context, context);
        let repaired = repair(self);
        self.context = outer;
        repaired
    }
}
