//! One program of a corpus, and how it is examined.

use std::path::{Path, PathBuf};

use crate::backend::{Draw, Plan, Settings};
use crate::compare::{Assessment, Examiner, Rigor};
use crate::model::{Classes, Error, Kind, Lineup, Mode, TestProgram, Testcase};
use crate::process::files;
use crate::reduce::JavacSetup;
use crate::report::ExtraRuns;

#[derive(Debug)]
pub(crate) struct Runnable {
    pub(super) file: PathBuf,
    pub(super) test: TestProgram,
    /// How it was compiled, if it is source.
    pub(crate) javac: Option<JavacSetup>,
    /// The options file beside it, and the runs that that asks for.
    options: Option<(PathBuf, ExtraRuns)>,
}

impl Runnable {
    pub(super) fn new(
        file: &Path,
        mut test: TestProgram,
        javac: Option<JavacSetup>,
    ) -> Result<Self, Error> {
        let mut options = None;
        if let Some(file) = files::beside(file, "json") {
            let extra = ExtraRuns::read(&file, &mut test.invocation)?;
            options = Some((file, extra));
        }
        Ok(Self {
            file: file.into(),
            test,
            javac,
            options,
        })
    }

    /// Whether its finding was a rejection by the IR verifier, so that one always fails.
    pub(super) fn was_rejected(&self) -> bool {
        self.options
            .as_ref()
            .is_some_and(|(_, extra)| extra.was_rejected)
    }

    /// The folder or the jar that its own classes are in.
    pub(crate) fn class_path(&self) -> &Path {
        let Classes::Path(path) = &self.test.classes else {
            unreachable!("a corpus is on disk")
        };
        path
    }

    /// The program with only the flags that a VM takes.
    fn program_for(&self, plan: &Plan) -> TestProgram {
        let mut program = self.test.clone();
        program
            .invocation
            .flags
            .retain(|flag| plan.backend.launcher().takes_flag(flag));
        program.invocation.release = plan.choices.release;
        program
    }

    /// Its classes.
    pub(crate) fn testcase(&self, plan: &Plan) -> Result<Testcase, Error> {
        Testcase::read(&self.program_for(plan)).map_err(|cause| Error::damaged(&self.file, cause))
    }

    /// Runs the chosen modes, and what the options beside the file ask for.
    pub(crate) fn examine(
        &self,
        examiner: &mut Examiner<'_>,
        settings: &Settings,
        plan: &Plan,
    ) -> Result<Assessment, Error> {
        self.examine_against(None, examiner, settings, plan)
    }

    /// The same, with as many runs of each mode as its options say that a rare failure takes.
    pub(crate) fn examine_as_stored(
        &self,
        mut examiner: Examiner<'_>,
        settings: &Settings,
        plan: &Plan,
    ) -> Result<Assessment, Error> {
        if let Some(attempts) = self.options.as_ref().and_then(|(_, extra)| extra.attempts) {
            examiner.rigor = Rigor::Repeated(attempts.into());
        }
        self.examine(&mut examiner, settings, plan)
    }

    /// The same, against another VM's mode if one is given.
    pub(super) fn examine_against(
        &self,
        foreign: Option<Mode>,
        examiner: &mut Examiner<'_>,
        settings: &Settings,
        plan: &Plan,
    ) -> Result<Assessment, Error> {
        let program = self.program_for(plan);
        let Plan { backend, choices } = plan;
        if let Some(requirement) = &program.requirement
            && !backend.launcher().may_meet(
                requirement,
                &[&choices.common_flags[..], &choices.flags].concat(),
            )?
        {
            return Ok(Assessment::skipped(format!(
                "this JVM does not meet its `@requires {requirement}`"
            )));
        }
        let mut lineup = match self.lineup(foreign, &program, settings, plan) {
            Ok(lineup) => lineup,
            Err(error) => return Ok(Assessment::bad_input(error.to_string())),
        };
        backend
            .launcher()
            .suit_lineup(&mut lineup, &program, examiner)?;
        let mut assessment = examiner.examine_file(&self.file, &program, &lineup)?;
        excuse_legal_differences(&mut assessment, program.clone(), examiner, plan)?;
        if let Some(against) = &settings.against {
            against.excuse(&mut assessment.failures, &program, examiner, true)?;
        }
        Ok(assessment)
    }

    fn lineup(
        &self,
        foreign: Option<Mode>,
        program: &TestProgram,
        settings: &Settings,
        plan: &Plan,
    ) -> Result<Lineup, Error> {
        // The flags that a mode draws give way to the program's own, as they do to the user's.
        let mut plan = plan.clone();
        plan.choices
            .common_flags
            .extend_from_slice(&program.invocation.flags);
        let mut lineup = match foreign {
            Some(reference) => plan.lineup_against(reference),
            None => plan.lineup_of(Draw::Nothing),
        };
        let Some((file, extra)) = &self.options else {
            return Ok(lineup);
        };
        if let Some(vm) = extra
            .other_vm(&plan)
            .filter(|_| settings.refuses_other_findings)
        {
            let advice = format!(
                "it is a finding on {vm}: name that VM with --vm, or say --vm embedded to judge ours"
            );
            return Err(Error::damaged(file, advice));
        }
        extra
            .add_to(&mut lineup, &plan)
            .map_err(|cause| Error::damaged(file, cause))?;
        Ok(lineup)
    }
}

/// Turns each split whose runs met something that may differ into one that does not fail.
pub(crate) fn excuse_legal_differences(
    assessment: &mut Assessment,
    program: TestProgram,
    examiner: &Examiner<'_>,
    plan: &Plan,
) -> Result<(), Error> {
    for split in &mut assessment.failures {
        if let Some(cause) =
            plan.legal_difference(program.clone(), split, examiner.limits, examiner.stop)?
        {
            split.kind = Kind::MaybeLegal;
            split.details.push(cause.into());
        }
    }
    Ok(())
}
