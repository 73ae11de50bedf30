//! Runs jobs on a few threads.

use std::num::NonZeroUsize;
use std::sync::Mutex;
use std::thread;

use anyhow::{Result, ensure};

/// Gives the results in the order of the items.
pub fn map<T: Sync, R: Send>(
    items: &[T],
    jobs: NonZeroUsize,
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    let mut results: Vec<Option<R>> = items.iter().map(|_| None).collect();
    let queue = Mutex::new(items.iter().zip(&mut results));
    let next = || queue.lock().expect("no job runs under the lock").next();
    thread::scope(|scope| {
        for _ in 0..jobs.get() {
            scope.spawn(|| {
                while let Some((item, result)) = next() {
                    *result = Some(work(item));
                }
            });
        }
    });
    results.into_iter().flatten().collect()
}

/// Prints a line for each name as its check ends. A failure fails the whole, but only after the others have run.
pub fn check_each(
    names: &[String],
    jobs: NonZeroUsize,
    check: impl Fn(&str) -> Result<String> + Sync,
) -> Result<()> {
    let failures = map(names, jobs, |name| match check(name) {
        Ok(remark) => {
            println!("{name}: {remark}");
            None
        }
        Err(error) => {
            println!("FAILED: {name}: {error:#}");
            Some(name.clone())
        }
    });
    let failures: Vec<_> = failures.into_iter().flatten().collect();
    ensure!(failures.is_empty(), "failed: {}", failures.join(", "));
    Ok(())
}
