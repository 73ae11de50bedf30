//! Shrinks the tree of a full program, by offering the trees that are one edit smaller. The caller
//! takes the first that still fails, and starts again from it.
//!
//! A [`Pass`] walks the tree in a fixed order, and asks a [`Countdown`] at each edit that it could
//! make. The countdown says yes exactly once. So the n-th candidate comes from running the pass on
//! a copy of the tree with a countdown of n, and the pass has no more when a countdown outlasts it.
//! Candidates are made one at a time, and no pass needs a data type that describes its edits.
//!
//! An edit need not keep the program's meaning, but it must keep the types. It may break any other
//! rule, for example by deleting a declaration that is still used, or the guard of an endless loop.
//! [`Unit::is_sound`] drops such candidates. [`Unit::link`] then removes the methods, fields and
//! classes that nothing names any more.
//!
//! Shrinking ends because each edit lowers one of these, and raises none that comes before it: the
//! number of methods, of statements that hold blocks, of all statements, of expressions other than
//! constants, and last the remaining details, such as flags, components, trip limits and the size of constants.

mod classes;
mod exprs;
mod methods;
mod stmts;

use super::tree::Unit;

/// Tries edits in a fixed order, and makes the one at which the countdown ends.
type Pass = fn(&mut Unit, &mut Countdown);

/// From coarse to fine.
const PASSES: [Pass; 9] = [
    stmts::delete,
    stmts::unwrap,
    methods::inline,
    methods::simplify,
    classes::simplify,
    stmts::simplify,
    exprs::replace,
    stmts::forward,
    exprs::lessen_constants,
];

/// Selects one of the edits that a pass offers.
struct Countdown(Option<usize>);

impl Countdown {
    /// Offers an edit, and returns whether to make it. That is true at most once.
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
    let shown = unit.shown_magnitudes();
    PASSES
        .into_iter()
        .flat_map(edits)
        .filter(move |unit| unit.is_sound() && unit.shown_magnitudes() <= shown)
        .map(|unit| Unit::link(unit.methods, unit.declarations, unit.max_len))
}
