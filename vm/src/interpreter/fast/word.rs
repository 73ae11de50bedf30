//! The fast interpreter's form of an instruction.

use jitfuzz_classfile::Opcode;

/// An operation with its operands. `a` and `b` are locals unless [`Op`] says otherwise.
#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub(super) struct Word {
    pub op: Op,
    /// The bytes of code that it stands for. A switch has 1, since it never falls through.
    pub length: u8,
    pub a: u8,
    pub b: u8,
    /// A constant, a field's offset, an id, or the distance from this word to a branch's target.
    pub c: i32,
}

impl Word {
    pub const SLOW: Self = Self::new(Op::Slow, 0);

    pub const fn new(op: Op, c: i32) -> Self {
        Self {
            op,
            length: 1,
            a: 0,
            b: 0,
            c,
        }
    }

    pub fn with_pair(self, pair: u16) -> Self {
        let [a, b] = pair.to_le_bytes();
        Self { a, b, ..self }
    }

    /// `a` and `b` as one number.
    #[inline(always)]
    pub fn pair(&self) -> usize {
        u16::from_le_bytes([self.a, self.b]).into()
    }
}

macro_rules! operations {
    (raw: $($raw:ident)*; own: $($(#[$doc:meta])* $own:ident)*) => {
        /// Slots have no types, so one operation often serves several opcodes. Where an operation is not named after
        /// an opcode, a final digit is the instruction's length in bytes, and `Pair` means a value of two slots.
        ///
        /// Below, "the pair" is [`Word::pair`]: `a` and `b` read as one number.
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub(super) enum Op {
            $($raw,)*
            $($(#[$doc])* $own,)*
        }

        impl Op {
            /// The operation that is just this opcode, if there is one.
            pub fn of(opcode: Opcode) -> Option<Self> {
                match opcode {
                    $(Opcode::$raw => Some(Self::$raw),)*
                    _ => None,
                }
            }
        }
    };
}

operations! {
    raw:
    Nop Pop Pop2 Dup DupX1 DupX2 Dup2 Dup2X1 Dup2X2 Swap
    Iaload Laload Aaload Baload Caload Saload Iastore Lastore Aastore Bastore Castore Arraylength
    Iadd Isub Imul Idiv Irem Ineg Ishl Ishr Iushr Iand Ior Ixor
    Ladd Lsub Lmul Ldiv Lrem Lneg Lshl Lshr Lushr Land Lor Lxor
    Fadd Fsub Fmul Fdiv Frem Fneg Dadd Dsub Dmul Ddiv Drem Dneg
    I2l I2f I2d L2i L2f L2d F2i F2l F2d D2i D2l D2f I2b I2c I2s Lcmp Fcmpl Fcmpg Dcmpl Dcmpg
    Ifeq Ifne Iflt Ifge Ifgt Ifle IfIcmpeq IfIcmpne IfIcmplt IfIcmpge IfIcmpgt IfIcmple Goto Jsr
    Monitorenter Monitorexit;

    own:
    /// Left to the runtime: what is rare, and what does not link.
    Slow
    Const1 Const2 Const3
    /// `a` is the low half and `c` the high one.
    ConstPair1
    /// `c` is the low half, and the next word's `c` the high one.
    ConstPair3
    /// `c` is the static slot.
    ConstObject
    Load1 Load2 LoadPair1 LoadPair2 Store1 Store2 StorePair1 StorePair2
    /// The pair is the local, and `c` the count of slots.
    WideLoad WideStore
    /// The pair is the local.
    Increment3 Increment6 Ret
    Tableswitch Lookupswitch
    ReturnVoid ReturnSlot ReturnPair
    GetByte GetChar GetShort GetInt GetPair GetRef PutBoolean PutByte PutShort PutInt PutPair PutRef
    /// `c` is the slot, the pair is the class, and the next word is the access, as to a field.
    Static
    /// `c` is the method, row or selector, and the pair is the count of argument slots.
    CallStatic CallDirect CallVirtual CallInterface
    /// `c` is the class, and the pair is the size in words.
    New
    /// `c` is the class, and `a` the size of an element.
    NewArray
    /// `c` is the class.
    Checkcast Instanceof

    LoadLoad LoadConst StoreLoad LoadGetInt LoadGetRef LoadAddConst
    AddConst MulConst DivConst RemConst AndConst XorConst ShlConst ShrConst UshrConst
    LoadShlConst LoadShrConst LoadUshrConst LoadAndConst LoadOrConst AddLocals LoadI2l AddIntToLong
    LaddStore DaddStore
    /// The constant is as in [`Op::ConstPair3`].
    LmulConst
    /// The second instruction is a `goto`.
    StoreGoto
    AddLocal SubLocal MulLocal XorLocal AddStore XorStore
    /// Both the array and the index are locals.
    LocalsIaload LocalsLaload LocalsAaload LocalsBaload
    /// The index is a local.
    IndexIaload IndexLaload IndexAaload
    LocalsEq LocalsNe LocalsLt LocalsGe LocalsGt LocalsLe
    /// The high half of `c` is the constant, and the low half the distance.
    LocalEq LocalNe LocalLt LocalGe LocalGt LocalLe
    /// `b` is the increment.
    IncrementGoto
}
