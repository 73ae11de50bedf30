//! What a compiler must not do, even if the program's result is right.

use std::fmt;

use crate::model::Kind;

/// A fault in the compilation of one method.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Pathology {
    pub(crate) kind: PathologyKind,
    /// Such as `Main::run`.
    pub(crate) method: String,
}

/// It displays as a part of a signature.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum PathologyKind {
    /// One compilation took more CPU time than its limit.
    CompileTime,
    /// One compilation took more memory than its limit.
    CompileMemory,
    /// The compiler gave up with these words, where its own checks would call that a bug.
    Bailout(String),
    /// Each new compilation took the same trap, for this reason.
    DeoptLoop(String),
}

impl PathologyKind {
    /// The kind of its findings.
    pub(crate) fn reported_as(&self) -> Kind {
        match self {
            Self::CompileTime | Self::CompileMemory => Kind::BlowUp,
            Self::Bailout(_) => Kind::Bailout,
            Self::DeoptLoop(_) => Kind::DeoptLoop,
        }
    }
}

impl fmt::Display for PathologyKind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::CompileTime => out.write_str("compile-time"),
            Self::CompileMemory => out.write_str("memory"),
            Self::Bailout(reason) => write!(out, "bailout:{reason}"),
            Self::DeoptLoop(reason) => write!(out, "deopt-loop:{reason}"),
        }
    }
}

impl fmt::Display for Pathology {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let method = &self.method;
        match &self.kind {
            PathologyKind::CompileTime => {
                write!(out, "a compilation of {method} over its limit of CPU time")
            }
            PathologyKind::CompileMemory => {
                write!(out, "a compilation of {method} over 1 GiB of memory")
            }
            PathologyKind::Bailout(reason) => write!(out, "a bailout from {method} ({reason})"),
            PathologyKind::DeoptLoop(reason) => {
                write!(
                    out,
                    "the same {reason} trap in each new compilation of {method}"
                )
            }
        }
    }
}
