//! Chains of `StringBuilder` calls, which compilers fuse, with arguments that turn bad after the warm-up.

use crate::full::builder::Builder;
use crate::full::tree::library::*;
use crate::full::tree::{Class, Expr, Term, Ty};
use crate::number::Num;
use crate::sequences::Relation;

/// What one chain costs, in statements: the library does its work a character at a time.
const CHAIN_COST: i32 = 40;

pub(super) fn string_builders(b: &Builder) {
    if b.afford(CHAIN_COST / 8) == 1 {
        return b.simple();
    }
    b.charge(CHAIN_COST);
    let word = b.value(word(b));
    let first = b.value(chain(b, &word.into()));
    let text = if b.one_in(3) {
        b.value(chain(b, &first.into()))
    } else {
        first
    };
    b.observe(match b.below(8) {
        0..=3 => HASH_CODE.of([text.into()]),
        4 => STRING_LENGTH.of([text.into()]),
        5 => CHAR_AT.of([text.into(), b.opaque(Num::Int) & 3]),
        6 => b
            .pick(&[&INDEX_OF, &COMPARE_TO])
            .of([text.into(), literal(b)]),
        _ => STRING_EQUALS.of([text.into(), first.into()]),
    });
}

/// The result of one chain, which the next one both appends and looks at.
pub(super) fn built_strings(b: &Builder) {
    if b.afford(CHAIN_COST / 4) == 1 {
        return b.simple();
    }
    b.charge(2 * CHAIN_COST);
    let word = b.value(word(b));
    let mut text = b.value(chain(b, &word.into()));
    b.times(1, 2, || {
        let null = || Expr::null(text.ty);
        let fallback = || {
            if b.flag() {
                Expr::text("null")
            } else {
                literal(b)
            }
        };
        let kept = || if b.one_in(3) { text.into() } else { literal(b) };
        let piece = |to| match b.below(8) {
            0 | 1 => {
                APPEND_STRING.of([to, text.is(Relation::Eq, null()).select(fallback(), kept())])
            }
            2 => APPEND_STRING.of([to, text.present().select(kept(), fallback())]),
            3 => APPEND_INT.of([to, b.pick(&[&STRING_LENGTH, &HASH_CODE]).of([text.into()])]),
            4 => APPEND_STRING.of([
                to,
                STRING_EQUALS
                    .of([text.into(), word.into()])
                    .present()
                    .select(kept(), fallback()),
            ]),
            5 => APPEND_STRING.of([to, b.rarely().select(null(), text)]),
            6 => APPEND_STRING.of([to, literal(b)]),
            _ => APPEND_STRING.of([to, text.into()]),
        };
        let start = match b.below(4) {
            0 => NEW_FILLED_BUILDER.of([text.into()]),
            1 => piece(NEW_BUILDER.of([])),
            _ => APPEND_STRING.of([NEW_BUILDER.of([]), text.into()]),
        };
        text = b.value(TO_STRING.of([(0..b.between(1, 2)).fold(start, |to, _| piece(to))]));
    });
    b.observe(HASH_CODE.of([text.into()]));
}

/// Latin-1 text and wider text are stored differently.
pub(super) fn literal(b: &Builder) -> Expr {
    Expr::text(b.pick(&["x", "", "row-", "1", "\u{e9}", "\u{20ac}", "-2147483648"]))
}

fn word(b: &Builder) -> Expr {
    match b.below(4) {
        0 => literal(b),
        1 => b
            .rarely()
            .select(Expr::null(Ty::Object(Class::String)), literal(b)),
        2 => b.test(0).select(literal(b), literal(b)),
        _ => INT_TO_STRING.of([b.leaf(Num::Int)]),
    }
}

fn chain(b: &Builder, word: &Expr) -> Expr {
    let start = match b.below(4) {
        0 | 1 => NEW_BUILDER.of([]),
        2 => NEW_FILLED_BUILDER.of([word.clone()]),
        _ => NEW_SIZED_BUILDER
            .of([((b.opaque(Num::Int) & 7) - b.late_bit() * b.between(0, 8)).at_most(b.len)]),
    };
    let append = |builder: Expr| {
        let (function, piece) = match b.below(8) {
            0 | 1 => (&APPEND_INT, b.expr(Num::Int, 1)),
            2 | 3 => (&APPEND_STRING, literal(b)),
            4 | 5 => (&APPEND_STRING, word.clone()),
            6 => (&APPEND_CHAR, b.leaf(Num::Int)),
            _ => (&APPEND_LONG, b.leaf(Num::Long)),
        };
        function.of([
            builder,
            if b.unusual(8) {
                piece.before(b.effect())
            } else {
                piece
            },
        ])
    };
    if !b.one_in(4) {
        return TO_STRING.of([(0..b.between(1, 4)).fold(start, |builder, _| append(builder))]);
    }
    let builder = b.value(start);
    b.times(1, 4, || match b.below(6) {
        3 => b.when(b.test(0), || b.eval(append(builder.into()))),
        4 => b.eval(b.effect()),
        5 => b.observe(BUILDER_LENGTH.of([builder.into()])),
        _ => b.eval(append(builder.into())),
    });
    TO_STRING.of([builder.into()])
}
