//! What a program that jitfuzz has changed, or a JVM that runs wild, may not do.

use std::fs;

use serde_json::json;

use crate::sandbox::{FAULTY, Sandbox};

/// The folder `kept` as a Java string, with one file in it.
fn kept(sandbox: &Sandbox) -> String {
    sandbox.write("kept/note", "mine");
    json!(sandbox.path("kept")).to_string()
}

fn assert_untouched(sandbox: &Sandbox, others: &[&str]) {
    assert_eq!(sandbox.read("kept/note").0, "mine");
    for entry in fs::read_dir(sandbox.path("kept")).unwrap() {
        let name = entry.unwrap().file_name();
        assert!(
            name == "note" || others.iter().any(|it| name == *it),
            "{name:?}"
        );
    }
}

#[test]
fn a_candidate_changes_no_file_and_starts_no_process() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    let folder = kept(&sandbox);
    // A candidate without the second line has the name of the user's file.
    let body = format!(
        r#"String name = {folder} + "/note";
           name += 7;
           try {{ new java.io.FileWriter(name).close(); }} catch (Exception e) {{ }}
           try {{ new ProcessBuilder("touch", name + "x").start().waitFor(); }} catch (Throwable e) {{ }}
           System.out.println(System.getProperty("fault") + name.length());"#
    );
    sandbox.write_java("Numbered.java", &body);
    sandbox.shell(
        0,
        &format!("jitfuzz min Numbered.java --out small {FAULTY}"),
    );
    sandbox.read("small/Numbered.java").lacks("FileWriter");
    assert_untouched(&sandbox, &["note7", "note7x"]);
}

#[test]
fn a_variant_makes_no_file_even_by_reflection() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    let folder = kept(&sandbox);
    sandbox.write(
        "tests/Indirect.java",
        format!(
            r#"public class Indirect {{
                static int number() {{ return 3; }}
                public static void main(String[] args) throws Exception {{
                    int sum = 0;
                    for (int i = 0; i < 100; i++) sum += number() * i;
                    System.err.getClass().getConstructor(String.class).newInstance({folder} + "/note" + sum);
                    System.out.println(sum);
                }} }}"#
        ),
    );
    let hunt = "jitfuzz fuzz-jit --vm hotspot --modes c1 --from tests --count 12";
    sandbox.shell(0, hunt).has("12 judged");
    assert_untouched(&sandbox, &["note14850"]);
}

#[test]
fn a_jvm_whose_memory_grows_without_end_is_stopped_and_is_a_finding() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    // Memory outside the heap stands in for a compiler's arena.
    sandbox.write_java(
        "Grows.java",
        r#"if (Boolean.getBoolean("fault")) try {
               java.lang.reflect.Field field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
               field.setAccessible(true);
               sun.misc.Unsafe unsafe = (sun.misc.Unsafe) field.get(null);
               for (int i = 0; i < 28; i++) unsafe.setMemory(unsafe.allocateMemory(1 << 26), 1 << 26, (byte) 1);
               Thread.sleep(900_000);
           } catch (Exception e) { }"#,
    );
    sandbox
        .shell(
            1,
            &format!("jitfuzz path-gate --corpus Grows.java {FAULTY} --common-flag=-Xmx32m"),
        )
        .has("SPLIT Grows in c1")
        .has("memory");
}

#[test]
fn no_temporary_folder_outlives_a_command_that_is_killed() {
    let sandbox = Sandbox::new();
    sandbox.write_profile(":", "ls \"$TMPDIR\" >\"$SEEN\"; kill -9 $(cat \"$PID\")");
    sandbox.shell(
        0,
        "mkdir tmp; export TMPDIR=$PWD/tmp SEEN=$PWD/seen PID=$PWD/pid
         sh -c 'echo $$ >pid; exec jitfuzz fuzz-jit --vm vm.json --count 1 --rounds 1'
         for _ in $(seq 200); do rmdir tmp && break; sleep 0.1; done; test ! -e tmp",
    );
    sandbox.read("seen").has("jitfuzz-");
}
