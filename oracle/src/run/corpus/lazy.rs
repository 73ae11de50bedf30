//! A corpus whose files are compiled one at a time, when they are wanted. A hunt of minutes uses few of a suite's thousands.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::discover::{Contents, class_file, jar};
use super::ir_framework::IrTest;
use super::javac::Javac;
use super::source::Source;
use super::walk::Walk;
use super::{Corpus, FileKind, Unusable, compiled, jtreg};
use crate::backend::{Plan, Settings};
use crate::model::{Error, Testcase};
use crate::process::{Jdk, scratch_folder};

pub(crate) struct LazyCorpus {
    /// By their paths within the folder.
    files: BTreeMap<String, (PathBuf, FileKind)>,
    is_folder: bool,
    settings: Settings,
    /// It is there if any file is source.
    javac: Option<Javac>,
    /// Holds what javac read and wrote.
    scratch: TempDir,
}

impl LazyCorpus {
    /// Lists a folder, or takes a single file. `jdk` is asked for only if there is Java source.
    pub(crate) fn open(
        path: &Path,
        settings: Settings,
        jdk: impl FnOnce() -> Result<Jdk, Error>,
    ) -> Result<Self, Error> {
        let walk = Walk::of(path)?;
        if let Some((_, cause)) = walk.unreadable.first() {
            return Err(Error::Unavailable(cause.clone()));
        }
        let scratch = scratch_folder()?;
        let mut javac = None;
        if walk
            .programs
            .iter()
            .any(|(_, kind)| *kind == FileKind::Java)
        {
            javac = Some(Javac::start(jdk()?, &settings, scratch.path())?);
        }
        let named = |it: &(PathBuf, FileKind)| (walk.name_of(&it.0), it.clone());
        Ok(Self {
            files: walk.programs.iter().map(named).collect(),
            is_folder: walk.is_folder,
            settings,
            javac,
            scratch,
        })
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &String> {
        self.files.keys()
    }

    fn source(&self, name: &str) -> Option<Source> {
        match self.files.get(name)? {
            (file, FileKind::Java) => Source::read(file).ok(),
            _ => None,
        }
    }

    /// How many parts a file has, each of which is compiled by itself. Only a test of the IR framework has several.
    pub(crate) fn parts(&self, name: &str) -> usize {
        let source = self.source(name);
        let test = source.as_ref().and_then(IrTest::of);
        test.map_or(1, |it| it.parts())
    }

    /// The flags in the tags of a jtreg test. It is not compiled for that.
    pub(crate) fn flags_of(&self, name: &str) -> Vec<String> {
        let source = self.source(name);
        let tests = source.iter().flat_map(jtreg::tests).flatten();
        tests
            .flat_map(|test| test.runs)
            .flat_map(|run| run.flags)
            .collect()
    }

    /// The programs of a part of a file, or for each why it cannot run. A helper has none.
    pub(crate) fn programs(
        &mut self,
        name: &str,
        part: usize,
        plan: &Plan,
    ) -> Result<Vec<Result<Testcase, String>>, Error> {
        let Some((file, kind)) = self.files.get(name) else {
            return Ok(vec![Err("there is no such test".into())]);
        };
        let mut corpus = Corpus::empty()?;
        let contents = match kind {
            FileKind::Java => {
                let source = self.source(name);
                let javac = self.javac.as_mut().expect("there is source");
                if let Some(source) = &source
                    && let Some(test) = IrTest::of(source)
                {
                    let folder = self.scratch.path().join("rewritten");
                    Ok(compiled::of_part(source, &test, part, &folder, javac)?)
                } else {
                    let mut compiled = compiled::contents(&[file], self.is_folder, javac)?;
                    Ok(compiled.remove(&**file).expect("every source has a result"))
                }
            }
            FileKind::Class => class_file(file, &corpus.scratch.path().join("copies")),
            FileKind::Jar => jar(file),
        };
        let contents = contents.unwrap_or_else(Contents::unusable);
        corpus.add(file, name, contents, &self.settings)?;
        let programs = corpus.entries.iter().map(|entry| match &entry.program {
            Ok(program) => program.testcase(plan).map_err(|it| it.to_string()),
            Err(Unusable::Broken(cause) | Unusable::Skipped(cause)) => Err(cause.clone()),
        });
        Ok(programs.collect())
    }
}
