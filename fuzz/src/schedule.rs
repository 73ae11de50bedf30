//! Switches libFuzzer's entropic schedule off, unless a flag chooses.
//!
//! That schedule walks the corpus for each new feature. A compiler shows hundreds an input, so it would take half of the time.

use std::env;
use std::os::unix::process::CommandExt;
use std::process::Command;

/// Starts this process over with `-entropic=0`. libfuzzer-sys gives a target no other way to change libFuzzer's flags.
pub(crate) fn default_to_plain() {
    if env::args_os().any(|argument| argument.as_encoded_bytes().starts_with(b"-entropic=")) {
        return;
    }
    let mut arguments = env::args_os();
    let mut again = Command::new(env::current_exe().expect("the target has a path"));
    let error = again
        .arg0(arguments.next().unwrap_or_default())
        .arg("-entropic=0")
        .args(arguments)
        .exec();
    panic!("the target could not start over: {error}");
}
