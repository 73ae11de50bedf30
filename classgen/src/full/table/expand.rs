//! Replaces each entry in a tree by the calls that it stands for. Class files and Java source are
//! both made from the result, so they agree.
//!
//! An entry is written in place if it is one expression that uses each hole once, in order. Any other
//! becomes a small static method. Constants get a field each, which the main class's initializer sets.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::{Constant, Entry, parse};
use crate::full::tree::library::NEW_RUNTIME_EXCEPTION;
use crate::full::tree::{
    Block, Class, Expr, Method, MethodId, Op, Purpose, Signature, Stmt, Term, Ty, Unit, Var,
};

/// The numbers of the variables that a method with a handler has, above those of its row.
const RESULT: u16 = 32;
const EXCEPTION: u16 = 33;

impl Unit {
    /// The same program without entries.
    pub(crate) fn expanded(&self) -> Cow<'_, Self> {
        if self.requirement.is_none() {
            return Cow::Borrowed(self);
        }
        let mut methods = self.methods.clone();
        let mut expansion = Expansion {
            next_method: methods.keys().last().map_or(0, |last| last.0 + 1),
            helpers: BTreeMap::new(),
            constants: Vec::new(),
            initializer: Vec::new(),
        };
        for stmt in methods.values_mut().flat_map(|method| &mut method.body) {
            stmt.walk_exprs_mut(&mut |root| {
                expansion.expr(root);
                false
            });
        }
        methods.extend(expansion.helpers.into_values());
        if !expansion.initializer.is_empty() {
            let initializer = Method {
                signature: Signature::new(Class::Main, Purpose::Initializer, Ty::Void),
                parameters: Vec::new(),
                body: expansion.initializer,
            };
            methods.insert(MethodId(expansion.next_method), initializer);
        }
        Cow::Owned(Self {
            requirement: self.requirement,
            ..Self::link(methods, self.declarations.clone(), self.max_len)
        })
    }
}

struct Expansion {
    next_method: u16,
    /// By the ids of their entries.
    helpers: BTreeMap<u32, (MethodId, Method)>,
    constants: Vec<&'static Constant>,
    initializer: Block,
}

impl Expansion {
    fn expr(&mut self, expr: &mut Expr) {
        expr.operands
            .iter_mut()
            .for_each(|operand| self.expr(operand));
        if let Op::Entry(entry) = expr.op {
            let call = self.call(entry, std::mem::take(&mut expr.operands));
            *expr = Expr {
                ty: expr.ty,
                ..call
            };
        }
    }

    fn call(&mut self, entry: &Entry, operands: Vec<Expr>) -> Expr {
        let mut used = Vec::new();
        let mut note = |expr: &Expr| match expr.op {
            Op::Constant(constant) => self.initialize(constant),
            Op::Local(var) => used.push(var),
            _ => {}
        };
        entry
            .steps
            .iter()
            .for_each(|step| step.walk_exprs(&mut note));
        entry.value.walk(&mut note);
        if !entry.steps.is_empty() || entry.traits.is_checked || !entry.variables().eq(used) {
            return Expr::new(Op::Call(self.helper(entry)), entry.value.ty, operands);
        }
        let mut operands = operands.into_iter();
        let mut value = entry.value.clone();
        value.walk_mut(&mut |expr| {
            let is_hole = matches!(expr.op, Op::Local(_));
            if is_hole {
                *expr = operands.next().expect("each hole has an operand");
            }
            !is_hole
        });
        value
    }

    fn initialize(&mut self, constant: &'static Constant) {
        if !self.constants.contains(&constant) {
            self.constants.push(constant);
            // This first sets the constants that it is made of.
            let value = self.call(&constant.recipe, Vec::new());
            let field = Expr::new(Op::Constant(constant), constant.ty, []);
            self.initializer.push(Stmt::Eval(field.assign(value)));
        }
    }

    fn helper(&mut self, entry: &Entry) -> MethodId {
        let new = || {
            self.next_method += 1;
            (MethodId(self.next_method - 1), entry.as_method())
        };
        self.helpers.entry(entry.id).or_insert_with(new).0
    }
}

impl Entry {
    pub(super) fn as_method(&self) -> Method {
        let ty = self.value.ty;
        let value = self.value.clone();
        let mut body = self.steps.clone();
        match (self.traits.is_checked, ty) {
            (false, Ty::Void) => body.push(Stmt::Eval(value)),
            (false, _) => body.push(Stmt::Return(Some(value))),
            (true, Ty::Void) => {
                body.push(Stmt::Eval(value));
                body = vec![unchecked(body)];
            }
            (true, _) => {
                let result = Var {
                    is_final: false,
                    ..parse::variable(RESULT, ty)
                };
                let nothing = ty.num().map_or(Expr::null(ty), |num| 0.to(num));
                body.push(Stmt::Eval(result.assign(value)));
                body = vec![
                    Stmt::Let(result, nothing),
                    unchecked(body),
                    Stmt::Return(Some(result.into())),
                ];
            }
        }
        Method {
            signature: Signature::helper(ty),
            parameters: self.variables().collect(),
            body,
        }
    }
}

/// The block, under handlers that let no checked exception out.
fn unchecked(block: Block) -> Stmt {
    let [runtime, any] = [Class::RuntimeException, Class::Throwable]
        .map(|class| parse::variable(EXCEPTION, Ty::Object(class)));
    let wrapped = Expr::new(
        Op::Library(&NEW_RUNTIME_EXCEPTION),
        runtime.ty,
        [any.into()],
    );
    let handlers = vec![
        (runtime, vec![Stmt::Throw(runtime.into())]),
        (any, vec![Stmt::Throw(wrapped)]),
    ];
    Stmt::Try(block, handlers)
}
