//! Planted bugs: one-line faults that prove that the fuzzer detects what it claims to.
//!
//! They exist only under the feature `planted-bugs`. Without it [`Plant`] has no variant and [`planted!`](crate::planted)
//! is false at compile time.

macro_rules! plants {
    ($($variant:ident $name:literal $what:literal;)*) => {
        /// A fault that can be switched on.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Plant {
            $(#[doc = $what] #[cfg(feature = "planted-bugs")] $variant,)*
        }

        impl Plant {
            /// Every plant in this build.
            pub const ALL: &[Plant] = &[$(#[cfg(feature = "planted-bugs")] Self::$variant,)*];

            /// The value of `JITFUZZ_PLANT` that selects it.
            pub fn name(self) -> &'static str {
                match self {
                    $(#[cfg(feature = "planted-bugs")] Self::$variant => $name,)*
                }
            }

            /// The mistake, in one line.
            pub fn description(self) -> &'static str {
                match self {
                    $(#[cfg(feature = "planted-bugs")] Self::$variant => $what,)*
                }
            }
        }
    };
}

plants! {
    BaselineF2iNan "baseline-f2i-nan" "The baseline compiler converts NaN to the largest integer instead of 0";
    BaselineIdivTraps "baseline-idiv-traps" "The baseline compiler lets MIN / -1 reach idiv, which crashes";
    BaselineIincLost "baseline-iinc-lost" "The baseline compiler drops a wide iinc, so that its loop never ends";
    FoldShiftUnmasked "fold-shift-unmasked" "Constant folding does not mask the count of an int shift";
    BackendUnorderedLess "backend-unordered-less" "The optimizer's back end treats NaN as less in fcmpg and dcmpg";
    DecodedIushrSigned "decoded-iushr-signed" "The decoded interpreter's iushr shifts the sign in";
    OsrDropsLongHigh "osr-drops-long-high" "An OSR entry loses the upper half of long locals";
    DeoptSwapsStackTop "deopt-swaps-stack-top" "Deoptimization swaps the top two operands when they are of one kind";
    StackMapMissesSlot "stack-map-misses-slot" "The optimizer's stack maps leave out their last reference";
}

/// Whether an `Option<Plant>` is the named plant: `planted!(options.plant, FoldShiftUnmasked)`.
#[cfg(feature = "planted-bugs")]
#[macro_export]
macro_rules! planted {
    ($active:expr, $name:ident) => {
        $active == Some($crate::Plant::$name)
    };
}

/// Whether an `Option<Plant>` is the named plant: never, in this build.
#[cfg(not(feature = "planted-bugs"))]
#[macro_export]
macro_rules! planted {
    ($active:expr, $name:ident) => {
        Option::<$crate::Plant>::is_some(&$active)
    };
}
