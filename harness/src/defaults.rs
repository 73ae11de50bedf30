//! Other defaults for two of libFuzzer's flags.

use std::env;
use std::os::unix::process::CommandExt;
use std::process::Command;

/// The flags that are 0 unless the user gives them.
const OFF: [&str; 2] = [
    // That schedule walks the corpus for each new feature. A compiler shows hundreds an input, so it
    // would take half of the time.
    "-entropic=",
    // The search and the VM keep memory from one input to the next, so libFuzzer would run many inputs
    // twice to look for a leak. The sanitizer still looks for leaks when the process ends.
    "-detect_leaks=",
];

/// Starts this process over with those flags. libfuzzer-sys gives a target no other way to change them.
pub(crate) fn restart_with_ours() {
    let is_given = |flag: &str| {
        env::args_os().any(|argument| argument.as_encoded_bytes().starts_with(flag.as_bytes()))
    };
    let missing: Vec<_> = OFF.into_iter().filter(|flag| !is_given(flag)).collect();
    if missing.is_empty() {
        return;
    }
    let mut arguments = env::args_os();
    let error = Command::new(env::current_exe().expect("the target has a path"))
        .arg0(arguments.next().unwrap_or_default())
        .args(missing.iter().map(|flag| format!("{flag}0")))
        .args(arguments)
        .exec();
    panic!("the target could not start over: {error}");
}
