//! A target's input, and the mutator of the target whose inputs are class files.

use std::{env, fmt};

use jitfuzz_classfile::ClassFile;
use jitfuzz_oracle::{FuzzInput, Plan};
use libfuzzer_sys::arbitrary::{self, Arbitrary, Unstructured};
use libfuzzer_sys::fuzzer_mutate;

/// An input that `cargo fuzz fmt` prints as the program that it is under the environment's filter.
pub struct Input<'a>(pub FuzzInput<'a>);

impl<'a> Arbitrary<'a> for Input<'a> {
    fn arbitrary(input: &mut Unstructured<'a>) -> arbitrary::Result<Self> {
        FuzzInput::arbitrary(input).map(Self)
    }
}

impl fmt::Debug for Input<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut plan = Plan::default();
        match plan.inherit(env::vars_os()) {
            Ok(_) => self.0.describe(&plan, out),
            Err(error) => writeln!(out, "error: {error}"),
        }
    }
}

/// Mutates a class file. Nearly any change to its raw bytes makes it malformed, so most changes are to a few bytes of code.
pub fn mutate_class(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let seed = seed as usize;
    let mutant = ClassFile::parse(&data[..size])
        .ok()
        .filter(|_| !seed.is_multiple_of(4))
        .and_then(|mut class| {
            let method = (seed >> 2).checked_rem(class.methods.len())?;
            let code = &mut class.methods[method].code.as_mut()?.bytes;
            let start = (seed >> 8).checked_rem(code.len())?;
            let length = (code.len() - start).min(4);
            fuzzer_mutate(&mut code[start..start + length], length, length);
            class
                .to_bytes()
                .ok()
                .filter(|bytes| bytes.len() <= max_size)
        });
    match mutant {
        Some(mutant) => hand_over(&mutant, data),
        None => fuzzer_mutate(data, size, max_size),
    }
}

pub(crate) fn hand_over(input: &[u8], out: &mut [u8]) -> usize {
    out[..input.len()].copy_from_slice(input);
    input.len()
}
