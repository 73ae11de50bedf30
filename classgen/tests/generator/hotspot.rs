//! HotSpot as the independent check: it verifies and runs what is generated, many programs to a JVM.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use jitfuzz_classgen::{Program, Shape};

use crate::jdk::jdk_tool;
use crate::{VERSIONS, built, noise, seeded};

/// Runs the classes that `list` names, a "folder class" under `root` to a line, and gives what each printed.
pub fn run_all(root: &Path, list: &str, flags: &[&str]) -> Option<Vec<String>> {
    fs::write(root.join("list"), list).unwrap();
    let runner = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/generator/RunAll.java");
    let compiled = jdk_tool("javac")?
        .arg("-d")
        .arg(root)
        .arg(runner)
        .status()
        .unwrap();
    assert!(compiled.success());
    let output = jdk_tool("java")?
        .args(flags)
        .arg("-cp")
        .arg(root)
        .arg("RunAll")
        .arg(root.join("list"))
        .output()
        .unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    let first_failure = stderr.find("Exception in").unwrap_or(0).saturating_sub(60);
    assert!(
        output.status.success(),
        "{}",
        stderr[first_failure..]
            .chars()
            .take(3000)
            .collect::<String>()
    );
    let stdout = String::from_utf8(output.stdout)
        .unwrap()
        .replace("\r\n", "\n");
    Some(stdout.split_terminator("--\n").map(str::to_owned).collect())
}

fn launch(programs: &[Program], flags: &[&str]) -> Option<Vec<String>> {
    let root = tempfile::tempdir().unwrap();
    let mut list = String::new();
    for (index, program) in programs.iter().enumerate() {
        let folder = root.path().join(index.to_string());
        for class in built(program) {
            let file = folder.join(format!("{}.class", class.name));
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, class.to_bytes().unwrap()).unwrap();
        }
        writeln!(list, "{index} {}", program.name()).unwrap();
    }
    let outputs = run_all(root.path(), &list, flags)?;
    assert_eq!(outputs.len(), programs.len());
    Some(outputs)
}

/// Links the programs' classes, and runs nothing.
pub fn verify_programs(programs: &[Program]) {
    launch(programs, &["-Dverify=true"]);
}

/// Runs the programs, each of which must print its results and its checksum.
pub fn run_programs(programs: &[Program], flags: &[&str]) -> Option<Vec<String>> {
    let outputs = launch(programs, flags)?;
    for (output, program) in outputs.iter().zip(programs) {
        let lines: Vec<_> = output.lines().collect();
        let (checksum, results) = lines.split_last().unwrap();
        assert!(
            checksum.starts_with("##DIFFTEST-CHECKSUM## jitfuzz "),
            "{output}\n{program:?}"
        );
        assert!(
            !results.is_empty() && results.iter().all(|line| line.parse::<i64>().is_ok()),
            "{output}"
        );
    }
    Some(outputs)
}

/// How many programs print one result for all their arguments. Such a program would be folded to a constant.
pub fn count_constant(outputs: &[String]) -> usize {
    let is_constant = |output: &&String| {
        let mut results = output.lines().rev().skip(1);
        results.all(|line| output.starts_with(line))
    };
    outputs.iter().filter(is_constant).count()
}

#[test]
fn classic_programs_verify_and_print_the_same_at_both_versions() {
    let seeds =
        (0..400).flat_map(|seed| VERSIONS.map(|version| seeded(seed, Shape::Classic, version)));
    let fuzzed = (0..1600).map(|seed| Program::from_bytes(&noise(seed, seed as usize / 4)));
    let fuzzed = fuzzed.filter(|program| program.shape() == Shape::Classic);
    let Some(outputs) = run_programs(&seeds.chain(fuzzed).collect::<Vec<_>>(), &[]) else {
        return;
    };
    for pair in outputs[..800].chunks(2) {
        assert_eq!(pair[0], pair[1]);
    }
    assert!(count_constant(&outputs[..800]) < 24);
}
