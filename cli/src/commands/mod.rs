//! A module for each command: its flags, and the calls that carry it out.

pub mod explore;
pub mod file_issues;
pub mod fuzz_jit;
pub mod gate;
pub mod gen_opcodes;
pub mod gen_seeds;
pub mod hunt;
pub mod known;
pub mod listings;
pub mod matrix;
pub mod min;
pub mod promote;
pub mod reach;
pub mod replay;
pub mod run;
pub mod sweep;
