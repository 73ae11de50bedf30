//! The snippet of loops whose trip count is easy to get wrong.

use jitfuzz_classfile::Opcode::*;

use super::operand::{Operand, Parameters};
use crate::asm::{Code, Type};
use crate::input::Fields;
use crate::number::{Num, Number};
use crate::sequences::{Layout, Relation};

/// `for (i = start; i <relation> limit; i += step)`, left after `guard` trips at the latest. It runs twice inside an
/// outer loop, so there is a back edge to take even when it makes no trip.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct LoopBounds {
    start: Operand,
    relation: Relation,
    limit: Operand,
    step: i16,
    layout: Layout,
    guard: i32,
}

impl LoopBounds {
    pub(super) fn decode(fields: &mut Fields) -> Self {
        use Relation::*;
        let num = fields.pick(&[Num::Int, Num::Int, Num::Long]);
        let min = Number::min(num).bits();
        let max = Number::max(num).bits();
        let form = fields.below(10);
        let base = Number::decode(num, fields).bits();
        let distance = i64::from(fields.between(1, 9)) + 1;
        let stride: i16 = fields.pick(&[1, 1, 2, 3, 7, 1, 4, 1000]);
        let (start, relation, limit, step) = match form {
            0 => (base, Lt, base.wrapping_add(distance), stride),
            // Starts past the limit, or on it.
            1 => (base.wrapping_add(distance), Lt, base, stride),
            2 => (base, Lt, base, stride),
            3 => (base.wrapping_sub(distance), Ge, base, -stride),
            // Would never end, or ends only if the stride lands right.
            4 => (max - distance, Le, max, stride),
            5 => (max - distance, Lt, max, stride),
            // Counts down through the wrap.
            6 => (min + distance, Ge, min, -stride),
            7 => (min + distance, Lt, 0, -stride),
            8 => (base.wrapping_add(distance), Gt, base, -stride),
            _ => (base, Ne, base.wrapping_add(distance), stride),
        };
        let [start, limit] = [start, limit].map(|value| {
            let edge = Number::whole(num, value);
            let form = fields.byte();
            let any = Operand::decode(num, fields);
            let nearby = Number::whole(num, value.wrapping_sub(1));
            match form % 8 {
                0..=3 => Operand::Constant(edge),
                4..=6 => Operand::either(form / 8, edge, nearby),
                _ => any,
            }
        });
        let layout = fields.pick(&[Layout::TestAtTop, Layout::TestAtBottom, Layout::DoWhile]);
        Self {
            start,
            relation,
            limit,
            step,
            layout,
            guard: fields.between(6, 20),
        }
    }

    pub(super) fn emit<'a>(&self, code: &mut Code<'_, 'a>, parameters: &Parameters<'a>) {
        let num = self.start.num();
        let sum = code.long(0).define(Type::Long);
        code.each_index(2, false, |code, _| {
            let counter = code.operand(self.start, parameters).define(num.ty());
            let limit = code.operand(self.limit, parameters).define(num.ty());
            let trips = code.int(0).define(Type::Int);
            let head = code.label();
            let test = code.label();
            let exit = code.label();
            if self.layout == Layout::TestAtBottom {
                code.jump(Goto, test);
            }
            code.bind(head);
            if self.layout == Layout::TestAtTop {
                code.load(counter)
                    .load(limit)
                    .jump_if(num, self.relation.negated(), exit);
            }
            code.load(counter).tally_into(num, sum);
            code.iinc(trips, 1)
                .load(trips)
                .int(self.guard)
                .jump(IfIcmpge, exit);
            if num == Num::Int {
                code.iinc(counter, self.step);
            } else {
                code.load(counter)
                    .long(self.step.into())
                    .op(Ladd)
                    .store(counter);
            }
            if self.layout == Layout::TestAtTop {
                code.jump(Goto, head);
            } else {
                code.bind(test)
                    .load(counter)
                    .load(limit)
                    .jump_if(num, self.relation, head);
            }
            code.bind(exit)
                .load(counter)
                .observe(num)
                .load(trips)
                .op(I2l)
                .op(Ladd)
                .tally_into(Num::Long, sum);
        });
        code.load(sum);
    }
}
