//! The corners of the JVMS and of the natives, with HotSpot as the judge.

use crate::jdk::jdk_tool;
use crate::programs::{agreed, changed, classes, options, text, vm_with};
use jitfuzz_classfile::{Access, ClassFile, Opcode};
use jitfuzz_vm::{ClassPath, Ending};
use std::fs;

/// Runs a program in every tier and on HotSpot, with the classes in `changed` ahead of the compiled ones.
fn matches_hotspot(main: &str, changed: &[ClassFile], expected_lines: usize) {
    let (Some(classes), Some(mut java)) = (classes(), jdk_tool("java")) else {
        return;
    };
    let folder = tempfile::tempdir().unwrap();
    for file in fs::read_dir(classes).unwrap().map(Result::unwrap) {
        if !file.file_name().to_string_lossy().contains("$Deleted") {
            fs::copy(file.path(), folder.path().join(file.file_name())).unwrap();
        }
    }
    for class in changed {
        fs::write(
            folder.path().join(format!("{}.class", class.name)),
            class.to_bytes().unwrap(),
        )
        .unwrap();
    }
    let mut vm = vm_with(ClassPath::parse(folder.path()).unwrap());
    let ours = agreed(|setting| vm.run(&options(setting), main, &[]));
    java.args(["-Xint", "-XX:-ShowCodeDetailsInExceptionMessages", "-cp"])
        .arg(folder.path());
    let theirs = java.arg(main).output().unwrap();
    let lines = |bytes: &[u8]| text(bytes).lines().map(String::from).collect::<Vec<_>>();
    assert_eq!(
        (lines(&ours.stdout), lines(&ours.stderr)),
        (lines(&theirs.stdout), lines(&theirs.stderr))
    );
    assert_eq!(ours.ending, Ending::Exit(theirs.status.code().unwrap()));
    assert_eq!(lines(&ours.stdout).len(), expected_lines);
}

#[test]
fn natives_and_their_messages() {
    matches_hotspot("Natives", &[], 33);
}

#[test]
fn an_uncaught_exception_prints_its_causes_and_frames() {
    matches_hotspot("Uncaught", &[], 1);
}

#[test]
fn linkage_errors_are_thrown_where_execution_meets_them() {
    let Some(classes) = classes() else { return };
    let provider = changed(classes, "Linking$Provider", |class| {
        class.fields.retain(|field| field.name != "gone");
        class.methods.retain(|method| method.name != "gone");
        class
            .fields
            .iter_mut()
            .filter(|it| it.name == "moved")
            .for_each(|it| it.access = Access::STATIC);
        class
            .methods
            .iter_mut()
            .filter(|it| it.name == "hidden")
            .for_each(|it| it.access = Access::PRIVATE | Access::STATIC);
        class.nest_host = None;
    });
    let partial = changed(classes, "Linking$Partial", |class| {
        class.methods.retain(|method| method.name != "run")
    });
    let stranger = changed(classes, "Linking$Stranger", |class| {
        class.interfaces.clear()
    });
    let hollow = changed(classes, "Linking$Hollow", |class| {
        class.access = class.access | Access::ABSTRACT
    });
    let broken = changed(classes, "Linking$Broken", |class| {
        class
            .methods
            .last_mut()
            .unwrap()
            .code
            .as_mut()
            .unwrap()
            .bytes[0] = Opcode::AconstNull as u8;
    });
    matches_hotspot(
        "Linking",
        &[provider, partial, stranger, hollow, broken],
        42,
    );
}

#[test]
fn stores_and_returns_narrow_without_a_conversion() {
    let Some(classes) = classes() else { return };
    // javac marks each conversion that is to go with a call of `bit` or a cast, just before the store or return.
    let narrowing = changed(classes, "Narrowing$Raw", |class| {
        for code in class
            .methods
            .iter_mut()
            .filter(|it| it.name != "<init>")
            .filter_map(|it| it.code.as_mut())
        {
            let instructions: Vec<_> = jitfuzz_classfile::instructions(&code.bytes)
                .flatten()
                .collect();
            for it in instructions {
                if matches!(
                    it.opcode,
                    Opcode::I2b | Opcode::I2c | Opcode::I2s | Opcode::Invokestatic
                ) {
                    code.bytes[it.bci.index()..it.next().index()].fill(Opcode::Nop as u8);
                }
            }
        }
    });
    matches_hotspot("Narrowing", &[narrowing], 4);
}
