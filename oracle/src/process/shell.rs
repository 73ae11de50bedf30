//! Commands for a user to paste. Every word is quoted, so that a path stays text whatever it holds.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fmt;
use std::path::Path;

#[derive(Clone, Debug, Default)]
pub(crate) struct ShellCommand {
    words: Vec<String>,
}

impl ShellCommand {
    /// Adds an assignment, which must come before the first argument. The name must be one that a shell takes.
    pub(crate) fn assign(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.words.push(format!(
            "{name}={}",
            quote(&value.as_ref().to_string_lossy())
        ));
        self
    }

    pub(crate) fn arg(mut self, word: impl AsRef<OsStr>) -> Self {
        self.words.push(quote(&word.as_ref().to_string_lossy()));
        self
    }

    pub(crate) fn args(self, words: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        words.into_iter().fold(self, Self::arg)
    }

    /// The same command, after a change of folder.
    pub(crate) fn inside(mut self, folder: &Path) -> Self {
        let change = ["cd".into(), quote(&folder.to_string_lossy()), "&&".into()];
        self.words.splice(..0, change);
        self
    }

    pub(crate) fn option(self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.arg(name).arg(value)
    }
}

fn quote(word: &str) -> String {
    shlex::Quoter::new()
        .allow_nul(true)
        .quote(word)
        .expect("only a NUL is ever refused")
        .into_owned()
}

impl fmt::Display for ShellCommand {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.words.join(" "))
    }
}

/// A process to start, or to print for a user to start.
pub(crate) struct Launch {
    pub(crate) cleared: Vec<OsString>,
    pub(crate) variables: BTreeMap<String, String>,
    pub(crate) executable: OsString,
    pub(crate) arguments: Vec<OsString>,
}

impl From<Launch> for ShellCommand {
    fn from(launch: Launch) -> Self {
        let mut command = Self::default();
        if !(launch.cleared.is_empty() && launch.variables.is_empty()) {
            command = launch
                .cleared
                .iter()
                .fold(command.arg("env"), |command, name| {
                    command.option("-u", name)
                });
        }
        let variables = launch
            .variables
            .iter()
            .map(|(name, value)| format!("{name}={value}"));
        command
            .args(variables)
            .arg(launch.executable)
            .args(launch.arguments)
    }
}
