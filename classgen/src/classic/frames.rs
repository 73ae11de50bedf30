//! Snippets about the frame itself: shuffles of the operand stack, and `wide` access to locals.

use jitfuzz_classfile::Opcode::{self, *};

use super::operand::{Operand, Parameters};
use crate::asm::{Code, Type};
use crate::input::Fields;
use crate::number::{Num, Number};

/// Every form in JVMS 6.5: the instruction, and the sizes of the values it works on, deepest first.
const FORMS: [(Opcode, &[u8]); 16] = [
    (Dup, &[1]),
    (DupX1, &[1, 1]),
    (DupX2, &[1, 1, 1]),
    (DupX2, &[2, 1]),
    (Dup2, &[1, 1]),
    (Dup2, &[2]),
    (Dup2X1, &[1, 1, 1]),
    (Dup2X1, &[1, 2]),
    (Dup2X2, &[1, 1, 1, 1]),
    (Dup2X2, &[1, 1, 2]),
    (Dup2X2, &[2, 1, 1]),
    (Dup2X2, &[2, 2]),
    (Pop, &[1]),
    (Pop2, &[1, 1]),
    (Pop2, &[2]),
    (Swap, &[1, 1]),
];

/// Pushes distinct values, shuffles them, and hashes what is on the stack from the top down.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct StackShuffles {
    shuffles: Vec<Shuffle>,
}

#[derive(Clone, Debug, PartialEq)]
struct Shuffle {
    /// The first is one more than the instruction touches, and must stay where it is.
    values: Vec<StackValue>,
    op: Opcode,
    /// A branch lies between the pushes and the shuffle, so the values cross blocks.
    crosses_blocks: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum StackValue {
    Number(Operand),
    ArrayOfLength(i32),
}

impl StackShuffles {
    pub(super) fn decode(fields: &mut Fields) -> Self {
        let count = 1 + fields.below(3);
        let shuffles = [(); 3].map(|()| {
            let (op, sizes) = fields.pick(&FORMS);
            let crosses_blocks = fields.one_in(3);
            let choices: [u8; 5] = fields.bytes();
            let value = |(position, (&size, choice)): (i32, (&u8, u8))| {
                let num = [[Num::Int, Num::Float], [Num::Long, Num::Double]][usize::from(size - 1)];
                let distinct =
                    Number::whole(num[usize::from(choice % 2)], (3 + 2 * position).into());
                match choice / 2 % 5 {
                    0 | 1 => StackValue::Number(Operand::Combined(Imul, distinct)),
                    2 => StackValue::Number(Operand::Parameter(distinct.num)),
                    3 if size == 1 => StackValue::ArrayOfLength(position),
                    _ => StackValue::Number(Operand::Constant(distinct)),
                }
            };
            let values = (0..)
                .zip([1].iter().chain(sizes).zip(choices))
                .map(value)
                .collect();
            Shuffle {
                values,
                op,
                crosses_blocks,
            }
        });
        Self {
            shuffles: shuffles.into_iter().take(count).collect(),
        }
    }

    pub(super) fn emit<'a>(&self, code: &mut Code<'_, 'a>, parameters: &Parameters<'a>) {
        let sum = code.long(0).define(Type::Long);
        for shuffle in &self.shuffles {
            for value in &shuffle.values {
                match *value {
                    StackValue::Number(operand) => code.operand(operand, parameters),
                    StackValue::ArrayOfLength(len) => code.int(len).new_array("[B"),
                };
            }
            if shuffle.crosses_blocks {
                let join = code.label_here();
                code.load(parameters.a())
                    .jump(Iflt, join)
                    .int(1)
                    .tally_into(Num::Int, sum)
                    .bind(join);
            }
            code.op(shuffle.op);
            for ty in code.stack().to_vec().into_iter().rev() {
                match Num::ALL.into_iter().find(|num| num.ty() == ty) {
                    Some(num) if num.is_integral() => code.tally_into(num, sum),
                    Some(num) => code.observe(num).mix_into(sum),
                    None => code.op(Arraylength).tally_into(Num::Int, sum),
                };
            }
        }
        code.load(sum);
    }
}

/// A value stored and loaded with the `wide` prefix where none is needed, or a loop whose counter needs it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct WideLocals {
    value: Operand,
    /// The value passes through an array in a local, for `wide aload` and `wide astore`.
    boxed: bool,
    wide_store: bool,
    wide_load: bool,
    increment: i16,
    /// The trips of a loop whose counter is in slot 300, with the value above it.
    high_loop: Option<i32>,
}

impl WideLocals {
    const HIGH_SLOT: u16 = 300;

    pub(super) fn decode(fields: &mut Fields) -> Self {
        let value = Operand::decode(fields.pick(&Num::ALL), fields);
        let (wide_store, wide_load) = fields.pick(&[(true, true), (true, false), (false, true)]);
        let increment = fields.pick(&[1, -1, 127, 128, -128, -129, 255, 256, i16::MAX, i16::MIN]);
        let boxed = fields.one_in(3);
        let is_high = fields.one_in(3);
        let trips = fields.between(2, 6);
        Self {
            value,
            boxed,
            wide_store,
            wide_load,
            increment,
            high_loop: is_high.then_some(trips),
        }
    }

    pub(super) fn emit<'a>(&self, code: &mut Code<'_, 'a>, parameters: &Parameters<'a>) {
        let num = self.value.num();
        let hash = code.long(0).define(Type::Long);
        let count = code.load(parameters.a()).define(Type::Int);
        let through_local = |code: &mut Code<'_, 'a>, ty| {
            let local = code.new_local(ty);
            if self.wide_store {
                code.store_wide(local)
            } else {
                code.store(local)
            };
            code.iinc_wide(count, self.increment);
            if self.wide_load {
                code.load_wide(local)
            } else {
                code.load(local)
            };
        };
        let body = |code: &mut Code<'_, 'a>| {
            code.operand(self.value, parameters);
            through_local(code, num.ty());
            code.observe(num).mix_into(hash);
            if self.boxed {
                code.load(count).int(3).op(Iand).new_array("[S");
                through_local(code, Type::Object("[S"));
                code.op(Arraylength).tally_into(Num::Int, hash);
            }
        };
        match self.high_loop {
            Some(trips) => {
                code.skip_to_slot(Self::HIGH_SLOT)
                    .each_index(trips, false, |code, counter| {
                        body(code);
                        code.load(counter).tally_into(Num::Int, hash);
                    })
            }
            None => body(code),
        }
        code.load(hash).load_wide(count).op(I2l).op(Ladd);
    }
}
