//! The fuzz target's logic, without libFuzzer.

use jitfuzz_oracle::{FuzzFailure, FuzzInput, Fuzzer, Plan};

/// Inputs of 0 to 199 bytes, the lengths that libFuzzer starts with.
fn inputs() -> impl Iterator<Item = Vec<u8>> {
    let byte =
        |length: u32, index: u32| ((length * 1000 + index).wrapping_mul(0x9e37_79b9).wrapping_pow(3) >> 24) as u8;
    (0..200).map(move |length| (0..length).map(|index| byte(length, index)).collect())
}

#[test]
fn short_inputs_agree_and_reach_every_mode() {
    let mut fuzzer = Fuzzer::new(Plan::default()).unwrap();
    for input in inputs() {
        fuzzer.test(FuzzInput(&input)).unwrap_or_else(|failure| panic!("{failure}\n{:?}", FuzzInput(&input)));
    }
    let statistics = fuzzer.statistics();
    assert_eq!((statistics.inputs(), statistics.discards()), (200, 0));
    assert!(statistics.confirmed().iter().all(|&(_, count)| count >= 170), "{statistics}");
    assert!(statistics.to_string().contains("ArithmeticException"), "{statistics}");
}

#[test]
fn a_failure_names_the_mode_the_dimension_and_both_values() {
    let mut plan = Plan::default();
    plan.set_modes(["interp-decoded"]).unwrap();
    plan.set_knob("FUEL", "1").unwrap();
    let failure = Fuzzer::new(plan).unwrap().test(FuzzInput(b"")).unwrap_err();
    assert!(matches!(failure, FuzzFailure::Found(_)));
    let expected = "in interp-decoded\n    exit-code: expected exit code 0, got hang (out of fuel)";
    assert!(failure.to_string().ends_with(expected), "{failure}");
}

#[test]
fn an_input_prints_as_its_program_and_is_named_as_libfuzzer_names_it() {
    let printed = format!("{:?}", FuzzInput(b"abc"));
    assert!(["static long t(", "lreturn", "knobs drawn:"].iter().all(|part| printed.contains(part)), "{printed}");
    assert_eq!(FuzzInput(b"abc").artifact_name(), "crash-a9993e364706816aba3e25717850c26c9cd0d89d");
}
