//! A record: one kind byte, 29 bytes of fields, and a two-byte seed for whatever needs more choices than that.
//!
//! In the classic shape the kinds `00`-`df` are snippets, `e0`-`ef` inputs of `t`, and the rest reserved. `full/records.rs` has
//! those of the full shape. An input with too few records gets more from the seeds in its header.

use super::Stream;

pub(crate) const RECORD_LEN: usize = 32;
const FIELDS_END: usize = RECORD_LEN - 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Record(pub(crate) [u8; RECORD_LEN]);

impl Record {
    /// The simplest record of a kind.
    pub(crate) fn plain(kind: u8) -> Self {
        Self([0; RECORD_LEN]).with_kind(kind)
    }

    pub(crate) fn with_kind(mut self, kind: u8) -> Self {
        self.0[0] = kind;
        self
    }

    pub(crate) fn kind(&self) -> u8 {
        self.0[0]
    }

    pub(crate) fn fields(&self) -> Fields {
        let seed = u16::from_le_bytes([self.0[FIELDS_END], self.0[FIELDS_END + 1]]);
        Fields {
            record: *self,
            next: 1,
            overflow: (seed != 0).then(|| Stream::new(seed.into())),
        }
    }
}

/// Reads a record's choices in order, a byte each. Zero gives the first and simplest option.
pub(crate) struct Fields {
    record: Record,
    next: usize,
    overflow: Option<Stream>,
}

/// A place in a record, from which its choices can be read again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Bookmark {
    pub(crate) record: Record,
    /// How many choices come before it.
    pub(crate) skipped: u8,
}

impl Bookmark {
    pub(crate) fn fields(&self) -> Fields {
        let mut fields = self.record.fields();
        fields.next = (1 + usize::from(self.skipped)).min(FIELDS_END);
        fields
    }
}

impl Fields {
    /// Choices that never run out, all from one seed.
    pub(crate) fn endless(seed: u64) -> Self {
        Self {
            record: Record::plain(0),
            next: FIELDS_END,
            overflow: Some(Stream::new(seed)),
        }
    }

    /// Where it is in its record. Choices that it has taken from the seed are not counted.
    pub(crate) fn bookmark(&self) -> Bookmark {
        Bookmark {
            record: self.record,
            skipped: (self.next - 1) as u8,
        }
    }

    pub(crate) fn byte(&mut self) -> u8 {
        if self.next < FIELDS_END {
            self.next += 1;
            self.record.0[self.next - 1]
        } else {
            self.overflow.as_mut().map_or(0, Stream::byte)
        }
    }

    pub(crate) fn bytes<const N: usize>(&mut self) -> [u8; N] {
        std::array::from_fn(|_| self.byte())
    }

    pub(crate) fn below(&mut self, count: usize) -> usize {
        usize::from(self.byte()) % count
    }

    /// A number from `low` to `high`, both included.
    pub(crate) fn between(&mut self, low: i32, high: i32) -> i32 {
        low + i32::from(self.byte()) % (high - low + 1)
    }

    pub(crate) fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }

    /// True once in `count` times, and never for a zero byte.
    pub(crate) fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == count - 1
    }

    pub(crate) fn flag(&mut self) -> bool {
        self.one_in(2)
    }
}
