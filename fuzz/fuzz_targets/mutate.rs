//! Takes the input as a class file. The reader and the verifier must not panic, and what they accept must not split.
#![no_main]

use jitfuzz_fuzz::{Session, initialize, mutate_class};
use jitfuzz_oracle::{FuzzInput, Target};
use libfuzzer_sys::{fuzz_mutator, fuzz_target};

fuzz_target!(init: initialize(Target::Mutate), |class: &[u8]| {
    Session::with(|session| session.test(FuzzInput(class)));
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutate_class(data, size, max_size, seed)
});
