//! The fuzz input, in two formats that share a header. A magic in the header tells them apart.
//!
//! In the *record format*, fixed-width records follow until the bytes end, and each drives a
//! generator. Classic seeds stand for such inputs. In the *tree format*, the program itself follows, which
//! is what the search edits: see [`TreeInput`].
//!
//! Every byte string is a program. Missing bytes read as zero, and zero is always the simplest
//! choice. Nothing here may change meaning, since stored corpora and the classic shape's golden
//! hashes depend on it; growth takes spare bytes and reserved ids.

mod header;
mod record;
mod stream;
mod tree;
mod wire;

use arbitrary::Unstructured;

pub(crate) use header::{Conventions, HEADER_LEN, Header, TreeFormat};
pub(crate) use record::{Bookmark, Fields, RECORD_LEN, Record};
pub(crate) use stream::Stream;
pub(crate) use tree::TreeInput;
pub(crate) use wire::{Reader, Writer};

use crate::CONFIG;

/// Bytes of an input of the tree format past this length are ignored.
pub const MAX_TREE_INPUT_LEN: usize = 4096;

/// The same for an input of the record format.
pub const MAX_INPUT_LEN: usize = HEADER_LEN + CONFIG.max_records * RECORD_LEN;

pub(crate) fn is_tree(bytes: &[u8]) -> bool {
    Header(take(&mut Unstructured::new(bytes)))
        .tree_format()
        .is_some()
}

/// The part of an input that is not ignored.
pub(crate) fn significant(bytes: &[u8]) -> &[u8] {
    let limit = if is_tree(bytes) {
        MAX_TREE_INPUT_LEN
    } else {
        MAX_INPUT_LEN
    };
    &bytes[..bytes.len().min(limit)]
}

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
