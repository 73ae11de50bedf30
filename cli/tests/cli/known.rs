//! Which bug a failure is. A known one must hide no other.

use serde_json::json;

use crate::sandbox::{FAULTY, Sandbox};

/// Each is true while its call is made from `main` itself. So it stands in for a bug that needs that call compiled.
const BY_THREAD: &str =
    r#"Thread.currentThread().getStackTrace()[1].getMethodName().equals("main")"#;
const BY_WALKER: &str =
    r#"StackWalker.getInstance().walk(it -> it.findFirst()).get().getMethodName().equals("main")"#;

/// Whether a flag of the JVM is on, which stands in for a bug that needs its pass.
fn is_on(flag: &str) -> String {
    format!(
        r#"java.lang.management.ManagementFactory.getPlatformMXBean(com.sun.management.HotSpotDiagnosticMXBean.class)
           .getVMOption("{flag}").getValue().equals("true")"#
    )
}

/// Compiles a program that prints a wrong line for each condition, into a folder of its name.
fn write(sandbox: &Sandbox, name: &str, conditions: &[&str]) {
    let line = |it| format!("System.out.println(Boolean.getBoolean(\"fault\") && {it});\n");
    sandbox.write_java(
        &format!("{name}.java"),
        &String::from_iter(conditions.iter().map(line)),
    );
    sandbox.shell(0, &format!("javac -d {name} {name}.java"));
}

#[test]
fn a_known_bug_hides_its_repeats_and_no_other_bug_of_its_signature() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    write(&sandbox, "First", &[BY_THREAD]);
    write(&sandbox, "Repeat", &["args.length > 0", BY_THREAD]);
    write(&sandbox, "Other", &[BY_WALKER]);
    let replay = format!("jitfuzz replay {FAULTY} --no-minimize");
    sandbox.shell(1, &format!("{replay} First"));
    sandbox.shell(
        0,
        "jitfuzz known findings/First --known known.json --note tracked",
    );
    sandbox
        .shell(0, &format!("{replay} --known known.json Repeat"))
        .has("known c1");
    sandbox.shell(1, &format!("{replay} --known known.json Other"));
    assert_eq!(
        sandbox.json("findings/First/First.json")["signature"],
        sandbox.json("findings/Other/Other.json")["signature"]
    );
}

#[test]
fn two_bugs_of_one_mode_are_both_reported_and_one_that_is_known_leaves_the_other() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    let passes = ["UseSuperWord", "DoEscapeAnalysis"].map(is_on);
    write(&sandbox, "Both", &[&passes[0], &passes[1]]);
    write(&sandbox, "One", &[&passes[0]]);
    let replay = format!(
        "jitfuzz replay {} --no-minimize",
        FAULTY.replace("c1", "c2")
    );
    sandbox
        .shell(1, &format!("{replay} Both"))
        .has("group c2:UseSuperWord")
        .has("group c2:DoEscapeAnalysis");
    sandbox.shell(1, &format!("{replay} One"));
    sandbox.shell(
        0,
        "jitfuzz known findings/One --known known.json --note tracked",
    );
    sandbox
        .shell(1, &format!("{replay} Both --known known.json"))
        .has("known c2:UseSuperWord")
        .has("group c2:DoEscapeAnalysis");
}

#[test]
fn an_entry_with_only_a_signature_or_whose_example_passes_hides_nothing() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    write(&sandbox, "First", &["true"]);
    let replay = format!("jitfuzz replay First {FAULTY} --no-minimize --known known.json");
    let mut bugs = Vec::from_iter(
        (0..30_000).map(|it| json!({"signature": format!("c2:{it}"), "note": "old"})),
    );
    bugs.push(json!({"signature": "c1", "note": "old"}));
    sandbox.write(
        "known.json",
        json!({"schema_version": 1, "bugs": bugs}).to_string(),
    );
    sandbox
        .shell(1, &replay)
        .has("30001 of the known bugs have only a signature");

    sandbox.shell(
        0,
        "rm known.json; sed -i 's/true)/false)/' First.java; javac -d findings/First First.java",
    );
    sandbox.shell(
        0,
        "jitfuzz known findings/First --known known.json --note fixed",
    );
    sandbox
        .shell(1, &replay)
        .has("since its example passes here");
}

#[test]
fn a_finding_whose_blame_was_interrupted_cannot_become_known() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    // Only blame switches that pass off.
    sandbox.write(
        "stopping",
        "#!/bin/sh\ncase \"$*\" in *-XX:-UseSuperWord*) kill -INT $(cat \"$PID\"); sleep 1;; esac\nexec java \"$@\"\n",
    );
    let hunt = "jitfuzz fuzz-jit --vm hotspot --java ./stopping --modes c2 --count 1 --rounds 1 --vm-flag=-Dline.separator=,";
    sandbox.shell(
        0,
        &format!("chmod +x stopping; PID=$PWD/pid sh -c 'echo $$ >pid; exec {hunt}'; [ $? != 0 ]"),
    );
    assert_eq!(
        sandbox.json("findings/JitFuzz_1/JitFuzz_1.json")["signature"],
        "unblamed"
    );
    sandbox
        .shell(
            2,
            "jitfuzz known findings/JitFuzz_1 --known known.json --note n",
        )
        .has("it has no blame");
}

#[test]
fn a_program_with_a_class_loader_of_its_own_is_blamed() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    let finds_itself = r#"((java.util.function.BooleanSupplier) () -> {
        try { return new ClassLoader() {}.loadClass("Loads") != null; } catch (Exception e) { return false; }
    }).getAsBoolean()"#;
    write(&sandbox, "Loads", &[finds_itself]);
    sandbox
        .shell(1, &format!("jitfuzz replay {FAULTY} --no-minimize Loads"))
        .has("group c1");
}
