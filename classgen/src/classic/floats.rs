//! Snippets of floating point: comparison, conversion, remainder and the order of a sum.

use jitfuzz_classfile::Opcode::{self, *};

use super::operand::{Operand, Parameters};
use crate::asm::{Code, Type};
use crate::input::Fields;
use crate::number::{Num, Number, Prim};
use crate::sequences::Relation;

/// Reads one byte: a NaN, a zero, an infinity, a subnormal or an ordinary value.
fn special(num: Num, fields: &mut Fields) -> Number {
    let subnormal = if num == Num::Float { 1e-44 } else { 1e-320 };
    let values = [
        0.0,
        f64::NAN,
        -0.0,
        f64::INFINITY,
        f64::NEG_INFINITY,
        subnormal,
        -subnormal,
        1.0,
        -2.5,
    ];
    Number::real(num, fields.pick(&values))
}

/// `fcmpl`, `fcmpg`, `dcmpl` or `dcmpg`, which differ only when an operand is NaN.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct FpCompare {
    op: Opcode,
    left: Operand,
    right: Operand,
    /// The test that the result feeds, if it is not used as a value.
    branch: Option<Relation>,
    /// The result is also kept as a value, so the compare cannot be fused into the branch.
    kept: bool,
}

impl FpCompare {
    pub(super) fn decode(fields: &mut Fields) -> Self {
        let (num, op) = fields.pick(&[
            (Num::Float, Fcmpl),
            (Num::Float, Fcmpg),
            (Num::Double, Dcmpl),
            (Num::Double, Dcmpg),
        ]);
        let any = Operand::decode(num, fields);
        let edge = Operand::around(special(num, fields), fields);
        let (left, right) = fields.pick(&[
            (any, edge),
            (edge, any),
            (any, edge),
            (edge, any),
            (any, any),
        ]);
        let form = fields.below(4);
        let relation = fields.pick(&Relation::ALL);
        Self {
            op,
            left,
            right,
            branch: (form > 0).then_some(relation),
            kept: form == 3,
        }
    }

    pub(super) fn emit<'a>(&self, code: &mut Code<'_, 'a>, parameters: &Parameters<'a>) {
        let below: &[Type] = if self.kept { &[Type::Int] } else { &[] };
        code.operand(self.left, parameters)
            .operand(self.right, parameters)
            .op(self.op);
        if let Some(relation) = self.branch {
            let taken = code.label_with(below);
            let join = code.label_with(&[below, &[Type::Int]].concat());
            if self.kept {
                code.op(Dup);
            }
            code.jump(relation.against_zero(), taken)
                .int(10)
                .jump(Goto, join)
                .bind(taken)
                .int(20)
                .bind(join);
            if self.kept {
                code.op(Iadd);
            }
        }
        code.op(I2l);
    }
}

/// Conversion to int or long, which saturates where x86 gives its "indefinite" value.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct FpToInt {
    value: Operand,
    /// Goes through the other floating type first.
    detour: bool,
    to: Num,
    then: Option<Opcode>,
}

impl FpToInt {
    pub(super) fn decode(fields: &mut Fields) -> Self {
        let from = fields.pick(&Num::FLOATING);
        let to = fields.pick(&Num::INTEGRAL);
        let limit = if to == Num::Int {
            2_147_483_648.0
        } else {
            i64::MAX as f64
        };
        let edge = Number::real(
            from,
            fields.pick(&[limit, -limit, limit, -limit, limit * 2.0, -1e30, -1.0]),
        );
        let neighbour = Number::from_bits(from, edge.bits() + fields.pick(&[0, -1, 1]));
        let special = special(from, fields);
        let is_special = fields.one_in(3);
        let value = Operand::around(if is_special { special } else { neighbour }, fields);
        let then = fields.pick(&[None, None, None, None, Some(I2b), Some(I2c), Some(I2s)]);
        Self {
            value,
            detour: fields.one_in(3),
            to,
            then,
        }
    }

    pub(super) fn emit<'a>(&self, code: &mut Code<'_, 'a>, parameters: &Parameters<'a>) {
        let from = self.value.num();
        let via = if self.detour == (from == Num::Float) {
            Num::Double
        } else {
            Num::Float
        };
        code.operand(self.value, parameters)
            .convert(from, via)
            .convert(via, self.to);
        match self.then {
            Some(narrow) => code.convert(self.to, Num::Int).op(narrow).op(I2l),
            None => code.observe(self.to),
        };
    }
}

/// `frem` or `drem`. It is a call in most compilers, so a value may wait on the stack across it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct FpRem {
    dividend: Operand,
    divisor: Operand,
    pending: Option<Operand>,
}

impl FpRem {
    pub(super) fn decode(fields: &mut Fields) -> Self {
        let num = fields.pick(&Num::FLOATING);
        let any = Operand::decode(num, fields);
        let [edge, other] = [(); 2].map(|()| Operand::around(special(num, fields), fields));
        let (dividend, divisor) = fields.pick(&[(any, edge), (edge, any), (edge, other)]);
        let pending = Operand::decode(fields.pick(&Num::ALL), fields);
        Self {
            dividend,
            divisor,
            pending: fields.flag().then_some(pending),
        }
    }

    pub(super) fn emit<'a>(&self, code: &mut Code<'_, 'a>, parameters: &Parameters<'a>) {
        let num = self.dividend.num();
        if let Some(pending) = self.pending {
            code.operand(pending, parameters);
        }
        code.operand(self.dividend, parameters)
            .operand(self.divisor, parameters)
            .op(num.op(Irem))
            .observe(num);
        if let Some(pending) = self.pending {
            let hash = code.define(Type::Long);
            code.observe(pending.num()).mix_into(hash).load(hash);
        }
    }
}

/// A sum of 1e16, 1, -1e16 and 1 in some order. Reassociating it changes the result.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct DoubleSumOrder {
    terms: [Operand; 4],
    start: Operand,
    backwards: bool,
    /// The length of the array that repeats the terms, or `None` for straight-line code.
    array_len: Option<i32>,
}

impl DoubleSumOrder {
    pub(super) fn decode(fields: &mut Fields) -> Self {
        let mut values = [1e16, 1.0, -1e16, 1.0];
        for index in 0..3 {
            values.swap(index, index + fields.below(4 - index));
        }
        let terms = values.map(|value| {
            let term = Number::real(Num::Double, value);
            let form = fields.byte();
            let negated = Number::real(Num::Double, -value);
            if form % 4 == 3 {
                Operand::either(form / 4, term, negated)
            } else {
                Operand::Constant(term)
            }
        });
        let start = Operand::around(
            Number::real(Num::Double, fields.pick(&[0.0, -0.0, 1.0])),
            fields,
        );
        let backwards = fields.flag();
        Self {
            terms,
            start,
            backwards,
            array_len: fields.pick(&[Some(4), None, Some(8), Some(4), Some(13), Some(20)]),
        }
    }

    pub(super) fn emit<'a>(&self, code: &mut Code<'_, 'a>, parameters: &Parameters<'a>) {
        let Some(len) = self.array_len else {
            code.operand(self.start, parameters);
            for index in 0..4 {
                code.operand(
                    self.terms[if self.backwards { 3 - index } else { index }],
                    parameters,
                )
                .op(Dadd);
            }
            code.observe(Num::Double);
            return;
        };
        let descriptor = Prim::Double.array_descriptor();
        let array = code
            .int(len)
            .new_array(descriptor)
            .define(Type::Object(descriptor));
        for (index, term) in (0..).zip(self.terms) {
            code.load(array)
                .int(index)
                .operand(term, parameters)
                .op(Dastore);
        }
        if len > 4 {
            code.count(4, len - 1, 1, |code, index| {
                code.load(array)
                    .load(index)
                    .load(array)
                    .load(index)
                    .int(3)
                    .op(Iand)
                    .op(Daload)
                    .op(Dastore);
            });
        }
        let sum = code.operand(self.start, parameters).define(Type::Double);
        code.each_index(len, self.backwards, |code, index| {
            code.load(sum)
                .load(array)
                .load(index)
                .op(Daload)
                .op(Dadd)
                .store(sum);
        });
        code.load(sum).observe(Num::Double);
    }
}
