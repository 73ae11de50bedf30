//! The fuzz input: a fixed header, then fixed-width records until the bytes end.
//!
//! Every byte string is a program. Missing bytes read as zero, and zero is always the simplest choice. Nothing here may
//! change meaning, since stored corpora and the classic shape's golden hashes depend on it; growth takes spare bytes.

mod header;
mod mutation;
mod record;
mod stream;

use arbitrary::Unstructured;

pub(crate) use header::{HEADER_LEN, Header};
pub use mutation::{crossover, mutate, start_over};
pub(crate) use record::{Fields, RECORD_LEN, Record};
pub(crate) use stream::Stream;

use crate::CONFIG;

/// Bytes of an input past this length are ignored.
pub const MAX_INPUT_LEN: usize = HEADER_LEN + CONFIG.max_records * RECORD_LEN;

/// Cuts an input into its header and records. A last record that is cut short is padded with zeros.
pub(crate) fn split(bytes: &[u8]) -> (Header, Vec<Record>) {
    let mut input = Unstructured::new(&bytes[..bytes.len().min(MAX_INPUT_LEN)]);
    let header = Header(take(&mut input));
    let records =
        std::iter::from_fn(|| (!input.is_empty()).then(|| Record(take(&mut input)))).collect();
    (header, records)
}

/// The inverse of [`split`].
pub(crate) fn join(header: &Header, records: &[Record]) -> Vec<u8> {
    header
        .0
        .iter()
        .chain(records.iter().flat_map(|record| &record.0))
        .copied()
        .collect()
}

fn take<const N: usize>(input: &mut Unstructured<'_>) -> [u8; N] {
    let mut bytes = [0; N];
    input
        .fill_buffer(&mut bytes)
        .expect("`fill_buffer` pads with zeros and never fails");
    bytes
}
