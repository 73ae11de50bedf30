//! The four axes on which both lanes run their seeds.

use std::fmt;

use clap::ValueEnum;
use jitfuzz_classgen::{ClassVersion, SeedOptions, Shape};
use jitfuzz_oracle::{Error, Settings};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Axis {
    /// The default modes
    Default,
    /// A collection after every 64 KiB of allocation
    GcStress,
    /// Compiled code leaves at its first guard, and the rebuilt frame is checked
    EagerDeopt,
    /// Classes of version 49, which the other verifier checks
    NoStackMaps,
}

impl Axis {
    fn knobs(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Default | Self::NoStackMaps => &[],
            Self::GcStress => &[("DBG_GC_STRESS", "65536")],
            Self::EagerDeopt => &[
                ("DEOPT_EAGER", "1"),
                ("DEOPT_REAL", "1"),
                ("DEOPT_VERIFY", "1"),
            ],
        }
    }

    /// The modes on which it has a bearing, unless that is all of the default ones.
    fn modes(self) -> Option<[&'static str; 5]> {
        match self {
            Self::Default | Self::GcStress => None,
            Self::EagerDeopt => Some(["nojit", "direct-emit", "ir-jit", "osr-eager", "moving-gc"]),
            Self::NoStackMaps => Some([
                "nojit",
                "interp-decoded",
                "ir-jit",
                "osr-eager",
                "forced-deopt",
            ]),
        }
    }

    /// What seeds stand for on it, unless flags say otherwise.
    pub fn seed_options(
        self,
        shape: Option<Shape>,
        settings: &Settings,
    ) -> Result<SeedOptions, Error> {
        let mut options = settings.plan.seed_options(shape)?;
        if self == Self::NoStackMaps {
            options.class_version = ClassVersion::V49;
        }
        Ok(options)
    }

    /// Another JVM has none of our knobs.
    pub fn suits(self, settings: &Settings) -> bool {
        settings.plan.vm_name().is_none() || self.knobs().is_empty()
    }

    /// Sets its knobs, and its modes unless the user has named some.
    pub fn apply(self, settings: &mut Settings, modes_are_named: bool) -> Result<(), Error> {
        if !self.suits(settings) {
            return Err(Error::Usage(format!(
                "the {self} axis sets knobs of the embedded VM; leave out --vm"
            )));
        }
        if let Some(modes) = self
            .modes()
            .filter(|_| !modes_are_named && settings.plan.vm_name().is_none())
        {
            settings.plan.set_modes(modes)?;
        }
        self.knobs()
            .iter()
            .try_for_each(|(knob, value)| settings.plan.set_knob(knob, value))
    }
}

impl fmt::Display for Axis {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(
            self.to_possible_value()
                .expect("no axis is hidden")
                .get_name(),
        )
    }
}
