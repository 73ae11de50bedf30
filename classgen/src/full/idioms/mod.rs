//! The idioms: one for each kind of bug that compilers are known to have, and a few that are free of any pattern.
//!
//! Each is a function that pushes statements. Triggers are narrow, so each varies all that it can, and takes its
//! constants, fields and arrays from the program's small pools.

mod arithmetic;
mod calls;
mod copies;
mod declared;
mod escape;
mod exceptions;
mod flow;
mod frames;
mod headers;
mod indexes;
mod initialization;
mod library;
mod linkage;
mod lone_faults;
mod long_loops;
mod merges;
mod monitors;
mod opcodes;
mod operands;
mod ranges;
mod references;
mod store_runs;
mod stores;
mod strings;
mod switches;
mod thresholds;
mod trips;
mod type_tests;
mod vectors;

use super::builder::Builder;
use super::table::Topic;
use crate::library::{Library, Requirement};
pub(super) use indexes::localize_arrays;
pub(super) use operands::rare_constant;

/// How an idiom is written.
enum Source {
    Function(fn(&Builder)),
    /// By the one generator over the table.
    Table(Topic),
}

macro_rules! idioms {
    ($($variant:ident $name:literal $loop_share:literal $source:expr,)*) => {
        /// Stored inputs name an idiom by its position, so new ones go last.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Idiom {
            $($variant,)*
        }

        impl Idiom {
            pub(crate) const ALL: [Self; [$($name,)*].len()] = [$(Self::$variant,)*];

            pub(crate) fn name(self) -> &'static str {
                [$($name,)*][self as usize]
            }

            /// How often it is drawn for a production compiler, relative to the others.
            pub(crate) fn loop_share(self) -> usize {
                [$($loop_share,)*][self as usize]
            }

            fn source(self) -> Source {
                use Source::{Function, Table};
                match self {
                    $(Self::$variant => $source,)*
                }
            }
        }
    };
}

impl Idiom {
    pub(crate) fn build(self, builder: &Builder) {
        match self.source() {
            Source::Function(build) => build(builder),
            Source::Table(topic) => library::calls_of(builder, topic),
        }
    }

    /// Whether a library has what it is about.
    pub(super) fn is_in(self, library: Library) -> bool {
        match self.topic() {
            Some(topic) => topic.is_in(library),
            None => self != Self::ValueClasses || library.has(Requirement::VALUES),
        }
    }

    /// Whether it works on whatever classes the program has declared, though it declares none itself.
    pub(super) fn takes_classes(self) -> bool {
        use Idiom::*;
        matches!(
            self,
            EscapeAnalysis
                | OsrState
                | Spills
                | Dispatch
                | TypeTests
                | ReferenceArrays
                | MergedAllocations
                | RemovedObjects
                | ObjectMethods
        )
    }

    /// Whether it is about the classes that it declares.
    pub(super) fn declares_classes(self) -> bool {
        use Idiom::*;
        matches!(
            self,
            ValueClasses | DeclaredClasses | Initializers | Linkage | PatternSwitches
        )
    }

    /// Whether much of it is left without calls, handlers and objects.
    pub(super) fn is_about_numbers(self) -> bool {
        use Idiom::*;
        matches!(
            self,
            Statements
                | TripCounts
                | IntegerIdentities
                | UnsignedCompares
                | FloatingPoint
                | Reductions
                | Spills
                | FreeFlow
                | Opcodes
                | OperandPairs
                | ManyCases
                | ProvableRanges
                | LongLoops
                | LoopHeaders
        )
    }

    /// Whether it leaves it to repair to make its cases sound.
    pub(super) fn needs_repair(self) -> bool {
        use Idiom::*;
        matches!(
            self,
            ValueClasses
                | DeclaredClasses
                | RemovedObjects
                | Initializers
                | LoopHeaders
                | IndexSums
                | Thresholds
                | CopyChains
                | BuiltStrings
                | Linkage
                | PatternSwitches
        )
    }

    /// Whether it is about what a compiler rebuilds at a branch that it left out.
    pub(super) fn needs_profile(self) -> bool {
        use Idiom::*;
        matches!(
            self,
            EscapeAnalysis | MergedAllocations | RemovedObjects | CopyChains | ValueClasses
        )
    }

    /// The part of the table that it is about.
    pub(super) fn topic(self) -> Option<Topic> {
        match self.source() {
            Source::Function(_) => None,
            Source::Table(topic) => Some(topic),
        }
    }
}

idioms! {
    Statements "statements" 2 Function(flow::statements),
    StoreMotion "store-motion" 8 Function(stores::store_motion),
    NarrowLanes "narrow-lanes" 12 Function(vectors::narrow_lanes),
    TripCounts "trip-counts" 8 Function(trips::trip_counts),
    IntegerIdentities "integer-identities" 6 Function(arithmetic::integer_identities),
    UnsignedCompares "unsigned-compares" 6 Function(trips::unsigned_compares),
    ExceptionMotion "exception-motion" 4 Function(exceptions::exception_motion),
    VectorDependences "vector-dependences" 12 Function(vectors::vector_dependences),
    OsrState "osr-state" 2 Function(frames::osr_state),
    EscapeAnalysis "escape-analysis" 4 Function(escape::escape_analysis),
    FloatingPoint "floating-point" 3 Function(arithmetic::floating_point),
    FillCopy "fill-copy" 6 Function(copies::fill_copy),
    Reductions "reductions" 8 Function(vectors::reductions),
    StringBuilders "string-builders" 3 Function(strings::string_builders),
    ClassInit "class-init" 2 Function(initialization::class_init),
    Spills "spills" 1 Function(frames::spills),
    Dispatch "dispatch" 1 Function(calls::dispatch),
    Calls "calls" 1 Function(calls::calls),
    FreeFlow "free-flow" 2 Function(flow::free_flow),
    Opcodes "opcodes" 1 Function(opcodes::opcodes),
    LoneFault "lone-fault" 1 Function(lone_faults::lone_fault),
    TypeTests "type-tests" 2 Function(type_tests::type_tests),
    ReferenceArrays "reference-arrays" 2 Function(references::reference_arrays),
    HeldReferences "held-references" 1 Function(references::held_references),
    Monitors "monitors" 1 Function(monitors::monitors),
    LocalArrays "local-arrays" 3 Function(indexes::local_arrays),
    IndexForms "index-forms" 3 Function(indexes::index_forms),
    OperandPairs "operand-pairs" 2 Function(operands::operand_pairs),
    ManyCases "many-cases" 1 Function(switches::many_cases),
    ProvableRanges "provable-ranges" 16 Function(ranges::provable_ranges),
    LibraryLanes "library-lanes" 12 Function(ranges::library_lanes),
    LongLoops "long-loops" 7 Function(long_loops::long_loops),
    MergedAllocations "merged-allocations" 5 Function(merges::merged_allocations),
    StoreRuns "store-runs" 3 Function(store_runs::store_runs),
    StringMethods "string-methods" 9 Table(Topic::Strings),
    ArrayMethods "array-methods" 7 Table(Topic::Arrays),
    ObjectMethods "object-methods" 5 Table(Topic::Objects),
    RawMemory "raw-memory" 12 Table(Topic::Memory),
    MethodHandles "method-handles" 3 Table(Topic::Handles),
    Digests "digests" 2 Table(Topic::Digests),
    VectorApi "vector-api" 14 Table(Topic::Vectors),
    ValueClasses "value-classes" 44 Function(declared::value_classes),
    DeclaredClasses "declared-classes" 8 Function(declared::declared_classes),
    RemovedObjects "removed-objects" 7 Function(merges::removed_objects),
    Initializers "initializers" 5 Function(initialization::initializers),
    LoopHeaders "loop-headers" 10 Function(headers::loop_headers),
    IndexSums "index-sums" 6 Function(indexes::index_sums),
    Thresholds "thresholds" 5 Function(thresholds::thresholds),
    CopyChains "copy-chains" 7 Function(copies::copy_chains),
    BuiltStrings "built-strings" 6 Function(strings::built_strings),
    Linkage "linkage" 2 Function(linkage::linkage),
    PatternSwitches "pattern-switches" 3 Function(switches::pattern_switches),
}
