//! `jitfuzz run`.

use crate::sandbox::Sandbox;

#[test]
fn every_mode_prints_the_same() {
    let sandbox = Sandbox::new();
    sandbox.write_class("classes");
    let expected = sandbox.shell(0, "jitfuzz run -cp classes JitFuzz_1");
    expected.has("##DIFFTEST-CHECKSUM## jitfuzz ");
    let modes = sandbox.shell(0, "jitfuzz modes").0;
    assert_eq!(modes.lines().count(), 12);
    for mode in modes.lines().filter_map(|line| line.split(' ').next()) {
        assert_eq!(
            sandbox
                .shell(
                    0,
                    &format!("jitfuzz run --mode {mode} -cp classes JitFuzz_1")
                )
                .0,
            expected.0
        );
    }
}

#[test]
fn the_compilation_report_follows_the_knobs_in_the_environment() {
    let sandbox = Sandbox::new();
    sandbox.write_class(".");
    let tiers = |knobs: &str| {
        sandbox.shell(
            0,
            &format!("{knobs} jitfuzz run --dump-compilation-report report.json JitFuzz_1"),
        );
        let report = sandbox.json("report.json");
        let of_t = report["compilations"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|it| it["method"] == "JitFuzz_1.t(IJFD)J");
        let mut tiers: Vec<_> = of_t
            .map(|it| format!("{} {}", it["tier"], it["result"]).replace('"', ""))
            .collect();
        tiers.dedup();
        tiers
    };
    assert_eq!(tiers("JITFUZZ_DISABLE_JIT=1"), [""; 0]);
    assert_eq!(
        tiers("JITFUZZ_JIT_THRESHOLD=1 JITFUZZ_JIT_NO_IR=1"),
        ["baseline compiled"]
    );
    assert_eq!(
        tiers("CRATONVM_JIT_THRESHOLD=1 CRATONVM_JIT_FORCE_C2=1"),
        ["optimized compiled"]
    );
}

#[test]
fn it_prints_machine_code_and_only_interprets_unverified_code() {
    let sandbox = Sandbox::new();
    sandbox.write_class(".");
    sandbox
        .shell(0, "jitfuzz run --mode ir-jit --print-code JitFuzz_1")
        .has("rsp");
    sandbox
        .shell(
            0,
            "jitfuzz run --mode ir-jit --print-code --noverify JitFuzz_1",
        )
        .has("interpreting only")
        .lacks("rsp");
}

#[test]
fn it_exits_as_java_does() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    sandbox.write_java(
        "Ends.java",
        r#"System.out.println(args[0]);
           if (args.length == 2) System.exit(42);
           if (args.length == 3) for (;;) {}
           if (args.length == 4) System.out.println(new long[1 << 21].length);
           throw new IllegalStateException("no");"#,
    );
    sandbox.shell(0, "javac Ends.java");
    assert_eq!(
        sandbox.shell(1, "jitfuzz run Ends -cp").0,
        sandbox.shell(1, "java Ends -cp").0
    );
    assert_eq!(
        sandbox.shell(42, "jitfuzz run Ends 'a b' --help").0,
        "a b\n"
    );
    sandbox
        .shell(124, "jitfuzz run --timeout 0.5 Ends 1 2 3")
        .has("--timeout");
    sandbox
        .shell(1, "jitfuzz run -Xmx8m Ends 1 2 3 4")
        .has("OutOfMemoryError");
    sandbox.shell(1, "jitfuzz run Missing").has("Missing");
}
