//! Programs as Java source: javac takes them, and they print what their class files do.

use std::fs;

use jitfuzz_classgen::{Focus, Program, SeedOptions, Shape};

use crate::hotspot::{run_all, run_programs};
use crate::jdk::jdk_tool;
use crate::search::mutants;

#[test]
fn the_java_form_compiles_and_prints_the_same() {
    let program = |seed| {
        let focus = [Focus::Even, Focus::Loops][seed as usize / 20 % 2];
        Program::from_seed(
            seed,
            &SeedOptions::of(Shape::Full)
                .with_focus(focus)
                .with_rounds(2),
        )
    };
    let programs: Vec<_> = (0..240)
        .map(program)
        .filter(|program| program.java_source().is_some())
        .collect();
    assert!(
        (150..240).contains(&programs.len()),
        "{} have a Java form",
        programs.len()
    );
    assert_java_prints_the_same(&programs, &["--release", "8"], &[]);
}

#[test]
fn the_java_form_of_a_mutant_compiles_and_prints_the_same() {
    let mut inputs = mutants(400);
    // Equal inputs have one class name.
    inputs.sort();
    inputs.dedup();
    let programs: Vec<_> = inputs
        .iter()
        .map(|input| Program::from_bytes(input))
        .filter(|program| program.java_source().is_some())
        .collect();
    assert!(programs.len() > 150, "{} have a Java form", programs.len());
    assert_java_prints_the_same(&programs, &["--release", "8"], &[]);
}

pub fn assert_java_prints_the_same(
    programs: &[Program],
    javac_flags: &[&str],
    java_flags: &[&str],
) {
    let Some(mut javac) = jdk_tool("javac") else {
        return;
    };
    let root = tempfile::tempdir().unwrap();
    let mut list = String::new();
    for program in programs {
        let file = format!("{}.java", program.name());
        fs::write(root.path().join(&file), program.java_source().unwrap()).unwrap();
        javac.arg(file);
        list += &format!("classes {}\n", program.name());
    }
    javac.current_dir(&root).args(javac_flags).args([
        "-J-XX:TieredStopAtLevel=1",
        "-nowarn",
        "-d",
        "classes",
    ]);
    let compiled = javac.output().unwrap();
    assert!(
        compiled.status.success(),
        "{}",
        String::from_utf8_lossy(&compiled.stderr)
    );

    let flags = [&["-Xint"], java_flags].concat();
    let from_source = run_all(root.path(), &list, &flags);
    let from_classes = run_programs(programs, &flags);
    for ((program, source), classes) in programs
        .iter()
        .zip(from_source.unwrap())
        .zip(from_classes.unwrap())
    {
        assert_eq!(source, classes, "{}", program.java_source().unwrap());
    }
}
