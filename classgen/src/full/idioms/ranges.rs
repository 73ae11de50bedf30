//! Operators and library functions on numbers of provable ranges, one at a time and lane by lane.

use super::arithmetic::edge_value;
use super::rare_constant;
use crate::full::builder::{Builder, named_choices};
use crate::full::table::{Entry, Hole, Topic};
use crate::full::tree::{Arith, Expr, Term, Ty, Var};
use crate::number::{Num, Prim};
use crate::sequences::Relation;

/// Many short cases, whose operands go through the edge values or the elements of an array.
pub(super) fn provable_ranges(b: &Builder) {
    let cases = |source: &dyn Fn(Num) -> Expr| b.times(3, 7, || case(b, source));
    let either = |varying: Expr, num| {
        if b.one_in(3) {
            b.opaque(num)
        } else {
            varying.to(num)
        }
    };
    match b.below(6) {
        4 | 5 => b.repeat(8, |i| b.times(5, 9, || one_constant(b, i))),
        0 => b.repeat(8, |i| cases(&|num| either(edge_value(num, i), num))),
        1 => {
            let array = b.any_array(b.pick(&[Prim::Long, Prim::Int]));
            b.repeat(8, |i| cases(&|num| either(array.at(i), num)));
        }
        _ => cases(&|num| b.opaque(num)),
    }
}

/// A function of a constant and an edge value. The constant alone bounds the result, whose sign then decides a test.
fn one_constant(b: &Builder, i: Var) {
    let entry = b.entry(Topic::Numbers, |it| it.holes.len() > 1 && !it.may_throw());
    let entry = entry.expect("every library has cheap functions of two numbers");
    let fixed = b.below(entry.holes.len());
    let operand = |(position, hole): (usize, &Hole)| match (hole.hint, hole.ty.num()) {
        (None, Some(num)) if position == fixed => rare_constant(b, num),
        (None, Some(num)) => edge_value(num, i),
        _ => b.filling(Topic::Numbers, *hole, 0),
    };
    let result = b.value(entry.of(Vec::from_iter(entry.holes.iter().enumerate().map(operand))));
    b.observe(
        result
            .is(b.pick(&[Relation::Lt, Relation::Gt]), 0)
            .select(1, 2),
    );
    b.depend_on(result.into());
}

named_choices! {
    enum Case out of 8 {
        0 | 1 => Operator,
        2 => QuotientAndRemainder,
        3 => TwoFunctions,
        _ => Function,
    }
}

fn case(b: &Builder, source: &dyn Fn(Num) -> Expr) {
    let num = b.pick(&Num::INTEGRAL);
    let operand = |num| b.ranged(source(num));
    match Case::draw(b) {
        Case::Operator => {
            let arith = b.pick(&Arith::ALL);
            let right = operand(arith.right(num));
            b.depend_on(operand(num).arith(arith, if arith.divides() { right | 1 } else { right }));
        }
        Case::QuotientAndRemainder => quotient_and_remainder(b, operand(num), operand(num)),
        Case::Function => b.depend_on(function(b, &operand)),
        Case::TwoFunctions => b.depend_on(function(b, &|num| function_of(b, num, &operand))),
    }
}

/// One that may throw would end the cases after it, so few do.
fn any_function(b: &Builder) -> &'static Entry {
    let may_throw = b.one_in(3);
    let entry = b.entry(Topic::Numbers, |it| may_throw || !it.may_throw());
    entry.expect("every library has cheap functions of numbers")
}

fn function(b: &Builder, operand: &dyn Fn(Num) -> Expr) -> Expr {
    let entry = any_function(b);
    let operands = entry
        .holes
        .iter()
        .map(|hole| match (hole.hint, hole.ty.num()) {
            (None, Some(num)) => operand(num),
            _ => b.filling(Topic::Numbers, *hole, 0),
        });
    entry.of(operands.collect::<Vec<_>>())
}

fn function_of(b: &Builder, num: Num, operand: &dyn Fn(Num) -> Expr) -> Expr {
    if b.flag() {
        operand(num)
    } else {
        function(b, operand).to(num)
    }
}

/// Both of the same operands, which a compiler makes one instruction.
fn quotient_and_remainder(b: &Builder, dividend: Expr, divisor: Expr) {
    let num = dividend.num();
    let dividend = b.value(dividend);
    let divisor = b.value(if b.flag() {
        divisor
    } else {
        rare_constant(b, num)
    });
    let is_unsigned = b.flag();
    b.when(divisor.present(), || {
        for (arith, result) in [(Arith::Div, "quotient"), (Arith::Rem, "remainder")] {
            b.depend_on(if is_unsigned {
                Entry::named(&format!("unsigned-{}-{result}", num.name()))
                    .of([dividend.into(), divisor.into()])
            } else {
                dividend.arith(arith, divisor)
            });
        }
    });
}

/// `out[i] = f(in[i], …)`, where the elements may be narrower or wider than what `f` takes and gives.
pub(super) fn library_lanes(b: &Builder) {
    b.times(1, 3, || {
        let entry = b.entry(Topic::Numbers, |it| !it.may_throw() && it.traits.cost == 1);
        let entry = entry.expect("every library has cheap functions of numbers");
        let array = |declared: Ty, index| match declared {
            Ty::Prim(prim) if !b.one_in(3) => b.array(prim, index),
            _ => b.array(b.pick(&Prim::ALL[..7]), index),
        };
        let inputs: Vec<_> = entry
            .holes
            .iter()
            .zip([0, 1, 0])
            .map(|(hole, index)| array(hole.ty, index))
            .collect();
        if b.one_in(3)
            && let Some(input) = inputs.first().filter(|it| it.at(0).num().is_integral())
        {
            // Each power of two and its neighbours, where a lane's rounding or carry is likeliest to go wrong.
            let num = input.at(0).num();
            b.count_to(b.afford(b.len), b.len, |i| {
                b.set(
                    input.at(i),
                    (1.to(num) << i) + ((i >> num.select([5, 6, 5, 6])) % 3 - 1),
                )
            });
        }
        let output = array(entry.result, 1);
        let total = b.one_in(6).then(|| b.variable(0.to(output.at(0).num())));
        b.plain_sweep(&output, [0, 0], 1, |i| {
            let operands = inputs
                .iter()
                .enumerate()
                .map(|(position, input)| match b.below(6) {
                    0 if position > 0 => rare_constant(b, input.at(i).num()),
                    1 if position > 0 => b.opaque(input.at(i).num()),
                    2 => b.ranged(input.at(i)),
                    _ => input.at(i),
                });
            let value = entry.of(operands.collect::<Vec<_>>());
            match total {
                Some(total) => b.update(total, b.combiner(Expr::from(total).num()), value),
                None => b.set(output.at(i), value),
            }
        });
        if let Some(total) = total {
            b.observe(total);
        }
    });
}
