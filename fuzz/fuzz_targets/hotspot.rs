//! Turns the input into a Java program, runs it on HotSpot in the mode that it draws, and panics if that differs from `-Xint`.
#![no_main]

jitfuzz_fuzz::fuzz_target!(jitfuzz_oracle::Target::HotSpot);
jitfuzz_fuzz::counters_for_another_process!();
