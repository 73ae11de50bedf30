//! Keeps a finding as a regression: its classes and its options, in a folder of their own in a corpus.

use std::collections::BTreeMap;
use std::fs;
use std::path::{self, Path, PathBuf};

use super::corpus::{FileKind, finding_files};
use crate::backend::Settings;
use crate::model::Error;
use crate::process::{Jdk, files};
use crate::report::{KnownFindings, ProgramOptions, Summary};
use crate::run::Corpus;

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
        let (program, files) = contents(finding)?;
        let read_known = |file: &Path| {
            if file.exists() {
                KnownFindings::read(file, &self.settings)
            } else {
                Ok(KnownFindings::default())
            }
        };
        let known = self
            .known
            .as_ref()
            .map(|(file, note)| read_known(file).map(|known| (known, file, note)))
            .transpose()?;

        // It is judged before it is moved in, so that a broken one leaves nothing behind.
        let corpus = path::absolute(&self.corpus).map_err(Error::at(&self.corpus))?;
        let name = program.file_stem().unwrap_or_default().to_string_lossy();
        let is_copy = |folder: &Path| {
            files
                .iter()
                .all(|(file, bytes)| fs::read(folder.join(file)).is_ok_and(|it| it == *bytes))
        };
        let folder = files::free_folder(&corpus, &name, is_copy);
        let is_new = !folder.exists();
        let mut summary = Summary::default();
        let judge = |folder: &Path| {
            let corpus = Corpus::discover(&folder.join(&program), jdk)?;
            summary = corpus.path_gate(&self.settings, &KnownFindings::default(), |_| ())?;
            self.settings.stop().check()?;
            match summary
                .failures
                .iter()
                .chain(&summary.notes)
                .next()
                .filter(|_| summary.judged == 0)
            {
                Some(remark) => Err(Error::damaged(
                    finding,
                    format!("it cannot be judged: {remark}"),
                )),
                None => Ok(()),
            }
        };
        if is_new {
            files::write_folder(&folder, |draft| {
                files
                    .iter()
                    .try_for_each(|(file, bytes)| files::write_whole(&draft.join(file), bytes))?;
                judge(draft)
            })?;
        } else {
            judge(&folder)?;
        }

        let mut known_entries = 0;
        if let Some((mut known, file, note)) = known {
            let entry =
                Path::new(folder.file_name().unwrap_or_default()).join(program.with_extension(""));
            let failures = summary.failures.iter();
            known_entries = failures
                .filter(|failure| known.allow(&entry.to_string_lossy(), failure, note))
                .count();
            if known_entries > 0 {
                files::write(file, &known)?;
            }
        }
        Ok(Promoted {
            folder,
            is_new,
            summary,
            known_entries,
        })
    }
}

/// The program's file and all files to copy, by their paths within the finding.
fn contents(finding: &Path) -> Result<(PathBuf, BTreeMap<PathBuf, Vec<u8>>), Error> {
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
        .filter(|file| file.with_extension("json").is_file())
        .cloned()
        .collect();
    let [program] = &programs[..] else {
        return Err(refusal(if programs.is_empty() {
            "no program with its options"
        } else {
            "more than one finding"
        }));
    };
    let options = program.with_extension("json");
    files::read::<ProgramOptions>(&options)?;
    files.retain(|file| FileKind::of(file) == FileKind::of(program));
    let within = |file: &Path| file.strip_prefix(finding).unwrap_or(file).to_owned();
    let read = |file: &PathBuf| Ok((within(file), fs::read(file).map_err(Error::at(file))?));
    Ok((
        within(program),
        files
            .iter()
            .chain([&options])
            .map(read)
            .collect::<Result<_, Error>>()?,
    ))
}
