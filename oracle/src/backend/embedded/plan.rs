//! The part of a [`Plan`] that chooses the embedded VM's modes and knobs.

use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;

use jitfuzz_classgen::Program;

use super::EmbeddedBackend;
use super::knobs::{checked, knob_variables, variable};
use jitfuzz_classgen::Library;

use crate::backend::{Choices, Draw, ModeDefinition, Plan, Subject};
use crate::model::{Error, InputFlags, Lineup, ModeName, Target};

#[derive(Clone, Debug)]
pub(in crate::backend) struct Selection {
    choices: Choices,
    /// Those of the chosen modes.
    definitions: Vec<&'static ModeDefinition>,
}

impl Default for Selection {
    fn default() -> Self {
        let definitions: Vec<_> = ModeDefinition::DEFAULT
            .iter()
            .filter(|mode| mode.is_available())
            .collect();
        let reference = ModeDefinition::DEFAULT[0].name().into();
        let modes = definitions.iter().map(|mode| mode.name().into()).collect();
        Self {
            choices: Choices {
                library: Library::small(LIBRARY_RELEASE),
                ..Choices::new(reference, modes)
            },
            definitions,
        }
    }
}

impl Selection {
    /// The knobs that came from the environment, by their names there.
    pub(in crate::backend) fn variables(&self) -> Vec<(String, String)> {
        let knobs = self.choices.common_knobs.iter();
        knobs
            .map(|(knob, value)| (variable(knob), value.to_string()))
            .collect()
    }
}

/// The embedded VM has some later methods too, but `--hotspot` must work with the JDK that builds its library.
const LIBRARY_RELEASE: u16 = 17;

impl Plan {
    /// Takes this mode's result as right.
    pub fn set_reference(&mut self, name: &str) -> Result<(), Error> {
        self.selection.choices.reference = available(name)?;
        Ok(())
    }

    /// Compares these modes, each once.
    pub fn set_modes(
        &mut self,
        names: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<(), Error> {
        let Selection {
            choices,
            definitions,
        } = &mut self.selection;
        choices.set_modes(names, available)?;
        *definitions = choices
            .modes
            .iter()
            .map(|name| ModeDefinition::named(name))
            .collect::<Result<_, _>>()?;
        Ok(())
    }

    /// Sets a knob on top of every mode but the reference.
    pub fn set_knob(&mut self, name: &str, value: &str) -> Result<(), Error> {
        self.selection.choices.knobs.push(checked(name, value)?);
        Ok(())
    }

    /// Makes every run say which of its instructions ran on which path.
    pub(crate) fn record_coverage(&mut self) {
        let knobs = &mut self.selection.choices.common_knobs;
        knobs.push(("COVERAGE".into(), "1".into()));
    }

    /// Takes the generator's filter from an environment, and those knobs that cannot make two modes
    /// alike. It gives the variables that it left.
    pub fn inherit(
        &mut self,
        variables: impl IntoIterator<Item = (OsString, OsString)>,
    ) -> Result<Vec<String>, Error> {
        let variables = Vec::from_iter(variables);
        self.inherit_filter(&variables)?;
        let mut left = Vec::new();
        for (knob, variable, value) in knob_variables(variables) {
            let setting = checked(&variable, &value)?;
            if knob.is_inherited() {
                self.selection.choices.common_knobs.push(setting)
            } else {
                left.push(variable)
            }
        }
        Ok(left)
    }

    /// The modes that it compares.
    pub fn modes(&self) -> &[&'static ModeDefinition] {
        &self.selection.definitions
    }

    /// The lineup of a program that draws no options.
    pub fn lineup(&self) -> Lineup {
        self.embedded(Path::new("")).lineup(Draw::Nothing)
    }

    /// The lineup of a fuzz input's program: every mode, under the options that it draws.
    pub fn lineup_for(&self, program: &Program) -> Lineup {
        self.embedded(Path::new("")).lineup(Draw::Input(
            Target::Jitfuzz,
            program,
            &InputFlags::default(),
        ))
    }

    /// The embedded VM as it is chosen here. Its workers run `executable`.
    pub(crate) fn subject(&self, executable: &Path) -> Result<Subject, Error> {
        Ok(self.embedded(executable))
    }

    fn embedded(&self, executable: &Path) -> Subject {
        let backend = EmbeddedBackend {
            executable: executable.into(),
            control_fuel: self.control_fuel,
        };
        Subject {
            backend: Arc::new(backend),
            choices: self.selection.choices.clone(),
        }
    }
}

/// The spelling of a mode that runs on this machine.
pub(super) fn available(name: &str) -> Result<ModeName, Error> {
    let mode = ModeDefinition::named(name)?;
    if !mode.is_available() {
        let cause = format!("mode `{name}` is missing: the compilers need x86-64 Linux");
        return Err(Error::Unavailable(cause));
    }
    Ok(mode.name().into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Mode;

    fn knobs(mode: &Mode) -> String {
        mode.knobs()
            .map(|(name, value)| format!("{name}={value}"))
            .collect::<Vec<_>>()
            .join(" ")
    }

    #[test]
    fn a_stale_export_cannot_change_a_tier() {
        let mut plan = Plan::default();
        let variables = [
            ("JITFUZZ_DISABLE_JIT", "1"),
            ("CRATONVM_DBG_GC_STRESS", "64k"),
            ("JITFUZZ_OTHER", "x"),
        ];
        let left = plan
            .inherit(variables.map(|(name, value)| (name.into(), value.into())))
            .unwrap();
        assert_eq!(left, ["JITFUZZ_DISABLE_JIT"]);
        assert_eq!(
            plan.inherited().collect::<Vec<_>>(),
            ["JITFUZZ_DBG_GC_STRESS=65536"]
        );
        assert!(
            plan.inherit([("JITFUZZ_JIT_THRESHOLD".into(), "0".into())])
                .is_err()
        );
    }

    #[test]
    fn extra_knobs_spare_the_reference_and_deoptimization_gets_both_compilers() {
        let mut plan = Plan::default();
        plan.set_modes(["nojit", "forced-deopt", "deopt-stress", "NOJIT"])
            .unwrap();
        plan.set_knob("CRATONVM_DEOPT_REAL", "true").unwrap();
        let lineup = plan.lineup();
        let both = ["JIT_NO_IR=1 DEOPT_REAL=1", "JIT_FORCE_C2=1 DEOPT_REAL=1"];
        assert_eq!(
            lineup.modes.iter().map(knobs).collect::<Vec<_>>(),
            [&[""][..], &both, &both].concat()
        );
        assert_eq!(lineup.modes[0], lineup.reference);
    }
}
