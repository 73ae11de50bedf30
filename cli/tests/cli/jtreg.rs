//! jtreg tests as a corpus.

use crate::sandbox::Sandbox;

/// A suite laid out as the JDK's, with a library outside it.
fn write_suite(sandbox: &Sandbox) {
    sandbox.write("test/suite/TEST.ROOT", "external.lib.roots = ../../\r\n");
    sandbox.write(
        "test/lib/tools/Seed.java",
        "package tools; public class Seed { public static long get() { return Long.getLong(\"jdk.test.lib.random.seed\"); } }",
    );
    sandbox.write("test/suite/c/Built.java", "package c; class Built {}");
    sandbox.write(
        "test/suite/c/Broken.java",
        "package c; class Broken extends Nothing {}",
    );
    sandbox.write(
        "test/suite/c/Tagged.java",
        r#"/*
         * @test
         * @library /test/lib /
         * @modules java.base/jdk.internal.misc
         * @build c.Built
         * @enablePreview
         * @run main/othervm -Xint -Dk=v
         *      c.Tagged 7
         */
        package c;
        public class Tagged {
            public static void main(String[] a) throws Exception {
                jdk.internal.misc.Unsafe.getUnsafe();
                Class.forName("c.Bu".concat("ilt"));
                System.out.println(tools.Seed.get() + System.getProperty("k") + a[0] + System.getProperty("fault"));
            }
        }"#,
    );
}

#[test]
fn tags_are_honoured_and_what_needs_more_is_skipped_with_the_reason() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    write_suite(&sandbox);
    let main = "public static void main(String[] a) {}";
    for (name, tags) in [
        ("Driven", "@run driver Driven"),
        ("Debug", "@run main/othervm -XX:+NoSuchFlag Debug"),
        ("Lost", "@library /no/lib @run main Lost"),
    ] {
        let parent = if name == "Lost" { "extends Gone" } else { "" };
        sandbox.write(
            &format!("test/suite/{name}.java"),
            format!("/* @test {tags} */ public class {name} {parent} {{ {main} }}"),
        );
    }
    sandbox
        .shell(
            1,
            "jitfuzz path-gate --corpus test/suite --vm hotspot --modes c1 --vm-flag=-Dfault=!",
        )
        .has(r#"expected "1v7null\n" on line 1, got "1v7!\n""#)
        .has("confirmed for 1 of 1")
        .has("it needs jtreg for `@run driver`")
        .has("Unrecognized VM option 'NoSuchFlag'")
        .has("`@library /no/lib` is not there")
        .has("4 programs, 1 judged; 1 SPLIT, 3 unsupported");
}

#[test]
fn a_reduced_test_keeps_what_it_needs_to_run() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    sandbox.write("lib/tools/Say.java", "package tools; public class Say { public static void it(String s) { System.out.println(System.getProperty(s)); } }");
    sandbox.write(
        "in/T.java",
        "/* @test @library ../lib @run main T fault */ public class T { public static void main(String[] a) { tools.Say.it(a[0]); } int unused; }",
    );
    let printed = sandbox.shell(
        0,
        "jitfuzz min in/T.java --out out/small --vm hotspot --modes c1 --vm-flag=-Dfault=shown",
    );
    sandbox.read("out/small/T.java").lacks("unused");
    sandbox
        .shell(1, printed.line_after("repro"))
        .has("SPLIT T in c1");
    sandbox
        .shell(0, printed.line_after("it fails under"))
        .has("shown");
}

#[test]
fn a_test_whose_requirement_this_jvm_does_not_meet_is_not_run() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    for (name, requirement) in [
        ("Unmet", "vm.compiler2.enabled & jdk.version.major < 7"),
        ("Met", "vm.flavor == \"server\" | os.family == \"windows\""),
        ("Open", "vm.never.heard.of"),
    ] {
        sandbox.write(
            &format!("in/{name}.java"),
            format!(
                "/* @test\n * @requires {requirement}\n * @run main {name}\n */
                 public class {name} {{ public static void main(String[] args) {{ System.out.println(1); }} }}"
            ),
        );
    }
    sandbox
        .shell(0, "jitfuzz path-gate --vm hotspot --modes c1 --corpus in")
        .has("jdk.version.major < 7")
        .has("3 programs, 2 judged");
}
