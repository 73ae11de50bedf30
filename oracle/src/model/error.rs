//! Why work could not start or go on. A program's own troubles are no errors: they are [`Remark`](crate::Remark)s.

use std::io;
use std::path::{Path, PathBuf};

/// Why the oracle stopped.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is no such mode.
    #[error("unknown mode `{name}`; the nearest is `{nearest}`")]
    UnknownMode {
        /// As it was given.
        name: String,
        /// The mode most like it.
        nearest: &'static str,
    },
    /// Something was asked of another JVM that it does not have or take.
    #[error("{0}")]
    Usage(String),
    /// A knob or its value is wrong.
    #[cfg(feature = "embedded")]
    #[error(transparent)]
    Knob(#[from] jitfuzz_vm::KnobError),
    /// A filter of the generator names something unknown.
    #[error("{name}: {cause}")]
    Filter {
        /// The environment variable.
        name: String,
        /// What is wrong with it.
        cause: jitfuzz_classgen::UnknownName,
    },
    /// A file was read, and is not what it should be.
    #[error("{}: {cause}", file.display())]
    Damaged {
        /// The file.
        file: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// A file could not be read, written or started.
    #[error("{}: {cause}", file.display())]
    Io {
        /// The file.
        file: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// A VM or a tool is missing or does not start, or there is nothing to run.
    #[error("{0}")]
    Unavailable(String),
    /// The user asked for the work to stop.
    #[error("interrupted")]
    Interrupted,
}

impl Error {
    /// Whether the user asked for something wrong, as opposed to something that could not be done.
    pub fn is_usage(&self) -> bool {
        match self {
            Self::UnknownMode { .. }
            | Self::Usage(_)
            | Self::Filter { .. }
            | Self::Damaged { .. } => true,
            #[cfg(feature = "embedded")]
            Self::Knob(_) => true,
            Self::Io { .. } | Self::Unavailable(_) | Self::Interrupted => false,
        }
    }

    /// For `map_err`: names the file that an operation failed on.
    pub(crate) fn at(file: impl AsRef<Path>) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io {
            file: file.as_ref().into(),
            cause,
        }
    }

    /// A walk's own message leaves the cause out.
    pub(crate) fn of_walk(error: walkdir::Error) -> Self {
        match (error.path(), error.io_error()) {
            (Some(file), Some(cause)) => Self::Unavailable(format!("{}: {cause}", file.display())),
            _ => Self::Unavailable(error.to_string()),
        }
    }

    pub(crate) fn damaged(file: &Path, cause: impl ToString) -> Self {
        Self::Damaged {
            file: file.into(),
            cause: cause.to_string(),
        }
    }
}
