//! Turns the input into a Java program, interprets its IR after each pass, and panics with the first pass that changes the result.
#![no_main]

jitfuzz_fuzz::fuzz_target!(jitfuzz_oracle::Target::Optimizer);
