//! The public handle on a JVM that is not ours.

use std::ffi::OsString;
use std::path::Path;

use super::{hotspot, profile};
use crate::backend::Subject;
use crate::model::{Error, Mode};
use crate::process::Jdk;

/// Another JVM, the modes of it to compare, and the flags and variables on top of them.
#[derive(Clone, Debug)]
pub struct ExternalVm {
    pub(super) subject: Subject,
}

impl ExternalVm {
    /// A JDK's HotSpot. The reference is `xint`, and the modes are `c1`, `c2`, `c2-profile`, `tiered-osr`
    /// and `c2-stress`. A program with no seed runs in `default` too.
    pub fn hotspot(jdk: &Jdk) -> Result<Self, Error> {
        hotspot::subject(jdk).map(Self::of)
    }

    /// The profile that comes with jitfuzz for CratonVM. `variables` is the environment, which has `CRATONVM_BIN`.
    pub fn cratonvm(variables: &[(OsString, OsString)]) -> Result<Self, Error> {
        profile::cratonvm(variables).map(Self::of)
    }

    /// The VM of a profile. `variables` is the environment. `jdk` is asked for only if the profile's
    /// command is `{java}`.
    pub fn from_profile(
        file: &Path,
        variables: &[(OsString, OsString)],
        jdk: impl FnOnce() -> Result<Jdk, Error>,
    ) -> Result<Self, Error> {
        profile::from_file(file, variables, jdk).map(Self::of)
    }

    pub(super) fn of(subject: Subject) -> Self {
        Self { subject }
    }

    /// `hotspot`, or the name in its profile.
    pub fn name(&self) -> &str {
        self.subject.backend.name().unwrap_or_default()
    }

    /// Its modes, the reference first, each with the flags that make it where those are ours.
    #[doc(hidden)]
    pub fn modes(&self) -> Vec<(&str, Vec<String>)> {
        let Subject { backend, choices } = &self.subject;
        let names = [&choices.reference].into_iter().chain(&choices.modes);
        let names = names.chain(&choices.file_modes);
        names
            .map(|name| (&**name, backend.flags_of(name)))
            .collect()
    }

    /// Takes this mode's result as right.
    pub fn set_reference(&mut self, name: &str) -> Result<(), Error> {
        self.subject.choices.reference = self.subject.backend.mode_named(name)?;
        Ok(())
    }

    /// Compares these modes, each once.
    pub fn set_modes(
        &mut self,
        names: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<(), Error> {
        let Subject { backend, choices } = &mut self.subject;
        choices.set_modes(names, |name| backend.mode_named(name))
    }

    /// Puts flags on top of every mode but the reference. HotSpot is started once, to see that it takes them.
    pub fn set_flags(&mut self, flags: Vec<String>) -> Result<(), Error> {
        self.check(&flags, &self.subject.choices.common_flags)?;
        self.subject.choices.flags = flags;
        Ok(())
    }

    /// Gives flags to every mode, the reference too. Where a mode sets the same flag, the mode's holds.
    pub fn set_common_flags(&mut self, flags: Vec<String>) -> Result<(), Error> {
        if !flags.is_empty() {
            self.subject
                .backend
                .check_flags(&self.subject.reference(), &flags)?;
            self.check(&self.subject.choices.flags, &flags)?;
        }
        self.subject.choices.common_flags = flags;
        Ok(())
    }

    fn check(&self, flags: &[String], common: &[String]) -> Result<(), Error> {
        let Subject { backend, choices } = &self.subject;
        if flags.is_empty() && common.is_empty() && choices.knobs.is_empty() {
            return Ok(());
        }
        for name in &choices.modes {
            let mode = Mode::new(name.clone())
                .with_knobs(choices.knobs.clone())
                .with_flags(flags);
            backend.check_flags(&mode, common)?;
        }
        Ok(())
    }

    /// Sets an environment variable in every mode but the reference.
    pub fn set_variable(&mut self, name: &str, value: &str) -> Result<(), Error> {
        let variable = self.subject.backend.checked_knob(name, value)?;
        self.subject.choices.knobs.push(variable);
        Ok(())
    }
}
