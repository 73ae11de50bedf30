//! The part of the bytecode that a compiler takes.

use jitfuzz_classfile::Opcode::{self, *};
use jitfuzz_classfile::{Code, Format, instructions};

/// What a *compiler* takes, whatever the VM around it has. The test of each program is built to fit, and what does not
/// fit, such as hashing its results and catching its exceptions, is left to its callers.
///
/// ```
/// use jitfuzz_classfile::Opcode;
/// use jitfuzz_classgen::Subset;
///
/// let subset = Subset::ALL.without_calls().without_opcodes([Opcode::Frem]);
/// assert!(subset.has(Opcode::Iaload) && !subset.has(Opcode::Invokestatic));
/// assert!(!Subset::LEAF.has(Opcode::Iaload));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Subset {
    /// A bit for each opcode that it does not have.
    lacking: [u128; 2],
    pub(crate) has_handlers: bool,
    /// Whether a local slot may hold one type and later another.
    pub(crate) shares_slots: bool,
}

impl Default for Subset {
    fn default() -> Self {
        Self::ALL
    }
}

impl Subset {
    /// Any method.
    pub const ALL: Self = Self {
        lacking: [0; 2],
        has_handlers: true,
        shares_slots: true,
    };

    /// Arithmetic, locals and branches: no calls, no handlers, no objects, and one type for each slot.
    pub const LEAF: Self = Self::ALL
        .without_calls()
        .without_handlers()
        .without_objects()
        .with_one_type_per_slot();

    const fn without_range(mut self, first: Opcode, last: Opcode) -> Self {
        let mut byte = first as usize;
        while byte <= last as usize {
            self.lacking[byte / 128] |= 1 << (byte % 128);
            byte += 1;
        }
        self
    }

    /// No instruction that invokes a method, and so no constructor either.
    pub const fn without_calls(self) -> Self {
        self.without_range(Invokevirtual, Invokedynamic)
    }

    /// An empty exception table. The test may still throw.
    pub const fn without_handlers(self) -> Self {
        Self {
            has_handlers: false,
            ..self
        }
    }

    /// No reference, no array and no field, not even a static one.
    pub const fn without_objects(self) -> Self {
        self.without_range(AconstNull, AconstNull)
            .without_range(Aload, Aload)
            .without_range(Aload0, Saload)
            .without_range(Astore, Astore)
            .without_range(Astore0, Sastore)
            .without_range(IfAcmpeq, IfAcmpne)
            .without_range(Jsr, Ret)
            .without_range(Areturn, Areturn)
            .without_range(Getstatic, Invokespecial)
            .without_range(Invokeinterface, Monitorexit)
            .without_range(Multianewarray, Ifnonnull)
            .without_range(JsrW, JsrW)
    }

    /// No local slot is used again for another variable.
    pub const fn with_one_type_per_slot(self) -> Self {
        Self {
            shares_slots: false,
            ..self
        }
    }

    /// None of these. A load or a store stands for its short forms too, as `iload` does for `iload_0`.
    pub fn without_opcodes(self, opcodes: impl IntoIterator<Item = Opcode>) -> Self {
        self.keeping(false, opcodes)
    }

    /// No other than these, and their short forms.
    pub fn with_only_opcodes(self, opcodes: impl IntoIterator<Item = Opcode>) -> Self {
        self.keeping(true, opcodes)
    }

    fn keeping(self, keeps_named: bool, opcodes: impl IntoIterator<Item = Opcode>) -> Self {
        let named = Vec::from_iter(opcodes);
        let is_named = |it: &Opcode| named.contains(it) || named.contains(&general_form(*it));
        let dropped = Opcode::ALL
            .into_iter()
            .filter(|it| is_named(it) != keeps_named);
        dropped.fold(self, |subset, it| subset.without_range(it, it))
    }

    /// What both take.
    pub fn and(self, other: Self) -> Self {
        Self {
            lacking: [0, 1].map(|half| self.lacking[half] | other.lacking[half]),
            has_handlers: self.has_handlers && other.has_handlers,
            shares_slots: self.shares_slots && other.shares_slots,
        }
    }

    /// Whether it takes an opcode.
    pub fn has(self, opcode: Opcode) -> bool {
        self.lacking[opcode as usize / 128] >> (opcode as usize % 128) & 1 == 0
    }

    pub(crate) fn has_all(self, opcodes: &[Opcode]) -> bool {
        opcodes.iter().all(|&it| self.has(it))
    }

    /// Whether it can load, store and return an int, a long, a float, a double or a reference, in that order.
    pub(crate) fn has_family(self, family: usize) -> bool {
        let member = |first: Opcode, offset: usize| self.has(Opcode::ALL[first as usize + offset]);
        [Iload, Istore, Ireturn]
            .into_iter()
            .all(|it| member(it, family))
            && (4 * family..4 * family + 4).all(|it| member(Iload0, it) && member(Istore0, it))
    }

    /// Whether it takes any instruction and any handler.
    pub(crate) fn has_all_code(self) -> bool {
        self.lacking == [0; 2] && self.has_handlers
    }

    /// The first thing in a method's code that it does not take. It does not look at the types of the slots.
    pub fn first_lack(self, code: &Code) -> Option<&'static str> {
        let mut opcodes = instructions(&code.bytes)
            .flatten()
            .flat_map(|it| [Some(it.opcode), it.wide.then_some(Wide)])
            .flatten();
        match opcodes.find(|&it| !self.has(it)) {
            None if !self.has_handlers && !code.handlers.is_empty() => Some("a handler"),
            opcode => opcode.map(Opcode::mnemonic),
        }
    }
}

/// `iload` for `iload_0`.
pub(crate) fn general_form(opcode: Opcode) -> Opcode {
    let (general, first) = match opcode.format() {
        Format::ImplicitLocal(_) if opcode < Istore0 => (Iload, Iload0),
        Format::ImplicitLocal(_) => (Istore, Istore0),
        _ => return opcode,
    };
    Opcode::ALL[general as usize + (opcode as usize - first as usize) / 4]
}
