//! `main`, which both shapes share: it prints `t` of each input, calls `t` on all of them for some rounds, and prints a
//! checksum. The inputs sit in arrays, so references are live across every call.
//!
//! A program of the tree format has a shorter `main`, since its cost would rival that of the test.
//! It passes each input as constants to `step`, and prints the hash after each round.

use std::fmt;

use jitfuzz_classfile::{Access, Opcode::*};

use crate::BuildError;
use crate::asm::{Assembler, Code, Local, Type};
use crate::input::{Header, Record, Stream};
use crate::number::{Num, Number, Prim};
use crate::sequences::{FNV_OFFSET, FNV_PRIME};

pub(crate) const MAIN_DESCRIPTOR: &str = "([Ljava/lang/String;)V";
const STEP_DESCRIPTOR: &str = "(JIJFD)J";
pub(crate) const T_DESCRIPTOR: &str = "(IJFD)J";
const CHECKSUM_MARK: &str = "##DIFFTEST-CHECKSUM## jitfuzz ";

/// The arguments of one call of `t`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Input {
    pub(crate) arguments: [Number; 4],
    /// Passes `a ^ (round & 3)`, so that a profile does not see one value only.
    pub(crate) vary: bool,
}

impl Input {
    /// The program's inputs: those that `records` give, then as many from the header's seed as are still missing.
    pub(crate) fn decode_all<'r>(
        header: &Header,
        mut records: impl Iterator<Item = &'r Record>,
    ) -> Vec<Self> {
        let mut stream = Stream::new(header.argument_seed());
        let mut next = || {
            let fallback = stream.record();
            Self::decode(records.next().unwrap_or(&fallback))
        };
        (0..header.input_count()).map(|_| next()).collect()
    }

    /// The bits of the round that are flipped in `a`.
    fn mask(&self) -> Number {
        Number::int(if self.vary { 3 } else { 0 })
    }

    pub(crate) fn decode(record: &Record) -> Self {
        let mut fields = record.fields();
        let vary = fields.one_in(3);
        let arguments = Num::ALL.map(|num| {
            let index = fields.byte();
            let raw = match num {
                Num::Int | Num::Float => i32::from_le_bytes(fields.bytes()).into(),
                Num::Long | Num::Double => i64::from_le_bytes(fields.bytes()),
            };
            Number::edge_or_raw(num, index, raw)
        });
        Self { arguments, vary }
    }
}

impl fmt::Debug for Input {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [a, b, f, d] = self.arguments;
        write!(
            out,
            "t({a:?}{}, {b:?}, {f:?}, {d:?})",
            if self.vary { " ^ (round & 3)" } else { "" }
        )
    }
}

/// How `main` calls `t`.
#[derive(Clone, Copy)]
pub(crate) struct Driver<'p> {
    /// The name of the main class.
    pub(crate) class: &'p str,
    pub(crate) inputs: &'p [Input],
    pub(crate) rounds: u32,
    /// Whether it calls `step` and not `t`, with constants for arguments.
    pub(crate) is_stepping: bool,
}

impl<'p> Driver<'p> {
    /// The calls of `t` before the last quarter of the passes over the inputs. At least one pass follows them.
    pub(crate) fn warm_calls(self) -> i32 {
        let passes = (u64::from(self.rounds) + 1) * 3 / 4;
        (passes * self.inputs.len() as u64)
            .try_into()
            .unwrap_or(i32::MAX)
    }

    /// The lines of `main` as Java.
    pub(crate) fn java_main(self) -> Vec<String> {
        if self.is_stepping {
            return self.java_stepping_main();
        }
        let column = |ty: &str, name: &str, value: &dyn Fn(&Input) -> Number| {
            let values: Vec<_> = self
                .inputs
                .iter()
                .map(|input| format!("{:?}", value(input)))
                .collect();
            format!("    {ty}[] {name} = {{{}}};", values.join(", "))
        };
        let of_type = |num: Num| {
            column(num.name(), num.select(["a", "b", "f", "d"]), &|it| {
                num.select(it.arguments)
            })
        };
        let count = self.inputs.len();
        let rounds = self.rounds.min(i32::MAX as u32);
        let calls = format!(
            "    for (int i = 0; i < {count}; i++) System.out.println(t(a[i], b[i], f[i], d[i]));
    long h = {FNV_OFFSET}L;
    for (int round = 0; round < {rounds}; round++) {{
        for (int i = 0; i < {count}; i++) {{
            h = (h ^ t(a[i] ^ (round & vary[i]), b[i], f[i], d[i])) * {FNV_PRIME:#x}L;
            h ^= h >>> 32;
        }}
    }}
    System.out.print(\"{CHECKSUM_MARK}\");
    System.out.println(h);
}}"
        );
        let mut lines = vec!["public static void main(String[] args) {".into()];
        lines.extend(Num::ALL.map(of_type).into_iter().chain([column(
            "int",
            "vary",
            &Input::mask,
        )]));
        lines.extend(calls.lines().map(String::from));
        lines
    }

    fn java_stepping_main(self) -> Vec<String> {
        let mut lines = vec![
            "public static void main(String[] args) {".into(),
            format!("    long h = {FNV_OFFSET}L;"),
            format!(
                "    for (int round = 0; round <= {}; round++) {{",
                self.rounds
            ),
        ];
        for input in self.inputs {
            let [a, b, f, d] = input.arguments;
            let flips = if input.vary { " ^ (round & 3)" } else { "" };
            lines.push(format!(
                "        h = step(h, {a:?}{flips}, {b:?}, {f:?}, {d:?});"
            ));
        }
        lines.extend([
            "        System.out.println(h);".into(),
            "    }".into(),
            format!("    System.out.print(\"{CHECKSUM_MARK}\");"),
            "    System.out.println(h);".into(),
            "}".into(),
        ]);
        lines
    }

    pub(crate) fn add_main<'a>(self, class: &mut Assembler<'a>) -> Result<(), BuildError>
    where
        'p: 'a,
    {
        let access = Access::PUBLIC | Access::STATIC;
        class.method(access, "main", MAIN_DESCRIPTOR, |code| {
            if self.is_stepping {
                emit_stepping_main(code, self.class, self.inputs, self.rounds)
            } else {
                emit_main(code, self.class, self.inputs, self.rounds)
            }
        })
    }
}

fn emit_main<'a>(code: &mut Code<'_, 'a>, class: &'a str, inputs: &[Input], rounds: u32) {
    let columns = Num::ALL.map(|num| {
        column(
            code,
            num,
            inputs.iter().map(|input| num.select(input.arguments)),
        )
    });
    let masks = column(code, Num::Int, inputs.iter().map(Input::mask));
    let call = |code: &mut Code<'_, 'a>, index: Local<'a>, round: Option<Local<'a>>| {
        for num in Num::ALL {
            code.load(num.select(columns))
                .load(index)
                .op(Prim::from(num).load_op());
            if let (Num::Int, Some(round)) = (num, round) {
                code.load(round)
                    .load(masks)
                    .load(index)
                    .op(Iaload)
                    .op(Iand)
                    .op(Ixor);
            }
        }
        code.invoke(Invokestatic, class, "t", T_DESCRIPTOR);
    };
    let count = inputs.len() as i32;

    code.each_index(count, false, |code, index| {
        print(code, "println", "(J)V", |code| call(code, index, None));
    });
    let hash = code.long(FNV_OFFSET).define(Type::Long);
    code.each_index(
        rounds.try_into().unwrap_or(i32::MAX),
        false,
        |code, round| {
            code.each_index(count, false, |code, index| {
                call(code, index, Some(round));
                code.mix_into(hash);
            });
        },
    );
    print_checksum(code, hash);
}

fn emit_stepping_main<'a>(code: &mut Code<'_, 'a>, class: &'a str, inputs: &[Input], rounds: u32) {
    let hash = code.long(FNV_OFFSET).define(Type::Long);
    code.count(0, rounds as i32, 1, |code, round| {
        code.load(hash);
        for input in inputs {
            let [a, b, f, d] = input.arguments;
            code.number(a);
            if input.vary {
                code.load(round).int(3).op(Iand).op(Ixor);
            }
            code.number(b).number(f).number(d);
            code.invoke(Invokestatic, class, "step", STEP_DESCRIPTOR);
        }
        code.store(hash);
        print(code, "println", "(J)V", |code| _ = code.load(hash));
    });
    print_checksum(code, hash);
}

/// Prints the checksum, and returns.
fn print_checksum<'a>(code: &mut Code<'_, 'a>, hash: Local<'a>) {
    print(code, "print", "(Ljava/lang/String;)V", |code| {
        _ = code.string(CHECKSUM_MARK)
    });
    print(code, "println", "(J)V", |code| _ = code.load(hash));
    code.op(Return);
}

/// Makes an array of `values` in a new local.
fn column<'a>(
    code: &mut Code<'_, 'a>,
    num: Num,
    values: impl ExactSizeIterator<Item = Number>,
) -> Local<'a> {
    let element = Prim::from(num);
    code.int(values.len() as i32)
        .new_array(element.array_descriptor());
    for (index, value) in (0..).zip(values).filter(|(_, value)| value.bits() != 0) {
        code.op(Dup).int(index).number(value).op(element.store_op());
    }
    code.define(Type::Object(element.array_descriptor()))
}

/// Calls a method of `System.out` on what `argument` pushes.
pub(crate) fn print<'c, 'a>(
    code: &mut Code<'c, 'a>,
    method: &str,
    descriptor: &'a str,
    argument: impl FnOnce(&mut Code<'c, 'a>),
) {
    code.field(
        Getstatic,
        "java/lang/System",
        "out",
        "Ljava/io/PrintStream;",
    );
    argument(code);
    code.invoke(Invokevirtual, "java/io/PrintStream", method, descriptor);
}
