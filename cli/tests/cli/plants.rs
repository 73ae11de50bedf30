//! Each planted bug that the classic shape reaches is found, minimized, blamed, and kept as a regression.

use std::fs;

use crate::sandbox::Sandbox;

#[test]
fn each_plant_gives_a_minimized_finding_whose_repro_works() {
    let plants = Sandbox::new()
        .shell(0, "jitfuzz plants | grep -F '[classic]'")
        .0;
    assert!(plants.lines().count() >= 8);
    for (plant, entry) in plants.lines().filter_map(|line| line.split_once(' ')) {
        let sandbox = Sandbox::new();
        sandbox.shell(
            1,
            &format!("JITFUZZ_PLANT={plant} jitfuzz fuzz-jit --count 400 --rounds 16 --max-failures 1 --json out.json"),
        );
        let folder = fs::read_dir(sandbox.path("findings"))
            .unwrap()
            .next()
            .unwrap()
            .unwrap()
            .path();
        sandbox
            .read(folder.join("program.txt"))
            .has("==== minimized");
        let report = sandbox.read(folder.join("report.txt"));
        let repro = report.has("SPLIT").line_after("repro");
        Sandbox::new().shell(1, repro).has("SPLIT");
        Sandbox::new().shell(0, &repro.replacen(&format!("JITFUZZ_PLANT={plant}"), "", 1));

        let finding = &sandbox.json("out.json")["findings"][0];
        assert!(
            entry.ends_with(&format!("(blame: {})", finding["blame"].as_str().unwrap())),
            "{plant}: {finding}"
        );
        assert!(
            finding["instructions"].as_u64().unwrap() <= 25,
            "{plant}: {finding}"
        );
        match plant {
            "fold-shift-unmasked" => {
                _ = report
                    .has("first bad rewrite: ")
                    .has("IR before rewrite")
                    .has("IR after rewrite")
            }
            // The VM dies of this one, and the code is there all the same.
            "baseline-idiv-traps" => _ = report.has("Baseline machine code").has(" idiv "),
            _ => {}
        }
        sandbox.shell(
            0,
            &format!("{} --corpus kept", report.line_after("keep it")),
        );
        sandbox.shell(
            1,
            &format!("JITFUZZ_PLANT={plant} jitfuzz path-gate --corpus kept"),
        );
        sandbox.shell(0, "jitfuzz path-gate --corpus kept");
    }
}

#[test]
fn a_crash_or_a_hang_in_compiled_code_is_a_finding_and_the_rest_still_runs() {
    let corpus = r#"--corpus "$CHECKOUT/oracle/regression""#;
    for (plant, symptom) in [
        ("baseline-idiv-traps", "crash (signal: 8 (SIGFPE))"),
        ("baseline-iinc-lost", "hang (out of fuel)"),
        ("stack-map-misses-slot", "crash"),
    ] {
        let sandbox = Sandbox::new();
        let line =
            format!("JITFUZZ_PLANT={plant} jitfuzz path-gate {corpus} --jobs 1 --json out.json");
        sandbox
            .shell(1, &line)
            .has(&format!("SPLIT plant-{plant}/"))
            .has(symptom);
        let json = sandbox.json("out.json");
        assert_eq!(json["judged"], json["programs"]);
    }
}

/// `cargo xtask keep-inputs` stores the inputs.
#[test]
fn each_plant_splits_its_kept_input() {
    let sandbox = Sandbox::new();
    let replay = r#"jitfuzz replay --target jitfuzz --no-minimize "$CHECKOUT"/oracle/tests/plants"#;
    sandbox.shell(0, "jitfuzz plants --json >plants.json");
    let plants = sandbox.json("plants.json");
    let plants = plants["plants"].as_array().unwrap();
    sandbox.shell(0, &format!("{replay} --json clean.json"));
    assert_eq!(sandbox.json("clean.json")["judged"], plants.len());
    for plant in plants.iter().map(|it| it["name"].as_str().unwrap()) {
        sandbox.shell(1, &format!("JITFUZZ_PLANT={plant} {replay}/{plant}"));
    }
}

/// Each plant of a kind has a class of its name in `source`, which splits with it and not without. A case gives the
/// plant, a mode, and the dimension that must move.
fn assert_each_splits(kind: &str, source: &str, cases: &[(&str, &str, &str)]) {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    let listed = sandbox.shell(0, &format!("jitfuzz plants | grep -F '[{kind}]'"));
    assert_eq!(listed.0.lines().count(), cases.len());
    sandbox.shell(
        0,
        &format!(r#"javac -d classes "$CHECKOUT/oracle/tests/planted/{source}""#),
    );
    for (plant, mode, dimension) in cases {
        let capitalized = |word: &str| word[..1].to_uppercase() + &word[1..];
        let class: String = plant.split('-').map(capitalized).collect();
        let gate = format!("jitfuzz path-gate --modes {mode} --corpus classes/{class}.class");
        sandbox.shell(0, &gate);
        sandbox
            .shell(1, &format!("JITFUZZ_PLANT={plant} {gate}"))
            .has("SPLIT")
            .has(dimension);
    }
}

#[test]
fn each_blind_spot_splits_its_program() {
    let cases = [
        ("rebuild-forgets-field-roots", "moving-gc", "stdout"),
        ("lock-kept-after-throw", "ir-jit", "held-monitors"),
        ("lrem-cannot-throw", "direct-emit", "exception"),
        ("store-check-any-array", "ir-jit", "stdout"),
        ("trace-omits-callers", "ir-jit", "thrown-traces"),
        ("running-initializer-is-done", "direct-emit", "stdout"),
        ("not-equal-ends-loop", "ir-jit", "stdout"),
        ("vector-drops-inner-offset", "ir-jit", "stdout"),
        ("interfaces-disjoint", "ir-jit", "stdout"),
    ];
    assert_each_splits("blind spots", "BlindSpots.java", &cases);
}

#[test]
fn each_deep_plant_splits_its_program() {
    let cases = [
        ("reductions-share-identity", "ir-jit", "stdout"),
        ("vector-minuend-swapped", "ir-jit", "stdout"),
        ("unroll-overruns-downward", "ir-jit", "stdout"),
        ("unroll-stale-merge", "ir-jit", "stdout"),
        ("rebuild-loses-inlined-lock", "no-osr", "held-monitors"),
        ("rebuild-truncates-wide-field", "no-osr", "stdout"),
        ("inline-skips-finally", "ir-jit", "stdout"),
        ("strength-wide-neighbour", "ir-jit", "stdout"),
        ("algebra-long-constants-wrap", "ir-jit", "stdout"),
        ("selects-of-two-types-swapped", "ir-jit", "stdout"),
        ("loads-forward-char-signed", "ir-jit", "stdout"),
        ("osr-odd-double-in-try", "osr-eager", "stdout"),
    ];
    assert_each_splits("deep", "Deep.java", &cases);
}
