//! What a run showed to the outside, in terms that fit any JVM.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::model::Pathology;

/// What opens a line of stdout that declares a checksum. The name and the value follow.
pub(crate) const CHECKSUM_MARK: &str = "##DIFFTEST-CHECKSUM## ";
/// What opens the launcher's report of an uncaught exception.
const UNCAUGHT_MARK: &str = "Exception in thread \"main\" ";

/// The most bytes that one run may print.
pub(crate) const MAX_OUTPUT: usize = 64 << 20;

/// The visible result of one run.
#[derive(Clone, Debug, Eq)]
#[non_exhaustive]
pub struct Observation {
    /// How it ended.
    pub ending: Ending,
    /// What it printed.
    pub stdout: Vec<u8>,
    /// Its diagnostics. An uncaught exception is reported here, as `java` does it.
    pub stderr: Vec<u8>,
    /// What a VM that crashed wrote down about it, such as HotSpot's `hs_err` file.
    pub crash_report: Option<String>,
    /// What lets a debug build of HotSpot repeat the compilation that crashed.
    pub(crate) replay_data: Option<String>,
    /// The embedded VM's audit, unless the run saw something that may differ by tier.
    pub(crate) audit: Option<Box<Audit>>,
    /// What its compilers did wrong, if they were [watched](crate::Limits::compilation).
    pub(crate) pathology: Option<Box<Pathology>>,
}

/// The audit is left out, so that a run equals the same run on a VM that keeps none.
impl PartialEq for Observation {
    fn eq(&self, other: &Self) -> bool {
        self.ending == other.ending
            && self.stdout == other.stdout
            && self.stderr == other.stderr
            && self.crash_report == other.crash_report
    }
}

/// A [`jitfuzz_vm::Audit`] in a form that a worker can send.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Audit {
    pub(crate) traces: Vec<String>,
    pub(crate) held_monitors: u64,
}

/// In the cause of a crash, a file and a line follow this.
pub(crate) const PANIC_AT: &str = "panic at ";

/// How a run ended. Only [`Exit`](Ending::Exit) is a result of the program itself.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Ending {
    /// With this exit code, which is 1 after an uncaught exception.
    Exit(i32),
    /// It ran out of time.
    Timeout,
    /// It took more back edges and calls than it was allowed.
    OutOfFuel,
    /// It printed more than 64 MiB.
    OutputLimit,
    /// The VM took over 1 GiB beside its heap.
    MemoryLimit,
    /// One compilation took more CPU time than it was allowed.
    CompileLimit,
    /// The VM died, or stopped on a check of its own, for this reason.
    Crash(String),
    /// The program needs something that this VM lacks.
    Unsupported(String),
    /// A class of the program is missing, malformed or unverifiable.
    Refused(String),
    /// The VM did not get as far as the program, as with a flag that it does not know. These are its words.
    NotStarted(String),
}

impl fmt::Display for Ending {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exit(code) => write!(out, "exit code {code}"),
            Self::Timeout => out.write_str("hang (out of time)"),
            Self::OutOfFuel => out.write_str("hang (out of fuel)"),
            Self::OutputLimit => write!(out, "over {} MiB of output", MAX_OUTPUT >> 20),
            Self::MemoryLimit => out.write_str("over 1 GiB of memory beside the heap"),
            Self::CompileLimit => out.write_str("a compilation over its limit of CPU time"),
            Self::Crash(cause) => write!(out, "crash ({cause})"),
            Self::Unsupported(cause) | Self::Refused(cause) | Self::NotStarted(cause) => {
                out.write_str(cause)
            }
        }
    }
}

/// An exception that ended the main thread.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Uncaught {
    pub(crate) class: String,
    pub(crate) message: Option<String>,
    /// The rest of the trace, trimmed: `at …` lines, with the headings of causes and suppressed exceptions among them.
    pub(crate) trace: Vec<String>,
}

impl fmt::Display for Uncaught {
    /// The class, and the start of the message.
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.message.as_deref().and_then(|text| text.lines().next()) {
            Some(message) => write!(out, "{}: {message:.200}", self.class),
            None => out.write_str(&self.class),
        }
    }
}

impl Observation {
    /// A run that ended so, after printing this.
    pub fn new(ending: Ending, stdout: Vec<u8>, stderr: Vec<u8>) -> Self {
        Self {
            ending,
            stdout,
            stderr,
            crash_report: None,
            replay_data: None,
            audit: None,
            pathology: None,
        }
    }

    /// Whether one compilation's time or memory cut it short.
    pub(crate) fn has_blown_up(&self) -> bool {
        self.pathology.is_some()
            && matches!(self.ending, Ending::MemoryLimit | Ending::CompileLimit)
    }

    /// The declared checksums, as names and values in the order of their lines.
    pub(crate) fn checksums(&self) -> impl Iterator<Item = (&str, &str)> {
        self.stdout.split(|&byte| byte == b'\n').filter_map(|line| {
            str::from_utf8(line.strip_prefix(CHECKSUM_MARK.as_bytes())?)
                .ok()?
                .trim_end()
                .split_once(' ')
        })
    }

    /// The first line of each exception that ended another thread than the main one, in no thread's order.
    pub(crate) fn uncaught_elsewhere(&self) -> Vec<String> {
        let stderr = String::from_utf8_lossy(&self.stderr);
        let reports = stderr.split("Exception in thread \"").skip(1);
        let mut headings: Vec<_> = reports
            .filter_map(|report| report.lines().next()?.split_once("\" "))
            .filter(|&(thread, _)| thread != "main")
            .map(|(_, heading)| heading.to_owned())
            .collect();
        headings.sort();
        headings
    }

    pub(crate) fn uncaught(&self) -> Option<Uncaught> {
        if self.ending != Ending::Exit(1) {
            return None;
        }
        let stderr = String::from_utf8_lossy(&self.stderr);
        let (_, report) = stderr.rsplit_once(UNCAUGHT_MARK)?;
        // A message may span lines, so it ends only where the trace starts.
        let starts = ["\n\tat ", "\n\tSuppressed: ", "\nCaused by: "]
            .into_iter()
            .filter_map(|mark| report.find(mark));
        let (heading, trace) = report.split_at(
            starts
                .min()
                .unwrap_or(report.trim_end_matches(['\r', '\n']).len()),
        );
        let heading = heading.trim_end_matches('\r');
        let (class, message) = heading
            .split_once(": ")
            .map_or((heading, None), |(class, text)| (class, Some(text)));
        Some(Uncaught {
            class: class.into(),
            message: message.map(String::from),
            trace: trace
                .lines()
                .map(str::trim)
                .filter(|line| !line.is_empty())
                .map(String::from)
                .collect(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn failed(stderr: &str) -> Observation {
        Observation::new(Ending::Exit(1), Vec::new(), stderr.into())
    }

    #[test]
    fn reads_an_uncaught_exception_after_other_diagnostics() {
        let stderr = "warming up\nException in thread \"main\" a.B: two\nlines: here\n\tat a.C.f(C.java:3)\n\
                      Caused by: a.D\n\t... 1 more\n";
        let expected = Uncaught {
            class: "a.B".into(),
            message: Some("two\nlines: here".into()),
            trace: ["at a.C.f(C.java:3)", "Caused by: a.D", "... 1 more"]
                .map(String::from)
                .into(),
        };
        assert_eq!(failed(stderr).uncaught(), Some(expected));
    }

    #[test]
    fn tells_no_message_from_an_empty_one() {
        let message = |heading: &str| {
            failed(&format!("{UNCAUGHT_MARK}{heading}\n"))
                .uncaught()
                .unwrap()
                .message
        };
        assert_eq!(message("a.B"), None);
        assert_eq!(message("a.B: "), Some(String::new()));
        assert_eq!(failed("only a complaint\n").uncaught(), None);
    }

    #[test]
    fn finds_checksums_only_at_the_start_of_a_line() {
        let stdout = "##DIFFTEST-CHECKSUM## a 1\r\nsee ##DIFFTEST-CHECKSUM## b 2\n##DIFFTEST-CHECKSUM## c -3";
        let run = Observation::new(Ending::Exit(0), stdout.into(), Vec::new());
        assert_eq!(
            run.checksums().collect::<Vec<_>>(),
            [("a", "1"), ("c", "-3")]
        );
    }
}
