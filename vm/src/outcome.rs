//! What a run did, as a program's user sees it.

use crate::Evidence;
use std::fmt;

/// The result of [`Vm::run`](crate::Vm::run).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// How it ended.
    pub ending: Ending,
    /// Standard output, unless it was streamed.
    pub stdout: Vec<u8>,
    /// Standard error, unless it was streamed. It holds the uncaught exception as `java` prints it.
    pub stderr: Vec<u8>,
    /// The fuel that it burnt. Tiers differ a little, since an intrinsic is free.
    pub fuel_used: u64,
    /// What it saw that may rightly differ between tiers.
    pub observed: Observed,
    /// The lines that the logging knobs asked for, unless they were streamed.
    pub log: String,
    /// What ran where.
    pub evidence: Evidence,
    /// What `AUDIT` asked for, if the program ran to its end.
    pub audit: Option<Audit>,
}

/// What must be the same in every tier, though a program seldom prints it. It displays as lines of the log.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Audit {
    /// The first 64 distinct stack traces, caught or not, in the order in which they were filled. Each is a line with
    /// the exception's class and up to 32 frames, innermost first: `java/lang/Error at Main.f@3, Main.main@10`.
    pub traces: Vec<String>,
    /// The objects whose monitor was held when they were collected, or when the run ended.
    pub held_monitors: u64,
}

impl fmt::Display for Audit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for trace in &self.traces {
            writeln!(f, "[audit] {trace}")?;
        }
        writeln!(f, "[audit] monitors still held: {}", self.held_monitors)
    }
}

/// How a run ended. It displays as a message for the user.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// `main` returned (0) or threw (1), or the program called `System.exit`.
    Exit(i32),
    /// It burnt all its fuel, or reached `STOP_AFTER_COMPILES`.
    OutOfFuel,
    /// It wrote more than the limit, or a stream refused its output.
    OutputLimit,
    /// It needed something that this VM lacks. The text names it.
    Unsupported(String),
    /// The main class is missing, broken or unverifiable, or has no `main`, or the heap could not be reserved.
    ///
    /// The text says which.
    CouldNotLoad(String),
    /// `DEOPT_VERIFY`, `JIT_VERIFY_FATAL` or `JIT_BAILOUT_FATAL` found a fault in the VM, or the collector did.
    CheckFailed(String),
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exit(code) => write!(f, "exit code {code}"),
            Self::OutOfFuel => f.write_str("out of fuel"),
            Self::OutputLimit => {
                f.write_str("the output is past its limit, or could not be written")
            }
            Self::Unsupported(what) => write!(
                f,
                "{what}: not supported by the embedded VM; use `--vm hotspot`"
            ),
            Self::CouldNotLoad(why) => f.write_str(why),
            Self::CheckFailed(what) => write!(f, "VM check failed: {what}"),
        }
    }
}

/// The things that a program saw which the specification lets differ between tiers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Observed {
    /// A `StackOverflowError` was thrown.
    pub stack_exhaustion: bool,
    /// An `OutOfMemoryError` was thrown.
    pub heap_exhaustion: bool,
    /// It read the raw bits of a NaN. Optimized code that does so inline does not report it.
    pub nan_bits: bool,
    /// It read a clock.
    pub clock: bool,
}

impl Observed {
    /// Whether it saw any of them.
    pub fn any(self) -> bool {
        self != Self::default()
    }
}
