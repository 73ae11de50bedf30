//! The mutator and the crossover keep records whole, and inputs short.

use std::collections::BTreeSet;

use jitfuzz_classgen::{Program, Shape, crossover, mutate, seed_bytes, start_over};

use crate::built;

fn records(input: &[u8]) -> Vec<&[u8]> {
    assert_eq!(input.len() % 32, 48 % 32);
    input[48..].chunks(32).collect()
}

fn flip_one(bytes: &mut [u8]) {
    bytes[2] ^= 0x40;
}

#[test]
fn a_mutation_makes_at_most_one_new_record() {
    let input = seed_bytes(11, Shape::Full);
    let mutants: BTreeSet<_> = (0..500)
        .map(|seed| mutate(&input, 4096, seed, flip_one))
        .collect();
    for mutant in &mutants {
        let new = records(mutant)
            .into_iter()
            .filter(|record| !records(&input).contains(record))
            .count();
        assert!(new + usize::from(mutant[..48] != input[..48]) <= 1);
    }
    assert!(mutants.len() > 300, "{}", mutants.len());
    assert_eq!(
        mutate(&input, 4096, 7, flip_one),
        mutate(&input, 4096, 7, flip_one)
    );
}

#[test]
fn all_inputs_start_over_at_first_and_a_quarter_in_the_end() {
    let fresh = |inputs| {
        (0..1000)
            .filter_map(|seed| start_over(inputs, 4096, seed))
            .collect::<BTreeSet<_>>()
            .len()
    };
    let shares = [0, 4096, u64::MAX].map(fresh);
    assert!(matches!(shares, [1000, 575..675, 200..300]), "{shares:?}");
}

#[test]
fn a_crossover_holds_only_its_parents_records() {
    let first = seed_bytes(1, Shape::Full);
    let second = seed_bytes(2, Shape::Full);
    let mut mixed = 0;
    for seed in 0..200 {
        let child = crossover(&first, &second, 4096, seed);
        let from = |parent| {
            records(&child)
                .iter()
                .filter(|record| records(parent).contains(record))
                .count()
        };
        assert_eq!(
            (&child[..48], from(&first) + from(&second)),
            (&first[..48], records(&child).len())
        );
        mixed += usize::from(from(&first) > 0 && from(&second) > 0);
    }
    assert!(mixed > 120);
}

#[test]
fn a_long_walk_from_nothing_grows_and_stays_short() {
    let mut input = Vec::new();
    let mut lengths = Vec::new();
    let mut shapes = BTreeSet::new();
    for seed in 0..3000 {
        input = if seed % 8 == 7 {
            crossover(&input, &input, 4096, seed)
        } else {
            mutate(&input, 4096, seed, flip_one)
        };
        let program = Program::from_bytes(&input);
        built(&program);
        shapes.insert(program.shape().to_string());
        lengths.push(records(&input).len());
    }
    lengths.sort_unstable();
    assert!(
        (3..=10).contains(&lengths[1500]) && lengths[2999] <= 24 && shapes.len() == 2,
        "{lengths:?}"
    );
}

#[test]
fn the_length_limit_holds() {
    for (max_len, input) in [(0, vec![]), (4, vec![1]), (100, seed_bytes(5, Shape::Full))] {
        for seed in 0..50 {
            assert!(mutate(&input, max_len, seed, flip_one).len() <= max_len);
            assert!(start_over(0, max_len, seed).is_some_and(|bytes| bytes.len() <= max_len));
            assert!(crossover(&input, &[], max_len, seed).len() <= max_len);
        }
    }
}
