//! The one table of the embedded VM's modes.

use jitfuzz_vm::{JIT_SUPPORTED, Lanes, Options};

use crate::backend::Witness;
use crate::model::Error;

/// A mode of the embedded VM: a name for a set of knobs.
#[derive(Debug, PartialEq, Eq)]
pub struct ModeDefinition {
    name: &'static str,
    description: &'static str,
    knobs: &'static [(&'static str, &'static str)],
    pub(crate) witness: Witness,
    pub(crate) compilers: Compilers,
}

/// Which compilers a mode uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Compilers {
    None,
    /// Those that its knobs name.
    Named,
    /// Both, as thresholds decide.
    Tiered,
    /// Each in a run of its own: code that always leaves early would never get hot enough for the second.
    Each,
}

macro_rules! modes {
    ($($name:literal $witness:ident $compilers:ident [$($knob:ident = $value:literal),*] $description:literal;)*) => {
        /// Every mode.
        pub const ALL: &[ModeDefinition] = &[$(ModeDefinition {
            name: $name,
            description: $description,
            knobs: &[$((stringify!($knob), $value)),*],
            witness: Witness::$witness,
            compilers: Compilers::$compilers,
        },)*];
    };
}

impl ModeDefinition {
    modes! {
        "nojit" Interpreted None [DISABLE_JIT = "1"]
            "The fast interpreter";
        "interp-decoded" Interpreted None [DISABLE_JIT = "1", INTERP_DECODED = "1"]
            "The plain interpreter over decoded instructions";
        "direct-emit" Baseline Named [JIT_NO_IR = "1", JIT_THRESHOLD = "1"]
            "The single-pass compiler alone, before the first call";
        "ir-jit" Optimized Named [JIT_FORCE_C2 = "1", JIT_THRESHOLD = "1"]
            "The optimizing compiler alone, before the first call";
        "osr-eager" OsrEntry Named
            [JIT_THRESHOLD = "1", JIT_OSR_EAGER = "1", TIER_OSR_BACKEDGE = "1", JIT_OSR_TIER = "alternate"]
            "Each call of a method with a loop starts interpreted and enters either compiler's code at a back edge";
        "no-osr" Compiled Tiered [JIT_OSR = "0", JIT_THRESHOLD = "2"]
            "Tiering at low thresholds with OSR off";
        "forced-deopt" RebuiltFrame Each [JIT_THRESHOLD = "1", DEOPT_EAGER = "1", DEOPT_VERIFY = "1"]
            "Compiled code leaves at its first guard or loop header, and the rebuilt frame is checked";
        // Every allocation is a guard. With DEOPT_EAGER on top and no skip, no compiled frame would live to see one.
        "moving-gc" MovedObject Tiered
            [GC_MOVE_OFTEN = "1", JIT_THRESHOLD = "2", TIER_OSR_BACKEDGE = "4", DEOPT_EAGER_SKIP = "13"]
            "Tiering at low thresholds, with frequent moving collections that poison the old space";
        "jit-on" Compiled Tiered []
            "Ordinary tiering";
        "low-jit-threshold" Compiled Tiered [JIT_THRESHOLD = "3", TIER_OSR_BACKEDGE = "20"]
            "Tiering at low thresholds with OSR on";
        "deopt-stress" RebuiltFrame Each [JIT_THRESHOLD = "1", DEOPT_STRESS = "every-safepoint", DEOPT_VERIFY = "1"]
            "Compiled code leaves at every safepoint in turn, and the rebuilt frames are checked";
        "ir-interp" Optimized Named [JIT_FORCE_C2 = "1", JIT_THRESHOLD = "1", IR_INTERP = "1"]
            "The optimized IR, interpreted";
    }

    /// The modes that are compared unless others are named. The first is the default reference.
    pub const DEFAULT: &[ModeDefinition] = Self::ALL.split_at(8).0;

    /// The mode of this name, in any letter case.
    pub fn named(name: &str) -> Result<&'static Self, Error> {
        Self::ALL
            .iter()
            .find(|mode| mode.name.eq_ignore_ascii_case(name.trim()))
            .ok_or_else(|| {
                let nearest = Self::ALL
                    .iter()
                    .map(Self::name)
                    .min_by_key(|other| strsim::damerau_levenshtein(name, other));
                Error::UnknownMode {
                    name: name.into(),
                    nearest: nearest.unwrap_or_default(),
                }
            })
    }

    /// Its name.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What runs, in one line.
    pub fn description(&self) -> &'static str {
        self.description
    }

    /// The knobs that it sets, as names without a prefix and values.
    pub fn knobs(&self) -> &'static [(&'static str, &'static str)] {
        self.knobs
    }

    /// Whether it runs on this machine. The compilers need x86-64 Linux.
    pub fn is_available(&self) -> bool {
        JIT_SUPPORTED || self.compilers == Compilers::None
    }

    /// The VM's default options with its knobs set.
    pub fn options(&self) -> Options {
        let mut options = Options::default();
        for (knob, value) in self.knobs {
            options
                .set(knob, value)
                .expect("the table names real knobs");
        }
        options
    }

    /// Its options under the oracle, where every lane of the IR verifier is on, and the run is audited.
    pub(crate) fn checked_options(&self) -> Options {
        let mut options = self.options();
        options.compile.verify = Lanes::ALL;
        options.audit = true;
        options
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_modes_are_these_eight() {
        let names: Vec<_> = ModeDefinition::DEFAULT
            .iter()
            .map(ModeDefinition::name)
            .collect();
        let expected =
            "nojit,interp-decoded,direct-emit,ir-jit,osr-eager,no-osr,forced-deopt,moving-gc";
        assert_eq!(names.join(","), expected);
    }

    #[test]
    fn no_two_modes_are_alike() {
        for (index, mode) in ModeDefinition::ALL.iter().enumerate() {
            assert!(
                ModeDefinition::ALL[..index]
                    .iter()
                    .all(|other| other.options() != mode.options()),
                "{mode:?}"
            );
            assert_eq!(
                mode.options().compiles(),
                mode.compilers != Compilers::None,
                "{mode:?}"
            );
        }
    }

    #[test]
    fn a_misspelt_mode_names_the_nearest() {
        let error = ModeDefinition::named("ir_jit").unwrap_err();
        assert_eq!(
            error.to_string(),
            "unknown mode `ir_jit`; the nearest is `ir-jit`"
        );
    }
}
