//! Shows the hash what a test computes, from outside the methods that compute it.
//!
//! A call in such a method would keep its loops from being vectorized, and its objects from being removed. So values
//! are seen in the code that drives and checks: the operands of each check, and the results and arrays of each call
//! that starts a piece of the test.

use jitfuzz_classfile::Opcode::*;
use jitfuzz_classfile::steps::{load, store, zero};
use jitfuzz_classfile::{ClassFile, Draft, FieldType, Kind, MethodDescriptor, Step};

use crate::variant::body::{Body, dup, is_call, member_of};
use crate::variant::classes::Classes;
use crate::variant::flow::{is_conditional, is_straight, loops};
use crate::variant::patch::Patch;
use crate::variant::runtime::{self, MAIN_CLASS};

/// So many objects are kept until the end. Further places share their fields.
const MOST_KEPT: usize = 48;

fn is_report(class: &ClassFile, step: &Step) -> bool {
    member_of(class, step).is_some_and(|it| it.class == MAIN_CLASS && it.name == "see")
}

/// Whether a method prints, checks or observes.
pub(in crate::variant) fn reports(class: &ClassFile, draft: &Draft) -> bool {
    draft.steps.iter().any(|step| is_report(class, step))
}

/// `kept` counts the places that keep an object. `None` if there is nothing to see.
pub(super) fn observe(program: &Classes<'_>, body: &mut Body, kept: &mut usize) -> Option<()> {
    let drives = body.method().name == "main" || reports(&body.class, &body.draft);
    let guards: Vec<_> = (1..body.len()).filter(|&at| is_guard(body, at)).collect();
    let mut is_changed = false;
    for at in (0..body.len()).rev() {
        let observed = if guards.contains(&at) {
            see_condition(body, at)
        } else if guards.contains(&(at + 1)) && (Lcmp..=Dcmpg).contains(&body.opcode(at)) {
            see_operands(body, at)
        } else if starts_a_piece(program, body, at, drives) {
            see_call(body, at, kept)
        } else {
            None
        };
        is_changed |= observed.is_some();
    }
    is_changed.then_some(())
}

/// Whether it is a branch around a report.
fn is_guard(body: &Body, at: usize) -> bool {
    let steps = &body.draft.steps;
    let mut guarded = steps[at + 1..].iter().take_while(|it| is_straight(it));
    is_conditional(&steps[at])
        && body
            .loops
            .iter()
            .all(|it| it.exit(&body.draft).is_none_or(|(test, _)| test != at))
        && guarded.any(|step| is_report(&body.class, step))
}

fn see_condition(body: &mut Body, at: usize) -> Option<()> {
    match body.opcode(at).effect()?.0 {
        [Kind::Int, Kind::Int] => see_operands(body, at),
        [Kind::Int] => {
            let code = Patch::of([Dup.into(), runtime::see(&mut body.class, Kind::Int)]);
            body.insert(at, code);
            Some(())
        }
        _ => None,
    }
}

/// Sees the two numbers that an instruction compares.
fn see_operands(body: &mut Body, at: usize) -> Option<()> {
    let kind = *body.stacks[at].last()?;
    let second = body.new_locals(kind.slots());
    let see = [dup(kind).into(), runtime::see(&mut body.class, kind)];
    let mut code = Patch::of([store(second, kind)]);
    code.steps(see.clone()).step(load(second, kind)).steps(see);
    body.insert(at, code);
    Some(())
}

/// Whether it is a call of the test's own code that is made by a driver, discards its result, or runs a loop.
fn starts_a_piece(program: &Classes<'_>, body: &Body, at: usize, drives: bool) -> bool {
    let call = body.member(at).filter(|_| is_call(&body.draft.steps[at]));
    let Some(callee) = call
        .filter(|it| it.name != "<init>")
        .and_then(|it| program.callee(it))
    else {
        return false;
    };
    drives
        || matches!(body.opcode(at + 1), Pop | Pop2)
        || program
            .draft(callee)
            .is_some_and(|it| !loops(&it).is_empty())
}

/// Keeps the arrays that a call is given, and sees its result. Where the call is a statement of its own and has no
/// handler, it also sees an exception and goes on.
fn see_call(body: &mut Body, at: usize, kept: &mut usize) -> Option<()> {
    let descriptor = MethodDescriptor::parse(body.member(at)?.descriptor).ok()?;
    let is_main = body.method().name == "main";
    let is_kept = |it: &FieldType| match it {
        FieldType::Array(_) => true,
        FieldType::Object(_) => is_main,
        FieldType::Primitive(_) => false,
    };
    let mut wanted: Vec<_> = descriptor.params.iter().map(is_kept).collect();
    if body.opcode(at) != Invokestatic {
        wanted.insert(0, is_main);
    }
    let stack = body.stacks[at].clone();
    let (below, arguments) = stack.split_at(stack.len() - wanted.len());
    let mut keep = |body: &mut Body| {
        *kept += 1;
        [
            Dup.into(),
            runtime::keep(&mut body.class, *kept % MOST_KEPT),
        ]
    };

    let mut code = Patch::default();
    if wanted.contains(&true) {
        let spills: Vec<_> = (arguments.iter())
            .map(|&kind| (body.new_locals(kind.slots()), kind))
            .collect();
        code.steps(spills.iter().rev().map(|&(local, kind)| store(local, kind)));
        for (&(local, kind), &is_wanted) in spills.iter().zip(&wanted) {
            code.step(load(local, kind));
            if is_wanted {
                code.steps(keep(body));
            }
        }
    }
    let call = code.here();
    code.step(body.draft.steps[at].clone());
    let result = descriptor.result.map(|it| it.kind());
    match result {
        Some(Kind::Ref) => code.steps(keep(body)),
        Some(kind) => code.steps([dup(kind).into(), runtime::see(&mut body.class, kind)]),
        None => &mut code,
    };
    let may_go_on = is_main || body.is_in_loop(at);
    if may_go_on && below.is_empty() && body.handlers_of(at).next().is_none() {
        let done = code.jump_ahead(Goto);
        let class = body.class.pool.add_class("java/lang/RuntimeException");
        code.catch(call..call + 1, Some(class))
            .step(runtime::call(
                &mut body.class,
                "thrown",
                "(Ljava/lang/Throwable;)V",
            ))
            .steps(result.map(zero))
            .land(done);
    }
    body.replace(at..at + 1, code);
    Some(())
}
