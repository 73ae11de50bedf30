//! What a fuzz target needs of its process: flags, the environment, signals and stderr. The judging is the oracle's.

mod counters;
mod input;
mod sanitizer;
mod schedule;
mod session;
mod signals;

pub use input::{Input, crossover, mutate, mutate_class};
pub use session::Session;

#[cfg(feature = "mimalloc")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Prepares the process. It must run before libFuzzer reads its flags and installs its signal handlers.
pub fn initialize() {
    schedule::default_to_plain();
    signals::handle_faults_on_own_stack();
}

/// Defines a target whose inputs are generated programs, with the mutator and the crossover that know their records.
#[macro_export]
macro_rules! program_target {
    ($target:expr) => {
        thread_local! {
            static SESSION: std::cell::RefCell<$crate::Session> = $crate::Session::start($target).into();
        }

        libfuzzer_sys::fuzz_target!(init: $crate::initialize(), |input: $crate::Input<'_>| {
            SESSION.with_borrow_mut(|session| session.test(input.0));
        });

        libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
            let fresh = SESSION.with_borrow(|session| session.start_over(&mut data[..max_size], seed));
            fresh.unwrap_or_else(|| $crate::mutate(data, size, max_size, seed))
        });

        libfuzzer_sys::fuzz_crossover!(|first: &[u8], second: &[u8], out: &mut [u8], seed: u32| {
            let fresh = SESSION.with_borrow(|session| session.start_over(out, seed));
            fresh.unwrap_or_else(|| $crate::crossover(first, second, out, seed))
        });
    };
}
