//! The `.json` beside a program: the mode and the knobs under which it once failed.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::executor::Setting;
use crate::plan::{available, checked, variable};
use crate::triage::Diagnosis;
use crate::{Error, Kind, Lineup, ModeDefinition, Plan, stored};

/// The file. `mode`, `knobs` and `kind` name the check that failed. The rest only records what was seen.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ProgramOptions {
    mode: Option<String>,
    knobs: BTreeMap<String, String>,
    reference: Option<String>,
    kind: Option<String>,
    signature: Option<String>,
    /// Never switched on from here, so that a build without planted bugs replays the program and passes.
    #[serde(skip_serializing_if = "Option::is_none")]
    plant: Option<String>,
}

impl ProgramOptions {
    pub(crate) fn of_finding(diagnosis: &Diagnosis, reference: &str) -> Self {
        let fault = &diagnosis.fault;
        let mut knobs: BTreeMap<_, _> =
            fault.mode.knobs().map(|(knob, value)| (variable(knob), value.into())).collect();
        Self {
            mode: Some(fault.mode.name().into()),
            plant: knobs.remove(&variable("PLANT")),
            knobs,
            reference: Some(reference.into()),
            kind: Some(fault.kind.to_string()),
            signature: Some(diagnosis.signature()),
        }
    }
}

/// The runs that a program's options ask for, on top of the usual ones.
#[derive(Clone, Debug)]
pub(super) struct ExtraRuns {
    /// Without a mode, the knobs are tried on each of the plan's.
    mode: Option<&'static ModeDefinition>,
    knobs: Vec<Setting>,
    /// The finding was a rejection, so for this program one always fails.
    pub(super) was_rejected: bool,
}

impl ExtraRuns {
    pub(super) fn read(file: &Path) -> Result<Self, Error> {
        let options: ProgramOptions = stored::read(file)?;
        let mode = options.mode.as_deref().map(available).transpose();
        let knobs: Result<_, _> = options.knobs.iter().map(|(knob, value)| checked(knob, value)).collect();
        let was_rejected = options.kind.is_some_and(|kind| kind.eq_ignore_ascii_case(Kind::IrVerifyReject.into()));
        mode.and_then(|mode| Ok(Self { mode, knobs: knobs?, was_rejected }))
            .map_err(|cause| Error::damaged(file, cause))
    }

    pub(super) fn add_to(&self, lineup: &mut Lineup, plan: &Plan) {
        for mode in self.mode.map_or_else(|| plan.modes.clone(), |mode| vec![mode]) {
            let mode = plan.mode(mode, self.knobs.clone());
            if !lineup.modes.contains(&mode) {
                lineup.modes.push(mode);
            }
        }
    }
}
