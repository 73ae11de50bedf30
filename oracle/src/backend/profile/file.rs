//! A VM profile: a JSON file that says how to start a JVM, and what each of its modes sets.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{self, Path};

use serde::Deserialize;

use crate::backend::{check_variable, unknown_mode};
use crate::model::{Error, Invocation, Mode};
use crate::process::{Jdk, Launch, files};

const FLAGS: &str = "{flags}";
const CLASS_PATH: &str = "{classpath}";
const MAIN: &str = "{main}";
const JAVA: &str = "{java}";

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Profile {
    pub(super) name: String,
    command: Vec<String>,
    /// Variables whose names start so are not inherited.
    #[serde(default)]
    clear_env: Vec<String>,
    /// These are inherited all the same.
    #[serde(default)]
    keep_env: Vec<String>,
    #[serde(default)]
    env: BTreeMap<String, String>,
    /// What marks a line of stderr as a rejection by the compiler's verifier.
    pub(super) rejection: Option<String>,
    /// The first is the reference.
    pub(super) modes: Vec<ProfileMode>,
    /// The first word of the command, resolved.
    #[serde(skip)]
    executable: OsString,
    /// The variables that `clear_env` met.
    #[serde(skip)]
    cleared: Vec<OsString>,
    /// The variable that names the executable, or the JDK that is it.
    #[serde(skip)]
    pub(super) source: Source,
}

#[derive(Clone, Debug, Default)]
pub(super) enum Source {
    #[default]
    Literal,
    Variable(String, OsString),
    Java(Jdk),
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ProfileMode {
    pub(super) name: String,
    #[serde(default)]
    flags: Vec<String>,
    #[serde(default)]
    env: BTreeMap<String, String>,
    /// What stderr holds if the mode took its path.
    pub(super) confirmed_by: Option<String>,
}

/// The name in `${NAME}`.
fn variable_in(word: &str) -> Option<&str> {
    word.strip_prefix("${")?.strip_suffix('}')
}

impl Profile {
    /// Checks a profile's text, and finds its executable.
    pub(super) fn parse(
        file: &Path,
        text: &str,
        variables: &[(OsString, OsString)],
        jdk: impl FnOnce() -> Result<Jdk, Error>,
    ) -> Result<Self, Error> {
        let mut profile: Self = files::parse(file, text)?;
        profile
            .check()
            .map_err(|cause| Error::damaged(file, cause))?;
        let first = profile.command.remove(0);
        let variable = |name: &str| {
            variables
                .iter()
                .find(|(key, value)| key == name && !value.is_empty())
        };
        let (executable, base) = match variable_in(&first) {
            Some(name) => {
                let unset = || {
                    Error::Unavailable(format!("set {name} to the executable of {}", profile.name))
                };
                let (_, value) = variable(name).ok_or_else(unset)?;
                profile.source = Source::Variable(name.into(), OsString::new());
                (value.clone(), Path::new(""))
            }
            None if first == JAVA => {
                let jdk = jdk()?;
                profile.source = Source::Java(jdk.clone());
                (jdk.java().into(), Path::new(""))
            }
            None => (first.into(), file.parent().unwrap_or(file)),
        };
        // A run has a working folder of its own. A bare name is for the system to look up.
        let is_path = Path::new(&executable).components().nth(1).is_some();
        profile.executable = if is_path {
            path::absolute(base.join(executable))
                .map_err(Error::at(file))?
                .into()
        } else {
            executable
        };
        if let Source::Variable(_, value) = &mut profile.source {
            value.clone_from(&profile.executable);
        }
        let is_cleared = |name: &&OsString| {
            profile
                .clear_env
                .iter()
                .any(|it| name.to_string_lossy().starts_with(it))
                && !profile.keep_env.iter().any(|kept| **name == **kept)
        };
        profile.cleared = variables
            .iter()
            .map(|(name, _)| name)
            .filter(is_cleared)
            .cloned()
            .collect();
        profile.cleared.sort();
        Ok(profile)
    }

    fn check(&self) -> Result<(), String> {
        let arguments = self.command.get(1..).unwrap_or_default();
        let is_plain = |name: &str| {
            name.chars()
                .all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
        };
        if let Some(name) = self
            .command
            .first()
            .and_then(|first| variable_in(first))
            .filter(|name| !is_plain(name))
        {
            return Err(format!("`{name}` is no name for an environment variable"));
        }
        if let Some(missing) = [CLASS_PATH, MAIN]
            .iter()
            .find(|it| !arguments.iter().any(|word| word.contains(*it)))
        {
            return Err(format!(
                "`command` needs an executable, and then {missing} among its arguments"
            ));
        }
        if !arguments.iter().any(|word| word == FLAGS) {
            return Err(format!("`command` needs {FLAGS} as an argument of its own"));
        }
        if self.modes.len() < 2 {
            return Err("`modes` needs the reference, and a mode to compare with it".into());
        }
        for (index, mode) in self.modes.iter().enumerate() {
            let name = &mode.name;
            if name.is_empty() || name.contains([',', ' ']) {
                return Err(format!(
                    "`{name}` is no name for a mode: it is empty, or has a comma or a space"
                ));
            } else if self.modes[..index]
                .iter()
                .any(|other| other.name.eq_ignore_ascii_case(name))
            {
                return Err(format!("two modes are named `{name}`"));
            }
            mode.env
                .keys()
                .chain(self.env.keys())
                .try_for_each(|name| check_variable(name))?;
        }
        let marks = self
            .modes
            .iter()
            .flat_map(|mode| &mode.confirmed_by)
            .chain(&self.rejection);
        if marks.chain(&self.clear_env).any(String::is_empty) {
            return Err("an empty text in `confirmed_by`, `rejection` or `clear_env` would match everything".into());
        }
        Ok(())
    }

    pub(super) fn mode(&self, name: &str) -> Result<&ProfileMode, Error> {
        let names = || {
            self.modes
                .iter()
                .map(|mode| &*mode.name)
                .collect::<Vec<_>>()
        };
        self.modes
            .iter()
            .find(|mode| mode.name == name)
            .ok_or_else(|| unknown_mode(name, &self.name, &names()))
    }

    pub(super) fn launch(
        &self,
        mode: &Mode,
        class_path: &OsStr,
        main_class: &str,
        invocation: &Invocation,
    ) -> Result<Launch, Error> {
        let own = self.mode(mode.name())?;
        let mut arguments = Vec::new();
        for word in &self.command {
            if word == FLAGS {
                let flags = invocation.flags.iter().chain(&own.flags).chain(&mode.flags);
                arguments.extend(flags.map(OsString::from));
            } else {
                let pieces: Vec<OsString> = word
                    .split(CLASS_PATH)
                    .map(|it| it.replace(MAIN, main_class).into())
                    .collect();
                arguments.push(pieces.join(class_path));
            }
        }
        arguments.extend(invocation.arguments.iter().map(OsString::from));
        let mut variables = self.env.clone();
        variables.extend(
            own.env.clone().into_iter().chain(
                mode.knobs()
                    .map(|(name, value)| (name.into(), value.into())),
            ),
        );
        Ok(Launch {
            cleared: self.cleared.clone(),
            variables,
            executable: self.executable.clone(),
            arguments,
        })
    }
}
