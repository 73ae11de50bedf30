//! The numbers and lists that the tree format is written in. Reading never fails: past the end of
//! the input every byte is zero.

use arbitrary::Unstructured;

use crate::number::{Num, Number};

#[derive(Default)]
pub(crate) struct Writer(pub(crate) Vec<u8>);

impl Writer {
    pub(crate) fn byte(&mut self, byte: u8) {
        self.0.push(byte);
    }

    pub(crate) fn bytes(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    pub(crate) fn flag(&mut self, flag: bool) {
        self.byte(flag.into());
    }

    /// Seven bits to a byte, the lowest first. The top bit says that more follow.
    pub(crate) fn unsigned(&mut self, mut value: u64) {
        while value >= 0x80 {
            self.byte(value as u8 | 0x80);
            value >>= 7;
        }
        self.byte(value as u8);
    }

    /// With the sign as the lowest bit, so that small negative numbers are short too.
    pub(crate) fn signed(&mut self, value: i64) {
        self.unsigned((value << 1 ^ value >> 63) as u64);
    }

    /// A value whose type the reader knows.
    pub(crate) fn number(&mut self, number: Number) {
        match number.num {
            Num::Int | Num::Long => self.signed(number.bits()),
            Num::Float => self.bytes(&(number.bits() as i32).to_le_bytes()),
            Num::Double => self.bytes(&number.bits().to_le_bytes()),
        }
    }

    /// An item as its position in a table of stable ids.
    pub(crate) fn id<T: PartialEq>(&mut self, table: &[T], item: T) {
        let position = table.iter().position(|it| *it == item);
        self.byte(position.expect("every item has an id") as u8);
    }

    /// The length of a list.
    pub(crate) fn count(&mut self, count: usize) {
        self.byte(count.try_into().unwrap_or(u8::MAX));
    }
}

pub(crate) struct Reader<'a>(Unstructured<'a>);

impl<'a> Reader<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        Self(Unstructured::new(bytes))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn byte(&mut self) -> u8 {
        self.0.bytes(1).map_or(0, |bytes| bytes[0])
    }

    pub(crate) fn bytes<const N: usize>(&mut self) -> [u8; N] {
        super::take(&mut self.0)
    }

    pub(crate) fn flag(&mut self) -> bool {
        self.byte() & 1 == 1
    }

    pub(crate) fn unsigned(&mut self) -> u64 {
        let mut value = 0;
        for shift in (0..u64::BITS).step_by(7) {
            let byte = self.byte();
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                break;
            }
        }
        value
    }

    pub(crate) fn signed(&mut self) -> i64 {
        let folded = self.unsigned();
        (folded >> 1) as i64 ^ -((folded & 1) as i64)
    }

    pub(crate) fn number(&mut self, num: Num) -> Number {
        let bits = match num {
            Num::Int | Num::Long => self.signed(),
            Num::Float => i32::from_le_bytes(self.bytes()).into(),
            Num::Double => i64::from_le_bytes(self.bytes()),
        };
        Number::from_bits(num, bits)
    }

    /// The item of an id. Ids past the table's end are reserved, and until they get a meaning they
    /// wrap around.
    pub(crate) fn id<T: Copy>(&mut self, table: &[T]) -> T {
        table[usize::from(self.byte()) % table.len()]
    }

    /// The length of a list that holds at most `most`. Greater lengths are reserved, and wrap around.
    pub(crate) fn count(&mut self, most: usize) -> usize {
        usize::from(self.byte()) % (most + 1)
    }
}
