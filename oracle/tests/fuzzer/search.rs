//! Inputs of the tree format on the VM: the modes that they draw, and a search that the VM guides.

use jitfuzz_classgen::{Filter, MAX_TREE_INPUT_LEN, Search, SourceKind};
use jitfuzz_oracle::private::{FuzzInput, Fuzzer, SearchOptions};
use jitfuzz_oracle::{Plan, Target};

/// Where a tree input's header draws its modes.
const MODE_TUNING: usize = 38;

fn fuzzer() -> Fuzzer {
    crate::fuzzer(Target::Jitfuzz, Plan::default())
}

/// Does what the fuzz target does, and gives the inputs that it would store.
fn explore(fuzzer: &mut Fuzzer, count: u64) -> Vec<Vec<u8>> {
    let step = |seed| {
        let input = fuzzer.propose(seed, MAX_TREE_INPUT_LEN).unwrap();
        if let Err(failure) = fuzzer.test(FuzzInput(&input)) {
            panic!("{failure}\n{:?}", FuzzInput(&input));
        }
        let is_kept = fuzzer.learn(None).unwrap();
        is_kept.then_some(input)
    };
    (0..count).filter_map(step).collect()
}

#[test]
fn an_input_runs_in_the_reference_and_one_compiled_mode() {
    let mut fuzzer = fuzzer();
    explore(&mut fuzzer, 4000);
    let statistics = fuzzer.statistics();
    let mut compiled_runs = 0;
    for mode in statistics.modes() {
        match mode.name {
            "nojit" => assert_eq!(mode.drawn, 4000),
            "interp-decoded" => {}
            _ => compiled_runs += mode.drawn,
        }
        assert!(mode.drawn >= 50, "{statistics}");
        assert!(mode.confirmed * 10 >= mode.drawn * 9, "{statistics}");
    }
    assert_eq!(compiled_runs, 4000);
}

#[test]
fn all_modes_runs_each_input_in_all_eight() {
    let mut search = SearchOptions::default();
    search.runs_all_modes = true;
    let mut fuzzer = crate::fuzzer_with(Target::Jitfuzz, Plan::default(), search);
    explore(&mut fuzzer, 30);
    let runs: Vec<_> = fuzzer.statistics().modes().map(|it| it.drawn).collect();
    assert_eq!(runs, [30; 8]);
}

#[test]
fn mutants_make_the_compilers_do_new_things() {
    let corpus = explore(&mut fuzzer(), 100);
    let mut resumed = fuzzer();
    for input in &corpus {
        resumed.test(FuzzInput(input)).unwrap();
        resumed.learn(None).unwrap();
    }
    explore(&mut resumed, 400);
    let statistics = resumed.search_statistics().unwrap();
    let is_fruitful = |kind| {
        let sources = statistics.sources.iter();
        sources.filter(move |it| it.kind == kind && it.finds > 0)
    };
    assert!(
        is_fruitful(SourceKind::Mutator).count() > 15,
        "{statistics}"
    );
}

/// What `cargo fuzz fmt` says that an input draws, if its header starts to draw with these bytes.
fn drawn_by(mode_tuning: &[u8]) -> String {
    let mut filter = Filter::default();
    filter.kinds = Some("osr-state".parse().unwrap());
    let mut input = Search::new(filter).propose(1, MAX_TREE_INPUT_LEN);
    input[MODE_TUNING..][..10].fill(0);
    input[MODE_TUNING..][..mode_tuning.len()].copy_from_slice(mode_tuning);
    let printed = format!("{:?}", FuzzInput(&input));
    printed.split_once("modes drawn: ").unwrap().1.into()
}

#[test]
fn the_header_draws_the_mode_and_its_stresses() {
    for (slot, mode) in [
        (0, "ir-jit"),
        (1, "forced-deopt"),
        (2, "no-osr"),
        (3, "osr-eager"),
        (5, "direct-emit"),
    ] {
        let collects = |drawn: &str| {
            let knobs = drawn
                .lines()
                .find(|it| it.trim().starts_with(&format!("{mode}:")));
            knobs.unwrap().contains("DBG_GC_STRESS=1")
        };
        let (plain, stressed) = (drawn_by(&[slot]), drawn_by(&[slot, 0, 1]));
        assert!(plain.starts_with(&format!("nojit, {mode}\n")), "{plain}");
        assert!(!collects(&plain) && collects(&stressed), "{stressed}");
    }
    assert!(drawn_by(&[0, 15]).starts_with("nojit, interp-decoded, ir-jit\n"));
    assert!(drawn_by(&[1, 0, 0, 1]).contains("DEOPT_STRESS=every-safepoint"));
    assert!(!drawn_by(&[1]).contains("DEOPT_STRESS=every-safepoint"));
}
