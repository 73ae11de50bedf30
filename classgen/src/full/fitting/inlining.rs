//! Puts the bodies of helpers before the statements that call them, so that a test with no calls keeps their code.

use std::collections::BTreeMap;

use jitfuzz_classfile::Opcode;

use super::{any_var, mutable_var, next_var};
use crate::Subset;
use crate::full::tree::{Block, Expr, Method, MethodId, Op, Part, Stmt, Term, Ty, VarId};

/// So many calls are inlined in one turn. Any others become plain values.
const MOST_CALLS: usize = 12;

struct Inliner<'m> {
    callees: &'m BTreeMap<MethodId, Method>,
    subset: Subset,
    next_var: u16,
    calls_left: usize,
}

/// A call stays if the compiler takes calls, and its callee is a function of numbers that observes nothing.
pub(super) fn inline(methods: &mut BTreeMap<MethodId, Method>, subset: Subset) {
    let mut test = methods.remove(&MethodId::T).expect("there is a `t`");
    let mut inliner = Inliner {
        callees: methods,
        subset,
        next_var: next_var(&mut test),
        calls_left: MOST_CALLS,
    };
    inliner.block(&mut test.body);
    methods.insert(MethodId::T, test);
}

impl Inliner<'_> {
    fn block(&mut self, block: &mut Block) {
        for mut stmt in std::mem::take(block) {
            stmt.parts_mut(|part| match part {
                Part::Expr(expr) => self.expr(expr, block),
                Part::Block(inner) => self.block(inner),
            });
            // That is what is left of a void call.
            if !matches!(&stmt, Stmt::Eval(it) if matches!(it.op, Op::Local(_))) {
                block.push(stmt);
            }
        }
    }

    fn stays(&self, callee: &Method) -> bool {
        let mut observes = false;
        callee.walk(|stmt| observes |= matches!(stmt, Stmt::Observe(_)));
        let mut types = callee
            .parameters
            .iter()
            .map(|it| it.ty)
            .chain([callee.signature.result]);
        self.subset.has(Opcode::Invokestatic) && !observes && types.all(|it| it.num().is_some())
    }

    /// The callees' statements go to the end of `before`.
    fn expr(&mut self, expr: &mut Expr, before: &mut Block) {
        expr.operands
            .iter_mut()
            .for_each(|it| self.expr(it, before));
        let Op::Call(id) = expr.op else { return };
        let Some(callee) = self
            .callees
            .get(&id)
            .filter(|it| self.calls_left > 0 && !self.stays(it))
        else {
            return;
        };
        self.calls_left -= 1;
        let mut callee = callee.clone();
        let (first, count) = (self.next_var, next_var(&mut callee));
        callee.walk_vars_mut(&mut |var| var.id = VarId(first + var.id.0));
        let result = mutable_var(
            first + count,
            if expr.ty == Ty::Void {
                Ty::INT
            } else {
                expr.ty
            },
        );
        self.next_var = result.id.0 + 1;
        let arguments = std::mem::take(&mut expr.operands);
        before.extend(
            callee
                .parameters
                .into_iter()
                .zip(arguments)
                .map(|(var, value)| Stmt::Let(var, value)),
        );
        let last = match callee.body.pop_if(|it| matches!(it, Stmt::Return(_))) {
            Some(Stmt::Return(value)) => value,
            _ => None,
        };
        let mut has_early_result = false;
        assign_results(&mut callee.body, &mut |value| {
            has_early_result = true;
            result.assign(value)
        });
        before.extend(has_early_result.then(|| Stmt::Let(result, any_var(result.ty).into())));
        callee.body.extend(last.map(|value| match result.ty.num() {
            Some(_) if has_early_result => Stmt::Let(result, result + value),
            _ => Stmt::Let(result, value),
        }));
        self.block(&mut callee.body);
        before.append(&mut callee.body);
        *expr = result.into();
    }
}

/// An early `return` only gives its value, and control goes on.
fn assign_results(block: &mut Block, assign: &mut impl FnMut(Expr) -> Expr) {
    block.retain(|it| *it != Stmt::Return(None));
    for stmt in block {
        match stmt {
            Stmt::Return(Some(value)) => *stmt = Stmt::Eval(assign(value.clone())),
            _ => stmt.parts_mut(|part| {
                if let Part::Block(inner) = part {
                    assign_results(inner, assign);
                }
            }),
        }
    }
}
