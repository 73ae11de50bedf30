//! What a run of programs is made of: opcodes, idioms and sizes.

use std::collections::BTreeMap;
use std::fmt;

use jitfuzz_classfile::{ClassFile, Opcode, instructions};

use crate::Program;

/// Counts over many programs. `Display` prints them as tables.
#[derive(Clone, Debug, Default)]
pub struct Census {
    opcodes: BTreeMap<Opcode, u64>,
    kinds: BTreeMap<&'static str, u64>,
    /// How many programs have each count of classes, of methods, and of instructions.
    sizes: [BTreeMap<usize, u64>; 3],
}

impl Census {
    /// Counts a program, given the classes that it builds. `main` is the same in all, and is left out.
    pub fn add(&mut self, program: &Program, classes: &[ClassFile]) {
        let methods = classes
            .iter()
            .flat_map(|class| &class.methods)
            .filter(|method| method.name != "main");
        let mut size = [classes.len(), 0, 0];
        for code in methods.filter_map(|method| method.code.as_ref()) {
            size[1] += 1;
            for instruction in instructions(&code.bytes).flatten() {
                size[2] += 1;
                for opcode in instruction
                    .wide
                    .then_some(Opcode::Wide)
                    .into_iter()
                    .chain([instruction.opcode])
                {
                    *self.opcodes.entry(opcode).or_default() += 1;
                }
            }
        }
        self.sizes
            .iter_mut()
            .zip(size)
            .for_each(|(counts, size)| *counts.entry(size).or_default() += 1);
        program
            .kinds()
            .into_iter()
            .for_each(|kind| *self.kinds.entry(kind.name()).or_default() += 1);
    }

    /// How often each opcode was written. One that never was is absent.
    pub fn opcodes(&self) -> &BTreeMap<Opcode, u64> {
        &self.opcodes
    }

    /// How often each idiom and classic category was used, by name.
    pub fn kinds(&self) -> &BTreeMap<&'static str, u64> {
        &self.kinds
    }
}

impl fmt::Display for Census {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            out,
            "{:<16}{:>8}{:>8}{:>8}",
            "size without main", "least", "median", "most"
        )?;
        for (name, counts) in ["classes", "methods", "instructions"]
            .into_iter()
            .zip(&self.sizes)
        {
            let total: u64 = counts.values().sum();
            let [least, median, most] = [1, total.div_ceil(2), total].map(|rank| {
                let mut seen = 0;
                let reaches_rank = |(_, count): &(_, &u64)| {
                    seen += **count;
                    seen >= rank
                };
                counts
                    .iter()
                    .find(reaches_rank)
                    .map_or(0, |(size, _)| *size)
            });
            writeln!(out, "  {name:<15}{least:>8}{median:>8}{most:>8}")?;
        }
        writeln!(out, "kinds: {}", self.kinds.len())?;
        table(
            out,
            self.kinds.iter().map(|(name, count)| (*name, *count)),
            4,
        )?;
        writeln!(
            out,
            "opcodes: {} of {}",
            self.opcodes.len(),
            Opcode::ALL.len()
        )?;
        table(
            out,
            self.opcodes
                .iter()
                .map(|(op, count)| (op.mnemonic(), *count)),
            4,
        )?;
        let absent: Vec<_> = Opcode::ALL
            .iter()
            .filter(|op| !self.opcodes.contains_key(op))
            .map(|op| op.mnemonic())
            .collect();
        write!(
            out,
            "absent: {}",
            if absent.is_empty() {
                "none".into()
            } else {
                absent.join(" ")
            }
        )
    }
}

fn table<'n>(
    out: &mut fmt::Formatter<'_>,
    cells: impl Iterator<Item = (&'n str, u64)>,
    columns: usize,
) -> fmt::Result {
    let cells: Vec<_> = cells
        .map(|(name, count)| format!("  {name:<19}{count:>8}"))
        .collect();
    cells
        .chunks(columns)
        .try_for_each(|row| writeln!(out, "{}", row.concat()))
}
