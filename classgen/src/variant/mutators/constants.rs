//! Edits of a constant: its value, and when a compiler learns it.

use jitfuzz_classfile::Opcode::*;
use jitfuzz_classfile::steps::{load, store};
use jitfuzz_classfile::{Kind, MemberRef};

use super::Site;
use crate::number::{Num, Number};
use crate::variant::body::{constant_of, member_of};
use crate::variant::classes::Classes;
use crate::variant::flow::is_straight;
use crate::variant::patch::Patch;

/// A neighbour, or else an edge value. An edge value is seldom a length, an index or a bound that leaves code to run.
pub(super) fn change(site: &mut Site<'_, '_>) -> Option<()> {
    let old = site.body.constant(site.at)?;
    let user = site.body.opcode(site.at + 1);
    let is_operand = (Iadd..=Lxor).contains(&user) || (Iastore..=Sastore).contains(&user);
    let is_free = site.random.one_in(if is_operand { 2 } else { 6 });
    let new = if is_free || !old.num.is_integral() {
        site.edge(old.num)
    } else {
        let value = old.bits();
        let step = site.random.pick(&[1, -1, 1, -1, 2, -2, 3, 7, -8, 16]);
        let near = value.wrapping_add(step);
        let others = [
            near,
            near,
            near,
            value / 2,
            value.wrapping_mul(2),
            value.wrapping_neg(),
        ];
        Number::whole(old.num, site.random.pick(&others))
    };
    if new == old {
        return None;
    }
    let push = site.body.number(new);
    site.replace(Patch::of([push]))
}

pub(super) fn hide(site: &mut Site<'_, '_>) -> Option<()> {
    let read = site.opaque(site.body.constant(site.at)?)?;
    site.replace(Patch::of([read]))
}

/// Adds a zero that folds only once loops have been optimized: `int n = 2; while (n < 4) n *= 2;`, and then `n - 4`.
pub(super) fn delay(site: &mut Site<'_, '_>) -> Option<()> {
    let value = site
        .body
        .constant(site.at)
        .filter(|it| it.num.is_integral())?;
    let number = site.body.new_locals(1);
    let read = load(number, Kind::Int);
    let write = store(number, Kind::Int);
    let mut code = Patch::of([Iconst2.into(), write.clone()]);
    let header = code.here();
    code.step(read.clone()).step(Iconst4);
    let exit = code.jump_ahead(IfIcmpge);
    code.step(read.clone()).steps([Iconst2, Imul]).step(write);
    code.jump(Goto, header).land(exit);
    code.step(read).steps([Iconst4, Isub]);
    code.steps(Num::Int.conversion_to(value.num));
    code.step(site.step().clone()).step(value.num.op(Iadd));
    site.replace(code)
}

/// A static field that only its class's initializer sets, to a constant, becomes that constant.
pub(super) fn reveal(site: &mut Site<'_, '_>) -> Option<()> {
    let field = site.body.member(site.at)?;
    if site.step().opcode != Getstatic || site.body.method().name == "<clinit>" {
        return None;
    }
    let push = site.body.number(only_value(site.program, field)?);
    site.replace(Patch::of([push]))
}

fn only_value(program: &Classes<'_>, field: MemberRef<'_>) -> Option<Number> {
    let mut value = None;
    for at in program.methods() {
        let class = &program.own[at.class];
        let steps = program.draft(at)?.steps;
        for (position, step) in steps.iter().enumerate() {
            if step.opcode != Putstatic || member_of(class, step)?.name != field.name {
                continue;
            }
            let is_first_value = value.is_none()
                && class.name == field.class
                && class.methods[at.method].name == "<clinit>"
                && steps[..position].iter().all(is_straight);
            if !is_first_value {
                return None;
            }
            value = Some(constant_of(class, steps[..position].last()?)?);
        }
    }
    value
}
