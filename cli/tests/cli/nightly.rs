//! A hunt that is run every night: known bugs, other JDKs, jtreg tests and the page. No test needs the JDK to
//! have a bug, since a flag that the reference lacks makes the modes differ.

use crate::sandbox::Sandbox;

/// Under this every program prints otherwise than its reference.
const HUNT: &str = "jitfuzz fuzz-jit --vm hotspot --modes c1 --count 2 --rounds 1 --jobs 1 --no-minimize \
                    --vm-flag=-Dline.separator=,";

#[test]
fn a_known_bug_is_counted_and_fails_nothing_and_any_other_still_shows() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    sandbox
        .shell(1, &format!("{HUNT} --json first.json --html first.html"))
        .has("JitFuzz_1 fails in c1")
        .has("2 programs, 2 judged; 2 SPLIT, 1 group");
    let first = sandbox.json("first.json");
    assert_eq!(first["next_seed"], 3);
    sandbox
        .shell(0, "java -version")
        .has(first["jdk"].as_str().unwrap());
    sandbox
        .read("first.html")
        .has("1 new group on JDK")
        .has("<code>c1</code>")
        .has("2 programs, of which 2 judged.");

    let add = "jitfuzz known findings/JitFuzz_1 --note '<b>tracked</b>'";
    sandbox
        .shell(0, &format!("{add} --known known.json --jdks 8-"))
        .has("now has c1");
    sandbox
        .shell(0, &format!("{add} --known known.json --jdks 8-"))
        .has("already has");
    sandbox
        .shell(
            0,
            &format!(
                "{HUNT} --known known.json --out second --json second.json --html second.html"
            ),
        )
        .has("known c1: 2 of the programs")
        .has("ok: 2 programs");
    assert_eq!(sandbox.json("second.json")["known"]["c1"], 2);
    sandbox.read("second.html").has("&lt;b&gt;tracked");
    assert!(!sandbox.path("second/JitFuzz_1").exists());

    sandbox.shell(0, &format!("{add} --known old.json --jdks -7"));
    sandbox
        .shell(1, &format!("{HUNT} --known old.json"))
        .has("2 SPLIT");
    sandbox.write(
        "other.json",
        r#"{"schema_version": 1, "bugs": [{"signature": "c1:shift", "note": "n"}]}"#,
    );
    sandbox
        .shell(1, &format!("{HUNT} --known other.json"))
        .has("2 SPLIT");
}

#[test]
fn a_wrong_known_file_or_range_is_refused_and_nothing_is_written() {
    let sandbox = Sandbox::new();
    let finding = "\"$CHECKOUT/cli/tests/released/hotspot/JitFuzz_12\"";
    sandbox.write(
        "bad.json",
        r#"{"schema_version": 1, "bugs": [{"signature": "c2", "note": "n", "jdks": "new"}]}"#,
    );
    sandbox
        .shell(2, "jitfuzz fuzz-jit --count 1 --known bad.json")
        .has("bad.json")
        .has("no range of JDKs");
    sandbox
        .shell(
            2,
            &format!("jitfuzz known {finding} --known bad.json --note n"),
        )
        .has("bad.json");
    sandbox
        .shell(
            2,
            &format!("jitfuzz known {finding} . --known new.json --note n"),
        )
        .has("expected a folder");
    assert!(!sandbox.path("new.json").exists());
    sandbox
        .shell(2, "jitfuzz fuzz-jit --count 1 --also-java java")
        .has("needs --vm hotspot");
}

#[test]
fn a_known_file_of_the_first_release_gains_a_bug_and_keeps_its_entries() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "known.json",
        r#"{"schema_version": 1, "splits": [{"program": "P", "mode": "ir-jit", "note": "old"}]}"#,
    );
    let finding = "\"$CHECKOUT/cli/tests/released/hotspot/JitFuzz_12\"";
    sandbox.shell(
        0,
        &format!("jitfuzz known {finding} --known known.json --note new"),
    );
    let known = sandbox.json("known.json");
    assert_eq!(
        [&known["splits"][0]["note"], &known["bugs"][0]["note"]],
        ["old", "new"]
    );
}

/// Compiles a jtreg test and runs it as its tags say, and then without its flags.
fn assert_fails_only_with_its_flags(sandbox: &Sandbox, file: &str) {
    let test = sandbox.read(file);
    let run = test
        .0
        .lines()
        .find_map(|line| line.strip_prefix(" * @run main/othervm "))
        .unwrap();
    sandbox.shell(0, &format!("javac --release 8 -nowarn -d classes {file}"));
    sandbox
        .shell(1, &format!("set -f; java -cp classes {run}"))
        .has("but got shown");
    sandbox.shell(
        0,
        &format!("java -cp classes {}", run.rsplit(' ').next().unwrap()),
    );
}

const FAULT: &str = "--vm hotspot --modes c1 --vm-flag=-Dfault=shown --vm-flag=-Didle=1";

#[test]
fn source_becomes_a_test_that_checks_itself_on_each_jdk_and_promote_keeps_it() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    sandbox.write_java(
        "Odd.java",
        "String value = System.getProperty(\"fault\"); System.out.println(value);",
    );
    sandbox.shell(
        0,
        &format!("jitfuzz min Odd.java --out small {FAULT} --also-java java --json min.json"),
    );
    assert_eq!(sandbox.json("min.json")["jdks"][1]["outcome"], "fails");
    sandbox
        .read("small/jtreg/Odd.java")
        .has("@test")
        .has("-Dfault=shown")
        .lacks("-Didle")
        .lacks("value =");
    assert_fails_only_with_its_flags(&sandbox, "small/jtreg/Odd.java");
    sandbox.shell(
        0,
        "jitfuzz promote small --corpus kept --vm hotspot --modes c1",
    );
    sandbox.read("kept/Odd/jtreg/Odd.java.txt").has("@test");
}

/// The embedded VM has no `ArrayList`, so it cannot end the endless candidates.
#[test]
fn a_class_with_a_loop_is_reduced_and_becomes_a_test_too() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    let body = "int n = 0; while (n < 3) n++;
                System.out.println(new java.util.ArrayList<>().size() + n == 3 ? System.getProperty(\"fault\") : null);";
    sandbox.write_java("Odd.java", body);
    sandbox.shell(
        0,
        &format!("javac Odd.java && jitfuzz min Odd.class --out small {FAULT}"),
    );
    assert_fails_only_with_its_flags(&sandbox, "small/jtreg/OddTest.java");
}

#[test]
fn a_reduction_that_runs_out_of_time_has_its_blame() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    sandbox.write_java(
        "Odd.java",
        "int unused = 1; System.out.println(System.getProperty(\"fault\"));",
    );
    sandbox
        .shell(
            0,
            &format!("jitfuzz min Odd.java --out small {FAULT} --minutes 0.00001"),
        )
        .has("blame: c1")
        .has("out of time");
    sandbox.read("small/Odd.java").has("unused");
}

#[test]
fn the_modes_of_hotspot_are_listed_with_their_flags() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    sandbox
        .shell(0, "jitfuzz modes --vm hotspot")
        .has("xint               -Xint")
        .has("c2-stress");
    sandbox.shell(0, "jitfuzz modes --vm hotspot --json > modes.json");
    assert_eq!(sandbox.json("modes.json")["modes"][1]["name"], "c1");
}

#[test]
fn a_program_gets_only_the_library_that_its_vm_has() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    let vectors = "jitfuzz fuzz-jit --kinds vector-api --count 2 --jobs 1 --no-minimize";
    sandbox.shell(2, vectors).has("nothing for `vector-api`");
    sandbox
        .shell(2, &format!("{vectors} --vm hotspot --library 11"))
        .has("nothing for `vector-api`");
    sandbox
        .shell(2, &format!("{vectors} --vm hotspot --library 999"))
        .has("this VM has that of Java");
    // The split must repeat under a plain command, which therefore has the module.
    sandbox
        .shell(
            1,
            &format!("{vectors} --vm hotspot --modes c1 --vm-flag=-Dline.separator=,"),
        )
        .has("2 SPLIT");
    sandbox
        .read("findings/JitFuzz_1/report.txt")
        .has("--add-modules=jdk.incubator.vector");
}

#[test]
fn previews_are_on_for_both_sides_and_stay_in_a_finding() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    sandbox.write_java(
        "Odd.java",
        "System.out.println(System.getProperty(\"fault\"));",
    );
    // Any class is a preview class once its minor version says so.
    sandbox.shell(
        0,
        "javac -d in Odd.java && printf '\\377\\377' | dd of=in/Odd.class bs=1 seek=4 conv=notrunc",
    );
    let gate = "jitfuzz path-gate --vm hotspot --modes c1 --corpus in --require-confirmed 100";
    sandbox
        .shell(0, &format!("{gate} --enable-preview"))
        .has("1 judged");
    sandbox.shell(
        0,
        &format!("jitfuzz min in/Odd.class --out small {FAULT} --enable-preview"),
    );
    sandbox.read("small/Odd.json").has("--enable-preview");
    sandbox.shell(0, "jitfuzz fuzz-jit --vm hotspot --modes c1 --count 2 --rounds 1 --enable-preview --require-confirmed 100");
}
