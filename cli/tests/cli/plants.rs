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
