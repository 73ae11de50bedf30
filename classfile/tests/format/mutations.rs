//! Our verdict equals HotSpot's on classes with one byte changed.
//!
//! `VERIFIER_MUTATIONS` sets how many each test tries, and `VERIFIER_SOURCES` names a folder of `.java` files to take
//! in place of the seeds.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs};

use jitfuzz_classfile::{ClassFile, Code};
use jitfuzz_classgen::corpus::{Body, recipes};
use jitfuzz_classgen::{ClassVersion, Program, SeedOptions, Shape};
use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

use crate::hotspot::{JAVA_BASE, Named, hotspot_verdicts, named, our_verdict, parse_all, succeed};
use crate::jdk::jdk_tool;
use crate::sample::at_version_49;

static SEEDS: LazyLock<Option<Vec<Named>>> = LazyLock::new(|| {
    let seeds = concat!(env!("CARGO_MANIFEST_DIR"), "/../oracle/seeds");
    compile(Path::new(
        &env::var_os("VERIFIER_SOURCES").unwrap_or(seeds.into()),
    ))
});

/// The opcode corpus, less the two huge classes, which would take most of the time.
static OPCODES: LazyLock<Option<Vec<Named>>> = LazyLock::new(|| {
    let sources = tempfile::tempdir().unwrap();
    let mut assembled = Vec::new();
    for recipe in recipes().iter().filter(|recipe| !recipe.is_large()) {
        match recipe.program().unwrap() {
            Body::Java(text) => {
                fs::write(sources.path().join(recipe.class_name() + ".java"), text).unwrap()
            }
            Body::Class(class) => assembled.push(named(&class)),
        }
    }
    Some([compile(sources.path())?, assembled].concat())
});

fn files_under(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for path in fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
    {
        if path.is_dir() {
            found.extend(files_under(&path, extension));
        } else if path.extension().is_some_and(|found| found == extension) {
            found.push(path);
        }
    }
    found.sort();
    found
}

/// Concatenation is compiled without `invokedynamic`, so that most classes also fit version 49.
fn compile(sources: &Path) -> Option<Vec<Named>> {
    let mut javac = jdk_tool("javac")?;
    let out = tempfile::tempdir().unwrap();
    javac
        .args(["-J-XX:TieredStopAtLevel=1", "-XDstringConcat=inline", "-d"])
        .arg(out.path());
    succeed(javac.args(files_under(sources, "java")));
    let files = files_under(out.path(), "class")
        .into_iter()
        .map(|path| fs::read(path).unwrap());
    Some(
        files
            .map(|bytes| (ClassFile::parse(&bytes).unwrap().name, bytes))
            .collect(),
    )
}

fn downgraded(files: &[Named]) -> Vec<Named> {
    parse_all(files)
        .values()
        .map(|class| named(at_version_49(class).as_ref().unwrap_or(class)))
        .collect()
}

/// Which bytes of a `Code` attribute are changed.
#[derive(Clone, Copy)]
enum Part {
    Bytecode,
    /// The limits, the handlers, the stack map and the line numbers.
    Tables,
}

impl Part {
    fn locate(self, file: &[u8], code: &Code) -> [Range<usize>; 2] {
        let limits = [code.max_stack, code.max_locals, 0, code.bytes.len() as u16]
            .map(u16::to_be_bytes)
            .concat();
        let opening = [&limits[..], &code.bytes].concat();
        let start = file
            .windows(opening.len())
            .position(|window| window == opening)
            .unwrap();
        let end = start + u32::from_be_bytes(*file[..start].last_chunk().unwrap()) as usize;
        match self {
            Part::Bytecode => [start + limits.len()..start + opening.len(), 0..0],
            Part::Tables => [start..start + 4, start + opening.len()..end],
        }
    }
}

/// Changes the classes that `is_target` picks. Half of the new bytes are near the old, where a mutant often passes.
fn agree_on_mutants(files: &[Named], part: Part, is_target: fn(&ClassFile) -> bool) {
    let classes = parse_all(files);
    let base = JAVA_BASE.as_ref().unwrap();
    let mut places = Vec::new();
    for file in files.iter().filter(|(name, _)| is_target(&classes[name])) {
        let bodies = classes[&file.0]
            .methods
            .iter()
            .filter_map(|method| method.code.as_ref());
        places.extend(
            bodies
                .flat_map(|code| part.locate(&file.1, code))
                .flatten()
                .map(|offset| (file, offset)),
        );
    }
    let count = env::var("VERIFIER_MUTATIONS").map_or(5000, |count| count.parse().unwrap());
    let mut random = SplitMix64::seed_from_u64(1);
    let mut below = |limit: usize| (random.next_u64() % limit as u64) as usize;
    let mut mutants = Vec::new();
    let mut changes = Vec::new();
    for _ in 0..count {
        let (file, offset) = places[below(places.len())];
        let step = if below(2) == 0 {
            1 + below(255) as u8
        } else {
            [1, 2, 3, 4, 252, 253, 254, 255][below(8)]
        };
        let mut mutant = file.clone();
        mutant.1[offset] = file.1[offset].wrapping_add(step);
        changes.push(format!(
            "{}, byte {offset}, {} to {}",
            file.0, file.1[offset], mutant.1[offset]
        ));
        mutants.push(mutant);
    }

    let expected = hotspot_verdicts(files, &mutants).unwrap();
    let mut differences = Vec::new();
    for (((_, bytes), change), theirs) in mutants.iter().zip(changes).zip(&expected) {
        let ours = our_verdict(bytes, &[&classes, base]);
        if ours.is_ok() != theirs.is_ok() {
            differences.push(format!("{change}: ours {ours:?}, HotSpot's {theirs:?}"));
        }
    }
    let accepted = expected.iter().filter(|verdict| verdict.is_ok()).count();
    println!(
        "{count} mutants, {accepted} accepted by HotSpot, {} verdicts differ",
        differences.len()
    );
    assert!(differences.is_empty(), "{}", differences.join("\n"));
    assert!(
        (count / 20..count / 2).contains(&accepted),
        "the mutants are lopsided: {accepted} are accepted"
    );
}

#[test]
fn bytecode_of_the_seeds() {
    let Some(seeds) = &*SEEDS else { return };
    agree_on_mutants(seeds, Part::Bytecode, |_| true);
}

#[test]
fn tables_of_the_seeds() {
    let Some(seeds) = &*SEEDS else { return };
    agree_on_mutants(seeds, Part::Tables, |_| true);
}

#[test]
fn bytecode_of_the_seeds_at_version_49() {
    let Some(seeds) = &*SEEDS else { return };
    agree_on_mutants(&downgraded(seeds), Part::Bytecode, |class| {
        class.version.major == 49
    });
}

#[test]
fn bytecode_of_the_opcode_corpus() {
    let Some(opcodes) = &*OPCODES else { return };
    agree_on_mutants(opcodes, Part::Bytecode, |_| true);
}

#[test]
fn bytecode_of_assembled_classes_at_version_49() {
    let Some(opcodes) = &*OPCODES else { return };
    let options = SeedOptions::of(Shape::Classic).with_class_version(ClassVersion::V49);
    let generated = (0..4).flat_map(|seed| Program::from_seed(seed, &options).build().unwrap());
    let files: Vec<_> = generated
        .map(|class| named(&class))
        .chain(opcodes.iter().cloned())
        .collect();
    agree_on_mutants(&files, Part::Bytecode, |class| class.version.major == 49);
}
