//! What the records of a full program mean. Most make one idiom; others open a block around those that follow.
//!
//! | kind bytes | meaning |
//! |---|---|
//! | `00`-`9f` | an idiom |
//! | `a0`-`af` | a classic snippet |
//! | `b0`-`bf` | opens a block |
//! | `c0`-`cf` | closes the innermost block |
//! | `e0`-`ef` | an input, as in the classic shape |
//! | the rest | reserved: skipped today |
//!
//! The format has only the first 20 idioms. Such inputs are still read, and nothing writes new ones.

use std::cell::RefCell;

use super::Kind;
use super::builder::{Builder, Pools};
use super::idioms::Idiom;
use super::tree::{Stmt, Unit};
use crate::classic::Category;
use crate::input::{Header, Record, Stream};
use crate::{CONFIG, Filter};

const FIRST_SNIPPET: u8 = 0xa0;
const OPEN: u8 = 0xb0;
const CLOSE: u8 = 0xc0;
const FIRST_RESERVED: u8 = 0xd0;

/// The idioms that share the kind bytes below the snippets'. Stored inputs depend on it, so it never grows.
const FIRST_IDIOMS: usize = 20;

#[derive(Clone, Copy, PartialEq)]
enum Meaning {
    Code(Kind),
    Open(Enclosure),
    Close,
}

#[derive(Clone, Copy, PartialEq)]
enum Enclosure {
    Loop,
    Method,
    Branch,
    ColdBranch,
    Try,
    Finally,
    Lock,
    SwitchArm,
}

fn meaning(record: &Record) -> Option<Meaning> {
    use Enclosure::*;
    const ENCLOSURES: [Enclosure; 16] = [
        Loop, Method, Branch, ColdBranch, Try, Finally, Lock, SwitchArm, Loop, Method, Loop,
        Method, Loop, Method, Loop, Branch,
    ];
    let index = usize::from(record.kind());
    match record.kind() {
        ..FIRST_SNIPPET => Some(Meaning::Code(Kind::Idiom(Idiom::ALL[index % FIRST_IDIOMS]))),
        FIRST_SNIPPET..OPEN => Some(Meaning::Code(Kind::Snippet(Category::ALL[index % 16]))),
        OPEN..CLOSE => Some(Meaning::Open(ENCLOSURES[index % 16])),
        CLOSE..FIRST_RESERVED => Some(Meaning::Close),
        FIRST_RESERVED.. => None,
    }
}

fn is_code(record: &Record) -> bool {
    matches!(meaning(record), Some(Meaning::Code(_)))
}

pub(crate) fn decode(header: &Header, records: &[Record], filter: &Filter) -> Unit {
    let builder = Builder::new(
        filter.class_version(header.class_version()),
        header.array_len(),
        Pools::new(header),
        filter.opcodes,
    );
    builder.finish(|| build_records(&builder, header, records, filter))
}

/// Pushes the statements that the records stand for.
pub(crate) fn build_records(
    builder: &Builder,
    header: &Header,
    records: &[Record],
    filter: &Filter,
) {
    let mut records: Vec<_> = records
        .iter()
        .filter(|record| meaning(record).is_some())
        .take(CONFIG.max_full_records)
        .copied()
        .collect();
    if !records.iter().any(is_code) {
        records.push(filler(header.filler_seed()));
    }
    let reader = Reader {
        builder,
        kinds: filter.allowed_kinds(),
        records: RefCell::new(records.iter()),
    };
    reader.block(0);
}

/// The idiom of an input that has none.
fn filler(seed: u64) -> Record {
    let mut stream = Stream::new(seed);
    let kind = stream.below(OPEN.into()) as u8;
    stream.record().with_kind(kind)
}

struct Reader<'r> {
    builder: &'r Builder,
    /// Under a filter, the kinds that stand in for all others. Blocks are then not opened.
    kinds: Option<Vec<Kind>>,
    records: RefCell<std::slice::Iter<'r, Record>>,
}

impl Reader<'_> {
    /// Builds the records up to the one that closes the block, or to the end.
    fn block(&self, depth: usize) {
        let b = self.builder;
        while let Some(record) = { self.records.borrow_mut().next() } {
            b.read(record);
            // One byte says whether its exceptions are caught on the spot, and whether it gets a method of its own.
            let placement = b.byte();
            let must_catch = depth == 0 || placement % 4 != 3;
            match meaning(record) {
                Some(Meaning::Code(kind)) => {
                    let kind = self
                        .kinds
                        .as_ref()
                        .map_or(kind, |it| it[usize::from(record.kind()) % it.len()]);
                    let is_outlined = placement / 4 % 2 == 1 && b.opcodes.is_none();
                    b.contain(must_catch, || {
                        let build = || b.push(Stmt::Idiom(kind, b.block(|| kind.build(b))));
                        if is_outlined {
                            b.outline(build)
                        } else {
                            build()
                        }
                    });
                }
                Some(Meaning::Open(enclosure))
                    if depth < CONFIG.max_nesting && self.kinds.is_none() =>
                {
                    b.contain(must_catch, || {
                        enclose(b, enclosure, &|| self.block(depth + 1))
                    });
                }
                Some(Meaning::Close) if depth > 0 => return,
                _ => {}
            }
        }
    }
}

fn enclose(b: &Builder, enclosure: Enclosure, body: &dyn Fn()) {
    match enclosure {
        Enclosure::Loop if b.one_in(4) => b.some_trips(|_| body()),
        Enclosure::Loop => b.few_trips(|_| body()),
        Enclosure::Method => b.outline(body),
        Enclosure::Branch => b.when(b.test(1), body),
        Enclosure::ColdBranch => b.when(b.rarely(), body),
        Enclosure::Try => b.attempt(body),
        Enclosure::Finally => b.finally(body, || b.simple()),
        Enclosure::Lock => b.synchronized(
            if b.flag() {
                b.new_object()
            } else {
                b.shared_object()
            },
            body,
        ),
        Enclosure::SwitchArm => {
            b.switch(b.flag(), |arm| if arm == 0 { body() } else { b.simple() })
        }
    }
}
