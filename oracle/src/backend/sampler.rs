//! The part of a backend that draws the modes, knobs and flags which a program runs under.

use jitfuzz_classfile::ClassFile;
use jitfuzz_classgen::{Library, Program};

use crate::backend::Choices;
use crate::compare::Assessment;
use crate::model::{Error, InputFlags, KnobValue, Lineup, Mode, ModeName, Target};

pub(crate) trait Sampler {
    /// The runs that one mode stands for, with the knobs and flags that the program draws.
    fn variations(&self, _choices: &Choices, mode: &ModeName, _draw: Draw<'_>) -> Vec<Mode> {
        vec![Mode::new(mode.clone())]
    }

    /// The part of the VM's library that is worth a search's time.
    fn library_to_search(&self, choices: &Choices) -> Library {
        choices.library
    }

    /// The options that a new input stores.
    fn flags_for(&self, _choices: &Choices, _input: NewInput<'_>) -> InputFlags {
        InputFlags::default()
    }

    /// The options of a stored input's program, given those that it has stored.
    fn flags_of_input(
        &self,
        _choices: &Choices,
        target: Target,
        _program: &Program,
        stored: InputFlags,
    ) -> Result<InputFlags, Error> {
        if target == Target::HotSpot || !stored.modes.is_empty() {
            return Err(Error::Usage(
                "an input that was made for HotSpot needs --vm hotspot".into(),
            ));
        }
        Ok(stored)
    }

    /// Turns the chosen modes into those that a fuzz target compares.
    fn narrow_to_target(&self, _choices: &mut Choices, _target: Target) {}

    /// Leaves the few modes that a program's own bytes draw, so that its input is cheap.
    fn narrow_to_drawn(&self, _choices: &mut Choices, _program: &Program, _classes: &[ClassFile]) {}

    /// The knobs that bound a class which no generator made.
    fn raw_class_knobs(&self) -> Result<Vec<KnobValue>, Error> {
        let advice = "an input of `mutate` is a class: name it .class for another JVM";
        Err(Error::Usage(advice.into()))
    }

    /// A target's further runs of a program, after the first. `examine` makes them.
    fn follow_up(
        &self,
        _target: Target,
        _lineup: &Lineup,
        first: Assessment,
        _examine: &mut dyn FnMut(&Lineup) -> Result<Assessment, Error>,
    ) -> Result<Assessment, Error> {
        Ok(first)
    }
}

/// Where a program comes from, which decides the options that it runs under.
#[derive(Clone, Copy)]
#[cfg_attr(
    not(feature = "embedded"),
    expect(dead_code, reason = "only the embedded VM draws by the program")
)]
pub(crate) enum Draw<'a> {
    /// A file, which draws none.
    Nothing,
    Seed(u64, &'a Program),
    Input(Target, &'a Program, &'a InputFlags),
    /// The number that a variant draws by, the flags that its test has for the compilers, and those of its input.
    Variant(u64, &'a [String], &'a InputFlags),
}

/// A new input, with the number of its block. The inputs of a block draw the same flags, and so share a JVM.
#[derive(Clone, Copy)]
pub(crate) enum NewInput<'a> {
    Generated(u64, &'a dyn Fn() -> Program),
    Variant(u64),
}
