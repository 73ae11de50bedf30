//! A JVM's `hs_err` file: what tells a crash from an exit, and one crash from another.

use std::fs;
use std::path::Path;

use crate::model::{Ending, Error, Observation};

/// Where a JVM died, if its compiler did not die but wrote wrong code for the program.
pub(super) const COMPILED_CODE: &str = "compiled code";

/// Makes a run a crash if its JVM left a report in the folder, and takes what the JVM left there away.
pub(super) fn collect(folder: &Path, run: &mut Observation) -> Result<(), Error> {
    for entry in fs::read_dir(folder).map_err(Error::at(folder))? {
        let file = entry.map_err(Error::at(folder))?.path();
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let read = || {
            let bytes = fs::read(&file).map_err(Error::at(&file))?;
            Ok::<_, Error>(String::from_utf8_lossy(&bytes).into_owned())
        };
        if name.starts_with("hs_err_pid") {
            let report = read()?;
            run.ending = Ending::Crash(cause(&report));
            run.crash_report = Some(report);
        } else if name.starts_with("replay_pid") {
            run.replay_data = Some(read()?);
        } else if !(name == "core" || name.starts_with("core.")) {
            continue;
        }
        fs::remove_file(&file).map_err(Error::at(&file))?;
    }
    Ok(())
}

/// The assertion that failed, or else the signal and the top frame. It holds nothing that differs from run to run.
fn cause(report: &str) -> String {
    let header = report
        .lines()
        .take_while(|line| line.starts_with('#'))
        .map(|line| line[1..].trim());
    let mut lines = header
        .filter(|line| !line.is_empty())
        .skip_while(|line| line.starts_with("A fatal error"));
    let first = lines.next().unwrap_or("an empty report");
    if let Some((place, _)) = first
        .strip_prefix("Internal Error (")
        .and_then(|rest| rest.split_once(')'))
    {
        let place = place.rsplit(['/', '\\']).next().unwrap_or(place);
        let said = lines.next().unwrap_or_default();
        return match (
            said.strip_prefix("fatal error: "),
            said.split_once(" failed"),
        ) {
            (Some(message), _) => format!("{} at {place}", without_particulars(message)),
            (None, Some((check, _))) => format!("{check} at {place}"),
            (None, None) => format!("internal error at {place}"),
        };
    }
    let frame = lines
        .skip_while(|line| !line.starts_with("Problematic frame"))
        .nth(1);
    match (first.split_once(" (0x"), frame) {
        (Some((signal, _)), Some(frame)) => format!("{signal} in {}", function(frame)),
        (signal, _) => signal.map_or(first, |(signal, _)| signal).into(),
    }
}

/// A message without its addresses, node numbers, counts and primitive types.
fn without_particulars(message: &str) -> String {
    const TYPES: [&str; 8] = [
        "boolean", "byte", "char", "short", "int", "long", "float", "double",
    ];
    let is_number = |word: &str| {
        word.trim_start_matches(['(', '[', '-'])
            .starts_with(|it: char| it.is_ascii_digit())
    };
    let words: Vec<_> = message
        .split([' ', '='])
        .filter(|word| !word.is_empty() && !is_number(word) && !TYPES.contains(word))
        .collect();
    words.join(" ")
}

fn function(frame: &str) -> &str {
    let (kind, rest) = frame.split_once(' ').unwrap_or((frame, ""));
    match (
        kind,
        rest.trim()
            .strip_prefix('[')
            .and_then(|rest| rest.split_once(']')),
    ) {
        ("J", _) => library_method(rest).unwrap_or(COMPILED_CODE),
        ("j", _) => "the interpreter",
        // A library with no symbols.
        (_, Some((offset, ""))) => offset,
        (_, Some((_, symbol))) => symbol.trim().split(['(', '+']).next().unwrap_or(symbol),
        _ => rest.split_whitespace().next().unwrap_or("unknown code"),
    }
}

/// A compiled method of the JDK is the same in every program, so its name tells the bug.
fn library_method(frame: &str) -> Option<&str> {
    let (method, _) = frame.split_once('(')?;
    method
        .rsplit(' ')
        .next()
        .filter(|it| it.starts_with("java."))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cause_of(what: &str, frame: &str) -> String {
        cause(&format!(
            "#\n# A fatal error has been detected by the Java Runtime Environment:\n#\n#  {what}\n#\n\
             # JRE version: 17\n# Problematic frame:\n# {frame}\n#\n\n---- S U M M A R Y\n"
        ))
    }

    #[test]
    fn a_crash_is_named_by_its_assertion_or_its_top_frame() {
        let signal = "SIGSEGV (0xb) at pc=0x00007f1, pid=12, tid=13";
        let frame = "V  [libjvm.so+0x9a1]  PhaseIdealLoop::split_if(Node*)+0x1c";
        assert_eq!(
            cause_of(signal, frame),
            "SIGSEGV in PhaseIdealLoop::split_if"
        );
        assert_eq!(
            cause_of(signal, "V  [libjvm.so+0x9a1]"),
            "SIGSEGV in libjvm.so+0x9a1"
        );
        assert_eq!(
            cause_of(
                signal,
                "J 12 c2 JitFuzz_7.t(IJFD)J (80 bytes) @ 0x7f [0x7e+0x1]"
            ),
            "SIGSEGV in compiled code"
        );
        assert_eq!(
            cause_of(
                signal,
                "J 59% c2 java.math.BigInteger.square(Z)[I java.base@11 (20 bytes) @ 0x7f [0x7e+0x1]"
            ),
            "SIGSEGV in java.math.BigInteger.square"
        );
        let check = "Internal Error (/src/opto/node.cpp:830), pid=12, tid=13\n#  assert(i < _max) failed: oob: i=2";
        assert_eq!(cause_of(check, frame), "assert(i < _max) at node.cpp:830");
        let fatal = |message| {
            cause_of(
                &format!("Internal Error (a.cpp:7), pid=1\n#  fatal error: {message}"),
                frame,
            )
        };
        assert_eq!(
            fatal("no node 412: RShiftVB p=0x7f12"),
            "no node RShiftVB p at a.cpp:7"
        );
        assert_eq!(fatal("bad lane: byte"), fatal("bad lane: float"));
        assert_ne!(fatal("no node: AddVB"), fatal("no node: RShiftVB"));
    }
}
