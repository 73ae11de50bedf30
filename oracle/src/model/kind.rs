//! The kinds of thing that there can be to say about a program.

use std::fmt;

use serde::{Deserialize, Serialize};

/// What a remark is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "&str", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Kind {
    /// A mode differs from the reference, twice.
    #[serde(rename = "SPLIT")]
    Split,
    /// One compilation takes far too much CPU time or memory.
    #[serde(rename = "BLOW-UP")]
    BlowUp,
    /// A compiler gives up on a graph that it has broken itself.
    #[serde(rename = "BAILOUT")]
    Bailout,
    /// A method is compiled again and again, and always takes the same trap.
    #[serde(rename = "DEOPT-LOOP")]
    DeoptLoop,
    /// The reference crashed or did not finish, or a generated program threw or printed no checksum.
    #[serde(rename = "INVALID")]
    Invalid,
    /// The generator made a class that the assembler or the shape check refuses.
    #[serde(rename = "BUILD")]
    Build,
    /// Our reference and HotSpot's interpreter differ on a generated program.
    #[serde(rename = "HOTSPOT")]
    HotSpot,
    /// The IR verifier rejected what the optimizer made.
    #[serde(rename = "IR-VERIFY-REJECT")]
    IrVerifyReject,
    /// A file of the corpus cannot be used.
    #[serde(rename = "ERROR")]
    BadInput,
    /// A mode differed once, and agreed when it was run again.
    Flaky,
    /// The reference disagrees with itself.
    Nondeterministic,
    /// The program needs something that the VM lacks.
    Unsupported,
    /// The reference used up a fuzz input's fuel, or a variant was dropped.
    Discarded,
    /// A finding that the known file or the ledger allows.
    Known,
    /// An entry of the known file or the ledger whose finding no longer shows.
    Resolved,
    /// A mode of another JVM differs, and the run met something that the specification lets differ.
    MaybeLegal,
    /// A mode ran out of time, and was right so far when it was given more.
    Slow,
    /// The reference died of an uncaught exception. The program is judged all the same.
    Threw,
}

impl Kind {
    /// Whether it is a fault of a compiler that leaves the program's result alone.
    pub(crate) fn is_pathology(self) -> bool {
        matches!(self, Self::BlowUp | Self::Bailout | Self::DeoptLoop)
    }
}

impl From<Kind> for &str {
    fn from(kind: Kind) -> Self {
        match kind {
            Kind::Split => "SPLIT",
            Kind::BlowUp => "BLOW-UP",
            Kind::Bailout => "BAILOUT",
            Kind::DeoptLoop => "DEOPT-LOOP",
            Kind::Invalid => "INVALID",
            Kind::Build => "BUILD",
            Kind::HotSpot => "HOTSPOT",
            Kind::IrVerifyReject => "IR-VERIFY-REJECT",
            Kind::BadInput => "ERROR",
            Kind::Flaky => "flaky",
            Kind::Nondeterministic => "nondeterministic",
            Kind::Unsupported => "unsupported",
            Kind::Discarded => "discarded",
            Kind::Known => "known",
            Kind::Resolved => "resolved",
            Kind::MaybeLegal => "maybe-legal",
            Kind::Slow => "slow",
            Kind::Threw => "threw",
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad((*self).into())
    }
}
