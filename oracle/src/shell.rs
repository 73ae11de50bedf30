//! Commands for a user to paste. Every word is quoted, so that a path stays text whatever it holds.

use std::ffi::OsStr;
use std::fmt;

use crate::knobs::variable;

#[derive(Clone, Debug, Default)]
pub(crate) struct ShellCommand {
    words: Vec<String>,
}

impl ShellCommand {
    /// Opens with assignments of knobs.
    pub(crate) fn with_knobs<'a>(knobs: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        Self {
            words: knobs
                .into_iter()
                .map(|(knob, value)| format!("{}={}", variable(knob), quote(value)))
                .collect(),
        }
    }

    /// Adds an assignment, which must come before the first argument. The name must be one that a shell takes.
    pub(crate) fn assign(mut self, name: &str, value: &OsStr) -> Self {
        self.words
            .push(format!("{name}={}", quote(&value.to_string_lossy())));
        self
    }

    pub(crate) fn arg(mut self, word: impl AsRef<OsStr>) -> Self {
        self.words.push(quote(&word.as_ref().to_string_lossy()));
        self
    }

    pub(crate) fn args(self, words: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        words.into_iter().fold(self, Self::arg)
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
