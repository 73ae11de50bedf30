//! The JDK's `java.base`, as some thousands of real classes that must all be read, written and verified.

use crate::hotspot::{JAVA_BASE, our_verdict};
use crate::sample::at_version_49;
use crate::writer::assert_round_trip;

#[test]
fn every_class_is_read_and_survives_writing() {
    let Some(base) = &*JAVA_BASE else { return };
    assert!(base.len() > 5000 && base.contains_key("module-info"));
    for (name, class) in base {
        assert_eq!(&class.name, name);
        assert_round_trip(class);
    }
}

#[test]
fn both_verifiers_accept_every_class() {
    let Some(base) = &*JAVA_BASE else { return };
    let mut inferred = 0;
    for class in base.values() {
        assert_eq!(our_verdict(&class.to_bytes().unwrap(), &[base]), Ok(()));
        if let Some(old) = at_version_49(class) {
            assert_eq!(our_verdict(&old.to_bytes().unwrap(), &[base]), Ok(()));
            inferred += 1;
        }
    }
    assert!(inferred > 4000, "only {inferred} classes fit version 49");
}
