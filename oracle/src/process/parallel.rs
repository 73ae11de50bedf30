//! Spreads programs over threads and hands their results back in order, so that nothing depends on the number of jobs.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::sync::{Mutex, mpsc};
use std::thread;

use crate::model::Error;

/// How many results a thread may be ahead of a busy consumer. A single job waits for it, and so keeps to one core.
const LEAD: usize = 256;

/// Calls `work` on each item, with a state that its thread made by `start`, and `consume` on the results in the items'
/// order. It stops at the first error, or when `consume` breaks.
pub(crate) fn in_order<Item, State, Done: Send>(
    jobs: NonZeroUsize,
    items: impl Iterator<Item = Item> + Send,
    start: impl Fn() -> Result<State, Error> + Sync,
    work: impl Fn(&mut State, Item) -> Result<Done, Error> + Sync,
    mut consume: impl FnMut(Done) -> Result<ControlFlow<()>, Error>,
) -> Result<(), Error> {
    let threads = items
        .size_hint()
        .1
        .map_or(jobs.get(), |count| count.min(jobs.get()));
    let items = Mutex::new(items.enumerate());
    let next = || items.lock().expect("taking an item does not panic").next();
    thread::scope(|scope| {
        let (sender, receiver) = mpsc::sync_channel((threads.max(1) - 1) * LEAD);
        for _ in 0..threads {
            let (sender, next, start, work) = (sender.clone(), &next, &start, &work);
            scope.spawn(move || {
                let mut state = None;
                while let Some((index, item)) = next() {
                    let started = state.take().map_or_else(start, Ok);
                    let done = started.and_then(|started| work(state.insert(started), item));
                    if sender.send((index, done)).is_err() {
                        return;
                    }
                }
            });
        }
        drop(sender);
        let (mut early, mut due) = (BTreeMap::new(), 0);
        for (index, done) in receiver {
            early.insert(index, done);
            while let Some(done) = early.remove(&due) {
                due += 1;
                if consume(done?)?.is_break() {
                    return Ok(());
                }
            }
        }
        Ok(())
    })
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
