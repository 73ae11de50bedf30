//! What the embedded VM's evidence must show for a mode to be confirmed.

use jitfuzz_classfile::instructions;
use jitfuzz_jit::is_guarded;
use jitfuzz_vm::MethodEvidence;

/// Something that happened in a method.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Witness {
    Interpreted,
    Baseline,
    Optimized,
    Compiled,
    OsrEntry,
    RebuiltFrame,
    MovedObject,
}

impl Witness {
    pub(super) fn is_in(self, method: &MethodEvidence) -> bool {
        match self {
            Self::Interpreted => method.interpreted,
            Self::Baseline => method.ran_baseline,
            Self::Optimized => method.ran_optimized,
            Self::Compiled => method.ran_baseline || method.ran_optimized,
            Self::OsrEntry => method.baseline_osr_entries + method.optimized_osr_entries > 0,
            Self::RebuiltFrame => !method.deoptimizations.is_empty(),
            Self::MovedObject => method.moved_under_compiled_frames > 0,
        }
    }

    /// Whether a test method did its own part, whatever its driver did. It must run in the mode's tier, be entered by
    /// OSR if it has a loop, and be deoptimized if it has a loop or a guard.
    ///
    /// That is decided from its code, so a method whose only loop or guard is never reached stays unconfirmed.
    pub(super) fn is_met_by_test(self, test: &MethodEvidence) -> bool {
        let code = || {
            test.method
                .method()
                .code
                .iter()
                .flat_map(|code| instructions(&code.bytes).map_while(Result::ok))
        };
        let has_loop = || code().any(|it| it.targets().any(|target| target <= it.bci));
        let owes_event = || match self {
            Self::OsrEntry => has_loop(),
            Self::RebuiltFrame => has_loop() || code().any(|it| is_guarded(it.opcode)),
            // The references that move may be those of a caller.
            _ => false,
        };
        match self {
            Self::Interpreted | Self::Baseline | Self::Optimized | Self::Compiled => {
                self.is_in(test)
            }
            _ => Self::Compiled.is_in(test) && (self.is_in(test) || !owes_event()),
        }
    }
}
