//! How the file that is to be reduced fails, and which bugs it has.

use std::fs;
use std::path::Path;

use crate::compare::{Assessment, Examiner, Failure, Rigor};
use crate::model::{Error, Kind};
use crate::process::Jdk;
use crate::reduce::{NOT_CONFINED, Reducer, Reproducer, SourceCompiler};
use crate::report::{ProgramReport, Remark};
use crate::run::corpus::{ProgramFile, Runnable};

use super::Minimizer;

/// How often each mode runs before a file is said not to split.
const SEARCHING_RUNS: u32 = 6;

impl Minimizer {
    /// The first way to run the file that splits. If none does at once, a failure may be rare, so they run again.
    pub(super) fn first_split<'p>(
        &self,
        opened: &'p ProgramFile,
        reducer: &mut Reducer<'_>,
        file: &Path,
    ) -> Result<(&'p Runnable, Assessment), Error> {
        let plan = reducer.plan;
        let mut assessment = Assessment::default();
        for rigor in [Rigor::Thorough, Rigor::Repeated(SEARCHING_RUNS)] {
            for program in opened.runs() {
                let examiner = Examiner {
                    rigor,
                    ..reducer.examiner.reborrow()
                };
                assessment = program.examine_as_stored(examiner, &self.settings, plan)?;
                let mut failures = assessment.failures.iter_mut();
                let mut has_split = failures.as_slice().iter().any(is_split);
                while !has_split && let Some(failure) = failures.next() {
                    reducer.establish(&program.testcase(plan)?, failure)?;
                    has_split = is_split(failure);
                }
                if has_split {
                    return Ok((program, assessment));
                }
            }
        }
        Err(no_split(file, &assessment))
    }
}

fn is_split(failure: &Failure) -> bool {
    matches!(failure.kind, Kind::Split | Kind::IrVerifyReject)
}

/// The file that is reduced, and how it fails.
pub(super) struct Input<'a> {
    pub(super) file: &'a Path,
    pub(super) opened: &'a ProgramFile,
    pub(super) program: &'a Runnable,
    pub(super) assessment: &'a Assessment,
    pub(super) jdk: &'a dyn Fn() -> Result<Jdk, Error>,
}

impl Input<'_> {
    /// At least one, each with its blame. Only a VM that blames by experiment can tell several apart.
    pub(super) fn bugs(
        &self,
        reducer: &mut Reducer<'_>,
        mut javac: Option<&mut SourceCompiler>,
    ) -> Result<Vec<Reproducer>, Error> {
        let mut testcase = self.program.testcase(reducer.plan)?;
        let mut source = None;
        if let Some(setup) = &self.program.javac {
            let text = fs::read(self.file).map_err(Error::at(self.file))?;
            source = Some(String::from_utf8_lossy(&text).into());
            // javac gives only the classes that it compiles.
            testcase.invocation.libraries = setup.class_path.iter().map(Into::into).collect();
        }
        let mut bugs = Vec::new();
        for failure in self.assessment.failures.iter().filter(|it| is_split(it)) {
            let mut it = Reproducer {
                source: source.clone(),
                ..Reproducer::new(testcase.clone(), failure.clone())
            };
            if bugs.is_empty() {
                if !reducer.fails_confined(&mut it, javac.as_deref_mut())? {
                    continue;
                }
                (testcase, source) = (it.testcase.clone(), it.source.clone());
            }
            let earlier = bugs.len();
            reducer.separate(it, &mut bugs)?;
            for bug in &mut bugs[earlier..] {
                reducer.check_steadiness(bug)?;
            }
            if !reducer.plan.backend.blamer().blames_by_experiment()
                || bugs[0].failure.frequency.is_some()
            {
                break;
            }
        }
        match bugs.is_empty() {
            true => Err(Error::damaged(self.file, NOT_CONFINED)),
            false => Ok(bugs),
        }
    }
}

fn no_split(file: &Path, assessment: &Assessment) -> Error {
    let remarks = ProgramReport::of(assessment, &file.display().to_string(), false).remarks;
    let why = remarks.first().map_or(
        format!("{} runs agree with the reference", assessment.runs.len()),
        Remark::to_string,
    );
    Error::damaged(
        file,
        format!("it does not split, so there is nothing to reduce: {why}"),
    )
}
