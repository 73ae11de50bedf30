//! The modes and flags that a variant runs under.

use super::{Tests, lock, noise, position};
use crate::backend::{Draw, NewInput, Plan};
use crate::model::{InputFlags, Lineup};

/// Where a JVM takes long to start, a block runs in only so many of the modes.
const COSTLY_MODES: usize = 2;
/// A block borrows the flags of up to so many other tests.
const MOST_LENDERS: usize = 3;
/// So many files are read in search of each.
const LENDER_DRAWS: usize = 16;

/// Whether it tunes the JVM, is about no method, file or tool of its test, and leaves each mode its way into compiled code.
fn can_be_lent(flag: &str) -> bool {
    const PARTICULAR: [&str; 9] = [
        "DTrace",
        "Compile",
        "Unlock",
        "Ignore",
        "File",
        "Path",
        "Directives",
        "OnStack",
        "OSR",
    ];
    flag.starts_with("-XX:") && !PARTICULAR.iter().any(|word| flag.contains(word))
}

impl Tests {
    /// The VM with only the modes of a draw.
    fn drawn_plan(&self, draw: u64) -> Plan {
        let mut plan = self.plan.clone();
        if plan.backend.traits().has_launcher {
            let choices = &mut plan.choices;
            choices.modes.retain(|mode| *mode != choices.reference);
            choices
                .modes
                .sort_by_cached_key(|mode| noise(&format!("mode {draw} {mode}")));
            choices.modes.truncate(COSTLY_MODES);
        }
        plan
    }

    /// What a new variant stores.
    pub(crate) fn flags_for(&self, draw: u64) -> InputFlags {
        let Plan { backend, choices } = self.drawn_plan(draw);
        backend
            .sampler()
            .flags_for(&choices, NewInput::Variant(draw))
    }

    /// `own` are the flags of the variant's test.
    pub(super) fn lineup(&self, draw: u64, own: &[String], stored: &InputFlags) -> Lineup {
        let lenders = 0..position(&format!("lenders {draw}"), MOST_LENDERS + 1);
        let mut flags: Vec<_> = lenders.flat_map(|it| self.borrowed(draw, it)).collect();
        flags.extend_from_slice(own);
        self.drawn_plan(draw)
            .lineup_of(Draw::Variant(draw, &flags, stored))
    }

    /// The flags of another test. A suite tries many a flag on one small program only.
    fn borrowed(&self, draw: u64, lender: usize) -> Vec<String> {
        let first = position(&format!("lender {draw} {lender}"), self.names.len());
        let mut catalogue = lock(&self.catalogue);
        let flags_of = |name: &String| {
            let mut flags = catalogue.flags_of(name).to_vec();
            flags.retain(|flag| can_be_lent(flag));
            Some(flags).filter(|it| !it.is_empty())
        };
        let mut names = self.names[first..].iter().take(LENDER_DRAWS);
        names.find_map(flags_of).unwrap_or_default()
    }
}
