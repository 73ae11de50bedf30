//! Decides which findings to reduce on a VM whose runs cost a thousand times what one of ours does.
//!
//! One bug may be hit hundreds of times, and reducing each would leave no time to look for others. So
//! the first finding of each signature is reduced. Its 4th, 16th, 64th and so on are too, in case the
//! signature covers a second bug.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use crate::model::Error;
use crate::process::Stop;
use crate::report::{Finding, Origin};

/// Each further finding of a signature that is reduced comes this many times as late.
const GROWTH: u32 = 4;

/// Under a deadline, further findings are reduced only while reductions have used less than one part in this
/// many of the time.
const REDUCING_SHARE: u32 = 3;

/// Under a deadline, one program is shrunk for one part in this many of the hunt, or for [`LEAST_TIME`] if that is more. A
/// failure that shows only in a new JVM can take over five minutes.
const SHARE_OF_ONE: u32 = 10;
const LEAST_TIME: Duration = Duration::from_secs(90);

/// It must be given the findings in the order of their seeds, so that the result does not depend on the
/// number of jobs.
pub(super) struct ReductionBudget {
    stop: Stop,
    start: Instant,
    reducing: Duration,
    /// How many findings each signature has had.
    counts: BTreeMap<String, u32>,
}

impl ReductionBudget {
    pub(super) fn new(stop: Stop) -> Self {
        Self {
            stop,
            start: Instant::now(),
            reducing: Duration::ZERO,
            counts: BTreeMap::new(),
        }
    }

    /// Has a finding reduced, or notes in it why not.
    pub(super) fn spend_on(
        &mut self,
        finding: &mut Finding,
        reduce: impl FnOnce(&mut Finding, &Stop) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let count = self.counts.entry(finding.reduced.signature()).or_default();
        *count += 1;
        let is_short_of_time =
            self.stop.deadline.is_some() && self.reducing * REDUCING_SHARE > self.start.elapsed();
        let is_due = *count == 1 || GROWTH.pow(count.ilog(GROWTH)) == *count && !is_short_of_time;
        // A user who names a program wants it reduced.
        if !is_due && !matches!(finding.origin, Origin::File(_)) {
            finding.unreduced = Some("an earlier finding of this signature was");
            return Ok(());
        }
        let start = Instant::now();
        let time = |deadline: Instant| LEAST_TIME.max((deadline - self.start) / SHARE_OF_ONE);
        let stop = Stop {
            last_candidate: self.stop.deadline.map(|it| start + time(it)),
            ..self.stop.clone()
        };
        let outcome = reduce(finding, &stop);
        self.reducing += start.elapsed();
        if outcome.is_err() && stop.check().is_err() {
            finding.unreduced = (!finding.reduced.is_reduced).then_some("the hunt ended first");
            return Ok(());
        } else if !stop.allows_a_candidate() {
            finding.unreduced = Some("it had used its share of the hunt's time");
        }
        outcome
    }
}
