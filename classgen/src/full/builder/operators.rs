//! The expression that a given arithmetic, conversion or compare instruction computes.

use jitfuzz_classfile::Opcode::{self, *};

use super::Builder;
use crate::full::tree::{Arith, Expr, Op, Term};
use crate::number::{Num, Prim};

impl Builder {
    /// An expression whose last instruction is `op`, if that is an operator.
    pub(crate) fn operator(&self, op: Opcode, depth: u8) -> Option<Expr> {
        if (Lcmp..=Dcmpg).contains(&op) {
            return Some(self.three_way(op, depth));
        }
        let of_type = |num: Num| {
            // An operand that is no constant keeps the builder from folding a conversion.
            let operand = || {
                Some(self.expr(num, depth))
                    .filter(|it| it.constant().is_none())
                    .unwrap_or_else(|| self.opaque(num))
            };
            if let Some(&arith) = Arith::of(num).iter().find(|arith| arith.opcode(num) == op) {
                return Some(
                    self.expr(num, depth)
                        .arith(arith, self.expr(arith.right(num), depth)),
                );
            }
            let is_target = |prim: &Prim| match prim.narrowing() {
                Some(narrowing) => narrowing == op && num == Num::Int,
                None => num.conversion_to(prim.num()) == Some(op),
            };
            let cast = Prim::ALL
                .into_iter()
                .find(is_target)
                .map(|prim| operand().cast(prim));
            cast.or_else(|| (num.op(Ineg) == op).then(|| -operand()))
        };
        Num::ALL.into_iter().find_map(of_type)
    }

    /// One of the operators that the filter allows and that give a `num`.
    pub(super) fn allowed_operator(&self, num: Num, depth: u8) -> Option<Expr> {
        let gives_num = |op: &Opcode| {
            op.effect().and_then(|(_, pushed)| pushed).map(Into::into) == Some(num.ty())
        };
        let operators: Vec<_> = self
            .opcodes?
            .iter()
            .filter(|op| (Iadd..=Dcmpg).contains(op))
            .filter(gives_num)
            .collect();
        let choice = self.below(4 * operators.len() + 1).checked_sub(1)?;
        self.operator(operators[choice % operators.len()], depth)
    }

    /// The outcome of a compare instruction as a value.
    pub(super) fn three_way(&self, op: Opcode, depth: u8) -> Expr {
        let num = [Num::Long, Num::Float, Num::Float, Num::Double, Num::Double]
            [op as usize - Lcmp as usize];
        Expr::new(
            Op::Compare(op),
            Num::Int,
            [self.expr(num, depth), self.expr(num, depth)],
        )
    }
}
