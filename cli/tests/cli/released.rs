//! The files in `tests/released/`, as the first release wrote or read them, and in `second/` there those of the next. They
//! must always open.

use crate::sandbox::Sandbox;

const PLANT: &str = "JITFUZZ_PLANT=baseline-f2i-nan";

fn with_files(sandbox: Sandbox) -> Sandbox {
    sandbox.shell(0, "cp -r \"$CHECKOUT\"/cli/tests/released/* .");
    sandbox
}

#[test]
fn a_finding_of_the_embedded_vm_replays_and_is_promoted() {
    let sandbox = with_files(Sandbox::new());
    sandbox.shell(0, "jitfuzz replay embedded").has("1 judged");
    sandbox
        .shell(1, &format!("{PLANT} jitfuzz replay embedded"))
        .has("group baseline:float-to-integer");
    sandbox
        .shell(0, "jitfuzz promote embedded/JitFuzz_25 --corpus corpus")
        .has("it is already in");
}

#[test]
fn a_profile_and_its_finding_open() {
    with_files(Sandbox::new())
        .shell(
            1,
            "jitfuzz path-gate --vm profile.json --corpus profile/JitFuzz_1/JitFuzz_1.class",
        )
        .has("SPLIT JitFuzz_1 in mute")
        .has("confirmed for 1 of 1");
}

#[test]
fn a_finding_of_hotspot_fails_by_the_flags_that_it_stored() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    with_files(sandbox)
        .shell(
            1,
            "jitfuzz replay hotspot --vm hotspot --modes c1 --no-minimize",
        )
        .has("got \"0,\"");
}

#[test]
fn a_known_file_excuses_its_findings() {
    let gate = "jitfuzz path-gate --corpus corpus --modes direct-emit";
    let sandbox = with_files(Sandbox::new());
    sandbox.shell(1, &format!("{PLANT} {gate}"));
    sandbox
        .shell(0, &format!("{PLANT} {gate} --known known.json"))
        .has("f2i of NaN");
}

#[test]
fn a_ledger_accepts_its_difference() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    let sandbox = with_files(sandbox);
    // An entry holds for one version of the JDK, and its digest does not depend on that.
    let version = r#"$(java -version 2>&1 | sed -n 's/.* version "\([^"]*\)".*/\1/p')"#;
    sandbox.shell(0, &format!("sed -i \"s/17.0.15/{version}/\" ledger.json"));
    let gate = "jitfuzz gate --corpus corpus --modes direct-emit --ledger ledger.json";
    sandbox
        .shell(0, &format!("{PLANT} {gate}"))
        .has("accepted by the ledger");
}

#[test]
fn a_matrix_serves_as_a_baseline() {
    let sandbox = with_files(Sandbox::new());
    let matrix = "jitfuzz matrix --corpus corpus --baseline matrix.json";
    sandbox.shell(0, matrix);
    sandbox
        .shell(1, &format!("{matrix} --modes nojit"))
        .has("the baseline has 22");
}

#[test]
fn fuzz_inputs_give_the_programs_that_they_gave() {
    let sandbox = with_files(Sandbox::new());
    // Every program fails if it may not print, and its finding then has its classes.
    let replay = "jitfuzz replay inputs --modes ir-jit --extra-env MAX_OUTPUT=1 --no-minimize";
    sandbox.shell(1, replay).has("4 programs, 4 judged");
    sandbox.shell(
        0,
        "cat findings/*/JitFuzz_x*.class | sha1sum | diff - inputs.sha1",
    );
}

#[test]
fn a_finding_of_a_tree_input_shows_its_bug_and_a_known_file_of_signatures_opens() {
    let sandbox = with_files(Sandbox::new());
    let replay = "JITFUZZ_PLANT=strength-division-floors jitfuzz replay --known second/bugs.json";
    for stored in ["second/tree", "second/tree/*/input"] {
        sandbox
            .shell(1, &format!("{replay} {stored}"))
            .has("group strength:rem")
            .has("hide nothing");
    }
}

#[test]
fn a_variant_gives_the_program_that_it_gave() {
    let sandbox = with_files(Sandbox::new());
    let replay = "jitfuzz replay second/variant --from second/tests --modes ir-jit --no-minimize";
    sandbox.shell(1, &format!("{replay} --extra-env MAX_OUTPUT=1"));
    let classes = "findings/*/original/*.class findings/*/original/jitfuzz/*.class";
    sandbox.shell(
        0,
        &format!("cat {classes} | sha1sum | diff - second/variant.sha1"),
    );
}

#[test]
fn an_input_of_the_hotspot_target_keeps_its_program_its_mode_and_its_flags() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    let sandbox = with_files(sandbox);
    sandbox.shell(
        1,
        "jitfuzz replay second/hotspot --vm-flag=-Dline.separator=, --no-minimize",
    );
    sandbox.shell(
        0,
        "cat findings/*/original/*.class | sha1sum | diff - second/hotspot.sha1",
    );
    let options = sandbox.shell(0, "cat findings/*/original/*.json");
    let drawn = "c2-profile CompileThreshold=20 +UseSerialGC UseAVX=2 -AlignVector LoopUnrollLimit=120 ObjectAlignmentInBytes=64";
    drawn.split(' ').for_each(|it| _ = options.has(it));
}
