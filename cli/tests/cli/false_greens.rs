//! Runs that prove nothing, and so must not pass.

use serde_json::json;

use crate::sandbox::Sandbox;

const SEEDS: &str = "jitfuzz fuzz-jit --count 2 --rounds 4";

#[test]
fn a_run_in_which_no_compiled_mode_was_confirmed_exits_with_3() {
    let sandbox = Sandbox::new();
    sandbox
        .shell(
            3,
            &format!("{SEEDS} --extra-env JITFUZZ_DISABLE_JIT=1 --json totals.json"),
        )
        .has("no program ran compiled code")
        .lacks("ok:");
    assert!(sandbox.json("totals.json")["shortfall"].is_string());
    sandbox.shell(0, &format!("{SEEDS} --modes nojit,interp-decoded"));
}

#[test]
fn each_mode_can_be_held_to_a_share() {
    let sandbox = Sandbox::new();
    let seeds = format!("{SEEDS} --modes ir-jit,no-osr --extra-env JIT_BASELINE_METHODS=t");
    sandbox.shell(0, &seeds);
    sandbox
        .shell(3, &format!("{seeds} --require-confirmed 50"))
        .has("ir-jit is confirmed for 0 of 2 programs");
    sandbox.shell(
        0,
        &format!("{SEEDS} --modes ir-jit --require-confirmed 100%"),
    );
    sandbox.shell(2, &format!("{SEEDS} --require-confirmed 101"));
}

#[test]
fn a_run_that_judged_nothing_exits_with_3_and_a_reference_that_threw_is_named() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    sandbox.write_java("Threads.java", "new java.util.Timer(true);");
    sandbox
        .shell(3, "jitfuzz path-gate --corpus Threads.java")
        .has("nothing was judged; Threads is unsupported");
    sandbox.write_java("Throws.java", "throw new IllegalStateException(\"early\");");
    sandbox
        .shell(0, "jitfuzz path-gate --corpus Throws.java")
        .has("the reference died of java.lang.IllegalStateException: early")
        .has("1 judged; 1 threw");
}

#[test]
fn a_profile_whose_vm_never_runs_the_program_is_neither_green_nor_split() {
    let sandbox = Sandbox::new();
    sandbox.write_class("in");
    let write = |slow: &str, fast: &str| {
        let modes = json!([{"name": "slow", "flags": [slow]}, {"name": "fast", "flags": [fast]}]);
        let command = ["jitfuzz", "run", "{flags}", "-cp", "{classpath}", "{main}"];
        sandbox.write(
            "vm.json",
            json!({"schema_version": 1, "name": "ours", "command": command, "modes": modes})
                .to_string(),
        );
    };
    for (slow, fast) in [
        ("--mode=nojit", "--mdoe=ir-jit"),
        ("--mdoe=nojit", "--mdoe=ir-jit"),
    ] {
        write(slow, fast);
        for command in ["jitfuzz path-gate --corpus in", SEEDS] {
            sandbox
                .shell(3, &format!("{command} --vm vm.json"))
                .has("--mdoe")
                .lacks("SPLIT");
        }
    }
    write("--mode=nojit", "--mode=ir-jit");
    sandbox
        .shell(0, "jitfuzz path-gate --corpus in --vm vm.json")
        .has("warning: there is no evidence");
}

#[test]
fn a_class_that_is_too_new_for_a_profile_is_not_judged() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    let mut class = sandbox.write_class("in");
    // Its major version.
    class[7] = 69;
    sandbox.write("in/JitFuzz_1.class", class);
    let modes = json!([{"name": "slow", "flags": ["-Xint"]}, {"name": "fast"}]);
    let command = ["{java}", "{flags}", "-cp", "{classpath}", "{main}"];
    sandbox.write(
        "vm.json",
        json!({"schema_version": 1, "name": "j", "command": command, "modes": modes}).to_string(),
    );
    if sandbox
        .shell(0, "java -cp in JitFuzz_1 || echo refused")
        .0
        .contains("refused")
    {
        sandbox
            .shell(3, "jitfuzz path-gate --corpus in --vm vm.json")
            .has("UnsupportedClassVersionError");
    }
}

#[test]
fn a_finding_of_another_vm_is_not_judged_on_ours_by_default() {
    let sandbox = Sandbox::new();
    sandbox.shell(
        0,
        "cp -r \"$CHECKOUT\"/cli/tests/released/hotspot/JitFuzz_12 finding",
    );
    for (code, command) in [
        (1, "replay finding"),
        (1, "path-gate --corpus finding"),
        (2, "promote finding"),
    ] {
        sandbox
            .shell(code, &format!("jitfuzz {command}"))
            .has("it is a finding on hotspot");
    }
    sandbox.shell(0, "jitfuzz path-gate --corpus finding --vm embedded");
}

#[test]
fn hotspot_without_its_compilers_does_not_pass() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    let hunt = format!("{SEEDS} --vm hotspot");
    sandbox
        .shell(3, &format!("{hunt} --modes c1 --vm-flag=-Xint"))
        .has("no program ran compiled code");
    let graal = "--vm-flag=-XX:+UnlockExperimentalVMOptions --vm-flag=-XX:+UseJVMCICompiler";
    sandbox
        .shell(2, &format!("{hunt} --modes c2 {graal}"))
        .has("would run Graal");
}
