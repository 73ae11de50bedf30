//! Wrong results that are easy to take for right ones.

use crate::sandbox::{FAULTY, Sandbox};

#[test]
fn an_exception_that_ends_another_thread_is_a_split() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    sandbox.write_java(
        "Worker.java",
        r#"new Thread(() -> { if (Boolean.getBoolean("fault")) throw new IllegalStateException("sum"); }).start();"#,
    );
    sandbox
        .shell(
            1,
            &format!("jitfuzz path-gate --corpus Worker.java {FAULTY}"),
        )
        .has("thread-exceptions: expected (none), got \"java.lang.IllegalStateException: sum");
}

#[test]
fn a_legal_event_excuses_nothing_if_only_the_wrong_run_meets_it_or_it_comes_too_late() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    sandbox.write_java(
        "in/OnlyThere.java",
        r#"System.out.println(Float.floatToRawIntBits(Boolean.getBoolean("fault") ? 0f / args.length : 1));"#,
    );
    sandbox.write_java(
        "in/Late.java",
        r#"System.out.println(System.getProperty("fault"));
           try { args = new String[1 << 30]; } catch (OutOfMemoryError e) {}"#,
    );
    sandbox.write_java(
        "in/Weak.java",
        r#"new java.lang.ref.WeakReference<>(args); System.out.println(System.getProperty("fault"));"#,
    );
    sandbox.write_java(
        "in/Asks.java",
        r#"System.out.println(System.getProperty("java.vm.info") + System.getProperty("fault"));"#,
    );
    sandbox
        .shell(1, &format!("jitfuzz path-gate --corpus in {FAULTY}"))
        .has("4 judged; 4 SPLIT");
}

#[test]
fn a_generated_program_that_is_wrong_only_sometimes_is_a_finding_with_its_frequency() {
    let sandbox = Sandbox::new();
    let every_third = "echo >>\"$COUNT\"; [ $(($(wc -l <\"$COUNT\") % 3)) != 1 ] || echo wrong";
    sandbox.write_profile(":", every_third);
    sandbox
        .shell(
            1,
            "COUNT=$PWD/count jitfuzz fuzz-jit --vm vm.json --count 1 --rounds 1 --no-minimize",
        )
        .has("SPLIT JitFuzz_1 in odd");
    sandbox
        .read("findings/JitFuzz_1/report.txt")
        .has(" of 16 runs");

    sandbox.write_profile(":", "[ -e \"$MARK\" ] || { : >\"$MARK\"; echo wrong; }");
    sandbox.shell(
        1,
        "MARK=$PWD/a jitfuzz fuzz-jit --vm vm.json --seed 2 --count 1 --rounds 1",
    );
    sandbox
        .read("findings/JitFuzz_2/report.txt")
        .has("it was wrong once");
    sandbox
        .shell(0, "MARK=$PWD/b jitfuzz path-gate --vm vm.json --corpus findings/JitFuzz_2/JitFuzz_2.class")
        .has("flaky JitFuzz_2");
}

#[test]
fn a_failure_that_shows_one_time_in_three_is_reduced() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    // With so many attempts, chance fails this test less than once in ten thousand runs.
    sandbox.write_java(
        "Rare.java",
        r#"int unused = 1;
           System.out.println(new java.util.SplittableRandom().nextInt(3) == 0 ? System.getProperty("fault") : null);"#,
    );
    sandbox
        .shell(
            1,
            &format!("jitfuzz path-gate --corpus Rare.java {FAULTY} --repeat 60"),
        )
        .has("Rare in c1");
    let min = format!("jitfuzz min Rare.java --out small {FAULTY}");
    sandbox.shell(0, &format!("{min} || {min} || {min}"));
    sandbox
        .read("small/Rare.java")
        .lacks("unused")
        .lacks("Random");
}

#[test]
fn a_program_meets_the_jvm_as_its_users_run_it() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    sandbox.write_java(
        "Plain.java",
        r#"String flags = java.lang.management.ManagementFactory.getRuntimeMXBean().getInputArguments().toString();
           System.out.println(flags.contains("fault") && !flags.matches(".*(Threshold|Xcomp|Alignment|Use\\w+GC).*"));"#,
    );
    sandbox
        .shell(
            1,
            "jitfuzz path-gate --corpus Plain.java --vm hotspot --vm-flag=-Dfault=true",
        )
        .has("SPLIT Plain in default");
}

#[test]
fn each_stored_input_starts_on_new_jvms() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    sandbox.write("inputs/a", "a");
    sandbox.write("inputs/b", "b");
    sandbox.write(
        "counting",
        "#!/bin/sh\necho \"$*\" >>\"$STARTS\"\nexec java \"$@\"\n",
    );
    let starts = |inputs: &str| {
        let replay =
            "jitfuzz replay --vm hotspot --java ./counting --target hotspot --modes c1 --jobs 1";
        sandbox.shell(
            0,
            &format!("chmod +x counting; : >starts; STARTS=$PWD/starts {replay} {inputs}"),
        );
        sandbox
            .read("starts")
            .0
            .matches("TieredStopAtLevel=1")
            .count()
    };
    assert!(starts("inputs") > starts("inputs/a"));
}

#[test]
fn a_source_that_uses_the_vector_api_needs_no_flag() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    let lanes = "jdk.incubator.vector.IntVector.SPECIES_64.length()";
    sandbox.write_java(
        "in/Lanes.java",
        &format!("System.out.println({lanes} + System.getProperty(\"fault\"));"),
    );
    sandbox.write_java("in/Plain.java", "System.out.println(1);");
    sandbox
        .shell(1, &format!("jitfuzz path-gate --corpus in {FAULTY}"))
        .has("2 judged; 1 SPLIT");
}
