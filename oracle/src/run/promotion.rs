//! Keeps a finding as a regression: its classes and its options, in a folder of their own in a corpus.

use std::collections::BTreeMap;
use std::fs;
use std::path::{self, Path, PathBuf};

use super::corpus::{FileKind, finding_files};
use crate::backend::Settings;
use crate::model::Error;
use crate::process::{Jdk, files};
use crate::report::layout::{JAVA, JTREG};
use crate::report::{KnownFindings, ProgramOptions, Summary};
use crate::run::Corpus;

/// What the Java forms of a finding are kept under. As `.java` they would be programs of the corpus too.
const SOURCE_EXTENSION: &str = "java.txt";

/// Where findings are kept.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Promotion {
    /// What a promoted program is judged under.
    pub settings: Settings,
    /// The corpus, which gets a folder for each finding.
    pub corpus: PathBuf,
    /// The known file and a note, for a finding that lands before its fix.
    pub known: Option<(PathBuf, String)>,
}

/// A finding that is now in the corpus.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Promoted {
    /// Its folder.
    pub folder: PathBuf,
    /// Whether it was not there yet.
    pub is_new: bool,
    /// What `path-gate` says of it in this build, without the known file.
    pub summary: Summary,
    /// How many entries the known file has gained.
    pub known_entries: usize,
}

impl Promotion {
    /// One that leaves the known file alone.
    pub fn new(settings: Settings, corpus: PathBuf) -> Self {
        Self {
            settings,
            corpus,
            known: None,
        }
    }

    /// Copies the folder that `replay`, `fuzz-jit` or `min` wrote. It never replaces another finding.
    pub fn run(
        &self,
        finding: &Path,
        jdk: impl FnOnce() -> Result<Jdk, Error>,
    ) -> Result<Promoted, Error> {
        let (program, contents) = contents(finding)?;
        // A damaged known file, or a finding that cannot be judged, leaves nothing behind.
        if let Some((file, _)) = &self.known {
            self.read_known(file)?;
        }
        let summary = self.judge(finding, &program, jdk)?;
        let (folder, is_new) = self.move_in(&program, &contents)?;
        let name =
            Path::new(folder.file_name().unwrap_or_default()).join(program.with_extension(""));
        let known_entries = self.allow(&name.to_string_lossy(), &summary)?;
        Ok(Promoted {
            folder,
            is_new,
            summary,
            known_entries,
        })
    }

    fn read_known(&self, file: &Path) -> Result<KnownFindings, Error> {
        if file.exists() {
            KnownFindings::read(file, &self.settings)
        } else {
            Ok(KnownFindings::default())
        }
    }

    fn judge(
        &self,
        finding: &Path,
        program: &Path,
        jdk: impl FnOnce() -> Result<Jdk, Error>,
    ) -> Result<Summary, Error> {
        let corpus = Corpus::discover_with(&finding.join(program), &self.settings, jdk)?;
        let summary = corpus.path_gate(&self.settings, &KnownFindings::default(), |_| ())?;
        self.settings.stop().check()?;
        match summary.failures.iter().chain(&summary.notes).next() {
            Some(remark) if summary.judged == 0 => Err(Error::damaged(
                finding,
                format!("it cannot be judged: {remark}"),
            )),
            _ => Ok(summary),
        }
    }

    /// Gives the finding's folder in the corpus, and whether it is new.
    fn move_in(
        &self,
        program: &Path,
        contents: &BTreeMap<PathBuf, Vec<u8>>,
    ) -> Result<(PathBuf, bool), Error> {
        let corpus = path::absolute(&self.corpus).map_err(Error::at(&self.corpus))?;
        // Another promotion could choose the same name.
        let _lock = files::lock(&corpus)?;
        let is_copy = |folder: &Path| {
            contents
                .iter()
                .all(|(file, bytes)| fs::read(folder.join(file)).is_ok_and(|it| it == *bytes))
        };
        let name = program.file_stem().unwrap_or_default().to_string_lossy();
        let folder = files::free_folder(&corpus, &name, is_copy);
        if folder.exists() {
            return Ok((folder, false));
        }
        files::write_folder(&folder, |draft| {
            contents
                .iter()
                .try_for_each(|(file, bytes)| files::write_whole(&draft.join(file), bytes))
        })?;
        Ok((folder, true))
    }

    /// Adds the program's failures to the known file, if there is a note, and says how many are new.
    fn allow(&self, program: &str, summary: &Summary) -> Result<usize, Error> {
        let Some((file, note)) = self.known.as_ref().filter(|_| !summary.failures.is_empty())
        else {
            return Ok(0);
        };
        let _lock = KnownFindings::lock(file)?;
        let mut known = self.read_known(file)?;
        let failures = summary.failures.iter();
        let added = failures
            .filter(|failure| known.allow(program, failure, note))
            .count();
        if added > 0 {
            files::write(file, &known)?;
        }
        Ok(added)
    }
}

/// The program's file and all files to copy, by their paths within the finding.
pub(super) fn contents(finding: &Path) -> Result<(PathBuf, BTreeMap<PathBuf, Vec<u8>>), Error> {
    let refusal = |cause| {
        Error::damaged(
            finding,
            format!("{cause}; expected a folder that `replay`, `fuzz-jit` or `min` wrote"),
        )
    };
    if !finding.metadata().map_err(Error::at(finding))?.is_dir() {
        return Err(refusal("not a folder"));
    }
    let mut files = finding_files(finding)?;
    let programs: Vec<_> = files
        .iter()
        .filter(|file| files::beside(file, "json").is_some())
        .cloned()
        .collect();
    let [program] = &programs[..] else {
        return Err(refusal(if programs.is_empty() {
            "no program with its options"
        } else {
            "more than one finding"
        }));
    };
    let options = files::beside(program, "json").expect("it was just seen");
    files::read::<ProgramOptions>(&options)?;
    files.retain(|file| FileKind::of(file) == FileKind::of(program));
    let within = |file: &Path| file.strip_prefix(finding).unwrap_or(file).to_owned();
    let read = |file: &PathBuf| Ok((within(file), fs::read(file).map_err(Error::at(file))?));
    let mut contents = files
        .iter()
        .chain([&options])
        .map(read)
        .collect::<Result<BTreeMap<_, _>, Error>>()?;
    let forms = [JAVA, JTREG]
        .into_iter()
        .flat_map(|form| fs::read_dir(finding.join(form)))
        .flatten()
        .flatten();
    for source in forms
        .map(|entry| entry.path())
        .filter(|it| FileKind::of(it) == Some(FileKind::Java))
    {
        let (name, bytes) = read(&source)?;
        contents.insert(name.with_extension(SOURCE_EXTENSION), bytes);
    }
    Ok((within(program), contents))
}
