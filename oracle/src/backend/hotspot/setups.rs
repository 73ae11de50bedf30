//! The mode and flags of an input of the `hotspot` target that has stored none. Byte 9 of its mode tuning chooses one
//! of eight setups. Such inputs depend on these tables, so they never change.

use jitfuzz_classgen::Program;

use super::modes::BaseMode::{self, *};
use super::sampler::has_loop;

pub(super) struct Setup {
    pub(super) mode: BaseMode,
    pub(super) flags: &'static [&'static str],
}

const SETUPS: [Setup; 8] = [
    Setup {
        mode: C2Profile,
        flags: &[
            "-XX:+UseG1GC",
            "-XX:+OptimizeFill",
            "-XX:MaxInlineSize=200",
            "-XX:TypeProfileLevel=222",
        ],
    },
    Setup {
        mode: C2Profile,
        flags: &[
            "-XX:+UseSerialGC",
            "-XX:UseAVX=2",
            "-XX:-AlignVector",
            "-XX:LoopUnrollLimit=120",
        ],
    },
    Setup {
        mode: C2Profile,
        flags: &[
            "-XX:+UseParallelGC",
            "-XX:MaxVectorSize=16",
            "-XX:+UseCMoveUnconditionally",
            "-XX:+UseVectorCmov",
            "-XX:+OptoScheduling",
            "-XX:VerifyConstraintCasts=1",
        ],
    },
    Setup {
        mode: C2Profile,
        flags: &[
            "-XX:+UseSerialGC",
            "-XX:UseAVX=0",
            "-XX:+AlignVector",
            "-XX:-Inline",
            "-XX:-UseCompressedOops",
        ],
    },
    Setup {
        mode: C2Stress,
        flags: &[
            "-XX:+UseSerialGC",
            "-XX:UseAVX=2",
            "-XX:+AlwaysIncrementalInline",
            "-XX:MaxInlineSize=200",
        ],
    },
    Setup {
        mode: C2,
        flags: &[
            "-XX:+UseSerialGC",
            "-XX:-AlignVector",
            "-XX:+UseCompactObjectHeaders",
        ],
    },
    Setup {
        mode: C1,
        flags: &["-XX:+UseG1GC"],
    },
    Setup {
        mode: TieredOsr,
        flags: &["-XX:+UseParallelGC"],
    },
];

/// The setup of each value of the byte, modulo 16.
const SLOTS: [usize; 16] = [0, 1, 4, 6, 2, 1, 5, 0, 3, 6, 1, 4, 2, 7, 0, 1];

impl Setup {
    /// The first setup from an input's slot on that is in one of the chosen modes and suits its program.
    pub(super) fn drawn(
        program: &Program,
        is_chosen: impl Fn(BaseMode) -> bool,
    ) -> Option<&'static Self> {
        let byte = program
            .mode_tuning()
            .map_or(program.tuning()[0], |bytes| bytes[9]);
        let slots = SLOTS.iter().cycle().skip(byte.into()).take(SLOTS.len());
        let chosen: Vec<_> = slots
            .map(|&slot| &SETUPS[slot])
            .filter(|it| is_chosen(it.mode))
            .collect();
        let suits = |setup: &&&Self| setup.mode != TieredOsr || has_loop(program);
        chosen.iter().find(suits).or(chosen.first()).copied()
    }
}
