//! `jitfuzz fuzz-jit`, `replay` and `gen-seeds`. A limit on output for all modes but the reference stands in for a bug.

use std::fs;

use crate::sandbox::Sandbox;

const FAULTY: &str = "--modes ir-jit --extra-env JITFUZZ_MAX_OUTPUT=8";

#[test]
fn seeds_agree_and_are_confirmed_in_the_eight_modes_whatever_the_jobs() {
    let sandbox = Sandbox::new();
    let run = |jobs| {
        format!(
            "jitfuzz fuzz-jit --count 16 --rounds 16 --fail-on-ir-verify-reject --jobs {jobs} --json {jobs}"
        )
    };
    assert_eq!(
        sandbox
            .shell(0, &run(1))
            .has("ok: 16 programs, 16 judged")
            .0,
        sandbox.shell(0, &run(3)).0
    );
    let json = sandbox.json("1");
    assert_eq!(json, sandbox.json("3"));
    let modes = json["modes"].as_object().unwrap();
    assert_eq!(modes.len(), 8);
    for (mode, tally) in modes {
        assert_eq!(tally["runs"], 16, "{mode}");
        assert!(
            tally["confirmed"].as_u64().unwrap() >= if mode == "moving-gc" { 8 } else { 16 },
            "{mode}: {tally}"
        );
    }
    assert!(!sandbox.path("findings").exists());
}

#[test]
fn a_mode_is_unconfirmed_when_only_main_takes_its_path() {
    let sandbox = Sandbox::new();
    // No call count reaches this threshold, but the loops of `main` are entered by OSR. Seed 2's `t` has no loop.
    let knobs =
        "--extra-env JITFUZZ_JIT_THRESHOLD=1000000 --extra-env JITFUZZ_TIER_OSR_BACKEDGE=1000";
    let printed = sandbox.shell(
        3,
        &format!("jitfuzz fuzz-jit --seed 2 --count 1 --modes direct-emit {knobs}"),
    );
    printed.has("confirmed for 0 of 1  unconfirmed");
}

#[test]
fn objects_still_move_under_compiled_frames_when_those_leave_eagerly() {
    let sandbox = Sandbox::new();
    sandbox.shell(0, "jitfuzz fuzz-jit --count 16 --modes moving-gc --extra-env JITFUZZ_DEOPT_EAGER=1 --json out.json");
    assert!(
        sandbox.json("out.json")["modes"]["moving-gc"]["confirmed"]
            .as_u64()
            .unwrap()
            >= 8
    );
}

#[test]
fn a_stale_export_is_not_inherited() {
    let line =
        "JITFUZZ_DISABLE_JIT=1 JITFUZZ_DBG_GC_STRESS=64k jitfuzz fuzz-jit --count 1 --modes ir-jit";
    let printed = Sandbox::new().shell(0, line);
    printed
        .has("confirmed for 1 of 1")
        .has("inherited: JITFUZZ_DBG_GC_STRESS=65536")
        .has("not inherited");
}

#[test]
fn a_finding_has_its_files_and_its_commands_work_from_anywhere() {
    let sandbox = Sandbox::new();
    let printed = sandbox.shell(
        1,
        &format!("jitfuzz fuzz-jit --seed 7 --count 9 --max-failures 1 --json out.json {FAULTY}"),
    );
    printed
        .has("SPLIT JitFuzz_7 in ir-jit")
        .has("go on with --seed 8");
    let failure = &sandbox.json("out.json")["failures"][0];
    assert_eq!(
        [&failure["program"], &failure["kind"], &failure["mode"]],
        ["JitFuzz_7", "SPLIT", "ir-jit"]
    );

    let folder = sandbox.path("findings/JitFuzz_7");
    let size = |file| fs::metadata(folder.join(file)).unwrap().len();
    assert!(size("JitFuzz_7.class") < size("original/JitFuzz_7.class"));
    assert_eq!(
        sandbox.json("findings/JitFuzz_7/JitFuzz_7.json")["knobs"]["JITFUZZ_MAX_OUTPUT"],
        "8"
    );
    sandbox
        .read(folder.join("program.txt"))
        .has("==== minimized")
        .has("==== as generated");

    let (report, elsewhere) = (sandbox.read(folder.join("report.txt")), Sandbox::new());
    elsewhere.shell(1, report.line_after("repro")).has("SPLIT");
    elsewhere
        .shell(1, report.line_after("regenerate"))
        .has("SPLIT JitFuzz_7");
    elsewhere.shell(0, report.line_after("==== nojit"));
    // The limit needs no compiler, so the finding has moved to the simplest mode.
    elsewhere.shell(1, report.line_after("==== interp-decoded"));
}

#[test]
fn only_a_different_finding_gets_another_folder() {
    let sandbox = Sandbox::new();
    let folders = |flags: &str| {
        sandbox.shell(1, &format!("jitfuzz fuzz-jit --count 1 {FAULTY} {flags}"));
        sandbox.shell(0, "ls -A findings").0
    };
    assert_eq!(folders(""), "JitFuzz_1\n");
    let first = sandbox.read("findings/JitFuzz_1/program.txt").0;
    assert_eq!(folders(""), "JitFuzz_1\n");
    assert_eq!(folders("--no-minimize"), "JitFuzz_1\nJitFuzz_1-2\n");
    assert_eq!(sandbox.read("findings/JitFuzz_1/program.txt").0, first);
}

#[test]
fn replay_fails_while_the_split_shows() {
    let sandbox = Sandbox::new();
    sandbox.write("artifacts/crash-1", b"any bytes");
    sandbox.write("artifacts/crash-2", b"");
    sandbox
        .shell(0, "jitfuzz replay artifacts")
        .has("ok: 2 programs, 2 judged");
    sandbox
        .shell(1, &format!("jitfuzz replay artifacts/crash-1 {FAULTY}"))
        .has("SPLIT JitFuzz_x");
    let report = sandbox.shell(0, "rm -r artifacts; cat findings/*/report.txt");
    sandbox
        .shell(1, report.line_after("regenerate"))
        .has("SPLIT JitFuzz_x");
}

#[test]
fn the_committed_seed_corpus_is_what_gen_seeds_writes() {
    let sandbox = Sandbox::new();
    sandbox.shell(0, "jitfuzz gen-seeds --out new");
    let sums = |folder| {
        sandbox
            .shell(0, &format!("cd {folder} && cksum */seed-*"))
            .0
    };
    assert_eq!(
        sums("new"),
        sums(r#""$CHECKOUT/fuzz/corpus""#),
        "run `jitfuzz gen-seeds`"
    );
}

#[test]
fn full_programs_agree_in_every_mode_and_with_hotspot() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    for version in [52, 49] {
        let flags = format!(
            "--count 60 --rounds 3 --hotspot --class-version {version} --fail-on-ir-verify-reject"
        );
        sandbox
            .shell(0, &format!("jitfuzz fuzz-jit --shape full {flags}"))
            .has("ok: 60 programs, 60 judged");
    }
}

#[test]
fn a_dry_run_prints_what_was_generated() {
    let printed = Sandbox::new().shell(0, "jitfuzz fuzz-jit --shape full --count 20 --dry-run");
    printed
        .has("  instructions ")
        .has("  store-motion ")
        .has("  iastore ")
        .has(" jsr ret ");
}

#[test]
fn filters_narrow_generation_and_findings_repeat_them() {
    let sandbox = Sandbox::new();
    let printed = sandbox.shell(
        0,
        "FUZZGEN_ALLOWED_OPS='INEG, ishl' jitfuzz fuzz-jit --count 20 --dry-run",
    );
    printed
        .has("inherited: JITFUZZ_ALLOWED_OPS=ineg,ishl")
        .has("  ineg ")
        .lacks("  isub ");
    let typo = sandbox.shell(2, "JITFUZZ_ALLOWED_KINDS=spill jitfuzz fuzz-jit");
    typo.has("JITFUZZ_ALLOWED_KINDS: unknown kind `spill`: expected `spills`");

    sandbox.shell(
        1,
        &format!(
            "JITFUZZ_ALLOWED_KINDS=reductions jitfuzz fuzz-jit --count 1 --no-minimize {FAULTY}"
        ),
    );
    sandbox
        .read("findings/JitFuzz_1/program.txt")
        .has("// reductions");
    sandbox.shell(
        1,
        sandbox
            .read("findings/JitFuzz_1/report.txt")
            .line_after("regenerate"),
    );
    assert_eq!(sandbox.shell(0, "ls -A findings").0, "JitFuzz_1\n");
}

#[test]
fn hotspot_agrees_at_both_class_versions() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    for version in [52, 49] {
        let line = format!(
            "jitfuzz fuzz-jit --count 32 --rounds 8 --modes nojit --hotspot --class-version {version}"
        );
        sandbox.shell(0, &line).has("ok: 32 programs, 32 judged");
    }
}
