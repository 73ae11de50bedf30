//! The built-in library: its committed jar is fresh, its classes verify, and pattern switches link.
#![cfg(unix)]

#[path = "../../../classfile/tests/format/jdk.rs"]
mod jdk;
mod switches;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Read;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use jitfuzz_classfile::{Access, ClassFile, CpIndex, verify};

const LIBRARY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/library");

fn classes(library: &Path) -> BTreeMap<String, Arc<ClassFile>> {
    let mut jar = zip::ZipArchive::new(File::open(library.join("library.jar")).unwrap()).unwrap();
    let count = jar.len();
    let read = |index| {
        let mut bytes = Vec::new();
        jar.by_index(index)
            .unwrap()
            .read_to_end(&mut bytes)
            .unwrap();
        let class = ClassFile::parse(&bytes).unwrap();
        (class.name.clone(), Arc::new(class))
    };
    (0..count).map(read).collect()
}

/// Runs the build script, and gives what it complains of.
fn build(library: &Path, flags: &[&str]) -> Result<(), String> {
    let output = Command::new("sh")
        .arg(library.join("build"))
        .args(flags)
        .output()
        .unwrap();
    if output.status.success() {
        Ok(())
    } else {
        Err(String::from_utf8_lossy(&output.stderr).into())
    }
}

#[test]
fn the_jar_is_built_from_the_sources() {
    assert_eq!(build(LIBRARY.as_ref(), &["--check"]), Ok(()));
}

#[test]
fn every_class_verifies_against_the_library_alone() {
    let all = classes(LIBRARY.as_ref());
    assert!(all.contains_key("java/lang/Object"));
    for class in all.values() {
        assert_eq!(
            verify(class, &mut |name: &str| all.get(name).cloned()),
            Ok(())
        );
    }
}

/// javac's own calls, such as those of a concatenation, can name a class that the source could not.
#[test]
fn every_member_is_reached_through_a_class_that_is_accessible() {
    let all = classes(LIBRARY.as_ref());
    let package = |class: &ClassFile| class.name.rsplit_once('/').unwrap().0.to_owned();
    for class in all.values() {
        let members = (0..class.pool.entries().len())
            .filter_map(|index| class.pool.member(CpIndex(index as u16)).ok());
        for member in members.filter(|member| !member.class.starts_with('[')) {
            let holder = &all[member.class];
            let is_accessible =
                holder.access.contains(Access::PUBLIC) || package(holder) == package(class);
            assert!(is_accessible, "{} uses {member:?}", class.name);
        }
    }
}

#[test]
fn an_edit_is_noticed_until_the_jar_is_rebuilt() {
    let folder = tempfile::tempdir().unwrap();
    let copy = folder.path().join("a cöpy");
    assert!(
        Command::new("cp")
            .arg("-R")
            .arg(LIBRARY)
            .arg(&copy)
            .status()
            .unwrap()
            .success()
    );
    fs::write(
        copy.join("src/java/lang/Cloneable.java"),
        "package java.lang; public interface Cloneable { int X = 1; }",
    )
    .unwrap();
    assert!(
        build(&copy, &["--check"])
            .unwrap_err()
            .contains("was not built from these sources")
    );
    if jdk::jdk_tool("javac").is_some() {
        assert_eq!(
            (build(&copy, &[]), build(&copy, &["--check"])),
            (Ok(()), Ok(()))
        );
        assert!(
            classes(&copy)["java/lang/Cloneable"]
                .field("X", "I")
                .is_some()
        );
    }
}
