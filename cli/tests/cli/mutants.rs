//! What the search makes of its corpus, against HotSpot.

use jitfuzz_classgen::{Filter, MAX_TREE_INPUT_LEN, Search};

use crate::sandbox::Sandbox;

const COUNT: u64 = 100;

#[test]
fn mutants_agree_with_hotspots_interpreter() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    let (mut seeds, mut search) = (
        Search::blind(Filter::default()),
        Search::new(Filter::default()),
    );
    // Each parent gets a feature of its own.
    for parent in 0..64 {
        let mut counters = [0; 64];
        counters[parent] = 1;
        search.learn(&seeds.propose(1, MAX_TREE_INPUT_LEN), &[&counters]);
    }
    for seed in 0..COUNT {
        sandbox.write(
            &format!("inputs/{seed}"),
            search.propose(seed, MAX_TREE_INPUT_LEN),
        );
    }
    sandbox.shell(0, "jitfuzz replay inputs --hotspot --json out.json");
    assert_eq!(sandbox.json("out.json")["judged"], COUNT);
}
