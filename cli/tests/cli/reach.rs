//! `jitfuzz reach`, and the fuzz inputs and filters of the `hotspot` target.

use crate::sandbox::Sandbox;

#[test]
fn it_counts_the_programs_that_reached_each_intrinsic() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    for (name, term) in [
        ("Root", "Math.sqrt(i)"),
        ("Both", "Math.sqrt(Math.min(i, 9))"),
    ] {
        let sum = format!(
            "double sum = 0; for (int i = 0; i < 50000; i++) sum += {term}; System.out.println(sum);"
        );
        sandbox.write_java(&format!("in/{name}.java"), &sum);
    }
    let reach = "jitfuzz reach --corpus in --modes c2-profile --json r.json --html r.html";
    sandbox
        .shell(0, reach)
        .has("2  intrinsic _dsqrt")
        .has("2 programs reached");
    sandbox
        .shell(0, "jitfuzz reach --from in --seed 0 --count 4 --modes c2")
        .has("intrinsic _dsqrt")
        .has("ok: 4 programs");
    let json = sandbox.json("r.json");
    assert_eq!(
        (&json["schema_version"], &json["programs"]),
        (&1.into(), &2.into())
    );
    assert_eq!(json["events"]["intrinsic _dsqrt"], 2);
    assert_eq!(json["events"]["intrinsic _min"], 1);
    assert_eq!(json["events"].get("intrinsic _dpow"), None);
    sandbox
        .read("r.html")
        .has("intrinsic _dsqrt")
        .has("<svg")
        .lacks("<script");
}

#[test]
fn seeds_and_fuzz_inputs_reach_c2() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    sandbox.write("caf\u{e9} inputs/empty", "");
    for programs in ["--count 1", "--inputs 'caf\u{e9} inputs'"] {
        sandbox
            .shell(0, &format!("jitfuzz reach {programs} --modes c2-profile"))
            .has("1  phase regalloc")
            .has("confirmed for 1 of 1");
    }
}

#[test]
fn a_run_that_compiled_nothing_or_has_no_log_fails() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    sandbox
        .shell(
            3,
            "jitfuzz reach --count 1 --modes c2-profile --vm-flag=-XX:-UseCompiler",
        )
        .has("0 programs reached");
    sandbox
        .shell(2, "jitfuzz reach --vm embedded")
        .has("only HotSpot");
}

#[test]
fn an_input_of_the_hotspot_target_replays_on_hotspot() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    sandbox.write("input", "");
    let replay = "jitfuzz replay input --target hotspot --modes c1 --no-minimize --out found";
    sandbox.shell(0, replay).has("confirmed for 1 of 1");
    sandbox
        .shell(1, &format!("{replay} --vm-flag=-Dline.separator=,"))
        .has("SPLIT")
        .has("in c1");
}

#[test]
fn a_filter_flag_does_what_its_variable_does_and_outranks_it() {
    let sandbox = Sandbox::new();
    let dry = "jitfuzz fuzz-jit --shape full --count 8 --dry-run";
    let by_flag = sandbox
        .shell(
            0,
            &format!("JITFUZZ_ALLOWED_OPS=imul {dry} --ops iadd 2>/dev/null"),
        )
        .0;
    let by_variable = sandbox
        .shell(0, &format!("JITFUZZ_ALLOWED_OPS=iadd {dry} 2>/dev/null"))
        .0;
    assert_eq!(by_flag, by_variable);
    assert_ne!(by_flag, sandbox.shell(0, dry).0);
    sandbox.shell(2, &format!("{dry} --ops inegg")).has("inegg");
    sandbox
        .shell(2, &format!("{dry} --kinds nothing"))
        .has("nothing");
}
