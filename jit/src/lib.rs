//! A single-pass and an optimizing compiler from Java bytecode to x86-64.
