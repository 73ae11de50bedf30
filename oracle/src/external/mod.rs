//! A JVM that is not ours as the subject: HotSpot, or whatever a profile starts.

mod process;
mod profile;
mod staged;

use std::ffi::OsString;
use std::path::{self, Path};

use crate::executor::Setting;
use crate::hotspot::{Jvm, Scope, Tier, Variations, is_overridden};
use crate::reduce::Specimen;
use crate::shell::ShellCommand;
use crate::stop::Stop;
use crate::{Error, Executor, HotSpot, Jdk, Lineup, Mode, stored};
use process::{Launch, Process};
use profile::{Profile, Source};
pub(crate) use staged::Staged;

/// Another JVM, the modes of it to compare, and the flags and variables on top of them.
#[derive(Clone, Debug)]
pub struct ExternalVm {
    driver: Driver,
    /// What `--vm` calls it.
    argument: OsString,
    pub(crate) reference: String,
    pub(crate) modes: Vec<String>,
    flags: Vec<String>,
    variables: Vec<Setting>,
}

#[derive(Clone, Debug)]
enum Driver {
    HotSpot(Variations),
    Profile(Profile),
}

pub(crate) fn unknown_mode(name: &str, vm: &str, modes: &[&str]) -> Error {
    Error::Usage(format!(
        "unknown mode `{name}`; {vm} has {}",
        modes.join(", ")
    ))
}

fn check_variable(name: &str) -> Result<(), String> {
    let is_valid = !name.is_empty() && !name.starts_with('-') && !name.contains(['=', '\0']);
    is_valid
        .then_some(())
        .ok_or_else(|| format!("`{name}` is no name for an environment variable"))
}

impl ExternalVm {
    /// A JDK's HotSpot. The reference is `xint`, and the modes are `c1`, `c2`, `c2-profile`, `tiered-osr` and `c2-stress`.
    pub fn hotspot(jdk: &Jdk) -> Result<Self, Error> {
        let jvm = Jvm::probe(jdk)?;
        if !jvm.has_compilers() {
            let java = jdk.java().display();
            return Err(Error::Unavailable(format!(
                "{java} is no HotSpot with C1 and C2; describe it in a profile"
            )));
        }
        Ok(Self::new(
            Driver::HotSpot(Variations::of(jvm)?),
            "hotspot".into(),
        ))
    }

    /// The profile that comes with jitfuzz for CratonVM. `variables` is the environment, which has `CRATONVM_BIN`.
    pub fn cratonvm(variables: &[(OsString, OsString)]) -> Result<Self, Error> {
        let no_jdk = || unreachable!("its command has no `java`");
        let profile = Profile::parse("cratonvm".as_ref(), profile::CRATONVM, variables, no_jdk)?;
        Ok(Self::new(Driver::Profile(profile), "cratonvm".into()))
    }

    /// The VM of a profile. `variables` is the environment. `jdk` is asked for only if the profile's command is `{java}`.
    pub fn from_profile(
        file: &Path,
        variables: &[(OsString, OsString)],
        jdk: impl FnOnce() -> Result<Jdk, Error>,
    ) -> Result<Self, Error> {
        let profile = Profile::parse(file, &stored::read_text(file)?, variables, jdk)?;
        Ok(Self::new(
            Driver::Profile(profile),
            path::absolute(file).map_err(Error::at(file))?.into(),
        ))
    }

    fn new(driver: Driver, argument: OsString) -> Self {
        let mut modes: Vec<_> = driver.modes().into_iter().map(String::from).collect();
        Self {
            driver,
            argument,
            reference: modes.remove(0),
            modes,
            flags: Vec::new(),
            variables: Vec::new(),
        }
    }

    /// `hotspot`, or the name in its profile.
    pub fn name(&self) -> &str {
        match &self.driver {
            Driver::HotSpot(_) => "hotspot",
            Driver::Profile(profile) => &profile.name,
        }
    }

    /// Its name, with its version where that is known.
    pub(crate) fn description(&self) -> String {
        self.jvm().map_or_else(
            || self.name().into(),
            |jvm| format!("hotspot {}", jvm.version),
        )
    }

    /// Takes this mode's result as right.
    pub fn set_reference(&mut self, name: &str) -> Result<(), Error> {
        self.reference = self.mode_named(name)?;
        Ok(())
    }

    /// Compares these modes, each once.
    pub fn set_modes(
        &mut self,
        names: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<(), Error> {
        self.modes.clear();
        for name in names {
            let name = self.mode_named(name.as_ref())?;
            if !self.modes.contains(&name) {
                self.modes.push(name);
            }
        }
        Ok(())
    }

    /// Puts flags on top of every mode but the reference. HotSpot is started once, to see that it takes them.
    pub fn set_flags(&mut self, flags: Vec<String>) -> Result<(), Error> {
        if let Some(jvm) = self.jvm().filter(|_| !flags.is_empty()) {
            if let Some(stray) = flags.iter().find(|flag| !flag.starts_with('-')) {
                return Err(Error::Usage(format!(
                    "`{stray}` is no flag of `java`, which would run it as a class"
                )));
            }
            self.modes
                .iter()
                .try_for_each(|name| jvm.check(&Mode::new(name.clone()).with_flags(&flags)))?;
        }
        self.flags = flags;
        Ok(())
    }

    /// Sets an environment variable in every mode but the reference.
    pub fn set_variable(&mut self, name: &str, value: &str) -> Result<(), Error> {
        check_variable(name).map_err(Error::Usage)?;
        self.variables
            .push((name.to_owned().into(), value.to_owned().into()));
        Ok(())
    }

    pub(crate) fn mode_named(&self, name: &str) -> Result<String, Error> {
        let modes = self.driver.modes();
        let found = modes
            .iter()
            .find(|mode| mode.eq_ignore_ascii_case(name.trim()));
        found
            .map(|&mode| mode.into())
            .ok_or_else(|| unknown_mode(name, self.name(), &modes))
    }

    pub(crate) fn jvm(&self) -> Option<&Jvm> {
        if let Driver::HotSpot(variations) = &self.driver {
            Some(&variations.jvm)
        } else {
            None
        }
    }

    pub(crate) fn executor(&self, stop: Stop) -> Box<dyn Executor> {
        match &self.driver {
            Driver::HotSpot(variations) => Box::new(HotSpot::on(variations.jvm.clone(), stop)),
            Driver::Profile(profile) => Box::new(Process {
                profile: profile.clone(),
                stop,
                loaded: None,
            }),
        }
    }

    /// The lineup of a seed's program, or of one that has no seed.
    pub(crate) fn lineup(&self, seed: Option<u64>) -> Lineup {
        let reference = Mode::new(self.reference.clone());
        let runs = |name: &String| {
            let variations = match (&self.driver, Tier::named(name), seed) {
                _ if *name == self.reference => return vec![reference.clone()],
                (Driver::HotSpot(variations), Ok(tier), Some(seed)) => {
                    vec![variations.drawn(tier, seed)]
                }
                (Driver::HotSpot(variations), Ok(tier), None) => variations.matrix(tier),
                _ => vec![Vec::new()],
            };
            variations
                .into_iter()
                .map(|flags| self.mode(name, flags, Vec::new()))
                .collect()
        };
        Lineup::new(
            reference.clone(),
            self.modes.iter().flat_map(runs).collect(),
        )
    }

    /// A mode with flags and variables of a program's own, under those of the user.
    pub(crate) fn mode(&self, name: &str, mut flags: Vec<String>, mut knobs: Vec<Setting>) -> Mode {
        if let Driver::HotSpot(variations) = &self.driver {
            flags = variations.known(flags);
            flags.retain(|ours| !self.flags.iter().any(|users| is_overridden(ours, users)));
        }
        knobs.extend(self.variables.iter().cloned());
        Mode {
            name: name.to_owned().into(),
            knobs,
            flags,
        }
        .with_flags(&self.flags)
    }

    /// The plain command that runs a program in a mode.
    pub(crate) fn command(
        &self,
        mode: &Mode,
        class_path: &Path,
        specimen: &Specimen,
    ) -> Result<ShellCommand, Error> {
        let main_class = specimen.main_class.replace('/', ".");
        let launch = match &self.driver {
            Driver::Profile(profile) => profile.launch(mode, class_path, &main_class)?,
            Driver::HotSpot(Variations { jvm, .. }) => {
                let flags = jvm.arguments(
                    mode,
                    &Scope::of(specimen.classes.iter().map(|class| &*class.name)),
                )?;
                let program = ["-cp".into(), class_path.into(), main_class.into()];
                Launch {
                    cleared: Vec::new(),
                    variables: mode
                        .knobs()
                        .map(|(name, value)| (name.into(), value.into()))
                        .collect(),
                    executable: jvm.jdk.java().into(),
                    arguments: flags
                        .into_iter()
                        .map(OsString::from)
                        .chain(program)
                        .collect(),
                }
            }
        };
        Ok(launch.into())
    }

    /// The variable that a command of ours needs to find it.
    pub(crate) fn location(&self) -> Option<(&str, &OsString)> {
        match &self.driver {
            Driver::Profile(Profile {
                source: Source::Variable(name, value),
                ..
            }) => Some((name, value)),
            _ => None,
        }
    }

    /// Adds the options that choose it and its reference to a command of ours.
    pub(crate) fn choose_in(&self, command: ShellCommand) -> ShellCommand {
        let mut command = command.option("--vm", &self.argument);
        if let Driver::HotSpot(Variations {
            jvm: Jvm { jdk, .. },
            ..
        })
        | Driver::Profile(Profile {
            source: Source::Java(jdk),
            ..
        }) = &self.driver
        {
            command = command.option("--java", jdk.java());
        }
        if self.reference == self.driver.modes()[0] {
            command
        } else {
            command.option("--reference", &self.reference)
        }
    }

    /// The options that put the user's flags and variables on top again.
    pub(crate) fn extras(&self) -> impl Iterator<Item = String> {
        let variables = self
            .variables
            .iter()
            .map(|(name, value)| format!("--extra-env={name}={value}"));
        self.flags
            .iter()
            .map(|flag| format!("--vm-flag={flag}"))
            .chain(variables)
    }
}

impl Driver {
    /// The default reference first.
    fn modes(&self) -> Vec<&str> {
        match self {
            Self::HotSpot(_) => Tier::ALL.map(Tier::name).into(),
            Self::Profile(profile) => profile.modes.iter().map(|mode| &*mode.name).collect(),
        }
    }
}
