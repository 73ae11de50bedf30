//! One file as the subject of `replay`, `min` or `promote`: judged as `path-gate` would, and read into memory.

use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::discover::{has_main, read_class};
use super::javac::Source;
use super::{Corpus, FileKind, Runnable};
use crate::backend::{Draw, Subject};
use crate::compare::{Assessment, Examiner};
use crate::model::{Classes, Error, Testcase};
use crate::process::Jdk;
use crate::report::layout::{JAVA, ORIGINAL};

/// A `.class`, `.jar` or `.java` file that holds one program.
pub(crate) struct ProgramFile {
    pub(crate) kind: FileKind,
    /// It has one entry, which is runnable.
    corpus: Corpus,
}

/// Whether it is a class that is only there for a program beside it.
pub(crate) fn is_helper_class(file: &Path) -> bool {
    FileKind::of(file) == Some(FileKind::Class)
        && read_class(file).is_ok_and(|class| !has_main(&class))
}

/// The classes, jars and sources in a finding's folder, without its other forms: as it was found, and as Java.
pub(crate) fn finding_files(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let is_reduced = |entry: &DirEntry| {
        entry.depth() != 1 || ![ORIGINAL, JAVA].iter().any(|it| entry.file_name() == *it)
    };
    let entries: Result<Vec<_>, _> = WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_reduced)
        .collect();
    let files = entries
        .map_err(|error| Error::Unavailable(error.to_string()))?
        .into_iter()
        .map(DirEntry::into_path);
    Ok(files.filter(|file| FileKind::of(file).is_some()).collect())
}

/// The folder in which a source's siblings are looked up.
pub(crate) fn source_root(file: &Path) -> Result<PathBuf, Error> {
    Ok(Source::read(file)?.root().into())
}

impl ProgramFile {
    pub(crate) fn open(
        file: &Path,
        jdk: impl FnOnce() -> Result<Jdk, Error>,
    ) -> Result<Self, Error> {
        let is_file = file.metadata().map_err(Error::at(file))?.is_file();
        let kind = FileKind::of(file).filter(|_| is_file);
        let kind = kind.ok_or_else(|| Error::damaged(file, "not a .class, .jar or .java file"))?;
        if is_helper_class(file) {
            return Err(Error::damaged(
                file,
                "it has no `public static void main(String[])`",
            ));
        }
        let corpus = Corpus::discover(file, jdk)?;
        let cause = match &corpus.entries[..] {
            [only] => only.program.as_ref().err().cloned(),
            _ => Some("several of its classes have a `main`, and no manifest names one".into()),
        };
        match cause {
            Some(cause) => Err(Error::damaged(
                file,
                cause.trim_start_matches(&format!("{}: ", file.display())),
            )),
            None => Ok(Self { kind, corpus }),
        }
    }

    fn runnable(&self) -> &Runnable {
        self.corpus.entries[0]
            .program
            .as_ref()
            .expect("a broken one does not open")
    }

    /// Runs the chosen modes, and what the options beside the file ask for.
    pub(crate) fn examine(
        &self,
        examiner: &mut Examiner<'_>,
        subject: &Subject,
    ) -> Result<Assessment, Error> {
        self.runnable()
            .examine(examiner, subject.lineup(Draw::Nothing), subject)
    }

    /// The folder or the jar that its classes are in.
    pub(crate) fn class_path(&self) -> &Path {
        let Classes::Path(path) = &self.runnable().test.classes else {
            unreachable!("a corpus is on disk")
        };
        path
    }

    /// Its classes.
    pub(crate) fn testcase(&self) -> Result<Testcase, Error> {
        let Runnable { file, test, .. } = self.runnable();
        Testcase::read(self.class_path(), &test.main_class)
            .map_err(|cause| Error::damaged(file, cause))
    }
}
