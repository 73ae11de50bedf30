//! Reduces the options of a failure, so that its repro command carries only what matters.

use super::ddmin;
use crate::backend::Backend;
use crate::compare::{Failure, Predicate};
use crate::model::{Error, Mode, Testcase};

/// The failure without each flag and knob that it does not need, and with the rest as small as can be.
pub(super) fn fewest_options(
    backend: &dyn Backend,
    predicate: &mut Predicate<'_>,
    testcase: &Testcase,
    failure: &Failure,
) -> Result<Failure, Error> {
    let mut best = failure.clone();
    ddmin::fewest(failure.mode.flags.clone(), |flags| {
        let mode = Mode {
            flags: flags.into(),
            ..failure.mode.clone()
        };
        let Some(same) = predicate.same(testcase, &mode)? else {
            return Ok(false);
        };
        best = same;
        Ok(true)
    })?;
    'smaller: loop {
        for mode in smaller_modes(backend, &best.mode) {
            if let Some(same) = predicate.same(testcase, &mode)? {
                best = same;
                continue 'smaller;
            }
        }
        return Ok(best);
    }
}

/// Whole knobs go first, and then parts of their values.
fn smaller_modes(backend: &dyn Backend, mode: &Mode) -> Vec<Mode> {
    let mut modes = Vec::new();
    for index in 0..mode.knobs.len() {
        let mut without = mode.clone();
        without.knobs.remove(index);
        modes.push(without);
    }
    for (index, (knob, value)) in mode.knobs().enumerate() {
        for smaller in backend.blamer().smaller_values(knob, value) {
            let mut changed = mode.clone();
            changed.knobs[index].1 = smaller.into();
            modes.push(changed);
        }
    }
    modes
}
