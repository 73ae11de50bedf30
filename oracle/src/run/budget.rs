//! Decides which findings to reduce on a VM whose runs cost a thousand times what one of ours does.
//!
//! One bug may be hit hundreds of times, and reducing each would leave no time to look for others. So
//! the first finding of each signature is reduced. Its 4th, 16th, 64th and so on are too, in case the
//! signature covers a second bug.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use crate::process::Stop;
use crate::report::{Finding, Origin};

/// Each further finding of a signature that is reduced comes this many times as late.
const GROWTH: u32 = 4;

/// Under a deadline, further findings are reduced only while reductions have used less than one part in this
/// many of the time.
pub(super) const REDUCING_SHARE: u32 = 3;

/// Under a deadline, one program is shrunk for one part in this many of the run, or for [`LEAST_TIME`] if that is more. A
/// failure that shows only in a new JVM can take over five minutes.
const SHARE_OF_ONE: u32 = 10;
pub(super) const LEAST_TIME: Duration = Duration::from_secs(90);

/// It must be given the findings in the order of their seeds, so that the result does not depend on the
/// number of jobs.
pub(super) struct ReductionBudget {
    stop: Stop,
    /// [`LEAST_TIME`] on this VM.
    least_time: Duration,
    start: Instant,
    /// When the latest reduction started.
    latest: Instant,
    reducing: Duration,
    /// How many findings each signature has had.
    counts: BTreeMap<String, u32>,
}

impl ReductionBudget {
    pub(super) fn new(stop: Stop, slowness: u32) -> Self {
        Self {
            least_time: LEAST_TIME * slowness,
            stop,
            start: Instant::now(),
            latest: Instant::now(),
            reducing: Duration::ZERO,
            counts: BTreeMap::new(),
        }
    }

    /// When the reduction of a finding must end. If it is not to be reduced, the finding gets a note of why.
    pub(super) fn start(&mut self, finding: &mut Finding) -> Option<Stop> {
        let count = self.counts.entry(finding.reduced.signature()).or_default();
        *count += 1;
        let is_short_of_time =
            self.stop.deadline.is_some() && self.reducing * REDUCING_SHARE > self.start.elapsed();
        let is_due = *count == 1 || GROWTH.pow(count.ilog(GROWTH)) == *count && !is_short_of_time;
        // A user who names a program wants it reduced.
        if !is_due && !matches!(finding.origin, Origin::File(_)) {
            finding.unreduced = Some("an earlier finding of this signature was");
            return None;
        }
        self.latest = Instant::now();
        let time = |deadline: Instant| self.least_time.max((deadline - self.start) / SHARE_OF_ONE);
        Some(Stop {
            last_candidate: self.stop.deadline.map(|it| self.latest + time(it)),
            ..self.stop.clone()
        })
    }

    /// Counts the time of the reduction that was started last.
    pub(super) fn finish(&mut self) {
        self.reducing += self.latest.elapsed();
    }
}
