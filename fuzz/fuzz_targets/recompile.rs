//! Turns the input into a Java program, and panics if a reused compiler and a fresh one give different machine code for it.
#![no_main]

jitfuzz_fuzz::fuzz_target!(jitfuzz_oracle::Target::Recompile);
