//! What the runs so far say of one that has not been made. Each run costs a JVM, and most of a known bug's time.
//!
//! It assumes what a bisection does: switching more off brings no failure back.

use std::collections::BTreeSet;

use super::intrinsics::{Intrinsic, disabling};

/// What is switched off for one run.
pub(super) struct Remedies {
    switches: BTreeSet<String>,
    /// The ids of intrinsics.
    intrinsics: BTreeSet<String>,
}

impl Remedies {
    pub(super) fn without(intrinsics: &[Intrinsic]) -> Self {
        Self::of(&[""; 0], intrinsics)
    }

    pub(super) fn of(switches: &[impl AsRef<str>], intrinsics: &[Intrinsic]) -> Self {
        Self {
            switches: switches.iter().map(|it| it.as_ref().into()).collect(),
            intrinsics: intrinsics.iter().flat_map(|it| it.ids.clone()).collect(),
        }
    }

    pub(super) fn flags(&self) -> impl Iterator<Item = String> {
        let intrinsics = (!self.intrinsics.is_empty()).then(|| disabling(&self.intrinsics));
        self.switches.iter().cloned().chain(intrinsics)
    }

    fn are_among(&self, others: &Self) -> bool {
        self.switches.is_subset(&others.switches) && self.intrinsics.is_subset(&others.intrinsics)
    }
}

/// Each run, and whether it failed.
#[derive(Default)]
pub(super) struct Trials(Vec<(Remedies, bool)>);

impl Trials {
    pub(super) fn note(&mut self, remedies: Remedies, fails: bool) {
        self.0.push((remedies, fails));
    }

    /// `None` if only a run can tell.
    pub(super) fn fails_with(&self, remedies: &Remedies) -> Option<bool> {
        let tells = |(tried, fails): &&(Remedies, bool)| match fails {
            true => remedies.are_among(tried),
            false => tried.are_among(remedies),
        };
        self.0.iter().find(tells).map(|&(_, fails)| fails)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_speaks_for_fewer_remedies_and_a_cure_for_more() {
        let intrinsic = [Intrinsic {
            ids: ["_x".into()].into(),
            ..Intrinsic::default()
        }];
        let mut trials = Trials::default();
        trials.note(Remedies::of(&["a", "b"], &intrinsic), true);
        trials.note(Remedies::of(&["c", "d"], &[]), false);
        let asked = [
            Remedies::of(&["b"], &[]),
            Remedies::without(&intrinsic),
            Remedies::of(&["d", "c", "a"], &intrinsic),
            Remedies::of(&["c"], &[]),
            Remedies::of(&["a", "e"], &[]),
        ];
        assert_eq!(
            asked.map(|it| trials.fails_with(&it)),
            [Some(true), Some(true), Some(false), None, None]
        );
    }
}
