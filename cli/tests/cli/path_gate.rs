//! `jitfuzz path-gate`.

use crate::sandbox::Sandbox;

const KNOWN: &str = r#"{"schema_version": 1, "splits": [{"program": "JitFuzz_1", "mode": "ir-jit", "note": "tracked"}]}"#;

#[test]
fn the_regressions_stay_fixed() {
    let line = r#"jitfuzz path-gate --vm embedded --corpus "$CHECKOUT/oracle/regression" --fail-on-ir-verify-reject --json out.json"#;
    let sandbox = Sandbox::new();
    sandbox.shell(0, line);
    let json = sandbox.json("out.json");
    assert_eq!(json["judged"], json["programs"]);
}

#[test]
fn a_known_split_is_allowed_in_its_mode_only_and_then_resolved() {
    let sandbox = Sandbox::new();
    sandbox.write_class("corpus");
    let gate = "jitfuzz path-gate --corpus corpus --known known.json --modes";
    let faulty = "--extra-env JITFUZZ_MAX_OUTPUT=8";
    // As an editor on Windows saves it.
    sandbox.write(
        "known.json",
        format!("\u{feff}{}\r\n", KNOWN.replace(", ", ",\r\n")),
    );
    sandbox
        .shell(0, &format!("{gate} ir-jit {faulty}"))
        .has("known JitFuzz_1 in ir-jit")
        .has("tracked");
    sandbox
        .shell(1, &format!("{gate} ir-jit,direct-emit {faulty}"))
        .has("SPLIT JitFuzz_1 in direct-emit");
    sandbox
        .shell(0, &format!("{gate} ir-jit"))
        .has("resolved JitFuzz_1 in ir-jit");
    sandbox
        .shell(0, &format!("{gate} direct-emit"))
        .lacks("resolved");
}

#[test]
fn options_beside_a_class_add_their_run() {
    let sandbox = Sandbox::new();
    sandbox.write_class("corpus");
    sandbox.write(
        "corpus/JitFuzz_1.json",
        r#"{"schema_version": 1, "mode": "ir-interp", "knobs": {"JITFUZZ_FUEL": "3"}}"#,
    );
    sandbox
        .shell(1, "jitfuzz path-gate --corpus corpus")
        .has("SPLIT JitFuzz_1 in ir-interp")
        .has("hang");
}

#[test]
fn sources_packages_and_jars_are_all_found_and_the_rest_is_named() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    let main =
        "public static void main(String[] args) { System.out.println(Helper.VALUE.length()); }";
    for folder in ["corpus/one", "corpus/two", "source"] {
        sandbox.write(
            &format!("{folder}/a/b/Main.java"),
            format!("package a.b;\r\npublic class Main {{ {main} }}"),
        );
        let helper =
            format!("package a.b; class Helper {{ static String VALUE = \"é{folder}\"; }}");
        sandbox.write(&format!("{folder}/a/b/Helper.java"), helper);
    }
    sandbox.write("corpus/notes.txt", "");
    sandbox.shell(0, "javac -d corpus/built source/a/b/*.java && jar cfe corpus/app.jar a.b.Main -C corpus/built .");
    let printed = sandbox.shell(0, "jitfuzz path-gate --corpus corpus");
    printed
        .has("ok: 4 programs, 4 judged")
        .has("notes.txt")
        .has("one/a/b/Helper.java");
}

#[test]
fn what_cannot_be_judged_is_listed_and_a_hang_does_not_stop_the_rest() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    sandbox.write_java(
        "corpus/Clock.java",
        "System.out.println(System.nanoTime());",
    );
    sandbox.write_java("corpus/Endless.java", "for (;;) {}");
    sandbox.write_java(
        "corpus/Net.java",
        "System.out.println(java.time.Duration.ZERO);",
    );
    sandbox.write_java("corpus/Throws.java", "System.out.println(1 / args.length);");
    let printed = sandbox.shell(1, "jitfuzz path-gate --corpus corpus --jobs 1 --timeout 3");
    printed
        .has("nondeterministic Clock")
        .has("INVALID Endless")
        .has("unsupported Net")
        .has("Duration");
    printed.has("4 programs, 1 judged");
}
