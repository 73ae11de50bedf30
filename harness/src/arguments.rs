//! The command line that libFuzzer gets. libfuzzer-sys gives a target no way to change it but to start over.
//!
//! libFuzzer starts its own children by joining that line with spaces, and giving it to a shell. So a flag that a shell
//! would change travels in the environment instead.

use std::env;
use std::ffi::OsString;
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

/// It holds those flags, as a shell would read them.
const CARRIED: &str = "JITFUZZ_TARGET_FLAGS";

fn carried() -> Vec<String> {
    let text = env::var(CARRIED).unwrap_or_default();
    shlex::split(&text).unwrap_or_default()
}

/// All of the target's arguments, wherever they travel.
pub(crate) fn all() -> impl Iterator<Item = OsString> {
    let carried = carried().into_iter().map(OsString::from);
    carried.chain(env::args_os().skip(1))
}

fn is_plain(word: &str) -> bool {
    word.chars()
        .all(|it| it.is_alphanumeric() || "+,-./:=@_".contains(it))
}

fn quote<'w>(words: impl IntoIterator<Item = &'w str>) -> String {
    shlex::try_join(words).expect("an argument has no NUL")
}

/// Starts this process over, unless its line is right. One that `delegates` runs no input itself, and so needs no flag
/// of libFuzzer's that it cannot pass on.
pub(crate) fn restart_with_ours(delegates: bool) {
    let given: Vec<_> = env::args_os().collect();
    let mut arguments = given[1..].to_vec();
    let travels = |flag: &str| flag.starts_with(if delegates { "-" } else { "--" });
    let (mut carried, arrived): (Vec<_>, Vec<_>) =
        carried().into_iter().partition(|it| travels(it));
    let odd = arguments.extract_if(.., |it| {
        it.to_str().is_some_and(|it| travels(it) && !is_plain(it))
    });
    carried.extend(odd.map(|it| it.to_string_lossy().into_owned()));
    arguments.splice(..0, arrived.into_iter().map(OsString::from));
    for flag in OFF {
        let is_it = |it: &OsString| it.as_encoded_bytes().starts_with(flag.as_bytes());
        if !arguments.iter().any(is_it) {
            arguments.insert(0, format!("{flag}0").into());
        }
    }
    let target = env::current_exe().expect("the target has a path");
    let name = quote([&*target.to_string_lossy()]);
    if given[0] == *name && arguments == given[1..] {
        return;
    }
    let error = Command::new(target)
        .arg0(name)
        .args(arguments)
        .env(CARRIED, quote(carried.iter().map(String::as_str)))
        .exec();
    panic!("the target could not start over: {error}");
}
