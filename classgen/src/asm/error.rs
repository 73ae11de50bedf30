//! Why the assembler refuses code.

use jitfuzz_classfile::Opcode;

/// Code that the assembler refused. From [`Program::build`](crate::Program::build) it means a bug in the generator.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cannot assemble {method} at offset {offset}: {refusal}")]
#[non_exhaustive]
pub struct BuildError {
    /// The class, the method's name and its descriptor.
    pub method: String,
    /// The length of the code when it was refused.
    pub offset: usize,
    /// What was wrong.
    #[doc(hidden)]
    pub refusal: Refusal,
}

/// What was wrong with refused code.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// An operand or a local has the wrong type.
    #[error("expected {expected}, found {found}")]
    WrongType {
        /// What the instruction takes.
        expected: String,
        /// What was there.
        found: String,
    },
    /// An instruction takes more than the stack holds.
    #[error("the operand stack is empty")]
    StackUnderflow,
    /// A stack shuffle would take half of a long or a double.
    #[error("{0} would split a long or a double")]
    SplitsValue(Opcode),
    /// The types at a jump do not fit the frame of its label.
    #[error("the jump does not fit its label")]
    JumpMismatch,
    /// The types that fall into a label do not fit its frame.
    #[error("the code before the label does not fit it")]
    FallThroughMismatch,
    /// An instruction follows one that never falls through, with no label between.
    #[error("unreachable code with no label")]
    Unreachable,
    /// The locals somewhere in a `try` body do not fit the frame of its handler.
    #[error("the handler could not accept the locals of its try body")]
    HandlerMismatch,
    /// A `try` was ended and never begun, or the reverse.
    #[error("begin_try and end_try do not pair up")]
    UnbalancedTry,
    /// Control can run past the last instruction.
    #[error("the code falls off its end")]
    FallsOffEnd,
    /// A label that is used was bound twice, or never.
    #[error("a label must be bound exactly once")]
    LabelBinding,
    /// A switch has no keys in its table, keys past `Integer.MAX_VALUE`, or keys that do not rise.
    #[error("the keys of the switch are not a rising sequence")]
    SwitchKeys,
    /// A jump spans over 32 KiB, or the method over 64 KiB.
    #[error("the code is too long")]
    TooLong,
    /// The opcode was given to a method that writes another sort of instruction, or the class version forbids it.
    #[error("{0} cannot be written here")]
    Misplaced(Opcode),
    /// A descriptor is malformed.
    #[error("`{0}` is not a valid descriptor")]
    Descriptor(String),
}
