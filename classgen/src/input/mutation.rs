//! A mutator and a crossover that move whole records, so that the rest of a program keeps its meaning.
//!
//! A custom mutator switches libFuzzer's length control off, so these keep inputs short themselves.

use super::{Header, Record, Stream, join, split};
use crate::classic::INPUT_KIND;
use crate::full::random_record;
use crate::{CONFIG, Shape, seed_bytes};

/// A fresh input of at most `max_len` bytes, or `None` if a fuzzer that has run `inputs_so_far`
/// should try a mutant instead.
///
/// Running a mutant costs as much as running a fresh program, but only its changed part is new.
/// Early in a run nearly every program does something new, so guidance says little, and fresh
/// programs meet bugs several times sooner. Mutants pay off later, so fresh inputs become rarer.
///
/// A run costs as much as the whole program, and only its changed part is new. While nearly every program does something
/// new, guidance says little, and fresh ones meet bugs several times sooner. Small changes are for what it gets near later.
pub fn start_over(inputs_so_far: u64, max_len: usize, seed: u64) -> Option<Vec<u8>> {
    // A mutator gets the same seed next, and its first choice must not follow from this one.
    let mut stream = Stream::new(!seed);
    let is_early = stream.word() % inputs_so_far.saturating_add(CONFIG.fresh_half_life)
        < CONFIG.fresh_half_life;
    (is_early || stream.below(4) == 0).then(|| {
        let shape = if stream.below(8) == 0 {
            Shape::Classic
        } else {
            Shape::Full
        };
        let mut bytes = seed_bytes(stream.word(), shape);
        bytes.truncate(max_len);
        bytes
    })
}

/// A changed copy of an input, of at most `max_len` bytes. The same arguments give the same result.
///
/// Some changes are left to `mutate_bytes`, which gets the header or one record: pass the fuzzer's own mutator.
pub fn mutate(
    input: &[u8],
    max_len: usize,
    seed: u64,
    mutate_bytes: impl FnOnce(&mut [u8]),
) -> Vec<u8> {
    let mut stream = Stream::new(seed);
    let (mut header, mut records) = split(input);
    let choice = stream.below(16);
    let count = records.len();
    let place = stream.below(count.max(1));
    let gap = stream.below(count + 1);
    match (choice, records.get_mut(place)) {
        (0, _) => mutate_bytes(&mut header.0),
        (1 | 2, _) => header.redraw_one_choice(&mut stream),
        (3..=5, Some(record)) => mutate_bytes(&mut record.0),
        (6..=8, Some(record)) => {
            let index = stream.within(1..=record.0.len() - 1);
            record.0[index] = stream.byte();
        }
        (9, Some(record)) => *record = stream.record().with_kind(record.kind()),
        (10, Some(record)) => {
            let copy = *record;
            records.insert(gap, copy);
        }
        (11, Some(_)) => records.swap(place, gap % count),
        (12, Some(_)) => _ = records.remove(place),
        (13, Some(_)) if stream.below(2) == 0 => {
            records.insert(gap, stream.record().with_kind(INPUT_KIND))
        }
        (13, Some(record)) => *record = random_record(&mut stream),
        _ => records.insert(gap, random_record(&mut stream)),
    }
    finish(&header, records, max_len, &mut stream)
}

/// An input with the header of `first`, and a run of `second`'s records in place of a run of its own.
pub fn crossover(first: &[u8], second: &[u8], max_len: usize, seed: u64) -> Vec<u8> {
    let (header, mut records) = split(first);
    let (_, donor) = split(second);
    let mut stream = Stream::new(seed);
    let mut run = |len: usize, least: usize| {
        let start = stream.below((len + 1).saturating_sub(least).max(1));
        start..stream.within((start + least).min(len)..=len)
    };
    let replaced = run(records.len(), 0);
    let given = run(donor.len(), 1);
    records.splice(replaced, donor[given].iter().copied());
    finish(&header, records, max_len, &mut stream)
}

/// Drops records at random, the more of them the longer the input is.
fn finish(
    header: &Header,
    mut records: Vec<Record>,
    max_len: usize,
    stream: &mut Stream,
) -> Vec<u8> {
    let most = stream
        .within(CONFIG.mutated_records)
        .max(records.len().saturating_sub(2))
        .min(CONFIG.max_records);
    while records.len() > most {
        records.remove(stream.below(records.len()));
    }
    let mut bytes = join(header, &records);
    bytes.truncate(max_len);
    bytes
}
