//! Decides whether a changed program, or the same one under other options, still shows one failure.
//!
//! A reduction drifts toward whatever differs most easily, and that is often no bug. So a candidate's reference must
//! repeat itself, end as the original's did, and meet nothing that VMs or tiers may treat differently.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::Specimen;
use super::screen::Screen;
use crate::compare::{Frames, compare};
use crate::examination::{Examination, Fault};
use crate::judge::Rigor;
use crate::{Ending, Error, Executor, Judge, Kind, Limits, Lineup, Mode, Run, Verdict};

/// A candidate gets this many times what the original's reference took, and the spare. Many of them never end.
const TIME_FACTOR: u32 = 10;
const SPARE_TIME: Duration = Duration::from_secs(2);
const FUEL_FACTOR: u64 = 2;
const SPARE_FUEL: u64 = 1000;

/// One failure, and the VMs that show it.
pub(crate) struct Trial<'a> {
    subject: &'a mut dyn Executor,
    /// The VM that runs the reference, if it is another.
    foreign: Option<&'a mut dyn Executor>,
    reference: Mode,
    /// The user's limits, and the tighter ones for candidates.
    full: Limits,
    hurried: Limits,
    kind: Kind,
    symptom: String,
    conduct: Conduct,
    screen: Option<Screen>,
    /// How a candidate is judged.
    pub(crate) rigor: Rigor,
    /// Once it is set, every question is answered with [`Error::Interrupted`].
    pub(crate) stop: Option<&'a AtomicBool>,
}

/// How a reference ran, apart from what it printed.
pub(super) struct Conduct {
    ending: Ending,
    uncaught: Option<String>,
    tier_dependent: bool,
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
            errors: errors.cloned().collect(),
        }
    }

    pub(super) fn allows(&self, other: &Self) -> bool {
        (&self.ending, &self.uncaught) == (&other.ending, &other.uncaught)
            && (self.tier_dependent || !other.tier_dependent)
            && other.errors.is_subset(&self.errors)
    }
}

/// What must stay the same. A checksum is only a part of stdout, so the line that declares it may go.
fn symptom(fault: &Fault) -> String {
    match fault
        .actual
        .as_ref()
        .map(|run| (&run.ending, &run.crash_report))
    {
        Some((_, Some(_))) => fault.symptom.clone(),
        Some((Ending::Crash(cause), None)) => cause
            .split(|it: char| it == ':' || it.is_ascii_digit())
            .take(1)
            .collect(),
        _ => fault
            .symptom
            .split('+')
            .filter(|it| !it.starts_with("checksum["))
            .collect(),
    }
}

/// The fuel of a candidate, given the run of a program that was accepted.
pub(super) fn fuel_after(run: &Run) -> Option<u64> {
    run.evidence
        .fuel_used
        .map(|used| used.saturating_mul(FUEL_FACTOR).saturating_add(SPARE_FUEL))
}

impl<'a> Trial<'a> {
    /// `None` if the fault is no comparison of a mode with a reference.
    pub(crate) fn new(
        subject: &'a mut dyn Executor,
        mut foreign: Option<&'a mut dyn Executor>,
        limits: Limits,
        original: &Specimen,
        fault: &Fault,
    ) -> Result<Option<Self>, Error> {
        let (Some((reference, _)), Kind::Split | Kind::IrVerifyReject | Kind::HotSpot) =
            (&fault.expected, fault.kind)
        else {
            return Ok(None);
        };
        let vm = foreign.as_deref_mut().unwrap_or(&mut *subject);
        vm.load(&original.program())?;
        let start = Instant::now();
        let run = vm.run(reference, limits)?;
        let hurried = Limits {
            time: limits.time.min(start.elapsed() * TIME_FACTOR + SPARE_TIME),
            ..limits
        };
        let (reference, kind, symptom, conduct) = (
            reference.clone(),
            fault.kind,
            symptom(fault),
            Conduct::of(&run),
        );
        let (full, screen, rigor, stop) = (limits, None, Rigor::Quick, None);
        let mut trial = Self {
            subject,
            foreign,
            reference,
            full,
            hurried,
            kind,
            symptom,
            conduct,
            screen,
            rigor,
            stop,
        };
        trial.allow_fuel_of(&run);
        Ok(Some(trial))
    }

    fn allow_fuel_of(&mut self, reference: &Run) {
        self.hurried.fuel = fuel_after(reference)
            .into_iter()
            .chain(self.full.fuel)
            .min();
    }

    /// Lets our own interpreter vet each candidate for another JVM, if it can run the original.
    pub(crate) fn screen_by(&mut self, original: &Specimen) -> Result<(), Error> {
        self.screen = Screen::of(original)?;
        Ok(())
    }

    /// Ctrl-C kills a worker too, and that must not pass for a crash.
    pub(crate) fn unless_stopped<T>(&self, result: Result<T, Error>) -> Result<T, Error> {
        if self.stop.is_some_and(|stop| stop.load(Ordering::SeqCst)) {
            Err(Error::Interrupted)
        } else {
            result
        }
    }

    /// The faults of the wanted kind, with the reference's run.
    fn judge(
        &mut self,
        specimen: &Specimen,
        mode: &Mode,
        limits: Limits,
    ) -> Result<Option<(Fault, Run)>, Error> {
        let lineup = Lineup::new(self.reference.clone(), vec![mode.clone()]);
        let mut judge = Judge::new(&mut *self.subject)
            .within(limits)
            .with_rigor(self.rigor);
        if let Some(foreign) = &mut self.foreign {
            judge = judge.against(&mut **foreign);
        }
        let verdict = judge.judge(&specimen.program(), &lineup);
        let verdict = self.unless_stopped(verdict)?;
        let Verdict::Judged { reference, .. } = &verdict else {
            return Ok(None);
        };
        let (reference, kind) = (
            reference.clone(),
            if self.kind == Kind::HotSpot {
                Kind::Split
            } else {
                self.kind
            },
        );
        let fault = Examination::of(verdict, &lineup)
            .faults
            .into_iter()
            .find(|fault| fault.kind == kind);
        Ok(fault.map(|fault| {
            (
                Fault {
                    kind: self.kind,
                    ..fault
                },
                reference,
            )
        }))
    }

    fn same_within(
        &mut self,
        specimen: &Specimen,
        mode: &Mode,
        limits: Limits,
    ) -> Result<Option<Fault>, Error> {
        let is_same = |(fault, reference): &(Fault, Run), trial: &Self| {
            symptom(fault) == trial.symptom && trial.conduct.allows(&Conduct::of(reference))
        };
        let Some((fault, reference)) = self
            .judge(specimen, mode, limits)?
            .filter(|it| is_same(it, self))
        else {
            return Ok(None);
        };
        self.allow_fuel_of(&reference);
        Ok(Some(fault))
    }

    /// The same failure, if a candidate shows it.
    pub(crate) fn same(
        &mut self,
        specimen: &Specimen,
        mode: &Mode,
    ) -> Result<Option<Fault>, Error> {
        if let Some(screen) = &mut self.screen
            && !screen.allows(specimen)?
        {
            return Ok(None);
        }
        self.same_within(specimen, mode, self.hurried)
    }

    /// The same failure under the user's own limits, where a slow run no longer passes for a hang.
    pub(crate) fn confirm(
        &mut self,
        specimen: &Specimen,
        mode: &Mode,
    ) -> Result<Option<Fault>, Error> {
        let rigor = std::mem::replace(&mut self.rigor, Rigor::Thorough);
        let fault = self.same_within(specimen, mode, self.full);
        self.rigor = rigor;
        fault
    }

    /// Whether a program still differs from a fault's reference, by one run in a process of its own.
    pub(crate) fn fails_alone(
        &mut self,
        specimen: &Specimen,
        fault: &Fault,
        mode: &Mode,
    ) -> Result<bool, Error> {
        let hangs = fault
            .actual
            .as_ref()
            .is_some_and(|run| run.ending == Ending::Timeout);
        self.subject.load(&specimen.program())?;
        let run = self
            .subject
            .run_alone(mode, if hangs { self.hurried } else { self.full })?;
        let runs = fault.expected.as_ref().zip(run);
        Ok(runs
            .is_some_and(|((_, expected), run)| !compare(expected, &run, Frames::Own).is_empty()))
    }

    /// Whether a mode fails at all. An option that only changes the symptom has cured nothing.
    pub(crate) fn fails(&mut self, specimen: &Specimen, mode: &Mode) -> Result<bool, Error> {
        Ok(self.judge(specimen, mode, self.hurried)?.is_some())
    }

    /// One run, for what the VM says of itself.
    pub(crate) fn observe(&mut self, specimen: &Specimen, mode: &Mode) -> Result<Run, Error> {
        let run = self
            .subject
            .load(&specimen.program())
            .and_then(|()| self.subject.run(mode, self.hurried));
        self.unless_stopped(run)
    }
}
