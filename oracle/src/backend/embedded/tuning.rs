//! The compiler options that a program's tuning bytes draw. None of them may change what the program does.
//!
//! Zero is always the usual choice. Stored inputs depend on this layout, so a byte never changes its meaning.
//!
//! | byte | draws |
//! |---|---|
//! | 0 | the allocator (Ion for half), and its checker (1 in 128) |
//! | 1, 2 | a pass to switch off, each. The upper half of byte 2 picks one of those that hide others' bugs |
//! | 3 | how many registers to withhold, and whether the optimizer gets the scaffolding too (1 in 4) |
//! | 4 | CPU features to do without, a bit each. The VM masks the rest with what the host has |
//! | 5, 6 | the thresholds of the tiered modes |
//! | 7 | under `osr-eager`: the compiler, and the back edge of entry |
//! | 8 | under `osr-eager`: the loop trip at which to leave again |
//! | 9 | under forced deoptimization: the compiler, and whether the call may return to compiled code by OSR |
//! | 10 | under `forced-deopt`: how many guards to pass before each exit |
//! | 11-15 | the control bytes that perturb the optimizer's heuristics |

use std::borrow::Cow;

use jitfuzz_classgen::Program;
use jitfuzz_vm::Pass;

use super::mode_draw::ModeDraw;
use crate::backend::{Compilers, ModeDefinition, Witness};
use crate::model::KnobValue;

pub(crate) const BASELINE_ALONE: KnobValue = fixed("JIT_NO_IR", "1");
pub(crate) const OPTIMIZER_ALONE: KnobValue = fixed("JIT_FORCE_C2", "1");

/// The methods that are much the same in every program. They would take over half of the optimizer's time.
const PLAIN_SCAFFOLDING: KnobValue = fixed("JIT_BASELINE_METHODS", "main,reset,digest");

/// Pass bytes are taken modulo this, which leaves room for new passes.
const PASS_SLOTS: u8 = 64;

/// These settle the edge cases that a later pass may get wrong, before it sees them.
const MASKING: [Pass; 4] = [Pass::Ranges, Pass::Peel, Pass::Algebra, Pass::Ranges];

pub(crate) const fn fixed(knob: &'static str, value: &'static str) -> KnobValue {
    (Cow::Borrowed(knob), Cow::Borrowed(value))
}

/// The setting for a number that was drawn, unless that is 0.
fn drawn(knob: &'static str, number: u8, offset: u8) -> Option<KnobValue> {
    (number != 0).then(|| (knob.into(), (number + offset).to_string().into()))
}

pub(crate) struct Tuning {
    bytes: [u8; 16],
    /// What every mode with a compiler gets.
    compiler: Vec<KnobValue>,
    /// Only an input of the tree format has one.
    draw: Option<ModeDraw>,
}

impl Tuning {
    /// The options that a program draws.
    pub(crate) fn of(program: &Program, decisions: u16) -> Self {
        let Some(draw) = program.mode_tuning().map(ModeDraw) else {
            return Self::new(program.tuning(), decisions);
        };
        let mut tuning = Self::new(draw.restrict(program.tuning()), decisions);
        if let Some(scaffolding) = tuning
            .compiler
            .iter_mut()
            .find(|it| **it == PLAIN_SCAFFOLDING)
        {
            *scaffolding = ModeDraw::plain_scaffolding();
        }
        Self {
            draw: Some(draw),
            ..tuning
        }
    }

    /// `decisions` is how many heuristic decisions of each compilation the control bytes may perturb.
    fn new(bytes: [u8; 16], decisions: u16) -> Self {
        let mut compiler = Vec::new();
        // Ion, the VM's default, costs ten times as much, and the checker more than that.
        compiler.extend((bytes[0] % 8 < 4).then_some(fixed("JIT_ALLOCATOR", "fast")));
        compiler
            .extend(matches!(bytes[0], 0xa3 | 0xa7).then_some(fixed("JIT_CHECK_ALLOCATION", "1")));
        let in_slot = |byte: u8| Pass::ALL.get(usize::from((byte % PASS_SLOTS).checked_sub(1)?));
        let second = if bytes[2] < 0x80 {
            in_slot(bytes[2])
        } else {
            MASKING.get(usize::from(bytes[2] % 4))
        };
        let passes: Vec<_> = in_slot(bytes[1])
            .into_iter()
            .chain(second)
            .map(|it| it.name())
            .collect();
        compiler.extend(
            (!passes.is_empty()).then(|| ("JIT_DISABLE_PASSES".into(), passes.join(",").into())),
        );
        compiler.extend(drawn("JIT_WITHHELD_REGISTERS", bytes[3] % 16, 0));
        compiler.extend((bytes[3] < 0xc0).then_some(PLAIN_SCAFFOLDING));
        if !bytes[4].is_multiple_of(16) {
            let features = ["avx2", "bmi", "lzcnt", "popcnt"].into_iter().zip(0..);
            let kept: Vec<_> = features
                .filter(|(_, bit)| bytes[4] >> bit & 1 == 0)
                .map(|(name, _)| name)
                .collect();
            let list = if kept.is_empty() {
                "none".into()
            } else {
                kept.join(",")
            };
            compiler.push(("JIT_CPU_FEATURES".into(), list.into()));
        }
        if decisions > 0 && bytes[11..].iter().any(|&byte| byte != 0) {
            // Each lap rotates the bytes: a zero still leaves its decisions alone, and the others vary.
            let laps =
                (0..).flat_map(|lap| bytes[11..].iter().map(move |byte| byte.rotate_left(lap)));
            let control: Vec<_> = laps.take(decisions.into()).collect();
            compiler.push(("JIT_CONTROL".into(), hex::encode(control).into()));
        }
        Self {
            bytes,
            compiler,
            draw: None,
        }
    }

    /// The call for which a tiered mode compiles a method, if one is drawn.
    pub(crate) fn threshold(&self) -> Option<KnobValue> {
        drawn("JIT_THRESHOLD", self.bytes[5] % 8, 0)
    }

    /// The knobs for one mode. Thresholds stay under the 12 calls that `t` gets at least, so that it still compiles.
    pub(crate) fn knobs(&self, mode: &ModeDefinition) -> Vec<KnobValue> {
        if mode.compilers == Compilers::None {
            return Vec::new();
        }
        let [.., c2_threshold, entry, exit, deopt, skip, _, _, _, _, _] = self.bytes;
        let mut knobs = self.compiler.clone();
        match (mode.compilers, mode.witness) {
            (Compilers::Tiered, _) if !mode.knobs().is_empty() => {
                knobs.extend(self.threshold());
                knobs.extend(drawn("TIER_C2_THRESHOLD", c2_threshold % 32, 0));
            }
            (Compilers::Each, _) => {
                knobs.push(if deopt % 4 == 3 {
                    BASELINE_ALONE
                } else {
                    OPTIMIZER_ALONE
                });
                knobs.extend(drawn("TIER_OSR_BACKEDGE", deopt / 4 % 4, 0));
                // A skip reaches later guards, but may hand every exit to `main`. So half the bytes draw none.
                knobs.extend(drawn("DEOPT_EAGER_SKIP", (skip % 32).saturating_sub(16), 0));
            }
            (_, Witness::OsrEntry) => {
                let tier =
                    [None, None, Some("baseline"), Some("optimized")][usize::from(entry % 4)];
                knobs.extend(tier.map(|tier| fixed("JIT_OSR_TIER", tier)));
                knobs.extend(drawn(
                    "TIER_OSR_BACKEDGE",
                    (entry / 4 % 8).saturating_sub(5),
                    1,
                ));
                knobs.extend(drawn("OSR_EXIT_AFTER", exit % 8, 0));
            }
            _ => {}
        }
        knobs.extend(self.draw.iter().flat_map(|draw| draw.stresses(mode)));
        knobs
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::backend::embedded::knobs::checked;

    #[test]
    fn every_byte_draws_knobs_that_the_vm_accepts() {
        for index in 0..16 {
            let mut seen = BTreeSet::new();
            for value in 0..=255 {
                let tuning = Tuning::new(
                    std::array::from_fn(|at| if at == index { value } else { 0 }),
                    20,
                );
                seen.insert(
                    ModeDefinition::ALL
                        .iter()
                        .flat_map(|mode| tuning.knobs(mode))
                        .collect::<BTreeSet<_>>(),
                );
            }
            assert!(seen.len() > 1, "byte {index} draws nothing");
            for (knob, value) in seen.into_iter().flatten().collect::<BTreeSet<_>>() {
                checked(&knob, &value).unwrap();
            }
        }
    }

    #[test]
    fn zeros_draw_only_what_is_quick_and_interpreters_draw_nothing() {
        let mode = |name| ModeDefinition::named(name).unwrap();
        assert_eq!(
            Tuning::new([0; 16], 20).knobs(mode("ir-jit")),
            [fixed("JIT_ALLOCATOR", "fast"), PLAIN_SCAFFOLDING]
        );
        assert_eq!(Tuning::new([255; 16], 20).knobs(mode("interp-decoded")), []);
    }

    #[test]
    fn stored_bytes_keep_their_meaning() {
        let bytes = [
            0xa3, 6, 0x81, 0xc5, 0b0101, 3, 9, 0x1f, 2, 0x0b, 21, 1, 2, 3, 4, 0x80,
        ];
        let drawn = |name| {
            let knobs = Tuning::new(bytes, 6).knobs(ModeDefinition::named(name).unwrap());
            knobs
                .iter()
                .map(|(knob, value)| format!("{knob}={value}"))
                .collect::<Vec<_>>()
                .join(" ")
        };
        let compiler = "JIT_ALLOCATOR=fast JIT_CHECK_ALLOCATION=1 JIT_DISABLE_PASSES=ranges,peel \
                        JIT_WITHHELD_REGISTERS=5 JIT_CPU_FEATURES=bmi,popcnt JIT_CONTROL=010203048002";
        assert_eq!(drawn("ir-jit"), compiler);
        for (mode, own) in [
            ("no-osr", "JIT_THRESHOLD=3 TIER_C2_THRESHOLD=9"),
            (
                "osr-eager",
                "JIT_OSR_TIER=optimized TIER_OSR_BACKEDGE=3 OSR_EXIT_AFTER=2",
            ),
            (
                "forced-deopt",
                "JIT_NO_IR=1 TIER_OSR_BACKEDGE=2 DEOPT_EAGER_SKIP=5",
            ),
        ] {
            assert_eq!(drawn(mode), format!("{compiler} {own}"));
        }
    }

    #[test]
    fn passes_keep_their_slots() {
        let slots = "fold value-numbering dead-code algebra strength ranges unsigned-compare branches if-conversion loads \
                     stores null-checks hoist peel unroll predicates vectorize inline hierarchy type-profile \
                     branch-profile escape locks intrinsics";
        assert!(
            Pass::ALL
                .iter()
                .map(|pass| pass.name())
                .collect::<Vec<_>>()
                .join(" ")
                .starts_with(slots)
        );
    }

    #[test]
    fn the_budget_is_the_number_of_control_bytes() {
        let control = |decisions| {
            let knobs = Tuning::new([1; 16], decisions).compiler;
            knobs
                .into_iter()
                .find(|(knob, _)| knob == "JIT_CONTROL")
                .map(|(_, value)| value)
        };
        assert_eq!(control(0), None);
        assert_eq!(control(7).as_deref(), Some("01010101010202"));
    }
}
