//! The names in a finding's folder. Users keep findings, so none of them may change.

/// What failed, the blame, and the commands to paste.
pub(crate) const REPORT: &str = "report.txt";
/// A report to file with a JDK's team.
pub(crate) const DRAFT: &str = "draft.txt";
/// The program as text, after and before reduction.
pub(crate) const LISTING: &str = "program.txt";
/// The fuzz input.
pub(crate) const INPUT: &str = "input";
/// What a crashed JVM wrote.
pub(crate) const CRASH_REPORT: &str = "hs_err.log";
/// The folder with the program as it was found.
pub(crate) const ORIGINAL: &str = "original";
/// The folder with its Java form.
pub(crate) const JAVA: &str = "java";
/// The folder with its jtreg test.
pub(crate) const JTREG: &str = "jtreg";
/// The folder in which `min` gives each further bug of its input a numbered folder.
pub(crate) const OTHER_BUGS: &str = "other-bugs";
/// What a crashed HotSpot wrote so that a debug build can repeat the compilation.
pub(crate) const REPLAY_DATA: &str = "replay.log";
