//! Why a compiler declined the tests of its programs, and what to do if few ran compiled.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use crate::backend::Plan;

/// Any further reason is counted as `other`.
const MOST_REASONS: usize = 128;
/// A number may be an opcode, which the user needs, or a position, which says nothing. So only this many reasons that
/// differ in their numbers are told apart.
const MOST_ALIKE: usize = 24;
const SHOWN_REASONS: usize = 8;
/// Fewer programs say too little of a mode.
const LEAST_PROGRAMS: u64 = 50;

/// How many tests were declined for each reason. It displays as a line for each of the commonest.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Declines(BTreeMap<String, u64>);

/// With a `#` for each number.
fn without_numbers(reason: &str) -> String {
    let runs = reason
        .as_bytes()
        .chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let word = |run| match String::from_utf8_lossy(run) {
        digits if digits.starts_with(|it: char| it.is_ascii_digit()) => "#".into(),
        other => other,
    };
    runs.map(word).collect()
}

impl Declines {
    pub(crate) fn add(&mut self, reason: &str, count: u64) {
        let first_line = reason.lines().next().unwrap_or_default();
        let mut key = String::from_iter(first_line.chars().take(120));
        if !self.0.contains_key(&key) {
            let pattern = without_numbers(&key);
            let alike = self.0.keys().filter(|it| without_numbers(it) == pattern);
            if alike.count() >= MOST_ALIKE {
                key = pattern;
            }
        }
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
        let rest: u64 = reasons.iter().skip(SHOWN_REASONS).map(|it| it.1).sum();
        let last = (rest > 0).then(|| format!("   declined {rest} times for other reasons"));
        out.write_str(&Vec::from_iter(lines.chain(last)).join("\n"))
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
    fn a_reason_keeps_its_numbers_until_there_are_too_many_like_it() {
        let mut declines = Declines::default();
        for reason in ["a call", "opcode 133\nmore", "opcode 133"] {
            declines.add(reason, 1);
        }
        assert_eq!(
            declines.to_string(),
            "   declined 2 times: opcode 133\n   declined 1 times: a call"
        );
        (0..100).for_each(|it| declines.add(&format!("slot {it} at 7"), 1));
        let text = declines.to_string();
        assert!(
            text.starts_with("   declined 76 times: slot # at #\n"),
            "{text}"
        );
        assert!(
            text.ends_with("declined 19 times for other reasons"),
            "{text}"
        );
        (0..200).for_each(|it| declines.add(&"x".repeat(it), 1));
        assert_eq!(declines.0.len(), MOST_REASONS + 1);
    }
}
