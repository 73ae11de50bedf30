//! What is at fault in a VM, in a form that fits any backend.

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
}
