//! What a run knows of each method that it has touched: counts, profiles, coverage and code.

use super::hierarchy::Dependency;
use crate::metadata::{Handle, Method, Site};
use crate::runtime::{InterpreterFrame, Runtime};
use crate::{MethodEvidence, coverage};
use jitfuzz_classfile::Bci;
use jitfuzz_jit::abi::ClassId;
use jitfuzz_jit::{BranchProfile, CodeId, Compiler, OsrEntry, Reason, Tier};

/// The receiver profile of a call that has seen several classes.
const MANY_RECEIVERS: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub struct ActivityId(u32);

/// The records of a run. Only their buffers are kept for the next one.
#[derive(Default)]
pub struct Tiers {
    activities: Vec<Activity>,
    /// With coverage on, a byte for each byte of each method's code.
    coverage: Vec<u8>,
    /// With profiles on, a word for each byte of each method's code. A branch uses its first two words to count how
    /// often it fell through and was taken. A call uses its first word for the class of its receiver.
    profiles: Vec<u32>,
    pub(super) dependencies: Vec<Dependency>,
    pub(super) forced_exits: u32,
    /// Kept for its buffers. It is taken out during a compilation, which borrows the whole runtime.
    pub(super) compiler: Option<Box<Compiler>>,
}

pub struct Activity {
    method: Handle<Method>,
    /// Where its part of the coverage and of the profiles starts.
    pub(super) base: u32,
    /// Calls towards the threshold.
    pub(super) calls: u32,
    /// Back edges towards OSR.
    pub(super) loop_trips: u32,
    pub(super) interpreted_calls: u64,
    pub(super) back_edges: u64,
    /// Whether its baseline code has spent its budget.
    pub(super) is_hot: bool,
    /// Whether the options, or the directive in its name, keep both compilers off it.
    pub(super) stays_interpreted: bool,
    /// The compilers that failed on it as a whole.
    pub(super) refused_by: Vec<Tier>,
    pub(super) entry: Option<CodeId>,
    pub(super) loops: Vec<LoopCode>,
    /// Where a speculation has failed.
    pub(super) traps: Vec<Bci>,
    /// How often a speculation in its code has failed, in an inlined method too.
    pub(super) failed_speculations: u32,
    pub(super) baseline_osr_entries: u64,
    pub(super) optimized_osr_entries: u64,
    pub(super) deoptimizations: Vec<(Tier, Reason, u64)>,
    /// Objects that were moved while a frame of its compiled code referred to them.
    pub moved: u64,
}

/// What came of asking a compiler for an OSR entry.
pub(super) struct LoopCode {
    pub entry: OsrEntry,
    pub asked: Tier,
    pub code: Option<CodeId>,
}

impl Tiers {
    /// The record of a method that has been called or compiled.
    #[inline]
    pub fn of(&mut self, method: Handle<Method>) -> &mut Activity {
        &mut self.activities[method.activity.get().expect("the method has a record").0 as usize]
    }

    /// The words of an instruction's profile, if its method has one.
    fn profile(&mut self, site: Site) -> Option<&mut [u32; 2]> {
        let base = self.activities[site.method.activity.get()?.0 as usize].base as usize;
        self.profiles
            .get_mut(base + site.bci.index()..)?
            .first_chunk_mut()
    }

    pub fn record_branch(&mut self, site: Site, taken: bool) {
        if let Some(counts) = self.profile(site) {
            counts[usize::from(taken)] = counts[usize::from(taken)].saturating_add(1);
        }
    }

    pub fn record_receiver(&mut self, site: Site, ClassId(class): ClassId) {
        if let Some([seen, _]) = self.profile(site) {
            *seen = if *seen == ClassId::NONE.0 || *seen == class {
                class
            } else {
                MANY_RECEIVERS
            };
        }
    }

    pub(super) fn branch_profile(&mut self, site: Site) -> BranchProfile {
        self.profile(site)
            .map(|&mut [not_taken, taken]| BranchProfile { taken, not_taken })
            .unwrap_or_default()
    }

    pub(super) fn only_receiver(&mut self, site: Site) -> Option<ClassId> {
        let [seen, _] = *self.profile(site)?;
        (seen != ClassId::NONE.0 && seen != MANY_RECEIVERS).then_some(ClassId(seen))
    }

    /// Notes that an interpreter starts the instruction at `bci` of a frame. Coverage must be on.
    pub fn cover(&mut self, frame: InterpreterFrame, bci: Bci, interpreter: u8) {
        let index = self.of(frame.method).base as usize + bci.index();
        self.coverage[index] |= interpreter | if frame.rebuilt { coverage::REBUILT } else { 0 };
    }
}

impl Runtime {
    /// Whether the interpreters must report branches, back edges or instructions.
    pub fn watches_interpreter(&self) -> bool {
        self.options.compiles() || self.options.compile.coverage
    }

    /// A method's record, which is opened at its first use.
    #[inline]
    pub(super) fn activity(&mut self, method: Handle<Method>) -> &mut Activity {
        if method.activity.get().is_none() {
            self.open_activity(method);
        }
        self.tiers.of(method)
    }

    fn open_activity(&mut self, method: Handle<Method>) {
        let tiers = &mut self.tiers;
        let base = tiers.coverage.len().max(tiers.profiles.len());
        if self.options.compile.coverage {
            tiers.coverage.resize(base + method.bytes().len(), 0);
            self.metadata.machine.context_mut().coverage = tiers.coverage.as_mut_ptr();
        }
        if self.options.compiles() && !self.options.no_ir {
            tiers.profiles.resize(base + method.bytes().len(), 0);
        }
        method
            .activity
            .set(Some(ActivityId(tiers.activities.len() as u32)));
        tiers.activities.push(Activity {
            method,
            base: base as u32,
            calls: 0,
            loop_trips: 0,
            interpreted_calls: 0,
            back_edges: 0,
            is_hot: false,
            stays_interpreted: method.name().contains("__interpreted")
                || self
                    .options
                    .interpreted_methods
                    .iter()
                    .any(|name| name.eq_ignore_ascii_case(method.name())),
            refused_by: Vec::new(),
            entry: None,
            loops: Vec::new(),
            traps: Vec::new(),
            failed_speculations: 0,
            baseline_osr_entries: 0,
            optimized_osr_entries: 0,
            deoptimizations: Vec::new(),
            moved: 0,
        });
        let budget = self
            .options
            .c2_threshold
            .unwrap_or(self.options.threshold.saturating_mul(4));
        self.context().methods[method.id.index()].budget = budget.try_into().unwrap_or(i32::MAX);
    }

    pub fn start_tiering(&mut self) {
        self.tiers.forced_exits = 0;
        self.reload_exit_countdown();
    }

    /// Drops all code and records, and gives the evidence of the methods that ran.
    pub fn end_tiering(&mut self) -> Vec<MethodEvidence> {
        let tiers = &mut self.tiers;
        let machine = &mut self.metadata.machine;
        let close = |activity: Activity| {
            let method = activity.method;
            let base = activity.base as usize;
            let entry = &machine.context().methods[method.id.index()];
            let ran_baseline = entry.ran_baseline;
            let ran_optimized = entry.ran_optimized;
            let interpreted =
                activity.interpreted_calls > 0 || !activity.deoptimizations.is_empty();
            machine.reset_method(method.id);
            method.activity.set(None);
            method.plain_entry.set(false);
            (interpreted || ran_baseline || ran_optimized).then(|| MethodEvidence {
                method: method.reference(),
                interpreted,
                ran_baseline,
                ran_optimized,
                interpreted_back_edges: activity.back_edges,
                baseline_osr_entries: activity.baseline_osr_entries,
                optimized_osr_entries: activity.optimized_osr_entries,
                deoptimizations: activity.deoptimizations,
                moved_under_compiled_frames: activity.moved,
                coverage: tiers
                    .coverage
                    .get(base..base + method.bytes().len())
                    .unwrap_or_default()
                    .to_vec(),
            })
        };
        let methods = tiers.activities.drain(..).filter_map(close).collect();
        machine.clear();
        tiers.coverage.clear();
        tiers.profiles.clear();
        tiers.dependencies.clear();
        methods
    }
}
