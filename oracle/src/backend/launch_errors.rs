//! What the `java` launcher says when it never gets to a program's `main`. It then exits with 1, as it does
//! after an uncaught exception.

use crate::model::{Ending, Observation};

/// How many lines of a JVM's complaint are kept.
const LINES: usize = 6;

/// Why the launcher could not load the main class, if that is how a run ended.
pub(super) fn refusal(run: &Observation) -> Option<String> {
    const REFUSALS: [&str; 5] = [
        "Error: Could not find or load main",
        "Error: LinkageError occurred",
        "Error: Unable to initialize main",
        "Error: Main method",
        "Error: A JNI error",
    ];
    if run.ending != Ending::Exit(1) {
        return None;
    }
    let said = String::from_utf8_lossy(&run.stderr);
    let is_refusal = |line: &str| REFUSALS.iter().any(|start| line.starts_with(start));
    let from_refusal = said.lines().skip_while(|line| !is_refusal(line));
    let lines: Vec<_> = from_refusal.take(2).map(str::trim).collect();
    Some(lines.join(": ").strip_prefix("Error: ")?.into())
}

/// Whether this is what a JVM prints when it does not start.
pub(super) fn tells_of_no_start(printed: &[u8]) -> bool {
    const FAILURES: [&str; 2] = [
        "Error: Could not create the Java Virtual Machine",
        "Error occurred during initialization of",
    ];
    let printed = String::from_utf8_lossy(printed);
    printed
        .lines()
        .any(|line| FAILURES.iter().any(|start| line.starts_with(start)))
}

/// The first lines that a run printed, on either stream.
pub(super) fn first_words(run: &Observation) -> String {
    let printed = [&run.stdout[..], b"\n", &run.stderr].concat();
    let printed = String::from_utf8_lossy(&printed);
    let lines: Vec<_> = printed
        .lines()
        .filter(|line| !line.trim().is_empty())
        .take(LINES)
        .collect();
    if lines.is_empty() {
        return format!("it printed nothing, and ended with {}", run.ending);
    }
    lines.join("\n")
}
