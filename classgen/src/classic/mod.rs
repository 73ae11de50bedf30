//! The classic shape: `t` is a few independent snippets, each from one of 16 categories.
//!
//! **Frozen.** A seed gives the same bytes in every release, so nothing in this module may change what it emits.
//!
//! A snippet reads only `t`'s parameters, leaves one long on the stack, and never throws, so any of them can be
//! deleted. One that holds a loop takes a back edge on every call: under eager OSR nothing else would compile it.
//!
//! | category | what it reaches |
//! |---|---|
//! | `div-rem-overflow` | `MIN_VALUE / -1` and `MIN_VALUE % -1` |
//! | `div-by-zero-caught` | `idiv`, `irem`, `ldiv` and `lrem` by a divisor that may be zero, under a handler |
//! | `shift-counts` | The six shifts, by counts at and past the width |
//! | `fp-compare` | The four float compares on NaN, zeros and infinities, as values and as branches |
//! | `fp-to-int` | Conversions of NaN, infinities and values at the edge of the range |
//! | `fp-rem` | `frem` and `drem` on special operands |
//! | `int-narrowing` | Chains of `i2b`, `i2c` and `i2s` |
//! | `switches` | A `tableswitch` whose keys reach `MIN_VALUE` or `MAX_VALUE`, and a `lookupswitch` on edge values |
//! | `loop-bounds` | Zero trips, `<= MAX`, wrapping countdowns, do-while |
//! | `array-long-sum` | Large ints summed into a long or a wrapping int |
//! | `double-sum-order` | Sums whose result depends on their order |
//! | `array-alias` | Stores through references that always or sometimes alias |
//! | `ternary` | Short-circuit conditions that select a value |
//! | `handler-null-join` | A reference nulled in a handler and used after the join |
//! | `stack-shuffles` | Every form of every `dup`, `pop2` and `swap` |
//! | `wide-locals` | `wide` on low slots, and a loop counter in slot 300 |

mod arrays;
mod branches;
mod floats;
mod frames;
mod integers;
mod loops;
mod operand;

use std::fmt;

use jitfuzz_classfile::Opcode::Lreturn;

use crate::CONFIG;
use crate::asm::{Code, Type};
use crate::input::{Bookmark, Fields, Header, Record, Stream};
use crate::sequences::FNV_OFFSET;
pub(crate) use operand::Parameters;

macro_rules! categories {
    ($($name:literal => $module:ident::$snippet:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Category {
            $($snippet,)*
        }

        impl Category {
            pub(crate) const ALL: [Self; 16] = [$(Self::$snippet,)*];

            pub(crate) fn name(self) -> &'static str {
                [$($name,)*][self as usize]
            }
        }

        #[derive(Clone, PartialEq)]
        pub(crate) enum Snippet {
            $($snippet($module::$snippet),)*
        }

        impl Snippet {
            pub(crate) fn decode(category: Category, fields: &mut Fields) -> Self {
                match category {
                    $(Category::$snippet => Self::$snippet($module::$snippet::decode(fields)),)*
                }
            }

            pub(crate) fn category(&self) -> Category {
                match self {
                    $(Self::$snippet(_) => Category::$snippet,)*
                }
            }

            /// Pushes the snippet's result, a long, on an empty stack.
            pub(crate) fn emit<'a>(&self, code: &mut Code<'_, 'a>, parameters: &Parameters<'a>) {
                let scope = code.scope();
                match self {
                    $(Self::$snippet(snippet) => snippet.emit(code, parameters),)*
                }
                code.end_scope(scope);
            }
        }

        impl fmt::Debug for Snippet {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let text = match self {
                    $(Self::$snippet(snippet) => format!("{snippet:?}"),)*
                };
                write!(f, "{} {}", self.category().name(), text.trim_start_matches(char::is_alphabetic).trim_start())
            }
        }
    };
}

categories! {
    "div-rem-overflow" => integers::DivRemOverflow,
    "div-by-zero-caught" => integers::DivByZeroCaught,
    "shift-counts" => integers::ShiftCounts,
    "fp-compare" => floats::FpCompare,
    "fp-to-int" => floats::FpToInt,
    "fp-rem" => floats::FpRem,
    "int-narrowing" => integers::IntNarrowing,
    "switches" => branches::Switches,
    "loop-bounds" => loops::LoopBounds,
    "array-long-sum" => arrays::ArrayLongSum,
    "double-sum-order" => floats::DoubleSumOrder,
    "array-alias" => arrays::ArrayAlias,
    "ternary" => branches::Ternary,
    "handler-null-join" => branches::HandlerNullJoin,
    "stack-shuffles" => frames::StackShuffles,
    "wide-locals" => frames::WideLocals,
}

/// A snippet with the choices that made it, which is how a tree input stores one.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct RecordedSnippet {
    pub(crate) decoded: Snippet,
    pub(crate) choices: Bookmark,
}

impl RecordedSnippet {
    pub(crate) fn decode(category: Category, fields: &mut Fields) -> Self {
        Self {
            choices: fields.bookmark(),
            decoded: Snippet::decode(category, fields),
        }
    }
}

/// What a record's first byte means in a classic program.
#[derive(Clone, Copy, PartialEq)]
enum RecordKind {
    Snippet(Category),
    Input,
    /// Skipped today, and free to be given a meaning.
    Reserved,
}

/// The first of the kind bytes that stand for an input, in either shape.
pub(crate) const INPUT_KIND: u8 = 0xe0;

const KINDS: [RecordKind; 256] = {
    let mut table = [RecordKind::Reserved; 256];
    let mut byte = 0;
    while byte < INPUT_KIND as usize + 16 {
        let is_snippet = byte < INPUT_KIND as usize;
        table[byte] = if is_snippet {
            RecordKind::Snippet(Category::ALL[byte % 16])
        } else {
            RecordKind::Input
        };
        byte += 1;
    }
    table
};

pub(crate) fn is_input(record: &Record) -> bool {
    KINDS[usize::from(record.kind())] == RecordKind::Input
}

/// The snippets that `records` give, filled up to the least number.
pub(crate) fn decode(header: &Header, records: &[Record]) -> Vec<RecordedSnippet> {
    let snippet = |record: &Record| match KINDS[usize::from(record.kind())] {
        RecordKind::Snippet(category) => {
            Some(RecordedSnippet::decode(category, &mut record.fields()))
        }
        RecordKind::Input | RecordKind::Reserved => None,
    };
    let mut snippets: Vec<_> = records
        .iter()
        .filter_map(snippet)
        .take(*CONFIG.snippets.end())
        .collect();
    let given = snippets.len();
    snippets.extend(
        filler(header.filler_seed())
            .iter()
            .skip(given)
            .filter_map(snippet),
    );
    snippets
}

/// Stand-ins for the first three records. The last one loops and allocates, so every short input does.
fn filler(seed: u64) -> [Record; 3] {
    if seed == 0 {
        return [
            Category::DivByZeroCaught,
            Category::LoopBounds,
            Category::ArrayLongSum,
        ]
        .map(|category| Record::plain(category as u8));
    }
    let mut stream = Stream::new(seed);
    let last = [Category::ArrayLongSum, Category::ArrayAlias][stream.below(2)];
    [stream.byte() % 16, stream.byte() % 16, last as u8].map(|kind| stream.record().with_kind(kind))
}

/// The snippet records of a seed. The first is of category `seed % 16`.
pub(crate) fn seed_records(seed: u64, stream: &mut Stream) -> Vec<Record> {
    let mut record = |index| {
        let record = stream.record();
        record.with_kind(
            if index == 0 {
                seed as u8
            } else {
                record.kind()
            } % 16,
        )
    };
    let mut records: Vec<_> = (0..*CONFIG.snippets.end()).map(&mut record).collect();
    records.truncate(stream.within(CONFIG.snippets));
    records
}

pub(crate) fn emit_t(code: &mut Code<'_, '_>, snippets: &[Snippet]) {
    let parameters = Parameters([0, 1, 2, 3].map(|index| code.parameter(index)));
    let hash = code.long(FNV_OFFSET).define(Type::Long);
    for snippet in snippets {
        snippet.emit(code, &parameters);
        code.mix_into(hash);
    }
    code.load(hash).op(Lreturn);
}
