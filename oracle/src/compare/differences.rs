//! Compares two observations, one dimension at a time.

use std::collections::BTreeSet;
use std::fmt;

use crate::model::{Audit, Ending, Observation, Uncaught};

/// How many characters of a value a report quotes.
const QUOTED_CHARS: usize = 200;
const ABSENT: &str = "(none)";

/// One respect in which two runs can differ.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Dimension {
    /// The exit code. A hang or a crash equals no exit code.
    Exit,
    /// Whether an exception went uncaught.
    Exception,
    /// Its class.
    ExceptionType,
    /// Its message.
    ExceptionMessage,
    /// Its stack trace.
    ExceptionFrames,
    /// Standard output, byte for byte.
    Stdout,
    /// The declared checksum of this name.
    Checksum(String),
    /// The stack traces of all exceptions, caught ones too. Only the embedded VM records them.
    ThrownTraces,
    /// Monitors that were never released, where the reference released all. Only the embedded VM counts them.
    HeldMonitors,
    /// The exceptions that ended other threads than the main one.
    ThreadExceptions,
    /// A blow-up, a bailout or endless deoptimization. Only HotSpot is watched for them.
    Compiler,
}

impl fmt::Display for Dimension {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exit => out.write_str("exit-code"),
            Self::Exception => out.write_str("exception"),
            Self::ExceptionType => out.write_str("exception-type"),
            Self::ExceptionMessage => out.write_str("exception-message"),
            Self::ExceptionFrames => out.write_str("exception-frames"),
            Self::Stdout => out.write_str("stdout"),
            Self::Checksum(name) => write!(out, "checksum[{name}]"),
            Self::ThrownTraces => out.write_str("thrown-traces"),
            Self::HeldMonitors => out.write_str("held-monitors"),
            Self::ThreadExceptions => out.write_str("thread-exceptions"),
            Self::Compiler => out.write_str("compiler"),
        }
    }
}

/// A dimension that moved, with both values.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// What differs.
    pub dimension: Dimension,
    /// The reference's value. For stdout and frames it is the first line that differs.
    pub expected: String,
    /// The other run's value.
    pub actual: String,
}

impl fmt::Display for Difference {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            out,
            "{}: expected {}, got {}",
            self.dimension, self.expected, self.actual
        )
    }
}

/// Which frames of a stack trace count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Frames {
    All,
    /// Those of the program. Two VMs have different libraries.
    Own,
}

/// The dimensions in which `actual` differs from `expected`: none if they agree.
pub(crate) fn compare(
    expected: &Observation,
    actual: &Observation,
    frames: Frames,
) -> Vec<Difference> {
    let moved = compare_results(expected, actual, frames);
    // A wrong result outranks a pathology, unless that is what cut the run short.
    let is_cut_short = actual.has_blown_up();
    match &actual.pathology {
        Some(it)
            if actual.pathology != expected.pathology && (moved.is_empty() || is_cut_short) =>
        {
            vec![Difference {
                dimension: Dimension::Compiler,
                expected: "no fault".into(),
                actual: it.to_string(),
            }]
        }
        _ => moved,
    }
}

fn compare_results(
    expected: &Observation,
    actual: &Observation,
    frames: Frames,
) -> Vec<Difference> {
    let mut found = Vec::new();
    let mut differ = |dimension, [expected, actual]: [String; 2]| {
        found.push(Difference {
            dimension,
            expected,
            actual,
        })
    };
    if expected.ending != actual.ending {
        differ(
            Dimension::Exit,
            [expected, actual].map(|run| run.ending.to_string()),
        );
        if !matches!(actual.ending, Ending::Exit(_)) {
            // What a run printed before it was cut short is a matter of chance.
            return found;
        }
    }
    match [expected, actual].map(Observation::uncaught) {
        [None, None] => {}
        [Some(a), Some(b)] => {
            if a.class != b.class {
                differ(Dimension::ExceptionType, [a.class.clone(), b.class.clone()]);
            }
            if a.message != b.message {
                differ(
                    Dimension::ExceptionMessage,
                    [&a, &b].map(|it| quote(it.message.as_ref().map(String::as_bytes))),
                );
            }
            if let Some(lines) =
                first_difference(judged_trace(&a, frames), judged_trace(&b, frames))
            {
                differ(Dimension::ExceptionFrames, lines);
            }
        }
        one => differ(
            Dimension::Exception,
            one.map(|it| it.map_or(ABSENT.into(), |it| it.class)),
        ),
    }
    let [a, b] = [expected, actual].map(Observation::uncaught_elsewhere);
    if a != b {
        let list = |it: Vec<String>| quote((!it.is_empty()).then_some(it.join("; ").as_bytes()));
        differ(Dimension::ThreadExceptions, [a, b].map(list));
    }
    if expected.stdout != actual.stdout {
        let [a, b] =
            [expected, actual].map(|run| run.stdout.split_inclusive(|&byte| byte == b'\n'));
        if let Some(lines) = first_difference(a, b) {
            differ(Dimension::Stdout, lines);
        }
        let names: BTreeSet<_> = expected
            .checksums()
            .chain(actual.checksums())
            .map(|(name, _)| name)
            .collect();
        for name in names {
            let [a, b] = [expected, actual].map(|run| checksum(run, name));
            if a != b {
                differ(Dimension::Checksum(name.into()), [a, b]);
            }
        }
    }
    // A wrong value often changes what is thrown too. Reporting that as well would give one bug two signatures.
    if found.is_empty()
        && let (Some(expected), Some(actual)) = (&expected.audit, &actual.audit)
    {
        return compare_audits(expected, actual);
    }
    found
}

/// Whether two runs are the same in all but the library's frames.
pub(crate) fn agree(expected: &Observation, actual: &Observation) -> bool {
    compare(expected, actual, Frames::Own).is_empty()
}

fn compare_audits(expected: &Audit, actual: &Audit) -> Vec<Difference> {
    let mut found = Vec::new();
    let [a, b] = [expected, actual].map(|audit| audit.traces.iter().map(String::as_bytes));
    if let Some([expected, actual]) = first_difference(a, b) {
        found.push(Difference {
            dimension: Dimension::ThrownTraces,
            expected,
            actual,
        });
    }
    // Where a program leaves monitors held by itself, the optimizer may rightly remove some with their objects.
    if expected.held_monitors == 0 && actual.held_monitors > 0 {
        found.push(Difference {
            dimension: Dimension::HeldMonitors,
            expected: expected.held_monitors.to_string(),
            actual: actual.held_monitors.to_string(),
        });
    }
    found
}

fn checksum(run: &Observation, name: &str) -> String {
    let values: Vec<_> = run
        .checksums()
        .filter(|&(other, _)| other == name)
        .map(|(_, value)| value)
        .collect();
    if values.is_empty() {
        ABSENT.into()
    } else {
        values.join(" ").chars().take(QUOTED_CHARS).collect()
    }
}

/// The lines of a trace that two correct runs must share.
fn judged_trace(uncaught: &Uncaught, frames: Frames) -> impl Iterator<Item = &[u8]> {
    // Where the stack runs out depends on the size of frames, and so on the tier.
    const OVERFLOW: &str = "java.lang.StackOverflowError";
    let overflowed =
        uncaught.class == OVERFLOW || uncaught.trace.iter().any(|line| line.ends_with(OVERFLOW));
    let counts = move |line: &&String| match line.strip_prefix("at ") {
        Some(frame) => !overflowed && (frames == Frames::All || is_own(frame)),
        None if line.starts_with("... ") => !overflowed && frames == Frames::All,
        None => true,
    };
    uncaught.trace.iter().filter(counts).map(String::as_bytes)
}

fn is_own(frame: &str) -> bool {
    // A frame in a named module, or in a hidden class, has a slash before its method.
    let method = frame.split('(').next().unwrap_or(frame);
    !method.contains('/')
        && !["java.", "jdk.", "sun.", "jitfuzz."]
            .iter()
            .any(|package| method.starts_with(package))
}

fn first_difference<'a>(
    mut a: impl Iterator<Item = &'a [u8]>,
    mut b: impl Iterator<Item = &'a [u8]>,
) -> Option<[String; 2]> {
    let pairs = (1u32..).map(|number| (number, a.next(), b.next()));
    let (number, a, b) = pairs
        .take_while(|(_, a, b)| a.or(*b).is_some())
        .find(|(_, a, b)| a != b)?;
    // In a long line, quote the part that differs.
    let shared = a.zip(b).map_or(0, |(a, b)| {
        a.iter().zip(b).take_while(|(a, b)| a == b).count()
    });
    let from = shared.saturating_sub(QUOTED_CHARS / 2);
    let [a, b] = [a, b].map(|line| quote(line.map(|line| &line[from..])));
    Some([format!("{a} on line {number}"), b])
}

fn quote(text: Option<&[u8]>) -> String {
    text.map_or(ABSENT.into(), |text| {
        format!(
            "{:?}",
            String::from_utf8_lossy(text)
                .chars()
                .take(QUOTED_CHARS)
                .collect::<String>()
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn printed(stdout: &str) -> Observation {
        Observation::new(Ending::Exit(0), stdout.into(), Vec::new())
    }

    fn threw(report: &str) -> Observation {
        Observation::new(
            Ending::Exit(1),
            Vec::new(),
            format!("Exception in thread \"main\" {report}\n").into(),
        )
    }

    fn moved(expected: &Observation, actual: &Observation, frames: Frames) -> Vec<String> {
        compare(expected, actual, frames)
            .iter()
            .map(|difference| difference.dimension.to_string())
            .collect()
    }

    #[test]
    fn names_the_line_and_the_checksum_that_moved() {
        let [a, b] = [7, 8].map(|n| {
            printed(&format!(
                "1\n##DIFFTEST-CHECKSUM## x 5\n##DIFFTEST-CHECKSUM## y {n}\n"
            ))
        });
        let found = compare(&a, &b, Frames::All);
        assert_eq!(moved(&a, &b, Frames::All), ["stdout", "checksum[y]"]);
        assert!(found[0].expected.ends_with("on line 3"));
        assert_eq!(found[1].to_string(), "checksum[y]: expected 7, got 8");
    }

    #[test]
    fn stdout_counts_byte_for_byte_and_stderr_does_not() {
        assert_eq!(
            moved(&printed("1\n"), &printed("1"), Frames::All),
            ["stdout"]
        );
        assert_eq!(
            moved(&printed("1\n"), &printed("1\n\n"), Frames::All),
            ["stdout"]
        );
        let noisy = Observation {
            stderr: b"warning".into(),
            ..printed("1\n")
        };
        assert_eq!(compare(&printed("1\n"), &noisy, Frames::All), []);
    }

    fn audited(stdout: &str, trace: &str, held_monitors: u64) -> Observation {
        let audit = Audit {
            traces: vec![trace.into()],
            held_monitors,
        };
        Observation {
            audit: Some(Box::new(audit)),
            ..printed(stdout)
        }
    }

    #[test]
    fn audits_count_only_if_both_runs_have_one_and_nothing_else_moved() {
        let base = audited("1", "E at A.f@1", 0);
        let against_base = |other| moved(&base, &other, Frames::All);
        assert_eq!(
            against_base(audited("1", "E at A.f@2", 0)),
            ["thrown-traces"]
        );
        assert_eq!(
            against_base(audited("1", "E at A.f@1", 1)),
            ["held-monitors"]
        );
        assert_eq!(against_base(audited("2", "E at A.f@2", 1)), ["stdout"]);
        assert!(against_base(printed("1")).is_empty());
    }

    #[test]
    fn monitors_do_not_count_if_the_reference_holds_some() {
        for held in [0, 2] {
            assert_eq!(
                compare(&audited("", "E", 1), &audited("", "E", held), Frames::All),
                []
            );
        }
    }

    #[test]
    fn a_hang_or_a_crash_equals_no_exit() {
        for ending in [
            Ending::Timeout,
            Ending::OutOfFuel,
            Ending::Crash("signal 11".into()),
            Ending::Exit(139),
        ] {
            assert_eq!(
                moved(
                    &printed(""),
                    &Observation {
                        ending,
                        ..printed("")
                    },
                    Frames::All
                ),
                ["exit-code"]
            );
        }
    }

    #[test]
    fn each_part_of_an_exception_is_a_dimension() {
        let base = threw("a.E: why\n\tat A.f(A.java:1)\n\tat A.main(A.java:2)");
        for (other, dimension) in [
            (
                "a.F: why\n\tat A.f(A.java:1)\n\tat A.main(A.java:2)",
                "exception-type",
            ),
            (
                "a.E\n\tat A.f(A.java:1)\n\tat A.main(A.java:2)",
                "exception-message",
            ),
            (
                "a.E: why\n\tat A.main(A.java:2)\n\tat A.f(A.java:1)",
                "exception-frames",
            ),
            ("a.E: why\n\tat A.f(A.java:1)", "exception-frames"),
        ] {
            assert_eq!(moved(&base, &threw(other), Frames::Own), [dimension]);
        }
        assert_eq!(
            moved(
                &base,
                &Observation {
                    stderr: Vec::new(),
                    ..base.clone()
                },
                Frames::All
            ),
            ["exception"]
        );
    }

    #[test]
    fn an_exception_in_another_thread_counts_whatever_the_threads_order() {
        let died = |stderr: &str| Observation::new(Ending::Exit(0), Vec::new(), stderr.into());
        let report =
            |thread, what| format!("Exception in thread \"{thread}\" {what}\n\tat A.f()\n");
        let both = died(&(report("Thread-0", "a.E: 1") + &report("Thread-1", "a.F")));
        let swapped = died(&(report("Thread-7", "a.F") + &report("Thread-8", "a.E: 1")));
        assert!(agree(&both, &swapped));
        for other in [
            died(""),
            died(&(report("t", "a.E: 2") + &report("u", "a.F"))),
        ] {
            assert_eq!(moved(&both, &other, Frames::All), ["thread-exceptions"]);
        }
    }

    #[test]
    fn library_frames_count_only_within_one_vm() {
        let ours =
            threw("a.E\n\tat java.lang.Integer.parse(Integer.java:9)\n\tat A.main(A.java:2)");
        let theirs = threw(
            "a.E\n\tat java.base/java.lang.Integer.parseInt(Integer.java:668)\n\tat A.main(A.java:2)",
        );
        assert_eq!(compare(&ours, &theirs, Frames::Own), []);
        assert_eq!(moved(&ours, &theirs, Frames::All), ["exception-frames"]);
    }

    #[test]
    fn the_frames_of_a_stack_overflow_do_not_count() {
        let [a, b] = [2, 3].map(|depth| {
            threw(&format!(
                "java.lang.StackOverflowError{}",
                "\n\tat A.f()".repeat(depth)
            ))
        });
        assert_eq!(compare(&a, &b, Frames::All), []);
    }
}
