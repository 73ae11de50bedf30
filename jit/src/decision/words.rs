//! The vocabulary of decisions: names for the parts of the IR, and classes for numbers.

use crate::ir::{Binary, Cell, Condition, Graph, Loop, Op, Type, Unary, ValueId, Work, eval};
use crate::linker::Storage;

/// The word if something holds, or else none.
pub fn flag(holds: bool, word: &'static str) -> &'static str {
    if holds { word } else { "" }
}

pub fn count(count: usize) -> &'static str {
    match count {
        0 => "0",
        1 => "1",
        2 => "2",
        3 => "3",
        4..8 => "4-7",
        8..16 => "8-15",
        _ => "16+",
    }
}

pub fn ty(ty: Type) -> &'static str {
    match ty {
        Type::Int => "int",
        Type::Long => "long",
        Type::Float => "float",
        Type::Double => "double",
        Type::Ref => "ref",
        Type::Vector => "vector",
        Type::Memory => "memory",
        Type::Void => "void",
    }
}

pub fn storage(storage: Storage) -> &'static str {
    match storage {
        Storage::Boolean => "boolean",
        Storage::Byte => "byte",
        Storage::Char => "char",
        Storage::Short => "short",
        Storage::Int => "int",
        Storage::Long => "long",
        Storage::Float => "float",
        Storage::Double => "double",
        Storage::Ref => "ref",
    }
}

pub fn condition(condition: Condition) -> &'static str {
    match condition {
        Condition::Eq => "eq",
        Condition::Ne => "ne",
        Condition::Lt => "lt",
        Condition::Le => "le",
        Condition::Gt => "gt",
        Condition::Ge => "ge",
        Condition::Below => "below",
        Condition::BelowEq => "below-eq",
        Condition::Above => "above",
        Condition::AboveEq => "above-eq",
    }
}

pub fn binary(op: Binary) -> &'static str {
    match op {
        Binary::Add => "add",
        Binary::Sub => "sub",
        Binary::Mul => "mul",
        Binary::Div => "div",
        Binary::Rem => "rem",
        Binary::And => "and",
        Binary::Or => "or",
        Binary::Xor => "xor",
        Binary::Shl => "shl",
        Binary::Shr => "shr",
        Binary::Ushr => "ushr",
        Binary::RotateLeft => "rotate-left",
        Binary::Min => "min",
        Binary::Max => "max",
        Binary::MulHigh => "mul-high",
    }
}

pub fn unary(op: Unary) -> &'static str {
    match op {
        Unary::Neg => "neg",
        Unary::Abs => "abs",
        Unary::Sqrt => "sqrt",
        Unary::Convert => "convert",
        Unary::Narrow(Storage::Byte) => "to-byte",
        Unary::Narrow(Storage::Char) => "to-char",
        Unary::Narrow(_) => "to-short",
        Unary::Reinterpret => "reinterpret",
        Unary::BitCount => "bit-count",
        Unary::LeadingZeros => "leading-zeros",
        Unary::TrailingZeros => "trailing-zeros",
        Unary::ReverseBytes => "reverse-bytes",
    }
}

pub fn cell(cell: Cell) -> &'static str {
    match cell {
        Cell::MONITOR => "monitor",
        Cell::Field(..) => "field",
        Cell::Element(_) => "element",
        Cell::Static(..) => "static",
        Cell::Epoch(_) => "epoch",
    }
}

pub fn operation(op: Op) -> &'static str {
    match op {
        Op::Unary(op) => unary(op),
        Op::Binary(op) => binary(op),
        Op::Constant(_) => "constant",
        Op::Param => "merge",
        Op::Argument { .. } => "argument",
        Op::Compare(_) => "compare",
        Op::Order(_) => "order",
        Op::Select => "select",
        Op::Length => "length",
        Op::ClassOf => "class-of",
        Op::Storable => "storable",
        Op::Copy => "copy",
        Op::Result => "result",
        Op::Branch => "branch",
        Op::Instance { .. } => "instance",
        Op::Load(_) => "load",
        Op::Store(_) => "store",
        Op::Runtime {
            work: Work::Call(_),
            ..
        } => "call",
        Op::Runtime {
            work: Work::Service(_),
            ..
        } => "service",
        Op::Runtime { .. } => "allocation",
        Op::Check(..) => "check",
        Op::Guard(..) | Op::Poll(_) => "exit",
        Op::Jump => "jump",
        Op::Return | Op::Throw => "leave",
        _ => "other",
    }
}

pub fn stride(step: i64) -> &'static str {
    match step {
        1 => "1",
        -1 => "-1",
        2..=4 => "2..4",
        -4..=-2 => "-4..-2",
        5.. => "5..",
        _ => "..-5",
    }
}

/// The class of a constant, or no word for any other value.
pub fn constant(g: &Graph, value: ValueId) -> &'static str {
    let ty = g[value].ty;
    match g.bits(value) {
        None => "",
        Some(bits) if ty.is_float() => real(eval::real(ty, bits)),
        Some(bits) if ty.is_integer() => integer(eval::signed(ty, bits)),
        Some(_) => "null",
    }
}

fn integer(number: i64) -> &'static str {
    let magnitude = number.unsigned_abs();
    let is_wide = i32::try_from(number).is_err();
    // The words for a positive and a negative number that fits an int, and then for two that do
    // not.
    let by_range =
        |words: [&'static str; 4]| words[2 * usize::from(is_wide) + usize::from(number < 0)];
    match number {
        0 => "0",
        1 => "1",
        -1 => "-1",
        i64::MIN | -0x8000_0000 => "min",
        i64::MAX | 0x7fff_ffff => "max",
        _ if magnitude.is_power_of_two() => by_range([
            "power-of-two",
            "negative-power-of-two",
            "wide-power-of-two",
            "wide-negative-power-of-two",
        ]),
        _ if (magnitude - 1).is_power_of_two() || (magnitude + 1).is_power_of_two() => by_range([
            "near-power",
            "negative-near-power",
            "wide-near-power",
            "wide-negative-near-power",
        ]),
        _ if magnitude >= 1 << 16 => by_range(["large", "negative-large", "wide", "wide-negative"]),
        ..0 => "negative",
        _ => "small",
    }
}

fn real(number: f64) -> &'static str {
    match number {
        0.0 if number.is_sign_negative() => "-0.0",
        0.0 => "0",
        1.0 => "1",
        _ if number.is_nan() => "nan",
        _ if number.is_infinite() => "infinite",
        _ if number.to_bits() << 12 == 0 => "power-of-two",
        _ => "real",
    }
}

/// The class of the count by which a value of this type is shifted, or no word if that is not
/// constant.
pub fn shift_count(g: &Graph, count: ValueId, shifted: Type) -> &'static str {
    let width = i64::from(shifted.bits());
    match g.integer(count) {
        None => "",
        Some(..0) => "negative",
        Some(0) => "0",
        Some(count) if count >= width => "past-width",
        Some(count) if count == width - 1 => "last-bit",
        Some(count) if count >= width / 2 => "upper-half",
        Some(_) => "lower-half",
    }
}

/// Where a loop's first index or its limit comes from.
pub fn loop_end(g: &Graph, value: ValueId) -> &'static str {
    const NEAR: i64 = 1 << 10;
    match (g.integer(value), g[value].op) {
        (Some(0), _) => "0",
        (Some(number), _) if number.abs() > i64::from(i32::MAX) - NEAR => "extreme",
        (Some(_), _) => "constant",
        (_, Op::Length) => "length",
        (_, Op::Binary(_) | Op::Unary(_)) => "computed",
        _ => "variable",
    }
}

/// Why [`Loop::counted`] gives nothing.
pub fn why_uncounted(g: &Graph, cycle: &Loop) -> &'static str {
    if cycle.entry.is_none() {
        return "several-entries";
    }
    if cycle.latch.is_none() {
        return "several-back-edges";
    }
    let end = g.end(cycle.header);
    let leaves = g[cycle.header]
        .successors
        .iter()
        .any(|&to| !cycle.contains(to));
    if g[end].op != Op::Branch || !leaves {
        return "no-test-at-header";
    }
    match g.comparison(g.arg(end, 0), true) {
        Some((_, left, _)) if g[left].ty != Type::Int => "index-not-int",
        Some((Condition::Eq | Condition::Ne, ..)) => "tests-equality",
        Some((_, left, right)) if !cycle.is_invariant(g, left) && !cycle.is_invariant(g, right) => {
            "limit-varies"
        }
        _ => "not-counted",
    }
}
