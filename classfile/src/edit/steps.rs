//! Small pieces of code that edits are made of.

use super::{Draft, Step};
use crate::{Format, Kind, Opcode, Operand};

/// The local that an instruction pushes.
pub fn loaded(step: &Step) -> Option<(u16, Kind)> {
    let Operand::Local(local) = step.operand else {
        return None;
    };
    Some((local, step.opcode.effect()?.1?))
}

/// The local that an instruction pops into.
pub fn stored(step: &Step) -> Option<(u16, Kind)> {
    let Operand::Local(local) = step.operand else {
        return None;
    };
    Some((local, *step.opcode.effect()?.0.first()?))
}

/// The opcode of this format that pops and pushes so.
fn with_effect(format: Format, popped: &[Kind], pushed: Option<Kind>) -> Option<Opcode> {
    Opcode::ALL
        .into_iter()
        .find(|it| it.format() == format && it.effect() == Some((popped, pushed)))
}

fn on_local(local: u16, popped: &[Kind], pushed: Option<Kind>) -> Step {
    let implicit = u8::try_from(local)
        .ok()
        .and_then(|local| with_effect(Format::ImplicitLocal(local), popped, pushed));
    let opcode = implicit.or_else(|| with_effect(Format::Local, popped, pushed));
    Step::new(
        opcode.expect("every kind has a load and a store"),
        Operand::Local(local),
    )
}

/// Pushes a local, in the shortest form.
pub fn load(local: u16, kind: Kind) -> Step {
    on_local(local, &[], Some(kind))
}

/// Pops into a local, in the shortest form.
pub fn store(local: u16, kind: Kind) -> Step {
    on_local(local, &[kind], None)
}

/// Gives every local a new index.
pub fn move_locals(draft: &mut Draft, new: impl Fn(u16) -> u16) {
    for step in &mut draft.steps {
        let moved = loaded(step).map(|(local, kind)| load(new(local), kind));
        match (
            moved.or_else(|| stored(step).map(|(local, kind)| store(new(local), kind))),
            &mut step.operand,
        ) {
            (Some(moved), _) if step.wide => step.operand = moved.operand,
            (Some(moved), _) => {
                *step = Step {
                    line: step.line,
                    ..moved
                }
            }
            (None, Operand::Local(local) | Operand::Iinc { local, .. }) => *local = new(*local),
            (None, _) => {}
        }
    }
}

/// The constants 0 and 1 of a kind. For a reference both are null.
pub fn units(kind: Kind) -> [Step; 2] {
    use Opcode::*;
    let opcodes = match kind {
        Kind::Int => [Iconst0, Iconst1],
        Kind::Long => [Lconst0, Lconst1],
        Kind::Float => [Fconst0, Fconst1],
        Kind::Double => [Dconst0, Dconst1],
        Kind::Ref => [AconstNull; 2],
    };
    opcodes.map(Step::from)
}

/// The constant 0 of a kind, or null.
pub fn zero(kind: Kind) -> Step {
    let [zero, _] = units(kind);
    zero
}

/// Discards values, given bottom first.
pub fn pops(kinds: &[Kind]) -> impl Iterator<Item = Step> {
    kinds.iter().rev().map(|kind| {
        if kind.slots() == 2 {
            Opcode::Pop2
        } else {
            Opcode::Pop
        }
        .into()
    })
}

/// What turns a value of one kind into one of another, if anything does.
pub fn conversion(from: Kind, to: Kind) -> Option<Vec<Step>> {
    match (from, to) {
        _ if from == to => Some(Vec::new()),
        (Kind::Ref, _) | (_, Kind::Ref) => None,
        _ => with_effect(Format::None, &[from], Some(to)).map(|opcode| vec![opcode.into()]),
    }
}
