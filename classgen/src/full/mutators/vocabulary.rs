//! What fresh inputs and mutators may write, and how often they choose each generator.

use jitfuzz_classfile::Opcode;

use crate::full::{Idiom, Kind};
use crate::input::Stream;
use crate::{Filter, Focus, Library};

/// How often each idiom starts an input under an even focus, relative to the others and to 1 for each classic category.
/// An idiom with many cases, or with narrow triggers, gets more.
const IDIOMS: [(Idiom, usize); Idiom::ALL.len()] = {
    use Idiom::*;
    [
        (Statements, 5),
        (StoreMotion, 8),
        (NarrowLanes, 12),
        (TripCounts, 12),
        (IntegerIdentities, 14),
        (UnsignedCompares, 10),
        (ExceptionMotion, 8),
        (VectorDependences, 12),
        (OsrState, 4),
        (EscapeAnalysis, 10),
        (FloatingPoint, 6),
        (FillCopy, 7),
        (Reductions, 10),
        (StringBuilders, 1),
        (ClassInit, 3),
        (Spills, 3),
        (Dispatch, 4),
        (Calls, 3),
        (FreeFlow, 4),
        (Opcodes, 2),
        (LoneFault, 4),
        (TypeTests, 3),
        (ReferenceArrays, 2),
        (HeldReferences, 2),
        (Monitors, 3),
        (LocalArrays, 2),
        (IndexForms, 4),
        (OperandPairs, 5),
        (ManyCases, 1),
        (ProvableRanges, 3),
        (LibraryLanes, 1),
        (LongLoops, 1),
        (MergedAllocations, 2),
        (StoreRuns, 1),
        (StringMethods, 1),
        (ArrayMethods, 1),
        (ObjectMethods, 1),
        (RawMemory, 1),
        (MethodHandles, 1),
        (Digests, 1),
        (VectorApi, 1),
        (ValueClasses, 6),
        (DeclaredClasses, 3),
        (RemovedObjects, 2),
        (Initializers, 2),
        (LoopHeaders, 4),
        (IndexSums, 3),
        (Thresholds, 1),
        (CopyChains, 1),
        (BuiltStrings, 1),
        (Linkage, 1),
        (PatternSwitches, 1),
    ]
};

#[derive(Clone, Copy, Default)]
pub(crate) struct Vocabulary {
    pub(crate) filter: Filter,
    pub(crate) focus: Focus,
    pub(crate) library: Library,
}

impl Vocabulary {
    pub(crate) fn pick_generator(&self, random: &mut Stream) -> Kind {
        self.pick_scaled(random, |_| 1)
    }

    /// The same, with each generator's weight multiplied by a factor above zero.
    pub(crate) fn pick_scaled(&self, random: &mut Stream, factor: impl Fn(Kind) -> usize) -> Kind {
        if let Some(allowed) = self.filter.allowed_kinds() {
            return allowed[random.weighted(allowed.iter().map(|&kind| factor(kind)))];
        }
        let position = random.weighted(Kind::all().map(|kind| self.weight(kind) * factor(kind)));
        Kind::all().nth(position).expect("it is one of them")
    }

    /// Whether the library and the compiler have what a generator is about.
    pub(super) fn has(&self, kind: Kind) -> bool {
        let subset = self.filter.subset;
        kind.is_in(self.library)
            && match kind {
                _ if subset.has_all_code() => true,
                Kind::Idiom(idiom) if subset.has(Opcode::Aload) => {
                    idiom.topic().is_none() && !idiom.declares_classes()
                }
                Kind::Idiom(idiom) => idiom.is_about_numbers(),
                Kind::Snippet(_) => false,
            }
    }

    fn weight(&self, kind: Kind) -> usize {
        match (kind, self.focus) {
            _ if !self.has(kind) => 0,
            // Most bugs of a young compiler are in single instructions.
            (Kind::Idiom(Idiom::Opcodes), _) if !self.filter.subset.has_all_code() => 30,
            (Kind::Idiom(idiom), Focus::Even) => IDIOMS[idiom as usize].1,
            (Kind::Idiom(idiom), Focus::Loops) => idiom.loop_share(),
            (Kind::Snippet(_), Focus::Even) => 1,
            // A snippet has no Java form, which a report to a JDK's team needs.
            (Kind::Snippet(_), Focus::Loops) => 0,
        }
    }
}
