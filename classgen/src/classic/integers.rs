//! Snippets of integer arithmetic: division at its two edges, shift counts and narrowing.

use jitfuzz_classfile::Opcode::{self, *};

use super::operand::{Operand, Parameters};
use crate::asm::{Code, Type};
use crate::input::Fields;
use crate::number::{Num, Number};

/// `MIN / -1` and `MIN % -1`, which trap on x86 and must wrap in Java.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct DivRemOverflow {
    dividend: Operand,
    divisor: Divisor,
    result: DivisionUse,
}

/// Never zero.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Divisor {
    Plain(Operand),
    OrOne(Operand),
    /// -1 for a negative operand, else 1.
    SignOf(Operand),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum DivisionUse {
    Quotient,
    Remainder,
    /// Both of the same operands, which a compiler may get from one instruction.
    Both,
    /// `x / y * y + x % y`.
    Recomposed,
}

impl DivRemOverflow {
    pub(super) fn decode(fields: &mut Fields) -> Self {
        use DivisionUse::*;
        let num = fields.pick(&Num::INTEGRAL);
        let result = fields.pick(&[Quotient, Remainder, Both, Recomposed]);
        let dividend = Operand::around(Number::min(num), fields);
        let form = fields.byte();
        let any = Operand::decode(num, fields);
        let other = Number::decode(num, fields);
        let minus_one = Number::whole(num, -1);
        let other = if other.bits() == 0 {
            Number::whole(num, 3)
        } else {
            other
        };
        let divisor = match form % 8 {
            0 | 1 => Divisor::Plain(Operand::Constant(minus_one)),
            2 | 3 => Divisor::Plain(Operand::either(form / 8, minus_one, other)),
            4 | 5 => Divisor::Plain(Operand::Constant(other)),
            6 => Divisor::OrOne(any),
            _ => Divisor::SignOf(any),
        };
        Self {
            dividend,
            divisor,
            result,
        }
    }

    pub(super) fn emit<'a>(&self, code: &mut Code<'_, 'a>, parameters: &Parameters<'a>) {
        let num = self.dividend.num();
        let div = num.op(Idiv);
        let rem = num.op(Irem);
        let one = Number::whole(num, 1);
        code.operand(self.dividend, parameters);
        match self.divisor {
            Divisor::Plain(y) => code.operand(y, parameters),
            Divisor::OrOne(y) => code.operand(y, parameters).number(one).op(num.op(Ior)),
            Divisor::SignOf(y) => code
                .operand(y, parameters)
                .int(-1)
                .op(num.op(Ishr))
                .number(one)
                .op(num.op(Ior)),
        };
        match self.result {
            DivisionUse::Quotient => code.op(div).observe(num),
            DivisionUse::Remainder => code.op(rem).observe(num),
            DivisionUse::Both => {
                let y = code.define(num.ty());
                let x = code.define(num.ty());
                code.load(x).load(y).op(div).observe(num).long(31).op(Lmul);
                code.load(x).load(y).op(rem).observe(num).op(Ladd)
            }
            DivisionUse::Recomposed => {
                let y = code.define(num.ty());
                let x = code.define(num.ty());
                code.load(x).load(y).op(div).load(y).op(num.op(Imul));
                code.load(x).load(y).op(rem).op(num.op(Iadd)).observe(num)
            }
        };
    }
}

/// A division whose divisor may be zero, under a handler that must see the locals as they were at the fault.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct DivByZeroCaught {
    op: Opcode,
    dividend: Operand,
    divisor: Operand,
    catches: Option<&'static str>,
    /// The quotient is dropped, so only the exception keeps the division alive.
    unused: bool,
    /// A long waits on the stack under the operands, and the handler must discard it.
    pending: bool,
    /// Above 1, the division sits in a loop that adds its counter to the divisor.
    trips: i32,
}

/// The ways to catch an exception of class `exact`, from the narrowest to `finally`.
pub(super) fn catch_type(exact: &'static str, fields: &mut Fields) -> Option<&'static str> {
    fields.pick(&[
        Some(exact),
        Some(exact),
        Some("java/lang/RuntimeException"),
        Some("java/lang/Throwable"),
        None,
    ])
}

impl DivByZeroCaught {
    pub(super) fn decode(fields: &mut Fields) -> Self {
        let num = fields.pick(&Num::INTEGRAL);
        let op = num.op(fields.pick(&[Idiv, Irem]));
        let dividend = Operand::decode(num, fields);
        let form = fields.byte();
        let around_zero = Operand::around(Number::whole(num, 0), fields);
        let divisor = match form % 4 {
            0 => Operand::Combined(
                Iand,
                Number::whole(num, [1, 3, 0x100, -2][usize::from(form / 4 % 4)]),
            ),
            1 => Operand::Parameter(num),
            _ => around_zero,
        };
        let catches = catch_type("java/lang/ArithmeticException", fields);
        let unused = fields.one_in(5);
        let pending = fields.one_in(3);
        Self {
            op,
            dividend,
            divisor,
            catches,
            unused,
            pending,
            trips: fields.pick(&[1, 1, 1, 2, 3]),
        }
    }

    pub(super) fn emit<'a>(&self, code: &mut Code<'_, 'a>, parameters: &Parameters<'a>) {
        let num = self.dividend.num();
        let sum = code.long(1).define(Type::Long);
        let progress = code.int(0).define(Type::Int);
        let divide = |code: &mut Code<'_, 'a>, counter| {
            let handler = code.handler(self.catches);
            let join = code.label();
            code.begin_try(handler).iinc(progress, 1);
            if self.pending {
                code.load(sum);
            }
            code.operand(self.dividend, parameters)
                .operand(self.divisor, parameters);
            if let Some(counter) = counter {
                code.load(counter).convert(Num::Int, num).op(num.op(Isub));
            }
            code.op(self.op).iinc(progress, 2);
            if self.unused {
                code.discard();
            } else {
                code.tally_into(num, sum);
            }
            if self.pending {
                code.tally_into(Num::Long, sum);
            }
            code.end_try().jump(Goto, join);
            code.bind(handler.label())
                .op(Pop)
                .load(progress)
                .tally_into(Num::Int, sum)
                .bind(join);
        };
        if self.trips > 1 {
            code.each_index(self.trips, false, |code, counter| {
                divide(code, Some(counter))
            });
        } else {
            divide(code, None);
        }
        code.load(sum).load(progress).op(I2l).op(Ladd);
    }
}

/// One or two shifts by counts that the JVM must mask.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ShiftCounts {
    value: Operand,
    first: (Opcode, Operand),
    second: Option<(Opcode, Operand)>,
    /// The second shift is of the value again, and the two are or-ed, as in a rotation.
    parallel: bool,
}

impl ShiftCounts {
    pub(super) fn decode(fields: &mut Fields) -> Self {
        let num = fields.pick(&Num::INTEGRAL);
        let value = Operand::decode(num, fields);
        let [first, second] = [(); 2].map(|()| {
            let op = num.op(fields.pick(&[Ishl, Ishr, Iushr]));
            let count =
                Number::int(fields.pick(&[1, -1, 0, 31, 32, 33, 63, 64, 8, 16, 24, 65, -32]));
            let hidden = fields.flag();
            let around = Operand::around(count, fields);
            (
                op,
                if hidden {
                    around
                } else {
                    Operand::Constant(count)
                },
            )
        });
        let form = fields.below(4);
        Self {
            value,
            first,
            second: (form >= 2).then_some(second),
            parallel: form == 3,
        }
    }

    pub(super) fn emit<'a>(&self, code: &mut Code<'_, 'a>, parameters: &Parameters<'a>) {
        let num = self.value.num();
        code.operand(self.value, parameters)
            .operand(self.first.1, parameters)
            .op(self.first.0);
        if let Some((op, count)) = self.second {
            if self.parallel {
                code.operand(self.value, parameters)
                    .operand(count, parameters)
                    .op(op)
                    .op(num.op(Ior));
            } else {
                code.operand(count, parameters).op(op);
            }
        }
        code.observe(num);
    }
}

/// A chain of `i2b`, `i2c` and `i2s`, with arithmetic that overflows the narrow type between them.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct IntNarrowing {
    value: Operand,
    steps: Vec<NarrowingStep>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum NarrowingStep {
    Cast(Opcode),
    ApplyAndCast(Opcode, i32, Opcode),
}

impl IntNarrowing {
    pub(super) fn decode(fields: &mut Fields) -> Self {
        let value = Operand::decode(Num::Int, fields);
        let count = 1 + fields.below(4);
        let steps = [(); 4].map(|()| {
            let cast = fields.pick(&[I2b, I2c, I2s]);
            let op = fields.pick(&[
                None,
                Some(Iadd),
                None,
                Some(Imul),
                Some(Isub),
                Some(Ishl),
                Some(Iushr),
                Some(Iand),
            ]);
            let constant = fields.pick(&[
                1,
                127,
                128,
                255,
                257,
                32767,
                32768,
                65535,
                -1,
                8,
                i32::MAX,
                i32::MIN,
            ]);
            op.map_or(NarrowingStep::Cast(cast), |op| {
                NarrowingStep::ApplyAndCast(op, constant, cast)
            })
        });
        Self {
            value,
            steps: steps[..count].to_vec(),
        }
    }

    pub(super) fn emit<'a>(&self, code: &mut Code<'_, 'a>, parameters: &Parameters<'a>) {
        code.operand(self.value, parameters);
        for step in &self.steps {
            match *step {
                NarrowingStep::Cast(cast) => code.op(cast),
                NarrowingStep::ApplyAndCast(op, constant, cast) => {
                    code.int(constant).op(op).op(cast)
                }
            };
        }
        code.op(I2l);
    }
}
