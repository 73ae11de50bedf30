//! The rows of the opcode matrix, and where a method's code has them.

use std::collections::BTreeMap;
use std::fmt;

use jitfuzz_classfile::{Code, Format, Instruction, Opcode, Operand, Primitive, instructions};
use jitfuzz_vm::MethodEvidence;

/// `multianewarray`s of this many dimensions and more share a row.
const MANY_DIMENSIONS: u8 = 4;

/// An opcode in one operand form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Row {
    Plain(Opcode),
    /// `wide`, by what it widens.
    Wide(Opcode),
    NewArray(Primitive),
    MultiArray(u8),
}

impl Row {
    /// Every row, in the order of the opcodes.
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        Opcode::ALL
            .into_iter()
            .flat_map(|opcode| match opcode.format() {
                Format::Wide => {
                    let widened = Opcode::ALL
                        .into_iter()
                        .filter(|it| matches!(it.format(), Format::Local | Format::Iinc));
                    widened.map(Self::Wide).collect()
                }
                Format::NewArray => (0..=u8::MAX)
                    .filter_map(Primitive::from_code)
                    .map(Self::NewArray)
                    .collect(),
                Format::MultiArray => (1..=MANY_DIMENSIONS).map(Self::MultiArray).collect(),
                _ => vec![Self::Plain(opcode)],
            })
    }

    fn of(instruction: &Instruction) -> Self {
        match instruction.operand {
            _ if instruction.wide => Self::Wide(instruction.opcode),
            Operand::NewArray(element) => Self::NewArray(element),
            Operand::MultiArray { dimensions, .. } => {
                Self::MultiArray(dimensions.min(MANY_DIMENSIONS))
            }
            _ => Self::Plain(instruction.opcode),
        }
    }

    pub(crate) fn opcode(self) -> Opcode {
        match self {
            Self::Plain(opcode) => opcode,
            Self::Wide(_) => Opcode::Wide,
            Self::NewArray(_) => Opcode::Newarray,
            Self::MultiArray(_) => Opcode::Multianewarray,
        }
    }
}

impl fmt::Display for Row {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.opcode())?;
        match *self {
            Self::Plain(_) => Ok(()),
            Self::Wide(widened) => write!(out, ":{widened}"),
            Self::NewArray(element) => write!(out, ":{}", format!("{element:?}").to_lowercase()),
            Self::MultiArray(MANY_DIMENSIONS) => write!(out, ":{MANY_DIMENSIONS}+"),
            Self::MultiArray(dimensions) => write!(out, ":{dimensions}"),
        }
    }
}

/// The surroundings that some instruction of a row has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Sites {
    /// Between the target of a back edge and its source.
    pub(crate) in_loop: bool,
    pub(crate) in_try: bool,
}

/// The row of each instruction, with its surroundings.
pub(crate) fn sites(code: &Code) -> impl Iterator<Item = (Row, Sites)> {
    let decoded = || instructions(&code.bytes).map_while(Result::ok);
    let back_edge = |it: Instruction| {
        it.targets()
            .min()
            .map(|header| header..=it.bci)
            .filter(|span| !span.is_empty())
    };
    let loops: Vec<_> = decoded().filter_map(back_edge).collect();
    decoded().map(move |it| {
        let in_loop = loops.iter().any(|span| span.contains(&it.bci));
        (
            Row::of(&it),
            Sites {
                in_loop,
                in_try: code.handlers.iter().any(|handler| handler.covers(it.bci)),
            },
        )
    })
}

/// The coverage bits of all instructions of each row. It is empty unless coverage was on.
pub(crate) fn coverage_by_row<'a>(
    methods: impl Iterator<Item = &'a MethodEvidence>,
) -> BTreeMap<String, u8> {
    let mut rows = BTreeMap::new();
    for method in methods.filter(|method| !method.coverage.is_empty()) {
        let code = method.method.method().code.iter();
        for instruction in code.flat_map(|code| instructions(&code.bytes).map_while(Result::ok)) {
            *rows.entry(Row::of(&instruction).to_string()).or_default() |=
                method.coverage[instruction.bci.index()];
        }
    }
    rows
}

#[cfg(test)]
mod tests {
    use jitfuzz_classfile::{Bci, Handler};
    use jitfuzz_classgen::corpus::recipes;

    use super::*;

    #[test]
    fn the_walker_finds_each_of_the_202_encodings_and_steps_over_it() {
        let rows: Vec<_> = Row::all().collect();
        assert_eq!(rows.len(), 199 + 12 + 8 + 4);
        for recipe in recipes() {
            let code = Code::new(0, 0, [recipe.encoding(), &[Opcode::Athrow as u8]].concat());
            let found: Vec<_> = sites(&code).map(|(row, _)| row).collect();
            assert_eq!(
                found.iter().map(|row| row.opcode()).collect::<Vec<_>>(),
                [recipe.opcode(), Opcode::Athrow]
            );
            assert!(rows.contains(&found[0]), "{}", found[0]);
        }
    }

    #[test]
    fn a_site_is_in_a_loop_or_a_try_only_within_their_ranges() {
        let [nop, goto, back] = [Opcode::Nop as u8, Opcode::Goto as u8, Opcode::Return as u8];
        let mut code = Code::new(0, 0, vec![nop, nop, goto, 0xff, 0xff, back]);
        code.handlers = vec![Handler {
            start: Bci(0),
            end: Bci(2),
            target: Bci(5),
            catch_type: None,
        }];
        let found: Vec<_> = sites(&code)
            .map(|(_, site)| (site.in_loop, site.in_try))
            .collect();
        assert_eq!(
            found,
            [(false, true), (true, true), (true, false), (false, false)]
        );
    }
}
