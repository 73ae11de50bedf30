//! A differential fuzzer for JVM JIT compilers.

fn main() {}
