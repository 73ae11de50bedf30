//! Smaller trees to try. Each is one edit away, and each edit lessens something finite, so shrinking always ends.
//!
//! An edit need not keep the meaning, only the types. Those that break a rule of `soundness` are dropped.

mod exprs;
mod methods;
mod stmts;

use super::tree::Unit;

/// Tries edits in a fixed order, and makes the one at which the countdown ends.
type Pass = fn(&mut Unit, &mut Countdown);

/// From coarse to fine.
const PASSES: [Pass; 8] = [
    stmts::delete,
    stmts::unwrap,
    methods::inline,
    methods::simplify,
    stmts::simplify,
    exprs::replace,
    stmts::forward,
    exprs::lessen_constants,
];

/// Selects one of the edits that a pass offers.
struct Countdown(Option<usize>);

impl Countdown {
    /// Offers an edit. It is true once, for the one to make.
    fn is_due(&mut self) -> bool {
        let is_due = self.0 == Some(0);
        self.0 = self.0.and_then(|left| left.checked_sub(1));
        is_due
    }

    /// Offers several edits, and gives the position of the one to make.
    fn among(&mut self, count: usize) -> Option<usize> {
        (0..count).find(|_| self.is_due())
    }

    fn is_over(&self) -> bool {
        self.0.is_none()
    }
}

pub(crate) fn shrink_steps(unit: &Unit) -> impl Iterator<Item = Unit> {
    let edits = move |pass: Pass| {
        (0..).map_while(move |index| {
            let mut edited = unit.clone();
            let mut countdown = Countdown(Some(index));
            pass(&mut edited, &mut countdown);
            countdown.is_over().then_some(edited)
        })
    };
    PASSES
        .into_iter()
        .flat_map(edits)
        .filter(Unit::is_sound)
        .map(|unit| Unit::link(unit.methods, unit.max_len))
}
