//! The work that a hunt's jobs do between two programs: reductions, and checks of the findings of earlier runs. It
//! gets a share of the time, so that a JVM with many bugs is still searched.

use std::collections::VecDeque;
use std::num::NonZeroUsize;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::folder::Key;
use crate::process::lock;
use crate::report::Finding;
use crate::run::budget::REDUCING_SHARE;

pub(super) enum Chore {
    /// See whether a finding still fails.
    Check(Key),
    /// Judge the input of a finding that an earlier run did not reduce. That gives what a reduction starts from.
    Resume(Key),
    Reduce(Key, Box<Finding>),
}

pub(super) struct Chores {
    start: Instant,
    jobs: u32,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    waiting: VecDeque<Chore>,
    running: u32,
    spent: Duration,
}

/// It counts a chore's time until it is dropped.
pub(super) struct Running<'c>(&'c Chores, Instant);

impl Chores {
    pub(super) fn new(jobs: NonZeroUsize) -> Self {
        Self {
            start: Instant::now(),
            jobs: jobs.get().try_into().unwrap_or(u32::MAX),
            state: Mutex::default(),
        }
    }

    pub(super) fn add(&self, chore: Chore) {
        lock(&self.state).waiting.push_back(chore);
    }

    pub(super) fn add_first(&self, chore: Chore) {
        lock(&self.state).waiting.push_front(chore);
    }

    /// The next chore, if the share allows one or the search `is_over`.
    pub(super) fn take(&self, is_over: bool) -> Option<(Chore, Running<'_>)> {
        let mut state = lock(&self.state);
        let has_time = state.running < self.jobs.div_ceil(REDUCING_SHARE)
            && state.spent * REDUCING_SHARE <= self.start.elapsed() * self.jobs;
        let chore = (has_time || is_over).then(|| state.waiting.pop_front())??;
        state.running += 1;
        Some((chore, Running(self, Instant::now())))
    }
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        let mut state = lock(&self.0.state);
        state.running -= 1;
        state.spent += self.1.elapsed();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chores_keep_to_their_share_of_the_jobs_and_of_the_time_until_the_search_is_over() {
        let chores = Chores::new(NonZeroUsize::new(4).unwrap());
        (0..4).for_each(|_| chores.add(Chore::Check(Key::new())));
        let running = [(); 3].map(|()| chores.take(false));
        assert_eq!(running.each_ref().map(Option::is_some), [true, true, false]);
        drop(running);
        lock(&chores.state).spent = Duration::from_secs(1_000_000);
        assert!(chores.take(false).is_none() && chores.take(true).is_some());
    }
}
