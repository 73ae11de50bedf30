//! A JVM's `hs_err` file: what tells a crash from an exit, and one crash from another.

use std::fs;
use std::path::Path;

use crate::model::{Ending, Error, GENERATED, Observation};

/// Where a JVM died, if its compiler did not die but wrote wrong code for the program.
const COMPILED_CODE: &str = "compiled code";
/// What stands for a function of a library that has no symbols. Its address would change with each build.
const UNNAMED: &str = "an unnamed function of";
/// The same for a check that compiled code makes on itself. Many bugs fail each.
const OWN_CHECK: &str = "a check in compiled code";

/// Whether a cause tells one bug from others.
pub(super) fn is_telling(cause: &str) -> bool {
    ![COMPILED_CODE, UNNAMED].iter().any(|it| cause.contains(it))
}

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
            let mut header = report.lines().take_while(|line| line.starts_with('#'));
            run.ending = match header.any(|line| line.contains("Hit MemLimit")) {
                true => Ending::MemoryLimit,
                false => Ending::Crash(cause(&report)),
            };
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

/// The assertion that failed, or else the signal and the top frame. It holds nothing that differs from run to run or
/// from build to build: no address, line number or name from the program.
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
        let file = place.rsplit(['/', '\\']).next().unwrap_or(place);
        let file = file.split(':').next().unwrap_or(file);
        let said = lines.next().unwrap_or_default();
        let what = match (
            said.strip_prefix("fatal error: "),
            said.split_once(" failed"),
        ) {
            (Some(message), _) => without_particulars(message),
            (None, Some((check, message))) => format!("{check} {}", without_particulars(message)),
            (None, None) => "internal error".into(),
        };
        let what = what.trim_end();
        return match failing_function(report) {
            _ if what.starts_with("Invalid Cast") || what.starts_with("DEBUG MESSAGE") => {
                format!("{what}, by {OWN_CHECK}")
            }
            Some(function) => format!("{what} in {function} at {file}"),
            None => format!("{what} at {file}"),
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

/// The first frame that does not only report the error, if it has a name.
fn failing_function(report: &str) -> Option<String> {
    const REPORTING: [&str; 3] = ["VMError::", "report_", "VM_VerifyError"];
    let stack = report
        .lines()
        .skip_while(|line| !line.starts_with("Native frames"));
    let frames = stack.skip(1).take_while(|line| line.starts_with('V'));
    let mut names = frames.map(function);
    let name = names.find(|name| !REPORTING.iter().any(|it| name.starts_with(it)))?;
    is_telling(&name).then_some(name)
}

/// A message without its addresses, node numbers, counts, primitive types, and the program's classes and methods.
pub(super) fn without_particulars(message: &str) -> String {
    const TYPES: [&str; 8] = [
        "boolean", "byte", "char", "short", "int", "long", "float", "double",
    ];
    let is_particular = |word: &str| {
        let start = word.trim_start_matches(['(', '[', '-', '#']);
        let is_member = word.contains('(') && (word.contains("::") || word.contains('.'));
        start.starts_with(|it: char| it.is_ascii_digit())
            || TYPES.contains(&word)
            || word.contains(GENERATED)
            || word.contains(['/', '$'])
            || is_member
    };
    let words: Vec<_> = message
        .split([' ', '='])
        .filter(|word| !["", ":"].contains(word) && !is_particular(word))
        .collect();
    words.join(" ")
}

fn function(frame: &str) -> String {
    let (kind, rest) = frame.split_once(' ').unwrap_or((frame, ""));
    let place = rest
        .trim()
        .strip_prefix('[')
        .and_then(|it| it.split_once(']'));
    let name = match (kind, place) {
        ("J", _) => library_method(rest).unwrap_or(COMPILED_CODE),
        ("j", _) => "the interpreter",
        (_, Some((offset, symbol))) => match symbol.split(['(', '+']).next().map(str::trim) {
            Some("") | None => {
                let library = offset.split('+').next().unwrap_or(offset);
                return format!("{UNNAMED} {library}");
            }
            Some(name) => name,
        },
        _ => match rest.split_whitespace().next() {
            Some(word) if !word.starts_with("0x") => word,
            _ => COMPILED_CODE,
        },
    };
    name.into()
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
            "SIGSEGV in an unnamed function of libjvm.so"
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
        assert_eq!(
            cause_of(check, frame),
            "assert(i < _max) oob: i at node.cpp"
        );
        let fatal = |message| {
            cause_of(
                &format!("Internal Error (a.cpp:7), pid=1\n#  fatal error: {message}"),
                frame,
            )
        };
        assert_eq!(
            fatal("no node 412: RShiftVB p=0x7f12"),
            "no node RShiftVB p at a.cpp"
        );
        assert_eq!(fatal("bad lane: byte"), fatal("bad lane: float"));
        assert_ne!(fatal("no node: AddVB"), fatal("no node: RShiftVB"));
        assert_eq!(fatal("bad call in A::f(I)V"), fatal("bad call in p.B.g()J"));
        assert!(is_telling(&fatal("no node: AddVB")));
        for vague in [
            fatal("Invalid CastII, idx: 77, val: -1, lo: 0, hi: 9"),
            cause_of(signal, "V  [libjvm.so+0x9a1]"),
            cause_of(signal, "C  0x00007f1"),
        ] {
            assert!(!is_telling(&vague), "{vague}");
        }
    }

    #[test]
    fn a_rebuilt_jvm_gives_the_same_name_and_another_function_does_not() {
        let name = |line: u32, function: &str| {
            cause(&format!(
                "#\n#  Internal Error (/b/loopnode.cpp:{line}), pid={line}\n#  assert(false) failed: bad graph {line}\n#\n\n\
                 Native frames: (J=compiled)\nV  [libjvm.so+0x{line}]  report_vm_error(char const*)+0x1\n\
                 V  [libjvm.so+0x{line}]  {function}(Node*)+0x{line}  (loopnode.cpp:{line})\n"
            ))
        };
        assert_eq!(
            name(10, "A::late"),
            "assert(false) bad graph in A::late at loopnode.cpp"
        );
        assert_eq!(name(10, "A::late"), name(99, "A::late"));
        assert_ne!(name(10, "A::late"), name(10, "A::early"));
    }
}
