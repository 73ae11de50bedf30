//! A JVM that a JSON file describes, as a [`Backend`].

mod executor;
mod file;

use std::ffi::OsString;
use std::path::{self, Path};
use std::sync::Arc;

use super::find_mode;
use crate::backend::{Backend, Choices, Frontend, Subject};
use crate::model::{Error, Executor, Mode, ModeName, Testcase};
use crate::process::{Jdk, ShellCommand, Stop, files};
use executor::Process;
use file::{Profile, Source};

const CRATONVM: &str = include_str!("../../../profiles/cratonvm.json");

#[derive(Debug)]
struct ProfileBackend {
    profile: Profile,
    /// What `--vm` calls it.
    argument: OsString,
}

pub(super) fn cratonvm(variables: &[(OsString, OsString)]) -> Result<Subject, Error> {
    let no_jdk = || unreachable!("its command has no `java`");
    let profile = Profile::parse("cratonvm".as_ref(), CRATONVM, variables, no_jdk)?;
    Ok(subject(profile, "cratonvm".into()))
}

pub(super) fn from_file(
    file: &Path,
    variables: &[(OsString, OsString)],
    jdk: impl FnOnce() -> Result<Jdk, Error>,
) -> Result<Subject, Error> {
    let profile = Profile::parse(file, &files::read_text(file)?, variables, jdk)?;
    let argument = path::absolute(file).map_err(Error::at(file))?;
    Ok(subject(profile, argument.into()))
}

fn subject(profile: Profile, argument: OsString) -> Subject {
    let mut modes: Vec<_> = profile
        .modes
        .iter()
        .map(|mode| mode.name.clone().into())
        .collect();
    Subject {
        choices: Choices::new(modes.remove(0), modes),
        backend: Arc::new(ProfileBackend { profile, argument }),
    }
}

impl Backend for ProfileBackend {
    fn name(&self) -> Option<&str> {
        Some(&self.profile.name)
    }

    fn mode_named(&self, name: &str) -> Result<ModeName, Error> {
        find_mode(
            name,
            &self.profile.name,
            self.profile.modes.iter().map(|mode| &*mode.name),
        )
    }

    fn executor(&self, stop: &Stop) -> Result<Box<dyn Executor>, Error> {
        Ok(Box::new(Process {
            profile: self.profile.clone(),
            stop: stop.clone(),
            loaded: None,
        }))
    }

    fn frontend(&self) -> Frontend {
        let mut variables = Vec::new();
        let mut options = vec!["--vm".into(), self.argument.clone()];
        match &self.profile.source {
            Source::Literal => {}
            Source::Variable(name, value) => variables.push((name.clone(), value.clone())),
            Source::Java(jdk) => options.extend(["--java".into(), jdk.java().into()]),
        }
        Frontend::Command { variables, options }
    }

    fn runs_are_costly(&self) -> bool {
        true
    }

    fn has_launcher(&self) -> bool {
        true
    }

    fn run_command(
        &self,
        mode: &Mode,
        class_path: &Path,
        testcase: &Testcase,
    ) -> Result<Option<ShellCommand>, Error> {
        let main_class = testcase.main_class.replace('/', ".");
        Ok(Some(
            self.profile.launch(mode, class_path, &main_class)?.into(),
        ))
    }
}
