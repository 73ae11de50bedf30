//! Spreads work over threads, and can hand its results back in order, so that nothing depends on the number of jobs.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::sync::{Mutex, MutexGuard, mpsc};
use std::thread;

use crate::model::Error;

/// How many results a thread may be ahead of a busy consumer. A single job waits for it, and so keeps to one core.
const LEAD: usize = 256;

/// A result, with its position among all if it must be consumed in order. Positions count from 0 and have no gaps.
pub(crate) type Numbered<Done> = (Option<usize>, Result<Done, Error>);

/// Runs the iterator that `job` makes on each of so many threads, and calls `consume` on the results. It stops at the
/// first error, or when `consume` breaks.
pub(crate) fn spread<Job: Iterator<Item = Numbered<Done>>, Done: Send>(
    threads: usize,
    job: impl Fn() -> Job + Sync,
    mut consume: impl FnMut(Done) -> Result<ControlFlow<()>, Error>,
) -> Result<(), Error> {
    thread::scope(|scope| {
        let (sender, receiver) = mpsc::sync_channel((threads.max(1) - 1) * LEAD);
        for _ in 0..threads {
            let (sender, job) = (sender.clone(), &job);
            scope.spawn(move || job().try_for_each(|done| sender.send(done).ok()));
        }
        drop(sender);
        let (mut early, mut due) = (BTreeMap::new(), 0);
        for (position, done) in receiver {
            let mut ready = Vec::new();
            match position {
                Some(position) => _ = early.insert(position, done),
                None => ready.push(done),
            }
            while let Some(done) = early.remove(&due) {
                due += 1;
                ready.push(done);
            }
            for done in ready {
                if consume(done?)?.is_break() {
                    return Ok(());
                }
            }
        }
        Ok(())
    })
}

/// Calls `work` on each item, with a state that its thread made by `start`, and `consume` on the results in the items'
/// order.
pub(crate) fn in_order<Item, State, Done: Send>(
    jobs: NonZeroUsize,
    items: impl Iterator<Item = Item> + Send,
    start: impl Fn() -> Result<State, Error> + Sync,
    work: impl Fn(&mut State, Item) -> Result<Done, Error> + Sync,
    consume: impl FnMut(Done) -> Result<ControlFlow<()>, Error>,
) -> Result<(), Error> {
    let threads = items
        .size_hint()
        .1
        .map_or(jobs.get(), |count| count.min(jobs.get()));
    let (items, start, work) = (&Mutex::new(items.enumerate()), &start, &work);
    let job = || {
        let mut state = None;
        std::iter::from_fn(move || {
            let (position, item) = lock(items).next()?;
            let started = state.take().map_or_else(start, Ok);
            Some((
                Some(position),
                started.and_then(|it| work(state.insert(it), item)),
            ))
        })
    };
    spread(threads, job, consume)
}

/// Locks what jobs share.
pub(crate) fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().expect("no job panics while it holds a lock")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_come_in_order_and_stop_where_asked() {
        let mut seen = Vec::new();
        let consume = |square| {
            seen.push(square);
            Ok(if seen.len() == 50 {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            })
        };
        let work = |(): &mut (), n: u64| {
            thread::yield_now();
            Ok(n * n)
        };
        in_order(NonZeroUsize::new(4).unwrap(), 0.., || Ok(()), work, consume).unwrap();
        assert_eq!(seen, (0..50).map(|n| n * n).collect::<Vec<_>>());
    }
}
