//! Sorts every file under a folder: a program, a file that is broken, or one that is passed over for a stated reason.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::Read;
use std::path::{self, Path, PathBuf};
use std::sync::Arc;

use jitfuzz_classfile::class_path::ClassPath;
use jitfuzz_classfile::{ClassFile, MAX_CLASS_BYTES};

use super::javac::Javac;
use super::walk::Walk;
use super::{Corpus, Entry, FileKind, FoundClass, Runnable, Unusable, compiled, package_root};
use crate::backend::{Plan, Settings};
use crate::model::{Classes, Error, TestProgram, Testcase};
use crate::process::{Jdk, files, scratch_folder};
use crate::reduce::JavacSetup;

const NO_MAIN: &str =
    "no `public static void main(String[])`, so only there for the programs beside it";
const NOT_JAVA: &str = "not a .java, .class or .jar file, nor the options of one";

/// What a file holds.
#[derive(Default)]
pub(super) struct Contents {
    pub(super) classes: Vec<Arc<ClassFile>>,
    /// Each with how it was compiled, if it is source.
    pub(super) programs: Vec<Result<(TestProgram, Option<JavacSetup>), Unusable>>,
    /// Why it has no programs, unless that is for lack of a `main`.
    reason: Option<&'static str>,
}

impl Contents {
    /// Each class with a `main` is a program.
    pub(super) fn of_classes(classes: Vec<Arc<ClassFile>>, class_path: &Path) -> Self {
        let mains = classes.iter().filter(|class| class.main_method().is_some());
        let programs =
            mains.map(|class| TestProgram::new(&class.name, Classes::Path(class_path.into())));
        Self {
            programs: programs.map(|program| Ok((program, None))).collect(),
            classes,
            reason: None,
        }
    }

    pub(super) fn unusable(cause: impl Into<Unusable>) -> Self {
        Self {
            programs: vec![Err(cause.into())],
            ..Self::default()
        }
    }

    pub(super) fn passed_over(reason: &'static str) -> Self {
        Self {
            reason: Some(reason),
            ..Self::default()
        }
    }

    /// Adds a program that cannot run, unless another cannot for the same reason.
    pub(super) fn add_unusable(&mut self, cause: Unusable) {
        if !self
            .programs
            .iter()
            .any(|it| it.as_ref().err() == Some(&cause))
        {
            self.programs.push(Err(cause));
        }
    }
}

impl Corpus {
    /// Searches a folder, or takes a single file. `jdk` is asked for only if there is Java source to compile.
    pub fn discover(path: &Path, jdk: impl FnOnce() -> Result<Jdk, Error>) -> Result<Self, Error> {
        Self::discover_with(path, &Settings::new(Plan::default(), PathBuf::new()), jdk)
    }

    /// The same, with the class path and javac's flags of the settings. It ends when they say to stop.
    pub fn discover_with(
        path: &Path,
        settings: &Settings,
        jdk: impl FnOnce() -> Result<Jdk, Error>,
    ) -> Result<Self, Error> {
        let walk = Walk::of(path)?;
        let Walk {
            programs, others, ..
        } = &walk;
        let relative = |file: &Path| walk.name_of(file);
        let mut corpus = Self::empty()?;
        for (name, cause) in &walk.unreadable {
            corpus.entries.push(Entry {
                name: name.clone(),
                program: Err(Unusable::Broken(cause.clone())),
            });
        }

        let sources = programs.iter().filter(|(_, kind)| *kind == FileKind::Java);
        let sources: Vec<_> = sources.map(|(file, _)| &**file).collect();
        let mut compiled = BTreeMap::new();
        if !sources.is_empty() {
            let mut javac = Javac::start(jdk()?, settings, corpus.scratch.path())?;
            compiled = compiled::contents(&sources, walk.is_folder, &mut javac)?;
        }
        let mut stems = BTreeMap::<_, u32>::new();
        for (file, _) in programs {
            *stems.entry(file.with_extension("")).or_default() += 1;
        }
        let mut used_options = BTreeSet::new();
        for (index, (file, kind)) in programs.iter().enumerate() {
            settings.stop().check()?;
            let contents = match kind {
                FileKind::Java => Ok(compiled.remove(&**file).expect("every source has a result")),
                FileKind::Class => {
                    class_file(file, &corpus.scratch.path().join(format!("copies-{index}")))
                }
                FileKind::Jar => jar(file),
            };
            let contents = contents.unwrap_or_else(Contents::unusable);
            if contents.programs.is_empty() {
                corpus.pass_over(contents.reason.unwrap_or(NO_MAIN), relative(file));
            } else {
                used_options.extend(files::beside(file, "json"));
            }
            // `Foo.java` and `Foo.class` side by side keep their extensions.
            let stem = file.with_extension("");
            corpus.add(
                file,
                &relative(if stems[&stem] == 1 { &stem } else { file }),
                contents,
                settings,
            )?;
        }
        for file in others.iter().filter(|file| !used_options.contains(*file)) {
            corpus.pass_over(NOT_JAVA, relative(file));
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

    pub(super) fn empty() -> Result<Self, Error> {
        Ok(Self {
            entries: Vec::new(),
            classes: Vec::new(),
            passed_over: BTreeMap::new(),
            scratch: scratch_folder()?,
        })
    }

    fn pass_over(&mut self, reason: &'static str, file: String) {
        self.passed_over.entry(reason).or_default().push(file);
    }

    /// A file's programs get its name. Several are told apart by their classes, or else by numbers.
    pub(super) fn add(
        &mut self,
        file: &Path,
        name: &str,
        contents: Contents,
        settings: &Settings,
    ) -> Result<(), Error> {
        let from_javac = FileKind::of(file) == Some(FileKind::Java);
        self.classes.extend(
            contents
                .classes
                .into_iter()
                .map(|class| FoundClass { class, from_javac }),
        );
        let mains = contents
            .programs
            .iter()
            .flatten()
            .map(|(program, _)| program.main_class.clone());
        let has_several_mains = mains.collect::<BTreeSet<_>>().len() > 1;
        let mut counts = BTreeMap::<String, u32>::new();
        for mut program in contents.programs {
            let mut name = name.to_owned();
            if let Ok((program, _)) = &mut program {
                if has_several_mains {
                    name = format!("{name}:{}", program.main_class.replace('/', "."));
                }
                for library in &settings.class_path {
                    let library = path::absolute(library).map_err(Error::at(library))?;
                    program.invocation.libraries.push(library.into());
                }
            }
            let count = counts.entry(name.clone()).or_default();
            *count += 1;
            if *count > 1 {
                name = format!("{name}#{count}");
            }
            let program =
                program.and_then(|(program, javac)| Ok(Runnable::new(file, program, javac)?));
            self.entries.push(Entry { name, program });
        }
        Ok(())
    }
}

pub(super) fn read_class(file: &Path) -> Result<Arc<ClassFile>, Error> {
    let mut bytes = Vec::new();
    // One byte past the limit is enough for the parser to refuse it.
    let read =
        File::open(file).and_then(|it| it.take(MAX_CLASS_BYTES as u64 + 1).read_to_end(&mut bytes));
    read.map_err(Error::at(file))?;
    ClassFile::parse(&bytes)
        .map(Arc::new)
        .map_err(|cause| Error::damaged(file, cause))
}

/// `copies` is a folder that it may make.
pub(super) fn class_file(file: &Path, copies: &Path) -> Result<Contents, Error> {
    let class = read_class(file)?;
    if class.main_method().is_none() {
        return Ok(Contents::of_classes(vec![class], file));
    }
    let whole = path::absolute(file).map_err(Error::at(file))?;
    let package = class
        .name
        .rsplit_once('/')
        .map_or("", |(package, _)| package);
    let root = whole
        .parent()
        .and_then(|folder| package_root(folder, package));
    let Some(root) = root.filter(|_| whole.with_extension("").ends_with(&class.name)) else {
        let name = &class.name;
        return Err(Error::damaged(
            file,
            format!("it holds the class {name}, so its path must end in {name}.class"),
        ));
    };
    let mut contents = Contents::of_classes(vec![class], root);
    for (program, _) in contents.programs.iter_mut().flatten() {
        copy_misspelt(program, root, copies)?;
    }
    Ok(contents)
}

/// `java` finds only `.class`, in lower case. So the program gets a copy of each class that is spelled otherwise.
fn copy_misspelt(program: &mut TestProgram, root: &Path, copies: &Path) -> Result<(), Error> {
    // What cannot be read here is for the VM to refuse.
    for class in Testcase::read(program).iter().flat_map(|it| &it.classes) {
        let name = format!("{}.class", class.name);
        if let Some(file) =
            files::beside(&root.join(&name), "class").filter(|it| !it.ends_with(&name))
        {
            files::write_whole(
                &copies.join(name),
                &fs::read(&file).map_err(Error::at(&file))?,
            )?;
        }
    }
    if copies.exists() {
        program.invocation.libraries.push(copies.into());
    }
    Ok(())
}

/// A jar is the program that its manifest names, or else each of its classes that has a `main`.
pub(super) fn jar(file: &Path) -> Result<Contents, Error> {
    let unusable = |cause: jitfuzz_classfile::class_path::ClassPathError| {
        Error::Unavailable(cause.to_string())
    };
    let mut class_path = ClassPath::new();
    class_path.add_path(file).map_err(unusable)?;
    // The jars after it are those that its manifest names.
    let jar = class_path.jars().next().expect("it is a file");
    // Every release of Java has the classes of release 0.
    let classes = jar
        .class_names()
        .filter_map(|name| jar.find(name, Some(0)).transpose());
    let mut contents =
        Contents::of_classes(classes.collect::<Result<_, _>>().map_err(unusable)?, file);
    if let Some(main) = &jar.main_class {
        let program = TestProgram::new(main.replace('.', "/"), Classes::Path(file.into()));
        contents.programs = vec![Ok((program, None))];
    }
    Ok(contents)
}
