//! Edits of a loop's header. They keep the counter within the values that it had, where they can, so
//! that the body's indexes stay in bounds.

use super::Edit;
use super::sites::Site;
use crate::full::builder::Builder;
use crate::full::tree::{Arith, Expr, Header, Layout, Loop, Stmt, Term, Wrap};
use crate::number::{Num, Number};
use crate::sequences::Relation::{self, *};

const CHANGES: [fn(&Builder, &mut Loop); 11] = [
    cut_down,
    stride,
    stride,
    reverse,
    reverse,
    other_end,
    hide_bound,
    hide_bound,
    move_bound,
    layout,
    counter_type,
];

pub(super) fn header(edit: &mut Edit<'_>) -> Option<()> {
    let site = Site::before(&edit.input.sketch, edit.random, |stmt| {
        matches!(stmt, Stmt::Loop(_))
    })?;
    edit.build_at(site, |b, cursor| {
        if let Stmt::Loop(it) = &mut cursor.block[cursor.index] {
            b.pick(&CHANGES)(b, it);
            // Repairing adds the guard again if the new header needs one.
            it.is_guarded = false;
            it.max_trips = it.max_trips.max(b.len);
        }
    });
    Some(())
}

fn rises(header: &Header) -> bool {
    header.step.1.bits() >= 0
}

/// `value + amount`, folded if it is a constant.
fn plus(value: &Expr, amount: i64) -> Expr {
    let num = value.num();
    match value.constant().filter(|_| num.is_integral()) {
        _ if amount == 0 => value.clone(),
        Some(constant) => Number::whole(num, constant.bits().wrapping_add(amount)).into(),
        None => value + Number::whole(num, amount),
    }
}

fn stride(b: &Builder, it: &mut Loop) {
    let size: i64 = b.pick(&[1, 2, 3, 4, 5, 7, 8, 16, 1000, 1 << 20]);
    let amount = if rises(&it.header) { size } else { -size };
    it.header.step = (Arith::Add, Number::whole(it.header.start.num(), amount));
}

/// Runs over the same values the other way round.
fn reverse(_: &Builder, it: &mut Loop) {
    let header = &it.header;
    let direction = if rises(header) { 1 } else { -1 };
    let is_inclusive = matches!(header.relation, Le | Ge);
    let last = plus(&header.limit, if is_inclusive { 0 } else { -direction });
    let relation = if rises(header) { Ge } else { Le };
    let stride = header.step.1.bits().wrapping_neg();
    it.header = Header {
        layout: header.layout,
        ..Header::new(last, relation, &header.start, stride)
    };
}

/// Writes `i < n` as `i <= n - 1` or as `i != n`, and back.
fn other_end(b: &Builder, it: &mut Loop) {
    let header = &mut it.header;
    let (relation, shift): (Relation, i64) = match header.relation {
        Lt | Gt if b.one_in(4) => (Ne, 0),
        Lt => (Le, -1),
        Le => (Lt, 1),
        Gt => (Ge, 1),
        Ge => (Gt, -1),
        Eq | Ne => (if rises(header) { Lt } else { Gt }, 0),
    };
    header.relation = relation;
    header.limit = plus(&header.limit, shift);
}

/// The start or the limit, and the direction in which it moves to make the loop shorter.
fn bound<'h>(b: &Builder, header: &'h mut Header) -> (&'h mut Expr, i32) {
    let direction = if rises(header) { 1 } else { -1 };
    if b.flag() {
        (&mut header.start, direction)
    } else {
        (&mut header.limit, -direction)
    }
}

/// Makes a bound one that only shows at run time. After the warm-up, some go one too far.
fn hide_bound(b: &Builder, it: &mut Loop) {
    let (bound, inwards) = bound(b, &mut it.header);
    let (slack, direction) = if b.one_in(3) {
        (b.late_bit(), -inwards)
    } else {
        (b.opaque(Num::Int) & b.pick(&[1, 3, 7]), inwards)
    };
    *bound = bound.clone().arith(
        if direction > 0 {
            Arith::Add
        } else {
            Arith::Sub
        },
        slack,
    );
}

fn move_bound(b: &Builder, it: &mut Loop) {
    let (bound, inwards) = bound(b, &mut it.header);
    *bound = plus(bound, (inwards * b.pick(&[1, 2, 3, 4, 8, -1])).into());
}

fn layout(b: &Builder, it: &mut Loop) {
    it.header.layout = b.pick(&[Layout::TestAtTop, Layout::TestAtBottom, Layout::DoWhile]);
}

/// Narrows or masks the counter after each step, or compares it as unsigned.
fn cut_down(b: &Builder, it: &mut Loop) {
    match b.below(3) {
        0 => it.header.is_unsigned ^= true,
        1 => it.header.wrap = Some(Wrap::Cast(b.narrow())),
        _ => it.header.wrap = Some(Wrap::Mask(b.between(7, 31) as u8)),
    }
}

fn counter_type(_: &Builder, it: &mut Loop) {
    let other = if it.header.start.num() == Num::Int {
        Num::Long
    } else {
        Num::Int
    };
    it.counter.ty = other.into();
}
