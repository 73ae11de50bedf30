//! Loops that a compiler may turn into one fill or copy, with one ingredient too many, and the library's own.

use crate::full::builder::{Builder, named_choices};
use crate::full::tree::library::{ARRAYCOPY, COPY_OF, EQUALS, FILL};
use crate::full::tree::{Expr, Op, Term, Ty};
use crate::number::{Num, Prim};

pub(super) fn fill_copy(b: &Builder) {
    let prim = b.numeric_prim();
    // A new array's zeroing may be dropped where a fill or a copy seems to cover it.
    let is_new = b.one_in(4) && b.afford(b.len) == b.len;
    let target = if is_new {
        b.value(b.new_array(Ty::Array(prim), b.len)).into()
    } else {
        b.any_array(prim)
    };
    match b.below(8) {
        0..=3 => by_loop(b, &target, prim),
        4 | 5 if b.afford(b.len) == b.len => by_library(b, &target, prim),
        6 => rows(b, prim),
        _ => adjacent_stores(b, &target, prim),
    }
    if is_new {
        b.observe_elements(&target, b.len);
    } else {
        b.observe(target.at(b.index()));
    }
}

/// Short local copies of an array, and of one another, whose sources are written before the copies are read.
pub(super) fn copy_chains(b: &Builder) {
    let prim = b.numeric_prim();
    let ty = Ty::Array(prim);
    // C2 copies up to 8 elements one by one, and removes arrays of up to 64.
    let length = b.pick(&[9, 12, 16, 8, 10, 3, 24, 33, 64, 65]).min(b.len);
    let mut arrays = vec![if b.one_in(4) {
        b.final_static(ty, || {
            COPY_OF[prim as usize].of([b.shared_array(prim, 0), length.at_most(b.len)])
        })
    } else {
        b.any_array(prim)
    }];
    let watched = b.between(0, length - 1);
    let index = || {
        if b.one_in(4) {
            b.between(0, length - 1)
        } else {
            watched
        }
    };
    b.times(1, 2, || {
        let source = arrays[arrays.len() - 1].clone();
        let count = if b.one_in(3) {
            b.between(1, length)
        } else {
            length
        };
        let copy = match b.below(6) {
            0 => b.value(Expr::new(Op::CloneArray, ty, [source.clone()])),
            1 => b.value(COPY_OF[prim as usize].of([source.clone(), length.at_most(b.len)])),
            _ => {
                let copy = b.value(b.new_array(ty, length));
                let [from, to] = [(); 2].map(|()| {
                    if b.flag() {
                        0
                    } else {
                        b.between(0, length - count)
                    }
                });
                b.eval(ARRAYCOPY.of([
                    source.clone(),
                    from.into(),
                    copy.into(),
                    to.into(),
                    count.into(),
                ]));
                copy
            }
        };
        arrays.push(copy.into());
        b.times(1, 2, || {
            let written = if b.one_in(4) {
                b.pick_ref(&arrays)
            } else {
                &source
            };
            b.set(written.at(index()), b.opaque(prim.num()) + b.between(0, 99));
        });
        if !b.one_in(4) {
            b.strike();
        }
    });
    for copy in &arrays[1..] {
        b.times(1, 2, || b.observe(copy.at(index())));
    }
}

named_choices! {
    /// What keeps a loop from being a plain fill or copy.
    enum Extra out of 12 {
        1 => StrideOfTwo,
        2 | 3 => OffsetIndex,
        4 => ReversedIndex,
        5 => HalvedIndex,
        6 => GuardedStore,
        7 => StoreCounter,
        8 => EarlyExit,
        9 => OtherStatement,
        _ => Nothing,
    }
}

fn by_loop(b: &Builder, target: &Expr, prim: Prim) {
    let source = b.one_in(3).then(|| b.any_array(prim));
    let filler = if b.flag() {
        b.value(b.opaque(prim.num())).into()
    } else {
        b.constant(prim.num())
    };
    let margins = [b.between(0, 3), b.between(0, 3)];
    let extra = Extra::draw(b);
    let offset: Expr = if b.one_in(3) {
        b.value(b.opaque(Num::Int) & margins[1]).into()
    } else {
        margins[1].into()
    };
    let stride = if extra == Extra::StrideOfTwo { 2 } else { 1 };
    b.sweep(target, margins, stride, |i| {
        let index = match extra {
            Extra::OffsetIndex => i + &offset,
            Extra::ReversedIndex => -i + (b.len - 1),
            Extra::HalvedIndex => i >> 1,
            _ => i.into(),
        };
        let store = || {
            b.set(
                target.at(index),
                source.as_ref().map_or(filler, |source| source.at(i)),
            )
        };
        if extra == Extra::GuardedStore {
            b.when(b.test(0), store)
        } else {
            store()
        }
        match extra {
            Extra::StoreCounter => b.set(b.shared_place(), i),
            Extra::EarlyExit => b.leave_if(b.rarely()),
            Extra::OtherStatement => b.simple(),
            _ => {}
        }
    });
}

fn by_library(b: &Builder, target: &Expr, prim: Prim) {
    let quarter = b.len / 4;
    let position = || match b.below(8) {
        0..=2 => 0.into(),
        3 | 4 => b.between(1, quarter.min(9)).into(),
        7 if b.risky(2) => b.late_bit() * b.pick(&[-1, b.len]),
        _ => b.opaque(Num::Int) & quarter,
    };
    let count = || {
        if b.flag() {
            b.between(0, 8).min(b.len / 2).into()
        } else {
            position() + b.len / 2
        }
    };
    let source = b.any_array(prim);
    b.charge(b.len);
    b.times(0, 1, || b.set(source.at(b.index()), b.leaf(prim.num())));
    match b.below(6) {
        0..=2 => b.eval(ARRAYCOPY.of([
            source.clone(),
            position(),
            target.clone(),
            position(),
            count(),
        ])),
        3 => b.eval(FILL[prim as usize].of([
            target.clone(),
            position(),
            position() + quarter,
            b.leaf(prim.num()),
        ])),
        _ => {
            let copy = b.value(if b.flag() {
                COPY_OF[prim as usize].of([
                    source.clone(),
                    (b.len.to(Num::Int) - (b.opaque(Num::Int) & 1)).at_most(b.len),
                ])
            } else {
                Expr::new(Op::CloneArray, source.ty, [source.clone()])
            });
            b.times(0, 1, || b.set(source.at(b.index()), b.leaf(prim.num())));
            b.observe(copy.at(b.between(0, 3)));
            b.observe(EQUALS[prim as usize].of([copy.into(), source.clone()]));
        }
    }
    b.times(0, 1, || b.set(source.at(b.index()), b.leaf(prim.num())));
}

/// A matrix whose rows are filled, and may be shared.
fn rows(b: &Builder, prim: Prim) {
    let ty = Ty::Matrix(prim);
    let [height, width] = [b.between(2, 3), b.between(2, 6)];
    let matrix = b.value(Expr::new(
        Op::NewArray(ty),
        ty,
        [height, width].map(|length| length.at_most(b.len)),
    ));
    if b.one_in(3) {
        b.set(matrix.at(1), matrix.at(b.opaque(Num::Int) & 1));
    }
    b.repeat(height, |row| {
        b.repeat(width, |column| {
            b.update(
                matrix.at(row).at(column),
                b.combiner(prim.num()),
                b.leaf(prim.num()),
            )
        })
    });
    b.count_to(height, height, |row| {
        b.observe_elements(&matrix.at(row), width)
    });
}

/// The pieces of one value in neighbouring elements, which a compiler may merge into one store.
fn adjacent_stores(b: &Builder, target: &Expr, prim: Prim) {
    let base = b.value(b.opaque(Num::Int) & 3);
    let value = b.value(b.leaf(b.integral()));
    let count = b.pick(&[2, 4, 3]);
    let is_reversed = b.one_in(4);
    let width = [32, 64, 32, 64, 8, 16, 16][prim as usize];
    for piece in 0..count {
        let shift = width
            * if is_reversed {
                count - 1 - piece
            } else {
                piece
            };
        b.set(
            target.at(base + piece),
            value >> if b.one_in(8) { b.shift_count() } else { shift },
        );
    }
}
