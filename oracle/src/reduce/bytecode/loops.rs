//! Replaces a counted loop by one of its trips. Most loops only fill an array or read it, and one element will do.

use jitfuzz_classfile::steps::stored;
use jitfuzz_classfile::{Kind, Operand};

use super::body::{Body, Edit};
use super::values::{int, int_value};

/// How many trips are tried before each bound and from the start, and how many in all.
const NEAR: i32 = 4;
const TRIPS: usize = 24;

/// At a back edge: removes it with the counter's step, and starts the counter at another value.
pub(super) fn keep_one_trip(body: &Body, at: usize) -> Vec<Edit> {
    let steps = &body.draft.steps;
    let parts = || {
        let header = steps[at].targets().next().filter(|&header| header <= at)?;
        let (step, counter) =
            (header..at)
                .rev()
                .find_map(|position| match steps[position].operand {
                    Operand::Iinc { local, .. } => Some((position, local)),
                    _ => None,
                })?;
        let store = (0..header)
            .rev()
            .find(|&position| stored(&steps[position]) == Some((counter, Kind::Int)))?;
        Some((body.expression(store.checked_sub(1)?)?.0, step..at + 1))
    };
    let Some((start, tail)) = parts() else {
        return Vec::new();
    };
    // The loop's own constants come first, since its bound is among them.
    let constants = steps[start.end..]
        .iter()
        .chain(&steps[..start.end])
        .filter_map(|step| int_value(body, step));
    let near_bounds = constants
        .filter(|&bound| bound > 0)
        .flat_map(|bound| (1..=NEAR).map(move |back| bound - back));
    let mut trips = Vec::new();
    for trip in (0..NEAR).chain(near_bounds) {
        trips.extend(Some(trip).filter(|trip| *trip >= 0 && !trips.contains(trip)));
    }
    let edit = |first| vec![(start.clone(), vec![first]), (tail.clone(), Vec::new())];
    trips
        .into_iter()
        .filter_map(int)
        .take(TRIPS)
        .map(edit)
        .collect()
}
