//! Which handlers cover the current instruction.

use super::{Checked, Verifier};
use std::ops::Range;

/// A cache of the exception table's rows that cover the current instruction. It stays valid until
/// the next bci at which a handler's range starts or ends.
#[derive(Default)]
pub(super) struct Covering {
    holds_for: Range<usize>,
    rows: Vec<usize>,
}

impl Verifier<'_, '_> {
    /// Visits, in order, the rows of the exception table that cover the current instruction. Unless
    /// `locals_changed`, it visits only those whose range starts here: the others have already seen
    /// these locals.
    pub(super) fn each_handler(
        &mut self,
        locals_changed: bool,
        mut visit: impl FnMut(&mut Self, usize) -> Checked,
    ) -> Checked {
        let handlers = &self.code.handlers;
        let at = self.at;
        if self.covering.holds_for.contains(&at.index()) {
            self.charge(self.covering.rows.len())?;
        } else {
            self.charge(handlers.len())?;
            let Covering { holds_for, rows } = &mut self.covering;
            *holds_for = at.index()..usize::MAX;
            rows.clear();
            for (row, handler) in handlers
                .iter()
                .enumerate()
                .filter(|(_, handler)| at < handler.end)
            {
                let covers = handler.covers(at);
                holds_for.end = holds_for
                    .end
                    .min(if covers { handler.end } else { handler.start }.index());
                rows.extend(covers.then_some(row));
            }
        }
        for index in 0..self.covering.rows.len() {
            let row = self.covering.rows[index];
            if locals_changed || handlers[row].start == at {
                visit(self, row)?;
            }
        }
        Ok(())
    }
}
