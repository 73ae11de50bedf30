//! Sizes on both sides of the limits in a compiler's flags, and the other end: a method that is one operation.

use super::strings::literal;
use crate::full::builder::Builder;
use crate::full::tree::library::{
    APPEND_CHAR, APPEND_INT, APPEND_STRING, HASH_CODE, INT_TO_STRING, NEW_BUILDER, TO_STRING,
};
use crate::full::tree::{Arith, Directives, Expr, Op, Term};
use crate::number::Num;

/// HotSpot's `C1MaxInlineLevel` and `MaxInlineLevel`.
const INLINE_DEPTHS: [i32; 2] = [9, 15];

/// About `C1MaxTrivialSize`, `MaxInlineSize` and `FreqInlineSize`, and a method well above them, in steps of five bytes.
const METHOD_STEPS: [i32; 4] = [3, 7, 65, 150];

/// How many stacked concatenations C2 merges at most.
const STACKED_CONCATENATIONS: i32 = 24;

pub(super) fn thresholds(b: &Builder) {
    let is_cheap = b.afford(b.len) == b.len;
    match b.below(12) {
        0 | 1 => b.observe(nested(b, b.leaf(b.num()), near(b, b.pick(&INLINE_DEPTHS)))),
        2..=4 => sized(b),
        5 if is_cheap => stacked(b),
        6 if is_cheap => appends(b),
        _ => b.times(1, 3, || bare(b)),
    }
}

fn near(b: &Builder, limit: i32) -> i32 {
    limit + b.between(-1, 2)
}

/// `step` so many times over, each on the result of the last.
fn repeated(count: i32, start: Expr, step: impl FnOnce(Expr) -> Expr) -> Expr {
    let ty = start.ty;
    Expr::new(
        Op::Repeat(count as u16),
        ty,
        [start, step(Expr::new(Op::Previous, ty, []))],
    )
}

fn nested(b: &Builder, argument: Expr, depth: i32) -> Expr {
    let num = argument.num();
    b.helper(num, [argument], |[it]| {
        if depth > 1 {
            return Some(nested(b, it + depth, depth - 1).arith(b.combiner(num), it));
        }
        b.times(0, 1, || b.strike());
        Some(b.expr(num, 2))
    })
}

fn sized(b: &Builder) {
    let num = b.num();
    let steps = b.afford(near(b, b.pick(&METHOD_STEPS)));
    b.depend_on(
        b.helper(num, [b.opaque(num), b.leaf(num)], |[left, right]| {
            Some(repeated(steps, left.into(), |it| {
                b.binary(it, b.pick(Arith::of(num)), 0)
                    .arith(b.combiner(num), right)
            }))
        }),
    );
}

fn stacked(b: &Builder) {
    let start = INT_TO_STRING.of([b.leaf(Num::Int)]);
    let text = repeated(
        near(b, b.pick(&[STACKED_CONCATENATIONS, 4, 12])),
        start,
        |text| {
            let pieces = if b.flag() {
                [text, literal(b)]
            } else {
                [literal(b), text]
            };
            TO_STRING.of([pieces.into_iter().fold(NEW_BUILDER.of([]), |to, piece| {
                APPEND_STRING.of([to, piece])
            })])
        },
    );
    b.observe(HASH_CODE.of([text]));
}

fn appends(b: &Builder) {
    let number = b.value(b.opaque(Num::Int));
    let many = b.pick(&[40, 100, 129, 255, 300]);
    let (count, append, piece) = match b.below(3) {
        0 => (many, &APPEND_STRING, literal(b)),
        1 => (many, &APPEND_CHAR, number.into()),
        _ => (b.between(8, 30), &APPEND_INT, number.into()),
    };
    let builder = repeated(count, NEW_BUILDER.of([]), |to| append.of([to, piece]));
    b.observe(HASH_CODE.of([TO_STRING.of([builder])]));
}

/// Nothing around the operation shares a node with it, or has its type sharpened.
fn bare(b: &Builder) {
    let num = b.num();
    let result = b.pick(&[num, num, Num::Int]);
    let call = b.helper(result, [b.opaque(num), b.opaque(num)], |[left, right]| {
        let value = match b.below(3) {
            0 => b.intrinsic(left.into()),
            1 => b.binary(b.ranged(left.into()), b.pick(Arith::of(num)), 1),
            _ => b
                .intrinsic(b.ranged(right.into()))
                .arith(b.combiner(num), left),
        };
        Some(if b.one_in(3) {
            value.is(b.relation(), b.constant(num)).select(1, 0)
        } else {
            value
        })
    });
    b.observe(b.directed(Directives::NEVER_INLINED, call));
}
