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
//! A fuzz input has only the first 20 idioms. A seed under a focus on loops is no fuzz input, and its
//! kind bytes number them all.

use std::cell::RefCell;

use super::Kind;
use super::builder::{Builder, Pools};
use super::idioms::Idiom;
use super::tree::{Stmt, Unit};
use crate::classic::{Category, RecordedSnippet};
use crate::input::{Header, Record, Stream};
use crate::number::Num;
use crate::{CONFIG, ClassVersion, Filter, Focus, Library, SeedOptions};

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

fn meaning(record: &Record, focus: Focus) -> Option<Meaning> {
    use Enclosure::*;
    const ENCLOSURES: [Enclosure; 16] = [
        Loop, Method, Branch, ColdBranch, Try, Finally, Lock, SwitchArm, Loop, Method, Loop,
        Method, Loop, Method, Loop, Branch,
    ];
    let index = usize::from(record.kind());
    let idioms = match focus {
        Focus::Even => FIRST_IDIOMS,
        Focus::Loops => Idiom::ALL.len(),
    };
    match record.kind() {
        ..FIRST_SNIPPET => Some(Meaning::Code(Kind::Idiom(Idiom::ALL[index % idioms]))),
        FIRST_SNIPPET..OPEN => Some(Meaning::Code(Kind::Snippet(Category::ALL[index % 16]))),
        OPEN..CLOSE => Some(Meaning::Open(ENCLOSURES[index % 16])),
        CLOSE..FIRST_RESERVED => Some(Meaning::Close),
        FIRST_RESERVED.. => None,
    }
}

fn is_code(record: &Record) -> bool {
    matches!(meaning(record, Focus::Even), Some(Meaning::Code(_)))
}

pub(crate) fn decode(
    header: &Header,
    records: &[Record],
    options: &SeedOptions,
    filter: &Filter,
) -> Unit {
    let focus = options.focus;
    let builder = Builder::new(
        filter.class_version(options.class_version),
        header.array_len(focus),
        Pools::new(header),
        filter.opcodes,
    )
    .with_library(options.library);
    if focus == Focus::Loops {
        builder.spare_throws.set(Some(CONFIG.loop_throws));
    }
    builder.finish(|| build_records(&builder, header, records, focus, filter))
}

/// Pushes the statements that the records stand for.
pub(crate) fn build_records(
    builder: &Builder,
    header: &Header,
    records: &[Record],
    focus: Focus,
    filter: &Filter,
) {
    let mut records: Vec<_> = records
        .iter()
        .filter(|record| meaning(record, focus).is_some())
        .take(CONFIG.max_full_records)
        .copied()
        .collect();
    if !records.iter().any(is_code) {
        records.push(filler(header.filler_seed()));
    }
    let reader = Reader {
        builder,
        focus,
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

/// The records of a seed. Its idioms come from a few that it favours. With an even focus the first is number `seed % 20`.
pub(crate) fn seed_records(seed: u64, options: &SeedOptions, stream: &mut Stream) -> Vec<Record> {
    let focus = options.focus;
    let draw = |stream: &mut Stream| match focus {
        Focus::Even => stream.below(OPEN.into()) as u8,
        Focus::Loops => {
            let library = match options.class_version {
                ClassVersion::V52 => options.library,
                ClassVersion::V49 => Library::default(),
            };
            let share =
                |idiom: Idiom| idiom.loop_share() * usize::from(Kind::Idiom(idiom).is_in(library));
            stream.weighted(Idiom::ALL.into_iter().map(share)) as u8
        }
    };
    let (first, idioms) = match focus {
        Focus::Even => ((seed % FIRST_IDIOMS as u64) as u8, CONFIG.seed_idioms),
        Focus::Loops => (draw(stream), CONFIG.loop_idioms),
    };
    let favoured: Vec<_> = (0..stream.within(1..=6))
        .map(|_| draw(stream))
        .chain([first])
        .collect();
    let mut kinds = Vec::new();
    for index in 0..stream.within(idioms) {
        if stream.below(4) == 0 {
            kinds.push(OPEN + stream.below(16) as u8);
        }
        kinds.push(if index == 0 {
            first
        } else {
            favoured[stream.below(favoured.len())]
        });
        if stream.below(2) == 0 {
            kinds.push(CLOSE);
        }
    }
    kinds
        .into_iter()
        .map(|kind| stream.record().with_kind(kind))
        .collect()
}

/// A record of random fields that means something to either shape.
pub(crate) fn random_record(stream: &mut Stream) -> Record {
    let kind = stream.below(FIRST_RESERVED.into()) as u8;
    stream.record().with_kind(kind)
}

struct Reader<'r> {
    builder: &'r Builder,
    focus: Focus,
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
            match meaning(record, self.focus) {
                Some(Meaning::Code(kind)) => {
                    let kind = self
                        .kinds
                        .as_ref()
                        .map_or(kind, |it| it[usize::from(record.kind()) % it.len()]);
                    let is_outlined = placement / 4 % 2 == 1 && b.opcodes.is_none();
                    b.contain(must_catch, || {
                        let build = || b.push(Stmt::Idiom(kind, b.block(|| build(b, kind))));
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

pub(super) fn build(b: &Builder, kind: Kind) {
    match kind {
        Kind::Idiom(idiom) => idiom.build(b),
        // A snippet's own loops are short, but are not counted against the reach.
        Kind::Snippet(_) if b.afford(b.len) < b.len => b.simple(),
        Kind::Snippet(category) => {
            let snippet = b.draw(|fields| RecordedSnippet::decode(category, fields));
            let result = b.fresh(Num::Long, true);
            b.charge(b.len);
            b.push(Stmt::Snippet(
                result,
                snippet.into(),
                Num::ALL.map(|num| b.opaque(num)).into(),
            ));
            b.observe(result);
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
