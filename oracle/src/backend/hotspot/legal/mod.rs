//! Whether a split may be one that the specification allows.
//!
//! A mode differs from the reference in its flags as well as in compiling. So it is first compared with its *control*:
//! the same flags, with nothing compiled. A difference that is left may come from a full stack or heap, a NaN's bits, a
//! weak reference or a race. A program may hide such an event, so its runs are repeated in JVMs that stop at the first.
//!
//! An event excuses as little as it can. It must come before the outputs part. If only the mode meets it, that may be
//! the bug. And where it can be taken away, the split must go with it.

mod floats;

use super::jvm::Jvm;
use super::modes::BaseMode;
use super::scope::Scope;
use crate::backend::HotSpot;
use crate::compare::{Failure, agree};
use crate::model::{Ending, Error, Executor, Limits, Mode, Observation, TestProgram, Testcase};
use crate::process::Stop;

const STOP_WHEN_FULL: [&str; 2] = [
    "-XX:AbortVMOnException=java.lang.StackOverflowError",
    "-XX:+ExitOnOutOfMemoryError",
];
const MORE_ROOM: [&str; 2] = ["-Xss64m", "-Xmx4g"];
const COLLECT_NOTHING: [&str; 4] = ["-XX:+DisableExplicitGC", "-Xms2g", "-Xmx2g", "-Xmn1500m"];
const COMPILE_NOTHING: [&str; 2] = [
    "-XX:CompileCommand=quiet",
    "-XX:CompileCommand=exclude,*::*",
];

/// What a program names if it can see an object go.
const REACHABILITY: [&str; 3] = ["java/lang/ref/", "java/util/WeakHashMap", "finalize"];

/// What it names, all of one row, if it starts a thread.
const THREADS: [&[&str]; 4] = [
    &["java/lang/Thread", "start"],
    &["java/util/concurrent/", "Executor"],
    &["java/util/concurrent/", "Async"],
    &["java/util/stream/", "parallel"],
];
/// How often such a program's reference runs again to show its other lines.
const SCHEDULES: usize = 4;

type Excuse = Option<&'static str>;

/// Why the split may be legal. If it is not, and the control differs from the reference, the control becomes its reference.
pub(super) fn difference(
    jvm: &Jvm,
    program: &TestProgram,
    split: &mut Failure,
    limits: Limits,
    stop: &Stop,
) -> Result<Excuse, Error> {
    let testcase = Testcase::read(program).map_err(|it| Error::Unavailable(it.to_string()))?;
    let scope = Scope::of(&testcase);
    // A generated program meets none of these unless it is miscompiled.
    if scope.is_generated() {
        return Ok(None);
    }
    let mut inquiry = Inquiry {
        vm: HotSpot::on(jvm.clone(), stop.clone()),
        jvm,
        limits,
    };
    inquiry.vm.load(program)?;
    if let Some(excuse) = inquiry.flags(split, scope.is_variant)? {
        return Ok(Some(excuse));
    }
    let Some(sides) = Sides::of(split) else {
        return Ok(None);
    };
    if let Some(excuse) = inquiry.exhaustion(&sides)? {
        return Ok(Some(excuse));
    } else if REACHABILITY.iter().any(|it| testcase.mentions(it))
        && inquiry.agree_under(&sides, &COLLECT_NOTHING)?
    {
        return Ok(Some(
            "it agrees when nothing is collected, and how long an object lives may differ by tier",
        ));
    }
    let is_named = |row: &&[&str]| row.iter().all(|it| testcase.mentions(it));
    if THREADS.iter().any(is_named) && inquiry.is_race(&sides)? {
        return Ok(Some(
            "it prints only lines that the reference prints too, and its threads may run in any order",
        ));
    }
    match floats::watching(program, &testcase) {
        Some(watched) => inquiry.floats(&watched, &sides),
        None => Ok(None),
    }
}

/// A mode's flags with nothing compiled. A property that only the modes have is a difference that the user asked for,
/// so it is left out unless it is `whole`.
fn control(mode: &Mode, whole: bool) -> Result<Mode, Error> {
    let own = mode.flags().filter(|flag| whole || !flag.starts_with("-D"));
    Ok(Mode::new(BaseMode::Interpreter.name())
        .with_flags(["-Xmixed"])
        .with_flags(COMPILE_NOTHING)
        .with_flags(BaseMode::named(mode.name())?.flags().iter().copied())
        .with_flags(own))
}

/// The two runs of a split that both reached an exit.
struct Sides<'f> {
    reference: &'f Mode,
    expected: &'f Observation,
    mode: &'f Mode,
    actual: &'f Observation,
}

impl<'f> Sides<'f> {
    fn of(split: &'f Failure) -> Option<Self> {
        let (reference, expected) = split.expected.as_ref()?;
        let actual = split.actual.as_ref()?;
        matches!(actual.ending, Ending::Exit(_)).then_some(Self {
            reference,
            expected,
            mode: &split.mode,
            actual,
        })
    }

    /// Whether a run that was stopped had not yet printed the byte at which the two part.
    fn part_after(&self, stopped: &Observation, whole: &Observation) -> bool {
        let shared = |a: &Observation, b: &Observation| {
            let pairs = a.stdout.iter().zip(&b.stdout);
            pairs.take_while(|(a, b)| a == b).count()
        };
        shared(stopped, whole) <= shared(self.expected, self.actual)
    }
}

struct Inquiry<'j> {
    vm: HotSpot,
    jvm: &'j Jvm,
    limits: Limits,
}

impl Inquiry<'_> {
    fn run(&mut self, mode: &Mode, flags: &[&str]) -> Result<Observation, Error> {
        let known = flags.iter().copied().filter(|it| self.jvm.flags.has(it));
        let run = self
            .vm
            .run_alone(&mode.clone().with_flags(known), self.limits)?;
        Ok(run.expect("HotSpot can give a run a process"))
    }

    fn agree_under(&mut self, sides: &Sides<'_>, flags: &[&str]) -> Result<bool, Error> {
        let expected = self.run(sides.reference, flags)?;
        Ok(matches!(expected.ending, Ending::Exit(_))
            && agree(&expected, &self.run(sides.mode, flags)?))
    }

    fn flags(&mut self, split: &mut Failure, whole: bool) -> Result<Excuse, Error> {
        let (Some((_, expected)), Some(actual)) = (&split.expected, &split.actual) else {
            return Ok(None);
        };
        let control = control(&split.mode, whole)?;
        let run = self.run(&control, &[])?;
        let is_finished = matches!(run.ending, Ending::Exit(_));
        if agree(&run, actual) || !is_finished && run.ending == actual.ending {
            return Ok(Some(
                "it does the same under the mode's flags with nothing compiled, so it asks its JVM for the mode or a setting",
            ));
        } else if agree(expected, &run) || !is_finished {
            return Ok(None);
        } else if !agree(&run, &self.run(&control, &[])?) {
            return Ok(Some(
                "under the mode's flags it differs from itself with nothing compiled",
            ));
        }
        split.compare_with(control, run);
        Ok(None)
    }

    fn exhaustion(&mut self, sides: &Sides<'_>) -> Result<Excuse, Error> {
        let mut event = |mode, whole| {
            let run = self.run(mode, &STOP_WHEN_FULL)?;
            let report = run.crash_report.as_deref().unwrap_or_default();
            let excuse = if report.contains("Saw java.lang.StackOverflowError") {
                Some("it ran out of stack, and the size of a frame differs by tier")
            } else {
                let said = String::from_utf8_lossy(&run.stderr);
                said.contains("Terminating due to java.lang.OutOfMemoryError")
                    .then_some(
                        "it ran out of heap, and what fits there differs by tier and collector",
                    )
            };
            Ok::<_, Error>(excuse.filter(|_| sides.part_after(&run, whole)))
        };
        if let Some(excuse) = event(sides.reference, sides.expected)? {
            return Ok(Some(excuse));
        }
        Ok(match event(sides.mode, sides.actual)? {
            Some(excuse) if self.agree_under(sides, &MORE_ROOM)? => Some(excuse),
            _ => None,
        })
    }

    /// Whether the two differ in nothing but which of the reference's lines are printed, and in which order.
    fn is_race(&mut self, sides: &Sides<'_>) -> Result<bool, Error> {
        let mut reordered = sides.actual.clone();
        reordered.stdout.clone_from(&sides.expected.stdout);
        let lines = |run: &Observation| {
            let mut lines = Vec::from_iter(run.stdout.split(|&byte| byte == b'\n').map(Vec::from));
            lines.sort();
            lines
        };
        let (expected, mut new) = (lines(sides.expected), lines(sides.actual));
        // One line in the place of another is a wrong value.
        if !agree(sides.expected, &reordered) || expected.len() == new.len() && expected != new {
            return Ok(false);
        }
        new.retain(|line| expected.binary_search(line).is_err());
        for _ in 0..SCHEDULES {
            if !new.is_empty() {
                let again = lines(&self.run(sides.reference, &[])?);
                new.retain(|line| again.binary_search(line).is_err());
            }
        }
        Ok(new.is_empty())
    }

    fn floats(&mut self, watched: &TestProgram, sides: &Sides<'_>) -> Result<Excuse, Error> {
        self.vm.load(watched)?;
        let mut stops = |flags| {
            let run = self.run(sides.reference, flags)?;
            let has_seen = String::from_utf8_lossy(&run.stderr).contains(floats::SEEN);
            Ok::<_, Error>(has_seen && sides.part_after(&run, sides.expected))
        };
        let is_legal = stops(&[])?
            && (stops(&[floats::CANONICAL])? || self.agree_under(sides, &[floats::CANONICAL])?);
        Ok(is_legal.then_some(
            "it read the raw bits of a NaN or the sum of a vector's floating-point lanes, which may differ by tier",
        ))
    }
}
