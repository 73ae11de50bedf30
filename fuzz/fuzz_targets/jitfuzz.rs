//! Turns the input into a Java class, runs it in the eight default modes, and panics if they disagree.
#![no_main]

use std::cell::RefCell;

use jitfuzz_fuzz::{Session, handle_faults_on_own_stack};
use jitfuzz_oracle::FuzzInput;
use libfuzzer_sys::fuzz_target;

thread_local! {
    static SESSION: RefCell<Session> = RefCell::new(Session::start());
}

fuzz_target!(init: handle_faults_on_own_stack(), |input: FuzzInput<'_>| {
    SESSION.with_borrow_mut(|session| session.test(input));
});
