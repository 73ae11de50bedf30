//! A request to end the work early, which whatever waits for a process keeps an eye on.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::model::Error;

/// How long a wait for a process may go without a look at its [`Stop`].
pub(crate) const POLL: Duration = Duration::from_millis(200);

/// How long the next poll waits, if so much of a wait's time is left. A wait may be let go on after its time.
pub(super) fn poll_within(left: Duration) -> Duration {
    if left.is_zero() { POLL } else { POLL.min(left) }
}

/// The default never comes.
#[derive(Clone, Debug, Default)]
pub(crate) struct Stop {
    pub(crate) flag: Arc<AtomicBool>,
    pub(crate) deadline: Option<Instant>,
    /// From then on a reduction tries no smaller program, and finishes with the one that it has.
    pub(crate) last_candidate: Option<Instant>,
}

impl Stop {
    pub(crate) fn allows_a_candidate(&self) -> bool {
        self.last_candidate.is_none_or(|it| Instant::now() < it)
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let is_due = self.flag.load(Ordering::SeqCst)
            || self.deadline.is_some_and(|it| Instant::now() >= it);
        if is_due {
            Err(Error::Interrupted)
        } else {
            Ok(())
        }
    }
}
