//! Edits of where a counted loop starts and ends, and of its steps. They mostly shorten it, so that its indexes stay in range.

use jitfuzz_classfile::Opcode::*;
use jitfuzz_classfile::Operand;
use jitfuzz_classfile::steps::stored;

use super::Site;
use crate::number::{Num, Number};
use crate::variant::body::{increment, num_of};
use crate::variant::patch::Patch;

pub(super) fn bound(site: &mut Site<'_, '_>) -> Option<()> {
    let draft = &site.body.draft;
    let mut exits = site.body.loops.iter().filter_map(|it| it.exit(draft));
    let opcode = site.step().opcode;
    // A loop over longs compares, and then branches on the result.
    let test = site.at + usize::from(opcode == Lcmp);
    if !exits.any(|(at, _)| at == test)
        || opcode != Lcmp && !(IfIcmpeq..=IfIcmple).contains(&opcode)
    {
        return None;
    }
    let num = site.top()?;
    let (value, operator) = site.random.pick(&[
        (1, Isub),
        (1, Isub),
        (3, Isub),
        (1, Iadd),
        (2, Idiv),
        (16, Idiv),
        (-8, Iand),
        (63, Iand),
        (3, Iand),
    ]);
    let value = site.body.number(Number::whole(num, value));
    site.insert(Patch::of([value, num.op(operator).into()]))
}

pub(super) fn start(site: &mut Site<'_, '_>) -> Option<()> {
    let (_, kind) = stored(site.step())?;
    let num = num_of(kind).filter(|it| it.is_integral())?;
    site.body.loops.iter().find(|it| it.header == site.at + 1)?;
    let mut code = Patch::default();
    if site.random.one_in(3) {
        code.steps(site.variable(Num::Int))
            .steps([site.body.int(7), Iand.into()])
            .steps(Num::Int.conversion_to(num));
    } else {
        let offset = Number::whole(num, site.random.pick(&[1, 1, 2, 3, 5, 8, -1]));
        code.step(site.body.number(offset));
    }
    code.step(num.op(Iadd));
    site.insert(code)
}

pub(super) fn stride(site: &mut Site<'_, '_>) -> Option<()> {
    let Operand::Iinc { local, delta } = site.step().operand else {
        return None;
    };
    if !site.body.is_in_loop(site.at) {
        return None;
    }
    let new = match delta.unsigned_abs() > 1 && site.random.one_in(2) {
        true => delta.signum(),
        false => delta.checked_mul(site.random.pick(&[2, 2, 3, 3, 4, 5, 8, 16, 100]))?,
    };
    site.replace(Patch::of([increment(local, new)]))
}
