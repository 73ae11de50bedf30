//! The JDK's `java.base`, as some thousands of real classes that must all be read, written and verified.

use std::fs;

use crate::hotspot::{JAVA_BASE, our_verdict, previews, probe};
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

/// Constructors get new frames too, since those must list a value class's unset fields.
#[test]
fn the_jvm_boots_from_the_written_classes_and_verifies_them_all() {
    let Some(base) = &*JAVA_BASE else { return };
    let folder = tempfile::tempdir().unwrap();
    for (name, class) in base.iter().filter(|(name, _)| *name != "module-info") {
        let mut class = (**class).clone();
        for method in 0..class.methods.len() {
            if class.methods[method].name == "<init>" {
                let hierarchy = &mut |name: &str| base.get(name).cloned();
                class.compute_frames(method, hierarchy).unwrap();
            }
        }
        class.compact_pool().unwrap();
        let file = folder.path().join(format!("{name}.class"));
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, class.to_bytes().unwrap()).unwrap();
    }
    let mut flags = previews();
    flags.push("-Xverify:all".into());
    flags.push(format!(
        "--patch-module=java.base={}",
        folder.path().display()
    ));
    let refused = probe(&flags, "link", &[]).unwrap();
    assert_eq!(String::from_utf8_lossy(&refused), "");
}
