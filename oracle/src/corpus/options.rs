//! The `.json` beside a program: the mode and the knobs under which it once failed.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::executor::Setting;
use crate::knobs::{checked, variable};
use crate::plan::available;
use crate::triage::Diagnosis;
use crate::{Error, ExternalVm, Kind, Lineup, Settings, stored};

/// The file. `vm`, `mode`, `knobs`, `flags` and `kind` name the check that failed. The rest only records what was seen.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ProgramOptions {
    /// Without it, they are for the embedded VM.
    #[serde(skip_serializing_if = "Option::is_none")]
    vm: Option<String>,
    mode: Option<String>,
    knobs: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    flags: Vec<String>,
    reference: Option<String>,
    kind: Option<String>,
    signature: Option<String>,
    /// Never switched on from here, so that a build without planted bugs replays the program and passes.
    #[serde(skip_serializing_if = "Option::is_none")]
    plant: Option<String>,
}

impl ProgramOptions {
    pub(crate) fn of_finding(
        diagnosis: &Diagnosis,
        reference: &str,
        vm: Option<&ExternalVm>,
    ) -> Self {
        let fault = &diagnosis.fault;
        let name = |knob: &str| {
            if vm.is_some() {
                knob.into()
            } else {
                variable(knob)
            }
        };
        let mut knobs: BTreeMap<_, _> = fault
            .mode
            .knobs()
            .map(|(knob, value)| (name(knob), value.into()))
            .collect();
        Self {
            vm: vm.map(|vm| vm.name().into()),
            flags: fault.mode.flags.clone(),
            mode: Some(fault.mode.name().into()),
            plant: vm.map_or_else(|| knobs.remove(&variable("PLANT")), |_| None),
            knobs,
            reference: Some(reference.into()),
            kind: Some(fault.kind.to_string()),
            signature: Some(diagnosis.signature()),
        }
    }
}

/// The runs that a program's options ask for, on top of the usual ones. They mean nothing to any VM but their own.
#[derive(Clone, Debug)]
pub(super) struct ExtraRuns {
    vm: Option<String>,
    /// Without a mode, the knobs and flags are tried on each that is compared.
    mode: Option<String>,
    knobs: Vec<Setting>,
    flags: Vec<String>,
    /// The finding was a rejection, so for this program one always fails.
    pub(super) was_rejected: bool,
}

impl ExtraRuns {
    pub(super) fn read(file: &Path) -> Result<Self, Error> {
        let ProgramOptions {
            vm,
            mode,
            knobs,
            flags,
            kind,
            ..
        } = stored::read(file)?;
        let mut knobs: Vec<Setting> = knobs
            .into_iter()
            .map(|(knob, value)| (knob.into(), value.into()))
            .collect();
        if vm.is_none() {
            if !flags.is_empty() {
                return Err(Error::damaged(
                    file,
                    "`flags` are for another JVM, which `vm` must name",
                ));
            }
            mode.as_deref()
                .map(available)
                .transpose()
                .map_err(|cause| Error::damaged(file, cause))?;
            let spelt: Result<_, _> = knobs
                .iter()
                .map(|(knob, value)| checked(knob, value))
                .collect();
            knobs = spelt.map_err(|cause| Error::damaged(file, cause))?;
        }
        let was_rejected =
            kind.is_some_and(|kind| kind.eq_ignore_ascii_case(Kind::IrVerifyReject.into()));
        Ok(Self {
            vm,
            mode,
            knobs,
            flags,
            was_rejected,
        })
    }

    pub(super) fn add_to(&self, lineup: &mut Lineup, settings: &Settings) -> Result<(), Error> {
        if self.vm.as_deref() != settings.vm.as_ref().map(ExternalVm::name) {
            return Ok(());
        }
        let compared = || {
            settings
                .lineup()
                .modes
                .iter()
                .map(|mode| mode.name().to_owned())
                .collect()
        };
        for name in self.mode.clone().map_or_else(compared, |name| vec![name]) {
            let mode = match &settings.vm {
                Some(vm) => vm.mode(
                    &vm.mode_named(&name)?,
                    self.flags.clone(),
                    self.knobs.clone(),
                ),
                None => settings.plan.mode(available(&name)?, self.knobs.clone()),
            };
            if !lineup.modes.contains(&mode) {
                lineup.modes.push(mode);
            }
        }
        Ok(())
    }
}
