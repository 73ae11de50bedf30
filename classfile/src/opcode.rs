//! The one table of opcodes (JVMS 6.5). It drives the decoder, the verifier and the disassembler.

use std::fmt;

use crate::Kind::{self, Double as D, Float as F, Int as I, Long as L, Ref as A};

/// How an opcode's operands are laid out after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    /// No operand.
    None,
    /// A signed byte.
    Byte,
    /// A signed 16-bit value.
    Short,
    /// A local's index: one byte, or two under `wide`.
    Local,
    /// No operand bytes: the opcode itself names this local.
    ImplicitLocal(u8),
    /// A local's index and a signed increment: a byte each, or two each under `wide`.
    Iinc,
    /// A one-byte pool index.
    PoolByte,
    /// A two-byte pool index.
    Pool,
    /// A pool index, the count of argument slots with the receiver, and a zero.
    InvokeInterface,
    /// A pool index and two zeros.
    InvokeDynamic,
    /// A pool index and a count of dimensions.
    MultiArray,
    /// An element type's code.
    NewArray,
    /// A 16-bit offset.
    Branch,
    /// A 32-bit offset.
    WideBranch,
    /// Padding, a default, a range and one offset for each key in it.
    TableSwitch,
    /// Padding, a default and sorted pairs of key and offset.
    LookupSwitch,
    /// Another instruction, with wider operands.
    Wide,
}

macro_rules! opcodes {
    (@effect) => { None };
    (@effect [$($pop:ident),*]) => { Some((&[$($pop),*], None)) };
    (@effect [$($pop:ident),*] $push:ident) => { Some((&[$($pop),*], Some($push))) };
    ($($byte:literal $name:ident $mnemonic:literal ($($format:tt)+) $([$($pop:ident),*] $(-> $push:ident)?)?;)*) => {
        /// One of the JVM's 202 opcodes. `opcode as u8` is its encoding.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u8)]
        pub enum Opcode {
            $(#[doc = concat!("`", $mnemonic, "`")] $name = $byte,)*
        }

        impl Opcode {
            /// Every opcode, at the index of its encoding.
            pub const ALL: [Opcode; 202] = [$(Opcode::$name),*];

            /// The opcode that this byte encodes.
            #[inline]
            pub const fn from_byte(byte: u8) -> Option<Opcode> {
                match byte {
                    $($byte => Some(Opcode::$name),)*
                    _ => None,
                }
            }

            /// The name that the JVMS gives it.
            pub const fn mnemonic(self) -> &'static str {
                match self {
                    $(Opcode::$name => $mnemonic,)*
                }
            }

            /// The layout of its operands.
            #[inline]
            pub const fn format(self) -> Format {
                match self {
                    $(Opcode::$name => Format::$($format)+,)*
                }
            }

            /// The kinds that it pops, bottom to top, and the kind that it pushes, where the opcode alone fixes them.
            ///
            /// `astore` is listed as popping a reference, though it also takes a return address.
            #[inline]
            pub const fn effect(self) -> Option<(&'static [Kind], Option<Kind>)> {
                match self {
                    $(Opcode::$name => opcodes!(@effect $([$($pop),*] $($push)?)?),)*
                }
            }
        }
    };
}

impl Opcode {
    /// The opcode of this name.
    pub fn from_mnemonic(mnemonic: &str) -> Option<Opcode> {
        Opcode::ALL
            .into_iter()
            .find(|opcode| opcode.mnemonic() == mnemonic)
    }

    /// Whether control can pass straight to the next instruction. After a `jsr` it only gets there through a `ret`.
    pub const fn falls_through(self) -> bool {
        use Opcode::*;
        !self.is_return()
            && !matches!(
                self,
                Goto | GotoW | Jsr | JsrW | Ret | Tableswitch | Lookupswitch | Athrow
            )
    }

    /// Whether it is one of the six returns.
    pub const fn is_return(self) -> bool {
        use Opcode::*;
        matches!(
            self,
            Ireturn | Lreturn | Freturn | Dreturn | Areturn | Return
        )
    }
}

impl fmt::Display for Opcode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.mnemonic())
    }
}

opcodes! {
    0 Nop "nop" (None) [];
    1 AconstNull "aconst_null" (None) [] -> A;
    2 IconstM1 "iconst_m1" (None) [] -> I;
    3 Iconst0 "iconst_0" (None) [] -> I;
    4 Iconst1 "iconst_1" (None) [] -> I;
    5 Iconst2 "iconst_2" (None) [] -> I;
    6 Iconst3 "iconst_3" (None) [] -> I;
    7 Iconst4 "iconst_4" (None) [] -> I;
    8 Iconst5 "iconst_5" (None) [] -> I;
    9 Lconst0 "lconst_0" (None) [] -> L;
    10 Lconst1 "lconst_1" (None) [] -> L;
    11 Fconst0 "fconst_0" (None) [] -> F;
    12 Fconst1 "fconst_1" (None) [] -> F;
    13 Fconst2 "fconst_2" (None) [] -> F;
    14 Dconst0 "dconst_0" (None) [] -> D;
    15 Dconst1 "dconst_1" (None) [] -> D;
    16 Bipush "bipush" (Byte) [] -> I;
    17 Sipush "sipush" (Short) [] -> I;
    18 Ldc "ldc" (PoolByte);
    19 LdcW "ldc_w" (Pool);
    20 Ldc2W "ldc2_w" (Pool);
    21 Iload "iload" (Local) [] -> I;
    22 Lload "lload" (Local) [] -> L;
    23 Fload "fload" (Local) [] -> F;
    24 Dload "dload" (Local) [] -> D;
    25 Aload "aload" (Local) [] -> A;
    26 Iload0 "iload_0" (ImplicitLocal(0)) [] -> I;
    27 Iload1 "iload_1" (ImplicitLocal(1)) [] -> I;
    28 Iload2 "iload_2" (ImplicitLocal(2)) [] -> I;
    29 Iload3 "iload_3" (ImplicitLocal(3)) [] -> I;
    30 Lload0 "lload_0" (ImplicitLocal(0)) [] -> L;
    31 Lload1 "lload_1" (ImplicitLocal(1)) [] -> L;
    32 Lload2 "lload_2" (ImplicitLocal(2)) [] -> L;
    33 Lload3 "lload_3" (ImplicitLocal(3)) [] -> L;
    34 Fload0 "fload_0" (ImplicitLocal(0)) [] -> F;
    35 Fload1 "fload_1" (ImplicitLocal(1)) [] -> F;
    36 Fload2 "fload_2" (ImplicitLocal(2)) [] -> F;
    37 Fload3 "fload_3" (ImplicitLocal(3)) [] -> F;
    38 Dload0 "dload_0" (ImplicitLocal(0)) [] -> D;
    39 Dload1 "dload_1" (ImplicitLocal(1)) [] -> D;
    40 Dload2 "dload_2" (ImplicitLocal(2)) [] -> D;
    41 Dload3 "dload_3" (ImplicitLocal(3)) [] -> D;
    42 Aload0 "aload_0" (ImplicitLocal(0)) [] -> A;
    43 Aload1 "aload_1" (ImplicitLocal(1)) [] -> A;
    44 Aload2 "aload_2" (ImplicitLocal(2)) [] -> A;
    45 Aload3 "aload_3" (ImplicitLocal(3)) [] -> A;
    46 Iaload "iaload" (None) [A, I] -> I;
    47 Laload "laload" (None) [A, I] -> L;
    48 Faload "faload" (None) [A, I] -> F;
    49 Daload "daload" (None) [A, I] -> D;
    50 Aaload "aaload" (None) [A, I] -> A;
    51 Baload "baload" (None) [A, I] -> I;
    52 Caload "caload" (None) [A, I] -> I;
    53 Saload "saload" (None) [A, I] -> I;
    54 Istore "istore" (Local) [I];
    55 Lstore "lstore" (Local) [L];
    56 Fstore "fstore" (Local) [F];
    57 Dstore "dstore" (Local) [D];
    58 Astore "astore" (Local) [A];
    59 Istore0 "istore_0" (ImplicitLocal(0)) [I];
    60 Istore1 "istore_1" (ImplicitLocal(1)) [I];
    61 Istore2 "istore_2" (ImplicitLocal(2)) [I];
    62 Istore3 "istore_3" (ImplicitLocal(3)) [I];
    63 Lstore0 "lstore_0" (ImplicitLocal(0)) [L];
    64 Lstore1 "lstore_1" (ImplicitLocal(1)) [L];
    65 Lstore2 "lstore_2" (ImplicitLocal(2)) [L];
    66 Lstore3 "lstore_3" (ImplicitLocal(3)) [L];
    67 Fstore0 "fstore_0" (ImplicitLocal(0)) [F];
    68 Fstore1 "fstore_1" (ImplicitLocal(1)) [F];
    69 Fstore2 "fstore_2" (ImplicitLocal(2)) [F];
    70 Fstore3 "fstore_3" (ImplicitLocal(3)) [F];
    71 Dstore0 "dstore_0" (ImplicitLocal(0)) [D];
    72 Dstore1 "dstore_1" (ImplicitLocal(1)) [D];
    73 Dstore2 "dstore_2" (ImplicitLocal(2)) [D];
    74 Dstore3 "dstore_3" (ImplicitLocal(3)) [D];
    75 Astore0 "astore_0" (ImplicitLocal(0)) [A];
    76 Astore1 "astore_1" (ImplicitLocal(1)) [A];
    77 Astore2 "astore_2" (ImplicitLocal(2)) [A];
    78 Astore3 "astore_3" (ImplicitLocal(3)) [A];
    79 Iastore "iastore" (None) [A, I, I];
    80 Lastore "lastore" (None) [A, I, L];
    81 Fastore "fastore" (None) [A, I, F];
    82 Dastore "dastore" (None) [A, I, D];
    83 Aastore "aastore" (None) [A, I, A];
    84 Bastore "bastore" (None) [A, I, I];
    85 Castore "castore" (None) [A, I, I];
    86 Sastore "sastore" (None) [A, I, I];
    87 Pop "pop" (None);
    88 Pop2 "pop2" (None);
    89 Dup "dup" (None);
    90 DupX1 "dup_x1" (None);
    91 DupX2 "dup_x2" (None);
    92 Dup2 "dup2" (None);
    93 Dup2X1 "dup2_x1" (None);
    94 Dup2X2 "dup2_x2" (None);
    95 Swap "swap" (None);
    96 Iadd "iadd" (None) [I, I] -> I;
    97 Ladd "ladd" (None) [L, L] -> L;
    98 Fadd "fadd" (None) [F, F] -> F;
    99 Dadd "dadd" (None) [D, D] -> D;
    100 Isub "isub" (None) [I, I] -> I;
    101 Lsub "lsub" (None) [L, L] -> L;
    102 Fsub "fsub" (None) [F, F] -> F;
    103 Dsub "dsub" (None) [D, D] -> D;
    104 Imul "imul" (None) [I, I] -> I;
    105 Lmul "lmul" (None) [L, L] -> L;
    106 Fmul "fmul" (None) [F, F] -> F;
    107 Dmul "dmul" (None) [D, D] -> D;
    108 Idiv "idiv" (None) [I, I] -> I;
    109 Ldiv "ldiv" (None) [L, L] -> L;
    110 Fdiv "fdiv" (None) [F, F] -> F;
    111 Ddiv "ddiv" (None) [D, D] -> D;
    112 Irem "irem" (None) [I, I] -> I;
    113 Lrem "lrem" (None) [L, L] -> L;
    114 Frem "frem" (None) [F, F] -> F;
    115 Drem "drem" (None) [D, D] -> D;
    116 Ineg "ineg" (None) [I] -> I;
    117 Lneg "lneg" (None) [L] -> L;
    118 Fneg "fneg" (None) [F] -> F;
    119 Dneg "dneg" (None) [D] -> D;
    120 Ishl "ishl" (None) [I, I] -> I;
    121 Lshl "lshl" (None) [L, I] -> L;
    122 Ishr "ishr" (None) [I, I] -> I;
    123 Lshr "lshr" (None) [L, I] -> L;
    124 Iushr "iushr" (None) [I, I] -> I;
    125 Lushr "lushr" (None) [L, I] -> L;
    126 Iand "iand" (None) [I, I] -> I;
    127 Land "land" (None) [L, L] -> L;
    128 Ior "ior" (None) [I, I] -> I;
    129 Lor "lor" (None) [L, L] -> L;
    130 Ixor "ixor" (None) [I, I] -> I;
    131 Lxor "lxor" (None) [L, L] -> L;
    132 Iinc "iinc" (Iinc) [];
    133 I2l "i2l" (None) [I] -> L;
    134 I2f "i2f" (None) [I] -> F;
    135 I2d "i2d" (None) [I] -> D;
    136 L2i "l2i" (None) [L] -> I;
    137 L2f "l2f" (None) [L] -> F;
    138 L2d "l2d" (None) [L] -> D;
    139 F2i "f2i" (None) [F] -> I;
    140 F2l "f2l" (None) [F] -> L;
    141 F2d "f2d" (None) [F] -> D;
    142 D2i "d2i" (None) [D] -> I;
    143 D2l "d2l" (None) [D] -> L;
    144 D2f "d2f" (None) [D] -> F;
    145 I2b "i2b" (None) [I] -> I;
    146 I2c "i2c" (None) [I] -> I;
    147 I2s "i2s" (None) [I] -> I;
    148 Lcmp "lcmp" (None) [L, L] -> I;
    149 Fcmpl "fcmpl" (None) [F, F] -> I;
    150 Fcmpg "fcmpg" (None) [F, F] -> I;
    151 Dcmpl "dcmpl" (None) [D, D] -> I;
    152 Dcmpg "dcmpg" (None) [D, D] -> I;
    153 Ifeq "ifeq" (Branch) [I];
    154 Ifne "ifne" (Branch) [I];
    155 Iflt "iflt" (Branch) [I];
    156 Ifge "ifge" (Branch) [I];
    157 Ifgt "ifgt" (Branch) [I];
    158 Ifle "ifle" (Branch) [I];
    159 IfIcmpeq "if_icmpeq" (Branch) [I, I];
    160 IfIcmpne "if_icmpne" (Branch) [I, I];
    161 IfIcmplt "if_icmplt" (Branch) [I, I];
    162 IfIcmpge "if_icmpge" (Branch) [I, I];
    163 IfIcmpgt "if_icmpgt" (Branch) [I, I];
    164 IfIcmple "if_icmple" (Branch) [I, I];
    165 IfAcmpeq "if_acmpeq" (Branch) [A, A];
    166 IfAcmpne "if_acmpne" (Branch) [A, A];
    167 Goto "goto" (Branch) [];
    168 Jsr "jsr" (Branch);
    169 Ret "ret" (Local) [];
    170 Tableswitch "tableswitch" (TableSwitch) [I];
    171 Lookupswitch "lookupswitch" (LookupSwitch) [I];
    172 Ireturn "ireturn" (None) [I];
    173 Lreturn "lreturn" (None) [L];
    174 Freturn "freturn" (None) [F];
    175 Dreturn "dreturn" (None) [D];
    176 Areturn "areturn" (None) [A];
    177 Return "return" (None) [];
    178 Getstatic "getstatic" (Pool);
    179 Putstatic "putstatic" (Pool);
    180 Getfield "getfield" (Pool);
    181 Putfield "putfield" (Pool);
    182 Invokevirtual "invokevirtual" (Pool);
    183 Invokespecial "invokespecial" (Pool);
    184 Invokestatic "invokestatic" (Pool);
    185 Invokeinterface "invokeinterface" (InvokeInterface);
    186 Invokedynamic "invokedynamic" (InvokeDynamic);
    187 New "new" (Pool) [] -> A;
    188 Newarray "newarray" (NewArray) [I] -> A;
    189 Anewarray "anewarray" (Pool) [I] -> A;
    190 Arraylength "arraylength" (None) [A] -> I;
    191 Athrow "athrow" (None) [A];
    192 Checkcast "checkcast" (Pool) [A] -> A;
    193 Instanceof "instanceof" (Pool) [A] -> I;
    194 Monitorenter "monitorenter" (None) [A];
    195 Monitorexit "monitorexit" (None) [A];
    196 Wide "wide" (Wide);
    197 Multianewarray "multianewarray" (MultiArray);
    198 Ifnull "ifnull" (Branch) [A];
    199 Ifnonnull "ifnonnull" (Branch) [A];
    200 GotoW "goto_w" (WideBranch) [];
    201 JsrW "jsr_w" (WideBranch);
}
