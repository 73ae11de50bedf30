//! Sorts every file under a folder: a program, a file that is broken, or one that is passed over for a stated reason.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jitfuzz_classfile::class_path::ClassPath;
use jitfuzz_classfile::{Access, ClassFile, MAX_CLASS_BYTES};
use walkdir::WalkDir;

use super::javac::{self, Source};
use super::{Corpus, Entry, FileKind, FoundClass, Runnable, package_root};
use crate::model::{Classes, Error, TestProgram};
use crate::process::{Jdk, scratch_folder};
use crate::report::ExtraRuns;

const NO_MAIN: &str =
    "no `public static void main(String[])`, so only there for the programs beside it";
const NOT_JAVA: &str = "not a .java, .class or .jar file, nor the options of one";

/// What a file holds: its classes, and the programs among them.
type Contents = (Vec<Arc<ClassFile>>, Vec<TestProgram>);

impl Corpus {
    /// Searches a folder, or takes a single file. `jdk` is asked for only if there is Java source to compile.
    pub fn discover(path: &Path, jdk: impl FnOnce() -> Result<Jdk, Error>) -> Result<Self, Error> {
        let base = if path.metadata().map_err(Error::at(path))?.is_dir() {
            path
        } else {
            path.parent().unwrap_or(path)
        };
        let relative = |file: &Path| {
            file.strip_prefix(base)
                .unwrap_or(file)
                .to_string_lossy()
                .into_owned()
        };
        let mut corpus = Self {
            entries: Vec::new(),
            classes: Vec::new(),
            passed_over: BTreeMap::new(),
            scratch: scratch_folder()?,
        };
        let mut files = Vec::new();
        for entry in WalkDir::new(path).follow_links(true).sort_by_file_name() {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {}
                Ok(entry) if entry.file_type().is_file() => files.push(entry.into_path()),
                Ok(entry) => corpus
                    .passed_over
                    .entry(NOT_JAVA)
                    .or_default()
                    .push(relative(entry.path())),
                Err(error) => {
                    let name = relative(error.path().unwrap_or(path));
                    corpus.entries.push(Entry {
                        name,
                        program: Err(error.to_string()),
                    });
                }
            }
        }

        let programs = || {
            files
                .iter()
                .filter_map(|file| Some((file, FileKind::of(file)?)))
        };
        let java_files = programs()
            .filter(|(_, kind)| *kind == FileKind::Java)
            .map(|(file, _)| &**file);
        let mut compiled = compile(java_files, jdk, corpus.scratch.path())?;
        let mut stems = BTreeMap::<_, u32>::new();
        programs().for_each(|(file, _)| *stems.entry(file.with_extension("")).or_default() += 1);
        let mut used_options = BTreeSet::new();
        for (file, kind) in programs() {
            let contents = match kind {
                FileKind::Java => compiled.remove(&**file).expect("every source has a result"),
                FileKind::Class => class_file(file),
                FileKind::Jar => jar(file),
            };
            // `Foo.java` and `Foo.class` side by side keep their extensions.
            let stem = file.with_extension("");
            let name = relative(if stems[&stem] == 1 { &stem } else { file });
            let (classes, tests) = match contents {
                Ok(contents) => contents,
                Err(cause) => {
                    corpus.entries.push(Entry {
                        name,
                        program: Err(cause),
                    });
                    continue;
                }
            };
            corpus
                .classes
                .extend(classes.into_iter().map(|class| FoundClass {
                    class,
                    from_javac: kind == FileKind::Java,
                }));
            if tests.is_empty() {
                corpus
                    .passed_over
                    .entry(NO_MAIN)
                    .or_default()
                    .push(relative(file));
            }
            let (options, several) = (file.with_extension("json"), tests.len() > 1);
            for test in tests {
                let name = if several {
                    format!("{name}:{}", test.main_class.replace('/', "."))
                } else {
                    name.clone()
                };
                let extra = options
                    .is_file()
                    .then(|| ExtraRuns::read(&options))
                    .transpose();
                let program = extra.map(|extra| Runnable {
                    file: file.clone(),
                    test,
                    extra,
                });
                corpus.entries.push(Entry {
                    name,
                    program: program.map_err(|error| error.to_string()),
                });
                used_options.insert(options.clone());
            }
        }
        for file in files
            .iter()
            .filter(|file| FileKind::of(file).is_none() && !used_options.contains(*file))
        {
            corpus
                .passed_over
                .entry(NOT_JAVA)
                .or_default()
                .push(relative(file));
        }
        if corpus.entries.is_empty() {
            let wanted = "no .java, .class or .jar file with a `public static void main(String[])`";
            return Err(Error::Unavailable(format!(
                "{}: the corpus is empty: {wanted}",
                path.display()
            )));
        }
        Ok(corpus)
    }
}

pub(super) fn has_main(class: &ClassFile) -> bool {
    let main = class.method("main", "([Ljava/lang/String;)V");
    main.is_some_and(|main| main.access.contains(Access::PUBLIC | Access::STATIC))
}

fn contents(classes: Vec<Arc<ClassFile>>, class_path: &Path) -> Contents {
    let mains = classes.iter().filter(|class| has_main(class));
    let tests = mains
        .map(|class| TestProgram::new(&class.name, Classes::Path(class_path.into())))
        .collect();
    (classes, tests)
}

pub(super) fn read_class(file: &Path) -> Result<Arc<ClassFile>, String> {
    let mut bytes = Vec::new();
    // One byte past the limit is enough for the parser to refuse it.
    let read =
        File::open(file).and_then(|it| it.take(MAX_CLASS_BYTES as u64 + 1).read_to_end(&mut bytes));
    read.map_err(|cause| Error::at(file)(cause).to_string())?;
    ClassFile::parse(&bytes)
        .map(Arc::new)
        .map_err(|cause| Error::damaged(file, cause).to_string())
}

fn package_of(class: &ClassFile) -> &str {
    class
        .name
        .rsplit_once('/')
        .map_or("", |(package, _)| package)
}

fn class_file(file: &Path) -> Result<Contents, String> {
    let class = read_class(file)?;
    let whole = std::path::absolute(file).map_err(|cause| Error::at(file)(cause).to_string())?;
    let expected = format!("{}.class", class.name);
    match whole
        .parent()
        .and_then(|folder| package_root(folder, package_of(&class)))
    {
        Some(root) if whole.ends_with(&expected) => Ok(contents(vec![class], root)),
        _ if !has_main(&class) => Ok((vec![class], Vec::new())),
        _ => Err(format!(
            "{}: it holds the class {}, so its path must end in {expected}",
            file.display(),
            class.name
        )),
    }
}

/// A jar is the program that its manifest names, or else each of its classes that has a `main`.
fn jar(file: &Path) -> Result<Contents, String> {
    let mut class_path = ClassPath::new();
    class_path
        .add_path(file)
        .map_err(|error| error.to_string())?;
    let classes = class_path
        .jar_classes()
        .filter_map(|name| class_path.find(name).transpose());
    let (classes, mut tests) = contents(
        classes
            .collect::<Result<_, _>>()
            .map_err(|error| error.to_string())?,
        file,
    );
    if let Some(main) = class_path.jar_main_class() {
        tests = vec![TestProgram::new(
            main.replace('.', "/"),
            Classes::Path(file.into()),
        )];
    }
    Ok((classes, tests))
}

/// Compiles the sources, and gives each the classes that came of it.
fn compile<'a>(
    files: impl Iterator<Item = &'a Path>,
    jdk: impl FnOnce() -> Result<Jdk, Error>,
    scratch: &Path,
) -> Result<BTreeMap<&'a Path, Result<Contents, String>>, Error> {
    let (mut results, mut readable, mut sources) = (BTreeMap::new(), Vec::new(), Vec::new());
    for file in files {
        match Source::read(file) {
            Ok(source) => {
                readable.push(file);
                sources.push(source);
            }
            Err(error) => _ = results.insert(file, Err(error.to_string())),
        }
    }
    if sources.is_empty() {
        return Ok(results);
    }
    let compiled = javac::compile(&jdk()?.javac()?, &sources, scratch)?;
    let mut outputs = BTreeMap::new();
    for (file, source) in readable.into_iter().zip(&sources) {
        let is_own = |class: &&Arc<ClassFile>| {
            package_of(class) == source.package
                && class
                    .source_file
                    .as_ref()
                    .is_some_and(|it| file.ends_with(it))
        };
        let result = compiled[&source.file].clone().and_then(|folder| {
            let classes = outputs
                .entry(folder.clone())
                .or_insert_with(|| classes_under(&folder))
                .as_ref()?;
            Ok(contents(
                classes.iter().filter(is_own).cloned().collect(),
                &folder,
            ))
        });
        results.insert(
            file,
            result.map_err(|cause| format!("{} does not compile:\n{cause}", file.display())),
        );
    }
    Ok(results)
}

fn classes_under(folder: &Path) -> Result<Vec<Arc<ClassFile>>, String> {
    let entries: Result<Vec<PathBuf>, _> = WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .map(|entry| entry.map(|it| it.into_path()))
        .collect();
    entries
        .map_err(|error| error.to_string())?
        .iter()
        .filter(|it| it.is_file())
        .map(|it| read_class(it))
        .collect()
}
