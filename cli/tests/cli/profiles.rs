//! `--vm FILE.json`: any JVM, one process a run.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

/// Our own VM as if it were another.
fn profile(fast: &Value) -> Value {
    json!({
        "schema_version": 1,
        "name": "ours",
        "command": ["jitfuzz", "run", "{flags}", "-cp", "{classpath}", "{main}"],
        "clear_env": ["JITFUZZ_"],
        "modes": [{"name": "slow", "env": {"JITFUZZ_DISABLE_JIT": "1"}}, fast],
    })
}

#[test]
fn a_mode_is_confirmed_by_what_the_vm_says_and_inherits_no_stale_variable() {
    let sandbox = Sandbox::new();
    let logs = json!({"JITFUZZ_DBG_IR_COMPILES": "1"});
    let fast = json!({"name": "fast", "flags": ["--mode", "ir-jit"], "env": logs, "confirmed_by": "[ir] "});
    sandbox.write(
        "vm é.json",
        format!("\u{feff}{:#}", profile(&fast)).replace('\n', "\r\n"),
    );
    let hunt = "JITFUZZ_DISABLE_JIT=1 jitfuzz fuzz-jit --vm 'vm é.json' --count 2 --rounds 4";
    sandbox.shell(0, hunt).has("confirmed for 2 of 2");
    sandbox.write(
        "vm é.json",
        profile(&json!({"name": "fast", "env": logs})).to_string(),
    );
    sandbox.shell(0, hunt).has("confirmed for 0 of 2");
}

#[test]
fn a_finding_on_a_profile_has_a_repro_that_works() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "vm.json",
        profile(&json!({"name": "mute", "env": {"JITFUZZ_MAX_OUTPUT": "1"}})).to_string(),
    );
    sandbox
        .shell(
            1,
            "jitfuzz fuzz-jit --vm vm.json --count 1 --rounds 1 --no-minimize",
        )
        .has("SPLIT JitFuzz_1 in mute");
    sandbox
        .shell(
            1,
            sandbox
                .read("findings/JitFuzz_1/report.txt")
                .line_after("repro"),
        )
        .has("in mute");
}

#[test]
fn java_can_be_a_profile_and_a_hang_is_a_split() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    let modes =
        json!([{"name": "int", "flags": ["-Xint"]}, {"name": "stuck", "flags": ["-Dstuck=true"]}]);
    let command = ["{java}", "{flags}", "-cp", "{classpath}", "{main}"];
    sandbox.write(
        "vm.json",
        json!({"schema_version": 1, "name": "j", "command": command, "modes": modes}).to_string(),
    );
    sandbox.write_java(
        "in/Spins.java",
        "while (Boolean.getBoolean(\"stuck\")) java.util.concurrent.locks.LockSupport.park();",
    );
    sandbox
        .shell(1, "jitfuzz path-gate --vm vm.json --corpus in --timeout 2")
        .has("SPLIT Spins in stuck")
        .has("hang");
}

#[test]
fn cratonvm_gets_the_variables_of_each_mode() {
    let sandbox = Sandbox::new();
    sandbox
        .shell(3, "jitfuzz fuzz-jit --vm cratonvm")
        .has("set CRATONVM_BIN");
    // Our VM reads that one's variables too.
    sandbox.write(
        "craton",
        "#!/bin/sh\nenv | grep ^CRATONVM_ >>\"$LOG\"\n[ \"$1\" = --compatible ] || exit 9\nshift\nexec jitfuzz run \"$@\"\n",
    );
    let environment = "chmod +x craton && LOG=$PWD/log CRATONVM_STALE=1 CRATONVM_JAVA_HOME=/jdk CRATONVM_BIN=./craton";
    sandbox
        .shell(
            0,
            &format!("{environment} jitfuzz fuzz-jit --vm cratonvm --count 1 --rounds 2"),
        )
        .has("1 judged");
    sandbox
        .read("log")
        .has("CRATONVM_JIT_FORCE_C2=1")
        .has("CRATONVM_DISABLE_JIT=1")
        .has("CRATONVM_JAVA_HOME=/jdk")
        .has("CRATONVM_BG_COMPILE=0")
        .has("CRATONVM_JIT_VERIFY_ARENA_ORDER=1")
        .lacks("STALE");
}

#[test]
fn a_damaged_profile_is_named_with_its_cause() {
    let sandbox = Sandbox::new();
    let damaged = [
        (json!({"name": "SLOW"}), "two modes are named"),
        (json!({"name": "fast", "flag": []}), "unknown field `flag`"),
        (
            json!({"name": "fast", "confirmed_by": ""}),
            "would match everything",
        ),
    ];
    for (fast, cause) in damaged {
        sandbox.write("vm.json", profile(&fast).to_string());
        sandbox
            .shell(2, "jitfuzz fuzz-jit --vm vm.json")
            .has("vm.json")
            .has(cause);
    }
    sandbox
        .shell(2, "jitfuzz fuzz-jit --vm openj9")
        .has("unknown VM `openj9`");
}
