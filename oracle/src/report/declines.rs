//! Why a compiler declined the tests of its programs, and what to do if few ran compiled.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use crate::backend::Plan;

/// Any further reason is counted as `other`.
const MOST_REASONS: usize = 64;
const SHOWN_REASONS: usize = 3;
/// Fewer programs say too little of a mode.
const LEAST_PROGRAMS: u64 = 50;

/// How many tests were declined for each reason. It displays as a line for each of the commonest.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Declines(BTreeMap<String, u64>);

impl Declines {
    /// Reasons that differ only in their numbers count as one.
    pub(crate) fn add(&mut self, reason: &str, count: u64) {
        let first_line = reason.lines().next().unwrap_or_default();
        let parts = first_line.split(|it: char| it.is_ascii_digit());
        let last = parts.clone().count() - 1;
        let words = parts
            .enumerate()
            .filter(|(index, it)| !it.is_empty() || [0, last].contains(index));
        let mut key: String = Vec::from_iter(words.map(|it| it.1))
            .join("#")
            .chars()
            .take(120)
            .collect();
        if self.0.len() >= MOST_REASONS && !self.0.contains_key(&key) {
            key = "other".into();
        }
        *self.0.entry(key).or_default() += count;
    }

    pub(crate) fn absorb(&mut self, other: &Self) {
        other
            .0
            .iter()
            .for_each(|(reason, &count)| self.add(reason, count));
    }

    /// Whether nothing was declined.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl fmt::Display for Declines {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut reasons = Vec::from_iter(&self.0);
        reasons.sort_by_key(|it| std::cmp::Reverse(it.1));
        let lines = reasons
            .iter()
            .take(SHOWN_REASONS)
            .map(|(reason, count)| format!("   declined {count} times: {reason}"));
        out.write_str(&Vec::from_iter(lines).join("\n"))
    }
}

/// What to do about a mode that was confirmed for under half of its programs.
pub(crate) fn advice(plan: &Plan, mode: &str, confirmed: u64, programs: u64) -> Option<String> {
    let backend = &plan.backend;
    let is_low = programs >= LEAST_PROGRAMS && 2 * confirmed < programs;
    let advice = backend
        .traits()
        .advice
        .filter(|_| is_low && backend.can_confirm(mode))?;
    Some(format!(
        "{mode} ran the test compiled for only {confirmed} of {programs} programs; {advice}"
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reasons_count_without_their_numbers_and_the_commonest_comes_first() {
        let mut declines = Declines::default();
        for reason in ["a call", "slot 12 at 7\nmore", "slot 3 at 140"] {
            declines.add(reason, 1);
        }
        assert_eq!(
            declines.to_string(),
            "   declined 2 times: slot # at #\n   declined 1 times: a call"
        );
        (0..200).for_each(|it| declines.add(&"x".repeat(it), 1));
        assert_eq!(declines.0.len(), MOST_REASONS + 1);
    }
}
