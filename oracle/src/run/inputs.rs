//! A fuzz input, and how it is examined. The fuzzer and `replay` both do that here.

use std::fmt;

use arbitrary::{Arbitrary, Unstructured};
use jitfuzz_classfile::ClassFile;
use jitfuzz_classgen::Program;
use jitfuzz_classgen::variant::mutate_class;

use crate::backend::{Draw, Plan, library_class};
use crate::compare::{Assessment, Examiner, lower};
use crate::model::{Error, InputFlags, Lineup, Target};

/// The fuel of an input's reference run. It bounds the cost of one input; the generator stays far below it.
pub(super) const INPUT_FUEL: u64 = 2_000_000;

/// The bytes of one fuzz input. `Debug` prints the program that they stand for, and the options that they draw.
#[derive(Clone, Copy)]
pub struct FuzzInput<'a>(pub &'a [u8]);

impl FuzzInput<'_> {
    /// Prints it as a target reads it under a plan.
    pub(super) fn describe(
        self,
        target: Target,
        plan: &Plan,
        out: &mut fmt::Formatter<'_>,
    ) -> fmt::Result {
        let (program, flags) = match plan.read_input(target, self.0) {
            Ok(read) => read,
            Err(error) => return writeln!(out, "{error}"),
        };
        write!(out, "{program:?}")?;
        let drawn = plan.for_input(&program, &flags, Some(&program.build().unwrap_or_default()));
        writeln!(
            out,
            "modes drawn: {}\nknobs drawn:",
            drawn.choices.modes.join(", ")
        )?;
        for mode in drawn
            .lineup_of(Draw::Input(target, &program, &flags))
            .modes
            .iter()
            .filter(|it| !it.flags.is_empty())
        {
            writeln!(out, "  {}: {}", mode.name(), mode.flags.join(" "))?;
        }
        for mode in plan
            .lineup_of(Draw::Input(Target::Jitfuzz, &program, &flags))
            .modes
        {
            if !mode.knobs.is_empty() {
                writeln!(out, "  {}: {}", mode.name(), plan.assignments(&mode.knobs))?;
            }
        }
        Ok(())
    }
}

impl<'a> FuzzInput<'a> {
    /// The bytes of its program. An input for another JVM has its flags before them.
    pub fn program(self) -> &'a [u8] {
        InputFlags::of(self.0).1
    }

    /// The name under which libFuzzer saves it after a crash.
    pub fn artifact_name(self) -> String {
        crate::report::artifact_name(self.0)
    }
}

impl<'a> Arbitrary<'a> for FuzzInput<'a> {
    fn arbitrary(input: &mut Unstructured<'a>) -> arbitrary::Result<Self> {
        input.bytes(input.len()).map(Self)
    }
}

impl fmt::Debug for FuzzInput<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.describe(Target::Jitfuzz, &Plan::default(), out)
    }
}

/// An input of the `mutate` target after one edit of a variant, if it is a class and the seed finds one.
pub fn edit_class(input: &[u8], seed: u64) -> Option<Vec<u8>> {
    let class = mutate_class(ClassFile::parse(input).ok()?, seed, &library_class)?;
    class.to_bytes().ok()
}

/// Which of the chosen modes an input runs in.
#[derive(Clone, Copy)]
pub(super) enum Modes {
    Drawn,
    All,
}

/// Examines an input's program as a target does.
pub(super) fn examine_input(
    examiner: &mut Examiner<'_>,
    plan: &Plan,
    target: Target,
    program: &Program,
    flags: &InputFlags,
    modes: Modes,
) -> Result<Assessment, Error> {
    if let Some(needed) = plan.choices.library.lacks(program) {
        return Ok(Assessment::skipped(format!("it needs {needed}")));
    }
    let classes = lower(program, examiner.rigor);
    let drawing = classes
        .as_deref()
        .ok()
        .filter(|_| matches!(modes, Modes::Drawn));
    let narrowed = plan.for_input(program, flags, drawing);
    let lineup = narrowed
        .for_target(target)
        .lineup_of(Draw::Input(target, program, flags));
    let first = examiner.examine_lowered(program, classes, &lineup)?;
    let mut examine = |lineup: &Lineup| examiner.examine_generated(program, lineup);
    plan.backend
        .sampler()
        .follow_up(target, &lineup, first, &mut examine)
}
