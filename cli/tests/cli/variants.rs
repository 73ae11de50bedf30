//! `fuzz-jit --from`: variants of the user's tests.

use crate::sandbox::Sandbox;

const LISTING: &str = "find tests -type f -exec cksum {} + | sort";

/// It passes under the planted bug, which needs an unmasked shift of a constant.
const SHIFTS: &str = "public class Shifts {
    static int count = 33;
    static int test(int x) {
        int sum = x;
        for (int i = 0; i < 3; i++) sum += 5 << count;
        return sum;
    }
    public static void main(String[] args) {
        for (int i = 0; i < 2000000; i++) {
            if (test(i) != i + 30) throw new RuntimeException(\"wrong at \" + i);
        }
    }
}";

#[test]
fn a_variant_finds_what_its_test_does_not_and_keeps_only_the_edits_that_it_needs() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    sandbox.write("tests/a b/Shifts.JAVA", SHIFTS.replace('\n', "\r\n"));
    let before = sandbox.shell(0, LISTING).0;
    let hunt = "JITFUZZ_PLANT=fold-shift-unmasked jitfuzz fuzz-jit --from tests --modes ir-jit";
    sandbox.shell(0, &format!("{hunt} --seed 0 --count 1"));
    sandbox
        .shell(
            1,
            &format!("{hunt} --count 300 --max-failures 1 --json out.json"),
        )
        .has("a variant of a b/Shifts.JAVA, which needs 1 of its");
    let finding = &sandbox.json("out.json")["findings"][0];
    assert_eq!(finding["test"], "a b/Shifts.JAVA");
    assert_eq!(finding["edits"].as_array().unwrap().len(), 1);
    assert!(
        finding["edits"][0]
            .as_str()
            .unwrap()
            .ends_with("in Shifts.test, line 5")
    );
    assert!(finding["instructions"].as_u64().unwrap() < 40, "{finding}");

    let folder = format!("findings/{}", finding["program"].as_str().unwrap());
    let report = sandbox.read(format!("{folder}/report.txt"));
    for heading in ["repro", "regenerate"] {
        Sandbox::new()
            .shell(1, report.line_after(heading))
            .has("SPLIT");
    }
    let replay = "JITFUZZ_PLANT=fold-shift-unmasked jitfuzz replay --modes ir-jit --out again";
    sandbox
        .shell(1, &format!("{replay} {folder}/input --from tests"))
        .has("which needs 1 of its 1 edits");
    sandbox
        .shell(1, &format!("{replay} {folder}"))
        .has("1 programs, 1 judged");
    sandbox
        .shell(2, &format!("{replay} {folder}/input"))
        .has("name the folder of its test with --from");
    assert_eq!(sandbox.shell(0, LISTING).0, before);
}

/// Each of these would give a false split, or no run, if it were compared as it is.
const UNSTEADY: &str = "/* @test
 * @run main/othervm -XX:-UseLoopPredicate -XX:+UnlockExperimentalVMOptions
 *      -XX:CompileCommand=blackhole,p.Unsteady::count -Dsize=300 p.Unsteady */
package p;
import java.util.*;
public class Unsteady {
    private static float[] values = new float[Integer.getInteger(\"size\")];
    static int calls;
    static void count() { calls++; }
    static int bits(float f) { return Float.floatToRawIntBits(f / f * -f); }
    static double test(boolean linked, int n) {
        List<Integer> list = linked ? new LinkedList<>() : new ArrayList<>();
        for (int i = 0; i < values.length; i++) values[i] += i * n;
        list.add(n);
        count();
        return Math.sin(list.get(0));
    }
    public static void main(String[] args) throws Exception {
        Random random = new Random();
        for (long start = System.nanoTime(); System.nanoTime() - start < 500_000_000L; ) {
            System.out.println(test(random.nextBoolean(), random.nextInt(9)) + Math.random() + bits(0f));
        }
        if (args.length > 0) new java.io.FileOutputStream(System.getProperty(\"victim\")).close();
    }
}";

#[test]
fn on_hotspot_variants_repeat_reach_the_compilers_and_touch_no_file() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    sandbox.write("tests/p/Unsteady.java", UNSTEADY);
    let write = "new java.io.File(System.getProperty(\"victim\"))";
    sandbox.write_java("tests/Writes.java", &format!("{write}.mkdir();"));
    let hunt = "jitfuzz fuzz-jit --vm hotspot --from tests --modes c1 --seed 0 --count 64 --no-minimize \
                \"--common-flag=-Dvictim=$PWD/victim\"";
    sandbox
        .shell(0, &format!("{hunt} --jobs 1 --json one.json"))
        .has("Writes.java (it uses java.io.File.<init>)")
        .lacks("nondeterministic")
        .lacks("maybe-legal");
    let summary = sandbox.json("one.json");
    assert!(
        summary["modes"]["c1"]["confirmed"].as_u64().unwrap() >= 52,
        "{summary}"
    );
    sandbox.shell(0, &format!("{hunt} --jobs 2 --json two.json"));
    assert_eq!(sandbox.json("two.json"), summary);
    assert!(!sandbox.path("victim").exists());
}

#[test]
fn classes_and_jars_need_no_jdk_and_their_variants_reach_compiled_code() {
    let sandbox = Sandbox::new();
    sandbox.write_class("classes");
    sandbox.shell(
        0,
        "mkdir jars && cd classes && zip -q ../jars/one.jar *.class",
    );
    for from in ["classes", "jars", "jars/one.jar"] {
        let hunt = format!(
            "jitfuzz fuzz-jit --from {from} --count 20 --modes ir-jit --require-confirmed 90"
        );
        sandbox
            .shell(0, &format!("JAVA_HOME=/nowhere {hunt}"))
            .has("ok: 20 programs");
    }
}

#[test]
fn what_cannot_be_varied_is_refused_with_its_cause() {
    let sandbox = Sandbox::new();
    let hunt = |flags: &str| sandbox.shell(2, &format!("jitfuzz fuzz-jit {flags}"));
    sandbox
        .shell(3, "jitfuzz fuzz-jit --from missing")
        .has("missing: No such file");
    sandbox.write("tests/notes.txt", "");
    hunt("--from tests").has("tests: it has no .java, .class or .jar file");
    sandbox.write("tests/Broken.class", "not a class");
    hunt("--from tests")
        .has("no variant can be made of any test")
        .has("Broken.class");
    hunt("--from . ").has("findings is inside .");
    hunt("--from tests --shape full").has("cannot be used with");
    sandbox.write(
        "input",
        "jitfuzz variant 1\ntest T.java\ndraw 1\nconstant x\n",
    );
    sandbox
        .shell(2, "jitfuzz replay input --from tests")
        .has("input: line 4 is no edit");
}

#[test]
fn a_test_that_never_ends_or_overflows_its_stack_is_passed_over() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    sandbox.write_java("tests/Spins.java", "while (true) {}");
    sandbox.write_java(
        "tests/Deep.java",
        "try { main(args); } catch (StackOverflowError e) {}",
    );
    sandbox.write_java("tests/Threads.java", "new Thread().start();");
    sandbox
        .shell(2, "jitfuzz fuzz-jit --vm hotspot --from tests --count 1")
        .has("Spins.java (it runs too long)")
        .has("Deep.java (it meets java.lang.StackOverflowError)")
        .has("Threads.java (it uses java.lang.Thread.<init>)");
}

/// Each method adds what it was given to `sum`. `last` gets to a refused call if the sum shows all calls to be right.
const OF_THE_IR_FRAMEWORK: &str = "/* @test
 * @library /test/lib /
 * @run driver p.Rules */
package p;
import compiler.lib.ir_framework.*;
import static compiler.lib.ir_framework.IRNode.*;
public class Rules {
    private long sum;
    public static void main(String[] args) { start(); }
    static void start() {
        new TestFramework().addScenarios(new Scenario(0, \"-XX:LoopUnrollLimit=7\", \"-XX:MaxInlineSize=\" + 3)).start();
    }
    @Test @IR(failOn = {ADD, IRNode.SUB})
    @Arguments(values = {Argument.NUMBER_MINUS_42, Argument.MAX, Argument.BOOLEAN_TOGGLE_FIRST_TRUE})
    private int given(final long a, byte b, boolean c) { return c ? (int) a : b; }
    @Check(test = \"given\", when = CheckAt.EACH_INVOCATION)
    void check(int result, TestInfo info) { sum += result; }
    @Setup static Object[] arrays(SetupInfo info) { return new Object[] {new int[] {info.invocationCounter()}, 'a'}; }
    @Test @Arguments(setup = \"arrays\")
    void prepared(int a[], char c) { sum += a[0] + c; }
    @Test static int driven(int x) { return x + 1; }
    @Run(test = {\"driven\"}) @Warmup(5)
    void drive(RunInfo info) { sum += info.isWarmUp() ? 0 : driven(RunInfo.getRandom().nextInt(1)); }
    @Run(test = \"driven\", mode = RunMode.STANDALONE)
    void last() { if (sum == 60 * (127 - 42) + 119 * 60 + 120 * 97 + 118) new Thread(); }
    @Test void ofAnotherPart() { for (int i = 0; i < 9; i++) sum += i * sum + 1; }
}";

#[test]
fn a_test_of_the_ir_framework_is_driven_as_its_annotations_say_one_part_at_a_time() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    sandbox.write(
        "tests/p/Rules.java",
        OF_THE_IR_FRAMEWORK.replace('\n', "\r\n"),
    );
    sandbox.write_java("tests/Plain.java", "System.out.println(args.length);");
    let hunt = "jitfuzz fuzz-jit --vm hotspot --modes c2-profile --seed 0 --no-minimize";
    sandbox
        .shell(0, &format!("{hunt} --from tests --count 96"))
        .has("Rules.java (it uses java.lang.Thread.<init>)")
        .lacks("does not compile");
    sandbox.write(
        "tests/p/Rules.java",
        OF_THE_IR_FRAMEWORK.replace("new Thread()", "sum++"),
    );
    sandbox
        .shell(
            0,
            &format!("{hunt} --from tests/p --count 32 --require-confirmed 90"),
        )
        .lacks("no variant can be made");
}

/// A value outside its type gets it to a call that is refused.
const NARROW: &str = "public class Narrow {
    static void give() { take((byte) 1, 2L, 'c', (short) 4); }
    static void take(byte b, long l, char c, short s) {
        if (b < -128 || b > 127 || c < 0 || c > 65535 || s < -32768 || s > 32767) new Thread();
    }
    public static void main(String[] args) { give(); }
}";

#[test]
fn no_edit_passes_a_value_outside_the_type_of_its_parameter() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    sandbox.write("tests/Narrow.java", NARROW);
    for (at, choices) in (1..=4).flat_map(|at| (0..10).map(move |it| (at, it))) {
        let edit = format!("deepen 0 1 {at} {choices}");
        let recipe = format!("jitfuzz variant 1\ntest Narrow.java\ndraw 0\n{edit}\n");
        sandbox.write(&format!("inputs/{at}-{choices}"), recipe);
    }
    sandbox
        .shell(0, "jitfuzz replay inputs --from tests --modes ir-jit")
        .has("40 programs, 40 judged");
}
