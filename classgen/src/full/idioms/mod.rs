//! The idioms: one for each kind of bug that compilers are known to have, and a few that are free of any pattern.
//!
//! Each is a function that pushes statements. Triggers are narrow, so each varies all that it can, and takes its
//! constants, fields and arrays from the program's small pools.

mod arithmetic;
mod calls;
mod copies;
mod escape;
mod exceptions;
mod flow;
mod frames;
mod indexes;
mod initialization;
mod lone_faults;
mod monitors;
mod opcodes;
mod operands;
mod references;
mod stores;
mod strings;
mod switches;
mod trips;
mod type_tests;
mod vectors;

use super::builder::Builder;
pub(super) use indexes::localize_arrays;
pub(super) use operands::rare_constant;

macro_rules! idioms {
    ($($variant:ident $name:literal $loop_share:literal $build:path,)*) => {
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

            /// How often a seed draws it under a focus on loops, relative to the others.
            pub(crate) fn loop_share(self) -> usize {
                [$($loop_share,)*][self as usize]
            }

            pub(crate) fn build(self, builder: &Builder) {
                match self {
                    $(Self::$variant => $build(builder),)*
                }
            }
        }
    };
}

idioms! {
    Statements "statements" 2 flow::statements,
    StoreMotion "store-motion" 8 stores::store_motion,
    NarrowLanes "narrow-lanes" 16 vectors::narrow_lanes,
    TripCounts "trip-counts" 8 trips::trip_counts,
    IntegerIdentities "integer-identities" 6 arithmetic::integer_identities,
    UnsignedCompares "unsigned-compares" 6 trips::unsigned_compares,
    ExceptionMotion "exception-motion" 4 exceptions::exception_motion,
    VectorDependences "vector-dependences" 14 vectors::vector_dependences,
    OsrState "osr-state" 2 frames::osr_state,
    EscapeAnalysis "escape-analysis" 4 escape::escape_analysis,
    FloatingPoint "floating-point" 3 arithmetic::floating_point,
    FillCopy "fill-copy" 6 copies::fill_copy,
    Reductions "reductions" 10 vectors::reductions,
    StringBuilders "string-builders" 3 strings::string_builders,
    ClassInit "class-init" 1 initialization::class_init,
    Spills "spills" 1 frames::spills,
    Dispatch "dispatch" 1 calls::dispatch,
    Calls "calls" 1 calls::calls,
    FreeFlow "free-flow" 2 flow::free_flow,
    Opcodes "opcodes" 1 opcodes::opcodes,
    LoneFault "lone-fault" 0 lone_faults::lone_fault,
    TypeTests "type-tests" 0 type_tests::type_tests,
    ReferenceArrays "reference-arrays" 0 references::reference_arrays,
    HeldReferences "held-references" 0 references::held_references,
    Monitors "monitors" 0 monitors::monitors,
    LocalArrays "local-arrays" 0 indexes::local_arrays,
    IndexForms "index-forms" 0 indexes::index_forms,
    OperandPairs "operand-pairs" 0 operands::operand_pairs,
    ManyCases "many-cases" 0 switches::many_cases,
}
