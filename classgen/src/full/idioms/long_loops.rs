//! Loops that count in longs, and range checks of longs. A compiler turns such a loop into a nest of two,
//! and moves the checks to the inner loop's bounds.

use crate::full::builder::{Builder, named_choices};
use crate::full::table::Entry;
use crate::full::tree::{Arith, Expr, Header, Role, Term, Var};
use crate::number::{Num, Number, Prim};
use crate::sequences::Relation;

fn long(value: i64) -> Expr {
    Number::whole(Num::Long, value).into()
}

/// The same number, which a compiler may then know nothing of.
fn perhaps_hidden(b: &Builder, value: i64) -> Expr {
    match b.below(3) {
        0 => long(value),
        1 => b
            .value((b.opaque(Num::Long) & 1) * long(value.signum()) * -1 + long(value))
            .into(),
        _ => {
            let field = b.field(Role::Static, Prim::Long);
            let volatile = b.named(crate::full::tree::Field {
                is_volatile: true,
                ..field
            });
            b.set(volatile, long(value));
            b.value(volatile).into()
        }
    }
}

pub(super) fn long_loops(b: &Builder) {
    b.times(1, 2, || long_loop(b));
}

fn long_loop(b: &Builder) {
    let trips = b.afford(b.pick(&[b.len, 20, 3, b.len / 2]).min(b.len));
    let is_long = !b.one_in(4);
    let stride = b.pick(&[
        1,
        1,
        1,
        2,
        2,
        4,
        3,
        8,
        1 << 16,
        if is_long { 1 << 30 } else { 5 },
    ]);
    let span = stride * i64::from(trips);
    let low = match b.below(8) {
        0 if is_long => i64::MAX - span - stride,
        1 if is_long => i64::MIN + stride + 1,
        2 if is_long => i64::from(i32::MAX) - span / 2,
        3 => -span / 2,
        _ => 0,
    };
    let num = if is_long { Num::Long } else { Num::Int };
    let start = |value| {
        if b.one_in(4) {
            perhaps_hidden(b, value)
        } else {
            long(value)
        }
        .to(num)
    };
    let header = match b.below(6) {
        0 => Header::new(
            start(low + span),
            Relation::Gt,
            perhaps_hidden(b, low),
            -stride,
        ),
        1 => Header::new(
            start(low),
            Relation::Le,
            perhaps_hidden(b, low + span - 1),
            stride,
        ),
        _ => Header::new(
            start(low),
            Relation::Lt,
            perhaps_hidden(b, low + span),
            stride,
        ),
    };
    let checks: Vec<_> = (0..b.between(1, 2))
        .map(|_| Check::new(b, low, span, stride))
        .collect();
    let total = b.variable(long(0));
    let array = b.shared_array(b.numeric_prim(), 0);
    b.run(b.vary(header), trips + 1, |i| {
        for check in &checks {
            let index = check.index(b, i);
            match b.below(4) {
                0 if stride == 1 && low == 0 => {
                    b.update(array.at(i.to(Num::Int) % b.len), Arith::Add, index)
                }
                1 => b.few_trips(|j| b.update(total, Arith::Add, index * j)),
                _ => b.update(total, b.combiner(Num::Long), index),
            }
        }
        if b.one_in(6) {
            b.leave_if(b.rarely());
        }
    });
    b.observe(total);
}

named_choices! {
    /// What a counter is multiplied by.
    enum Scale out of 8 {
        0 | 1 => Small,
        2 => Large,
        /// One step of the counter takes the product round the whole range.
        3 | 4 => Wrapping,
        _ => One,
    }
}

/// `0 <= counter * scale + offset < length`, which mostly holds.
struct Check {
    scale: i64,
    offset: Expr,
    length: Expr,
}

impl Check {
    fn new(b: &Builder, low: i64, span: i64, stride: i64) -> Self {
        let scale = match Scale::draw(b) {
            Scale::One => 1,
            Scale::Small => b.pick(&[2, 3, 4, 8, -1, -2, -5]),
            Scale::Large => b.pick(&[1, -1]) << b.between(15, 33),
            Scale::Wrapping => 1i64.checked_shl(64 - stride.trailing_zeros()).unwrap_or(-1),
        };
        let extent = span.wrapping_mul(scale);
        let slack =
            i64::from(b.between(1, 4)).wrapping_add(scale.wrapping_mul(stride).saturating_abs());
        let offset = slack
            .wrapping_sub(low.wrapping_mul(scale))
            .wrapping_sub(extent.min(0));
        let enough = extent
            .saturating_abs()
            .saturating_add(slack.saturating_mul(2));
        let length = perhaps_hidden(b, if b.one_in(4) { i64::MAX } else { enough });
        let length = if b.risky(3) {
            b.value(&length - b.late_bit().to(Num::Long) * long(enough / 2))
                .into()
        } else {
            length
        };
        let offset = if b.flag() {
            long(offset)
        } else {
            perhaps_hidden(b, offset)
        };
        Self {
            scale,
            offset,
            length,
        }
    }

    /// Checks the index of a trip, and gives it.
    fn index(&self, b: &Builder, counter: Var) -> Expr {
        let scaled = match self.scale {
            1 => counter.to(Num::Long),
            scale => counter.to(Num::Long) * long(scale),
        };
        let index = scaled + &self.offset;
        let check = Entry::named("long-index");
        if b.admits(check) && !b.one_in(6) {
            return check.of([index, self.length.clone()]);
        }
        let index = b.value(index);
        b.throw_if(
            index
                .is(Relation::Lt, 0)
                .or(index.is(Relation::Ge, &self.length)),
        );
        index.into()
    }
}
