//! Where a program's classes come from. The built-in library always comes first.
//!
//! This is the public face of `jitfuzz-classfile`'s class path, which the oracle uses without the VM.

use jitfuzz_classfile::class_path as inner;
use jitfuzz_classfile::{ClassFile, ParseError};
use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Folders, jars and classes in memory, searched in the order in which they were added. It is cheap to clone.
#[derive(Clone, Debug, Default)]
pub struct ClassPath(inner::ClassPath);

/// Why a class path entry or a class in it cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ClassPathError {
    /// The system could not read a file.
    #[error("{}: {cause}", file.display())]
    Unreadable {
        /// The file.
        file: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// A jar is broken or too large.
    #[error("{}: not a usable jar: {cause}", file.display())]
    Jar {
        /// The jar.
        file: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// A class file is broken, too large or too new.
    #[error("{file}: {cause}")]
    Class {
        /// The file; in a jar, as `app.jar!/Main.class`.
        file: String,
        /// What is wrong with it.
        cause: ParseError,
    },
}

fn public(error: inner::ClassPathError) -> ClassPathError {
    use inner::ClassPathError::*;
    match error {
        Unreadable { file, cause } => ClassPathError::Unreadable { file, cause },
        Jar { file, cause } => ClassPathError::Jar { file, cause },
        Class { file, cause } => ClassPathError::Class { file, cause },
    }
}

impl ClassPath {
    /// An empty class path.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads a list of folders and jars, separated as in `java -cp`. An empty item is the current folder.
    ///
    /// Each must exist. `lib/*` stands for the jars in `lib`.
    pub fn parse(list: impl AsRef<OsStr>) -> Result<Self, ClassPathError> {
        inner::ClassPath::parse(list).map(Self).map_err(public)
    }

    /// Takes from a multi-release jar the classes for this release of Java, such as 17, and not its newest.
    pub fn set_release(&mut self, release: u16) {
        self.0.set_release(release);
    }

    /// Adds a folder, which is read as classes are needed, or a jar, which is unpacked now. What the
    /// jar's manifest names as its `Class-Path` follows it.
    pub fn add_path(&mut self, path: impl AsRef<Path>) -> Result<(), ClassPathError> {
        self.0.add_path(path).map_err(public)
    }

    /// Adds a class file's bytes. Errors call it `file`.
    pub fn add_bytes(&mut self, file: &str, bytes: &[u8]) -> Result<(), ClassPathError> {
        self.0.add_bytes(file, bytes).map_err(public)
    }

    /// Adds a class. Its format and its code are checked when a program first needs it.
    pub fn add_class(&mut self, class: impl Into<Arc<ClassFile>>) {
        self.0.add_class(class);
    }

    /// The first class that is stored under this internal name, such as `pkg/Main`.
    pub fn find(&self, name: &str) -> Result<Option<Arc<ClassFile>>, ClassPathError> {
        self.0.find(name).map_err(public)
    }

    /// The internal names of the classes in its jars, each jar's in order of name.
    pub fn jar_classes(&self) -> impl Iterator<Item = &str> {
        self.0.jar_classes()
    }

    /// The `Main-Class` of the first jar whose manifest names one.
    pub fn jar_main_class(&self) -> Option<&str> {
        self.0.jar_main_class()
    }
}

impl FromIterator<ClassFile> for ClassPath {
    fn from_iter<I: IntoIterator<Item = ClassFile>>(classes: I) -> Self {
        Self(classes.into_iter().collect())
    }
}
