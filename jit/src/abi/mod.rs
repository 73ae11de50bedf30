//! The layouts that compiled code and the VM agree on.
//!
//! Compiled code reaches run-time state only through the [`Context`] register, so it holds no address and is the same
//! on every run.
//!
//! | register | role |
//! |---|---|
//! | `r15` | the [`Context`] |
//! | `r14` | fuel; written back to the context whenever Rust code runs |
//! | `rbp` | frame pointer |
//! | `rax`, `rdx`, `xmm14`, `xmm15` | scratch; `rax` also carries results (floats as bits) and a callee's [`MethodId`] |
//! | the rest | lost over a Java call, kept over a call into the runtime |
//!
//! ```text
//! rbp + 16 + 8n   argument n: one word for each argument, the receiver first
//! rbp + 8         return address, which identifies the caller's site and so its stack map
//! rbp             the caller's rbp
//! rbp - 8 - 8n    frame slot n: locals and operands (baseline), or references and spills (optimizer)
//! rsp + 8n        outgoing argument n
//! ```
//!
//! Arguments are not roots: a callee moves them into its own frame before its first safepoint. The upper half of a word
//! that holds an `int` or a `float` is undefined.
//!
//! A method that throws leaves the exception in [`Context::exception`] and returns. Its caller tests that field.
//!
//! An OSR entry takes the interpreter's frame as its arguments: a word for each local slot, then for each occupied
//! stack slot, then the lock object if the method is synchronized. A `long` or `double` is spread over its two slots,
//! 32 bits in each, the low half first.

mod context;
pub mod object;

pub use context::{
    ClassEntry, Context, InterfaceEntry, MAX_CLASSES, MAX_METHODS, MAX_STATICS, MethodEntry,
};
pub(crate) use context::{Stubs, offset};

use jitfuzz_classfile::Bci;

macro_rules! index_types {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(transparent)]
        pub struct $name(pub u32);

        impl $name {
            /// The position in its table.
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

index_types! {
    /// A class, interface or array class: an index into [`Context::classes`].
    ClassId;
    /// A method: an index into [`Context::methods`].
    MethodId;
    /// A word of [`Context::statics`]: a static field, or a lazily made constant object.
    StaticSlot;
    /// The key of an interface call in a class's [`ClassEntry::interface_table`].
    Selector;
}

impl ClassId {
    /// No class. It ends a list of supertypes.
    pub const NONE: ClassId = ClassId(0);
}

impl MethodId {
    /// No method. A dispatch table holds it where selection fails or has yet to be done; a call that lands on it reaches
    /// the VM, which links the call site itself.
    pub const UNLINKED: MethodId = MethodId(0);
}

impl Selector {
    /// Ends an interface table, paired with [`MethodId::UNLINKED`].
    pub const END: Selector = Selector(0);
}

/// An instruction of a method.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    /// The method.
    pub method: MethodId,
    /// The instruction.
    pub bci: Bci,
}

/// The bits that compiled code sets in an instruction's byte of [`Context::coverage`] as it starts that instruction.
/// The other bits are the VM's.
pub mod coverage {
    /// It ran in baseline code.
    pub const BASELINE: u8 = 1;
    /// It ran in optimized code.
    pub const OPTIMIZED: u8 = 2;
    /// It ran in code that was entered by OSR.
    pub const OSR: u8 = 4;
    /// It ran compiled, inside a `try` range.
    pub const IN_TRY: u8 = 8;
}
