//! The embedded VM's knobs as a user spells them: in the environment, in a flag, or in a program's options.

use std::ffi::OsString;

use jitfuzz_vm::{Knob, Options};

use crate::model::{Error, KnobValue};

/// Sets every knob that an environment names.
pub fn apply_environment(
    options: &mut Options,
    variables: impl IntoIterator<Item = (OsString, OsString)>,
) -> Result<(), Error> {
    knob_variables(variables)
        .into_iter()
        .try_for_each(|(_, variable, value)| Ok(options.set(&variable, &value)?))
}

/// The knobs in an environment, sorted so that a `JITFUZZ_` variable follows its `CRATONVM_` twin. An empty one is unset.
pub(crate) fn knob_variables(
    variables: impl IntoIterator<Item = (OsString, OsString)>,
) -> Vec<(&'static Knob, String, String)> {
    let knob = |(variable, value): (OsString, OsString)| {
        let variable = variable.into_string().ok().filter(|_| !value.is_empty())?;
        Some((
            Knob::of_variable(&variable)?,
            variable,
            value.to_string_lossy().into_owned(),
        ))
    };
    let mut knobs: Vec<_> = variables.into_iter().filter_map(knob).collect();
    knobs.sort_by(|a, b| a.1.cmp(&b.1));
    knobs
}

/// The environment variable of a knob.
pub(crate) fn variable(knob: &str) -> String {
    format!("JITFUZZ_{knob}")
}

/// A setting that the VM accepts, in its usual spelling.
pub(crate) fn checked(name: &str, value: &str) -> Result<KnobValue, Error> {
    let mut options = Options::default();
    options.set(name, value)?;
    let knob = Knob::named(name)?;
    Ok((knob.name().into(), knob.value(&options).into()))
}
