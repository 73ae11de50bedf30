//! From a failure to something that an engineer can use: reduced, blamed, grouped, and kept as a regression.

mod groups;
mod minimizer;
mod promotion;

use crate::blame::{Blame, signature};
use crate::embedded::Compilers;
use crate::examination::Fault;
use crate::reduce::without_inlining;
use crate::reduce::{SourceCompiler, Specimen, Trial, fewest_knobs, reduce_classes, reduce_source, simplest_mode};
use crate::{Error, Kind, ModeDefinition, Remark};
pub use groups::{FindingSummary, Group};
pub use minimizer::{Minimized, Minimizer};
pub use promotion::{Promoted, Promotion};

/// A failing program, and what is known of its failure.
#[derive(Clone)]
pub(crate) struct Diagnosis {
    pub(crate) specimen: Specimen,
    pub(crate) fault: Fault,
    pub(crate) blame: Option<Blame>,
    /// The text that the classes were compiled from, where that is what is reduced.
    source: Option<String>,
}

impl Diagnosis {
    pub(crate) fn new(specimen: Specimen, fault: Fault) -> Self {
        Self { specimen, fault, blame: None, source: None }
    }

    pub(crate) fn signature(&self) -> String {
        match self.fault.kind {
            Kind::Split | Kind::IrVerifyReject => signature(&self.fault, &self.specimen, self.blame.as_ref()),
            _ => self.fault.signature(),
        }
    }

    /// Reduces the classes in the present mode. `progress` sees each step.
    pub(crate) fn reduce_classes(
        &mut self,
        trial: &mut Trial<'_>,
        progress: &mut dyn FnMut(usize),
    ) -> Result<(), Error> {
        let Self { specimen, fault, .. } = self;
        reduce_classes(specimen, &mut |candidate| {
            let Some(same) = trial.same(candidate, &fault.mode)? else { return Ok(false) };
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
        let Self { specimen, fault, source: Some(source), .. } = self else { return Ok(()) };
        reduce_source(source, &mut |text| {
            let candidate = Specimen::new(&specimen.main_class, trial.unless_stopped(javac.compile(text))?);
            let same = if candidate.classes.is_empty() { None } else { trial.same(&candidate, &fault.mode)? };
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
        let (start, mut reduced_in) = (self.clone(), None);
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
        match trial.confirm(&self.specimen, &self.fault.mode)? {
            Some(fault) => self.fault = fault,
            None => *self = start,
        }
        Ok(())
    }

    /// Gives a remark on its failure the signature and the blame.
    pub(crate) fn annotate(&self, remark: &mut Remark) {
        remark.signature = self.signature();
        remark.details.extend(self.blame.as_ref().map(Blame::to_string));
    }

    /// Finds what is at fault in the embedded VM. Only an interpreter as the reference leaves the compilers to blame.
    pub(crate) fn blame(&mut self, trial: &mut Trial<'_>) -> Result<(), Error> {
        let reference = self.fault.expected.as_ref().and_then(|(mode, _)| ModeDefinition::named(mode.name()).ok());
        if reference.is_none_or(|it| it.compilers != Compilers::None) {
            return Ok(());
        }
        let mode = simplest_mode(trial, &self.specimen, &self.fault)?.mode;
        self.blame = Some(Blame::find(trial, &self.specimen, &mode)?);
        Ok(())
    }
}
