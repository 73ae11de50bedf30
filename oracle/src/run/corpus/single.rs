//! One file as the plan of `replay`, `min` or `promote`: judged as `path-gate` would, and read into memory.

use std::path::{Path, PathBuf};

use jitfuzz_classfile::ClassFile;
use jitfuzz_classgen::variant::MAIN_CLASS;
use walkdir::{DirEntry, WalkDir};

use super::discover::read_class;
use super::{Corpus, FileKind, Runnable, Unusable};
use crate::backend::Settings;
use crate::model::Error;
use crate::process::Jdk;
use crate::report::layout::{JAVA, JTREG, ORIGINAL, OTHER_BUGS};

/// A `.class`, `.jar` or `.java` file that holds one program.
pub(crate) struct ProgramFile {
    pub(crate) kind: FileKind,
    /// At least one of its entries is runnable.
    corpus: Corpus,
}

/// Whether it is a class that is only there for a program beside it. A test that a variant drives is one too.
pub(crate) fn is_helper_class(file: &Path) -> bool {
    let is_driven = |class: &ClassFile| {
        let root = file.ancestors().nth(class.name.split('/').count());
        class.name != MAIN_CLASS
            && root.is_some_and(|it| it.join(format!("{MAIN_CLASS}.class")).is_file())
    };
    FileKind::of(file) == Some(FileKind::Class)
        && read_class(file).is_ok_and(|class| class.main_method().is_none() || is_driven(&class))
}

/// The classes, jars and sources in a finding's folder, without its other forms: as it was found, as Java and as a test.
pub(crate) fn finding_files(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let is_reduced = |entry: &DirEntry| {
        entry.depth() != 1
            || ![ORIGINAL, JAVA, JTREG, OTHER_BUGS]
                .iter()
                .any(|it| entry.file_name() == *it)
    };
    let entries: Result<Vec<_>, _> = WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_reduced)
        .collect();
    let files = entries
        .map_err(Error::of_walk)?
        .into_iter()
        .map(DirEntry::into_path);
    Ok(files.filter(|file| FileKind::of(file).is_some()).collect())
}

impl ProgramFile {
    pub(crate) fn open(
        file: &Path,
        settings: &Settings,
        jdk: impl FnOnce() -> Result<Jdk, Error>,
    ) -> Result<Self, Error> {
        let is_file = file.metadata().map_err(Error::at(file))?.is_file();
        let kind = FileKind::of(file).filter(|_| is_file);
        let kind = kind.ok_or_else(|| Error::damaged(file, "not a .class, .jar or .java file"))?;
        if kind == FileKind::Class && read_class(file).is_ok_and(|it| it.main_method().is_none()) {
            return Err(Error::damaged(
                file,
                "it has no `public static void main(String[])`",
            ));
        }
        let corpus = Corpus::discover_with(file, settings, jdk)?;
        let opened = Self { kind, corpus };
        let Some(first) = opened.runs().next() else {
            let (Err(Unusable::Broken(cause)) | Err(Unusable::Skipped(cause))) =
                &opened.corpus.entries[0].program
            else {
                unreachable!("none is runnable")
            };
            return Err(Error::damaged(
                file,
                cause.trim_start_matches(&format!("{}: ", file.display())),
            ));
        };
        if opened
            .runs()
            .any(|it| it.test.main_class != first.test.main_class)
        {
            return Err(Error::damaged(
                file,
                "several of its classes have a `main`, and no manifest names one",
            ));
        }
        Ok(opened)
    }

    /// The ways to run it. Only a jtreg test can have more than one.
    pub(crate) fn runs(&self) -> impl Iterator<Item = &Runnable> {
        self.corpus.entries.iter().flat_map(|entry| &entry.program)
    }

    pub(crate) fn first(&self) -> &Runnable {
        self.runs().next().expect("a broken one does not open")
    }
}
