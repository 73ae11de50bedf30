//! What ran where: the proof that a mode did what its name says.

use jitfuzz_classfile::{Bci, ClassFile, Method};
use jitfuzz_jit::{Bailout, Decision, Pass, PassCounts, Reason, Tier};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

/// The record of one run.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Evidence {
    /// Each method with bytecode that ran, the library's too.
    pub methods: Vec<MethodEvidence>,
    /// Each compilation, in order, with those that failed.
    pub compilations: Vec<Compilation>,
    /// How often each pass fired, over all compilations.
    pub rewrites: PassCounts,
    /// The pass that made the last rewrite of the latest compilation that reached `JIT_REWRITE_LIMIT`.
    pub pass_at_limit: Option<Pass>,
    /// Collections.
    pub collections: u64,
    /// Objects that were moved while a compiled frame referred to them.
    pub moved_under_compiled_frames: u64,
    /// Objects that the optimizer had removed and a deoptimization allocated.
    pub rebuilt_objects: u64,
    /// The kinds of frame that entered or left compiled code.
    pub transitions: BTreeSet<Transition>,
    /// The same transitions, each with the method whose code was entered or left.
    #[doc(hidden)]
    pub transitions_by_method: Vec<(MethodRef, Transition)>,
    /// Exceptions by internal class name, counted as their stack traces are filled.
    pub exceptions: BTreeMap<String, u64>,
}

impl Evidence {
    /// The first method of this name that ran, in the class of this internal name.
    pub fn method(&self, class: &str, name: &str) -> Option<&MethodEvidence> {
        self.methods
            .iter()
            .find(|it| it.method.class().name == class && it.method.method().name == name)
    }

    /// The compilations that failed, each with its reason. The IR verifier's are [`Bailout::Rejected`].
    pub fn bailouts(&self) -> impl Iterator<Item = (&Compilation, &Bailout)> {
        self.compilations
            .iter()
            .filter_map(|compilation| Some((compilation, compilation.result.as_ref().err()?)))
    }
}

/// How one method ran.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MethodEvidence {
    /// The method.
    pub method: MethodRef,
    /// Some of it ran in the interpreter.
    pub interpreted: bool,
    /// Some of it ran as baseline code.
    pub ran_baseline: bool,
    /// Some of it ran as optimized code, on its own or inlined.
    pub ran_optimized: bool,
    /// Back edges that it took while interpreted. They are counted only where the JIT or coverage is on.
    pub interpreted_back_edges: u64,
    /// OSR entries into baseline code.
    pub baseline_osr_entries: u64,
    /// OSR entries into optimized code.
    pub optimized_osr_entries: u64,
    /// How often a frame of it was rebuilt, inlined ones too, by the compiler and the reason.
    pub deoptimizations: Vec<(Tier, Reason, u64)>,
    /// Objects that were moved while a frame of its compiled code referred to them.
    pub moved_under_compiled_frames: u64,
    /// With `COVERAGE` on, the [`coverage`] bits of each instruction at its bci. Otherwise it is empty.
    pub coverage: Vec<u8>,
}

/// The outline of a frame as it moved between the interpreter and compiled code. The counts stop at 255.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Transition {
    /// The compiler.
    pub tier: Tier,
    /// Why it left, or `None` for an OSR entry.
    pub reason: Option<Reason>,
    /// The frames that it stands for.
    pub frames: u8,
    /// The slots of operands in the innermost.
    pub operand_slots: u8,
    /// The locks of synchronized methods.
    pub locks: u8,
    /// The objects that had been removed.
    pub removed_objects: u8,
    /// Whether one of those had its monitor held.
    pub restored_lock: bool,
    /// Whether allocating them took a collection.
    pub collected: bool,
}

/// The counts of a [`Transition`], before they are capped.
pub(crate) struct FrameCounts {
    pub frames: usize,
    pub operand_slots: usize,
    pub locks: usize,
    pub removed_objects: usize,
}

impl Transition {
    pub(crate) fn new(tier: Tier, reason: Option<Reason>, counts: FrameCounts) -> Self {
        let capped = |count: usize| u8::try_from(count).unwrap_or(u8::MAX);
        Self {
            tier,
            reason,
            frames: capped(counts.frames),
            operand_slots: capped(counts.operand_slots),
            locks: capped(counts.locks),
            removed_objects: capped(counts.removed_objects),
            restored_lock: false,
            collected: false,
        }
    }
}

/// One attempt to compile. It displays as a line of the log.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Compilation {
    /// The method.
    pub method: MethodRef,
    /// The compiler.
    pub tier: Tier,
    /// The loop header, if it was for OSR.
    pub osr: Option<Bci>,
    /// How often each pass fired.
    pub rewrites: PassCounts,
    /// The passes in the order in which they fired, each with the stage that `JIT_STAGE_LIMIT` knows it by.
    pub stages: Vec<(u16, Pass)>,
    /// What the optimizer decided, in order. A decision may be there more than once.
    pub decisions: Vec<Decision>,
    /// The bytes of machine code, or why there is none.
    pub result: Result<usize, Bailout>,
}

impl fmt::Display for Compilation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let compiler = if self.tier == Tier::Baseline {
            "baseline"
        } else {
            "ir"
        };
        let method = format!(
            "{}{}",
            self.method,
            self.osr
                .map_or(String::new(), |bci| format!(" (OSR at {bci})"))
        );
        match &self.result {
            Ok(bytes) => write!(f, "[{compiler}] compiled {method}: {bytes} bytes"),
            Err(Bailout::Rejected { stage, problem, .. }) => {
                write!(
                    f,
                    "[{compiler}] verifier rejected {method} after {stage}: {problem}"
                )
            }
            Err(why) => write!(f, "[{compiler}] declined {method}: {why}"),
        }
    }
}

/// The bits of [`MethodEvidence::coverage`]. Each says that the instruction started in that way.
pub mod coverage {
    pub use jitfuzz_jit::abi::coverage::{BASELINE, IN_TRY, OPTIMIZED, OSR};

    /// It ran in the fast interpreter.
    pub const FAST: u8 = 16;
    /// It ran in the decoded interpreter.
    pub const DECODED: u8 = 32;
    /// It ran in a frame that a deoptimization had rebuilt.
    pub const REBUILT: u8 = 64;
}

/// A method of a loaded class. It displays as `pkg/Main.main([Ljava/lang/String;)V`, and is equal by that name.
#[derive(Clone)]
pub struct MethodRef {
    pub(crate) class: Arc<ClassFile>,
    pub(crate) index: usize,
    pub(crate) built_in: bool,
}

impl MethodRef {
    /// The class that declares it.
    pub fn class(&self) -> &ClassFile {
        &self.class
    }

    /// Its name, descriptor and code.
    pub fn method(&self) -> &Method {
        &self.class.methods[self.index]
    }

    /// Whether it is not the program's own: it is the library's, or was made for an `invokedynamic`.
    pub fn is_built_in(&self) -> bool {
        self.built_in
    }
}

impl PartialEq for MethodRef {
    fn eq(&self, other: &Self) -> bool {
        let this = self.method();
        let that = other.method();
        self.class.name == other.class.name
            && this.name == that.name
            && this.descriptor == that.descriptor
    }
}

impl Eq for MethodRef {}

impl fmt::Display for MethodRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}.{}{}",
            self.class.name,
            self.method().name,
            self.method().descriptor
        )
    }
}

impl fmt::Debug for MethodRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
