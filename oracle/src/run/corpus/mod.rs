//! Programs on disk: finding them, compiling them, and judging them against our reference or HotSpot's.

mod compiled;
mod discover;
mod ir_framework;
mod javac;
mod jtreg;
mod lazy;
mod runnable;
mod single;
mod source;
mod walk;

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

use jitfuzz_classfile::ClassFile;
use tempfile::TempDir;

use super::vms::Vms;
use crate::backend::{HotSpot, Settings};
use crate::compare::{Assessment, Rigor};
use crate::model::{Error, Mode};
use crate::process::{Jdk, in_order, release_of};
use crate::report::{KnownFindings, Ledger, ProgramReport, Summary};
pub(crate) use lazy::LazyCorpus;
pub(crate) use runnable::{Runnable, excuse_legal_differences};
pub(crate) use single::{ProgramFile, finding_files, is_helper_class};
pub(crate) use walk::is_litter;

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
#[cfg_attr(
    not(feature = "embedded"),
    expect(dead_code, reason = "only the matrix reads it")
)]
pub(crate) struct FoundClass {
    pub(crate) class: Arc<ClassFile>,
    /// Whether it was compiled just now, from a source in the corpus.
    pub(crate) from_javac: bool,
}

#[derive(Debug)]
struct Entry {
    /// The file's path within the corpus, without its extension.
    name: String,
    program: Result<Runnable, Unusable>,
}

/// Why a program is not run.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Unusable {
    /// This names the file and the cause.
    Broken(String),
    /// It is a sound test that needs more than a `main`.
    Skipped(String),
}

impl From<Error> for Unusable {
    fn from(error: Error) -> Self {
        Self::Broken(error.to_string())
    }
}

impl Unusable {
    fn assessment(&self) -> Assessment {
        match self {
            Self::Broken(cause) => Assessment::bad_input(cause.clone()),
            Self::Skipped(reason) => Assessment::skipped(reason.clone()),
        }
    }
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
        let review = |entry: &Entry, _: &Assessment, report: &mut ProgramReport| {
            known.review(
                report,
                entry.program.as_ref().ok().map(|it| &*it.test.main_class),
            );
        };
        self.judge(settings, None, review, progress)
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
        let review = |_: &Entry, assessment: &Assessment, report: &mut ProgramReport| {
            ledger.review(&version, &assessment.failures, report);
        };
        self.judge(settings, Some(jdk), review, progress)
    }

    /// Runs the modes of a lineup, and hands over what each instruction's evidence says.
    #[cfg(feature = "embedded")]
    pub(crate) fn trace(
        &self,
        settings: &Settings,
        mut coverage: impl FnMut(&BTreeMap<String, u8>),
        progress: impl FnMut(&ProgramReport),
    ) -> Result<Summary, Error> {
        let review = |_: &Entry, assessment: &Assessment, _: &mut ProgramReport| {
            coverage(&assessment.coverage)
        };
        self.judge(settings, None, review, progress)
    }

    /// The files that cannot be used, without running anything.
    #[cfg(feature = "embedded")]
    pub(crate) fn survey(&self, mut progress: impl FnMut(&ProgramReport)) -> Summary {
        let mut summary = Summary {
            passed_over: self.passed_over.clone(),
            ..Summary::default()
        };
        for entry in &self.entries {
            let assessment = entry
                .program
                .as_ref()
                .err()
                .map(Unusable::assessment)
                .unwrap_or_default();
            let report = ProgramReport::of(&assessment, &entry.name, false);
            progress(&report);
            summary.add(report);
        }
        summary
    }

    /// With a JDK, the reference is its interpreter.
    fn judge(
        &self,
        settings: &Settings,
        foreign: Option<&Jdk>,
        mut review: impl FnMut(&Entry, &Assessment, &mut ProgramReport),
        mut progress: impl FnMut(&ProgramReport),
    ) -> Result<Summary, Error> {
        let mut plan = settings.plan.clone();
        if let Some(jdk) = foreign {
            plan.choices.release = release_of(&jdk.version()?);
        }
        let reference = foreign.map(|_| Mode::new(HotSpot::INTERPRETER));
        let start = || Vms::start(&plan, foreign, settings.stop());
        let work = |vms: &mut Vms, index: usize| {
            let entry = &self.entries[index];
            let mut examiner = vms.examiner(settings.limits);
            if let Some(attempts) = settings.repeat {
                examiner.rigor = Rigor::Repeated(attempts.get());
            }
            let assessment = match &entry.program {
                Ok(program) => {
                    program.examine_against(reference.clone(), &mut examiner, settings, &plan)?
                }
                Err(unusable) => unusable.assessment(),
            };
            Ok((entry, assessment))
        };
        let mut summary = Summary {
            passed_over: self.passed_over.clone(),
            ..Summary::of(&plan)
        };
        let consume = |(entry, assessment): (&Entry, Assessment)| {
            let fail_on_rejection = settings.fail_on_rejection
                || entry.program.as_ref().is_ok_and(Runnable::was_rejected);
            let mut report = ProgramReport::of(&assessment, &entry.name, fail_on_rejection);
            review(entry, &assessment, &mut report);
            progress(&report);
            summary.add(report);
            Ok(ControlFlow::Continue(()))
        };
        let outcome = in_order(settings.jobs, 0..self.entries.len(), start, work, consume);
        Ok(summary
            .ended(settings, outcome)?
            .weighed(&plan, settings.require_confirmed))
    }
}
