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
mod initialization;
mod opcodes;
mod stores;
mod strings;
mod trips;
mod vectors;

use super::builder::Builder;

macro_rules! idioms {
    ($($variant:ident $name:literal $loop_share:literal $build:path,)*) => {
        /// The order is that of the kind bytes of records.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Idiom {
            $($variant,)*
        }

        impl Idiom {
            pub(crate) const ALL: [Self; 20] = [$(Self::$variant,)*];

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
}
