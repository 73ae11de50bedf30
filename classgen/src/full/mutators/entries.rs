//! Edits that bring in entries of the table.

use super::Edit;
use super::exprs::{is_number, replace};
use crate::full::table::{Entry, Topic};
use crate::full::tree::{Expr, Op, Ty};

/// Replaces an entry by another of the same types, or puts a further one around a reference.
pub(super) fn other_entry(edit: &mut Edit<'_>) -> Option<()> {
    let is_entry = |expr: &Expr| matches!(expr.op, Op::Entry(_));
    replace(edit, is_entry, |b, call| {
        let Op::Entry(old) = call.op else { return call };
        let takes_it = |entry: &Entry| entry.holes.iter().any(|hole| hole.ty == old.result);
        let gives_it = |entry: &Entry| entry.result == old.result;
        if matches!(old.result, Ty::Library(_)) && b.flag() {
            return match b.entry(old.topic, |it| gives_it(it) && takes_it(it)) {
                Some(outer) => b.call_entry(outer, Some(call), 0),
                None => call,
            };
        }
        match b.entry(old.topic, |it| it != old && it.is_like(old)) {
            Some(sibling) => sibling.of(call.operands),
            None => call,
        }
    })
}

/// Gives a number to a library function, and takes its result instead.
pub(super) fn library_call(edit: &mut Edit<'_>) -> Option<()> {
    replace(edit, is_number, |b, value| {
        let takes_it = |entry: &Entry| {
            entry.holes[..]
                .first()
                .is_some_and(|hole| hole.ty.widened() == value.ty)
        };
        match b.entry(Topic::Numbers, takes_it) {
            Some(entry) => b.call_entry(entry, Some(value), 0),
            None => value,
        }
    })
}

/// Gives a number a range, or bits, that a compiler can prove.
pub(super) fn bound(edit: &mut Edit<'_>) -> Option<()> {
    replace(
        edit,
        |expr| is_number(expr) && expr.constant().is_none(),
        |b, value| b.ranged(value),
    )
}
