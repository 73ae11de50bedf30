//! A program as an [`Executor`](crate::Executor) is given it.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use jitfuzz_classfile::ClassFile;
use serde::{Deserialize, Serialize};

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
    pub(crate) invocation: Invocation,
    /// Whether jitfuzz may have changed it, as it does a variant or a reduction's candidate. It may then do what its
    /// author never meant.
    pub(crate) is_derived: bool,
    /// The expression of a jtreg test's `@requires`.
    pub(crate) requirement: Option<String>,
}

impl TestProgram {
    /// A program in which every method counts as test code.
    pub fn new(main_class: impl Into<String>, classes: Classes) -> Self {
        Self {
            main_class: main_class.into(),
            classes,
            test_method: None,
            invocation: Invocation::default(),
            is_derived: false,
            requirement: None,
        }
    }

    /// The arguments of its `main`. Only a jtreg test has any.
    pub fn arguments(&self) -> &[String] {
        &self.invocation.arguments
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

/// What a user's program needs besides its own classes. It is the same in every mode.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Invocation {
    /// The full paths of the folders and jars that follow its own classes on the class path.
    pub(crate) libraries: Vec<OsString>,
    pub(crate) arguments: Vec<String>,
    /// For another JVM's command line.
    pub(crate) flags: Vec<String>,
    /// The release of Java that chooses among the classes of a multi-release jar.
    pub(crate) release: Option<u16>,
}

impl Invocation {
    /// Adds those of these flags that it does not have yet.
    pub(crate) fn add_flags<'a>(&mut self, flags: impl IntoIterator<Item = &'a String>) {
        for flag in flags {
            if !self.flags.contains(flag) {
                self.flags.push(flag.clone());
            }
        }
    }
}
