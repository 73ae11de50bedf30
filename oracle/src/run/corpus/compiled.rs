//! From `.java` files to programs. A jtreg test is compiled by itself, as its tags say, and plain sources together.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jitfuzz_classfile::ClassFile;
use walkdir::WalkDir;

use super::Unusable;
use super::discover::{Contents, read_class};
use super::ir_framework::IrTest;
use super::javac::{Compiled, Javac, refusal};
use super::jtreg::{self, MainRun, Test};
use super::source::Source;
use crate::model::{Classes, ENABLE_PREVIEW, Error, TestProgram};
use crate::process::files;
use crate::reduce::{JavacSetup, preview_flags};

const HELPER: &str = "no `@test`, so only there for the jtreg tests beside it";

/// The JDK's test library draws a seed of its own unless it is given one.
const RANDOM_SEED: &str = "-Djdk.test.lib.random.seed=1";
/// The same for its `RandomFactory`.
const FACTORY_SEED: &str = "-Dseed=1";

/// What each file holds. With `is_suite`, a file of a jtreg suite that is no test is a helper.
pub(super) fn contents<'f>(
    files: &[&'f Path],
    is_suite: bool,
    javac: &mut Javac,
) -> Result<BTreeMap<&'f Path, Contents>, Error> {
    let mut results = BTreeMap::new();
    let mut plain = Vec::new();
    for &file in files {
        let source = match Source::read(file) {
            Ok(source) => source,
            Err(error) => {
                results.insert(file, Contents::unusable(error));
                continue;
            }
        };
        let tests = jtreg::tests(&source);
        if !tests.is_empty() {
            results.insert(file, of_tests(file, &source, tests, javac)?);
        } else if is_suite && jtreg::suite_of(file).is_some() {
            results.insert(file, Contents::passed_over(HELPER));
        } else {
            plain.push((file, source));
        }
    }
    let compiled = javac.compile_all(&Vec::from_iter(plain.iter().map(|(_, source)| source)))?;
    let mut outputs = BTreeMap::new();
    for (file, source) in &plain {
        let setup = javac.setup(&[source.root().into()], source.javac_flags().as_slice());
        let contents = of_plain(file, source, &compiled[&source.file], setup, &mut outputs);
        results.insert(file, contents.unwrap_or_else(Contents::unusable));
    }
    Ok(results)
}

/// One part of a test of the IR framework. Its new source is written into `folder`.
pub(super) fn of_part(
    source: &Source,
    test: &IrTest<'_>,
    part: usize,
    folder: &Path,
    javac: &mut Javac,
) -> Result<Contents, Error> {
    let name = source.file.with_extension("java");
    let rewritten = folder.join(name.file_name().unwrap_or_default());
    let (text, flags) = test.part(part);
    files::write_whole(&rewritten, text.as_bytes())?;
    let test = jtreg::without_actions(source, &flags).map(|test| Test {
        sources: vec![rewritten],
        ..test
    });
    of_tests(&source.file, source, vec![test], javac)
}

/// `outputs` has the classes of each folder that has been read.
fn of_plain(
    file: &Path,
    source: &Source,
    compiled: &Compiled,
    setup: JavacSetup,
    outputs: &mut BTreeMap<PathBuf, Vec<Arc<ClassFile>>>,
) -> Result<Contents, Unusable> {
    let folder = compiled
        .as_ref()
        .map_err(|complaint| Unusable::Broken(refusal(source, file, complaint)))?;
    if !outputs.contains_key(folder) {
        outputs.insert(folder.clone(), classes_under(folder)?);
    }
    let own = outputs[folder].iter().filter(|class| is_of(class, source));
    let mut contents = Contents::of_classes(own.cloned().collect(), folder);
    for (program, javac) in contents.programs.iter_mut().flatten() {
        if !setup.class_path.is_empty() {
            program.invocation.flags = seeds(source);
        }
        *javac = Some(setup.clone());
    }
    Ok(contents)
}

fn of_tests(
    file: &Path,
    source: &Source,
    tests: Vec<Result<Test, String>>,
    javac: &mut Javac,
) -> Result<Contents, Error> {
    let mut contents = Contents::default();
    // The tests of one file mostly differ only in their runs, and some runs only in flags that are dropped.
    let mut builds = BTreeMap::new();
    let mut seen: Vec<((PathBuf, MainRun), usize)> = Vec::new();
    for test in tests {
        let mut test = match test {
            Ok(test) => test,
            Err(reason) => {
                contents.add_unusable(Unusable::Skipped(reason));
                continue;
            }
        };
        let mut common_flags = seeds(source);
        if test.enables_preview {
            common_flags.push(ENABLE_PREVIEW.into());
            test.javac_flags.extend(preview_flags(javac.release()?));
        }
        let mut setup = javac.setup(&test.source_path, &test.javac_flags);
        setup.class_path.extend_from_slice(&test.jars);
        test.sources.sort();
        test.sources.dedup();
        let key = (test.sources, setup.clone());
        if !builds.contains_key(&key) {
            builds.insert(key.clone(), javac.compile(&key.0, &setup)?);
        }
        let folder = match (&builds[&key], test.missing.first()) {
            (Ok(folder), _) => folder,
            (Err(_), Some(library)) => {
                let reason = format!(
                    "its `@library {library}` is not there; run it in its suite, or give --class-path"
                );
                contents.add_unusable(Unusable::Skipped(reason));
                continue;
            }
            (Err(complaint), None) => {
                contents.add_unusable(Unusable::Broken(refusal(source, file, complaint)));
                continue;
            }
        };
        if contents.classes.is_empty() {
            match classes_under(folder) {
                Ok(classes) => contents.classes = classes,
                Err(cause) => {
                    contents.add_unusable(Unusable::Broken(format!("{}: {cause}", file.display())));
                    continue;
                }
            }
            contents.classes.retain(|class| is_of(class, source));
        }
        let requirement = joined(test.requirements, "&");
        for run in test.runs {
            let key = (folder.clone(), run.clone());
            if let Some(&(_, position)) = seen.iter().find(|(other, _)| *other == key) {
                // The one program stands for both tests.
                if let Ok((earlier, _)) = &mut contents.programs[position] {
                    let both = earlier.requirement.take().zip(requirement.clone());
                    earlier.requirement = both
                        .and_then(|(a, b)| joined(if a == b { vec![a] } else { vec![a, b] }, "|"));
                }
                continue;
            }
            seen.push((key, contents.programs.len()));
            let mut program = TestProgram::new(run.class, Classes::Path(folder.clone()));
            program.invocation.flags = [&common_flags[..], &run.flags].concat();
            program.requirement.clone_from(&requirement);
            program.invocation.arguments = run.arguments;
            program.invocation.libraries = test.jars.iter().map(Into::into).collect();
            contents.programs.push(Ok((program, Some(setup.clone()))));
        }
    }
    Ok(contents)
}

/// Expressions of `@requires` as one.
fn joined(expressions: Vec<String>, operator: &str) -> Option<String> {
    let all = expressions.into_iter();
    all.reduce(|left, right| format!("({left}) {operator} ({right})"))
}

fn seeds(source: &Source) -> Vec<String> {
    let mut flags = vec![RANDOM_SEED.into()];
    if source.text.contains("RandomFactory") {
        flags.push(FACTORY_SEED.into());
    }
    flags
}

fn is_of(class: &ClassFile, source: &Source) -> bool {
    let package = class
        .name
        .rsplit_once('/')
        .map_or("", |(package, _)| package);
    let stem = class
        .source_file
        .as_ref()
        .and_then(|name| Path::new(name).file_stem());
    package == source.package && stem == source.file.file_stem()
}

fn classes_under(folder: &Path) -> Result<Vec<Arc<ClassFile>>, Error> {
    let mut classes = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let entry = entry.map_err(Error::of_walk)?;
        if entry.file_type().is_file() {
            classes.push(read_class(entry.path())?);
        }
    }
    Ok(classes)
}
