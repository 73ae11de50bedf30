//! The operands of snippets: constants, which a compiler folds, and values made from `t`'s parameters, which it cannot.

use std::fmt;

use jitfuzz_classfile::Opcode::{self, *};

use crate::asm::{Code, Local};
use crate::input::Fields;
use crate::number::{Num, Number};

/// Where `a`, `b`, `f` and `d` are.
pub(crate) struct Parameters<'a>(pub(crate) [Local<'a>; 4]);

impl<'a> Parameters<'a> {
    pub(super) fn a(&self) -> Local<'a> {
        self.0[0]
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Operand {
    Parameter(Num),
    Constant(Number),
    /// The parameter of the constant's type, combined with it by the operation whose int form is given.
    Combined(Opcode, Number),
    /// One of two constants, chosen by a bit of `a` with no branch: an edge value that the compiler cannot see.
    Either {
        bit: u8,
        clear: Number,
        set: Number,
    },
    Converted {
        from: Num,
        to: Num,
    },
    /// The bits of the other parameter of this width.
    Reinterpreted(Num),
    Negated(Num),
}

impl Operand {
    /// Reads three bytes.
    pub(super) fn decode(num: Num, fields: &mut Fields) -> Self {
        let form = fields.byte();
        let constant = Number::decode(num, fields);
        let variant = usize::from(form / 12);
        match form % 12 {
            0..=3 => Self::Parameter(num),
            4 | 5 => Self::Constant(constant),
            6 | 7 if num.is_integral() => {
                Self::Combined([Iadd, Ixor, Iand, Ior, Imul, Isub][variant % 6], constant)
            }
            6 | 7 => Self::Combined([Iadd, Imul, Isub, Idiv][variant % 4], constant),
            8 => Self::Either {
                bit: form / 12 % 2,
                clear: constant,
                set: Number::edge_or_raw(num, form / 24, 0),
            },
            9 => Self::Converted {
                from: Num::ALL[(num as usize + 1 + variant % 3) % 4],
                to: num,
            },
            10 => Self::Reinterpreted(num),
            _ => Self::Negated(num),
        }
    }

    /// Reads four bytes: `edge` itself, `edge` on some calls only, or any operand.
    pub(super) fn around(edge: Number, fields: &mut Fields) -> Self {
        let form = fields.byte();
        match (form % 4, Self::decode(edge.num, fields)) {
            (0, _) => Self::Constant(edge),
            (1 | 2, Self::Constant(other) | Self::Combined(_, other)) => {
                Self::either(form / 4, edge, other)
            }
            (1 | 2, _) => Self::either(form / 4, edge, Number::whole(edge.num, 1)),
            (_, any) => any,
        }
    }

    /// Chooses by a bit that edge values often differ in.
    pub(super) fn either(choice: u8, clear: Number, set: Number) -> Self {
        Self::Either {
            bit: [0, 1, 31, 2][usize::from(choice % 4)],
            clear,
            set,
        }
    }

    pub(super) fn num(self) -> Num {
        match self {
            Self::Parameter(num) | Self::Reinterpreted(num) | Self::Negated(num) => num,
            Self::Converted { to, .. } => to,
            Self::Constant(number)
            | Self::Combined(_, number)
            | Self::Either { clear: number, .. } => number.num,
        }
    }
}

impl<'a> Code<'_, 'a> {
    pub(super) fn operand(&mut self, operand: Operand, parameters: &Parameters<'a>) -> &mut Self {
        let num = operand.num();
        let parameter = |num: Num| num.select(parameters.0);
        match operand {
            Operand::Parameter(_) => self.load(parameter(num)),
            Operand::Constant(number) => self.number(number),
            Operand::Combined(op, number) => {
                self.load(parameter(num)).number(number).op(num.op(op))
            }
            Operand::Converted { from, .. } => self.load(parameter(from)).convert(from, num),
            Operand::Reinterpreted(_) => self
                .load(parameter(num.bit_twin()))
                .reinterpret(num.bit_twin()),
            Operand::Negated(_) => self.load(parameter(num)).op(num.op(Ineg)),
            Operand::Either { bit, clear, set } => {
                let bits = if num.is_integral() {
                    num
                } else {
                    num.bit_twin()
                };
                self.load(parameters.a());
                if bit < 31 {
                    self.int(31 - i32::from(bit)).op(Ishl);
                }
                self.int(31).op(Ishr).convert(Num::Int, bits);
                self.number(Number::from_bits(bits, clear.bits() ^ set.bits()))
                    .op(bits.op(Iand));
                self.number(Number::from_bits(bits, clear.bits()))
                    .op(bits.op(Ixor));
                if bits == num {
                    self
                } else {
                    self.reinterpret(bits)
                }
            }
        }
    }
}

impl fmt::Debug for Operand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |num: Num| num.select(["a", "b", "f", "d"]);
        match *self {
            Self::Parameter(num) => f.write_str(name(num)),
            Self::Constant(number) => number.fmt(f),
            Self::Combined(op, number) => {
                write!(
                    f,
                    "{}({}, {number:?})",
                    number.num.op(op).mnemonic(),
                    name(number.num)
                )
            }
            Self::Either { bit, clear, set } => write!(f, "(bit {bit} of a ? {set:?} : {clear:?})"),
            Self::Converted { from, to } => write!(f, "({}) {}", to.name(), name(from)),
            Self::Reinterpreted(num) => write!(f, "bits({})", name(num.bit_twin())),
            Self::Negated(num) => write!(f, "-{}", name(num)),
        }
    }
}
