//! Whether a failure is a bug of the known file. A repeated report costs a minute, and a hidden one costs the bug.
//!
//! So an entry hides a failure only on positive evidence. The failure must have its signature, must need what it needs,
//! and the entry's example must still fail on this VM.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::backend::{Plan, Settings};
use crate::model::{ENABLE_PREVIEW, Ending, Error, Kind, PANIC_AT};
use crate::process::{Jdk, files, lock, scratch_folder};
use crate::reduce::{Reducer, Reproducer};
use crate::report::layout::{JAVA, JTREG, REPORT};
use crate::report::{Bug, Example, JdkRange, KnownFindings, ProgramOptions, UNBLAMED};
use crate::run::corpus::ProgramFile;
use crate::run::promotion::contents;

/// Adds the findings in some folders to a known file, all or none. It gives the signature of each, and whether its entry
/// is new.
pub fn add_known(
    file: &Path,
    findings: &[PathBuf],
    note: &str,
    jdks: Option<&JdkRange>,
) -> Result<Vec<(String, bool)>, Error> {
    let entries = findings.iter().map(|it| entry_of(it, note, jdks));
    let bugs = entries.collect::<Result<Vec<_>, Error>>()?;
    let signatures: Vec<_> = bugs.iter().map(|bug| bug.signature.clone()).collect();
    let added = KnownFindings::add_bugs(file, bugs)?;
    Ok(signatures.into_iter().zip(added).collect())
}

/// Reads a known file, or takes each finding in a folder for a known bug.
pub fn read_known(path: &Path, settings: &Settings) -> Result<KnownFindings, Error> {
    if !path.is_dir() {
        return KnownFindings::read(path, settings);
    }
    let mut bugs = Vec::new();
    for entry in fs::read_dir(path).map_err(Error::at(path))? {
        let folder = entry.map_err(Error::at(path))?.path();
        if folder.join(REPORT).is_file() {
            bugs.push(entry_of(&folder, &folder.to_string_lossy(), None)?);
        }
    }
    match bugs.is_empty() {
        true => Err(Error::damaged(path, "no folder in it is a finding")),
        false => Ok(KnownFindings::of(bugs)),
    }
}

/// The entry of the finding in a folder.
pub(in crate::run) fn entry_of(
    finding: &Path,
    note: &str,
    jdks: Option<&JdkRange>,
) -> Result<Bug, Error> {
    let (program, mut contents) = contents(finding)?;
    let options = files::beside(&finding.join(&program), "json").expect("a finding has them");
    let ProgramOptions {
        signature,
        needs,
        cpu,
        ..
    } = files::read(&options)?;
    let advice = "it has no blame, and so no signature; replay it, and add the new finding";
    let signature = signature.filter(|it| it != UNBLAMED);
    contents.retain(|path, _| {
        !(path.extension().is_some_and(|it| it == "txt")
            && [JAVA, JTREG].iter().any(|it| path.starts_with(it)))
    });
    let text = |path: &Path| path.to_string_lossy().into_owned();
    let files = contents
        .iter()
        .map(|(path, bytes)| (text(path), STANDARD.encode(bytes)));
    Ok(Bug {
        signature: signature.ok_or_else(|| Error::damaged(finding, advice))?,
        note: note.into(),
        jdks: jdks.cloned(),
        cpu,
        needs,
        example: Some(Example {
            program: text(&program),
            files: files.collect(),
        }),
    })
}

/// The entries that hold for one VM. All jobs share it.
#[derive(Default)]
pub(in crate::run) struct KnownBugs {
    /// By their signatures, without the place of a panic.
    by_stem: Mutex<BTreeMap<String, Vec<Arc<Entry>>>>,
    /// How many have no example.
    bare: usize,
    /// A line for each whose example was wanted, and did not fail.
    lapsed: Mutex<Vec<String>>,
    /// It compiles an example that is source.
    javac: Option<Jdk>,
}

struct Entry {
    bug: Bug,
    /// `None` inside, if its example no longer fails.
    trial: OnceLock<Option<Trial>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::run) enum Standing {
    Passes,
    Fails,
    /// It fails, and does not on the JDK of `--against`.
    Regresses,
}

/// How an example fails now.
#[derive(Clone)]
struct Trial {
    needs: BTreeSet<String>,
    /// The file and the line of its panic.
    place: Option<String>,
    /// Whether the JDK of `--against` has been seen not to fail so.
    is_regression: bool,
}

/// Parts a signature, or the cause of a crash, from the place of its panic. Any edit of the VM may move that place, so it is
/// compared with where an entry's example panics now.
fn split_place(text: &str) -> (&str, Option<&str>) {
    match text.split_once(PANIC_AT) {
        Some((start, place)) => (start, Some(place)),
        None => (text, None),
    }
}

impl KnownBugs {
    pub(super) fn of(known: &KnownFindings, plan: &Plan, javac: Option<&Jdk>) -> Self {
        let mut bugs = Self {
            javac: javac.cloned(),
            ..Self::default()
        };
        for bug in known.bugs_of(plan.backend.traits().jdk_version) {
            match bug.example {
                Some(_) => bugs.add(bug.clone(), false),
                None => bugs.bare += 1,
            }
        }
        bugs
    }

    /// `has_failed` says that its example has just been seen to fail on this VM.
    pub(in crate::run) fn add(&self, bug: Bug, has_failed: bool) {
        let trial = match has_failed {
            true => {
                let place = split_place(&bug.signature).1.map(String::from);
                bug.needs
                    .clone()
                    .map(|needs| Trial {
                        needs,
                        place,
                        is_regression: false,
                    })
                    .into()
            }
            false => OnceLock::new(),
        };
        let mut all = lock(&self.by_stem);
        let entries = all.entry(split_place(&bug.signature).0.into()).or_default();
        entries.push(Arc::new(Entry { bug, trial }));
    }

    /// Takes out the entries with this note.
    pub(in crate::run) fn remove(&self, note: &str) {
        for entries in lock(&self.by_stem).values_mut() {
            entries.retain(|it| it.bug.note != note);
        }
    }

    pub(in crate::run) fn is_empty(&self) -> bool {
        lock(&self.by_stem).is_empty()
    }

    /// A blame tries first what these name.
    pub(super) fn signatures(&self) -> Vec<String> {
        lock(&self.by_stem).keys().cloned().collect()
    }

    fn entries(&self, signature: &str) -> Vec<Arc<Entry>> {
        lock(&self.by_stem)
            .get(split_place(signature).0)
            .cloned()
            .unwrap_or_default()
    }

    /// Which entries hide nothing, and why.
    pub(in crate::run) fn warning(&self) -> Option<String> {
        let mut lines = lock(&self.lapsed).clone();
        if self.bare > 0 {
            lines.push(format!(
                "{} of the known bugs have only a signature, and hide nothing; add their findings again with `jitfuzz known`",
                self.bare
            ));
        }
        (!lines.is_empty()).then(|| lines.join("\n"))
    }

    /// The note of the known bug that a blamed failure is.
    pub(in crate::run) fn note_of(
        &self,
        it: &Reproducer,
        reducer: &mut Reducer<'_>,
        settings: &Settings,
    ) -> Result<Option<String>, Error> {
        let signature = it.signature();
        let (entries, place) = (self.entries(&signature), split_place(&signature).1);
        for entry in entries.iter().filter(|_| it.unblamed.is_none()) {
            if let Some(needs) = &entry.bug.needs
                && !reducer.shares_needs(it, needs)?
            {
                continue;
            }
            if let Some(trial) = self.trial(entry, reducer, settings)?
                && (place.is_none() || place == trial.place.as_deref())
                && (entry.bug.needs.is_some() || reducer.shares_needs(it, &trial.needs)?)
            {
                return Ok(Some(entry.bug.note.clone()));
            }
        }
        Ok(None)
    }

    /// What the example of an entry with this signature and note does on this VM, if there is such an entry.
    pub(in crate::run) fn standing(
        &self,
        (signature, note): (&str, &str),
        reducer: &mut Reducer<'_>,
        settings: &Settings,
    ) -> Result<Option<Standing>, Error> {
        match self
            .entries(signature)
            .iter()
            .rfind(|it| it.bug.note == note)
        {
            Some(entry) => Ok(Some(match self.trial(entry, reducer, settings)? {
                None => Standing::Passes,
                Some(trial) if trial.is_regression => Standing::Regresses,
                Some(_) => Standing::Fails,
            })),
            None => Ok(None),
        }
    }

    /// It runs only once.
    fn trial<'e>(
        &self,
        Entry { bug, trial }: &'e Entry,
        reducer: &mut Reducer<'_>,
        settings: &Settings,
    ) -> Result<Option<&'e Trial>, Error> {
        if trial.get().is_none() {
            let outcome = self.try_example(bug, reducer, settings);
            reducer.examiner.stop.check()?;
            if trial.set(outcome.as_ref().ok().cloned().flatten()).is_ok() {
                let why = match outcome {
                    Ok(Some(_)) => None,
                    Ok(None) => Some("passes here".into()),
                    Err(error) => Some(format!("cannot be run: {error}")),
                };
                let Bug {
                    signature, note, ..
                } = bug;
                let line = why.map(|why| {
                    format!(
                        "the known bug {signature} ({note}) hides nothing, since its example {why}"
                    )
                });
                lock(&self.lapsed).extend(line);
            }
        }
        Ok(trial.get().and_then(Option::as_ref))
    }

    fn try_example(
        &self,
        bug: &Bug,
        reducer: &mut Reducer<'_>,
        settings: &Settings,
    ) -> Result<Option<Trial>, Error> {
        let folder = scratch_folder()?;
        let program = unpack(
            bug.example.as_ref().expect("an entry has one"),
            folder.path(),
        )?;
        let mut settings = settings.clone();
        let against = settings.against.take();
        if let Some(options) = files::beside(&program, "json") {
            let common = files::read::<ProgramOptions>(&options)?.common_flags;
            let is_for_javac = |it: &String| {
                it == ENABLE_PREVIEW
                    || it.starts_with("--add-modules=")
                    || it.starts_with("--add-exports=")
            };
            settings
                .javac_flags
                .extend(common.into_iter().filter(is_for_javac));
        }
        let no_javac = || Error::Unavailable("there is no javac".into());
        let opened = ProgramFile::open(&program, &settings, || {
            self.javac.clone().ok_or_else(no_javac)
        })?;
        // Only what its options ask for.
        let mut plan = reducer.plan.clone();
        plan.choices.modes.clear();
        plan.choices.file_modes.clear();
        let example = opened.first();
        let assessment =
            example.examine_as_stored(reducer.examiner.reborrow(), &settings, &plan)?;
        let mut failures = assessment.failures.into_iter();
        let Some(failure) = failures
            .find(|it| matches!(it.kind, Kind::Split | Kind::IrVerifyReject) || it.is_wrong_once())
        else {
            return Ok(None);
        };
        let place = match failure.actual.as_ref().map(|it| &it.ending) {
            Some(Ending::Crash(cause)) => split_place(cause).1.map(String::from),
            _ => None,
        };
        let mut it = Reproducer::new(example.testcase(&plan)?, failure);
        let is_regression = match against {
            Some(against) => {
                !against.has(&it.testcase.program(), &it.failure, &mut reducer.examiner)?
            }
            None => false,
        };
        if bug.needs.is_none() {
            reducer.blame(&mut it)?;
        }
        let needs = bug.needs.clone().unwrap_or_else(|| it.needs());
        Ok(Some(Trial {
            needs,
            place,
            is_regression,
        }))
    }
}

/// Writes an example into a folder, and gives the path of its program.
fn unpack(example: &Example, folder: &Path) -> Result<PathBuf, Error> {
    let inside = |name: &str| {
        let is_inside = Path::new(name)
            .components()
            .all(|it| matches!(it, Component::Normal(_)));
        let path = is_inside.then(|| folder.join(name));
        path.ok_or_else(|| Error::damaged(name.as_ref(), "it leads out of the example's folder"))
    };
    for (name, text) in &example.files {
        let bytes = STANDARD
            .decode(text)
            .map_err(|cause| Error::damaged(name.as_ref(), cause))?;
        files::write_whole(&inside(name)?, &bytes)?;
    }
    inside(&example.program)
}
