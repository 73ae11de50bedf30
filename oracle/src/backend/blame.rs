//! What is at fault in a VM, in a form that fits any backend.

use std::collections::BTreeSet;

/// The part of a VM that a failure is blamed on, and the evidence.
#[derive(Clone, Debug)]
pub(crate) struct Blame {
    /// The name of the pass, tier, transition or flag.
    pub(crate) culprit: &'static str,
    /// A few lines for a person.
    pub(crate) explanation: String,
    /// IR and machine code, for the end of a report.
    pub(crate) listings: String,
    /// The start of the finding's signature.
    pub(crate) signature: String,
    /// Whether the signature goes on with the most telling kind of instruction in the program.
    pub(crate) needs_refinement: bool,
    /// The flags that switch the culprit off, if any do.
    pub(crate) cure: Vec<String>,
    /// The kinds of operation without any one of which the program passes, or for a crash the flags of its cure.
    /// They tell two bugs of one signature apart.
    pub(crate) needs: BTreeSet<String>,
}
