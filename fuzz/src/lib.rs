//! What a fuzz target needs of its process: flags, the environment, signals and stderr. The judging
//! is the oracle's, and the search is classgen's.

mod counters;
mod edges;
mod flags;
mod input;
mod report;
mod sanitizer;
mod schedule;
mod session;
mod signals;

pub use input::{Input, mutate_class};
pub use session::Session;

#[cfg(feature = "mimalloc")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Prepares the process and starts its [`Session`]. It must run before libFuzzer reads its flags and
/// installs its signal handlers.
pub fn initialize(target: jitfuzz_oracle::Target) {
    schedule::default_to_plain();
    signals::handle_faults_on_own_stack();
    Session::start(target);
}

/// Defines a target whose inputs are generated programs, which the search proposes.
#[macro_export]
macro_rules! program_target {
    ($target:expr) => {
        libfuzzer_sys::fuzz_target!(
            init: $crate::initialize($target),
            |input: $crate::Input<'_>| -> libfuzzer_sys::Corpus {
                $crate::Session::with(|session| session.test(input.0))
            }
        );

        libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
            $crate::Session::with(|session| session.next_input(data, size, max_size, seed))
        });
    };
}
