//! The search, and the programs that it makes of any input.

use std::collections::BTreeSet;

use jitfuzz_classgen::{
    Filter, KindSet, MAX_TREE_INPUT_LEN, Program, Search, Shape, SourceKind, seed_bytes,
    smaller_input,
};

use crate::hotspot::run_programs;
use crate::{built, census, noise};

const HEADER_LEN: usize = 48;

/// A stand-in for a VM's features: which opcodes of the program follow which.
fn opcode_pairs(input: &[u8]) -> Vec<u8> {
    let mut counters = vec![0; 1 << 16];
    let classes = built(&Program::from_bytes(input));
    for code in classes
        .iter()
        .flat_map(|class| &class.methods)
        .flat_map(|method| &method.code)
    {
        let opcodes: Vec<_> = jitfuzz_classfile::instructions(&code.bytes)
            .flatten()
            .map(|it| it.opcode as usize)
            .collect();
        opcodes
            .windows(2)
            .for_each(|pair| counters[pair[0] << 8 | pair[1]] = 1);
    }
    counters
}

/// Runs a search, and gives each input with whether it was to be stored.
fn explore(search: &mut Search, count: u64) -> Vec<(Vec<u8>, bool)> {
    let step = |seed| {
        let input = search.propose(seed, MAX_TREE_INPUT_LEN);
        let is_kept = search.learn(&input, &[&opcode_pairs(&input)]);
        (input, is_kept)
    };
    (0..count).map(step).collect()
}

/// A search that goes on from a stored corpus, and so mutates from the start.
fn resumed(filter: Filter) -> Search {
    let mut search = Search::new(filter);
    for (input, _) in explore(&mut Search::new(filter), 60) {
        search.learn(&input, &[&opcode_pairs(&input)]);
    }
    search
}

/// Inputs that a search has mutated over and over.
pub fn mutants(count: u64) -> Vec<Vec<u8>> {
    let inputs = explore(&mut resumed(Filter::default()), count);
    inputs.into_iter().map(|(input, _)| input).collect()
}

fn tries(search: &Search, kind: SourceKind) -> u64 {
    let sources = search.statistics().sources.into_iter();
    sources
        .filter(|source| source.kind == kind)
        .map(|source| source.tries)
        .sum()
}

#[test]
fn every_source_is_tried_and_most_inputs_are_not_kept() {
    let mut search = resumed(Filter::default());
    let inputs = explore(&mut search, 6000);
    let statistics = search.statistics();
    let untried = statistics.sources.iter().filter(|it| it.tries == 0);
    assert_eq!(
        Vec::from_iter(untried.map(|it| it.name)),
        [
            "raw-memory",
            "method-handles",
            "digests",
            "vector-api",
            "value-classes"
        ],
        "only what the default library lacks may be left out:\n{statistics}"
    );
    let generators = statistics
        .sources
        .iter()
        .filter(|it| it.kind == SourceKind::Generator);
    assert!(generators.map(|it| it.name).eq(KindSet::names()));
    let kept = inputs.iter().filter(|(_, is_kept)| *is_kept).count();
    assert!((100..1500).contains(&kept), "{statistics}");
    assert!(
        inputs
            .iter()
            .map(|(input, _)| input)
            .collect::<BTreeSet<_>>()
            .len()
            > 5000
    );
}

#[test]
fn a_stored_corpus_ends_the_run_of_fresh_inputs() {
    let mut new = Search::new(Filter::default());
    let mut resumed = resumed(Filter::default());
    for search in [&mut new, &mut resumed] {
        explore(search, 200);
    }
    assert!(
        tries(&new, SourceKind::Generator) > 140,
        "{}",
        new.statistics()
    );
    assert!(
        tries(&resumed, SourceKind::Generator) < 80,
        "{}",
        resumed.statistics()
    );
}

#[test]
fn an_input_that_the_fuzzer_runs_twice_is_not_taken_for_a_stored_one() {
    let mut search = Search::new(Filter::default());
    let (input, _) = explore(&mut search, 1).remove(0);
    // A second run may show other edges, since the first has filled caches.
    assert!(!search.learn(&input, &[&[1; 1 << 16]]));
    explore(&mut search, 200);
    assert!(tries(&search, SourceKind::Generator) > 140);
}

#[test]
fn a_blind_search_keeps_nothing_and_so_mutates_nothing() {
    let mut search = Search::blind(Filter::default());
    let inputs = explore(&mut search, 600);
    assert!(inputs.iter().all(|(_, is_kept)| !is_kept));
    assert!(!search.learn(&inputs[0].0, &[&[1; 1 << 16]]));
    assert_eq!(search.statistics().corpus, 0);
    assert_eq!(tries(&search, SourceKind::Mutator), 0);
}

/// The length of the first large input with an `lrem`, as it was found and as it is stored.
fn found_and_stored(first_seed: u64) -> (usize, usize) {
    let has_lrem = |input: &[u8]| {
        let census = census([Program::from_bytes(input)]);
        census
            .opcodes()
            .contains_key(&jitfuzz_classfile::Opcode::Lrem)
    };
    let mut search = Search::new(Filter::default());
    let mut found = None;
    for seed in first_seed..first_seed + 2000 {
        let input = search.propose(seed, MAX_TREE_INPUT_LEN);
        // Small finds are stored as they are.
        let counts = (found.is_some() || input.len() > 600) && has_lrem(&input);
        if counts {
            found.get_or_insert(input.len());
        }
        if search.learn(&input, &[&[counts.into()]]) {
            return (found.unwrap(), input.len());
        }
    }
    panic!("nothing was stored");
}

#[test]
fn a_find_is_shrunk_and_keeps_its_feature() {
    let lengths: Vec<_> = (0..8).map(|run| found_and_stored(run << 16)).collect();
    let saved: usize = lengths.iter().map(|(found, stored)| found - stored).sum();
    assert!(saved > 100 * lengths.len(), "{lengths:?}");
}

#[test]
fn an_input_of_the_record_format_is_a_parent() {
    for (seed, shape) in [(3, Shape::Classic), (8, Shape::Full)] {
        let parent = seed_bytes(seed, shape);
        let kinds = |input: &[u8]| {
            census([Program::from_bytes(input)])
                .opcodes()
                .keys()
                .copied()
                .collect::<BTreeSet<_>>()
        };
        let mut search = Search::new(Filter::default());
        assert!(search.learn(&parent, &[&[1]]));
        let is_child = |seed| {
            let input = search.propose(seed, MAX_TREE_INPUT_LEN);
            search.learn(&input, &[&[1]]);
            let child = Program::from_bytes(&input);
            child.tuning() == Program::from_bytes(&parent).tuning()
                && kinds(&parent).difference(&kinds(&input)).count() < kinds(&parent).len() / 4
        };
        assert!((0..1500).any(is_child), "{shape}");
    }
}

#[test]
fn a_filter_holds_for_mutants() {
    let mut filter = Filter::default();
    filter.kinds = Some("reductions,monitors".parse().unwrap());
    let inputs = explore(&mut resumed(filter), 400);
    let census = census(inputs.iter().map(|(input, _)| Program::from_bytes(input)));
    assert!(
        census.kinds().keys().eq(&["monitors", "reductions"]),
        "{census}"
    );
}

#[test]
fn a_smaller_input_is_shorter_and_of_the_same_format() {
    for (seed, input) in (0..).zip(mutants(100)) {
        let smaller = smaller_input(&input, input.len() - 1, seed);
        assert!(smaller.len() < input.len());
        assert_eq!(
            Program::from_bytes(&smaller).mode_tuning(),
            Program::from_bytes(&input).mode_tuning()
        );
    }
}

/// Inputs of the tree format that no encoder wrote: noise after the header, or in a few places.
pub fn damaged(count: u64) -> impl Iterator<Item = Vec<u8>> {
    (0..).zip(mutants(count)).map(|(seed, mut input)| {
        if seed % 4 == 0 {
            input.truncate(HEADER_LEN);
            input.extend(noise(seed, seed as usize % 3000));
        } else {
            for choice in noise(seed, 3 * (seed as usize % 8)).chunks(3) {
                let position = usize::from(u16::from_le_bytes([choice[0], choice[1]]));
                let body = &mut input[HEADER_LEN..];
                body[position % body.len()] = choice[2] % 40;
            }
        }
        input
    })
}

#[test]
fn mutated_and_damaged_inputs_verify_and_run_on_hotspot() {
    let inputs = mutants(600).into_iter().chain(damaged(600));
    let mut programs: Vec<_> = inputs.map(|input| Program::from_bytes(&input)).collect();
    // Damage may give a program any type and any class.
    let Some(release) = crate::jdk::jdk_release() else {
        return;
    };
    let library = jitfuzz_classgen::Library::of_jdk(release, ["jdk.unsupported"]);
    programs.retain(|it| library.lacks(it).is_none());
    assert!(programs.len() > 1100, "{}", programs.len());
    run_programs(&programs, &["-Xint"]);
}

#[test]
fn the_shrinker_keeps_their_programs_whole() {
    for input in mutants(150) {
        for step in Program::from_bytes(&input).shrink_steps().step_by(7) {
            built(&step);
        }
    }
}
