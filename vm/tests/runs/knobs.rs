//! Options as text.

use jitfuzz_vm::{Knob, Options};

#[test]
fn every_knob_reads_back_what_it_shows_and_is_documented() {
    let manual = include_str!("../../../docs/vm.md");
    let mut options = Options::default();
    for knob in Knob::ALL {
        options.set(knob.name(), &knob.value(&Options::default())).unwrap();
        assert!(manual.contains(&format!("`{}", knob.name())), "docs/vm.md lacks {}", knob.name());
    }
    assert_eq!(options, Options::default());
}

#[test]
fn changed_knobs_rebuild_the_options() {
    let (mut changed, mut rebuilt) = (Options::default(), Options::default());
    let knobs = [("cratonvm_jit_osr", " Off\r"), ("JITFUZZ_MAX_HEAP", "64M"), ("JIT_DISABLE_PASSES", "peel, fold")];
    knobs.into_iter().for_each(|(name, value)| changed.set(name, value).unwrap());
    let listed = changed.knobs_changed_from(&Options::default());
    listed.iter().for_each(|(name, value)| rebuilt.set(name, value).unwrap());
    assert_eq!((listed.len(), rebuilt.max_heap, rebuilt), (3, 64 << 20, changed));
}

#[test]
fn errors_name_the_nearest_right_spelling() {
    let error = |name, value| Options::default().set(name, value).unwrap_err().to_string();
    assert_eq!(error("JIT_TRESHOLD", "1"), "unknown knob `JIT_TRESHOLD`; the nearest is `JITFUZZ_JIT_THRESHOLD`");
    assert!(error("JIT_THRESHOLD", "0").ends_with("expected a number from 1 to 4294967295"));
    assert!(error("JIT_DISABLE_PASSES", "unrol").contains("the nearest is `unroll`"));
    assert!(error("MAX_HEAP", "17g").contains("from 1 to 16g"));
}
