//! Evidence from HotSpot's log: which compilations were installed, and which of them trapped straight out.
//!
//! `PrintCompilation` gives a line when a compilation starts, and another if it fails. `LogCompilation` adds each uncommon
//! trap that is taken, and what the compilers did.

use std::collections::BTreeMap;

use html_escape::decode_html_entities;

use super::modes::{BaseMode, C1_LEVEL, C2_LEVEL};
use super::scope::Scope;

pub(super) const FILE: &str = "vm.log";
/// The flag that names it.
pub(super) const FILE_FLAG: &str = "-XX:LogFile=";
const SKIPPED: &str = "COMPILE SKIPPED:";

pub(super) const COMPILATIONS: &str = "-XX:+LogCompilation";
/// It matches no method, so the compilers log nothing. Traps are still logged.
pub(super) const TRAPS_ONLY: &str = "-XX:CompileCommand=log,jitfuzz.None::none";

pub(super) const FLAGS: [&str; 6] = [
    super::jvm::UNLOCK,
    COMPILATIONS,
    "-XX:+PrintCompilation",
    "-XX:+LogVMOutput",
    "-XX:-DisplayVMOutput",
    // With its folder left out, no character of that can be taken for a placeholder.
    "-XX:LogFile=vm.log",
];

/// The reasons of traps that stand in for code which C2 did not compile at all. Any other is a speculation that failed.
pub(super) const NOT_COMPILED: [&str; 4] = ["unloaded", "uninitialized", "unreached", "unhandled"];

#[derive(Debug)]
struct LoggedCompilation<'l> {
    class: &'l str,
    method: &'l str,
    level: u8,
    is_osr: bool,
    first_trap: Option<&'l str>,
}

impl LoggedCompilation<'_> {
    fn name(&self) -> String {
        decode_html_entities(&format!("{}::{}", self.class, self.method)).into()
    }
}

/// The id and the method of the compilation that started last.
pub(super) fn last_task(log: &str) -> Option<(u32, String)> {
    let (id, compilation, _) = log
        .lines()
        .rev()
        .filter_map(task)
        .find(|it| it.2.is_empty())?;
    Some((id, compilation.name()))
}

/// Each method that a compiler gave up on, with its words.
pub(super) fn skipped(log: &str) -> impl Iterator<Item = (String, String)> {
    log.lines()
        .filter(|line| line.contains(SKIPPED))
        .filter_map(|line| {
            let (_, compilation, remark) = task(line)?;
            let reason = remark.split_once(SKIPPED)?.1.trim();
            Some((compilation.name(), decode_html_entities(reason).into()))
        })
}

/// Whether the log of one run shows what a mode promises. Without a test method, any of the program's will do.
pub(super) fn confirms(
    log: &str,
    base: BaseMode,
    scope: &Scope,
    test: Option<(&str, &str)>,
) -> bool {
    let mut held: Vec<_> = installed(log).into_values().collect();
    held.retain(|it| {
        scope.holds(it.class)
            && it
                .first_trap
                .is_none_or(|reason| !NOT_COMPILED.contains(&reason))
    });
    let reached = |level| {
        held.iter()
            .any(|it| it.level == level && test.is_none_or(|test| test == (it.class, it.method)))
    };
    match base {
        BaseMode::Interpreter => true,
        BaseMode::C1 => reached(C1_LEVEL),
        // Graal has C2's level, and a JVM runs only one of the two.
        BaseMode::C2
        | BaseMode::C2Profile
        | BaseMode::C2Stress
        | BaseMode::Graal
        | BaseMode::GraalStress => reached(C2_LEVEL),
        BaseMode::Default => !held.is_empty(),
        BaseMode::TieredOsr | BaseMode::GraalOsr => {
            reached(C2_LEVEL) && held.iter().any(|it| it.is_osr)
        }
    }
}

fn installed(log: &str) -> BTreeMap<u32, LoggedCompilation<'_>> {
    let mut compilations = BTreeMap::<_, LoggedCompilation<'_>>::new();
    for line in log.lines() {
        if line.starts_with("<uncommon_trap ") {
            let id = attribute(line, " compile_id='").and_then(|id| id.parse().ok());
            if let Some(compilation) = id.and_then(|id| compilations.get_mut(&id)) {
                compilation.first_trap = compilation.first_trap.or(attribute(line, " reason='"));
            }
        } else if let Some((id, compilation, remark)) = task(line) {
            if remark.is_empty() {
                compilations.insert(id, compilation);
            } else if remark.contains(SKIPPED) {
                compilations.remove(&id);
            }
        }
    }
    compilations
}

pub(super) fn attribute<'l>(element: &'l str, opening: &str) -> Option<&'l str> {
    element.split_once(opening)?.1.split('\'').next()
}

/// Reads `time id attributes level Class::method @ bci (n bytes) remark`. Only a tiered JVM gives the level.
fn task(line: &str) -> Option<(u32, LoggedCompilation<'_>, &str)> {
    let (head, remark) = line.split_once(" bytes)")?;
    let words: Vec<_> = head.split_whitespace().collect();
    let name = words.iter().position(|word| word.contains("::"))?;
    let ((class, method), marks) = (words[name].split_once("::")?, words.get(2..name)?);
    let level = marks
        .last()
        .and_then(|level| level.parse().ok())
        .unwrap_or(C2_LEVEL);
    let is_osr = marks.iter().any(|mark| mark.contains('%'));
    Some((
        words[1].parse().ok()?,
        LoggedCompilation {
            class,
            method,
            level,
            is_osr,
            first_trap: None,
        },
        remark.trim(),
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    const STARTED: &str = "     41    7    b        T::t (52 bytes)\n";

    fn holds(base: BaseMode, log: &str) -> bool {
        confirms(
            log,
            base,
            &Scope::of(&crate::model::Testcase::new(
                "T",
                Vec::<jitfuzz_classfile::ClassFile>::new(),
            )),
            Some(("T", "t")),
        )
    }

    fn trap(reason: &str) -> String {
        format!(
            "<uncommon_trap thread='1' reason='{reason}' action='reinterpret' compile_id='7' compiler='c2'>\n"
        )
    }

    #[test]
    fn code_that_was_skipped_or_trapped_straight_out_confirms_nothing() {
        assert!(holds(BaseMode::C2, STARTED));
        assert!(holds(
            BaseMode::C2,
            &format!("{STARTED}{}{}", trap("unstable_if"), trap("unloaded"))
        ));
        assert!(!holds(
            BaseMode::C2,
            &format!("{STARTED}{}", trap("unloaded"))
        ));
        assert!(!holds(
            BaseMode::C2,
            &format!("{STARTED}  42    7    b   T::t (52 bytes)   COMPILE SKIPPED: too big\n")
        ));
        assert!(!holds(
            BaseMode::C2,
            "  42    3       T::t (52 bytes)   made not entrant\n"
        ));
    }

    #[test]
    fn the_test_method_must_reach_the_level_of_the_mode() {
        let line = |marks: &str, method: &str| {
            format!("  41  {} {marks} T::{method} (9 bytes)\n", method.len())
        };
        assert!(holds(BaseMode::C1, &line("!b 1", "t")) && !holds(BaseMode::C1, STARTED));
        assert!(
            !holds(BaseMode::C2, &line("b 3", "t")) && !holds(BaseMode::C2, &line("b 4", "reset"))
        );
        assert!(!holds(BaseMode::TieredOsr, &line("b 4", "t")));
        assert!(holds(
            BaseMode::TieredOsr,
            &(line("b 4", "t") + &line("% b 3", "m1 @ 4"))
        ));
    }
}
