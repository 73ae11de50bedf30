//! Decides which findings to reduce on a VM whose runs cost a thousand times what one of ours does.
//!
//! One bug may be hit hundreds of times, and reducing each would leave no time to look for others. So
//! every finding is blamed as it is, which is cheap, and the findings of one blame are reduced only while
//! they turn out to be something new.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use crate::model::Error;
use crate::process::Stop;
use crate::report::{Finding, Origin};

/// After this many reductions in a row that gave a known signature, only the 4th, 8th, 16th and so on of
/// a blame's findings are reduced.
const PATIENCE: u32 = 2;

/// Under a deadline, after the first finding of a blame, reductions may use one part in this many of the time.
const REDUCING_SHARE: u32 = 3;

/// What became of the findings of one blame.
#[derive(Default)]
struct History {
    findings: u32,
    /// How many reductions in a row gave a known signature.
    repeats: u32,
    signatures: BTreeSet<String>,
}

/// It must be given the findings in the order of their seeds, so that the result does not depend on the
/// number of jobs.
pub(super) struct ReductionBudget {
    stop: Stop,
    start: Instant,
    reducing: Duration,
    /// By the signature before reduction.
    histories: BTreeMap<String, History>,
}

impl ReductionBudget {
    pub(super) fn new(stop: Stop) -> Self {
        Self {
            stop,
            start: Instant::now(),
            reducing: Duration::ZERO,
            histories: BTreeMap::new(),
        }
    }

    /// Has a finding reduced, or notes in it why not.
    pub(super) fn spend_on(
        &mut self,
        finding: &mut Finding,
        reduce: impl FnOnce(&mut Finding, &Stop) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let history = self
            .histories
            .entry(finding.reduced.signature())
            .or_default();
        history.findings += 1;
        let is_short_of_time =
            self.stop.deadline.is_some() && self.reducing * REDUCING_SHARE > self.start.elapsed();
        let is_routine = history.repeats >= PATIENCE && !history.findings.is_power_of_two();
        // A user who names a file wants it reduced.
        if (is_routine || is_short_of_time && history.findings > 1)
            && matches!(finding.origin, Origin::Seed(..))
        {
            finding.unreduced = Some("earlier findings of this blame were");
            return Ok(());
        }
        let start = Instant::now();
        let outcome = reduce(finding, &self.stop);
        self.reducing += start.elapsed();
        if outcome.is_err() && self.stop.check().is_err() {
            finding.unreduced = (!finding.reduced.is_reduced).then_some("the hunt ended first");
            return Ok(());
        }
        let is_new = history.signatures.insert(finding.reduced.signature());
        history.repeats = if is_new { 0 } else { history.repeats + 1 };
        outcome
    }
}
