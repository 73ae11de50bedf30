//! Edits of a few whole statements: a loop, a lock, a handler or a branch around them, a second copy, or none.

use jitfuzz_classfile::Opcode::*;
use jitfuzz_classfile::steps::{load, store};
use jitfuzz_classfile::{Kind, Step};

use super::Site;
use crate::number::{Num, Number};
use crate::variant::body::increment;
use crate::variant::patch::Patch;

const CAUGHT: [&str; 3] = [
    "java/lang/RuntimeException",
    "java/lang/ArithmeticException",
    "java/lang/ArrayIndexOutOfBoundsException",
];

/// Replaces the statements at the site with what `wrapper` makes of a copy of them.
fn wrap(
    site: &mut Site<'_, '_>,
    wrapper: impl FnOnce(&mut Site<'_, '_>, Patch) -> Option<Patch>,
) -> Option<()> {
    let region = site.body.region(site.at, &mut site.random)?;
    let statements = Patch::copy_of(&site.body.draft, region.clone());
    let code = wrapper(site, statements)?;
    site.body.replace(region, code);
    Some(())
}

/// A constant that is hidden half of the time.
fn trip_count(site: &mut Site<'_, '_>, trips: i32) -> Option<Step> {
    match site.random.one_in(2) {
        true => site.opaque(Number::int(trips)),
        false => Some(site.body.int(trips)),
    }
}

/// A `do` loop, so that what its statements assign is still assigned after it.
fn in_loop(site: &mut Site<'_, '_>, trips: i32) -> Option<()> {
    wrap(site, |site, statements| {
        let bound = trip_count(site, trips)?;
        let mut code;
        if site.random.one_in(4) {
            let counter = site.body.new_locals(2);
            code = Patch::of([Lconst0.into(), store(counter, Kind::Long)]);
            let header = code.append(statements).start;
            code.step(load(counter, Kind::Long))
                .steps([Lconst1, Ladd, Dup2])
                .steps([store(counter, Kind::Long), bound])
                .steps([I2l, Lcmp])
                .jump(Iflt, header);
        } else {
            let counter = site.body.new_locals(1);
            code = Patch::of([Iconst0.into(), store(counter, Kind::Int)]);
            let header = code.append(statements).start;
            code.steps([increment(counter, 1), load(counter, Kind::Int), bound])
                .jump(IfIcmplt, header);
        }
        Some(code)
    })
}

pub(super) fn in_one_trip(site: &mut Site<'_, '_>) -> Option<()> {
    in_loop(site, 1)
}

pub(super) fn in_trips(site: &mut Site<'_, '_>) -> Option<()> {
    let trips = site.random.pick(&[2, 2, 3, 4, 5, 8, 17]);
    in_loop(site, trips)
}

/// The lock is a new object, which a compiler can remove, or the class.
pub(super) fn in_lock(site: &mut Site<'_, '_>) -> Option<()> {
    wrap(site, |site, statements| {
        let body = &mut *site.body;
        let mut code = if site.random.one_in(2) {
            let constructor = body.call(Invokespecial, "java/lang/Object", "<init>", "()V");
            Patch::of([
                body.on_class(New, "java/lang/Object"),
                Dup.into(),
                constructor,
            ])
        } else {
            let name = body.class.name.clone();
            Patch::of([body.on_class(Ldc, &name)])
        };
        let [lock, thrown] = [(); 2].map(|()| body.new_locals(1));
        let unlock = [load(lock, Kind::Ref), Monitorexit.into()];
        code.step(Dup)
            .step(store(lock, Kind::Ref))
            .step(Monitorenter);
        let start = code.append(statements).start;
        code.steps(unlock.clone());
        let locked = start..code.here();
        let done = code.jump_ahead(Goto);
        code.catch(locked, None)
            .step(store(thrown, Kind::Ref))
            .steps(unlock)
            .steps([load(thrown, Kind::Ref), Athrow.into()])
            .land(done);
        Some(code)
    })
}

fn in_handler(site: &mut Site<'_, '_>, handler: Step) -> Option<()> {
    wrap(site, |site, statements| {
        let class = site.body.class.pool.add_class(site.random.pick(&CAUGHT));
        let mut code = Patch::default();
        let covered = code.append(statements);
        let done = code.jump_ahead(Goto);
        code.catch(covered, Some(class)).step(handler).land(done);
        Some(code)
    })
}

pub(super) fn in_rethrow(site: &mut Site<'_, '_>) -> Option<()> {
    in_handler(site, Athrow.into())
}

pub(super) fn in_catch(site: &mut Site<'_, '_>) -> Option<()> {
    in_handler(site, Pop.into())
}

/// The condition is a flag that never changes, or a test of a variable.
pub(super) fn in_branch(site: &mut Site<'_, '_>) -> Option<()> {
    wrap(site, |site, statements| {
        let mut code = Patch::default();
        let skip = if site.random.one_in(3) {
            code.step(site.opaque(Number::int(1))?).jump_ahead(Ifeq)
        } else {
            let bound = site.random.pick(&[0, 1, 3, 7, 50, 100, -1]);
            code.steps(site.variable(Num::Int))
                .step(site.body.int(bound));
            if site.random.one_in(3) {
                code.step(Iand).jump_ahead(Ifeq)
            } else {
                code.jump_ahead(site.random.pick(&[IfIcmpeq, IfIcmplt, IfIcmpgt]))
            }
        };
        code.append(statements);
        code.land(skip);
        Some(code)
    })
}

pub(super) fn repeat(site: &mut Site<'_, '_>) -> Option<()> {
    let region = site.body.region(site.at, &mut site.random)?;
    let mut code = Patch::default();
    for _ in 0..site.random.pick(&[2, 2, 2, 3, 4]) {
        code.append(Patch::copy_of(&site.body.draft, region.clone()));
    }
    site.body.replace(region, code);
    Some(())
}

/// A loop whose counter stands still would not end, so no increment goes.
pub(super) fn delete(site: &mut Site<'_, '_>) -> Option<()> {
    let region = site.body.region(site.at, &mut site.random)?;
    if site.body.loops.iter().any(|it| it.last == region.end) {
        return None;
    }
    site.body.replace(region, Patch::of([Nop]));
    Some(())
}
