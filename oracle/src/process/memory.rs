//! How much memory a child process may take. `-Xmx` bounds a JVM's heap, and nothing its compilers.

use std::fs;
use std::process::Command;

/// What a process may take beside its heap. It is a little more than a compilation may, so that a JVM which counts that
/// itself gets to report it.
const BESIDE_HEAP: u64 = 1280 << 20;

/// In bytes. `None` where there is no `/proc` to ask.
pub(super) fn limit(command: &Command) -> Option<u64> {
    let arguments = command.get_args().filter_map(|it| it.to_str());
    let heaps = arguments.filter_map(|it| {
        size((it.strip_prefix("-Xmx")).or_else(|| it.strip_prefix("-XX:MaxHeapSize="))?)
    });
    // A JVM's own default is a quarter of the machine's memory.
    let default = || Some(field(&fs::read_to_string("/proc/meminfo").ok()?, "MemTotal:")? << 8);
    Some(heaps.last().or_else(default)?.saturating_add(BESIDE_HEAP))
}

/// A number with an optional `k`, `m`, `g` or `t`.
pub(crate) fn size(text: &str) -> Option<u64> {
    let digits = text.trim_end_matches(char::is_alphabetic);
    let unit = &text[digits.len()..];
    let units = ["", "k", "m", "g", "t"];
    let power = units.iter().position(|it| it.eq_ignore_ascii_case(unit))?;
    digits.parse::<u64>().ok()?.checked_mul(1 << (10 * power))
}

/// The number after a name in a file of `/proc`.
pub(super) fn field(text: &str, name: &str) -> Option<u64> {
    let line = text.lines().find_map(|line| line.strip_prefix(name))?;
    line.split_whitespace().next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_heap_size_counts() {
        let mut java = Command::new("java");
        java.args(["-Xmx256m", "-XX:MaxHeapSize=2G", "-Xmxlarge"]);
        assert_eq!(limit(&java), Some((2 << 30) + BESIDE_HEAP));
    }
}
