//! Changes static methods together with their callers: a parameter less, or the method inlined.

use std::sync::Arc;

use jitfuzz_classfile::steps::{move_locals, store};
use jitfuzz_classfile::{Bci, Handler, Kind, MemberRef, Opcode, Operand, Step};

use super::Search;
use super::body::{Body, MethodAt, with_draft};
use crate::model::{Error, Testcase};

/// Each method that calls a static one, with the positions of its calls.
fn callers(search: &Search<'_>, callee: &Body) -> Vec<(Body, Vec<usize>)> {
    let method = &callee.class.methods[callee.at.method];
    let calls = |body: &Body| {
        let is_call = |step: &Step| match (step.opcode, &step.operand) {
            (Opcode::Invokestatic, &Operand::Pool(index)) => {
                body.class.pool.member(index).is_ok_and(|it| {
                    (it.class, it.name, it.descriptor)
                        == (&callee.class.name, &method.name, &method.descriptor)
                })
            }
            _ => false,
        };
        (0..body.len())
            .filter(|&at| is_call(&body.draft.steps[at]))
            .collect::<Vec<_>>()
    };
    let bodies = search
        .methods()
        .into_iter()
        .filter_map(|at| Body::of(search.best, at));
    bodies
        .map(|body| (calls(&body), body))
        .filter(|(calls, _)| !calls.is_empty())
        .map(|(at, body)| (body, at))
        .collect()
}

fn static_body(search: &Search<'_>, at: MethodAt) -> Option<Body> {
    let class = &search.best.classes[at.class];
    let method = class
        .methods
        .get(at.method)
        .filter(|it| it.is_static() && !search.best.is_main(class, it))?;
    Body::of(search.best, at).filter(|_| method.name != "<clinit>")
}

fn slots(kinds: &[Kind]) -> u16 {
    kinds.iter().map(|kind| kind.slots()).sum()
}

fn parameters(body: &Body) -> Vec<Kind> {
    body.descriptor
        .params
        .iter()
        .map(|param| param.kind())
        .collect()
}

pub(super) fn drop_parameters(search: &mut Search<'_>) -> Result<(), Error> {
    for at in search.methods() {
        for parameter in
            (0..static_body(search, at).map_or(0, |body| body.descriptor.params.len())).rev()
        {
            search.attempt(
                static_body(search, at)
                    .and_then(|body| without_parameter(search, &body, parameter)),
            )?;
        }
    }
    Ok(())
}

fn without_parameter(search: &Search<'_>, callee: &Body, parameter: usize) -> Option<Testcase> {
    let kinds = parameters(callee);
    let (first, width) = (slots(&kinds[..parameter]), kinds[parameter].slots());
    // Its slots go behind all others, in case the method uses them for something else.
    let last = callee.max_locals - width;
    let new = |local: u16| match local.checked_sub(first) {
        None => local,
        Some(offset) if offset < width => last + offset,
        Some(_) => local - width,
    };
    let mut descriptor = callee.descriptor.clone();
    descriptor.params.remove(parameter);
    let (descriptor, name) = (
        descriptor.to_string(),
        &callee.class.methods[callee.at.method].name,
    );
    if callee.class.method(name, &descriptor).is_some() {
        return None;
    }
    let mut testcase = search.best.clone();
    Arc::make_mut(&mut testcase.classes[callee.at.class]).methods[callee.at.method].descriptor =
        descriptor.clone();
    let mut own = callee.draft.clone();
    for (caller, calls) in callers(search, callee) {
        let mut draft = caller.draft.clone();
        let mut arguments = Vec::new();
        for at in calls {
            let Operand::Pool(index) = &mut draft.steps[at].operand else {
                return None;
            };
            let call = MemberRef {
                descriptor: &descriptor,
                ..caller.class.pool.member(*index).ok()?
            };
            *index = Arc::make_mut(&mut testcase.classes[caller.at.class])
                .pool
                .add_member(call);
            let mut argument = at..at;
            for _ in parameter..kinds.len() {
                argument = caller.expression(argument.start.checked_sub(1)?)?.0;
            }
            arguments.push(argument);
        }
        arguments.sort_by_key(|argument| argument.start);
        if !arguments.is_sorted_by(|a, b| a.end <= b.start) {
            return None;
        }
        arguments
            .into_iter()
            .rev()
            .for_each(|argument| draft.splice(argument, []));
        if caller.at == callee.at {
            own = draft
        } else {
            testcase = with_draft(testcase, caller.at, draft)?
        }
    }
    move_locals(&mut own, new);
    with_draft(testcase, callee.at, own)
}

/// Inlines each method that has one call, in its own class. Nothing moves into `main`, which only drives the test.
pub(super) fn inline(search: &mut Search<'_>) -> Result<(), Error> {
    for at in search.methods() {
        search.attempt(static_body(search, at).and_then(|callee| inlined(search, callee)))?;
    }
    Ok(())
}

fn inlined(search: &Search<'_>, callee: Body) -> Option<Testcase> {
    let [(caller, calls)] = &callers(search, &callee)[..] else {
        return None;
    };
    let is_main = search
        .best
        .is_main(&caller.class, &caller.class.methods[caller.at.method]);
    let (&[call], false) = (
        &calls[..],
        is_main || caller.at.class != callee.at.class || caller.at == callee.at,
    ) else {
        return None;
    };
    let (kinds, base) = (parameters(&callee), caller.max_locals);
    base.checked_add(callee.max_locals)?;
    let mut steps: Vec<_> = (0..kinds.len())
        .rev()
        .map(|it| store(base + slots(&kinds[..it]), kinds[it]))
        .collect();
    let entry = call + steps.len();
    let (place, exit) = (
        |bci: Bci| Bci((entry + bci.index()) as u16),
        Bci(callee.len() as u16),
    );
    let mut inner = callee.draft;
    move_locals(&mut inner, |local| base + local);
    for mut step in inner.steps {
        if step.opcode.is_return() {
            step = Step::new(Opcode::Goto, Operand::Target(exit));
        }
        step.retarget(place);
        steps.push(step);
    }

    // Room is made first, since the callee's jumps are positions in the result.
    let mut draft = caller.draft.clone();
    draft.splice(call..call + 1, vec![Opcode::Nop.into(); steps.len()]);
    draft.steps.splice(call..call + steps.len(), steps);
    let moved = |it: &Handler| Handler {
        start: place(it.start),
        end: place(it.end),
        target: place(it.target),
        ..*it
    };
    draft
        .handlers
        .splice(0..0, inner.handlers.iter().map(moved));
    let mut testcase = with_draft(search.best.clone(), caller.at, draft)?;
    Arc::make_mut(&mut testcase.classes[callee.at.class])
        .methods
        .remove(callee.at.method);
    Some(testcase)
}
