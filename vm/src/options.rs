//! Everything that steers a run. Only the limits may change what a program does.

use jitfuzz_classfile::Bci;
use jitfuzz_jit::CompileOptions;

/// The options of one run. The default is ordinary tiering, with no checks and no hooks.
///
/// Each field has a [`Knob`](crate::Knob), named in its description, through which it is set and shown as text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// `INTERP_DECODED`: the plain interpreter takes the place of the fast one.
    pub decoded: bool,
    /// `DISABLE_JIT`: only interpret.
    pub disable_jit: bool,
    /// `JIT_NO_IR`: use only the baseline compiler. It outranks `force_c2`.
    pub no_ir: bool,
    /// `JIT_FORCE_C2`: use only the optimizer.
    pub force_c2: bool,
    /// `JIT_BASELINE_METHODS`: methods of these names, in any letter case, get the baseline compiler and are never inlined.
    /// It outranks `force_c2`.
    pub baseline_methods: Vec<String>,
    /// `JIT_INTERPRETED_METHODS`: methods of these names, in any letter case, are never compiled or inlined.
    pub interpreted_methods: Vec<String>,
    /// `JIT_THRESHOLD`: the call for which a method is compiled; 1 is the first.
    pub threshold: u32,
    /// `TIER_C2_THRESHOLD`: calls and loop trips in baseline code before the optimizer takes over. `None` is four times
    /// `threshold`.
    pub c2_threshold: Option<u32>,
    /// `JIT_OSR`: interpreted loops may enter compiled code.
    pub osr: bool,
    /// `TIER_OSR_BACKEDGE`: the back edge at which they do; 1 is the first.
    pub osr_backedge: u32,
    /// `JIT_OSR_EAGER`: a method with a loop starts each call interpreted, and counts its back edges anew.
    pub osr_eager: bool,
    /// `JIT_OSR_TIER`: which compiler takes a loop, where both are on.
    pub osr_tier: OsrTier,
    /// `OSR_EXIT_AFTER`: code that was entered by OSR leaves at this visit of a loop header; 1 is the first.
    pub osr_exit_after: Option<u32>,
    /// `DEOPT_EAGER`: compiled code leaves at its first guard or loop header.
    pub deopt_eager: bool,
    /// `DEOPT_EAGER_BCI`: compiled code leaves before the instruction at this index, and not at guards.
    pub deopt_eager_bci: Option<Bci>,
    /// `DEOPT_EAGER_SKIP`: how many such places are passed before each exit.
    pub deopt_eager_skip: u32,
    /// `DEOPT_STRESS`: compiled code leaves at every kind of safepoint, each in its turn.
    pub deopt_stress: bool,
    /// `DEOPT_VERIFY`: check each rebuilt frame.
    pub deopt_verify: bool,
    /// `DEOPT_REAL`: changes nothing, since every deoptimization is real.
    pub(crate) deopt_real: bool,
    /// `GC_MOVE_OFTEN`: collect every few allocations, and poison what is left behind.
    pub gc_move_often: bool,
    /// `DBG_GC_STRESS`: collect after this many bytes of allocation.
    pub gc_stress: Option<u64>,
    /// `AUDIT`: keep an [`Audit`](crate::Audit) of the run.
    pub audit: bool,
    /// `DBG_IR_COMPILES`: log each compilation, rejection and deoptimization.
    pub log_compiles: bool,
    /// `JIT_VERIFY_FATAL`: end the run when the IR verifier rejects a method.
    pub verify_fatal: bool,
    /// `JIT_BAILOUT_FATAL`: end the run when any compilation fails.
    pub bailout_fatal: bool,
    /// `JIT_REWRITE_BUDGET`: the most rewrites in the whole run, so that each has a number of its own.
    pub rewrite_budget: Option<u32>,
    /// `STOP_AFTER_COMPILES`: the run ends, as if out of fuel, before the code of this compilation runs; 1 is the first.
    pub stop_after_compiles: Option<u32>,
    /// What the compilers are told. `coverage` and `plant` reach the interpreters too.
    pub compile: CompileOptions,
    /// `NO_VERIFY`: also run classes whose stack maps are missing or wrong, and only interpret. Their types are
    /// inferred instead, so ill-typed code is still refused.
    pub no_verify: bool,
    /// `FUEL`: the most calls and back edges. Large allocations and copies count too.
    pub fuel: Option<u64>,
    /// `MAX_HEAP`: the most bytes of live objects, up to 16 GiB.
    pub max_heap: u64,
    /// `MAX_OUTPUT`: the most bytes of standard output and standard error together.
    pub max_output: u64,
}

impl Options {
    /// The greatest `max_heap`.
    pub(crate) const LARGEST_HEAP: u64 = 16 << 30;

    /// Whether any code may be compiled.
    pub fn compiles(&self) -> bool {
        !self.disable_jit && !self.no_verify
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            decoded: false,
            disable_jit: false,
            no_ir: false,
            force_c2: false,
            baseline_methods: Vec::new(),
            interpreted_methods: Vec::new(),
            threshold: 200,
            c2_threshold: None,
            osr: true,
            osr_backedge: 5000,
            osr_eager: false,
            osr_tier: OsrTier::Tiered,
            osr_exit_after: None,
            deopt_eager: false,
            deopt_eager_bci: None,
            deopt_eager_skip: 0,
            deopt_stress: false,
            deopt_verify: false,
            deopt_real: false,
            gc_move_often: false,
            gc_stress: None,
            audit: false,
            log_compiles: false,
            verify_fatal: false,
            bailout_fatal: false,
            rewrite_budget: None,
            stop_after_compiles: None,
            compile: CompileOptions::default(),
            no_verify: false,
            fuel: None,
            max_heap: 256 << 20,
            max_output: 64 << 20,
        }
    }
}

/// Which compiler takes a loop from the interpreter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OsrTier {
    /// The baseline compiler, until the method is hot enough for the optimizer.
    Tiered,
    /// The two in turn, at each entry of a method's loops.
    Alternate,
    /// Always the baseline compiler.
    Baseline,
    /// Always the optimizer.
    Optimized,
}
