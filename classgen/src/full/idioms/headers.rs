//! Loop headers that look counted and may not be: a counter that wraps, an unsigned test, and limits that are never met.

use super::trips::count_with;
use crate::full::builder::Builder;
use crate::full::tree::{Arith, Expr, Header, Layout, Stmt, Term, Wrap};
use crate::number::{Num, Number};
use crate::sequences::Relation::*;

pub(super) fn loop_headers(b: &Builder) {
    b.times(1, 2, || match b.below(12) {
        0..=4 => wrapping(b),
        5..=7 => unsigned(b),
        8..=10 => ended_by_fault(b),
        _ => endless(b),
    });
}

/// The counter is cut down after each step. Its limit is so near the top that a stride may carry it round.
fn wrapping(b: &Builder) {
    let wrap = match b.below(8) {
        0..=2 => Wrap::Cast(b.narrow()),
        3..=6 => Wrap::Mask(b.pick(&[15, 7, 15, 8, 16, 31])),
        _ => Wrap::Mask(b.between(4, 31) as u8),
    };
    let (low, high) = wrap.range();
    let lap = b.afford(b.between(5, 40));
    let stride = if b.one_in(5) {
        b.between(1, 3)
    } else {
        (high / lap - b.between(0, 3)).max(1)
    };
    let gap = (i64::from(stride) * b.pick(&[2, 4, 6, 1, 7, 0, 8, 9]) / 8).min(high.into()) as i32;
    let span = (i64::from(stride) * i64::from(lap) - b.below(100) as i64)
        .clamp(1, (high - gap).max(1).into()) as i32;
    let header = if b.one_in(4) {
        Header::new(
            hidden(b, low + gap + span),
            b.pick(&[Gt, Ge, Gt, Ne]),
            hidden(b, low + gap),
            -i64::from(stride),
        )
    } else {
        Header::new(
            hidden(b, high - gap - span),
            b.pick(&[Lt, Le, Lt, Ne]),
            hidden(b, high - gap),
            stride.into(),
        )
    };
    count_with(
        b,
        b.vary(Header {
            wrap: Some(wrap),
            ..header
        }),
        8 * lap,
    );
}

/// A bound that is mostly a constant, and sometimes shows only at run time.
fn hidden(b: &Builder, bound: i32) -> Expr {
    match b.below(8) {
        0 => bound.to(Num::Int) - (b.opaque(Num::Int) & 3),
        1 => b.test(0).select(bound, bound.wrapping_sub(1)),
        _ => bound.into(),
    }
}

/// An unsigned test, in the header or as the guard of a signed loop, of bounds on either side of a change of sign.
fn unsigned(b: &Builder) {
    let num = b.integral();
    let trips = b.afford(b.between(2, 30));
    let stride = b.pick(&[1, 1, 2, 3, -1, -2]);
    let base = b.pick(&[
        0,
        0,
        1,
        -3,
        Number::max(num).bits() - 3,
        Number::min(num).bits(),
    ]);
    let bound = |value: i64| {
        let constant = Expr::from(Number::whole(num, value));
        b.value(match b.below(6) {
            0 => constant + (b.opaque(Num::Int) & 7),
            1 => constant - b.late_bit() * b.pick(&[1, 5, 100, i32::MIN]),
            2 => b.test(0).select(constant, b.constant(num)),
            _ => constant,
        })
    };
    let ends = [
        bound(base),
        bound(base.wrapping_add(i64::from(trips) * i64::abs(stride))),
    ];
    let header = match stride > 0 {
        true => Header::new(ends[0], b.pick(&[Lt, Le]), ends[1], stride),
        false => Header::new(ends[1], b.pick(&[Gt, Ge]), ends[0], stride),
    };
    let unsigned = Header {
        is_unsigned: true,
        ..header.clone()
    };
    if b.flag() {
        return count_with(b, b.vary(unsigned), 2 * trips + 8);
    }
    b.when(unsigned.test(header.start.clone()), || {
        count_with(
            b,
            Header {
                layout: Layout::DoWhile,
                ..header
            },
            2 * trips + 8,
        )
    });
}

/// Only the bounds check ends the loop: its limit is huge, or it starts past a limit that it tests with `!=`.
fn ended_by_fault(b: &Builder) {
    let prim = b.numeric_prim();
    let array = b.any_array(prim);
    let stride = b.pick(&[1, 1, 1, -1, -1, 2, 3]);
    let (first, last) = if stride > 0 {
        (b.between(0, 3), b.len - 1)
    } else {
        (b.len - 1, b.between(0, 3))
    };
    let far = if stride > 0 {
        i32::MAX - b.between(0, 3)
    } else {
        i32::MIN + b.between(0, 3)
    };
    let middle = (first + last) / 2;
    let header = match b.below(6) {
        0 => Header::new(first, if stride > 0 { Lt } else { Gt }, far, stride),
        1 => Header::new(
            first,
            if stride > 0 { Le } else { Ge },
            b.value(b.late().select(far, last)),
            stride,
        ),
        2 => Header::new(
            b.value(b.late().select(last, first)),
            Ne,
            middle,
            stride.signum(),
        ),
        3 => Header::new(
            middle,
            Ne,
            b.value(b.late_bit() * (first - last) + last),
            stride.signum(),
        ),
        4 => Header::new(first, Ne, b.value(b.opaque(Num::Int) & 15), stride),
        _ => Header::new(
            b.value(b.opaque(Num::Int) & 15),
            Ne,
            b.value(b.opaque(Num::Int) & 15),
            stride.signum(),
        ),
    };
    let total = b.variable(b.leaf(prim.num()));
    b.attempt(|| {
        b.run_until_fault(b.vary(header), |i| {
            match b.below(3) {
                0 => b.set(array.at(i), total + i),
                _ => b.update(total, Arith::Add, array.at(i)),
            }
            b.times(0, 1, || b.simple());
        })
    });
    b.observe(total);
}

/// A loop with no exit, which is compiled and never entered.
fn endless(b: &Builder) {
    let body = b.block(|| {
        b.times(0, 3, || match b.below(5) {
            0 => b.few_trips(|_| b.simple()),
            1 => b.attempt(|| b.simple()),
            2 => b.either(b.test(1), || b.simple(), || b.simple()),
            _ => b.simple(),
        })
    });
    b.push(Stmt::Endless(Stmt::never(), body));
    b.simple();
}
