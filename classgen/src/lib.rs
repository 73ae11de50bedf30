//! Turns any bytes into verifiable Java classes that stress JIT compilers.
