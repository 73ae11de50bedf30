//! What stands between the judge and a user's VM: it keeps from the VM what that lacks, decides whether the test ran
//! compiled, and has our interpreter say what is right.

use super::INTERPRETER;
use crate::compare::Interpreter;
use crate::model::{
    Ending, Error, Evidence, Executor, GENERATED, Limits, Mode, Run, Support, TestProgram, Testcase,
};

pub(super) struct Guarded {
    vm: Box<dyn Executor>,
    support: Support,
    opinion: Option<Opinion>,
    /// The loaded program, or what it needs and the VM lacks.
    loaded: Result<(Testcase, Option<String>), String>,
}

/// Our interpreter as the reference of a VM that has one of its own. That one is then a mode like any other, so either side of
/// a difference can be found wrong, and so can both.
pub(super) struct Opinion {
    ours: Interpreter,
    theirs: Mode,
    /// The run of their reference that went with the latest of ours, until the judge asks for it.
    their_run: Option<Run>,
}

impl Opinion {
    pub(super) fn new(ours: Interpreter, theirs: Mode) -> Self {
        Self {
            ours,
            theirs,
            their_run: None,
        }
    }

    /// Their run stands where the VM declines the program, and where two correct JVMs could differ.
    fn run(
        &mut self,
        vm: &mut dyn Executor,
        testcase: &Testcase,
        limits: Limits,
    ) -> Result<Run, Error> {
        let theirs = vm.run(&self.theirs, limits)?;
        let ending = &theirs.observation.ending;
        self.their_run = Some(theirs.clone()).filter(|_| *ending != Ending::OutOfFuel);
        if matches!(ending, Ending::Unsupported(_) | Ending::Refused(_))
            || !testcase.main_class.starts_with(GENERATED)
        {
            return Ok(theirs);
        }
        self.ours.vm.load(&testcase.program())?;
        let mut ours = self.ours.vm.run(&self.ours.mode, limits)?;
        if ours.observation.ending != Ending::Exit(0) || ours.evidence.tier_dependent {
            return Ok(theirs);
        }
        ours.observation.audit = None;
        ours.evidence.fuel_used = ours.evidence.fuel_used.max(
            theirs
                .evidence
                .fuel_used
                .filter(|_| self.their_run.is_some()),
        );
        Ok(ours)
    }
}

impl Guarded {
    pub(super) fn new(vm: Box<dyn Executor>, support: Support, opinion: Option<Opinion>) -> Self {
        Self {
            vm,
            support,
            opinion,
            loaded: Err("a program".into()),
        }
    }
}

/// Keeps what the VM says of the test's own code, and confirms the run by that.
fn weigh(evidence: &mut Evidence, testcase: &Testcase, test_method: Option<&str>) {
    if evidence.compilations.is_empty() {
        return;
    }
    evidence.compilations.retain(|it| match test_method {
        Some(name) => it.class == testcase.main_class && it.method == name,
        None => testcase.classes.iter().any(|own| own.name == it.class),
    });
    evidence.confirmed = evidence.compilations.iter().any(|it| it.declined.is_none());
}

impl Executor for Guarded {
    /// The VM gets a program on disk in memory too, so it needs no class path.
    fn load(&mut self, program: &TestProgram) -> Result<(), Error> {
        let testcase =
            Testcase::read(program).map_err(|cause| Error::Unavailable(cause.to_string()))?;
        self.opinion.iter_mut().for_each(|it| it.their_run = None);
        if let Some(lack) = self.support.first_lack(&testcase.classes) {
            self.loaded = Err(lack);
            return Ok(());
        }
        let test_method = program.test_method.clone();
        let in_memory = TestProgram {
            test_method: test_method.clone(),
            ..testcase.program()
        };
        self.loaded = Ok((testcase, test_method));
        self.vm.load(&in_memory)
    }

    fn run(&mut self, mode: &Mode, limits: Limits) -> Result<Run, Error> {
        let (testcase, test_method) = match &self.loaded {
            Ok(loaded) => loaded,
            Err(lack) => {
                return Ok(Run::ended(Ending::Unsupported(format!(
                    "the VM lacks {lack}"
                ))));
            }
        };
        match &mut self.opinion {
            Some(opinion) if mode.name() == INTERPRETER => {
                opinion.run(&mut *self.vm, testcase, limits)
            }
            Some(opinion) if *mode == opinion.theirs => {
                let mut run = opinion
                    .their_run
                    .take()
                    .map_or_else(|| self.vm.run(mode, limits), Ok)?;
                // It promises no compiled code.
                run.evidence.confirmed = true;
                run.evidence.compilations.clear();
                Ok(run)
            }
            _ => {
                let mut run = self.vm.run(mode, limits)?;
                weigh(&mut run.evidence, testcase, test_method.as_deref());
                Ok(run)
            }
        }
    }
}
