//! Finds the JDK for the tests that need one.

use std::env;
use std::path::PathBuf;
use std::process::Command;

/// A tool of the JDK in `JAVA_HOME` or on the path. Without one a test is skipped, except under CI.
pub fn jdk_tool(name: &str) -> Option<Command> {
    let path = |tool: &str| {
        env::var_os("JAVA_HOME").map_or(tool.into(), |home| {
            PathBuf::from(home).join("bin").join(tool)
        })
    };
    if Command::new(path("javac")).arg("-version").output().is_ok() {
        return Some(Command::new(path(name)));
    }
    assert!(
        env::var_os("CI").is_none(),
        "this test needs a JDK, and CI is set"
    );
    eprintln!("skipped: this test needs a JDK");
    None
}

/// The release of that JDK, such as 17.
#[allow(dead_code, reason = "several crates' tests share this file")]
pub fn jdk_release() -> Option<u16> {
    let version = jdk_tool("javac")?.arg("-version").output().unwrap().stdout;
    let version = String::from_utf8(version).unwrap();
    let mut numbers = version.split(|letter: char| !letter.is_ascii_digit());
    Some(numbers.find_map(|number| number.parse().ok()).unwrap())
}
