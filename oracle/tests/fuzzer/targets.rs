//! What each target makes of short inputs.

use jitfuzz_oracle::private::{FuzzFailure, FuzzInput, Guidance};
use jitfuzz_oracle::{Plan, Target};

/// Inputs of 0 to 199 bytes, the lengths that libFuzzer starts with.
fn inputs() -> impl Iterator<Item = Vec<u8>> {
    let byte = |length: u32, index: u32| {
        ((length * 1000 + index)
            .wrapping_mul(0x9e37_79b9)
            .wrapping_pow(3)
            >> 24) as u8
    };
    (0..200).map(move |length| (0..length).map(|index| byte(length, index)).collect())
}

#[test]
fn short_inputs_agree_and_reach_every_mode() {
    let mut fuzzer = crate::fuzzer(Target::Jitfuzz, Plan::default());
    for input in inputs() {
        fuzzer
            .test(FuzzInput(&input))
            .unwrap_or_else(|failure| panic!("{failure}\n{:?}", FuzzInput(&input)));
    }
    let statistics = fuzzer.statistics();
    assert_eq!((statistics.inputs(), statistics.discards()), (200, 0));
    assert!(
        statistics
            .confirmed()
            .iter()
            .all(|&(_, count)| count >= 170),
        "{statistics}"
    );
    assert!(
        statistics.to_string().contains("ArithmeticException"),
        "{statistics}"
    );
}

#[test]
fn a_failure_names_the_mode_the_dimension_and_both_values() {
    let mut plan = Plan::default();
    plan.set_modes(["interp-decoded"]).unwrap();
    plan.set_knob("FUEL", "1").unwrap();
    let failure = crate::fuzzer(Target::Jitfuzz, plan)
        .test(FuzzInput(b""))
        .unwrap_err();
    assert!(matches!(failure, FuzzFailure::Found(_)));
    let expected = "in interp-decoded\n    exit-code: expected exit code 0, got hang (out of fuel)";
    assert!(failure.to_string().ends_with(expected), "{failure}");
}

#[test]
fn an_input_prints_as_its_program_and_is_named_as_libfuzzer_names_it() {
    let printed = format!("{:?}", FuzzInput(b"abc"));
    assert!(
        ["static long t(", "lreturn", "knobs drawn:"]
            .iter()
            .all(|part| printed.contains(part)),
        "{printed}"
    );
    assert_eq!(
        FuzzInput(b"abc").artifact_name(),
        "crash-a9993e364706816aba3e25717850c26c9cd0d89d"
    );
}

#[test]
fn the_other_targets_pass_short_inputs_and_reach_their_modes() {
    for (target, mode) in [
        (Target::Optimizer, "ir-interp"),
        (Target::Recompile, "ir-jit"),
    ] {
        let mut fuzzer = crate::fuzzer(target, Plan::default());
        inputs().step_by(20).for_each(|input| {
            fuzzer
                .test(FuzzInput(&input))
                .unwrap_or_else(|it| panic!("{it}"))
        });
        assert!(
            fuzzer.statistics().confirmed().contains(&(mode.into(), 10)),
            "{}",
            fuzzer.statistics()
        );
    }
}

#[test]
fn mutate_judges_a_class_and_passes_over_what_is_none() {
    let mut class = include_bytes!("../../../fuzz/corpus/mutate/seed-classic-08").to_vec();
    let mut fuzzer = crate::fuzzer(Target::Mutate, Plan::default());
    fuzzer.test(FuzzInput(&class)).unwrap();
    assert_eq!(fuzzer.statistics().discards(), 0);
    for at in (0..class.len()).step_by(7) {
        class[at] ^= 1;
        fuzzer
            .test(FuzzInput(&class))
            .unwrap_or_else(|failure| panic!("at byte {at}: {failure}"));
        class[at] ^= 1;
    }
    let statistics = fuzzer.statistics();
    assert!(
        (1..statistics.inputs() - 1).contains(&statistics.discards()),
        "{statistics}"
    );
}

#[test]
fn guidance_is_of_one_input_and_tells_inputs_apart() {
    let mut fuzzer = crate::fuzzer(Target::Jitfuzz, Plan::default());
    let long = inputs().last().unwrap();
    let [first, other, again] = [&[][..], &long, &[]].map(|input| {
        fuzzer.test(FuzzInput(input)).unwrap();
        fuzzer.coverage().0.counters().to_vec()
    });
    assert_eq!(first.len(), Guidance::COUNTERS);
    assert!(first == again && first != other);
}
