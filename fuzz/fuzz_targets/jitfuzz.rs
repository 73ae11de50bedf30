//! Turns the input into a Java class, runs it in the eight default modes, and panics if they disagree.
#![no_main]

use std::cell::RefCell;

use jitfuzz_fuzz::{Input, Session, crossover, handle_faults_on_own_stack, mutate};
use libfuzzer_sys::{fuzz_crossover, fuzz_mutator, fuzz_target};

thread_local! {
    static SESSION: RefCell<Session> = RefCell::new(Session::start());
}

fuzz_target!(init: handle_faults_on_own_stack(), |input: Input<'_>| {
    SESSION.with_borrow_mut(|session| session.test(input.0));
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| { mutate(data, size, max_size, seed) });
fuzz_crossover!(|first: &[u8], second: &[u8], out: &mut [u8], seed: u32| { crossover(first, second, out, seed) });
