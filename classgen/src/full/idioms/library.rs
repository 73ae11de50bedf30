//! Idioms over the table of library methods. One generator serves all topics but numbers: the types of the
//! entries decide what it writes.

use super::indexes::localize_arrays;
use crate::full::builder::{Builder, named_choices};
use crate::full::table::{Entry, Topic};
use crate::full::tree::{Expr, Ty};

named_choices! {
    /// Where a call stands.
    enum Setting out of 12 {
        0..=3 => Loop,
        /// Its result is assigned again, in a loop or on one path, so that references are merged.
        4 => Merged,
        /// Its result is live across a cold path, where a compiler must rebuild it.
        5 => Cold,
        /// Its result goes through a method.
        6 => Passed,
        7 => LocalArrays,
        _ => Plain,
    }
}

pub(super) fn calls_of(b: &Builder, topic: Topic) {
    let most = match topic {
        // A compiler inlines much of the library for each of these.
        Topic::Vectors | Topic::Digests | Topic::Handles => 2,
        _ => 4,
    };
    b.times(1, most, || case(b, topic));
}

fn case(b: &Builder, topic: Topic) {
    let call = |wanted: fn(&Entry) -> bool| {
        let entry = b.entry(topic, |it| !it.holes.is_empty() && wanted(it))?;
        Some(b.call_entry(entry, None, b.below(2) as u8))
    };
    let plain = || match call(|_| true) {
        Some(value) => b.follow(topic, value, b.below(3) as u8),
        // Every entry costs too much for a place that runs so often.
        None => b.simple(),
    };
    let setting = Setting::draw(b);
    match setting {
        Setting::Plain => plain(),
        Setting::Loop if topic == Topic::Memory => {
            b.repeat(b.len / b.pick(&[8, 4, 8, 2, 1]), |_| b.times(1, 2, plain))
        }
        Setting::Loop => b.few_trips(|_| plain()),
        Setting::LocalArrays => localize_arrays(b, b.block(plain)),
        Setting::Merged | Setting::Cold | Setting::Passed => {
            match call(|it| matches!(it.result, Ty::Library(_))) {
                Some(value) => carry(b, topic, setting, value),
                None => plain(),
            }
        }
    }
}

/// Takes a reference through control flow before it is used.
fn carry(b: &Builder, topic: Topic, setting: Setting, value: Expr) {
    let ty = value.ty;
    let changed = |old: Expr| {
        let keeps_type =
            |entry: &Entry| entry.result == ty && entry.holes.iter().any(|hole| hole.ty == ty);
        match b.entry(topic, keeps_type) {
            Some(entry) => b.call_entry(entry, Some(old), 0),
            None => b.made(topic, ty, 0),
        }
    };
    let var = b.variable(value);
    match setting {
        Setting::Merged if b.flag() => b.few_trips(|_| b.set(var, changed(var.into()))),
        Setting::Merged => b.when(b.test(0), || b.set(var, changed(var.into()))),
        Setting::Cold => b.when(b.rarely(), || b.follow(topic, var.into(), 0)),
        _ => b.set(
            var,
            b.helper(ty, [var.into()], |[old]| Some(changed(old.into()))),
        ),
    }
    b.follow(topic, var.into(), 1);
}
