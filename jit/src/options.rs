//! Everything that steers a compilation. None of it may change what a program does.

use crate::Plant;
use jitfuzz_classfile::Bci;

/// The options of both compilers. The default is a production setting: all passes, no hooks, no
/// checks.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CompileOptions {
    /// Where code counts [`Context::exit_countdown`](crate::abi::Context::exit_countdown) down, and
    /// may leave.
    #[doc(hidden)]
    pub forced_exits: ForcedExits,
    /// Baseline code counts [`MethodEntry::budget`](crate::abi::MethodEntry::budget) down, and
    /// leaves when it is spent.
    #[doc(hidden)]
    pub tier_up: bool,
    /// Code marks each instruction that it starts.
    pub coverage: bool,
    /// The optimized IR is interpreted instead of being turned into machine code.
    pub interpret_ir: bool,
    /// What the IR verifier checks after each pass.
    pub verify: Lanes,
    /// The IR verifier runs only once, on the IR that the back end gets.
    pub verify_last_only: bool,
    /// The passes that do not run.
    pub disabled_passes: PassSet,
    /// Each compilation stops optimizing after this many rewrites, so that a split can be bisected
    /// to one.
    pub rewrite_limit: Option<u32>,
    /// Each compilation stops optimizing after this stage of the pipeline.
    pub stage_limit: Option<u16>,
    /// Bytes that perturb heuristics (inlining, peeling, unrolling, block order, padding). Each
    /// decision of a compilation takes the next byte, and is left alone once they run out, so their
    /// number is the budget.
    pub control: Vec<u8>,
    /// The register allocator.
    pub allocator: Allocator,
    /// Run regalloc2's checker on the allocation. It costs several times the compilation.
    pub check_allocation: bool,
    /// Compile again with a fresh compiler, and reject the code unless it comes out the same.
    pub check_reuse: bool,
    /// How many registers of each class the allocator may not use. It always keeps enough for any
    /// one instruction.
    pub withheld_registers: u8,
    /// The instruction set extensions that code may use, if the host has them too.
    pub features: CpuFeatures,
    /// Log the IR after each pass.
    pub print_ir: bool,
    /// Log the disassembled machine code.
    pub print_code: bool,
    /// The planted bug that is switched on.
    pub plant: Option<Plant>,
}

/// The places where compiled code offers to leave for the interpreter, though nothing went wrong.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ForcedExits {
    /// At each loop header.
    pub loop_headers: bool,
    /// Before each instruction that has a run-time check: see [`is_guarded`](crate::is_guarded).
    pub guards: bool,
    /// Before each instruction that may call or allocate, and after each call.
    pub safepoints: bool,
    /// Before the instruction at this index, in any method.
    pub at: Option<Bci>,
}

/// The lanes of the IR verifier.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Lanes {
    /// Blocks, edges and operands exist and fit together.
    pub structure: bool,
    /// Each operation gets and gives the types that it is defined for.
    pub types: bool,
    /// Each frame state matches the bytecode's frame at its position.
    pub frame_states: bool,
    /// Memory states form one unbroken chain.
    pub memory_chain: bool,
    /// Blocks are in reverse postorder, and definitions dominate their uses.
    pub arena_order: bool,
}

impl Lanes {
    /// All five.
    pub const ALL: Lanes = Lanes {
        structure: true,
        types: true,
        frame_states: true,
        memory_chain: true,
        arena_order: true,
    };
}

/// One of regalloc2's algorithms.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Allocator {
    /// Backtracking: good code, slowly.
    #[default]
    Ion,
    /// Single-pass: about ten times as quick.
    Fast,
}

/// Extensions beyond SSE2. The default allows all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CpuFeatures {
    /// `popcnt`.
    pub popcnt: bool,
    /// `lzcnt`.
    pub lzcnt: bool,
    /// BMI1 and BMI2: `tzcnt` and the shifts that take any register.
    pub bmi: bool,
    /// 256-bit vectors.
    pub avx2: bool,
}

impl Default for CpuFeatures {
    fn default() -> Self {
        Self {
            popcnt: true,
            lzcnt: true,
            bmi: true,
            avx2: true,
        }
    }
}

impl CpuFeatures {
    /// Those of them that this machine has.
    pub(crate) fn on_host(self) -> Self {
        #[cfg(target_arch = "x86_64")]
        return Self {
            popcnt: self.popcnt && is_x86_feature_detected!("popcnt"),
            lzcnt: self.lzcnt && is_x86_feature_detected!("lzcnt"),
            bmi: self.bmi && is_x86_feature_detected!("bmi1") && is_x86_feature_detected!("bmi2"),
            avx2: self.avx2 && is_x86_feature_detected!("avx2"),
        };
        #[cfg(not(target_arch = "x86_64"))]
        self
    }
}

macro_rules! passes {
    ($($variant:ident $name:literal $what:literal;)*) => {
        /// An optimization that can be counted and switched off.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Pass {
            $(#[doc = $what] $variant,)*
        }

        impl Pass {
            /// Every pass. Stored fuzz inputs select passes by position, so new ones go last.
            pub const ALL: &[Pass] = &[$(Self::$variant,)*];

            /// Its name in knobs and reports.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

passes! {
    Fold "fold" "Constant folding.";
    ValueNumbering "value-numbering" "Reuses a dominating equal value or guard.";
    DeadCode "dead-code" "Removes what nothing uses.";
    Algebra "algebra" "Algebraic identities.";
    Strength "strength" "Multiplication and division by constants.";
    Ranges "ranges" "Decides comparisons from integer ranges and dominating tests.";
    UnsignedCompare "unsigned-compare" "Folds two signed tests into an unsigned one.";
    Branches "branches" "Folds decided branches and merges blocks.";
    IfConversion "if-conversion" "Turns small diamonds into selects.";
    Loads "loads" "Load elimination.";
    Stores "stores" "Store elimination.";
    NullChecks "null-checks" "Removes null checks and type tests whose outcome is known.";
    Hoist "hoist" "Loop-invariant code motion.";
    Peel "peel" "Loop peeling.";
    Unroll "unroll" "Loop unrolling.";
    Predicates "predicates" "Replaces range checks in a loop by guards before it.";
    Vectorize "vectorize" "Vectorizes counted array loops and integer reductions.";
    Inline "inline" "Inlining.";
    Hierarchy "hierarchy" "Devirtualization by class hierarchy.";
    TypeProfile "type-profile" "Devirtualization behind a guard on the profiled receiver.";
    BranchProfile "branch-profile" "Replaces a branch that was never taken by a guard.";
    Escape "escape" "Scalar replacement of objects that do not escape.";
    Locks "locks" "Removes locks on objects that do not escape.";
    Intrinsics "intrinsics" "Replaces library calls by instructions.";
}

/// A set of passes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PassSet(u64);

impl PassSet {
    /// Whether it holds the pass.
    pub fn contains(self, pass: Pass) -> bool {
        self.0 >> pass as u8 & 1 != 0
    }

    /// Adds the pass.
    pub fn insert(&mut self, pass: Pass) {
        self.0 |= 1 << pass as u8;
    }

    /// Its passes, in the order of [`Pass::ALL`].
    pub fn iter(self) -> impl Iterator<Item = Pass> {
        Pass::ALL
            .iter()
            .copied()
            .filter(move |&pass| self.contains(pass))
    }
}

impl FromIterator<Pass> for PassSet {
    fn from_iter<I: IntoIterator<Item = Pass>>(passes: I) -> Self {
        Self(
            passes
                .into_iter()
                .fold(0, |bits, pass| bits | 1 << pass as u8),
        )
    }
}

/// How many rewrites each pass made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PassCounts([u32; Pass::ALL.len()]);

impl PassCounts {
    /// The count of one pass.
    pub fn get(&self, pass: Pass) -> u32 {
        self.0[pass as usize]
    }

    pub(crate) fn count(&mut self, pass: Pass) {
        self.0[pass as usize] += 1;
    }
}

impl std::ops::AddAssign for PassCounts {
    fn add_assign(&mut self, other: Self) {
        for (sum, count) in self.0.iter_mut().zip(other.0) {
            *sum = sum.saturating_add(count);
        }
    }
}
