//! The generator's tests, in one binary so that they link once.

mod assembler;
mod categories;
mod corpus;
mod filters;
mod frozen;
mod full;
mod hotspot;
mod inputs;
mod java;
#[path = "../../../classfile/tests/format/jdk.rs"]
mod jdk;
mod library;
mod search;
mod seeds;
mod subsets;
mod values;

use jitfuzz_classgen::{Census, ClassVersion, Program, SeedOptions, Shape};
use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

const VERSIONS: [ClassVersion; 2] = [ClassVersion::V52, ClassVersion::V49];

fn seeded(seed: u64, shape: Shape, class_version: ClassVersion) -> Program {
    Program::from_seed(
        seed,
        &SeedOptions::of(shape).with_class_version(class_version),
    )
}

fn noise(seed: u64, len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    SplitMix64::seed_from_u64(seed).fill_bytes(&mut bytes);
    bytes
}

/// Builds a program and checks the shape of its classes.
fn built(program: &Program) -> Vec<jitfuzz_classfile::ClassFile> {
    let classes = program
        .build()
        .unwrap_or_else(|error| panic!("{error}\n{program:?}"));
    for class in &classes {
        jitfuzz_classgen::check_class_shape(class)
            .unwrap_or_else(|error| panic!("{error}\n{program:?}"));
    }
    classes
}

fn census(programs: impl IntoIterator<Item = Program>) -> Census {
    let mut census = Census::default();
    programs
        .into_iter()
        .for_each(|program| census.add(&program, &built(&program)));
    census
}

fn instructions_of(
    class: &jitfuzz_classfile::ClassFile,
    method: &str,
) -> Vec<jitfuzz_classfile::Instruction> {
    let method = class
        .methods
        .iter()
        .find(|candidate| candidate.name == method)
        .unwrap();
    jitfuzz_classfile::instructions(&method.code.as_ref().unwrap().bytes)
        .map(Result::unwrap)
        .collect()
}
