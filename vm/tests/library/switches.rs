//! Pattern switches print what `java` prints. They are no seed, because JDK 17 has them only as a preview.

use std::fs;
use std::process::Command;

use jitfuzz_vm::{ClassPath, Ending, Options, Vm};

use crate::jdk::jdk_tool;

fn stdout(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn pattern_switches_print_what_java_prints() {
    let javac = || jdk_tool("javac");
    let Some(version) = javac().map(|mut javac| stdout(javac.arg("--version"))) else {
        return;
    };
    let release = version
        .split(|letter: char| !letter.is_ascii_digit())
        .find(|digits| !digits.is_empty())
        .unwrap();
    let guard = if release.parse::<u32>().unwrap() < 19 {
        " && "
    } else {
        " when "
    };
    let (folder, source) = (tempfile::tempdir().unwrap(), "PatternSwitches.java");
    fs::write(
        folder.path().join(source),
        include_str!("PatternSwitches.java").replace(" when ", guard),
    )
    .unwrap();
    stdout(javac().unwrap().current_dir(&folder).args([
        "--enable-preview",
        "--release",
        release,
        "-d",
        "out",
        source,
    ]));
    let mut java = jdk_tool("java").unwrap();
    let expected = stdout(java.current_dir(&folder).args([
        "--enable-preview",
        "-cp",
        "out",
        "PatternSwitches",
    ]));

    let mut classes = ClassPath::new();
    for entry in fs::read_dir(folder.path().join("out"))
        .unwrap()
        .map(Result::unwrap)
    {
        let mut bytes = fs::read(entry.path()).unwrap();
        // The minor version is all that marks a class as a preview.
        bytes[4..6].fill(0);
        classes
            .add_bytes(entry.file_name().to_str().unwrap(), &bytes)
            .unwrap();
    }
    let mut vm = Vm::new().unwrap();
    vm.load(classes);
    let outcome = vm.run(&Options::default(), "PatternSwitches", &[]);
    assert_eq!(
        (outcome.ending, String::from_utf8(outcome.stdout).unwrap()),
        (Ending::Exit(0), expected)
    );
}
