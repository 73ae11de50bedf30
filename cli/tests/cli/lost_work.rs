//! Full disks, commands that run at once, and signals.

use serde_json::json;

use crate::sandbox::Sandbox;

const PLANT: &str = "JITFUZZ_PLANT=baseline-f2i-nan";

#[test]
fn a_folder_that_cannot_take_a_finding_is_refused_at_the_start() {
    let sandbox = Sandbox::new();
    sandbox.write("file", "");
    sandbox
        .shell(3, "jitfuzz fuzz-jit --count 1 --out file/findings")
        .has("file/findings")
        .lacks("confirmed");
}

#[test]
fn a_finding_that_cannot_be_written_is_still_printed() {
    let sandbox = Sandbox::new();
    // The VM itself takes the folder's place, once the run has started.
    let command = [
        "sh",
        "-c",
        ": >\"$OUT\"; jitfuzz run \"$@\"; echo $0",
        "{flags}",
        "-cp",
        "{classpath}",
        "{main}",
    ];
    let modes = json!([{"name": "a", "flags": ["a"]}, {"name": "b", "flags": ["b"]}]);
    sandbox.write(
        "vm.json",
        json!({"schema_version": 1, "name": "sh", "command": command, "modes": modes}).to_string(),
    );
    sandbox
        .shell(3, "OUT=$PWD/findings jitfuzz fuzz-jit --vm vm.json --seed 7 --count 1 --rounds 1 --no-minimize --json run.json")
        .has("JitFuzz_7 fails in b")
        .has("SPLIT JitFuzz_7 in b")
        .has("--seed 7 --count 1")
        .has("1 programs, 1 judged");
    assert_eq!(sandbox.json("run.json")["judged"], 1);
}

#[test]
fn promotions_at_once_lose_nothing_and_make_what_they_need() {
    let sandbox = Sandbox::new();
    // Each copy is another finding of the same name.
    let script = format!(
        "for n in 1 2 3 4 5 6; do
             cp -r \"$CHECKOUT\"/cli/tests/released/embedded/JitFuzz_25 $n; printf \"%${{n}}s\" >>$n/JitFuzz_25.json
             {PLANT} jitfuzz promote $n --modes direct-emit --note note &
         done; wait"
    );
    sandbox.shell(0, &script);
    let known = sandbox.json("oracle/path-gate-known.json");
    assert_eq!(known["splits"].as_array().unwrap().len(), 6, "{known}");
    sandbox.write(
        "oracle/regression/.draftAb12/folder/Half.class",
        [0xca, 0xfe],
    );
    sandbox
        .shell(
            0,
            &format!("{PLANT} jitfuzz path-gate --corpus oracle/regression --modes direct-emit"),
        )
        .has("6 programs, 6 judged; 6 known");
}

#[test]
fn a_file_behind_a_link_is_replaced_whole_or_not_at_all() {
    let sandbox = Sandbox::new();
    sandbox.write("kept/totals.json", "old");
    let write = "jitfuzz fuzz-jit --count 1 --dry-run --json link.json";
    // A limit on the size of files stands in for a full disk.
    sandbox.shell(
        3,
        &format!("ln -s kept/totals.json link.json; trap '' XFSZ; ulimit -f 0; {write}"),
    );
    assert_eq!(sandbox.read("kept/totals.json").0, "old");
    sandbox.shell(0, &format!("{write} && test -L link.json"));
    assert_eq!(sandbox.json("kept/totals.json")["programs"], 1);
}

/// Runs a command until `$READY` exists, sends it a signal, and says whether the process in `$READY` is left.
fn signal(sandbox: &Sandbox, command: &str, signal: &str) -> String {
    let script = format!(
        "export READY=$PWD/ready; rm -f ready; set -m; {command} &
         while [ ! -s ready ] && kill -0 $!; do sleep 0.05; done
         kill -{signal} $!; wait $!; echo \"exit code $?\"
         is_left() {{ grep -qs . /proc/$(cat ready)/cmdline; }}
         for _ in $(seq 100); do is_left && sleep 0.1; done
         ! is_left || echo left running"
    );
    sandbox.write("signal.sh", script);
    sandbox
        .shell(0, "bash signal.sh")
        .lacks("left running")
        .0
        .clone()
}

/// A script that starts an endless child, as a wrapper that does not `exec` starts a JVM.
const WRAPPER: &str = "sleep 900 & echo $! >\"$READY\"; wait";

#[test]
fn no_process_outlives_a_signal_or_a_timeout() {
    let sandbox = Sandbox::new();
    let command = ["sh", "-c", WRAPPER, "{flags}", "{classpath}", "{main}"];
    let modes = json!([{"name": "a"}, {"name": "b"}]);
    sandbox.write(
        "vm.json",
        json!({"schema_version": 1, "name": "sh", "command": command, "modes": modes}).to_string(),
    );
    let hunt = "jitfuzz fuzz-jit --vm vm.json --count 1 --no-minimize";
    assert!(signal(&sandbox, &format!("{hunt} --timeout 900"), "TERM").contains("exit code 130"));
    assert!(signal(&sandbox, &format!("{hunt} --timeout 900"), "KILL").contains("exit code 137"));
    assert!(signal(&sandbox, &format!("{hunt} --timeout 1"), "0").contains("exit code 1\n"));
}

#[test]
fn a_signal_ends_javac_and_a_worker_in_the_midst_of_their_work() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    sandbox.write_java("Endless.java", "for (;;) {}");
    // Were either waited for, this would take 15 minutes.
    sandbox.write(
        "jdk/java",
        format!("#!/bin/sh\nprintf '\\0\\0\\0\\0'; {WRAPPER}\n"),
    );
    sandbox.shell(
        0,
        "chmod +x jdk/java && cp jdk/java jdk/javac && javac Endless.java",
    );
    assert!(
        signal(
            &sandbox,
            "jitfuzz path-gate --corpus Endless.java --java jdk",
            "INT"
        )
        .contains("exit code 130")
    );
    let endless =
        "{ sleep 1; echo 0 >ready; } & jitfuzz path-gate --corpus Endless.class --timeout 900";
    assert!(signal(&sandbox, endless, "TERM").contains("exit code 130"));
}
