//! The `jitfuzz` command, driven as a user drives it. The JIT modes exist only on x86-64 Linux.
#![cfg(all(target_arch = "x86_64", target_os = "linux"))]

mod bad_input;
mod fuzz_jit;
mod gate;
mod help;
mod hotspot;
mod lanes;
mod matrix;
mod mutants;
mod path_gate;
mod plants;
mod profiles;
mod released;
mod run;
mod sandbox;
mod triage;
