//! From a failure to something that an engineer can use: reduced, blamed, grouped, and kept as a regression.

mod groups;
pub(crate) mod layout;
mod minimizer;
mod promotion;

use crate::blame::{Blame, signature};
use crate::embedded::Compilers;
use crate::examination::Fault;
use crate::hotspot::{Cures, Tier};
use crate::judge::Rigor;
use crate::reduce::without_inlining;
use crate::reduce::{
    SourceCompiler, Specimen, Trial, fewest_knobs, reduce_classes, reduce_source, simplest_mode,
};
use crate::{Error, ExternalVm, Kind, Mode, ModeDefinition, Remark};
pub use groups::{FindingSummary, Group};
pub use minimizer::{Minimized, Minimizer};
pub use promotion::{Promoted, Promotion};

/// A failing program, and what is known of its failure.
#[derive(Clone)]
pub(crate) struct Diagnosis {
    pub(crate) specimen: Specimen,
    pub(crate) fault: Fault,
    pub(crate) blame: Option<Blame>,
    /// The blame, where the VM is HotSpot.
    pub(crate) cures: Option<Cures>,
    pub(crate) is_reduced: bool,
    /// The text that the classes were compiled from, where that is what is reduced.
    pub(crate) source: Option<String>,
}

impl Diagnosis {
    pub(crate) fn new(specimen: Specimen, fault: Fault) -> Self {
        Self {
            specimen,
            fault,
            blame: None,
            cures: None,
            is_reduced: false,
            source: None,
        }
    }

    pub(crate) fn signature(&self) -> String {
        match (self.fault.kind, &self.cures) {
            (Kind::Split, _) if self.crash_report().is_some() => self.fault.symptom.clone(),
            // A program that is not reduced holds every kind of instruction.
            (Kind::Split, Some(cures)) if !self.is_reduced => cures.signature(),
            (Kind::Split, Some(cures)) => signature(
                &Fault {
                    mode: Mode::new(cures.signature()),
                    ..self.fault.clone()
                },
                &self.specimen,
                None,
            ),
            (Kind::Split | Kind::IrVerifyReject, _) => {
                signature(&self.fault, &self.specimen, self.blame.as_ref())
            }
            _ => self.fault.signature(),
        }
    }

    pub(crate) fn crash_report(&self) -> Option<&str> {
        self.fault.actual.as_ref()?.crash_report.as_deref()
    }

    /// The name of what is at fault.
    pub(crate) fn culprit(&self) -> Option<&'static str> {
        self.blame
            .as_ref()
            .map(|blame| blame.culprit.name())
            .or(self.cures.as_ref().map(Cures::culprit))
    }

    /// The lines that say what is at fault.
    pub(crate) fn verdict(&self) -> Option<String> {
        self.blame
            .as_ref()
            .map(Blame::to_string)
            .or(self.cures.as_ref().map(Cures::to_string))
    }

    /// Reduces the classes in the present mode. `progress` sees each step.
    pub(crate) fn reduce_classes(
        &mut self,
        trial: &mut Trial<'_>,
        progress: &mut dyn FnMut(usize),
    ) -> Result<(), Error> {
        let Self {
            specimen, fault, ..
        } = self;
        reduce_classes(specimen, &mut |candidate| {
            let Some(same) = trial.same(candidate, &fault.mode)? else {
                return Ok(false);
            };
            *fault = same;
            progress(candidate.size());
            Ok(true)
        })
    }

    /// Reduces the source in the present mode.
    fn reduce_source(
        &mut self,
        javac: &mut SourceCompiler,
        trial: &mut Trial<'_>,
        progress: &mut dyn FnMut(usize),
    ) -> Result<(), Error> {
        let Self {
            specimen,
            fault,
            source: Some(source),
            ..
        } = self
        else {
            return Ok(());
        };
        reduce_source(source, &mut |text| {
            let candidate = Specimen::new(
                &specimen.main_class,
                trial.unless_stopped(javac.compile(text))?,
            );
            let same = if candidate.classes.is_empty() {
                None
            } else {
                trial.same(&candidate, &fault.mode)?
            };
            let Some(same) = same else { return Ok(false) };
            progress(candidate.size());
            (*specimen, *fault) = (candidate, same);
            Ok(true)
        })
    }

    /// Reduces the program with `reduce`, and its options. After an error it is the best so far.
    ///
    /// Only for the embedded VM is it known which modes are simpler.
    pub(crate) fn minimize(
        &mut self,
        trial: &mut Trial<'_>,
        is_embedded: bool,
        mut reduce: impl FnMut(&mut Self, &mut Trial<'_>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        // What fails in a JVM that has run other programs may pass in a new one. Only then is each step checked there.
        for rigor in [Rigor::Quick, Rigor::Thorough] {
            let start = self.clone();
            trial.rigor = rigor;
            self.reduce_with_options(trial, is_embedded, &mut reduce)?;
            if let Some(fault) = trial.confirm(&self.specimen, &self.fault.mode)? {
                (self.fault, self.is_reduced) = (fault, true);
                break;
            }
            *self = start;
            if is_embedded {
                break;
            }
        }
        Ok(())
    }

    fn reduce_with_options(
        &mut self,
        trial: &mut Trial<'_>,
        is_embedded: bool,
        mut reduce: impl FnMut(&mut Self, &mut Trial<'_>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut reduced_in = None;
        // Knobs go last: fewer registers or lower thresholds let a smaller program fail.
        for is_last in [false, false, true] {
            if is_last {
                self.fault = fewest_knobs(trial, &self.specimen, self.fault.clone())?;
            } else if is_embedded {
                self.fault = without_inlining(trial, &self.specimen, &self.fault)?;
                self.fault = simplest_mode(trial, &self.specimen, &self.fault)?;
            }
            if reduced_in.replace(self.fault.mode.clone()).as_ref() != Some(&self.fault.mode) {
                reduce(self, trial)?;
            }
        }
        self.fault = fewest_knobs(trial, &self.specimen, self.fault.clone())?;
        Ok(())
    }

    /// Gives a remark on its failure the signature and the blame.
    pub(crate) fn annotate(&self, remark: &mut Remark) {
        remark.signature = self.signature();
        remark.details.extend(self.verdict());
    }

    /// Finds the flags that cure it, if the VM is HotSpot and the reference its interpreter.
    pub(crate) fn blame_flags(
        &mut self,
        vm: &ExternalVm,
        trial: &mut Trial<'_>,
    ) -> Result<(), Error> {
        let Self {
            specimen,
            fault,
            cures,
            ..
        } = self;
        let is_compiler = fault
            .expected
            .as_ref()
            .is_some_and(|(mode, _)| mode.name() == Tier::Interpreter.name());
        if let Some(jvm) = vm.jvm().filter(|_| is_compiler) {
            *cures = Some(Cures::find(jvm, &fault.mode, |mode| {
                trial.fails_alone(specimen, fault, mode)
            })?);
        }
        Ok(())
    }

    /// Finds what is at fault in the embedded VM. Only an interpreter as the reference leaves the compilers to blame.
    pub(crate) fn blame(&mut self, trial: &mut Trial<'_>) -> Result<(), Error> {
        let reference = self
            .fault
            .expected
            .as_ref()
            .and_then(|(mode, _)| ModeDefinition::named(mode.name()).ok());
        if reference.is_none_or(|it| it.compilers != Compilers::None) {
            return Ok(());
        }
        let mode = simplest_mode(trial, &self.specimen, &self.fault)?.mode;
        self.blame = Some(Blame::find(trial, &self.specimen, &mode)?);
        Ok(())
    }
}
