//! Planted bugs: one-line faults that prove that the fuzzer detects what it claims to.
//!
//! They exist only under the feature `planted-bugs`. Without it [`Plant`] has no variant and
//! [`planted!`](crate::planted) is false at compile time.
//!
//! A hook is an `if planted!(..)` statement of its own, which overwrites a value or leaves early.
//! With every hook deleted, what remains is the right code.

macro_rules! plants {
    ($($kind:literal { $($variant:ident $name:literal $conditions:literal [$($blame:literal),+] $what:literal;)* })*) => {
        /// A fault that can be switched on.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Plant {
            $($(#[doc = $what] #[cfg(feature = "planted-bugs")] $variant,)*)*
        }

        impl Plant {
            /// Every plant in this build.
            pub const ALL: &[Plant] = &[$($(#[cfg(feature = "planted-bugs")] Self::$variant,)*)*];

            /// The value of `JITFUZZ_PLANT` that selects it.
            pub fn name(self) -> &'static str {
                match self {
                    $($(#[cfg(feature = "planted-bugs")] Self::$variant => $name,)*)*
                }
            }

            /// The kind of bug, as the generator's idioms are grouped. The shape `classic` reaches
            /// those of kind `classic`.
            pub fn kind(self) -> &'static str {
                match self {
                    $($(#[cfg(feature = "planted-bugs")] Self::$variant => $kind,)*)*
                }
            }

            /// How many independent conditions a program and its options must meet for it to show.
            pub fn conditions(self) -> u8 {
                match self {
                    $($(#[cfg(feature = "planted-bugs")] Self::$variant => $conditions,)*)*
                }
            }

            /// The pass, tier or transition that holds the fault, as blame names it. Shared code
            /// has several.
            pub fn culprits(self) -> &'static [&'static str] {
                match self {
                    $($(#[cfg(feature = "planted-bugs")] Self::$variant => &[$($blame),+],)*)*
                }
            }

            /// The mistake, in one line.
            pub fn description(self) -> &'static str {
                match self {
                    $($(#[cfg(feature = "planted-bugs")] Self::$variant => $what,)*)*
                }
            }
        }
    };
}

plants! {
    "classic" {
        BaselineF2iNan "baseline-f2i-nan" 1 ["baseline"]
            "The baseline compiler converts NaN to the largest integer instead of 0";
        BaselineIdivTraps "baseline-idiv-traps" 1 ["baseline"]
            "The baseline compiler lets MIN / -1 reach idiv, which crashes";
        BaselineIincLost "baseline-iinc-lost" 1 ["baseline"]
            "The baseline compiler drops a wide iinc, so that its loop never ends";
        FoldShiftUnmasked "fold-shift-unmasked" 2 ["fold"] "Constant folding does not mask the count of an int shift";
        BackendUnorderedLess "backend-unordered-less" 2 ["backend"]
            "The optimizer's back end treats NaN as less in fcmpg and dcmpg";
        DecodedIushrSigned "decoded-iushr-signed" 1 ["decoded-interpreter"]
            "The decoded interpreter's iushr shifts the sign in";
        OsrDropsLongHigh "osr-drops-long-high" 2 ["osr"] "An OSR entry loses the upper half of long locals";
        DeoptSwapsStackTop "deopt-swaps-stack-top" 2 ["deopt"]
            "Deoptimization swaps the top two operands when they are of one kind";
        StackMapMissesSlot "stack-map-misses-slot" 2 ["gc"] "The optimizer's stack maps leave out their last reference";
    }
    "store motion" {
        StoresIgnoreChecks "stores-ignore-checks" 3 ["stores"]
            "A store is dropped as overwritten though a check between the two may throw";
        StoresIgnoreAliasedLoads "stores-ignore-aliased-loads" 3 ["stores"]
            "A store is dropped as overwritten though a load through another reference or index reads it";
        LoadsIgnoreBackEdges "loads-ignore-back-edges" 2 ["loads", "hoist"]
            "The search for the write that a load sees does not follow back edges";
        StaticsSurviveCalls "statics-survive-calls" 3 ["loads", "hoist"]
            "A static field is taken to keep its value over a call";
        AliasIndexesDiffer "alias-indexes-differ" 3 ["loads", "stores", "hoist"]
            "A constant index and a variable one are taken to differ";
    }
    "narrow vector lanes" {
        VectorShortUshr "vector-short-ushr" 3 ["vectorize"] "An unsigned shift is vectorized in 16-bit lanes";
        VectorNarrowingDropped "vector-narrowing-dropped" 3 ["vectorize"]
            "A cast to a type narrower than the lanes is vectorized as nothing";
        VectorSplatUnmasked "vector-splat-unmasked" 3 ["backend"]
            "A scalar is spread over narrow lanes without being cut to their size";
        VectorShiftMaskedByLane "vector-shift-masked-by-lane" 4 ["vectorize"]
            "A shift count is masked by the width of the lane instead of the int";
        VectorOperandOverwritten "vector-operand-overwritten" 3 ["backend"]
            "Without AVX2, a vector result overwrites the right operand before it is read";
    }
    "trip counts" {
        MainLoopBoundWraps "main-loop-bound-wraps" 3 ["unroll", "vectorize"]
            "The bound of an unrolled loop overflows for a limit near MIN or MAX";
        MainLoopIgnoresStride "main-loop-ignores-stride" 2 ["unroll", "vectorize"]
            "The bound of an unrolled loop is computed as if the stride were 1";
        InductionNeverWraps "induction-never-wraps" 3 ["ranges"] "A loop counter is taken never to overflow";
        PredicateMissesInclusiveEnd "predicate-misses-inclusive-end" 3 ["predicates"]
            "A loop predicate leaves out the last trip of a loop that tests <= or >=";
        PredicateTestsLastOnly "predicate-tests-last-only" 3 ["predicates"]
            "A loop predicate tests only the last index, not the first";
    }
    "integer identities" {
        LoadsForwardUnnarrowed "loads-forward-unnarrowed" 2 ["loads"]
            "A value stored in a byte, char or short reads back whole";
        AlgebraWiderCastDropped "algebra-wider-cast-dropped" 2 ["algebra"]
            "A cast to char after a cast to byte is dropped";
        AlgebraShiftSumWraps "algebra-shift-sum-wraps" 3 ["algebra"]
            "Two shifts are merged though their counts add up to the width or more";
        AlgebraLongCountMask "algebra-long-count-mask" 3 ["algebra"]
            "A mask of 31 is dropped from the count of a long shift";
        AlgebraSignedRotation "algebra-signed-rotation" 3 ["algebra"]
            "A signed shift is accepted as half of a rotation";
        StrengthDivisionFloors "strength-division-floors" 2 ["strength"]
            "Division by a power of two rounds down instead of toward zero";
        StrengthRemainderSign "strength-remainder-sign" 2 ["strength"]
            "A remainder by a negative constant multiplies back with the wrong sign";
        RangesAbsNeverNegative "ranges-abs-never-negative" 3 ["ranges"]
            "The absolute value of MIN is taken not to be negative";
        ImmediateSignExtended "immediate-sign-extended" 2 ["backend"]
            "A long constant between 2^31 and 2^32 becomes a 32-bit immediate";
        ReturnUnnarrowed "return-unnarrowed" 2 ["translation"]
            "Optimized code returns a byte, char or short without narrowing it";
    }
    "unsigned and folded compares" {
        UnsignedBoundOfAnySign "unsigned-bound-of-any-sign" 3 ["unsigned-compare"]
            "`0 <= i && i < n` becomes one unsigned test though n may be negative";
        UnsignedFloorInclusive "unsigned-floor-inclusive" 3 ["unsigned-compare"] "A folded range test takes > for >=";
        UnsignedEmptyRange "unsigned-empty-range" 3 ["unsigned-compare"]
            "A range test whose ends are the wrong way round is folded";
        RangesUnsignedAsSigned "ranges-unsigned-as-signed" 2 ["ranges"]
            "An unsigned comparison is decided from signed ranges that reach below zero";
        RangesSumNeverWraps "ranges-sum-never-wraps" 3 ["ranges"] "The range of an int sum ignores overflow";
        AlgebraMinForMax "algebra-min-for-max" 3 ["algebra"]
            "A select becomes min or max whichever way round its values are";
        SwitchSearchMissesPivot "switch-search-misses-pivot" 3 ["backend"]
            "The binary search of a sparse switch misses the key in its middle";
    }
    "exceptions and code motion" {
        HoistDivision "hoist-division" 3 ["hoist"] "An invariant integer division leaves its loop without its check";
        IfConversionDivides "if-conversion-divides" 3 ["if-conversion"]
            "A division is run before the branch that tests its divisor";
        InlineForgetsOuterHandlers "inline-forgets-outer-handlers" 3 ["inline"]
            "A method that is inlined two deep throws past the handlers of the outermost";
        FailedInstanceofNotNull "failed-instanceof-not-null" 3 ["null-checks"]
            "A reference that fails instanceof is taken not to be null";
        ArraySizeZeroRefused "array-size-zero-refused" 2 ["translation"]
            "Optimized code throws for an array of length zero";
        BaselineBoundsSigned "baseline-bounds-signed" 2 ["baseline"]
            "The baseline compiler lets a negative index through";
    }
    "vector dependences" {
        VectorDistanceOffByOne "vector-distance-off-by-one" 4 ["vectorize"]
            "A dependence one element short of the vector length is missed";
        VectorArraysNeverAlias "vector-arrays-never-alias" 4 ["vectorize"]
            "Accesses through different references are taken to be independent";
        VectorIgnoresVariableOffsets "vector-ignores-variable-offsets" 4 ["vectorize"]
            "Offsets that are only known at run time are taken to be far apart";
        VectorIgnoresLaterLoads "vector-ignores-later-loads" 4 ["vectorize"]
            "A load after a store is not tested for a dependence";
        ArgumentsNeverAlias "arguments-never-alias" 3 ["loads", "stores", "hoist", "null-checks", "vectorize"]
            "Two reference arguments are taken to be different objects";
    }
    "OSR and deoptimization state" {
        OsrOperandsOneSlotEach "osr-operands-one-slot-each" 3 ["osr"]
            "An OSR entry of the optimizer takes a long or double operand for one slot";
        ExitConstantTruncated "exit-constant-truncated" 2 ["deopt"]
            "A constant in a frame state keeps only its low 32 bits";
        ExitHighFloatRegisters "exit-high-float-registers" 3 ["deopt"] "An exit reads xmm8 to xmm13 as xmm0 to xmm5";
        PredicateRepeatsPeeledTrip "predicate-repeats-peeled-trip" 3 ["predicates"]
            "A failed loop predicate resumes with the counter one stride behind";
    }
    "escape analysis" {
        EscapeFieldUnnarrowed "escape-field-unnarrowed" 3 ["escape"]
            "A byte, char or short field of a removed object holds a whole int";
        EscapeRebuildsUnlocked "escape-rebuilds-unlocked" 3 ["escape"]
            "A removed object is rebuilt without the locks that are held on it";
        EscapeRebuildsTwice "escape-rebuilds-twice" 3 ["escape", "deopt"]
            "A removed object that a frame holds twice is rebuilt as two objects";
        LoadsIgnoreArraycopy "loads-ignore-arraycopy" 3 ["loads", "hoist"]
            "An array element is taken to keep its value over an arraycopy";
    }
    "fill and copy loops" {
        ArraycopyAlwaysForward "arraycopy-always-forward" 3 ["backend"] "An overlapping arraycopy runs forward";
    }
    "floating point" {
        AlgebraAddsZero "algebra-adds-zero" 2 ["algebra"] "Adding 0.0 is dropped, though it turns -0.0 into 0.0";
        AlgebraInexactReciprocal "algebra-inexact-reciprocal" 2 ["algebra"]
            "Division by any constant becomes multiplication by its reciprocal";
        AlgebraFloatEqualsItself "algebra-float-equals-itself" 3 ["algebra"] "A float is taken to equal itself";
        AlgebraIntThroughFloat "algebra-int-through-float" 2 ["algebra"]
            "An int that is converted to float and back is taken to be unchanged";
        MinMaxIgnoreZeroSign "min-max-ignore-zero-sign" 3 ["backend"]
            "The min and max intrinsics do not tell 0.0 from -0.0";
    }
    "reductions" {
        ReductionMaxFromZero "reduction-max-from-zero" 4 ["vectorize"] "A vectorized max reduction starts from 0";
        ReductionLowHalfOnly "reduction-low-half-only" 3 ["backend"]
            "A 256-bit reduction combines only its low 128 bits";
        ReductionDropsStart "reduction-drops-start" 2 ["vectorize"]
            "A vectorized reduction forgets the value that it started from";
        ReductionOfDifferences "reduction-of-differences" 3 ["vectorize"]
            "A running difference is vectorized like a sum";
    }
    "class initialization" {
        LoadsIgnoreInitializers "loads-ignore-initializers" 3 ["loads", "hoist"]
            "Memory is taken to be unchanged by a class initializer";
        NewSkipsInitialization "new-skips-initialization" 2 ["translation"]
            "Optimized code makes an instance without initializing its class";
        CallSkipsInitialization "call-skips-initialization" 2 ["translation"]
            "Optimized code calls or inlines a static method without initializing its class";
    }
    "spills, GC roots, dispatch" {
        RegisterSurvivesAllocation "register-survives-allocation" 3 ["gc"]
            "A reference is kept in a register over an allocation, which may move its object";
        StackMapsIgnoreBackEdges "stack-maps-ignore-back-edges" 3 ["gc"]
            "A reference that is only used in the next iteration is not a root";
        HierarchyNeverUndone "hierarchy-never-undone" 3 ["hierarchy"]
            "A frame on the stack goes on trusting the class hierarchy after a class has loaded";
        TypeGuardAcceptsSubclasses "type-guard-accepts-subclasses" 3 ["type-profile"]
            "The guard on a profiled receiver lets a subclass through";
        ShiftLosesRcx "shift-loses-rcx" 3 ["backend"] "Without BMI2, a variable shift does not restore rcx";
        FloatsSurviveCalls "floats-survive-calls" 3 ["backend"] "Float registers are taken to be kept over a Java call";
    }
    "blind spots" {
        RebuildForgetsFieldRoots "rebuild-forgets-field-roots" 4 ["escape", "gc"]
            "The fields of a removed object are not roots while deoptimization allocates it";
        LockKeptAfterThrow "lock-kept-after-throw" 3 ["translation", "inline"]
            "An optimized synchronized method without handlers keeps its lock when it throws";
        LremCannotThrow "lrem-cannot-throw" 3 ["baseline", "translation"]
            "The flow analysis leaves lrem out of the opcodes that can throw";
        StoreCheckAnyArray "store-check-any-array" 3 ["null-checks"]
            "A store check is dropped for a value that was loaded from any array, not just the same one";
        TraceOmitsCallers "trace-omits-callers" 2 ["inline"]
            "A stack trace leaves out the frames that a method is inlined into";
        InterfacesDisjoint "interfaces-disjoint" 3 ["null-checks"]
            "Two interfaces are taken to have no instance in common if neither extends the other";
        RunningInitializerIsDone "running-initializer-is-done" 4 ["baseline", "translation"]
            "Code that is compiled while a class is being initialized never checks that class again";
        NotEqualEndsLoop "not-equal-ends-loop" 3 ["predicates"]
            "A loop that tests its counter with != is taken to start short of its limit";
        VectorDropsInnerOffset "vector-drops-inner-offset" 3 ["vectorize"]
            "The vectorizer loses the constant of an index that adds it before an invariant";
    }
    // The hooks of these plants join their conditions with `&`, not `&&`. A branch for each
    // condition would be a coverage edge, and would lead a guided fuzzer to the plant.
    "deep" {
        ReductionsShareIdentity "reductions-share-identity" 4 ["vectorize"]
            "A vectorized loop that also stores starts all its reductions from the identity of the first";
        VectorMinuendSwapped "vector-minuend-swapped" 7 ["vectorize"]
            "In narrow lanes with three accesses, a computed value is subtracted from an invariant variable the wrong way round";
        UnrollOverrunsDownward "unroll-overruns-downward" 7 ["unroll"]
            "The bound of an unrolled loop that counts down by no power of two, to an inclusive and variable limit, is widened by the stride";
        UnrollStaleMerge "unroll-stale-merge" 7 ["unroll"]
            "In an unrolled loop that stores and counts down by more than 1, a long or double that a branch assigns loses what the last copy did";
        RebuildLosesInlinedLock "rebuild-loses-inlined-lock" 4 ["escape", "deopt"]
            "The rebuilt frame of an inlined synchronized method never unlocks a receiver that had been removed";
        RebuildTruncatesWideField "rebuild-truncates-wide-field" 5 ["escape", "deopt"]
            "Under inlined frames, a removed object's long or double field is rebuilt from 32 bits unless it is the first";
        InlineSkipsFinally "inline-skips-finally" 5 ["inline"]
            "An exception in a method that is inlined two deep skips its finally block if a caller is synchronized";
        StrengthWideNeighbour "strength-wide-neighbour" 5 ["strength"]
            "A remainder by a long below -2^48 that is one short of a power of two multiplies back by the power itself";
        AlgebraLongConstantsWrap "algebra-long-constants-wrap" 5 ["algebra"]
            "Two negative long constants that each fit an int are added in 32 bits";
        SelectsOfTwoTypesSwapped "selects-of-two-types-swapped" 5 ["if-conversion"]
            "After a 64-bit comparison, a select of floats that follows one of integers has its values swapped";
        LoadsForwardCharSigned "loads-forward-char-signed" 6 ["loads"]
            "The result of a signed shift that was stored in a char array in an earlier block reads back as a short";
        OsrOddDoubleInTry "osr-odd-double-in-try" 5 ["osr"]
            "An OSR entry of the optimizer inside a synchronized method's try range reads only half of a double local in an odd slot";
    }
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
