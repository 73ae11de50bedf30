//! Snippets of control flow: switches, short-circuit selection, and a join after a handler.

use jitfuzz_classfile::Opcode::*;

use super::integers::catch_type;
use super::operand::{Operand, Parameters};
use crate::asm::{Code, Label, Local, Type};
use crate::input::Fields;
use crate::number::{Num, Number};
use crate::sequences::Relation;

/// A switch whose keys lie where `key - low` or a binary search's midpoint overflows.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Switches {
    table: bool,
    keys: Vec<i32>,
    selector: Operand,
    /// Above 1, the switch sits in a loop that adds its counter, from -1, to the selector.
    trips: i32,
    /// A bit for each arm that falls into the next.
    falls_through: u8,
    /// A bit for each key that goes to the default.
    holes: u8,
}

impl Switches {
    pub(super) fn decode(fields: &mut Fields) -> Self {
        const EDGE_KEYS: [i32; 12] = [
            i32::MIN,
            i32::MAX,
            0,
            -1,
            1,
            i32::MIN + 1,
            i32::MAX - 1,
            2,
            128,
            -129,
            65536,
            1 << 30,
        ];
        let table = !fields.flag();
        let count = fields.pick(&[3, 1, 2, 4, 5, 6, 8]);
        let low = fields.pick(&[
            i32::MIN,
            i32::MAX - (count - 1),
            i32::MIN,
            i32::MAX - (count - 1),
            -2,
            0,
            126,
        ]);
        let left_out = u16::from_le_bytes(fields.bytes());
        let mut keys: Vec<i32> = if table {
            (0..count).map(|offset| low + offset).collect()
        } else {
            (0..)
                .zip(EDGE_KEYS)
                .filter(|(bit, _)| left_out >> bit & 1 == 0)
                .map(|(_, key)| key)
                .take(8)
                .collect()
        };
        keys.sort_unstable();
        let key = keys
            .get(fields.below(keys.len().max(1)))
            .copied()
            .unwrap_or(0);
        let form = fields.below(4);
        let around = Operand::around(Number::int(key), fields);
        let selector = match form {
            0 => Operand::Parameter(Num::Int),
            1 => Operand::Combined(Iadd, Number::int(key)),
            _ => around,
        };
        let trips = fields.pick(&[1, 1, 3, 6]);
        Self {
            table,
            keys,
            selector,
            trips,
            falls_through: fields.byte(),
            holes: fields.byte() & fields.byte(),
        }
    }

    pub(super) fn emit<'a>(&self, code: &mut Code<'_, 'a>, parameters: &Parameters<'a>) {
        let result = code.int(1).define(Type::Int);
        if self.trips > 1 {
            code.count(-1, self.trips - 2, 1, |code, counter| {
                code.operand(self.selector, parameters)
                    .load(counter)
                    .op(Iadd);
                self.emit_switch(code, result);
            });
        } else {
            code.operand(self.selector, parameters);
            self.emit_switch(code, result);
        }
        code.load(result).op(I2l);
    }

    fn emit_switch<'a>(&self, code: &mut Code<'_, 'a>, result: Local<'a>) {
        let default = code.label();
        let join = code.label();
        let arm = |(bit, &key)| {
            (
                key,
                if self.holes >> bit & 1 == 1 {
                    default
                } else {
                    code.label()
                },
            )
        };
        let arms: Vec<(i32, Label)> = self.keys.iter().enumerate().map(arm).collect();
        if self.table {
            code.table_switch(
                self.keys[0],
                &arms.iter().map(|arm| arm.1).collect::<Vec<_>>(),
                default,
            );
        } else {
            code.lookup_switch(&arms, default);
        }
        for (bit, (_, label)) in (0..).zip(arms).filter(|(_, arm)| arm.1 != default) {
            code.bind(label)
                .load(result)
                .int(31)
                .op(Imul)
                .int(bit + 2)
                .op(Iadd)
                .store(result);
            if self.falls_through >> bit & 1 == 0 {
                code.jump(Goto, join);
            }
        }
        code.bind(default).iinc(result, 100).bind(join);
    }
}

/// `test && test || test ? then : otherwise`, alone or as the factor of a product in a loop.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Ternary {
    tests: Vec<Test>,
    then: Operand,
    otherwise: Operand,
    /// Above 1, the value is a double factor, chosen anew on each trip with the counter added to each test.
    trips: i32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Test {
    left: Operand,
    relation: Relation,
    right: Number,
    /// Joined to the tests after it by `||`, else by `&&`.
    or_rest: bool,
}

impl Ternary {
    pub(super) fn decode(fields: &mut Fields) -> Self {
        let form = fields.below(6);
        let count = 1 + (fields.below(3) + 1) % 3;
        let num = Num::ALL.get(form).copied().unwrap_or(Num::Double);
        let then = Operand::decode(num, fields);
        let otherwise = Operand::Constant(Number::decode(num, fields));
        let tests = [(); 3].map(|()| {
            let num = fields.pick(&[Num::Int, Num::Long, Num::Int, Num::Float, Num::Double]);
            let form = fields.byte();
            Test {
                left: Operand::decode(num, fields),
                relation: Relation::ALL[usize::from(form / 2 % 6)],
                right: Number::edge_or_raw(num, fields.byte() % 16, 0),
                or_rest: form % 2 == 1,
            }
        });
        Self {
            tests: tests[..count].to_vec(),
            then,
            otherwise,
            trips: if form < 4 { 1 } else { fields.between(2, 9) },
        }
    }

    pub(super) fn emit<'a>(&self, code: &mut Code<'_, 'a>, parameters: &Parameters<'a>) {
        if self.trips == 1 {
            self.emit_choice(code, &[], None, parameters);
        } else {
            let product = code.double(1.25).define(Type::Double);
            code.each_index(self.trips, false, |code, counter| {
                code.load(product);
                self.emit_choice(code, &[Type::Double], Some(counter), parameters);
                code.op(Dmul).double(0.5).op(Dadd).store(product);
            });
            code.load(product);
        }
        code.observe(self.then.num());
    }

    fn emit_choice<'a>(
        &self,
        code: &mut Code<'_, 'a>,
        below: &[Type<'a>],
        counter: Option<Local<'a>>,
        parameters: &Parameters<'a>,
    ) {
        let yes = code.label_with(below);
        let no = code.label_with(below);
        let join = code.label_with(&[below, &[self.then.num().ty()]].concat());
        for (index, test) in self.tests.iter().enumerate() {
            let num = test.right.num;
            code.operand(test.left, parameters);
            if let Some(counter) = counter {
                code.load(counter).convert(Num::Int, num).op(num.op(Iadd));
            }
            code.number(test.right);
            if test.or_rest && index + 1 < self.tests.len() {
                code.jump_if(num, test.relation, yes);
            } else {
                code.jump_if(num, test.relation.negated(), no);
            }
        }
        code.bind(yes)
            .operand(self.then, parameters)
            .jump(Goto, join);
        code.bind(no).operand(self.otherwise, parameters).bind(join);
    }
}

/// A reference that is non-null in the `try` and nulled by the handler. What is known of it must not outlive the join.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct HandlerNullJoin {
    fault: ThrowCause,
    /// The code throws when the lowest bit of this operand is set.
    trigger: Operand,
    catches: Option<&'static str>,
    test: NullTest,
    element: Operand,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum ThrowCause {
    Index,
    Division,
    NegativeSize,
    ThrowNull,
    Cast,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum NullTest {
    IfNull,
    IfNonNull,
    ComparedWithNull,
    InstanceOf,
    /// Reads it regardless, and catches the `NullPointerException`.
    Caught,
}

impl HandlerNullJoin {
    pub(super) fn decode(fields: &mut Fields) -> Self {
        use NullTest::*;
        let (fault, exception) = fields.pick(&[
            (
                ThrowCause::Index,
                "java/lang/ArrayIndexOutOfBoundsException",
            ),
            (ThrowCause::Division, "java/lang/ArithmeticException"),
            (
                ThrowCause::NegativeSize,
                "java/lang/NegativeArraySizeException",
            ),
            (ThrowCause::ThrowNull, "java/lang/NullPointerException"),
            (ThrowCause::Cast, "java/lang/ClassCastException"),
        ]);
        Self {
            fault,
            trigger: Operand::decode(Num::Int, fields),
            catches: catch_type(exception, fields),
            test: fields.pick(&[IfNull, IfNonNull, ComparedWithNull, InstanceOf, Caught]),
            element: Operand::decode(Num::Int, fields),
        }
    }

    pub(super) fn emit<'a>(&self, code: &mut Code<'_, 'a>, parameters: &Parameters<'a>) {
        code.int(1)
            .new_array("[I")
            .op(Dup)
            .int(0)
            .operand(self.element, parameters)
            .op(Iastore);
        let reference = code.define(Type::OBJECT);
        let strikes = code
            .operand(self.trigger, parameters)
            .int(1)
            .op(Iand)
            .define(Type::Int);

        let handler = code.handler(self.catches);
        let join = code.label();
        code.begin_try(handler);
        match self.fault {
            ThrowCause::Index => code
                .load(reference)
                .check_cast("[I")
                .load(strikes)
                .op(Iaload)
                .op(Pop),
            ThrowCause::Division => code.int(7).load(strikes).int(1).op(Ixor).op(Idiv).op(Pop),
            ThrowCause::NegativeSize => code.load(strikes).op(Ineg).new_array("[J").op(Pop),
            ThrowCause::ThrowNull => code
                .load(strikes)
                .jump(Ifeq, join)
                .op(AconstNull)
                .op(Athrow),
            ThrowCause::Cast => code
                .load(strikes)
                .jump(Ifeq, join)
                .load(reference)
                .check_cast("[J")
                .op(Pop),
        };
        code.end_try();
        if code.is_reachable() {
            code.jump(Goto, join);
        }
        code.bind(handler.label())
            .op(Pop)
            .op(AconstNull)
            .store(reference)
            .bind(join);

        let is_null = code.label();
        let done = code.label_with(&[Type::Int]);
        let caught = (self.test == NullTest::Caught)
            .then(|| code.handler(Some("java/lang/NullPointerException")));
        if let Some(handler) = caught {
            code.begin_try(handler);
        }
        match self.test {
            NullTest::IfNull => code.load(reference).jump(Ifnull, is_null),
            NullTest::IfNonNull => {
                let present = code.label();
                code.load(reference)
                    .jump(Ifnonnull, present)
                    .jump(Goto, is_null)
                    .bind(present)
            }
            NullTest::ComparedWithNull => {
                code.load(reference).op(AconstNull).jump(IfAcmpeq, is_null)
            }
            NullTest::InstanceOf => code.load(reference).instance_of("[I").jump(Ifeq, is_null),
            NullTest::Caught => code,
        };
        code.load(reference)
            .check_cast("[I")
            .op(Dup)
            .op(Arraylength)
            .op(Swap)
            .int(0)
            .op(Iaload)
            .op(Iadd);
        match caught {
            Some(handler) => code
                .end_try()
                .jump(Goto, done)
                .bind(handler.label())
                .op(Pop),
            None => code.jump(Goto, done).bind(is_null),
        };
        code.int(-77).bind(done).op(I2l);
    }
}
