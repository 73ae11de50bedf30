//! Runs of adjacent narrow stores, which a compiler merges into one wide store. Some runs have one flaw
//! that forbids it.

use crate::full::builder::{Builder, named_choices};
use crate::full::tree::{Arith, Expr, Term};
use crate::number::{Num, Prim};

named_choices! {
    enum Flaw out of 12 {
        0 => WrongShift,
        1 => Gap,
        2 => LoadBetween,
        3 => OtherValue,
        4 => OtherArray,
        _ => None,
    }
}

pub(super) fn store_runs(b: &Builder) {
    b.times(1, 2, || {
        if b.one_in(3) {
            b.few_trips(|i| run(b, i * 2));
        } else {
            let start = match b.below(4) {
                0 => b.between(0, 3).into(),
                1 if b.risky(2) => b.late_bit() * (b.len - b.between(1, 4)),
                _ => b.opaque(Num::Int) & 3,
            };
            run(b, b.value(start).into());
        }
    });
}

fn run(b: &Builder, start: Expr) {
    let (prim, bits) = b.pick(&[
        (Prim::Byte, 8),
        (Prim::Byte, 8),
        (Prim::Short, 16),
        (Prim::Char, 16),
        (Prim::Int, 32),
    ]);
    let count = (b.pick(&[64, 64, 32, 16]) / bits).max(2);
    let num = if count * bits > 32 || b.one_in(4) {
        Num::Long
    } else {
        Num::Int
    };
    let array = b.array(prim, 0);
    let value = (!b.one_in(4)).then(|| b.value(b.leaf(num)));
    let shift = b.pick(&[Arith::Shr, Arith::Ushr]);
    let base = b.pick(&[0, 0, 0, bits, 1]);
    let is_big_endian = b.one_in(3);
    let is_backward = b.one_in(4);
    let flawed = b.between(0, count - 1);
    let flaw = Flaw::draw(b);
    for step in 0..count {
        let has = |wanted| step == flawed && flaw == wanted;
        let place = if is_backward { count - 1 - step } else { step };
        let part = if is_big_endian {
            count - 1 - place
        } else {
            place
        };
        let piece = match value {
            Some(_) if has(Flaw::OtherValue) => b.opaque(num),
            Some(value) => {
                value.arith(shift, base + part * bits + i32::from(has(Flaw::WrongShift)))
            }
            None => b.constant(Num::Int),
        };
        if has(Flaw::LoadBetween) {
            b.observe(array.at(&start));
        }
        let target = if has(Flaw::OtherArray) {
            b.shared_array(prim, 1)
        } else {
            array.clone()
        };
        b.set(
            target.at(&start + (place + i32::from(has(Flaw::Gap)))),
            piece.cast(prim),
        );
    }
}
