//! Decides whether a changed program, or the same one under other options, still shows one failure.
//!
//! A reduction drifts toward whatever differs most easily, and that is often no bug. So a candidate's
//! reference must repeat itself, end as the original's did, and meet nothing that VMs or tiers may
//! treat differently.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use super::judge::time_after;
use super::screen::Screen;
use crate::compare::{
    Agreement, Assessment, Examiner, Failure, Interpreter, Pollution, Process, Rigor, Symptom,
    Verdict, agree,
};
use crate::model::{Ending, Error, Kind, Limits, Lineup, Mode, PathologyKind, Run, Testcase};

/// Many candidates never end. Each gets this long, beyond what the original's time calls for.
const SPARE_TIME: Duration = Duration::from_secs(2);
const FUEL_FACTOR: u64 = 2;
const SPARE_FUEL: u64 = 1000;
const LONG_RUN_FUEL: u64 = 200_000;

/// One failure, and the VMs that show it.
pub(crate) struct Predicate<'a> {
    /// Its limits are the user's.
    examiner: Examiner<'a>,
    wanted: Failure,
    reference: Mode,
    conduct: Conduct,
    /// The tighter limits of a candidate.
    hurried: Limits,
    screen: Option<Screen>,
    pollution: Pollution<(Testcase, Mode)>,
    /// How a candidate is judged.
    pub(crate) rigor: Rigor,
    /// Flags under which the original passes. A candidate that fails under them too shows another bug.
    pub(crate) cure: Vec<String>,
}

/// How a reference ran, apart from the values that it printed.
pub(super) struct Conduct {
    ending: Ending,
    uncaught: Option<String>,
    tier_dependent: bool,
    /// A print that has moved into a loop makes a program shorter, and slower and harder to read.
    lines: usize,
    /// What it threw that javac's code does not, and whose time or wording the JVMS leaves open.
    errors: BTreeSet<String>,
}

impl Conduct {
    pub(super) fn of(run: &Run) -> Self {
        let thrown = run.evidence.exceptions.keys();
        let errors = thrown
            .filter(|it| it.ends_with("Error") || it.ends_with("IllegalMonitorStateException"));
        Self {
            ending: run.observation.ending.clone(),
            uncaught: run.observation.uncaught().map(|it| it.class),
            tier_dependent: run.evidence.tier_dependent,
            lines: run
                .observation
                .stdout
                .iter()
                .filter(|&&byte| byte == b'\n')
                .count(),
            errors: errors.cloned().collect(),
        }
    }

    pub(super) fn allows(&self, other: &Self) -> bool {
        (&self.ending, &self.uncaught) == (&other.ending, &other.uncaught)
            && (self.tier_dependent || !other.tier_dependent)
            && other.lines <= self.lines
            && other.errors.is_subset(&self.errors)
    }
}

/// The fuel of a candidate, given the run of a program that was accepted.
pub(super) fn fuel_after(run: &Run) -> Option<u64> {
    run.evidence
        .fuel_used
        .map(|used| used.saturating_mul(FUEL_FACTOR).saturating_add(SPARE_FUEL))
}

impl<'a> Predicate<'a> {
    /// `None` if the failure is no comparison of a mode with a reference.
    pub(crate) fn new(
        mut examiner: Examiner<'a>,
        original: &Testcase,
        failure: &Failure,
    ) -> Result<Option<Self>, Error> {
        let (Some((reference, _)), Kind::Split | Kind::IrVerifyReject | Kind::HotSpot) =
            (&failure.expected, failure.kind)
        else {
            return Ok(None);
        };
        examiner.limits = failure.limits(examiner.limits);
        let limits = examiner.limits;
        let vm = examiner.vm_of(reference);
        vm.load(&original.program())?;
        let start = Instant::now();
        let run = vm.run(reference, limits)?;
        let hurried = Limits {
            time: time_after(start.elapsed(), SPARE_TIME, limits),
            ..failure.candidate_limits(limits, Rigor::Quick)
        };
        let mut predicate = Self {
            examiner,
            wanted: failure.clone(),
            reference: reference.clone(),
            conduct: Conduct::of(&run),
            hurried,
            screen: None,
            pollution: Pollution::new((original.clone(), failure.mode.clone())),
            rigor: Rigor::Quick,
            cure: Vec::new(),
        };
        predicate.allow_fuel_of(&run);
        Ok(Some(predicate))
    }

    fn allow_fuel_of(&mut self, reference: &Run) {
        let bounds = [fuel_after(reference), self.examiner.limits.fuel];
        self.hurried.fuel = bounds.into_iter().flatten().min();
    }

    /// Lets an interpreter that counts fuel vet each candidate first, if it can run the original. It says
    /// whether it can.
    pub(crate) fn screen_with(
        &mut self,
        interpreter: Interpreter,
        original: &Testcase,
    ) -> Result<bool, Error> {
        self.screen = Screen::of(interpreter, original)?;
        Ok(self.screen.is_some())
    }

    /// Whether the screen has seen the program loop so often that its trips are most of a run's cost.
    pub(crate) fn is_long_running(&self) -> bool {
        let fuel = self.screen.as_ref().and_then(Screen::fuel);
        fuel.is_some_and(|fuel| fuel > LONG_RUN_FUEL)
    }

    /// The user's own limits.
    pub(crate) fn limits(&self) -> Limits {
        self.examiner.limits
    }

    /// Ctrl-C kills a child process too, and that must not pass for a result.
    pub(crate) fn unless_stopped<T>(&self, result: Result<T, Error>) -> Result<T, Error> {
        self.examiner.stop.check().and(result)
    }

    fn lineup(&self, mode: &Mode) -> Lineup {
        Lineup::new(self.reference.clone(), vec![mode.clone()])
    }

    fn verdict(
        &mut self,
        testcase: &Testcase,
        lineup: &Lineup,
        limits: Limits,
        rigor: Rigor,
        process: Process,
    ) -> Result<Verdict, Error> {
        let mut examiner = Examiner {
            limits,
            rigor: self.wanted.rigor(rigor),
            ..self.examiner.reborrow()
        };
        examiner.in_process(process, |mut it| it.judge(&testcase.program(), lineup))
    }

    /// A failure of the wanted kind, with the reference's run.
    fn judge(
        &mut self,
        testcase: &Testcase,
        mode: &Mode,
        limits: Limits,
        rigor: Rigor,
        process: Process,
    ) -> Result<Option<(Failure, Run)>, Error> {
        let lineup = self.lineup(mode);
        let verdict = self.verdict(testcase, &lineup, limits, rigor, process)?;
        let Verdict::Judged { reference, .. } = &verdict else {
            return Ok(None);
        };
        let reference = reference.clone();
        // To the judge, a difference from HotSpot is a split like any other.
        let kind = self.wanted.kind;
        let judged_as = if kind == Kind::HotSpot {
            Kind::Split
        } else {
            kind
        };
        let mut failures = Assessment::of(verdict, &lineup).failures.into_iter();
        let found = failures.find(|failure| failure.kind == judged_as);
        let frequency = self.wanted.frequency;
        Ok(found.map(|failure| {
            (
                Failure {
                    kind,
                    frequency,
                    ..failure
                },
                reference,
            )
        }))
    }

    fn keep_if_same(&mut self, found: Option<(Failure, Run)>) -> Option<Failure> {
        let (failure, reference) = found?;
        if !failure.is_like(&self.wanted) || !self.conduct.allows(&Conduct::of(&reference)) {
            return None;
        }
        self.allow_fuel_of(&reference);
        Some(failure)
    }

    /// The same failure, if a candidate shows it.
    pub(crate) fn same(
        &mut self,
        testcase: &Testcase,
        mode: &Mode,
    ) -> Result<Option<Failure>, Error> {
        if let Some(screen) = &mut self.screen
            && !screen.allows(testcase)?
        {
            return Ok(None);
        }
        let mut pollution = self.pollution.clone();
        let candidate = (testcase.clone(), mode.clone());
        let limits = Limits {
            compilation: self
                .wanted
                .candidate_limits(self.examiner.limits, self.rigor)
                .compilation,
            ..self.hurried
        };
        let same = pollution.attempt(&candidate, |(testcase, mode), process| {
            let found = self.judge(testcase, mode, limits, self.rigor, process)?;
            let is_other_bug = found.is_some() && !self.cure.is_empty() && {
                let cured = mode.clone().with_flags(&self.cure);
                (self.judge(testcase, &cured, self.hurried, Rigor::Quick, process)?).is_some()
            };
            Ok(self.keep_if_same(found.filter(|_| !is_other_bug)))
        });
        self.pollution = pollution;
        same
    }

    /// The same failure under the user's own limits, where a slow run no longer passes for a hang.
    pub(crate) fn confirm(
        &mut self,
        testcase: &Testcase,
        mode: &Mode,
    ) -> Result<Option<Failure>, Error> {
        let limits = self.examiner.limits;
        let process = self.wanted.process();
        if process == Process::Shared {
            self.examiner.vm.renew();
        }
        let found = self.judge(testcase, mode, limits, Rigor::Thorough, process)?;
        Ok(self.keep_if_same(found))
    }

    /// Whether a program still differs from a failure's reference, in a process of its own if the failure shows there.
    pub(crate) fn fails_alone(
        &mut self,
        testcase: &Testcase,
        failure: &Failure,
        mode: &Mode,
    ) -> Result<bool, Error> {
        let limits = match failure.symptom {
            Symptom::Timeout | Symptom::Pathology(PathologyKind::CompileTime) => self.hurried,
            _ => self.examiner.limits,
        };
        self.examiner.vm.load(&testcase.program())?;
        for _ in 0..failure.frequency.map_or(1, |it| it.attempts()) {
            let run = (self.examiner).in_process(failure.process(), |it| it.vm.run(mode, limits));
            let run = self.unless_stopped(run)?.observation;
            if (failure.expected.as_ref()).is_some_and(|(_, expected)| !agree(expected, &run)) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The failure of a mode in processes of its own, whatever its symptom.
    pub(crate) fn failure_in(
        &mut self,
        testcase: &Testcase,
        mode: &Mode,
    ) -> Result<Option<Failure>, Error> {
        let (limits, process) = (self.examiner.limits, self.wanted.process());
        let found = self.judge(testcase, mode, limits, Rigor::Quick, process)?;
        Ok(found.map(|(failure, _)| failure))
    }

    /// Whether a mode fails at all. An option that only changes the symptom has cured nothing.
    #[cfg(feature = "embedded")]
    pub(crate) fn fails(&mut self, testcase: &Testcase, mode: &Mode) -> Result<bool, Error> {
        Ok(self
            .judge(
                testcase,
                mode,
                self.hurried,
                self.rigor,
                self.pollution.process(),
            )?
            .is_some())
    }

    /// Whether a changed program runs to its end as the original did, and the mode agrees.
    pub(crate) fn passes(&mut self, testcase: &Testcase, mode: &Mode) -> Result<bool, Error> {
        let lineup = self.lineup(mode);
        let process = self.pollution.process();
        Ok(
            match self.verdict(testcase, &lineup, self.hurried, Rigor::Quick, process)? {
                Verdict::Judged { reference, modes } => {
                    self.conduct.allows(&Conduct::of(&reference))
                        && modes.iter().all(|it| it.agreement == Agreement::Same)
                }
                _ => false,
            },
        )
    }

    /// Whether a changed program is still compiled, and does not show this failure. It may show another.
    pub(crate) fn is_cured(&mut self, testcase: &Testcase) -> Result<bool, Error> {
        let lineup = self.lineup(&self.wanted.mode);
        let verdict = self.verdict(
            testcase,
            &lineup,
            self.hurried,
            Rigor::Quick,
            self.pollution.process(),
        )?;
        let it = Assessment::of(verdict, &lineup);
        Ok(it.judged
            && it.declines.is_empty()
            && !it.failures.iter().any(|other| other.is_like(&self.wanted)))
    }

    /// One run, for what the VM says of itself.
    #[cfg(feature = "embedded")]
    pub(crate) fn observe(&mut self, testcase: &Testcase, mode: &Mode) -> Result<Run, Error> {
        self.examiner.vm.load(&testcase.program())?;
        let run = self.examiner.vm.run(mode, self.hurried);
        self.unless_stopped(run)
    }
}
