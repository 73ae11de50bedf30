//! Kinds of instruction, by which a signature tells bugs apart.

use jitfuzz_classfile::Opcode;

/// Kinds of instruction by parts of their mnemonics. Those that a reduction keeps only for a reason come first.
pub(crate) const FAMILIES: [(&str, &[&str]); 17] = [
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

/// Its position in [`FAMILIES`].
pub(crate) fn family(opcode: Opcode) -> Option<usize> {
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
