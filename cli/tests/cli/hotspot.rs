//! `--vm hotspot`. No test needs the JDK to have a bug: a flag that the reference lacks makes the modes differ.

use crate::sandbox::Sandbox;

/// A JVM with this dies at the first exception that a program throws or catches, and leaves an `hs_err` file.
const ABORT: &str = "--vm-flag=-XX:AbortVMOnException=java.lang.ArithmeticException";

#[test]
fn a_mode_is_confirmed_only_if_its_compiler_ran() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    let hunt = "jitfuzz fuzz-jit --vm HotSpot --shape full --count 2 --jobs 1 --no-minimize";
    let printed = sandbox.shell(0, &format!("{hunt} || [ $? = 1 ]")).0;
    assert_eq!(
        printed.matches("confirmed for 2 of 2").count(),
        5,
        "{printed}"
    );
    let idle = sandbox.shell(
        3,
        &format!("{hunt} --modes c2-profile --vm-flag=-XX:-UseCompiler"),
    );
    idle.has("confirmed for 0 of 2").has("unconfirmed");
}

#[test]
fn a_split_is_reduced_and_its_plain_command_repeats_it() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    sandbox.write_java(
        "in/Odd.java",
        "int unused = 6 * 7;\nSystem.out.println(System.getProperty(\"fault\"));",
    );
    let flags = "--vm hotspot --modes c1 --vm-flag=-Dfault=shown";
    sandbox
        .shell(1, &format!("jitfuzz path-gate --corpus in {flags}"))
        .has("SPLIT Odd in c1")
        .has("shown");
    let printed = sandbox.shell(0, &format!("jitfuzz min in/Odd.java --out small {flags}"));
    sandbox
        .read("small/Odd.java")
        .has("getProperty")
        .lacks("unused");
    sandbox.shell(1, printed.line_after("repro")).has("SPLIT");
    sandbox
        .shell(0, printed.line_after("it fails under"))
        .has("shown");
}

#[test]
fn a_generated_finding_comes_as_java_too() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    let hunt = "jitfuzz fuzz-jit --vm hotspot --shape full --focus even --seed 12 --count 1 --rounds 1 --modes c1";
    sandbox.shell(1, &format!("{hunt} --vm-flag=-Dline.separator=,"));
    sandbox
        .shell(
            0,
            sandbox
                .read("findings/JitFuzz_12/report.txt")
                .line_after("as Java source"),
        )
        .has(",");
    sandbox
        .read("findings/JitFuzz_12/java/JitFuzz_12.java")
        .has("public class JitFuzz_12");
}

#[test]
fn a_crash_is_a_finding_with_its_report_and_the_hunt_goes_on() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    sandbox.write_java(
        "Divides.java",
        "try { System.out.println(1 / args.length); } catch (Exception e) {}",
    );
    sandbox.write_java("Exits.java", "System.out.println(1); System.exit(7);");
    sandbox.shell(0, "javac -d in Divides.java Exits.java");
    let printed = sandbox.shell(
        1,
        &format!("jitfuzz replay in --vm hotspot --modes c1 --no-minimize {ABORT}"),
    );
    printed
        .has("SPLIT Divides in c1")
        .has("crash (")
        .has("2 programs, 2 judged; 1 SPLIT");
    sandbox
        .read("findings/Divides/hs_err.log")
        .has("A fatal error has been detected");
}

#[test]
fn ctrl_c_sums_up_and_leaves_no_jvm_behind() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    let mark = format!("jitfuzz.test={}", std::process::id());
    sandbox.write(
        "hunt.sh",
        format!(
            "set -m; jitfuzz fuzz-jit --vm hotspot --modes c1 --minutes 5 --jobs 1 --vm-flag=-D{mark} &
             runners() {{ grep -las 'D{mark}.*jitfuzz.Runne[r]' /proc/[0-9]*/cmdline; }}
             while [ -z \"$(runners)\" ] && kill -0 $!; do sleep 0.1; done
             kill -INT $!; wait $!; echo \"exit code $?, runners: [$(runners)]\""
        ),
    );
    sandbox
        .shell(0, "bash hunt.sh")
        .has("go on with --seed ")
        .has("interrupted: ")
        .has("exit code 130, runners: []");
}

#[test]
fn what_the_jvm_does_not_take_is_wrong_usage() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    let refused = [
        ("--modes ir-jit", "hotspot has xint, c1, c2"),
        ("--vm-flag=-XX:+NoSuchThing", "does not start"),
        ("--vm-flag=Main", "no flag"),
        ("--axis gc-stress", "knobs of the embedded VM"),
    ];
    for (flags, cause) in refused {
        sandbox
            .shell(
                2,
                &format!("jitfuzz fuzz-jit --vm hotspot --count 1 {flags}"),
            )
            .has(cause);
    }
    sandbox
        .shell(3, "jitfuzz fuzz-jit --vm hotspot --java nowhere")
        .has("nowhere");
}
