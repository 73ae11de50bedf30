//! Turns `if (wrong) throw new RuntimeException(…)` into a mark in the hash.
//!
//! An edit changes values, so the test's own checks fail. If the first one ended the run, nothing would get hot.

use jitfuzz_classfile::Opcode::*;
use jitfuzz_classfile::{Handler, Kind};

use crate::variant::body::Body;
use crate::variant::flow::is_straight;
use crate::variant::patch::Patch;
use crate::variant::runtime;

/// What tests throw when they fail. One that is about exceptions throws a more particular class.
const COMPLAINTS: [&str; 7] = [
    "java/lang/RuntimeException",
    "java/lang/Error",
    "java/lang/AssertionError",
    "java/lang/Exception",
    "java/lang/InternalError",
    "java/lang/IllegalStateException",
    "java/lang/Throwable",
];

/// `None` if the method has no check.
pub(super) fn defuse(body: &mut Body) -> Option<()> {
    let checks: Vec<_> = (1..body.len()).filter_map(|at| check(body, at)).collect();
    for check in &checks {
        let mut code = Patch::of([Iconst1.into(), runtime::see(&mut body.class, Kind::Int)]);
        match check.next {
            Some(next) => code.leave(Goto, next),
            None => code.step(Return),
        };
        // With the same length, the positions of the other checks still hold.
        let length = check.throw + 1 - check.start;
        code.steps(vec![Nop; length - code.here()]);
        body.replace(check.start..check.throw + 1, code);
    }
    (!checks.is_empty()).then_some(())
}

struct Check {
    /// The positions of its `new` and its `athrow`.
    start: usize,
    throw: usize,
    /// Where the code goes on if all is well. It is `None` in a method that only throws.
    next: Option<usize>,
}

fn check(body: &Body, throw: usize) -> Option<Check> {
    let constructor = body.member(throw - 1)?;
    let catches_it = |handler: &Handler| {
        let class = handler
            .catch_type
            .and_then(|it| body.class.pool.class_name(it).ok());
        class.is_some_and(|it| COMPLAINTS.contains(&it))
    };
    if body.opcode(throw) != Athrow
        || constructor.name != "<init>"
        || !COMPLAINTS.contains(&constructor.class)
        || body.handlers_of(throw).any(catches_it)
    {
        return None;
    }
    let start = (0..throw).rfind(|&at| body.stacks[at].is_empty())?;
    if body.opcode(start) != New || body.opcode(start + 1) != Dup {
        return None;
    }
    let steps = &body.draft.steps;
    let next = match (0..start).rfind(|&at| !is_straight(&steps[at])) {
        Some(guard) => Some(steps[guard].targets().next().filter(|&it| it > throw)?),
        None if body.method().descriptor.ends_with('V') && constructor.descriptor != "()V" => None,
        None => return None,
    };
    Some(Check { start, throw, next })
}
