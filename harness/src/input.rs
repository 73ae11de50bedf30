//! A target's input.

use std::fmt;

use arbitrary::{Arbitrary, Unstructured};
use jitfuzz_oracle::private::FuzzInput;

use crate::session::Session;

/// An input that `cargo fuzz fmt` prints as the program that it is for this target.
pub struct Input<'a>(pub FuzzInput<'a>);

impl<'a> Arbitrary<'a> for Input<'a> {
    fn arbitrary(input: &mut Unstructured<'a>) -> arbitrary::Result<Self> {
        FuzzInput::arbitrary(input).map(Self)
    }
}

impl fmt::Debug for Input<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        Session::with(|session| session.fuzzer.describe(self.0, out))
    }
}
