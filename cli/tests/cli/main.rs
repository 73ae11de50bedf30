//! The `jitfuzz` command, driven as a user drives it. The JIT modes exist only on x86-64 Linux.
#![cfg(all(target_arch = "x86_64", target_os = "linux"))]

mod bad_input;
mod change;
mod false_greens;
mod false_splits;
mod fuzz_jit;
mod gate;
mod harm;
mod help;
mod hidden;
mod hotspot;
mod hunt;
mod jtreg;
mod known;
mod lanes;
mod lost_work;
mod matrix;
mod mutants;
mod nightly;
mod path_gate;
mod plants;
mod profiles;
mod reach;
mod real_programs;
mod released;
mod run;
mod sandbox;
mod triage;
mod variants;
mod young;
