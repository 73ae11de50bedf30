//! `jitfuzz min`, `promote`, and `replay` of classes. A limit on output for all modes but the reference stands in for a bug.

use std::fs;

use crate::sandbox::Sandbox;

const FAULTY: &str = "--modes ir-jit --extra-env JITFUZZ_MAX_OUTPUT=8";

const NOISY: &str = r#"package p.q;
import java.util.function.IntUnaryOperator;
/** Only the line of the helper is too long. */
public class Noisy {
    interface Shape { int sides(); }
    static class Square implements Shape { public int sides() { return 4; } }
    static long total;
    static int risky(int n) {
        try { return 12 / n; } catch (ArithmeticException e) { return -1; } finally { total++; }
    }
    public static void main(String[] args) {
        IntUnaryOperator twice = n -> n * 2;
        for (int i = 0; i < 9; i++) {
            switch (i % 3) { case 0: total += risky(i); break; default: total += twice.applyAsInt(new Square().sides()); }
        }
        if (total > 0) { System.out.println(Helper.line()); }
    }
}
"#;
const HELPER: &str =
    "package p.q; class Helper { static String line() { return \"a line that is too long\"; } }";

fn with_sources() -> Option<Sandbox> {
    let sandbox = Sandbox::with_jdk()?;
    sandbox.write("src/p/q/Noisy.java", NOISY.replace('\n', "\r\n"));
    sandbox.write("src/p/q/Helper.java", HELPER);
    Some(sandbox)
}

#[test]
fn min_reduces_classes_and_jars_to_what_java_still_runs() {
    let Some(sandbox) = with_sources() else {
        return;
    };
    sandbox.shell(
        0,
        "javac -d in src/p/q/*.java && jar cfe 'my app.jar' p.q.Noisy -C in .",
    );
    let sums = || sandbox.shell(0, "cksum in/p/q/* *.jar").0;
    let before = sums();
    for (file, run) in [
        ("in/p/q/Noisy.class", "-cp out p.q.Noisy"),
        ("'my app.jar'", "-jar 'out/my app.jar'"),
    ] {
        let printed = sandbox.shell(0, &format!("jitfuzz min {file} --out out {FAULTY}"));
        Sandbox::new()
            .shell(
                1,
                printed
                    .has(": 2 instructions outside main")
                    .line_after("repro"),
            )
            .has("SPLIT");
        sandbox
            .shell(0, &format!("java -Xverify:all {run}"))
            .has("a line that is too long");
    }
    assert_eq!(
        sandbox.shell(0, "ls out/p/q").0,
        "Helper.class\nNoisy.class\nNoisy.json\n"
    );
    assert_eq!(sums(), before);
}

#[test]
fn min_reduces_source_and_promote_takes_the_result() {
    let Some(sandbox) = with_sources() else {
        return;
    };
    let printed = sandbox.shell(
        0,
        &format!("jitfuzz min src/p/q/Noisy.java --out out {FAULTY}"),
    );
    let reduced = sandbox.read("out/p/q/Noisy.java");
    reduced
        .has("System.out.println(Helper.line());\r\n")
        .lacks("total")
        .lacks("Shape")
        .lacks("import")
        .lacks("/*");
    Sandbox::new()
        .shell(1, printed.line_after("repro"))
        .has("SPLIT");
    sandbox
        .shell(0, "jitfuzz promote out --corpus kept")
        .has("it fails in");
    sandbox
        .shell(1, "jitfuzz path-gate --corpus kept")
        .has("SPLIT Noisy/p/q/Noisy");
}

#[test]
fn min_refuses_what_it_cannot_reduce_and_spares_its_input() {
    let sandbox = Sandbox::new();
    let bytes = sandbox.write_class("in");
    sandbox.write("cut/JitFuzz_1.class", &bytes[..100]);
    sandbox.write("notes.txt", "");
    sandbox.shell(0, "ln -s in link");
    sandbox
        .shell(2, "jitfuzz min in/JitFuzz_1.class --out out")
        .has("JitFuzz_1.class: it does not split");
    sandbox
        .shell(2, "jitfuzz min cut/JitFuzz_1.class --out out")
        .has("cut/JitFuzz_1.class: ");
    sandbox
        .shell(2, "jitfuzz min notes.txt --out out")
        .has("not a .class, .jar or .java file");
    sandbox
        .shell(3, "jitfuzz min missing.class --out out")
        .has("missing.class");
    for out in ["in", "link", "in/../in"] {
        sandbox
            .shell(
                2,
                &format!("jitfuzz min in/JitFuzz_1.class --out {out} {FAULTY}"),
            )
            .has("would replace it");
    }
    assert_eq!(fs::read(sandbox.path("in/JitFuzz_1.class")).unwrap(), bytes);
    assert!(!sandbox.path("out").exists());
}

#[test]
fn min_keeps_the_best_so_far_when_it_is_interrupted() {
    let Some(sandbox) = with_sources() else {
        return;
    };
    // The signal follows the first step. Source is used because hundreds of compilations are then still to come.
    let line = format!(
        "mkfifo steps; jitfuzz min src/p/q/Noisy.java --out out {FAULTY} 2>steps & \
         {{ read -r step; kill -INT $!; cat; }} <steps; wait $!"
    );
    let printed = sandbox.shell(130, &line);
    assert!(sandbox.read("out/p/q/Noisy.java").has("total").0.len() < NOISY.len());
    sandbox.shell(
        1,
        printed
            .has("interrupted; the best so far")
            .line_after("repro"),
    );
}

#[test]
fn replay_takes_classes_and_findings_and_groups_what_is_alike() {
    let sandbox = Sandbox::new();
    sandbox.shell(
        0,
        "jitfuzz fuzz-jit --count 3 --rounds 2 --dry-run --dump in",
    );
    sandbox
        .shell(0, "jitfuzz replay in")
        .has("ok: 3 programs, 3 judged");
    sandbox.write("in/Broken.class", "text");
    let printed = sandbox.shell(1, &format!("jitfuzz replay in --json out.json {FAULTY}"));
    printed
        .has("Broken.class: ")
        .has("SPLIT JitFuzz_1")
        .lacks("SPLIT JitFuzz_2")
        .has("group runtime: 3 findings");
    assert_eq!(
        sandbox.json("out.json")["findings"][2]["program"],
        "JitFuzz_3"
    );

    sandbox
        .shell(1, "rm -r in; jitfuzz replay findings --out again")
        .has("3 programs, 3 judged");
    sandbox
        .shell(
            1,
            sandbox
                .read("findings/JitFuzz_2/report.txt")
                .line_after("regenerate"),
        )
        .has("SPLIT JitFuzz_2");
}

#[test]
fn the_target_comes_from_the_flag_or_else_the_folder() {
    let sandbox = Sandbox::new();
    let class = sandbox.write_class("in");
    for folder in ["optimizer", "mutate", "other"] {
        sandbox.write(&format!("{folder}/crash-1"), &class);
    }
    sandbox
        .shell(0, "jitfuzz replay optimizer")
        .has("ir-interp ")
        .lacks("direct-emit");
    sandbox
        .shell(0, "jitfuzz replay other")
        .has("direct-emit")
        .lacks("ir-interp");
    sandbox
        .shell(0, "jitfuzz replay optimizer --target recompile")
        .has("direct-emit")
        .lacks("interp-decoded");
    sandbox
        .shell(
            1,
            "jitfuzz replay other --target mutate --extra-env JITFUZZ_FUEL=3",
        )
        .has("SPLIT JitFuzz_1 ");
    sandbox
        .shell(2, "jitfuzz replay other --target optimiser")
        .has("optimizer");
}

#[test]
fn promote_gives_each_finding_a_folder_and_a_note_excuses_it() {
    let sandbox = Sandbox::new();
    sandbox.shell(
        1,
        &format!("jitfuzz fuzz-jit --count 1 --rounds 2 {FAULTY}"),
    );
    sandbox.shell(
        1,
        &format!("jitfuzz fuzz-jit --count 1 --rounds 2 --no-minimize {FAULTY}"),
    );

    sandbox
        .shell(2, "jitfuzz promote findings --corpus kept")
        .has("more than one finding");

    sandbox.shell(
        0,
        "mkdir -p oracle/regression; cp \"$CHECKOUT/oracle/path-gate-known.json\" oracle",
    );
    let promote = sandbox
        .read("findings/JitFuzz_1/report.txt")
        .line_after("keep it")
        .to_owned();
    sandbox.shell(0, &promote).has("wrote ").has("--note");
    sandbox
        .shell(1, "jitfuzz path-gate --corpus oracle/regression")
        .has("SPLIT JitFuzz_1/JitFuzz_1");
    sandbox
        .shell(0, &format!("{promote} --note 'a \"limit\"'"))
        .has("already in")
        .has("known.json: 1");
    sandbox
        .shell(0, &format!("{promote} --note again"))
        .has("known.json: 0");
    sandbox
        .shell(0, "jitfuzz path-gate --corpus oracle/regression")
        .has("a \"limit\"");

    sandbox.shell(0, "jitfuzz promote findings/JitFuzz_1-2");
    sandbox
        .shell(1, "jitfuzz path-gate --corpus oracle/regression")
        .has("SPLIT JitFuzz_1-2/JitFuzz_1");
    sandbox.shell(
        2,
        "echo text > findings/JitFuzz_1/JitFuzz_1.class; jitfuzz promote findings/JitFuzz_1",
    );
    let files = sandbox
        .shell(
            0,
            "cd oracle/regression; find . -mindepth 1 -printf '%P\\n' | LC_ALL=C sort",
        )
        .0;
    let expected = "JitFuzz_1 JitFuzz_1-2 JitFuzz_1-2/JitFuzz_1.class JitFuzz_1-2/JitFuzz_1.json \
                    JitFuzz_1/JitFuzz_1.class JitFuzz_1/JitFuzz_1.json ";
    assert_eq!(files.replace('\n', " "), expected);
}

#[test]
fn the_json_has_the_commands_of_the_report_and_the_size_that_min_reaches() {
    let sandbox = Sandbox::new();
    sandbox.write_class("in");
    sandbox.shell(1, &format!("jitfuzz replay in --json out.json {FAULTY}"));
    let finding = &sandbox.json("out.json")["findings"][0];
    let report = sandbox.read("findings/JitFuzz_1/report.txt");
    for (command, heading) in [
        (&finding["repro"], "repro"),
        (&finding["regenerate"], "regenerate"),
        (&finding["promote"], "keep it"),
        (&finding["runs"]["nojit"], "==== nojit"),
    ] {
        assert_eq!(command, report.line_after(heading).trim());
    }

    let min = "jitfuzz min findings/JitFuzz_1/JitFuzz_1.class --out small --json min.json";
    let printed = sandbox.shell(0, min);
    let json = sandbox.json("min.json");
    assert_eq!(json["programs"], 1);
    printed.has(&format!(
        "{} instructions outside main, from {}",
        json["instructions"], json["instructions_before"]
    ));
}
