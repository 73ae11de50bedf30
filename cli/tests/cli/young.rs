//! What the commands offer a young compiler: `sweep` and `--leaf`.

use crate::sandbox::Sandbox;

#[test]
fn a_sweep_names_the_opcode_at_fault_with_its_plainest_call() {
    let sandbox = Sandbox::new();
    sandbox
        .shell(0, "jitfuzz sweep --modes direct-emit")
        .has("direct-emit: 0 wrong, 0 crashed, 0 declined, 202 right");
    sandbox
        .shell(
            1,
            "JITFUZZ_PLANT=baseline-f2i-nan jitfuzz sweep --modes direct-emit --json sweep.json",
        )
        .has("wrong    f2i            t(Float.intBitsToFloat(0x7fc00000)): expected 0, got ");
    assert_eq!(
        sandbox.json("sweep.json")["rows"].as_array().unwrap().len(),
        202
    );
}

#[test]
fn leaves_print_the_same_on_hotspot_and_their_findings_are_made_again() {
    let Some(sandbox) = Sandbox::with_jdk() else {
        return;
    };
    sandbox.shell(0, "jitfuzz fuzz-jit --leaf --count 30 --modes direct-emit,ir-jit --require-confirmed 95 --hotspot");
    let planted = "JITFUZZ_PLANT=baseline-f2i-nan jitfuzz fuzz-jit --leaf --ops f2i --modes direct-emit --count 200";
    sandbox.shell(1, &format!("{planted} --max-failures 1 --json out.json"));
    let finding = &sandbox.json("out.json")["findings"][0];
    let regenerate = finding["regenerate"].as_str().unwrap();
    assert!(regenerate.contains(" --leaf"), "{regenerate}");
    sandbox.shell(1, regenerate).has("SPLIT");
}
