//! Options as text.

use jitfuzz_vm::{Knob, Options};

#[test]
fn every_knob_reads_back_what_it_shows_and_is_documented() {
    let manual = include_str!("../../../docs/vm.md");
    let mut options = Options::default();
    for knob in Knob::ALL {
        options
            .set(knob.name(), &knob.value(&Options::default()))
            .unwrap();
        let is_listed = ["`", "="]
            .iter()
            .any(|end| manual.contains(&format!("`{}{end}", knob.name())));
        assert!(is_listed, "docs/vm.md lacks {}", knob.name());
    }
    assert_eq!(options, Options::default());
}

#[test]
fn each_knob_changes_its_own_value_and_no_other() {
    let shown = |options: &Options| {
        Knob::ALL
            .iter()
            .map(|knob| knob.value(options))
            .collect::<Vec<_>>()
    };
    let defaults = shown(&Options::default());
    // Only a build with planted bugs has another value of `PLANT`.
    for knob in Knob::ALL.iter().filter(|knob| knob.name() != "PLANT") {
        let changed = |value| {
            let mut options = Options::default();
            Some(
                options
                    .set(knob.name(), value)
                    .ok()
                    .map(|()| shown(&options))?,
            )
            .filter(|it| *it != defaults)
        };
        let values = ["1", "0", "fast", "baseline", "peel", "bmi", "ab"]
            .into_iter()
            .find_map(changed);
        let values = values.unwrap_or_else(|| panic!("nothing changes {}", knob.name()));
        let moved = Knob::ALL
            .iter()
            .zip(values.iter().zip(&defaults))
            .filter(|(_, (now, before))| now != before);
        assert_eq!(
            moved.map(|(knob, _)| knob.name()).collect::<Vec<_>>(),
            [knob.name()]
        );
    }
}

#[test]
fn names_and_values_are_read_as_users_type_them() {
    let mut options = Options::default();
    for (name, value) in [
        ("JIT_CONTROL", "none"),
        ("JIT_CPU_FEATURES", "all"),
        ("DEOPT_STRESS", "false"),
    ] {
        options.set(name, value).unwrap();
    }
    assert_eq!(options, Options::default());
    let knobs = [
        ("cratonvm_jit_osr", " Off\r"),
        ("JITFUZZ_MAX_HEAP", "64M"),
        ("JIT_DISABLE_PASSES", "peel, fold"),
    ];
    knobs
        .into_iter()
        .for_each(|(name, value)| options.set(name, value).unwrap());
    assert_eq!(
        (
            options.osr,
            options.max_heap,
            options.compile.disabled_passes.iter().count()
        ),
        (false, 64 << 20, 2)
    );
}

#[test]
fn errors_name_the_nearest_right_spelling() {
    let error = |name, value| Options::default().set(name, value).unwrap_err().to_string();
    assert_eq!(
        error("JIT_TRESHOLD", "1"),
        "unknown knob `JIT_TRESHOLD`; the nearest is `JITFUZZ_JIT_THRESHOLD`"
    );
    assert!(error("JIT_THRESHOLD", "0").ends_with("expected a number from 1 to 4294967295"));
    assert!(error("JIT_DISABLE_PASSES", "unrol").contains("the nearest is `unroll`"));
    assert!(error("MAX_HEAP", "17g").contains("from 1 to 16g"));
}
