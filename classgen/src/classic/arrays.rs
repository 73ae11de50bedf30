//! Snippets of array loops: sums that overflow an int, and stores through references that may alias.

use jitfuzz_classfile::Opcode::{self, *};

use super::operand::{Operand, Parameters};
use crate::asm::{Code, Local, Type};
use crate::input::Fields;
use crate::number::{Num, Number, Prim};

/// Fills an array with `first + i * stride`, and sums it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ArrayLongSum {
    len: i32,
    first: Operand,
    stride: Number,
    sum: Sum,
    backwards: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Sum {
    IntoLong,
    IntoWrappingInt,
    /// Of `element & 0xffffffffL`.
    Unsigned,
    /// Of `(long) (element + element)`, which wraps before it widens.
    WrapsFirst,
    /// Of `(long) element * element`, which must not wrap.
    Squares,
}

impl ArrayLongSum {
    pub(super) fn decode(fields: &mut Fields) -> Self {
        use Sum::*;
        let len = fields.pick(&[4, 2, 3, 5, 7, 8, 9, 15, 16, 17, 24, 33]);
        let large =
            Number::int(fields.pick(&[i32::MAX, i32::MIN, 2_000_000_000, -2_000_000_000, 1 << 30]));
        let first = Operand::around(large, fields);
        let stride = Number::decode(Num::Int, fields);
        let sum = fields.pick(&[
            IntoLong,
            IntoWrappingInt,
            IntoLong,
            IntoWrappingInt,
            Unsigned,
            WrapsFirst,
            Squares,
        ]);
        Self {
            len,
            first,
            stride,
            sum,
            backwards: fields.one_in(3),
        }
    }

    pub(super) fn emit<'a>(&self, code: &mut Code<'_, 'a>, parameters: &Parameters<'a>) {
        let array = ramp(
            code,
            Prim::Int,
            self.len,
            self.first,
            self.stride,
            parameters,
        );
        let num = if self.sum == Sum::IntoWrappingInt {
            Num::Int
        } else {
            Num::Long
        };
        let sum = code.number(Number::whole(num, 0)).define(num.ty());
        code.each_index(self.len, self.backwards, |code, index| {
            code.load(sum).load(array).load(index).op(Iaload);
            match self.sum {
                Sum::IntoLong | Sum::IntoWrappingInt => code.convert(Num::Int, num),
                Sum::Unsigned => code.op(I2l).long(0xffff_ffff).op(Land),
                Sum::WrapsFirst => code.op(Dup).op(Iadd).op(I2l),
                Sum::Squares => code.op(I2l).op(Dup2).op(Lmul),
            };
            code.op(num.op(Iadd)).store(sum);
        });
        code.load(sum).observe(num);
    }
}

/// Makes an array of `first + i * stride` in a new local.
fn ramp<'a>(
    code: &mut Code<'_, 'a>,
    element: Prim,
    len: i32,
    first: Operand,
    stride: Number,
    parameters: &Parameters<'a>,
) -> Local<'a> {
    let descriptor = element.array_descriptor();
    let num = element.num();
    let array = code
        .int(len)
        .new_array(descriptor)
        .define(Type::Object(descriptor));
    let first = code.operand(first, parameters).define(num.ty());
    code.each_index(len, false, |code, index| {
        code.load(array)
            .load(index)
            .load(first)
            .load(index)
            .convert(Num::Int, num);
        code.number(stride)
            .op(num.op(Imul))
            .op(num.op(Iadd))
            .op(element.store_op());
    });
    array
}

/// `q[i] = p[i - distance] <op> addend`, where `q` is `p` always or on some calls.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ArrayAlias {
    element: Prim,
    len: i32,
    first: Operand,
    /// `q` is `p` when these bits of `a` are clear.
    alias_mask: i32,
    distance: i32,
    op: Opcode,
    addend: Operand,
    backwards: bool,
    /// Reads `p[i]` before and after the store, so a compiler that keeps the first read is caught.
    rereads: bool,
}

impl ArrayAlias {
    pub(super) fn decode(fields: &mut Fields) -> Self {
        use Prim::*;
        let element = fields.pick(&[Int, Long, Byte, Int, Short, Char, Double, Float]);
        let num = element.num();
        Self {
            element,
            len: fields.pick(&[6, 7, 8, 9, 12, 17, 20]),
            first: Operand::decode(num, fields),
            alias_mask: fields.pick(&[0, 1, 2, 3, i32::MIN]),
            distance: fields.pick(&[1, 1, 1, 2, 3, 4]),
            op: num.op(fields.pick(&[
                Iadd,
                Imul,
                Isub,
                if num.is_integral() { Ixor } else { Idiv },
            ])),
            addend: Operand::decode(num, fields),
            backwards: fields.one_in(4),
            rereads: fields.one_in(3),
        }
    }

    pub(super) fn emit<'a>(&self, code: &mut Code<'_, 'a>, parameters: &Parameters<'a>) {
        let descriptor = self.element.array_descriptor();
        let num = self.element.num();
        let load = self.element.load_op();
        let p = ramp(
            code,
            self.element,
            self.len,
            self.first,
            Number::whole(num, 37),
            parameters,
        );
        let q = code.load(p).define(Type::Object(descriptor));
        if self.alias_mask != 0 {
            let join = code.label();
            code.load(parameters.a())
                .int(self.alias_mask)
                .op(Iand)
                .jump(Ifeq, join);
            code.int(self.len).new_array(descriptor).store(q).bind(join);
        }
        let hash = code.long(0).define(Type::Long);
        let addend = code.operand(self.addend, parameters).define(num.ty());
        let low = self.distance;
        let high = self.len - 1;
        let (first, last, step) = if self.backwards {
            (high, low, -1)
        } else {
            (low, high, 1)
        };
        code.count(first, last, step, |code, index| {
            if self.rereads {
                code.load(p).load(index).op(load);
            }
            code.load(q)
                .load(index)
                .load(p)
                .load(index)
                .int(self.distance)
                .op(Isub)
                .op(load);
            code.load(addend).op(self.op).op(self.element.store_op());
            if self.rereads {
                code.load(p)
                    .load(index)
                    .op(load)
                    .op(num.op(Isub))
                    .observe(num)
                    .mix_into(hash);
            }
        });
        code.each_index(self.len, false, |code, index| {
            code.load(q)
                .load(index)
                .op(load)
                .observe(num)
                .mix_into(hash);
        });
        code.load(hash)
            .load(p)
            .int(high)
            .op(load)
            .observe(num)
            .op(Ladd);
    }
}
