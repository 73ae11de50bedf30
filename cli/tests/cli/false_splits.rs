//! Differences that a correct JVM may show.

use crate::sandbox::{FAULTY, Sandbox};

#[test]
fn flags_remove_the_differences_of_identity_hashes_and_of_alignment() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    sandbox.write_java(
        "in/Hash.java",
        "System.out.println(new Object().hashCode());",
    );
    sandbox.write(
        "in/Many.java",
        "public class Many { Many next; public static void main(String[] a) { Many head = null;
            for (int i = 0; i < 5000000; i++) { Many node = new Many(); node.next = head; head = node; }
            System.out.println(head != null); } }",
    );
    sandbox
        .shell(0, "jitfuzz path-gate --corpus in --vm hotspot --modes c2")
        .has("ok: 2 programs, 2 judged\n");
}

#[test]
fn a_split_may_be_legal_only_if_its_run_met_such_a_thing() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    // The property stands in for a value that differs by tier.
    let differ = "System.out.println(System.getProperty(\"tier\"));";
    for (name, event) in [
        (
            "Stack",
            "if (args == null) main(null); else try { main(null); } catch (StackOverflowError e) {}",
        ),
        (
            "Heap",
            "try { args = new String[1 << 30]; } catch (OutOfMemoryError e) {}",
        ),
        (
            "Nan",
            "System.out.println(Double.doubleToRawLongBits(Double.longBitsToDouble(Long.getLong(\"tier\", 0) - 2)));
             if (args != null) return;",
        ),
        (
            "Number",
            "try { Double.doubleToRawLongBits(1.0 / args.length); } catch (StackOverflowError e) {}",
        ),
    ] {
        sandbox.write_java(&format!("in/{name}.java"), &format!("{event}\n{differ}"));
    }
    let gate = "jitfuzz path-gate --vm hotspot --modes c1 --vm-flag=-Dtier=1";
    sandbox
        .shell(1, &format!("{gate} --corpus in"))
        .has("ran out of stack")
        .has("ran out of heap")
        .has("raw bits of a NaN")
        .has("SPLIT Number in c1")
        .has("1 SPLIT, 3 maybe-legal");
    sandbox
        .shell(0, &format!("{gate} --corpus in/Nan.java"))
        .has("maybe-legal Nan in c1");
}

#[test]
fn a_program_that_prints_its_mode_is_no_split() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    sandbox.write_java(
        "in/Mode.java",
        "System.out.println(System.getProperty(\"java.vm.info\"));",
    );
    sandbox.write_java(
        "in/Heap.java",
        "System.out.println(Runtime.getRuntime().maxMemory());",
    );
    sandbox
        .shell(
            0,
            "jitfuzz path-gate --vm hotspot --modes c1 --vm-flag=-Xmx300m --corpus in",
        )
        .has("maybe-legal Heap in c1")
        .has("asks its JVM for the mode");
}

#[test]
fn an_object_may_die_sooner_in_compiled_code() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    sandbox.write_java(
        "Weak.java",
        "Object held = new Object();
         java.lang.ref.Reference<Object> weak = new java.lang.ref.WeakReference<>(held);
         System.gc();
         System.out.println(weak.get() == null);",
    );
    sandbox
        .shell(
            0,
            "jitfuzz path-gate --vm hotspot --modes c1 --corpus Weak.java",
        )
        .has("it agrees when nothing is collected");
}

#[test]
fn a_map_with_many_identity_keys_is_judged() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    sandbox.write_java(
        "Keys.java",
        "java.util.Set<Object> keys = new java.util.HashSet<>();
         for (int i = 0; i < 200000; i++) keys.add(new Object());
         System.out.println(keys.size());",
    );
    sandbox
        .shell(
            0,
            "jitfuzz path-gate --vm hotspot --modes c1 --corpus Keys.java",
        )
        .has("1 judged");
}

#[test]
fn a_mode_that_is_only_slow_is_no_hang() {
    let sandbox = Sandbox::new();
    sandbox.write_profile(":", "sleep 3.2");
    sandbox
        .shell(
            0,
            "jitfuzz fuzz-jit --vm vm.json --count 1 --rounds 1 --timeout 3",
        )
        .has("slow JitFuzz_1 in odd");
}

#[test]
fn a_vm_that_is_killed_once_gives_no_finding() {
    let sandbox = Sandbox::new();
    sandbox.write_profile("[ -e \"$MARK\" ] || { : >\"$MARK\"; kill -9 $$; }", ":");
    sandbox
        .shell(
            0,
            "MARK=$PWD/killed jitfuzz fuzz-jit --vm vm.json --count 1 --rounds 1",
        )
        .has("flaky JitFuzz_1 in plain")
        .has("1 judged");
}

#[test]
fn output_needs_no_room_on_disk() {
    let sandbox = Sandbox::new();
    sandbox.write_class("in");
    // A limit on the size of files stands in for a full disk. Only the last line differs.
    let print = "trap '' XFSZ; ulimit -f 1; seq 100000";
    sandbox.write_profile(
        &format!("{print}; echo a; exit"),
        &format!("{print}; echo b; exit"),
    );
    sandbox
        .shell(1, "jitfuzz path-gate --vm vm.json --corpus in")
        .has("on line 100001");
}

#[test]
fn a_java_that_prints_by_itself_is_refused() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    sandbox.write_class("in");
    sandbox.write(
        "chatty",
        "#!/bin/sh\necho using the JDK on PATH\nexec java \"$@\"\n",
    );
    sandbox
        .shell(
            2,
            "chmod +x chatty && jitfuzz gate --corpus in --java ./chatty",
        )
        .has("prints to stdout")
        .has("using the JDK on PATH");
}

#[test]
fn threads_may_print_in_another_order_but_no_other_value() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    // The property stands in for the scheduler.
    let printing = |text| {
        format!(
            "new Thread(() -> System.out.println(Boolean.getBoolean(\"fault\") ? {text:?} : \"a\\nb\")).start();"
        )
    };
    sandbox.write_java("in/Order.java", &printing("b\na"));
    sandbox.write_java("in/Value.java", &printing("b\nb"));
    sandbox
        .shell(1, &format!("jitfuzz path-gate --corpus in {FAULTY}"))
        .has("maybe-legal Order")
        .has("SPLIT Value");
}
