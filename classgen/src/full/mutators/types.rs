//! The edit that changes a type throughout a program.

use super::Edit;
use crate::full::sketch::functions;
use crate::full::tree::{Expr, Field, Function, MethodId, Op, Part, Stmt, Term, Ty};
use crate::number::Prim;

/// Gives one type in the whole program another: the same code on longs, or on arrays of shorts.
pub(super) fn retype(edit: &mut Edit<'_>) -> Option<()> {
    let mut used = Vec::new();
    for method in edit.input.sketch.methods.values() {
        method.walk_exprs(|expr| {
            let stored = expr.storage().filter(|_| !matches!(expr.op, Op::Local(_)));
            if let Ty::Prim(prim) | Ty::Array(prim) = stored.unwrap_or(expr.ty) {
                used.push(prim);
            }
        });
    }
    let from = edit.random.choose(used.into_iter())?;
    let to = edit
        .random
        .choose(Prim::ALL[..7].iter().copied().filter(|&prim| prim != from))?;
    let retyping = Retyping { from, to };
    for component in edit
        .input
        .sketch
        .classes
        .declared
        .iter_mut()
        .flat_map(|it| &mut it.components)
    {
        component.field.ty = retyping.stored(component.field.ty);
    }
    for (id, method) in &mut edit.input.sketch.methods {
        method.signature.result = retyping.stored(method.signature.result);
        if *id != MethodId::T {
            method
                .parameters
                .iter_mut()
                .for_each(|var| var.ty = retyping.computed(var.ty));
        }
        method.body.iter_mut().for_each(|stmt| retyping.stmt(stmt));
    }
    Some(())
}

struct Retyping {
    from: Prim,
    to: Prim,
}

impl Retyping {
    /// The new type of a field, an array or a result.
    fn stored(&self, ty: Ty) -> Ty {
        match ty {
            Ty::Prim(prim) if prim == self.from => Ty::Prim(self.to),
            Ty::Array(prim) if prim == self.from => Ty::Array(self.to),
            Ty::Matrix(prim) if prim == self.from => Ty::Matrix(self.to),
            _ => ty,
        }
    }

    /// The new type of a variable or an expression, where narrow types are ints.
    fn computed(&self, ty: Ty) -> Ty {
        if ty == self.from.num().into() {
            self.to.num().into()
        } else {
            self.stored(ty)
        }
    }

    fn stmt(&self, stmt: &mut Stmt) {
        match stmt {
            Stmt::Let(var, _) => var.ty = self.computed(var.ty),
            // Counters and their bounds stay, or the loop would no longer be a counted one.
            Stmt::Loop(it) => return it.body.iter_mut().for_each(|stmt| self.stmt(stmt)),
            _ => {}
        }
        stmt.parts_mut(|part| match part {
            Part::Expr(expr) => self.expr(expr),
            Part::Block(block) => block.iter_mut().for_each(|stmt| self.stmt(stmt)),
        });
    }

    fn expr(&self, expr: &mut Expr) {
        let old = expr.ty;
        expr.ty = self.computed(old);
        match &mut expr.op {
            Op::Const(number) if number.num.is_integral() => {
                return *expr = number.to(expr.ty.num().unwrap_or(number.num));
            }
            Op::Field(field) if *field != Field::KEY => field.ty = self.stored(field.ty),
            Op::NewArray(ty) => return *ty = self.stored(*ty),
            Op::Cast(prim) if *prim == self.from => *prim = self.to,
            // An index stays an int.
            Op::Element => return self.expr(&mut expr.operands[0]),
            Op::Library(function) => *function = self.overload(function),
            _ => {}
        }
        expr.operands
            .iter_mut()
            .for_each(|operand| self.expr(operand));
    }

    /// The function of the same name for the new type, if there is one.
    fn overload(&self, old: &'static Function) -> &'static Function {
        let wanted = old.operand_types().next().map(|ty| self.computed(ty));
        let fits =
            |other: &&Function| other.name == old.name && other.operand_types().next() == wanted;
        functions().iter().copied().find(fits).unwrap_or(old)
    }
}
