//! Simplifies expressions, locals and constants.

use std::cmp::Reverse;

use jitfuzz_classfile::steps::{conversion, loaded, stored, units};
use jitfuzz_classfile::{Constant, Kind, Opcode, Operand, Step};

use super::body::{Body, Edit};

/// How many parts of an expression, and how many other values of its method, are tried in its place.
const PARTS: usize = 6;
const VALUES: usize = 12;

/// A constant for the expression that ends here, or one of its parts.
pub(super) fn simplify_expression(body: &Body, at: usize) -> Vec<Edit> {
    let Some((whole, kind)) = body.expression(at) else {
        return Vec::new();
    };
    let mut parts: Vec<_> = (whole.start..at)
        .filter_map(|last| body.expression(last))
        .collect();
    parts.sort_by_key(|(part, _)| Reverse(part.len()));
    let converted = parts.into_iter().filter_map(|(part, own)| {
        Some([&body.draft.steps[part], &conversion(own, kind)?].concat())
    });
    let constants = units(kind).map(|unit| vec![unit]);
    constants
        .into_iter()
        .chain(converted.take(PARTS))
        .map(|steps| vec![(whole.clone(), steps)])
        .collect()
}

/// For the expression that ends here, a local or a constant that the method has elsewhere.
pub(super) fn reuse_value(body: &Body, at: usize) -> Vec<Edit> {
    let Some((whole, kind)) = body.expression(at).filter(|(whole, _)| whole.len() > 1) else {
        return Vec::new();
    };
    let mut values: Vec<Step> = Vec::new();
    for (position, step) in body.draft.steps.iter().enumerate() {
        let value = Step::new(step.opcode, step.operand.clone());
        if body.expression(position) == Some((position..position + 1, kind))
            && !values.contains(&value)
        {
            values.push(value);
        }
    }
    values
        .into_iter()
        .take(VALUES)
        .map(|value| vec![(whole.clone(), vec![value])])
        .collect()
}

/// Removes a store, and computes its value where the local is read instead.
pub(super) fn forward_store(body: &Body, at: usize) -> Vec<Edit> {
    let steps = &body.draft.steps;
    let Some((local, _)) = stored(&steps[at]) else {
        return Vec::new();
    };
    let Some((value, _)) = at.checked_sub(1).and_then(|last| body.expression(last)) else {
        return Vec::new();
    };
    let touches = |access: Option<(u16, Kind)>| access.is_some_and(|(other, _)| other == local);
    let until_overwritten =
        (at + 1..steps.len()).take_while(|&later| !touches(stored(&steps[later])));
    let reads = until_overwritten.filter(|&later| touches(loaded(&steps[later])));
    let copies = reads.map(|read| (read..read + 1, steps[value.clone()].to_vec()));
    vec![
        [(value.start..at + 1, Vec::new())]
            .into_iter()
            .chain(copies)
            .collect(),
    ]
}

/// A smaller `int`, which is often a shorter loop or array, and the narrow form of a wide instruction.
pub(super) fn shrink_constant(body: &Body, at: usize) -> Vec<Edit> {
    let step = &body.draft.steps[at];
    let value = int_value(body, step);
    let smaller = value
        .into_iter()
        .flat_map(|value| [-1, 2, value / 256, value / 2])
        .filter_map(int);
    let narrow = step
        .wide
        .then(|| Step::new(step.opcode, step.operand.clone()));
    smaller
        .chain(narrow)
        .map(|step| vec![(at..at + 1, vec![step])])
        .collect()
}

/// The `int` that an instruction pushes from its operand or its constant.
pub(super) fn int_value(body: &Body, step: &Step) -> Option<i32> {
    match (step.opcode, &step.operand) {
        (_, &Operand::Int(value)) => Some(value),
        (Opcode::Ldc | Opcode::LdcW, &Operand::Pool(index)) => match *body.class.pool.get(index) {
            Constant::Integer(value) => Some(value),
            _ => None,
        },
        _ => None,
    }
}

/// Pushes an `int` that needs no constant in the pool.
pub(super) fn int(value: i32) -> Option<Step> {
    Some(match value {
        -1..=5 => Opcode::from_byte((Opcode::Iconst0 as i32 + value) as u8)?.into(),
        -128..=127 => Step::new(Opcode::Bipush, Operand::Int(value)),
        _ => Step::new(
            Opcode::Sipush,
            Operand::Int(i16::try_from(value).ok()?.into()),
        ),
    })
}
