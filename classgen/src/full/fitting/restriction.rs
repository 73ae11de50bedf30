//! Replaces each node that a compiler does not take by the nearest one of its type that it does.

use jitfuzz_classfile::Opcode::*;

use super::needs::{takes_expr, takes_node, takes_stmt, takes_type};
use super::{any_var, mutable_var, next_var};
use crate::Subset;
use crate::full::tree::{
    Arith, Block, Class, Encoding, Expr, Field, Method, Op, Part, Role, Stmt, Term, Ty, Var,
};
use crate::sequences::Relation;

struct Restriction {
    subset: Subset,
    /// The length of the shared arrays.
    len: i32,
    /// The local that stands for a field, or for all elements of one type.
    scalars: Vec<(Op, Var)>,
    first_scalar: u16,
}

/// The result is not sound until it is repaired.
pub(super) fn restrict(method: &mut Method, subset: Subset, len: i32) {
    let signature = &mut method.signature;
    signature.is_synchronized &= subset.has(Monitorenter);
    if !subset.has_all(&[Nop, Wide, LdcW, GotoW]) || subset.has(Jsr) && !subset.has(JsrW) {
        signature.encoding = Encoding::Shortest;
    }
    let mut it = Restriction {
        subset,
        len,
        scalars: Vec::new(),
        first_scalar: next_var(method),
    };
    it.block(&mut method.body);
    let declarations = it
        .scalars
        .iter()
        .map(|&(_, var)| Stmt::Let(var, any_var(var.ty).into()));
    method.body.splice(..0, declarations);
}

impl Restriction {
    fn block(&mut self, block: &mut Block) {
        for mut stmt in std::mem::take(block) {
            if let Stmt::Loop(it) = &mut stmt {
                it.header.is_unsigned &= self.subset.has(Invokestatic);
            }
            let mut is_whole = true;
            stmt.parts_mut(|part| match part {
                Part::Expr(expr) => match self.expr(expr.clone()) {
                    Some(taken) => *expr = taken,
                    None => is_whole = false,
                },
                Part::Block(inner) => self.block(inner),
            });
            if is_whole && takes_stmt(self.subset, &stmt) {
                block.push(stmt);
                continue;
            }
            // What it governs then runs once.
            match stmt {
                Stmt::Loop(it) => {
                    let counter = Stmt::Let(it.counter, it.header.start);
                    block
                        .extend((is_whole && takes_stmt(self.subset, &counter)).then_some(counter));
                    block.extend(without_jumps(it.body));
                }
                Stmt::Try(body, _) | Stmt::If(_, body, _) => block.extend(body),
                mut other => other.parts_mut(|part| {
                    if let Part::Block(inner) = part {
                        block.append(inner);
                    }
                }),
            }
        }
    }

    /// `None` if it takes nothing of that type.
    fn expr(&mut self, mut expr: Expr) -> Option<Expr> {
        if let (Op::AtMost(most), Op::Library(_)) =
            (expr.op, expr.operands.first().map_or(expr.op, |it| it.op))
            && !self.subset.has(Invokestatic)
        {
            // Repair would put the call that bounds it back.
            return self.expr(most.min(5).into());
        }
        let given = expr.operands.len();
        let operands = std::mem::take(&mut expr.operands);
        expr.operands = operands
            .into_iter()
            .filter_map(|it| self.expr(it))
            .collect();
        if expr.operands.len() == given {
            if takes_node(self.subset, &expr) {
                return Some(expr);
            } else if let Some(other) = variations(&expr)
                .into_iter()
                .find(|it| takes_expr(self.subset, it))
            {
                return Some(other);
            }
        }
        self.stand_in(expr)
    }

    fn stand_in(
        &mut self,
        Expr {
            op,
            ty,
            mut operands,
        }: Expr,
    ) -> Option<Expr> {
        let is_place = matches!(op, Op::Field(_) | Op::Element);
        if is_place && ty.num().is_some() && takes_type(self.subset, ty) {
            return Some(self.scalar(op, ty).into());
        }
        operands.retain(|it| it.ty == ty);
        let mut candidates = Vec::new();
        candidates.extend((op == Op::Length).then(|| self.len.into()));
        if let (Some(_), [first, second, ..]) = (ty.num(), &operands[..]) {
            candidates.push(first + second);
        }
        candidates.append(&mut operands);
        match ty {
            Ty::Void => {}
            Ty::Test => {
                let int = any_var(Ty::INT);
                let tests = Relation::ALL
                    .into_iter()
                    .rev()
                    .flat_map(|it| [int.is(it, 0), int.is(it, 3)]);
                candidates.extend(tests);
            }
            Ty::Prim(_) => candidates.push(any_var(ty).into()),
            Ty::Array(_) | Ty::Object(Class::A) => {
                candidates.push(Field::new(Class::Main, Role::Static, ty, 0).into())
            }
            _ => candidates.push(Expr::null(ty)),
        }
        candidates
            .into_iter()
            .find(|it| takes_expr(self.subset, it))
    }

    fn scalar(&mut self, place: Op, ty: Ty) -> Var {
        if let Some(&(_, var)) = self
            .scalars
            .iter()
            .find(|(op, var)| (*op, var.ty) == (place, ty))
        {
            return var;
        }
        let var = mutable_var(self.first_scalar + self.scalars.len() as u16, ty);
        self.scalars.push((place, var));
        var
    }
}

/// The same operands under other instructions.
fn variations(expr: &Expr) -> Vec<Expr> {
    match (expr.op, &expr.operands[..]) {
        (Op::Arith(arith), [left, _]) => {
            let all = Arith::of(left.num());
            let is_alike = |it: &&Arith| it.right(left.num()) == arith.right(left.num());
            let next = all.iter().cycle().skip(arith as usize).take(all.len());
            next.filter(is_alike)
                .map(|&it| Expr {
                    op: Op::Arith(it),
                    ..expr.clone()
                })
                .collect()
        }
        (Op::Swapped(arith), [right, left]) => vec![left.arith(arith, right)],
        (Op::Update(arith), [place, value]) => vec![place.assign(place.arith(arith, value))],
        (Op::Is(_), [left, right]) if left.ty.num().is_some() => {
            Relation::ALL.map(|it| left.is(it, right)).into()
        }
        _ => Vec::new(),
    }
}

/// The body of a loop that is gone. Repair would send its jumps to another loop.
fn without_jumps(body: Block) -> impl Iterator<Item = Stmt> {
    body.into_iter()
        .filter(|it| !matches!(it, Stmt::Break(_) | Stmt::Continue(_)))
}
