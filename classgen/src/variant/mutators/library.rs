//! Another member of the library in place of one of the same type, or in place of an operator.

use jitfuzz_classfile::Opcode::*;
use jitfuzz_classfile::{MemberKind, MemberRef, Operand, Step};

use super::Site;
use crate::variant::body::{descriptor_of, num_of};
use crate::variant::patch::Patch;

/// Classes, with their static functions of numbers whose results are specified in full.
const FUNCTIONS: [(&str, &str); 3] = [
    (
        "java/lang/Math",
        "min max abs floorDiv floorMod addExact subtractExact multiplyExact negateExact incrementExact \
         decrementExact multiplyHigh unsignedMultiplyHigh toIntExact sqrt floor ceil rint round signum fma",
    ),
    ("java/lang/Integer", BIT_FUNCTIONS),
    ("java/lang/Long", BIT_FUNCTIONS),
];
const BIT_FUNCTIONS: &str = "bitCount numberOfLeadingZeros numberOfTrailingZeros reverse reverseBytes highestOneBit \
    lowestOneBit signum rotateLeft rotateRight divideUnsigned remainderUnsigned compress expand toUnsignedLong";

/// Names that may stand for each other in one class, where their types are the same.
const FAMILIES: [&str; 12] = [
    "add sub mul div min max and or",
    "neg abs not sqrt",
    "eq lt",
    "ADD MUL MIN MAX AND OR XOR FIRST_NONZERO UMIN UMAX",
    "SUB DIV AND_NOT LSHL ASHR LSHR ROL ROR SADD SSUB SUADD SUSUB",
    "NOT ZOMO ABS NEG BIT_COUNT TRAILING_ZEROS_COUNT LEADING_ZEROS_COUNT REVERSE REVERSE_BYTES",
    "EQ NE LT LE GT GE ULT ULE UGT UGE",
    "SPECIES_64 SPECIES_128 SPECIES_256 SPECIES_512",
    "trueCount firstTrue lastTrue",
    "indexOf lastIndexOf",
    "equals startsWith endsWith",
    "get getVolatile getAcquire getOpaque",
];

pub(super) fn other_member(site: &mut Site<'_, '_>) -> Option<()> {
    let step = site.step().clone();
    let descriptor;
    let (opcode, candidates): (_, Vec<_>) = match site.body.member(site.at) {
        Some(old) if site.program.position(old.class).is_some() => return None,
        Some(old) if functions(old.descriptor).any(|it| it == old) => (
            Invokestatic,
            functions(old.descriptor).filter(|it| *it != old).collect(),
        ),
        Some(old) => (step.opcode, relatives(old).collect()),
        None if (Iadd..=Lxor).contains(&step.opcode) => {
            let (operands, result) = step.opcode.effect()?;
            let letter = |&kind| num_of(kind).map(descriptor_of);
            let operands: String = operands.iter().map(letter).collect::<Option<_>>()?;
            descriptor = format!("({operands}){}", letter(&result?)?);
            (Invokestatic, functions(&descriptor).collect())
        }
        None => return None,
    };
    let existing = candidates
        .iter()
        .filter(|&&it| site.program.holder(it).is_some());
    let new = *site.random.choose(existing)?;
    let [class, name, descriptor] = [new.class, new.name, new.descriptor].map(String::from);
    let index = site.body.class.pool.add_member(MemberRef {
        kind: new.kind,
        class: &class,
        name: &name,
        descriptor: &descriptor,
    });
    site.replace(Patch::of([Step::new(opcode, Operand::Pool(index))]))
}

/// Each function as if it had this type.
fn functions(descriptor: &str) -> impl Iterator<Item = MemberRef<'_>> {
    FUNCTIONS.into_iter().flat_map(move |(class, names)| {
        names.split_whitespace().map(move |name| MemberRef {
            kind: MemberKind::Method,
            class,
            name,
            descriptor,
        })
    })
}

fn relatives(old: MemberRef<'_>) -> impl Iterator<Item = MemberRef<'_>> {
    let families = FAMILIES.into_iter().map(str::split_whitespace);
    families
        .filter(move |family| family.clone().any(|name| name == old.name))
        .flatten()
        .filter(move |&name| name != old.name)
        .map(move |name| MemberRef { name, ..old })
}
