//! Where an input's CPU time goes, and how it grows with a method's size: `cargo bench -p jitfuzz --bench speed`.

mod growth;
mod split;

use std::error::Error;

use rustix::time::{ClockId, clock_gettime};

#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

/// What the work gave, and the CPU seconds that it took.
fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let now = || clock_gettime(ClockId::ThreadCPUTime);
    let (start, result) = (now(), work());
    let spent = now() - start;
    (result, spent.tv_sec as f64 + spent.tv_nsec as f64 / 1e9)
}

fn main() -> Outcome {
    split::report()?;
    println!();
    growth::report()
}
