//! Cuts long loops short. A test warms its methods up for a JVM's usual thresholds, and the modes have far lower ones.

use jitfuzz_classfile::Opcode::Iflt;
use jitfuzz_classfile::steps::{load, store};
use jitfuzz_classfile::{Bci, Kind};

use crate::variant::body::{Body, increment, is_call};
use crate::variant::classes::Classes;
use crate::variant::flow::{Loop, loops};
use crate::variant::patch::Patch;

/// The most trips of each sort of loop, from each entry into it.
struct Trips {
    /// One that calls the test's own code, and is in `main` or has a large constant for its bound.
    warm_up: Option<i32>,
    /// Any other that calls the test's own code.
    calling: Option<i32>,
    /// One that only has loops in it.
    outer: Option<i32>,
    inner: Option<i32>,
}

/// The mildest first. The inner loops go last, since a second exit changes how they are compiled.
#[rustfmt::skip]
const LEVELS: [Trips; SHORTENINGS] = [
    Trips { warm_up: None, calling: None, outer: None, inner: None },
    Trips { warm_up: Some(100), calling: None, outer: None, inner: None },
    Trips { warm_up: Some(30), calling: Some(100), outer: None, inner: None },
    Trips { warm_up: Some(25), calling: Some(25), outer: Some(12), inner: None },
    Trips { warm_up: Some(4), calling: Some(12), outer: Some(12), inner: None },
    Trips { warm_up: Some(25), calling: Some(8), outer: Some(5), inner: Some(200) },
    Trips { warm_up: Some(4), calling: Some(4), outer: Some(3), inner: Some(40) },
];

/// How many levels of shortening there are.
pub const SHORTENINGS: usize = 7;

/// A constant bound from this one up is that of a warm-up.
const LARGE_BOUND: i64 = 2000;

pub(in crate::variant) fn shorten(program: &mut Classes<'_>, level: usize) {
    if level == 0 {
        return;
    }
    for at in program.methods() {
        if program.draft(at).is_none_or(|it| loops(&it).is_empty()) {
            continue;
        }
        program.change(at, |program, body| {
            let limits = body.loops.iter().rev().filter_map(|&it| {
                Some((it.header, most_trips(program, body, it, &LEVELS[level])?))
            });
            let limits: Vec<_> = limits.collect();
            let cut = limits
                .into_iter()
                .filter_map(|(header, trips)| limit(body, header, trips));
            (cut.count() > 0).then_some(())
        });
    }
}

fn most_trips(program: &Classes<'_>, body: &Body, it: Loop, trips: &Trips) -> Option<i32> {
    let calls = (it.header..it.last).any(|at| {
        let call = body.member(at).filter(|_| is_call(&body.draft.steps[at]));
        call.is_some_and(|call| program.position(call.class).is_some())
    });
    let (test, _) = it.exit(&body.draft)?;
    let constants = (test.saturating_sub(2)..test).filter_map(|at| body.constant(at));
    let bound = constants
        .filter(|it| it.num.is_integral())
        .map(|it| it.bits())
        .max();
    if calls && (body.method().name == "main" || bound >= Some(LARGE_BOUND)) {
        trips.warm_up
    } else if calls {
        trips.calling
    } else if body
        .loops
        .iter()
        .any(|inner| *inner != it && it.contains(inner.header))
    {
        trips.outer
    } else {
        trips.inner
    }
}

/// Gives the loop at a header a counter of its own, and an exit when that runs out.
fn limit(body: &mut Body, header: usize, trips: i32) -> Option<()> {
    let it = loops(&body.draft)
        .into_iter()
        .find(|it| it.header == header)?;
    let (_, exit) = it.exit(&body.draft)?;
    let counter = body.new_locals(1);
    let mut code = Patch::of([body.int(trips), store(counter, Kind::Int)]);
    let each_trip = header + code.here();
    code.steps([increment(counter, -1), load(counter, Kind::Int)])
        .leave(Iflt, exit);
    let last = it.last + code.here();
    body.insert(header, code);
    for step in &mut body.draft.steps[header..=last] {
        step.retarget(|target| match target.index() == header {
            true => Bci(each_trip as u16),
            false => target,
        });
    }
    Some(())
}
