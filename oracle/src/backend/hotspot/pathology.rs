//! Finds blow-ups, bailouts and endless deoptimization in a run's log. Each needs positive evidence, so a compiler that
//! reaches a limit of size, or gives up for a reason that is not listed here, has no pathology.

use std::collections::{BTreeMap, BTreeSet};

use super::log::{self, NOT_COMPILED, attribute};
use crate::backend::crash_report::without_particulars;
use crate::model::{Ending, Observation, Pathology, PathologyKind};

/// The words with which a release build gives up on a graph that an earlier phase has broken. A debug build asserts at
/// nearly all of them.
const MALFORMED: [&str; 22] = [
    "malformed control flow",
    "unschedulable graph",
    "late schedule failed",
    "early schedule failed",
    "local schedule failed",
    "attempted to spill a non-spillable item",
    "attempt to clone node with anti_dependence",
    "no node with a side effect",
    "too many D-U pinch points",
    "unencodable klass",
    "instruction match failed",
    "bad AD file",
    "illegal oopMap register name",
    "unreachable loop",
    "empty program detected during loop optimization",
    "Bad graph detected in build_loop_late",
    "infinite loop in PhaseIterGVN",
    "Can't determine return value",
    "OSR starts with an immediate trap",
    "LinearScan: interval is null",
    "live_in set of first block not empty",
    "a node was not appended to the graph",
];
/// How many words of an exception that Graal threw tell it from others.
const EXCEPTION_WORDS: usize = 8;

/// A trap in so many compilations is endless. HotSpot means to stop speculating at an instruction after four, and generated
/// programs reach no more.
const ENDLESS: usize = 12;
/// Under these the JVM deoptimizes on purpose, or does not learn from it.
const DEOPTIMIZING: [&str; 6] = [
    "+StressUnstableIfTraps",
    "+StressRecompilation",
    "+StressPrunedExceptionHandlers",
    "DeoptALot",
    "DeoptimizeALot",
    "-ProfileTraps",
];

/// That of a run under some flags. `compiling` is the method that was being compiled if the run was killed.
pub(super) fn of(
    run: &Observation,
    log: &str,
    flags: &[String],
    compiling: Option<&str>,
) -> Option<Pathology> {
    let at = |kind, method: &str| Pathology {
        kind,
        method: method.into(),
    };
    match run.ending {
        Ending::CompileLimit => Some(at(PathologyKind::CompileTime, compiling?)),
        // The JVM has stopped itself, in the compilation that it started last.
        Ending::MemoryLimit if run.crash_report.is_some() => {
            Some(at(PathologyKind::CompileMemory, &log::last_task(log)?.1))
        }
        Ending::MemoryLimit => Some(at(PathologyKind::CompileMemory, compiling?)),
        Ending::Exit(_) => {
            let is_meant = flags
                .iter()
                .any(|flag| DEOPTIMIZING.iter().any(|it| flag.contains(it)));
            bailout(log).or_else(|| deopt_loop(log).filter(|_| !is_meant))
        }
        _ => None,
    }
}

fn bailout(log: &str) -> Option<Pathology> {
    log::skipped(log).find_map(|(method, reason)| {
        let malformed = MALFORMED.iter().find(|it| reason.contains(*it));
        let words = malformed
            .map(|&it| it.into())
            .or_else(|| exception(&reason))?;
        Some(Pathology {
            kind: PathologyKind::Bailout(words),
            method,
        })
    })
}

/// Graal gives only a message if it declines a method, and an exception's class too if it fails.
fn exception(reason: &str) -> Option<String> {
    let (class, message) = reason.split_once([':', ' ']).unwrap_or((reason, ""));
    let (_, name) = class.rsplit_once('.')?;
    let is_thrown = name.ends_with("Error") || name.ends_with("Exception");
    let text = without_particulars(message.trim_end_matches("(not retryable)"));
    let words = [name]
        .into_iter()
        .chain(text.split_whitespace().filter(|it| !it.contains('|')));
    (is_thrown && name != "OutOfMemoryError")
        .then(|| Vec::from_iter(words.take(EXCEPTION_WORDS)).join(" "))
}

/// A trap that was taken is followed by its frames, the innermost first.
fn deopt_loop(log: &str) -> Option<Pathology> {
    let mut compilations = BTreeMap::<_, BTreeSet<&str>>::new();
    let mut lines = log.lines().peekable();
    while let Some(line) = lines.next() {
        if !line.starts_with("<uncommon_trap thread=") {
            continue;
        }
        let frames = std::iter::from_fn(|| lines.next_if(|it| it.starts_with("<jvms ")));
        let place = Vec::from_iter(
            frames.filter_map(|it| attribute(it, " method='").zip(attribute(it, " bci='"))),
        );
        let reason = attribute(line, " reason='")
            .filter(|it| !NOT_COMPILED.contains(it) && *it != "unresolved");
        if let Some((reason, id)) = reason.zip(attribute(line, " compile_id='")) {
            compilations.entry((place, reason)).or_default().insert(id);
        }
    }
    let ((place, reason), _) = compilations.into_iter().find(|it| it.1.len() >= ENDLESS)?;
    let mut words = place.last()?.0.split(' ');
    let method = format!("{}::{}", words.next()?, words.next()?);
    Some(Pathology {
        kind: PathologyKind::DeoptLoop(reason.into()),
        method: html_escape::decode_html_entities(&method).into(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(log: &str, flags: &[String]) -> Option<String> {
        let run = Observation::new(Ending::Exit(0), Vec::new(), Vec::new());
        of(&run, log, flags, None).map(|it| format!("{} {}", it.method, it.kind))
    }

    #[test]
    fn a_broken_graph_is_a_bailout_and_a_size_limit_is_not() {
        let skipped = |reason: &str| {
            found(
                &format!("  42  7  b  T::&lt;init&gt; (52 bytes)   COMPILE SKIPPED: {reason}\n"),
                &[],
            )
        };
        assert_eq!(
            skipped("late schedule failed: incorrect graph (not retryable)").unwrap(),
            "T::<init> bailout:late schedule failed"
        );
        assert_eq!(
            skipped("a.b.GraalError: no match for 17|Add in JitFuzz_1.t(int) (not retryable)")
                .unwrap(),
            "T::<init> bailout:GraalError no match for in"
        );
        for harmless in [
            "out of nodes parsing method",
            "infinite loop",
            "StressBailout",
            "Code is too large. Try less",
            "java.lang.OutOfMemoryError",
        ] {
            assert_eq!(skipped(harmless), None);
        }
    }

    #[test]
    fn deoptimization_is_endless_if_one_trap_is_in_compilation_after_compilation() {
        let traps = |reason: &str, id: fn(usize) -> usize, bci: fn(usize) -> usize| {
            String::from_iter((0..ENDLESS).map(|it| format!(
                "<uncommon_trap thread='1' reason='{reason}' compile_id='{}'>\n<jvms bci='{}' method='T inner ()V'/>\n\
                 <jvms bci='1' method='T t ()V'/>\n</uncommon_trap>\n", id(it), bci(it))))
        };
        let endless = traps("null_assert", |it| it, |_| 3);
        assert_eq!(found(&endless, &[]).unwrap(), "T::t deopt-loop:null_assert");
        assert_eq!(
            found(&endless, &["-XX:+StressUnstableIfTraps".into()]),
            None
        );
        for ordinary in [
            traps("null_assert", |_| 7, |_| 3),
            traps("null_assert", |it| it, |it| it),
            traps("unloaded", |it| it, |_| 3),
        ] {
            assert_eq!(found(&ordinary, &[]), None);
        }
    }
}
