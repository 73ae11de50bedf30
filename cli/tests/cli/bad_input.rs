//! Wrong flags and broken files: each gets its exit code, and a message that names the cause.

use crate::sandbox::Sandbox;

#[test]
fn wrong_usage_exits_with_2_and_names_the_nearest_right_word() {
    let sandbox = Sandbox::new();
    for (line, cause) in [
        ("jitfuzz fuzz-jit --modes nojit,irjit", "`ir-jit`"),
        ("jitfuzz fuzz-jit --reference no-jit", "`nojit`"),
        (
            "jitfuzz fuzz-jit --extra-env JITFUZZ_DEOPT_EGAER=1",
            "`JITFUZZ_DEOPT_EAGER`",
        ),
        (
            "jitfuzz fuzz-jit --extra-env JITFUZZ_JIT_THRESHOLD=0",
            "from 1",
        ),
        (
            "jitfuzz fuzz-jit --extra-env JITFUZZ_DEOPT_EAGER",
            "KEY=VALUE",
        ),
        ("jitfuzz fuzz-jit --class-version 50", "52"),
        ("jitfuzz fuzz-jit --count 0", "--count"),
        ("jitfuzz fuzz-jit --timeout 1e30", "--timeout"),
        ("JITFUZZ_DBG_GC_STRESS=lots jitfuzz path-gate", "`lots`"),
        (
            "JITFUZZ_JIT_DISABLE_PASSES=inlin jitfuzz run Main",
            "`inline`",
        ),
        ("jitfuzz run -Xmx1t Main", "`1t`"),
        ("jitfuzz gate --reference nojit", "java -Xint"),
        ("touch A.java; jitfuzz replay A.java", "not a fuzz input"),
    ] {
        sandbox.shell(2, line).has(cause);
    }
}

#[test]
fn what_cannot_start_exits_with_3() {
    let sandbox = Sandbox::new();
    sandbox.write("empty/notes.txt", "");
    sandbox.write_java("sources/A.java", "");
    sandbox.write("jre/bin/java", "");
    for (line, cause) in [
        ("jitfuzz path-gate --corpus empty", "the corpus is empty"),
        ("jitfuzz matrix --corpus missing", "missing"),
        (
            "jitfuzz path-gate --corpus sources --java jre",
            "no `javac`",
        ),
        (
            "jitfuzz fuzz-jit --hotspot --java nowhere",
            "no `java` at nowhere",
        ),
        (
            "JAVA_HOME=nowhere jitfuzz gate --corpus sources",
            "JAVA_HOME",
        ),
        ("jitfuzz replay missing", "missing"),
        ("jitfuzz gen-opcodes --out empty/notes.txt", "notes.txt"),
    ] {
        sandbox.shell(3, line).has(cause);
    }
}

#[test]
fn a_damaged_known_file_or_ledger_is_refused_and_kept() {
    let sandbox = Sandbox::new();
    sandbox.write_class("corpus");
    for (text, cause) in [
        (r#"{"schema_version": 1, "splits": ["#, "line 1"),
        (r#"{"splits": []}"#, "schema_version"),
        (
            r#"{"schema_version": 2, "splits": []}"#,
            "schema_version is 2",
        ),
        (
            r#"{"schema_version": 1, "splits": [{"program": "A", "mode": "ir-jit"}]}"#,
            "`note`",
        ),
        (
            r#"{"schema_version": 1, "splits": [{"program": "A", "mode": "irjit", "note": ""}]}"#,
            "`ir-jit`",
        ),
    ] {
        sandbox.write("damaged.json", text);
        sandbox
            .shell(2, "jitfuzz path-gate --corpus corpus --known damaged.json")
            .has("damaged.json")
            .has(cause);
        sandbox
            .shell(
                2,
                "jitfuzz gate --corpus corpus --ledger damaged.json --update-ledger",
            )
            .has("damaged.json");
        assert_eq!(sandbox.read("damaged.json").0, text);
    }
}

#[test]
fn a_broken_class_or_jar_is_named_and_the_rest_still_runs() {
    let sandbox = Sandbox::new();
    let class = sandbox.write_class("corpus/good");
    let with = |at: usize, byte: u8| [&class[..at], &[byte], &class[at + 1..]].concat();
    let mut unverifiable = jitfuzz_classfile::ClassFile::parse(&class).unwrap();
    let code = unverifiable.methods[0].code.as_mut().unwrap();
    *code.bytes.last_mut().unwrap() = jitfuzz_classfile::Opcode::Areturn as u8;
    let broken = [
        ("truncated", class[..class.len() / 2].to_vec(), "truncated"),
        ("malformed", with(0, 0), "0xCAFEBABE"),
        (
            "preview",
            [&class[..4], &[0xff, 0xff, 0, 99], &class[8..]].concat(),
            "preview",
        ),
        (
            "unverifiable",
            unverifiable.to_bytes().unwrap(),
            "VerifyError",
        ),
    ];
    for (folder, bytes, cause) in &broken {
        sandbox.write(&format!("corpus/{folder}/JitFuzz_1.class"), bytes);
        sandbox
            .shell(1, &format!("jitfuzz run -cp corpus/{folder} JitFuzz_1"))
            .has("JitFuzz_1")
            .has(cause);
    }
    sandbox.write("corpus/broken.jar", "PK\u{3}\u{4} and no more");
    sandbox.write("corpus/Renamed.class", &class);
    let printed = sandbox.shell(1, "jitfuzz path-gate --corpus corpus --json out.json");
    printed
        .has("7 programs, 1 judged; 6 ERROR")
        .has("broken.jar")
        .has("must end in JitFuzz_1.class")
        .lacks("panicked");
    for (folder, _, cause) in broken {
        printed.has(&format!("{folder}/JitFuzz_1.class")).has(cause);
    }
}

#[test]
fn a_source_that_does_not_compile_is_named_and_the_rest_still_runs() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    sandbox.write_java("corpus/Bad.java", "int x = \"text\";");
    sandbox.write_java("corpus/Good.java", "System.out.println(1);");
    sandbox.write_java("corpus/Loud.JAVA", "");
    let printed = sandbox.shell(1, "jitfuzz path-gate --corpus corpus");
    printed
        .has("Bad.java does not compile")
        .has("incompatible types")
        .has("3 programs, 2 judged");
}
