//! Programs on disk: finding them, compiling them, and judging them against our reference or HotSpot's.

mod discover;
mod javac;
mod known;
mod ledger;
mod options;
mod single;

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jitfuzz_classfile::ClassFile;
use tempfile::TempDir;

use crate::examination::{Examination, Fault};
use crate::parallel::in_order;
use crate::{
    Error, HotSpot, Jdk, Judge, Kind, Lineup, Mode, ProgramReport, Settings, Summary, TestProgram,
};
use crate::{Executor, Verdict};
pub use known::KnownFindings;
pub use ledger::Ledger;
use options::ExtraRuns;
pub(crate) use options::ProgramOptions;
pub(crate) use single::{ProgramFile, finding_files, is_helper_class, source_root};

/// The programs under a folder.
#[derive(Debug)]
pub struct Corpus {
    entries: Vec<Entry>,
    /// Every class that was found or compiled.
    pub(crate) classes: Vec<FoundClass>,
    passed_over: BTreeMap<&'static str, Vec<String>>,
    /// Holds what javac wrote.
    scratch: TempDir,
}

#[derive(Debug)]
pub(crate) struct FoundClass {
    pub(crate) class: Arc<ClassFile>,
    /// Whether it was compiled just now, from a source in the corpus.
    pub(crate) from_javac: bool,
}

#[derive(Debug)]
struct Entry {
    /// The file's path within the corpus, without its extension.
    name: String,
    /// The error names the file and the cause.
    program: Result<Runnable, String>,
}

#[derive(Debug)]
struct Runnable {
    file: PathBuf,
    test: TestProgram,
    extra: Option<ExtraRuns>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FileKind {
    Java,
    Class,
    Jar,
}

impl FileKind {
    pub(crate) fn of(file: &Path) -> Option<Self> {
        let kinds = [
            ("java", Self::Java),
            ("class", Self::Class),
            ("jar", Self::Jar),
        ];
        let extension = file.extension()?;
        kinds
            .into_iter()
            .find(|(name, _)| extension.eq_ignore_ascii_case(name))
            .map(|(_, kind)| kind)
    }
}

/// The folder above a package's folders, if `folder` is laid out by package.
fn package_root<'a>(folder: &'a Path, package: &str) -> Option<&'a Path> {
    folder
        .ancestors()
        .nth(Path::new(package).components().count())
        .filter(|_| folder.ends_with(package))
}

impl Corpus {
    /// How many programs it has, broken ones included. It is never 0.
    pub fn program_count(&self) -> usize {
        self.entries.len()
    }

    /// Compares the modes with the plan's reference. A finding that `known` lists does not fail.
    pub fn path_gate(
        &self,
        settings: &Settings,
        known: &KnownFindings,
        progress: impl FnMut(&ProgramReport),
    ) -> Result<Summary, Error> {
        let review = |entry: &Entry, _: &Examination, report: &mut ProgramReport| {
            known.review(
                report,
                entry.program.as_ref().ok().map(|it| &*it.test.main_class),
            );
        };
        self.judge(settings, &settings.lineup(), None, review, progress)
    }

    /// Compares the modes with a JDK's `java -Xint`. A difference that the ledger accepts does not fail.
    pub fn gate(
        &self,
        settings: &Settings,
        jdk: &Jdk,
        ledger: &mut Ledger,
        progress: impl FnMut(&ProgramReport),
    ) -> Result<Summary, Error> {
        let version = jdk.version()?;
        let reference = Mode::new(HotSpot::INTERPRETER);
        let lineup = match &settings.vm {
            Some(vm) => Lineup {
                reference,
                ..vm.lineup(None)
            },
            None => settings.plan.foreign_lineup(reference),
        };
        let review = |_: &Entry, examination: &Examination, report: &mut ProgramReport| {
            ledger.review(&version, &examination.faults, report);
        };
        self.judge(settings, &lineup, Some(jdk), review, progress)
    }

    /// Runs the modes of a lineup, and hands over what each instruction's evidence says.
    pub(crate) fn trace(
        &self,
        settings: &Settings,
        mut coverage: impl FnMut(&BTreeMap<String, u8>),
        progress: impl FnMut(&ProgramReport),
    ) -> Result<Summary, Error> {
        let review = |_: &Entry, examination: &Examination, _: &mut ProgramReport| {
            coverage(&examination.coverage)
        };
        self.judge(settings, &settings.plan.lineup(), None, review, progress)
    }

    /// The files that cannot be used, without running anything.
    pub(crate) fn survey(&self, mut progress: impl FnMut(&ProgramReport)) -> Summary {
        let mut summary = Summary {
            passed_over: self.passed_over.clone(),
            ..Summary::default()
        };
        for entry in &self.entries {
            let examination = entry
                .program
                .as_ref()
                .err()
                .map(|cause| bad_input(cause.clone()))
                .unwrap_or_default();
            let report = examination.report(&entry.name, false);
            progress(&report);
            summary.add(report);
        }
        summary
    }

    fn judge(
        &self,
        settings: &Settings,
        lineup: &Lineup,
        foreign: Option<&Jdk>,
        mut review: impl FnMut(&Entry, &Examination, &mut ProgramReport),
        mut progress: impl FnMut(&ProgramReport),
    ) -> Result<Summary, Error> {
        let start = || Ok((settings.subject(), foreign.map(HotSpot::new).transpose()?));
        let work = |(worker, hotspot): &mut (Box<dyn Executor>, Option<HotSpot>), index: usize| {
            let mut judge = Judge::new(worker).within(settings.limits);
            if let Some(hotspot) = hotspot {
                judge = judge.against(hotspot);
            }
            let examination = match &self.entries[index].program {
                Ok(program) => program.examine(judge, lineup.clone(), settings)?,
                Err(cause) => bad_input(cause.clone()),
            };
            settings
                .stop()
                .check()
                .map(|()| (&self.entries[index], examination))
        };
        let mut summary = Summary {
            passed_over: self.passed_over.clone(),
            ..Summary::of(settings)
        };
        let outcome = in_order(
            settings.jobs,
            0..self.entries.len(),
            start,
            work,
            |(entry, examination)| {
                let extra = entry
                    .program
                    .as_ref()
                    .ok()
                    .and_then(|program| program.extra.as_ref());
                let fail_on_rejection =
                    settings.fail_on_rejection || extra.is_some_and(|it| it.was_rejected);
                let mut report = examination.report(&entry.name, fail_on_rejection);
                review(entry, &examination, &mut report);
                progress(&report);
                summary.add(report);
                Ok(ControlFlow::Continue(()))
            },
        );
        summary.ended(settings, outcome)
    }
}

impl Runnable {
    fn examine(
        &self,
        mut judge: Judge<'_>,
        mut lineup: Lineup,
        settings: &Settings,
    ) -> Result<Examination, Error> {
        if let Some(Err(cause)) = self
            .extra
            .as_ref()
            .map(|extra| extra.add_to(&mut lineup, settings))
        {
            return Ok(bad_input(
                Error::damaged(&self.file.with_extension("json"), cause).to_string(),
            ));
        }
        let verdict = judge.judge(&self.test, &lineup)?;
        Ok(match refusal(&verdict) {
            Some(cause) => bad_input(format!("{}: {cause}", self.file.display())),
            None => Examination::of(verdict, &lineup),
        })
    }
}

/// Why the reference could not load one of the program's classes. All modes would agree on that, and prove nothing.
fn refusal(verdict: &Verdict) -> Option<String> {
    const ERRORS: [&str; 5] = [
        "VerifyError",
        "ClassFormatError",
        "UnsupportedClassVersionError",
        "ClassCircularityError",
        "NoClassDefFoundError",
    ];
    let thrown = match verdict {
        Verdict::Unfinished(run) if matches!(run.ending, crate::Ending::Refused(_)) => {
            return Some(run.ending.to_string());
        }
        Verdict::Judged { reference, .. } => reference.observation.uncaught()?,
        _ => return None,
    };
    // A class whose initializer threw was loaded well enough.
    let message = thrown
        .message
        .filter(|message| !message.starts_with("Could not initialize class"))?;
    ERRORS
        .contains(&thrown.class.strip_prefix("java.lang.")?)
        .then(|| format!("{}: {message}", thrown.class))
}

pub(crate) fn bad_input(cause: String) -> Examination {
    Fault::new(Kind::BadInput, &Mode::new(""), "bad-input", vec![cause]).into()
}
