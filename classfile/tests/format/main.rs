//! The class file tests, in one binary so that they link once.

/// Bytecode, from opcodes and the bytes of their operands.
macro_rules! code {
    ($($byte:expr),* $(,)?) => {{
        use jitfuzz_classfile::Opcode::*;
        vec![$($byte as u8),*]
    }};
}

mod damage;
mod decoder;
mod descriptors;
mod disassembler;
mod editing;
mod hotspot;
mod java_base;
mod jdk;
mod later_versions;
mod mutations;
mod reader;
mod sample;
mod verifier;
mod writer;

use proptest::test_runner::{Config, RngSeed};

/// Makes a property test try the same cases on every run.
fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}
