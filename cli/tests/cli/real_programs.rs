//! Programs as people have them: in packages, in jars, with libraries, and saved in odd ways.

use jitfuzz_classfile::ClassFile;

use crate::sandbox::Sandbox;

const ON_C1: &str = "--vm hotspot --modes c1";

#[test]
fn a_program_in_a_package_is_compiled_however_it_is_saved() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    let source = "// package x;\rpackage p /* ; */ .q;\rpublic class A { public static void main(String[] a) { B.f(); } }";
    sandbox.write("a:b/p/q/A.JAVA", source);
    sandbox.write("a:b/p/q/B.java", "package p.q; class B { static void f() { System.out.println(System.getProperty(\"k\")); } }");
    sandbox.write("a:b/p/q/._A.java", [0, 5, 22, 7]);
    sandbox.write(
        "a:b/p/q/A.JSON",
        r#"{"schema_version": 1, "vm": "hotspot", "flags": ["-Dk=v"]}"#,
    );
    sandbox
        .shell(1, &format!("jitfuzz path-gate --corpus a:b {ON_C1}"))
        .has("SPLIT p/q/A in c1")
        .has("got \"v")
        .has("confirmed for 1 of 1")
        .lacks("ERROR");
}

#[test]
fn classes_run_whatever_the_case_of_their_extension_and_the_name_of_their_folder() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    sandbox.write(
        "A.java",
        "public class A { public static void main(String[] a) { new B(); } } class B {}",
    );
    sandbox.shell(
        0,
        "javac -d a:b A.java && cd a:b && mv A.class A.CLASS && mv B.class B.CLASS",
    );
    sandbox
        .shell(0, "jitfuzz gate --corpus a:b --modes ir-jit")
        .has("ok: 1 programs, 1 judged\n");
}

#[test]
fn source_in_another_encoding_is_an_error_that_says_so() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    sandbox.write("in/Latin.java", b"class Latin { char c = '\xe9'; }");
    sandbox.write("in/Marked.java", "\u{feff}class Marked {}");
    let printed = sandbox.shell(1, "jitfuzz path-gate --corpus in").0;
    assert_eq!(
        printed.matches("its encoding must be UTF-8").count(),
        2,
        "{printed}"
    );
}

#[test]
fn a_main_of_java_25_is_a_program() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    sandbox.write(
        "Compact.java",
        "class Compact { int n = 25; void main() { System.out.println(n); } }",
    );
    sandbox.shell(0, "javac -d in Compact.java");
    sandbox
        .shell(3, "jitfuzz path-gate --corpus in")
        .has("the corpus is empty");
    let mut class =
        ClassFile::parse(&std::fs::read(sandbox.path("in/Compact.class")).unwrap()).unwrap();
    class.version.major = 69;
    sandbox.write("in/Compact.class", class.to_bytes().unwrap());
    sandbox
        .shell(0, "jitfuzz path-gate --corpus in")
        .has("1 judged");
    sandbox.shell(0, "jitfuzz run -cp in Compact").has("25");
}

#[test]
fn jars_are_read_as_java_reads_them() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    sandbox.write_java("Main.java", "System.out.println(Part.name());");
    for (folder, name) in [
        ("part", "base"),
        ("part/META-INF/versions/9", "nine"),
        ("part/META-INF/versions/999", "future"),
    ] {
        sandbox.write(
            "Part.java",
            format!("public class Part {{ public static String name() {{ return \"{name}\"; }} }}"),
        );
        sandbox.shell(0, &format!("javac -d {folder} Part.java"));
    }
    sandbox.write(
        "part/META-INF/MANIFEST.MF",
        "Multi-Release: true\rClass-Path: ../in/main.jar\r\r",
    );
    sandbox.write(
        "main/META-INF/MANIFEST.MF",
        "Main-Class: Main\nClass-Path: gone.jar ../lib/a%20part.jar\n\n",
    );
    sandbox.write("main/__MACOSX/._Main.class", [0, 5, 22, 7]);
    sandbox.shell(
        0,
        "mkdir in lib && javac -cp part -d main Main.java && (cd main && zip -qr ../in/main.jar .) \
         && cd part && zip -qr '../lib/a part.jar' .",
    );
    sandbox
        .shell(0, "jitfuzz gate --corpus in --modes ir-jit")
        .has("ok: 1 programs, 1 judged\n");
    sandbox
        .shell(0, "jitfuzz run -cp 'main:lib/*' Main")
        .has("future");
    sandbox
        .shell(
            0,
            "jitfuzz path-gate --corpus Main.java --class-path 'lib/*' --modes ir-jit",
        )
        .has("ok: 1 programs, 1 judged\n");
    sandbox
        .shell(
            2,
            "jitfuzz path-gate --corpus Main.java --class-path gone.jar",
        )
        .has("gone.jar");
}

#[test]
fn flags_reach_javac_and_every_mode_and_are_kept_with_a_finding() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    let body =
        "jdk.internal.misc.Unsafe.getUnsafe(); System.out.println(System.getProperty(\"k\"));";
    sandbox.write_java("in/Inner.java", body);
    let exports = "--add-exports=java.base/jdk.internal.misc=ALL-UNNAMED";
    let flags = format!("{ON_C1} --javac-flag={exports} --common-flag={exports}");
    sandbox
        .shell(0, &format!("jitfuzz path-gate --corpus in {flags}"))
        .has("ok: 1 programs, 1 judged\n");
    sandbox
        .shell(
            1,
            &format!(
                "jitfuzz path-gate --corpus in {flags} --common-flag=-Dk=all --vm-flag=-Dk=one"
            ),
        )
        .has(r#"expected "all\n" on line 1, got "one\n""#);

    sandbox.write_java(
        "Plain.java",
        "System.out.println(System.getProperty(\"k\"));",
    );
    let replay = format!("javac Plain.java && jitfuzz replay Plain.class {ON_C1} --no-minimize");
    sandbox.shell(
        1,
        &format!("{replay} --common-flag=-Dk=all --vm-flag=-Dk=one"),
    );
    sandbox
        .shell(
            1,
            sandbox
                .read("findings/Plain/report.txt")
                .line_after("repro"),
        )
        .has("expected \"all");
}

#[test]
fn a_class_that_is_defined_at_run_time_is_compiled() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    sandbox.write(
        "Hidden.java",
        "public class Hidden implements Runnable { public void run() { for (int i = 0; i < 9999; i++) f(); } void f() {} }",
    );
    // Nothing of its own gets hot, and no constant names the class.
    sandbox.write(
        "Definer.java",
        "public class Definer extends ClassLoader { public static void main(String[] a) throws Exception {
            byte[] b = java.nio.file.Files.readAllBytes(java.nio.file.Paths.get(System.getProperty(\"file\")));
            ((Runnable) new Definer().defineClass(null, b, 0, b.length).newInstance()).run(); } }",
    );
    let gate = "jitfuzz path-gate --corpus Definer.java --vm hotspot --modes c2-profile";
    sandbox
        .shell(0, &format!("javac -d made Hidden.java && {gate} \"--common-flag=-Dfile=$PWD/made/Hidden.class\""))
        .has("confirmed for 1 of 1");
}
