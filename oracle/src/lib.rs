//! Runs a Java program in several execution modes and judges the results.
