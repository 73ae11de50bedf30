//! The mode and flags that an input of the `hotspot` target draws.
//!
//! HotSpot takes its flags when it starts, which costs as much as many inputs. So there are only eight
//! setups, and each keeps a JVM. Byte 9 of an input's mode tuning chooses one. An input that has no
//! flags of its own depends on these tables, so a slot never changes its meaning.

use jitfuzz_classfile::{ClassFile, instructions};
use jitfuzz_classgen::Program;

use super::modes::BaseMode::{self, *};
use super::thrift::SCAFFOLDING;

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

/// How often `t` is called in a mode that waits for a profile: enough to be compiled, to trap, and to be compiled again.
const WARM_CALLS: u32 = 64;
/// The same without a profile, where each of the first compilations traps at a class that is not loaded yet.
const EAGER_CALLS: u32 = 32;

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
        let suits = |setup: &&&Self| {
            setup.mode != TieredOsr || has_loop(&program.build().unwrap_or_default())
        };
        chosen.iter().find(suits).or(chosen.first()).copied()
    }

    /// How often `main` must call `t`.
    pub(super) fn calls(&self) -> u32 {
        match self.mode {
            Interpreter | C1 | Default => 0,
            C2 => EAGER_CALLS,
            C2Profile | C2Stress | TieredOsr => WARM_CALLS,
        }
    }
}

fn has_loop(classes: &[ClassFile]) -> bool {
    let methods = classes.iter().flat_map(|class| &class.methods);
    let bodies = methods
        .filter(|it| !SCAFFOLDING.contains(&&*it.name))
        .flat_map(|it| &it.code);
    let mut code = bodies.flat_map(|code| instructions(&code.bytes).flatten());
    code.any(|it| it.targets().any(|target| target <= it.bci))
}
