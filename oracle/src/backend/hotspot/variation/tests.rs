use jitfuzz_classgen::Library;

use super::*;
use crate::backend::hotspot::flags::FlagTable;
use crate::process::Jdk;

/// Those of a JVM with this version, and with these switches: a name, its default and its kinds each.
fn variations(version: &str, switches: &[(&str, bool, &str)]) -> Variations {
    let line =
        |(name, default, kinds): &(_, _, _)| format!("bool {name} = {default} {{{kinds}}}\n");
    let numbers =
        "int ObjectAlignmentInBytes = 8 {product}\nuint VerifyIterativeGVN = 0 {C2 develop}\n";
    let exe = std::env::current_exe().unwrap();
    Variations {
        jvm: Jvm {
            properties: Default::default(),
            graal: None,
            start_time: Default::default(),
            jdk: Jdk::locate(Some(&exe), None, None).unwrap(),
            version: version.into(),
            flags: FlagTable::parse(&(switches.iter().map(line).collect::<String>() + numbers)),
            library: Library::default(),
        },
        collectors: COLLECTORS.into(),
        gvn_checks: Some(GVN_CHECKS[0]),
    }
}

/// In how many of 200 blocks a flag is drawn.
fn draws(variations: &Variations, base: BaseMode, flag: &str) -> usize {
    let has_it = |&block: &u64| variations.drawn(base, block).iter().any(|it| it == flag);
    (0..200).filter(has_it).count()
}

#[test]
fn a_switch_is_drawn_against_its_default_whatever_that_is() {
    for (default, sign) in [(false, '+'), (true, '-')] {
        let names = ["UseCompactObjectHeaders", "OptimizeFill", "OptoScheduling"];
        let jvm = variations("28", &names.map(|name| (name, default, "product")));
        for name in names {
            let count = draws(&jvm, BaseMode::C2, &format!("-XX:{sign}{name}"));
            assert!((15..160).contains(&count), "{sign}{name}: {count}");
        }
        let other = format!("-XX:{sign}UseCompactObjectHeaders");
        assert_eq!(jvm.matrix(BaseMode::Default), [vec![], vec![other]]);
    }
}

#[test]
fn c2_stress_has_each_stress_of_the_jvm_and_a_stored_input_keeps_its_own() {
    let switches = [
        ("StressGCM", false, "C2 diagnostic"),
        ("StressTomorrow", false, "C2 diagnostic"),
        ("StressBailout", false, "C2 develop"),
        ("StressLdcRewrite", false, "diagnostic"),
    ];
    let jvm = variations("29", &switches);
    let count = |name| draws(&jvm, BaseMode::C2Stress, &format!("-XX:+{name}"));
    assert_eq!(
        ["StressGCM", "StressTomorrow", "StressLdcRewrite"].map(count),
        [200, 200, 0]
    );
    assert!((5..60).contains(&count("StressBailout")));
    assert_eq!(draws(&jvm, BaseMode::C2, "-XX:+StressTomorrow"), 0);

    let stored = jvm.of_setup(BaseMode::C2Stress, &[]);
    let has = |flag: &str| stored.iter().any(|it| it == flag);
    assert!(has(ALIGNED) && has("-XX:+StressGCM") && !has("-XX:+StressTomorrow"));
}

#[test]
fn layouts_of_values_are_drawn_and_reach_only_a_jvm_with_previews_after_their_unlock() {
    let (flag, name) = (
        "-XX:-UseNullFreeAtomicValueFlattening",
        "UseNullFreeAtomicValueFlattening",
    );
    let variations = variations("28", &[(name, false, "experimental")]);
    assert!((20..100).contains(&draws(&variations, BaseMode::C1, flag)));
    let mode = crate::model::Mode::new("c1").with_flags([flag]);
    for has_previews in [false, true] {
        let mut scope = crate::backend::hotspot::Scope::generated();
        scope.has_previews = has_previews;
        let all = variations.jvm.arguments(&mode, &scope, &[]).unwrap();
        assert_eq!(all.iter().any(|it| it == flag), has_previews);
        assert_eq!(all[0].contains("UnlockExperimental"), has_previews);
    }
}

#[test]
fn checks_follow_the_release() {
    let switches = [("VerifyLoopOptimizations", false, "C2 develop")];
    let count = |version, flag| draws(&variations(version, &switches), BaseMode::C2, flag);
    assert_eq!(count("17.0.3", "-XX:+VerifyLoopOptimizations"), 0);
    assert!(count("21", "-XX:+VerifyLoopOptimizations") > 20);
    assert!(count("28", GVN_CHECKS[0]) > 20 && count("28", GVN_CHECKS[3]) == 0);
}

#[test]
fn a_program_with_no_seed_meets_every_collector_and_both_alignments() {
    let jvm = variations("25", &COLLECTORS.map(|it| (&it[5..], false, "product")));
    let sets: Vec<_> = BaseMode::ALL
        .iter()
        .flat_map(|&it| jvm.matrix(it))
        .collect();
    for flag in COLLECTORS.into_iter().chain([ALIGNED]) {
        let count = sets
            .iter()
            .filter(|set| set.iter().any(|it| it == flag))
            .count();
        assert!((1..sets.len() / 2).contains(&count), "{flag}");
    }
}
