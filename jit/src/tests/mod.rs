//! Tests of the optimizer that need no VM. `INSTA_UPDATE=always cargo test -p jitfuzz-jit` blesses
//! the snapshots.

mod arithmetic;
mod listing;
mod passes;
mod verifier;
