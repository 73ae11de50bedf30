//! Takes the input as a class file. The reader and the verifier must not panic, and what they accept must not split.
#![no_main]

jitfuzz_fuzz::fuzz_target!(jitfuzz_oracle::Target::Mutate);
