//! Options as text: the one table of knobs.

mod value;

use crate::Options;
use value::{Bytes, Count, Plain, Stress, Syntax};

const PREFIXES: [&str; 2] = ["JITFUZZ_", "CRATONVM_"];

/// A named setting of [`Options`].
#[derive(Debug)]
pub struct Knob {
    name: &'static str,
    description: &'static str,
    inherited: bool,
    set: fn(&mut Options, &str) -> Result<(), String>,
    get: fn(&Options) -> String,
}

/// Why a knob could not be set.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum KnobError {
    /// There is no such knob.
    #[error("unknown knob `{name}`; the nearest is `JITFUZZ_{nearest}`")]
    Unknown {
        /// As it was given.
        name: String,
        /// The name most like it, without a prefix.
        nearest: &'static str,
    },
    /// The knob does not take this value.
    #[error("bad value `{value}` for `{name}`: {expected}")]
    BadValue {
        /// As it was given.
        name: String,
        /// As it was given.
        value: String,
        /// What it takes.
        expected: String,
    },
}

macro_rules! knobs {
    ($($name:literal $syntax:ident $($field:ident).+, $inherited:literal, $description:literal;)*) => {
        /// Every knob.
        pub const ALL: &[Knob] = &[$(Knob {
            name: $name,
            description: $description,
            inherited: $inherited,
            set: |options, text| $syntax::parse(text).map(|value| options.$($field).+ = value),
            get: |options| $syntax::show(&options.$($field).+),
        },)*];
    };
}

impl Knob {
    knobs! {
        "INTERP_DECODED" Plain decoded, false, "Use the plain interpreter over decoded instructions";
        "DISABLE_JIT" Plain disable_jit, false, "Only interpret";
        "JIT_NO_IR" Plain no_ir, false, "Use only the baseline compiler";
        "JIT_FORCE_C2" Plain force_c2, false, "Use only the optimizer";
        "JIT_BASELINE_METHODS" Plain baseline_methods, false, "Keep the optimizer off methods of these names, separated by commas";
        "JIT_INTERPRETED_METHODS" Plain interpreted_methods, false, "Keep both compilers off methods of these names, separated by commas";
        "JIT_THRESHOLD" Count threshold, false, "Compile a method for its n-th call";
        "TIER_C2_THRESHOLD" Count c2_threshold, false, "Optimize after n calls and loop trips in baseline code";
        "JIT_OSR" Plain osr, false, "Let interpreted loops enter compiled code";
        "TIER_OSR_BACKEDGE" Count osr_backedge, false, "Enter compiled code at the n-th back edge";
        "JIT_OSR_EAGER" Plain osr_eager, false, "Start each call of a method with a loop interpreted";
        "JIT_OSR_TIER" Plain osr_tier, false, "Which compiler takes a loop: tiered, alternate, baseline or optimized";
        "OSR_EXIT_AFTER" Count osr_exit_after, false, "After an OSR entry, leave at the n-th visit of a loop header";
        "DEOPT_EAGER" Plain deopt_eager, false, "Leave compiled code at its first guard or loop header";
        "DEOPT_EAGER_BCI" Plain deopt_eager_bci, false, "Leave compiled code at this bytecode index instead";
        "DEOPT_EAGER_SKIP" Plain deopt_eager_skip, false, "Pass n such places before each exit";
        "DEOPT_STRESS" Stress deopt_stress, false, "With every-safepoint, leave at all safepoints in turn";
        "DEOPT_VERIFY" Plain deopt_verify, false, "Check each rebuilt frame";
        "DEOPT_REAL" Plain deopt_real, false, "Accepted: every deoptimization is real";
        "GC_MOVE_OFTEN" Plain gc_move_often, false, "Collect every few allocations and poison the old space";
        "IR_INTERP" Plain compile.interpret_ir, false, "Interpret the optimized IR";
        "DBG_GC_STRESS" Bytes gc_stress, true, "Collect after this much allocation";
        "JIT_VERIFY_IR" Plain compile.verify.structure, true, "Verify the IR's structure";
        "JIT_VERIFY_TYPES" Plain compile.verify.types, true, "Verify the IR's types";
        "JIT_VERIFY_FRAME_STATES" Plain compile.verify.frame_states, true, "Verify the IR's frame states";
        "JIT_VERIFY_MEMORY_CHAIN" Plain compile.verify.memory_chain, true, "Verify the IR's memory chain";
        "JIT_VERIFY_ARENA_ORDER" Plain compile.verify.arena_order, true, "Verify the IR's block order and dominance";
        "JIT_VERIFY_LAST_ONLY" Plain compile.verify_last_only, false, "Verify only the final IR, and not the IR after each pass";
        "DBG_IR_COMPILES" Plain log_compiles, true, "Log compilations, rejections and deoptimizations";
        "JIT_VERIFY_FATAL" Plain verify_fatal, true, "Fail when the IR verifier rejects a method";
        "JIT_BAILOUT_FATAL" Plain bailout_fatal, true, "Fail when any compilation is declined";
        "JIT_DISABLE_PASSES" Plain compile.disabled_passes, false, "Switch off these passes, separated by commas";
        "JIT_REWRITE_LIMIT" Plain compile.rewrite_limit, false, "Stop each optimization after n rewrites";
        "JIT_REWRITE_BUDGET" Plain rewrite_budget, false, "Stop optimizing after n rewrites in the whole run";
        "STOP_AFTER_COMPILES" Count stop_after_compiles, false, "End the run after its n-th compilation";
        "JIT_STAGE_LIMIT" Plain compile.stage_limit, false, "Stop each optimization after stage n of the pipeline";
        "JIT_CHECK_REUSE" Plain compile.check_reuse, false, "Compile again with a fresh compiler and compare the code";
        "JIT_CONTROL" Plain compile.control, false, "Hexadecimal bytes that perturb the optimizer's heuristics";
        "JIT_ALLOCATOR" Plain compile.allocator, false, "The register allocator: ion or fast";
        "JIT_CHECK_ALLOCATION" Plain compile.check_allocation, false, "Check each register allocation";
        "JIT_WITHHELD_REGISTERS" Plain compile.withheld_registers, false, "Keep n registers of each class unused";
        "JIT_CPU_FEATURES" Plain compile.features, false, "Allow only these of popcnt, lzcnt, bmi and avx2, or none";
        "PRINT_IR" Plain compile.print_ir, false, "Log the IR after each pass";
        "PRINT_CODE" Plain compile.print_code, false, "Log the machine code";
        "COVERAGE" Plain compile.coverage, false, "Record where each instruction ran";
        "AUDIT" Plain audit, false, "Record the stack traces of all exceptions, and count the monitors that stay held";
        "PLANT" Plain compile.plant, true, "Switch on a planted bug, in a build that has them";
        "NO_VERIFY" Plain no_verify, false, "Accept missing or wrong stack maps, and only interpret";
        "FUEL" Plain fuel, false, "Stop after n calls and back edges";
        "MAX_HEAP" Bytes max_heap, false, "The most bytes of live objects";
        "MAX_OUTPUT" Bytes max_output, false, "The most bytes of output";
    }

    /// The knob of this name, in any letter case, with either prefix or none.
    pub fn named(name: &str) -> Result<&'static Knob, KnobError> {
        let upper = name.trim().to_ascii_uppercase();
        let bare = PREFIXES
            .iter()
            .find_map(|prefix| upper.strip_prefix(prefix))
            .unwrap_or(&upper);
        Self::ALL
            .iter()
            .find(|knob| knob.name == bare)
            .ok_or_else(|| KnobError::Unknown {
                name: name.into(),
                nearest: nearest(bare, Self::ALL.iter().map(Knob::name)),
            })
    }

    /// The knob that an environment variable sets, if any. The variable must have one of the prefixes.
    pub fn of_variable(variable: &str) -> Option<&'static Knob> {
        let bare = PREFIXES
            .iter()
            .find_map(|prefix| variable.strip_prefix(prefix))?;
        Self::ALL.iter().find(|knob| knob.name == bare)
    }

    /// Its name, without a prefix.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What it does, in one line.
    pub fn description(&self) -> &'static str {
        self.description
    }

    /// Whether the oracle takes it from the environment for every mode. Such a knob cannot make two modes the same.
    pub fn is_inherited(&self) -> bool {
        self.inherited
    }

    /// Its value in `options`, as [`Options::set`] reads it.
    pub fn value(&self, options: &Options) -> String {
        (self.get)(options)
    }
}

impl Options {
    /// Sets the knob of this name: see [`Knob::named`].
    pub fn set(&mut self, name: &str, value: &str) -> Result<(), KnobError> {
        let knob = Knob::named(name)?;
        let bad = |expected| KnobError::BadValue {
            name: name.into(),
            value: value.into(),
            expected,
        };
        (knob.set)(self, &value.trim().to_ascii_lowercase()).map_err(bad)
    }
}

fn nearest(text: &str, names: impl Iterator<Item = &'static str>) -> &'static str {
    let likeness = |name: &str| {
        strsim::sorensen_dice(text, name) + strsim::normalized_damerau_levenshtein(text, name)
    };
    names
        .max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
        .unwrap_or_default()
}
