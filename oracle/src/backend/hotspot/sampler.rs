//! The mode and the flags that a seed, an input or a variant runs in.

use jitfuzz_classfile::instructions;
use jitfuzz_classgen::{Library, Program};

use super::graal;
use super::modes::BaseMode::{self, *};
use super::setups::Setup;
use super::variation::Variations;
use super::warm_up::{self, SCAFFOLDING};
use crate::backend::{Choices, Draw, NewInput, Sampler};
use crate::model::{Error, InputFlags, Mode, ModeName, Target};

/// The mode of each block of new inputs, in turn. The first five have them all, so that a short run does too.
const TURNS: [BaseMode; 16] = [
    C2Profile, C1, C2Stress, TieredOsr, C2, C2Profile, C2Profile, C2Profile, C2Stress, C2Profile,
    C1, C2Profile, C2Profile, C2Profile, C2Profile, C2Profile,
];

/// The same if a mode of Graal is chosen. Whoever hunts in a JVM with Graal is after that compiler.
const GRAAL_TURNS: [BaseMode; 8] = [
    Graal,
    GraalStress,
    GraalOsr,
    Graal,
    Graal,
    GraalStress,
    Graal,
    Graal,
];

fn is_chosen(choices: &Choices, mode: BaseMode) -> bool {
    choices.modes.iter().any(|name| name == mode.name())
}

fn is_graal_chosen(choices: &Choices) -> bool {
    GRAAL_TURNS.iter().any(|&it| is_chosen(choices, it))
}

/// Whether a method outside the scaffolding has a loop, without which there is no OSR.
pub(super) fn has_loop(program: &Program) -> bool {
    let classes = program.build().unwrap_or_default();
    let methods = classes.iter().flat_map(|class| &class.methods);
    let bodies = methods
        .filter(|it| !SCAFFOLDING.contains(&&*it.name))
        .flat_map(|it| &it.code);
    let mut code = bodies.flat_map(|code| instructions(&code.bytes).flatten());
    code.any(|it| it.targets().any(|target| target <= it.bci))
}

fn in_one_mode(mode: BaseMode, flags: Vec<String>) -> InputFlags {
    InputFlags {
        calls: Some(warm_up::calls(mode, &flags)),
        modes: vec![(mode.name().into(), flags)],
    }
}

impl Sampler for Variations {
    fn variations(&self, _: &Choices, mode: &ModeName, draw: Draw<'_>) -> Vec<Mode> {
        let base = BaseMode::named(mode).expect("it was checked when it was chosen");
        let flag_sets = match draw {
            Draw::Seed(seed, _) => vec![self.of_seed(base, seed)],
            Draw::Variant(draw, own, stored) => {
                vec![self.of_variant(base, draw, stored.of_mode(mode), own)]
            }
            Draw::Input(_, _, stored) => match stored.of_mode(mode) {
                Some(flags) => vec![[&warm_up::flags(base, &SCAFFOLDING), flags].concat()],
                None => self.matrix(base),
            },
            Draw::Nothing => self.matrix(base),
        };
        let with = |flags| Mode::new(base.name()).with_flags(flags);
        flag_sets.into_iter().map(with).collect()
    }

    /// A Graal that does not know the Vector API compiles its Java code lane by lane, which takes as long as fifty other
    /// programs do.
    fn library_to_search(&self, choices: &Choices) -> Library {
        let scalar = choices.library.without_vectors();
        let is_slow =
            is_graal_chosen(choices) && self.jvm.graal_flags([graal::VECTOR_API]).is_empty();
        if is_slow && scalar.lacks_for(&choices.filter).is_none() {
            scalar
        } else {
            choices.library
        }
    }

    fn flags_for(&self, choices: &Choices, input: NewInput<'_>) -> InputFlags {
        match input {
            NewInput::Generated(mut block, program) => {
                let turns = if is_graal_chosen(choices) {
                    &GRAAL_TURNS[..]
                } else {
                    &TURNS
                };
                let turns =
                    Vec::from_iter(turns.iter().copied().filter(|&it| is_chosen(choices, it)));
                let mode_of =
                    |block: u64| Some(turns[block.checked_rem(turns.len() as u64)? as usize]);
                // A program without a loop joins the next block, whose JVM is wanted soon anyway.
                if mode_of(block).map(BaseMode::with_c2) == Some(TieredOsr) && !has_loop(&program())
                {
                    block = block.wrapping_add(1);
                }
                let drawn = mode_of(block).map(|mode| {
                    let mut flags = self.drawn(mode, block);
                    flags.extend(self.known(warm_up::for_search(mode, &flags)));
                    in_one_mode(mode, flags)
                });
                drawn.unwrap_or_default()
            }
            NewInput::Variant(block) => InputFlags {
                modes: (choices.modes.iter())
                    .filter_map(|mode| BaseMode::named(mode).ok())
                    .map(|base| (base.name().into(), self.drawn(base, block)))
                    .collect(),
                calls: None,
            },
        }
    }

    fn flags_of_input(
        &self,
        choices: &Choices,
        target: Target,
        program: &Program,
        stored: InputFlags,
    ) -> Result<InputFlags, Error> {
        let has_own = choices.modes.iter().any(|it| stored.of_mode(it).is_some());
        let is_for_hotspot = target == Target::HotSpot || !stored.modes.is_empty();
        if has_own || !is_for_hotspot {
            return Ok(stored);
        }
        let setup = Setup::drawn(program, |mode| is_chosen(choices, mode));
        let drawn = setup.map(|it| in_one_mode(it.mode, self.of_setup(it.mode, it.flags)));
        Ok(drawn.unwrap_or_default())
    }
}
