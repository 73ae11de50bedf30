//! The signature of a finding: the same for findings of one bug, and without names or values.
//!
//! It is the culprit, and one word that tells two bugs of that culprit apart. More words would split one bug's findings
//! by what their reductions happened to keep.

use jitfuzz_classfile::{Opcode, instructions};
use jitfuzz_vm::Pass;

use super::{Blame, Culprit};
use crate::examination::Fault;
use crate::reduce::Specimen;

/// Kinds of instruction by parts of their mnemonics. Those that a reduction keeps only for a reason come first.
const FAMILIES: [(&str, &[&str]); 17] = [
    ("subroutine", &["jsr"]),
    ("monitor", &["monitor"]),
    ("switch", &["switch"]),
    ("multi-array", &["multianewarray"]),
    ("type-test", &["instanceof", "checkcast"]),
    ("division", &["idiv", "ldiv", "irem", "lrem"]),
    (
        "array",
        &[
            "iaload", "laload", "faload", "daload", "aaload", "baload", "caload", "saload",
            "newarray",
        ],
    ),
    ("float-compare", &["cmpl", "cmpg"]),
    ("shift", &["shl", "shr"]),
    ("float-to-integer", &["f2i", "f2l", "d2i", "d2l"]),
    ("object", &["new", "field"]),
    ("static", &["static"]),
    ("shuffle", &["dup_", "dup2_", "swap"]),
    ("loop", &["iinc"]),
    ("branch", &["if"]),
    ("narrowing", &["i2b", "i2c", "i2s"]),
    (
        "arithmetic",
        &[
            "add", "sub", "mul", "div", "rem", "neg", "and", "ior", "lor", "xor",
        ],
    ),
];

fn family(opcode: Opcode) -> Option<usize> {
    let has = |parts: &[&str]| parts.iter().any(|part| opcode.mnemonic().contains(part));
    match opcode {
        // These would pass for a float comparison and a static field.
        Opcode::IfIcmplt | Opcode::IfIcmple | Opcode::IfIcmpgt | Opcode::IfIcmpge => {
            family(Opcode::Ifeq)
        }
        Opcode::Invokestatic => None,
        _ => FAMILIES.iter().position(|(_, parts)| has(parts)),
    }
}

fn most_telling(specimen: &Specimen) -> Option<&'static str> {
    let in_test = specimen
        .test_code()
        .filter_map(|(instruction, _)| family(instruction.opcode))
        .min();
    // The bug may show in `main` itself, whose one static field is `System.out`.
    let bodies = specimen
        .classes
        .iter()
        .flat_map(|class| &class.methods)
        .flat_map(|method| &method.code);
    let anywhere = bodies
        .flat_map(|code| instructions(&code.bytes).flatten())
        .filter(|it| it.opcode != Opcode::Getstatic);
    in_test
        .or_else(|| anywhere.filter_map(|it| family(it.opcode)).min())
        .map(|it| FAMILIES[it].0)
}

/// Without a blame, as for another VM, the mode stands for the culprit.
pub(crate) fn signature(fault: &Fault, specimen: &Specimen, blame: Option<&Blame>) -> String {
    let Some(blame) = blame else {
        return [fault.mode.name()]
            .into_iter()
            .chain(most_telling(specimen))
            .collect::<Vec<_>>()
            .join(":");
    };
    let detail = match blame.culprit {
        Culprit::Pass(_) => blame
            .rewrite
            .as_ref()
            .and_then(|it| it.change.as_ref()?.removed_operation()),
        // A transition mishandles a value, whichever instruction made it.
        Culprit::Osr | Culprit::Deopt | Culprit::Gc => Some(if blame.without_optimizer {
            "baseline"
        } else {
            "optimizer"
        }),
        Culprit::Backend if blame.cures.contains(&Pass::Vectorize) => Some("vector"),
        Culprit::Backend if blame.needs_allocation => Some("registers"),
        Culprit::Runtime => None,
        _ => most_telling(specimen),
    };
    [blame.culprit.name()]
        .into_iter()
        .chain(detail)
        .collect::<Vec<_>>()
        .join(":")
}
