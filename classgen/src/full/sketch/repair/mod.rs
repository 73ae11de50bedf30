//! Repairs any tree into a sound sketch. This is the type checker of the tree format, and what
//! bounds a program's work.
//!
//! # How it works
//!
//! Methods are repaired callees first. A call may name only a method that is already repaired, so a
//! call that would close a cycle finds no callee and is replaced. Each method is walked once, and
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
mod exprs;
mod stmts;

use std::collections::BTreeMap;

use super::Sketch;
use super::ids::MAX_PARAMETERS;
use crate::ClassVersion;
use crate::full::facts::Facts;
use crate::full::tree::{
    Class, Method, MethodId, Op, Purpose, Selector, Signature, Stmt, Ty, Unit, Var, VarId,
};
use crate::number::Num;

/// The statements that one call of a static method may run.
const WORK: i64 = 20_000;
/// The most work of a virtual method, a lambda or an initializer. No call names such a method, so
/// its callers cannot be charged for its actual work.
const LEAF_WORK: i64 = 100;
/// The least and the greatest length of the shared arrays. The idioms rely on the least to keep
/// their offsets in bounds.
const LENGTHS: (i32, i32) = (16, 1100);

pub(super) fn sketch(sketch: Sketch, version: ClassVersion) -> Sketch {
    let len = sketch.len.clamp(LENGTHS.0, LENGTHS.1);
    let mut pending = sketch.methods;
    pending.entry(MethodId::T).or_insert_with(|| Method {
        signature: Signature::helper(Ty::Void),
        parameters: Vec::new(),
        body: Vec::new(),
    });
    // Each class keeps the first of its methods with one purpose.
    let mut declared = Vec::new();
    pending.retain(|&id, method| {
        method.signature = signature(id, method.signature, version);
        let key = (method.signature.owner, method.signature.purpose);
        let is_new = key.1 == Purpose::Helper || !declared.contains(&key);
        declared.push(key);
        is_new
    });

    let mut callees = BTreeMap::new();
    let mut methods = BTreeMap::new();
    for id in callees_first(&pending) {
        let method = pending.remove(&id).expect("each method is listed once");
        let (method, callee) =
            Repairer::new(method.signature, len, version, &callees).method(method);
        callees.extend(callee.map(|callee| (id, callee)));
        methods.insert(id, method);
    }
    Sketch {
        methods: renumbered(Unit::link(methods, len).methods),
        len,
    }
}

/// An order in which each method follows those that it names, unless they form a cycle.
fn callees_first(methods: &BTreeMap<MethodId, Method>) -> Vec<MethodId> {
    fn visit(
        id: MethodId,
        methods: &BTreeMap<MethodId, Method>,
        seen: &mut Vec<MethodId>,
        order: &mut Vec<MethodId>,
    ) {
        let Some(method) = methods.get(&id).filter(|_| !seen.contains(&id)) else {
            return;
        };
        seen.push(id);
        let mut named = Vec::new();
        method.walk_exprs(|expr| {
            if let Op::Call(callee) | Op::Lambda(callee) = expr.op {
                named.push(callee);
            }
        });
        named
            .into_iter()
            .for_each(|callee| visit(callee, methods, seen, order));
        order.push(id);
    }
    let mut seen = Vec::new();
    let mut order = Vec::new();
    methods
        .keys()
        .for_each(|&id| visit(id, methods, &mut seen, &mut order));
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
fn signature(id: MethodId, given: Signature, version: ClassVersion) -> Signature {
    let is_lazy = Class::LAZY.contains(&given.owner);
    let (owner, purpose, result) = match (given.purpose, given.owner) {
        _ if id == MethodId::T => (Class::Main, Purpose::Test, Ty::Void),
        (Purpose::Initializer, owner) if is_lazy => (owner, given.purpose, Ty::Void),
        (Purpose::Virtual(Selector::G), Class::I) if version == ClassVersion::V52 => {
            (Class::I, given.purpose, Ty::INT)
        }
        (Purpose::Virtual(selector), owner)
            if !owner.is_interface() && owner.is_subclass_of(selector.interface()) =>
        {
            (owner, given.purpose, Ty::INT)
        }
        (_, owner) => {
            let result = match given.result {
                Ty::Void | Ty::Prim(_) => given.result,
                other => passable(other),
            };
            (
                if is_lazy { owner } else { Class::Main },
                Purpose::Helper,
                result,
            )
        }
    };
    let may_lock = purpose != Purpose::Initializer && !owner.is_interface();
    Signature {
        owner,
        purpose,
        result,
        is_synchronized: given.is_synchronized && may_lock,
        encoding: given.encoding,
    }
}

/// The nearest type that a variable may have.
fn storable(ty: Ty) -> Ty {
    match ty {
        Ty::Void | Ty::Test => Ty::INT,
        Ty::Object(Class::Main) => Ty::A,
        Ty::Objects(class) if !class.is_plain() => Ty::Objects(Class::A),
        _ => ty.widened(),
    }
}

/// The nearest type that a parameter or a result may have.
fn passable(ty: Ty) -> Ty {
    if is_text(ty) { Ty::INT } else { storable(ty) }
}

/// Text stays in final variables of one method, so that it cannot double in a loop.
fn is_text(ty: Ty) -> bool {
    matches!(ty, Ty::Object(Class::String | Class::StringBuilder))
}

/// What a call needs to know of a repaired static method.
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
}

impl<'m> Repairer<'m> {
    fn new(
        signature: Signature,
        len: i32,
        version: ClassVersion,
        callees: &'m BTreeMap<MethodId, Callee>,
    ) -> Self {
        let mut repairer = Self {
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
                may_return: signature.purpose != Purpose::Initializer,
                is_in_graph: false,
                is_in_finally: false,
            },
            next_var: 0,
            work_left: WORK,
            has_recursed: false,
            appended_texts: 0,
        };
        if repairer.is_leaf() {
            repairer.work_left = LEAF_WORK;
        }
        repairer
    }

    /// Whether the method is virtual or an initializer, and so runs without a call that names it.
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
        let body = self.block(body);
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
            (signature.purpose == Purpose::Helper).then_some(callee),
        )
    }

    fn declare_parameters(&mut self, given: &[Var]) {
        let types: Vec<Ty> = match self.signature.purpose {
            Purpose::Test => Num::ALL.map(Ty::from).into(),
            Purpose::Virtual(_) => vec![Ty::Object(self.signature.owner), Ty::INT],
            Purpose::Helper => given
                .iter()
                .take(MAX_PARAMETERS)
                .map(|var| passable(var.ty))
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
            let parameter = self.declare(var.id, ty, var.is_final || is_receiver);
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
            it.var.ty != Ty::Object(Class::StringBuilder)
                || it.loop_depth == self.context.loop_depth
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
