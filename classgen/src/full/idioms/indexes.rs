//! Array accesses beyond `shared[i + c]`: indexes of many forms, and arrays that are local and fresh.

use super::Idiom;
use crate::full::builder::Builder;
use crate::full::tree::library::{ARRAYCOPY, MAX, MIN};
use crate::full::tree::{Block, Expr, Field, Op, Term, Var};
use crate::number::Num;

/// Accesses at two related indexes, in a loop or after one another. Some overrun the array.
pub(super) fn index_forms(b: &Builder) {
    let prim = b.numeric_prim();
    let array = b.any_array(prim);
    let other = b.any_array(prim);
    let offset = b.value(match b.below(3) {
        0 => b.between(0, 3).into(),
        1 => b.opaque(Num::Int) & 3,
        _ => b.late_bit() * b.pick(&[1, -1, b.len, i32::MIN]),
    });
    let accesses = |i: Var| {
        let index = || index_of(b, i, offset, &other);
        b.times(1, 2, || match b.below(4) {
            0 => b.set(array.at(index()), other.at(index())),
            1 => b.update(
                array.at(index()),
                b.combiner(prim.num()),
                b.leaf(prim.num()),
            ),
            2 => b.observe(array.at(index())),
            _ => {
                b.set(array.at(index()), b.leaf(prim.num()));
                b.observe(other.at(index()));
            }
        });
    };
    if b.one_in(4) {
        accesses(b.value(b.opaque(Num::Int) & 3));
    } else {
        b.repeat(b.len / b.pick(&[4, 4, 2, 1]), accesses);
    }
}

/// A loop to vectorize, whose indexes are sums of the counter, constants and invariants in any order and grouping.
pub(super) fn index_sums(b: &Builder) {
    const MARGIN: i32 = 8;
    let prim = b.numeric_prim();
    let [target, source] = [b.any_array(prim), b.any_array(prim)];
    let invariants = [1, 3].map(|mask| b.value(b.opaque(Num::Int) & mask));
    let scale = b.pick(&[1, 1, 1, 1, 1, 2]);
    let body = |i: Var| {
        let index = || {
            let mut terms = match (scale, b.below(3)) {
                (1, _) => vec![i.into()],
                (_, 0) => vec![i.into(), i.into()],
                (_, 1) => vec![i << 1],
                _ => vec![i * 2],
            };
            terms.extend(
                invariants
                    .iter()
                    .filter(|_| b.flag())
                    .map(|&it| Expr::from(it)),
            );
            b.times(0, 2, || terms.push(b.between(1, 2).into()));
            b.sum(terms)
        };
        b.times(1, 2, || {
            let value = source.at(index());
            b.set(
                target.at(index()),
                if b.flag() {
                    value
                } else {
                    value.arith(b.combiner(prim.num()), b.constant(prim.num()))
                },
            );
        });
    };
    b.plain_sweep(&target, [0, b.len - (b.len - MARGIN) / scale], 1, body);
}

/// An index that is in bounds while the counter is below a quarter of the length.
fn index_of(b: &Builder, i: Var, offset: Var, table: &Expr) -> Expr {
    let last = b.len - 1;
    match b.below(14) {
        0 => i + offset,
        1 => i * b.pick(&[2, 3]) + offset,
        2 => (i << 1) + b.between(0, 1),
        3 => last.to(Num::Int) - i,
        4 => i * b.pick(&[-2, -3]) + last - offset,
        5 => i >> b.between(1, 2),
        6 => i ^ b.between(1, 3),
        7 => (i + offset) % b.between(2, 9),
        8 => (i.to(Num::Long) * 2 + offset).to(Num::Int),
        9 => (i + offset).cast(b.narrow()),
        10 => MIN[0].of([MAX[0].of([i + offset, 0.into()]), last.into()]),
        11 => table.at(i).to(Num::Int) & 15,
        12 => table.length() - 1 - i,
        _ => i.into(),
    }
}

/// One of the array idioms, over arrays that the method has just made.
pub(super) fn local_arrays(b: &Builder) {
    use Idiom::*;
    let idiom = b.pick(&[
        NarrowLanes,
        VectorDependences,
        Reductions,
        FillCopy,
        StoreMotion,
        IndexForms,
    ]);
    localize_arrays(b, b.block(|| idiom.build(b)));
}

/// Pushes the statements with a local array in place of each shared one, and observes those after.
pub(in crate::full) fn localize_arrays(b: &Builder, mut block: Block) {
    let mut locals: Vec<(Field, Var)> = Vec::new();
    // A fresh array costs as much as a sweep.
    if b.afford(b.len) == b.len {
        for stmt in &mut block {
            stmt.walk_exprs_mut(&mut |expr| {
                if let Op::Field(field) = expr.op
                    && field.is_shared_array()
                {
                    if locals.iter().all(|local| local.0 != field) {
                        locals.push((field, local_copy(b, field)));
                    }
                    let local = locals.iter().find(|local| local.0 == field);
                    expr.op = Op::Local(local.expect("it was just added").1);
                }
                true
            });
        }
    }
    block.into_iter().for_each(|stmt| b.push(stmt));
    for (_, local) in locals {
        b.observe_elements(&local, b.len);
    }
}

/// A clone of a shared array, a new one that is filled from it, or a new one of zeros.
fn local_copy(b: &Builder, shared: Field) -> Var {
    if b.one_in(3) {
        return b.value(Expr::new(Op::CloneArray, shared.ty, [shared.into()]));
    }
    let array = b.value(b.new_array(shared.ty, b.len));
    if !b.one_in(4) {
        b.eval(ARRAYCOPY.of([
            shared.into(),
            0.into(),
            array.into(),
            0.into(),
            b.len.into(),
        ]));
    }
    array
}
