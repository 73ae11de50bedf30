//! A fuzz input, and how it is examined. The fuzzer and `replay` both do that here.

use std::fmt;
use std::path::Path;

use arbitrary::{Arbitrary, Unstructured};
use jitfuzz_classfile::ClassFile;
use jitfuzz_classgen::variant::mutate_class;
use jitfuzz_classgen::{Filter, Program};

use crate::backend::{Draw, Plan, Subject, library_class};
use crate::compare::{Assessment, Examiner, lower};
use crate::model::{Error, InputFlags, Lineup, Target};

/// The fuel of an input's reference run. It bounds the cost of one input; the generator stays far below it.
pub(super) const INPUT_FUEL: u64 = 2_000_000;

/// The bytes of one fuzz input. `Debug` prints the program that they stand for, and the options that they draw.
#[derive(Clone, Copy)]
pub struct FuzzInput<'a>(pub &'a [u8]);

impl<'a> FuzzInput<'a> {
    /// As `Debug`, under a plan whose filter may make it another program.
    pub fn describe(self, plan: &Plan, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.describe_on(
            Target::Jitfuzz,
            plan.subject(Path::new("")).ok().as_ref(),
            plan.filter(),
            out,
        )
    }

    pub(super) fn describe_on(
        self,
        target: Target,
        subject: Option<&Subject>,
        filter: &Filter,
        out: &mut fmt::Formatter<'_>,
    ) -> fmt::Result {
        let (flags, bytes) = InputFlags::of(self.0);
        let program = match subject {
            Some(subject) => subject
                .program_of(target, bytes, filter)
                .map_err(|_| fmt::Error)?,
            None => Program::from_bytes_within(bytes, filter),
        };
        write!(out, "{program:?}")?;
        let Some(subject) = subject else {
            return Ok(());
        };
        let drawn = subject.drawn_by(target, &program, &program.build().unwrap_or_default());
        writeln!(
            out,
            "modes drawn: {}\nknobs drawn:",
            drawn.choices.modes.join(", ")
        )?;
        for mode in drawn
            .lineup(Draw::Input(target, &program, &flags))
            .modes
            .iter()
            .filter(|it| !it.flags.is_empty())
        {
            writeln!(out, "  {}: {}", mode.name(), mode.flags.join(" "))?;
        }
        for mode in subject
            .lineup(Draw::Input(Target::Jitfuzz, &program, &flags))
            .modes
        {
            if !mode.knobs.is_empty() {
                writeln!(
                    out,
                    "  {}: {}",
                    mode.name(),
                    subject.assignments(&mode.knobs)
                )?;
            }
        }
        Ok(())
    }

    /// The bytes of its program. An input of the `hotspot` target has its flags before them.
    #[doc(hidden)]
    pub fn program(self) -> &'a [u8] {
        InputFlags::of(self.0).1
    }

    /// The most bytes that those flags take.
    #[doc(hidden)]
    pub const FLAGS_ROOM: usize = InputFlags::ROOM;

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
        self.describe(&Plan::default(), out)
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
    subject: &Subject,
    target: Target,
    program: &Program,
    flags: &InputFlags,
    modes: Modes,
) -> Result<Assessment, Error> {
    if let Some(needed) = subject.choices.library.lacks(program) {
        return Ok(Assessment::skipped(format!("it needs {needed}")));
    }
    let classes = lower(program, examiner.rigor);
    let narrowed = match (modes, &classes) {
        // The warm-up of an input of the `hotspot` target is sized for the one mode that it draws.
        (_, Ok(classes)) if target == Target::HotSpot => subject.drawn_by(target, program, classes),
        (Modes::Drawn, Ok(classes)) => subject.drawn_by(target, program, classes),
        _ => subject.clone(),
    };
    let lineup = narrowed
        .for_target(target)
        .lineup(Draw::Input(target, program, flags));
    let first = examiner.examine_lowered(program, classes, &lineup)?;
    let mut examine = |lineup: &Lineup| examiner.examine_generated(program, lineup);
    subject
        .backend
        .follow_up(target, &lineup, first, &mut examine)
}
