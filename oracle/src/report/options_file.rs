//! The `.json` beside a program: the mode and the knobs under which it once failed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::backend::Plan;
use crate::model::{Error, Invocation, Kind, Lineup, Mode};
use crate::process::files;
use crate::reduce::Reproducer;

/// The file. `cpu`, `reference`, `signature`, `needs` and `plant` only record what was seen. The rest names the check that failed.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ProgramOptions {
    /// Without it, they are for the embedded VM.
    #[serde(skip_serializing_if = "Option::is_none")]
    vm: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) cpu: Option<String>,
    mode: Option<String>,
    knobs: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    flags: Vec<String>,
    /// For every mode, the reference too.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) common_flags: Vec<String>,
    /// Those of `main`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    arguments: Vec<String>,
    reference: Option<String>,
    kind: Option<String>,
    pub(crate) signature: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) needs: Option<BTreeSet<String>>,
    /// In how many runs it fails at least once, if not in each.
    #[serde(skip_serializing_if = "Option::is_none")]
    attempts: Option<u8>,
    /// Never switched on from here, so that a build without planted bugs replays the program and passes.
    #[serde(skip_serializing_if = "Option::is_none")]
    plant: Option<String>,
}

impl ProgramOptions {
    pub(crate) fn of_finding(reproducer: &Reproducer, plan: &Plan) -> Self {
        let failure = &reproducer.failure;
        let knobs = plan.backend.stored_knobs(&failure.mode);
        let mut invocation = reproducer.testcase.invocation.clone();
        invocation.add_flags(&plan.choices.common_flags);
        Self {
            common_flags: invocation.flags,
            arguments: invocation.arguments,
            vm: plan.backend.name().map(String::from),
            cpu: plan.backend.traits().cpu.map(String::from),
            mode: Some(failure.mode.name().into()),
            knobs: knobs.variables,
            flags: failure.mode.flags.clone(),
            reference: Some(plan.choices.reference.to_string()),
            kind: Some(failure.reported_kind().to_string()),
            signature: Some(reproducer.signature()),
            needs: Some(reproducer.needs()),
            attempts: failure.frequency.map(|it| it.attempts() as u8),
            plant: knobs.plant,
        }
    }
}

/// The runs that a program's options ask for, on top of the usual ones. They mean nothing to any VM but their own.
#[derive(Clone, Debug)]
pub(crate) struct ExtraRuns {
    vm: Option<String>,
    /// Without a mode, the knobs and flags are tried on each that is compared.
    mode: Option<String>,
    knobs: BTreeMap<String, String>,
    flags: Vec<String>,
    /// The finding was a rejection, so for this program one always fails.
    pub(crate) was_rejected: bool,
    pub(crate) attempts: Option<u8>,
}

impl ExtraRuns {
    /// Reads the file, and gives the program the arguments and common flags in it.
    pub(crate) fn read(file: &Path, invocation: &mut Invocation) -> Result<Self, Error> {
        let ProgramOptions {
            common_flags,
            arguments,
            vm,
            mode,
            knobs,
            flags,
            kind,
            attempts,
            ..
        } = files::read(file)?;
        if vm.is_none() && !flags.is_empty() {
            return Err(Error::damaged(
                file,
                "`flags` are for another JVM, which `vm` must name",
            ));
        }
        invocation.add_flags(&common_flags);
        if !arguments.is_empty() {
            invocation.arguments = arguments;
        }
        let was_rejected =
            kind.is_some_and(|kind| kind.eq_ignore_ascii_case(Kind::IrVerifyReject.into()));
        Ok(Self {
            vm,
            mode,
            knobs,
            flags,
            was_rejected,
            attempts,
        })
    }

    /// The VM that they are for, if that is another than the plan and not the embedded one.
    pub(crate) fn other_vm(&self, plan: &Plan) -> Option<&str> {
        self.vm
            .as_deref()
            .filter(|&vm| plan.backend.name() != Some(vm))
    }

    pub(crate) fn add_to(&self, lineup: &mut Lineup, plan: &Plan) -> Result<(), Error> {
        let backend = &plan.backend;
        if self.vm.as_deref() != backend.name() {
            return Ok(());
        }
        let names = match &self.mode {
            Some(name) => vec![backend.mode_named(name)?],
            None => plan.choices.modes.clone(),
        };
        let knobs = self
            .knobs
            .iter()
            .map(|(knob, value)| backend.checked_knob(knob, value));
        let knobs = knobs.collect::<Result<Vec<_>, _>>()?;
        for name in names {
            let own = Mode::new(name)
                .with_knobs(knobs.clone())
                .with_flags(&self.flags);
            // A finding may need an address, and an older one does not say that it had the steadiest.
            let realigned = backend.launcher().realigned(&own).into_iter().take(1);
            for mode in [own].into_iter().chain(realigned) {
                let mode = plan.with_choices(mode);
                if !lineup.modes.contains(&mode) {
                    lineup.modes.push(mode);
                }
            }
        }
        Ok(())
    }
}
