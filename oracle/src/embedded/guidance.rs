//! What a run made the compilers do, as counters for a fuzzer. Compiled code has no edge coverage, so this stands in.

use jitfuzz_classfile::instructions;
use jitfuzz_vm::{Evidence, Pass, Tier, Transition};

/// Room for this many passes, in each family that is indexed by them.
const PASSES: usize = 32;
const OPCODES: usize = 256;

/// Where each family starts.
const FIRED: usize = 0;
const PAIRS: usize = FIRED + 2 * PASSES;
const TRANSITIONS: usize = PAIRS + PASSES * PASSES;
const MOVED: usize = TRANSITIONS + 2 * 8 * 3 * 4 * 2 * 3;
const BY_TIER: usize = MOVED + 2;
const END: usize = BY_TIER + 4 * OPCODES;

const _: () = assert!(Pass::ALL.len() <= PASSES);

/// Counters of what the runs of one input did. libFuzzer keeps an input that takes one to a new power of two.
///
/// They count how often each pass fired, with and without OSR; which pass fired right after which; the outlines of frames
/// that entered or left compiled code; objects that moved under each compiler's frames; and the opcodes of methods that ran
/// in each compiler's code, entered it by OSR, or left it.
#[derive(Clone)]
pub struct Guidance(Box<[u8; END]>);

impl Default for Guidance {
    fn default() -> Self {
        Self(Box::new([0; END]))
    }
}

impl Guidance {
    /// How many counters there are.
    pub const COUNTERS: usize = END;

    /// The counters.
    pub fn counters(&self) -> &[u8] {
        &self.0[..]
    }

    pub(crate) fn clear(&mut self) {
        self.0.fill(0);
    }

    /// The largest count of any one run stands, so that a counter does not depend on the number of modes.
    fn raise(&mut self, counter: usize, count: u64) {
        self.0[counter] = self.0[counter].max(count.try_into().unwrap_or(u8::MAX));
    }

    pub(super) fn add(&mut self, evidence: &Evidence) {
        for compilation in &evidence.compilations {
            let family = FIRED + PASSES * usize::from(compilation.osr.is_some());
            for (index, &(_, pass)) in compilation.stages.iter().enumerate() {
                self.raise(
                    family + pass as usize,
                    compilation.rewrites.get(pass).into(),
                );
                if let Some(&(_, next)) = compilation.stages.get(index + 1) {
                    self.raise(PAIRS + PASSES * pass as usize + next as usize, 1);
                }
            }
        }
        evidence
            .transitions
            .iter()
            .for_each(|transition| self.raise(TRANSITIONS + outline(transition), 1));
        for method in evidence
            .methods
            .iter()
            .filter(|it| (it.ran_baseline || it.ran_optimized) && !it.method.is_built_in())
        {
            self.raise(
                MOVED + usize::from(method.ran_optimized),
                method.moved_under_compiled_frames,
            );
            let entered = method.baseline_osr_entries + method.optimized_osr_entries > 0;
            let paths = [
                method.ran_baseline,
                method.ran_optimized,
                entered,
                !method.deoptimizations.is_empty(),
            ];
            for instruction in method
                .method
                .method()
                .code
                .iter()
                .flat_map(|code| instructions(&code.bytes).flatten())
            {
                for (path, _) in paths.iter().enumerate().filter(|(_, ran)| **ran) {
                    self.raise(BY_TIER + path * OPCODES + instruction.opcode as usize, 1);
                }
            }
        }
    }
}

/// A number whose digits are the parts of a transition, each cut to a few values.
fn outline(it: &Transition) -> usize {
    let digits = [
        (usize::from(it.tier == Tier::Optimized), 2),
        (it.reason.map_or(0, |reason| reason as usize + 1), 8),
        (usize::from(it.frames) - 1, 3),
        (it.operand_slots.into(), 4),
        (it.locks.into(), 2),
        (it.removed_objects.into(), 3),
    ];
    digits.into_iter().fold(0, |number, (digit, base)| {
        number * base + digit.min(base - 1)
    })
}
