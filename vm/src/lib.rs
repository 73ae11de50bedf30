//! A small JVM with two interpreters, two compilers and a moving collector.
