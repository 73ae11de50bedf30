//! A program as an [`Executor`](crate::Executor) is given it.

use std::path::PathBuf;
use std::sync::Arc;

use jitfuzz_classfile::ClassFile;

/// A program to run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TestProgram {
    /// The internal name of the class that has `main`.
    pub main_class: String,
    /// Where its classes are.
    pub classes: Classes,
    /// The method of the main class that holds the test, if `main` only drives it. No mode is confirmed without it.
    pub test_method: Option<String>,
}

impl TestProgram {
    /// A program in which every method counts as test code.
    pub fn new(main_class: impl Into<String>, classes: Classes) -> Self {
        Self {
            main_class: main_class.into(),
            classes,
            test_method: None,
        }
    }
}

/// Where a program's classes are.
#[derive(Clone, Debug)]
pub enum Classes {
    /// In memory.
    Memory(Vec<Arc<ClassFile>>),
    /// In this folder or jar.
    Path(PathBuf),
}
