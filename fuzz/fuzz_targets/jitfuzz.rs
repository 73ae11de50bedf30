//! Turns the input into a Java program, runs it in the modes that it draws, and panics if they disagree.
#![no_main]

jitfuzz_fuzz::fuzz_target!(jitfuzz_oracle::Target::Jitfuzz);
