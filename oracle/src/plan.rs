//! What the user asked for, checked once, and from it the lineup of each program.

use std::ffi::OsString;

use jitfuzz_classfile::ClassFile;
use jitfuzz_classgen::{Filter, Program};

use crate::embedded::Compilers;
use crate::executor::Setting;
use crate::knobs::{checked, knob_variables, variable};
use crate::mode_draw::ModeDraw;
use crate::shell::ShellCommand;
use crate::tuning::{BASELINE_ALONE, OPTIMIZER_ALONE, Tuning};
use crate::{Error, Lineup, Mode, ModeDefinition, filter};

/// The modes of the embedded VM to compare, and the knobs on top of them.
#[derive(Clone, Debug)]
pub struct Plan {
    pub(crate) reference: &'static ModeDefinition,
    pub(crate) modes: Vec<&'static ModeDefinition>,
    /// From the environment. They apply to the reference too.
    pub(crate) inherited: Vec<Setting>,
    pub(crate) extra: Vec<Setting>,
    /// From the environment too. It narrows what is generated.
    pub(crate) filter: Filter,
    control_fuel: u16,
}

impl Default for Plan {
    /// The default modes that this machine has, against `nojit`.
    fn default() -> Self {
        let modes = ModeDefinition::DEFAULT
            .iter()
            .filter(|mode| mode.is_available())
            .collect();
        Self {
            reference: &ModeDefinition::DEFAULT[0],
            modes,
            inherited: Vec::new(),
            extra: Vec::new(),
            filter: Filter::default(),
            control_fuel: Self::CONTROL_FUEL,
        }
    }
}

impl Plan {
    /// How many heuristic decisions of each compilation an input may perturb, unless that is set.
    pub const CONTROL_FUEL: u16 = 20;

    /// Lets an input perturb this many heuristic decisions of each compilation. With 0 it perturbs none.
    pub fn set_control_fuel(&mut self, decisions: u16) {
        self.control_fuel = decisions;
    }

    pub(crate) fn control_fuel(&self) -> u16 {
        self.control_fuel
    }

    /// The flag that repeats that setting, unless it is the default.
    pub(crate) fn control_fuel_flag(&self) -> Option<String> {
        (self.control_fuel != Self::CONTROL_FUEL).then(|| format!("--fuel={}", self.control_fuel))
    }

    /// The start of a command that inherits the same knobs and filter.
    pub(crate) fn command(&self) -> ShellCommand {
        ShellCommand::with_knobs(
            self.environment()
                .iter()
                .map(|(name, value)| (&**name, &**value)),
        )
    }

    fn environment(&self) -> Vec<Setting> {
        self.inherited
            .iter()
            .cloned()
            .chain(filter::settings(&self.filter))
            .collect()
    }

    /// What generated programs are narrowed to.
    pub fn filter(&self) -> &Filter {
        &self.filter
    }

    /// Takes this mode's result as right.
    pub fn set_reference(&mut self, name: &str) -> Result<(), Error> {
        self.reference = available(name)?;
        Ok(())
    }

    /// Compares these modes, each once.
    pub fn set_modes(
        &mut self,
        names: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<(), Error> {
        self.modes.clear();
        for name in names {
            let mode = available(name.as_ref())?;
            if !self.modes.contains(&mode) {
                self.modes.push(mode);
            }
        }
        Ok(())
    }

    /// Sets a knob on top of every mode but the reference.
    pub fn set_knob(&mut self, name: &str, value: &str) -> Result<(), Error> {
        self.extra.push(checked(name, value)?);
        Ok(())
    }

    /// Takes the generator's filter from an environment, and those knobs that cannot make two modes alike. It gives the
    /// variables that it left.
    pub fn inherit(
        &mut self,
        variables: impl IntoIterator<Item = (OsString, OsString)>,
    ) -> Result<Vec<String>, Error> {
        let (variables, mut left) = (variables.into_iter().collect::<Vec<_>>(), Vec::new());
        self.inherit_filter(&variables)?;
        for (knob, variable, value) in knob_variables(variables) {
            let setting = checked(&variable, &value)?;
            if knob.is_inherited() {
                self.inherited.push(setting)
            } else {
                left.push(variable)
            }
        }
        Ok(left)
    }

    /// Takes the generator's filter alone, as for another JVM, whose variables are its own.
    pub fn inherit_filter(&mut self, variables: &[(OsString, OsString)]) -> Result<(), Error> {
        self.filter = filter::read(variables)?;
        Ok(())
    }

    /// What it took from the environment, as `JITFUZZ_NAME=value`.
    pub fn inherited(&self) -> impl Iterator<Item = String> {
        self.environment()
            .into_iter()
            .map(|(name, value)| format!("{}={value}", variable(&name)))
    }

    /// The modes that it compares.
    pub fn modes(&self) -> &[&'static ModeDefinition] {
        &self.modes
    }

    /// The lineup of a program that draws no options.
    pub fn lineup(&self) -> Lineup {
        self.tuned_lineup(None)
    }

    /// The lineup of a fuzz input's program: every mode, under the options that it draws.
    pub fn lineup_for(&self, program: &Program) -> Lineup {
        self.tuned_lineup(Some(program))
    }

    /// The plan with only the modes that a program draws, given its classes. One of the record format
    /// draws them all.
    pub(crate) fn drawn_by(&self, program: &Program, classes: &[ClassFile]) -> Self {
        let mut plan = self.clone();
        if let Some(draw) = program.mode_tuning().map(ModeDraw) {
            let drawn = draw.choose(&self.modes, classes);
            plan.modes.retain(|mode| drawn.contains(&mode.name()));
            plan.extra.extend(draw.shortcut());
        }
        plan
    }

    /// The lineup under the options that a program draws, if one is given.
    pub(crate) fn tuned_lineup(&self, program: Option<&Program>) -> Lineup {
        let tuning = program.map(|program| Tuning::of(program, self.control_fuel));
        let reference = Mode {
            knobs: self.inherited.clone(),
            ..Mode::new(self.reference.name())
        };
        let modes = self.modes.iter().flat_map(|&mode| {
            if mode == self.reference {
                vec![reference.clone()]
            } else {
                self.runs(mode, tuning.as_ref())
            }
        });
        Lineup {
            modes: modes.collect(),
            reference,
        }
    }

    /// The lineup where the reference is another VM, so that no mode of ours is spared the extra knobs.
    pub(crate) fn foreign_lineup(&self, reference: Mode) -> Lineup {
        Lineup {
            reference,
            modes: self
                .modes
                .iter()
                .flat_map(|mode| self.runs(mode, None))
                .collect(),
        }
    }

    fn runs(&self, mode: &'static ModeDefinition, tuning: Option<&Tuning>) -> Vec<Mode> {
        match (tuning, mode.compilers) {
            (Some(tuning), _) => vec![self.mode(mode, tuning.knobs(mode))],
            (None, Compilers::Each) => [BASELINE_ALONE, OPTIMIZER_ALONE]
                .map(|it| self.mode(mode, vec![it]))
                .into(),
            (None, _) => vec![self.mode(mode, Vec::new())],
        }
    }

    /// A mode with a program's own knobs, under those of the user.
    pub(crate) fn mode(&self, mode: &'static ModeDefinition, mut knobs: Vec<Setting>) -> Mode {
        knobs.extend(self.inherited.iter().chain(&self.extra).cloned());
        Mode {
            knobs,
            ..Mode::new(mode.name())
        }
    }
}

pub(crate) fn available(name: &str) -> Result<&'static ModeDefinition, Error> {
    Some(ModeDefinition::named(name)?)
        .filter(|mode| mode.is_available())
        .ok_or_else(|| {
            Error::Unavailable(format!(
                "mode `{name}` is missing: the compilers need x86-64 Linux"
            ))
        })
}

#[cfg(test)]
mod tests {
    use super::*;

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
