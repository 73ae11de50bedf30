//! HotSpot as the independent check: its `java.base`, and its verdicts on many classes from one JVM.

use std::collections::BTreeMap;
use std::fs;
use std::io::{Seek, Write};
use std::process::Command;
use std::sync::{Arc, LazyLock};

use jitfuzz_classfile::{ClassFile, verify};

use crate::jdk::{jdk_release, jdk_tool};

/// A class's internal name and its file.
pub type Named = (String, Vec<u8>);

/// Classes by their internal names.
pub type ClassPath = BTreeMap<String, Arc<ClassFile>>;

/// Whether a class may run, or else why not.
pub type Verdict = Result<(), String>;

/// Every class of the JDK's `java.base`, if there is a JDK.
pub static JAVA_BASE: LazyLock<Option<ClassPath>> = LazyLock::new(|| {
    let dump = probe(&previews(), "dump", &[])?;
    let mut rest = &dump[..];
    let mut files = Vec::new();
    while !rest.is_empty() {
        let mut counted = |width: usize| {
            let length = rest
                .split_off(..width)
                .unwrap()
                .iter()
                .fold(0, |sum, &byte| sum << 8 | usize::from(byte));
            rest.split_off(..length).unwrap().to_vec()
        };
        files.push((String::from_utf8(counted(2)).unwrap(), counted(4)));
    }
    Some(parse_all(&files))
});

pub fn parse_all(files: &[Named]) -> ClassPath {
    let parse = |(name, bytes): &Named| {
        ClassFile::parse(bytes).unwrap_or_else(|error| panic!("{name}: {error}"))
    };
    files
        .iter()
        .map(|file| (file.0.clone(), Arc::new(parse(file))))
        .collect()
}

pub fn named(class: &ClassFile) -> Named {
    (class.name.clone(), class.to_bytes().unwrap())
}

pub fn succeed(command: &mut Command) {
    let output = command.output().unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&[output.stdout, output.stderr].concat())
    );
}

/// What gives a JDK that has value classes its `java.base` with them.
pub fn previews() -> Vec<String> {
    let release = jdk_release().filter(|&it| it >= 28);
    let flags = release.map(|it| ["--enable-preview".into(), format!("--source={it}")]);
    flags.into_iter().flatten().collect()
}

pub fn probe(flags: &[String], action: &str, input: &[u8]) -> Option<Vec<u8>> {
    let folder = tempfile::tempdir().unwrap();
    let mut stdin = tempfile::tempfile().unwrap();
    stdin
        .write_all(input)
        .and_then(|()| stdin.rewind())
        .unwrap();
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/format/Probe.java");
    let mut java = jdk_tool("java")?;
    succeed(
        java.args(flags)
            .args(["-XX:TieredStopAtLevel=1", source, action, "out"])
            .current_dir(&folder)
            .stdin(stdin),
    );
    Some(fs::read(folder.path().join("out")).unwrap())
}

/// HotSpot's verdict on each candidate, with `others` on the class path.
pub fn hotspot_verdicts(others: &[Named], candidates: &[Named]) -> Option<Vec<Verdict>> {
    let mut input = (others.len() as u32).to_be_bytes().to_vec();
    for (name, bytes) in others.iter().chain(candidates) {
        input.extend(
            (name.len() as u16)
                .to_be_bytes()
                .iter()
                .chain(name.as_bytes()),
        );
        input.extend((bytes.len() as u32).to_be_bytes().iter().chain(bytes));
    }
    let answers = String::from_utf8(probe(&[], "judge", &input)?).unwrap();
    let verdicts: Vec<_> = answers
        .lines()
        .map(|line| {
            if line == "ok" {
                Ok(())
            } else {
                Err(line.into())
            }
        })
        .collect();
    assert_eq!(verdicts.len(), candidates.len());
    Some(verdicts)
}

/// Our verdict on a class file, with these class paths to look in.
pub fn our_verdict(bytes: &[u8], paths: &[&ClassPath]) -> Verdict {
    let class = ClassFile::parse(bytes).map_err(|error| error.to_string())?;
    verify(&class, &mut |name: &str| {
        paths.iter().find_map(|path| path.get(name).cloned())
    })
    .map_err(|error| error.to_string())
}
