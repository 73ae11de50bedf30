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
    ($($variant:ident $name:literal $build:path,)*) => {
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

            pub(crate) fn build(self, builder: &Builder) {
                match self {
                    $(Self::$variant => $build(builder),)*
                }
            }
        }
    };
}

idioms! {
    Statements "statements" flow::statements,
    StoreMotion "store-motion" stores::store_motion,
    NarrowLanes "narrow-lanes" vectors::narrow_lanes,
    TripCounts "trip-counts" trips::trip_counts,
    IntegerIdentities "integer-identities" arithmetic::integer_identities,
    UnsignedCompares "unsigned-compares" trips::unsigned_compares,
    ExceptionMotion "exception-motion" exceptions::exception_motion,
    VectorDependences "vector-dependences" vectors::vector_dependences,
    OsrState "osr-state" frames::osr_state,
    EscapeAnalysis "escape-analysis" escape::escape_analysis,
    FloatingPoint "floating-point" arithmetic::floating_point,
    FillCopy "fill-copy" copies::fill_copy,
    Reductions "reductions" vectors::reductions,
    StringBuilders "string-builders" strings::string_builders,
    ClassInit "class-init" initialization::class_init,
    Spills "spills" frames::spills,
    Dispatch "dispatch" calls::dispatch,
    Calls "calls" calls::calls,
    FreeFlow "free-flow" flow::free_flow,
    Opcodes "opcodes" opcodes::opcodes,
}
