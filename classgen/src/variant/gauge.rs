//! Counts a program's work in the program itself, so that it ends on a JVM that has no fuel.
//!
//! Work is counted in units of about one loop trip in an interpreter. It does not depend on the clock, so a seed
//! gives the same variant on any machine.

use std::sync::Arc;

use jitfuzz_classfile::MemberRef;
use jitfuzz_classfile::Opcode::*;

use super::body::{Body, is_call};
use super::classes::Classes;
use super::patch::Patch;
use super::runtime::{self, GAUGE, MAIN_CLASS};

/// What a call of the library counts as, by the start of its class and name. The first row that fits holds.
const LIBRARY_COSTS: [(&str, &str, i32); 9] = [
    ("java/lang/System", "gc", 100_000),
    ("jdk/incubator/vector/", "", 40),
    ("java/lang/foreign/", "", 40),
    ("java/lang/reflect/", "", 40),
    ("java/lang/String", "format", 400),
    ("java/math/", "", 40),
    ("java/lang/Math", "", 1),
    ("java/lang/Object", "", 0),
    ("", "", 6),
];
/// A trip of a loop counts once, and once more for each so many instructions in it.
const STEPS_PER_UNIT: usize = 40;

/// The work of each method that has code, in the order of the program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Work(pub(super) Vec<u64>);

/// What the run of a gauged program showed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reading {
    /// It ends within the limit, and can be judged.
    Ends(Work),
    /// It does more work than the limit.
    Endless,
    /// It tried this call, which a variant may not make.
    Refused(String),
    /// It met this error, such as a full stack or a missing method. When that happens is up to the JVM.
    Error(String),
}

impl Reading {
    /// Reads what the program printed.
    pub fn of(stdout: &str) -> Option<Self> {
        let report = stdout.lines().last()?;
        let (word, rest) = report.split_once(' ').unwrap_or((report, ""));
        Some(match word {
            "ends" => {
                let work = rest.split(' ').map(|it| it.parse().ok());
                Self::Ends(Work(work.collect::<Option<_>>()?))
            }
            "endless" => Self::Endless,
            "refused" => Self::Refused(rest.into()),
            "error" => Self::Error(rest.into()),
            _ => return None,
        })
    }
}

/// Puts the gauge into every method, and adds its class. `None` if a method has no room for it.
pub(super) fn add_to(program: &mut Classes<'_>, limit: u64) -> Option<()> {
    let methods = program.methods();
    for (number, &at) in (0..).zip(&methods) {
        program.change(at, |program, body| {
            count_work(program, body, number);
            Some(())
        })?;
    }
    let gauge = runtime::gauge(program, methods.len(), limit)?;
    program.own.push(Arc::new(gauge));
    Some(())
}

fn library_cost(program: &Classes<'_>, call: MemberRef<'_>) -> i32 {
    if program.position(call.class).is_some() {
        return 0;
    }
    let mut rows = LIBRARY_COSTS.into_iter();
    rows.find(|(class, name, _)| call.class.starts_with(class) && call.name.starts_with(name))
        .map_or(0, |(_, _, cost)| cost)
}

fn count_work(program: &Classes<'_>, body: &mut Body, number: i32) {
    // The main class has no recursion to bound, and its calls come in great numbers.
    let counts_calls = body.class.name != MAIN_CLASS;
    let handlers = body.draft.handlers.iter();
    let catches: Vec<_> = handlers
        .filter(|it| it.catch_type.is_some())
        .map(|it| it.target.index())
        .collect();
    for at in (0..body.len()).rev() {
        let step = &body.draft.steps[at];
        let mut cost = i32::from(at == 0 && counts_calls);
        if let Some(header) = step.targets().filter(|&it| it <= at).min() {
            cost += 1 + ((at - header) / STEPS_PER_UNIT) as i32;
        }
        if let Some(call) = body.member(at).filter(|_| is_call(step) && counts_calls) {
            cost += library_cost(program, call);
        }
        let allocates = matches!(step.opcode, Newarray | Anewarray);
        let mut code = Patch::default();
        if catches.contains(&at) {
            let note = body.call(Invokestatic, GAUGE, "caught", "(Ljava/lang/Throwable;I)V");
            code.steps([Dup.into(), body.int(number), note]);
        }
        if cost > 0 {
            code.steps([body.int(cost), body.int(number)])
                .step(body.call(Invokestatic, GAUGE, "tick", "(II)V"));
        }
        if allocates {
            code.steps([Dup.into(), body.int(number)]).step(body.call(
                Invokestatic,
                GAUGE,
                "allocate",
                "(II)V",
            ));
        }
        if code.here() > 0 {
            body.insert(at, code);
        }
    }
}
