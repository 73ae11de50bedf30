//! Testing a change of a JDK: aims, a second JDK to judge against, the releases that have a bug, and faults of a compiler
//! that are no wrong result. No test needs the JDK to have a bug. A script that adds a flag to each compiling mode stands
//! in for a build with one.

use crate::sandbox::Sandbox;

/// Writes a JDK in `folder` that has this flag wherever it compiles.
fn write_jdk(sandbox: &Sandbox, folder: &str, flag: &str) {
    let script = format!(
        "#!/bin/sh\ncase \"$*\" in *-Xcomp*|*-Xbatch*) exec java {flag} \"$@\";; esac\nexec java \"$@\"\n"
    );
    sandbox.write(&format!("{folder}/java"), script);
    sandbox.shell(
        0,
        &format!("chmod +x {folder}/java; ln -s \"$(command -v javac)\" {folder}/javac"),
    );
}

const HUNT: &str = "jitfuzz hunt --seed 1 --jobs 1 --no-minimize --json hunt.json";

#[test]
fn a_switch_counts_only_the_programs_whose_code_it_changes() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    let hunt =
        format!("{HUNT} --kinds integer-identities --modes c2-profile --count 12 --aim-flag");
    sandbox.shell(
        0,
        &format!("{hunt} -XX:+usecountedloopsafepoints --vm-flag=-XX:LoopStripMiningIter=1"),
    );
    let aim = &sandbox.json("hunt.json")["aim"];
    assert!(
        aim["flag"] == "UseCountedLoopSafepoints" && aim["changed"].as_u64() > Some(0),
        "{aim}"
    );
    // These programs take no lock.
    sandbox
        .shell(3, &format!("{hunt} EliminateLocks --out idle"))
        .has("UNPROVEN")
        .has("the aim was never reached");
    assert_eq!(sandbox.json("hunt.json")["aim"]["changed"], 0);
    sandbox
        .shell(2, &format!("{hunt} EliminateLock"))
        .has("the nearest is EliminateLocks");
    sandbox
        .shell(2, &format!("{HUNT} --aim 'merge.?stores'"))
        .has("matches no event");
}

#[test]
fn only_what_the_other_jdk_lacks_fails_a_gate() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    write_jdk(&sandbox, "mine", "-Dfault=mine");
    write_jdk(&sandbox, "other", "-Dfault=other");
    sandbox.write_java(
        "Odd.java",
        "System.out.println(System.getProperty(\"fault\"));",
    );
    // The control of a user's program would have the script's flag too, and excuse it. That of a generated one does not run.
    sandbox.shell(
        0,
        "sed s/Odd/JitFuzz_1/ Odd.java > JitFuzz_1.java && javac -d in JitFuzz_1.java",
    );
    let gate = "jitfuzz path-gate --corpus in --modes c1 --java mine --against";
    sandbox
        .shell(0, &format!("{gate} mine"))
        .has("shared with --against");
    sandbox.shell(1, &format!("{gate} other")).has("SPLIT");
    sandbox.shell(2, &format!("{gate} mine --vm embedded --modes ir-jit"));
}

#[test]
fn a_regression_fails_each_hunt_until_it_is_fixed_and_an_old_bug_is_kept() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    write_jdk(&sandbox, "mine", "-Dline.separator=,");
    let hunt = format!("{HUNT} --kinds integer-identities --modes c1 --java mine --count 1");
    sandbox.shell(0, &format!("{hunt} --against mine"));
    assert_eq!(
        sandbox.json("hunt.json")["known"]["shared with --against"],
        1
    );
    sandbox.shell(0, "test -n \"$(ls hunt/repeats/against)\"");
    for _ in 0..2 {
        sandbox
            .shell(1, &format!("{hunt} --against java"))
            .has("1 SPLIT");
    }
}

#[test]
fn a_bug_is_found_on_a_jdk_that_needs_larger_sizes_and_gets_a_test_and_a_draft() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    write_jdk(&sandbox, "mine", "-Dlimit=4");
    write_jdk(&sandbox, "older", "-Dlimit=30");
    sandbox.write_java(
        "JitFuzz_1.java",
        "int[] r7 = new int[5];\nSystem.out.println(r7.length > Integer.getInteger(\"limit\", Integer.MAX_VALUE));",
    );
    sandbox.shell(0, "jitfuzz min JitFuzz_1.java --out small --vm hotspot --modes c1 --java mine --also-java older --json min.json");
    let older = &sandbox.json("min.json")["jdks"][1];
    assert!(
        older["outcome"] == "fails" && older["how"].is_string(),
        "{older}"
    );
    sandbox
        .read("small/draft.txt")
        .has("C1: wrong result")
        .has("\nCPU: ")
        .has("expected \"false\\n\" on line 1, got \"true\\n\"")
        .has("under default flags: fails\n")
        .has("package compiler.c1;")
        .lacks("JitFuzz_")
        .lacks("r7");
}

#[test]
fn a_long_compilation_is_a_blow_up_with_its_method_and_no_hang() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    sandbox.write_java("in/Slow.java", "System.out.println(1);");
    let gate = "jitfuzz path-gate --corpus in --vm hotspot --modes c2 --compile-timeout 0.3";
    sandbox
        .shell(
            1,
            &format!("{gate} --vm-flag=-XX:RepeatCompilation=1000000000"),
        )
        .has("BLOW-UP Slow in c2")
        .has("a compilation of Slow::main over its limit of CPU time");
}

#[test]
fn code_that_traps_straight_out_is_no_evidence_outside_a_hunt_either() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    // C2 compiles `main` before its loader has resolved `System`, and so compiles nothing but a trap.
    sandbox.write_java("in/Once.java", "System.out.println(1);");
    let gate = "jitfuzz path-gate --corpus in --vm hotspot --require-confirmed 100 --modes";
    sandbox.shell(0, &format!("{gate} c1"));
    sandbox.shell(3, &format!("{gate} c2")).has("UNPROVEN");
}
