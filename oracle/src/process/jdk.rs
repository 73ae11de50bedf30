//! Finds `java` and `javac`, and runs them as plain processes whose behaviour no variable of the user's changes.

use std::env::consts::EXE_SUFFIX;
use std::ffi::OsStr;
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use crate::model::Error;
use crate::process::capture;

/// An installed Java runtime, with or without a compiler.
#[derive(Clone, Debug)]
pub struct Jdk {
    java: PathBuf,
}

impl Jdk {
    /// The one that `named` gives (a `java` executable or a JDK's folder), else `java_home`, else the first on `path`.
    pub fn locate(
        named: Option<&Path>,
        java_home: Option<&OsStr>,
        path: Option<&OsStr>,
    ) -> Result<Self, Error> {
        let name = format!("java{EXE_SUFFIX}");
        let on_path = |name: &Path| {
            std::env::split_paths(path?)
                .map(|folder| folder.join(name))
                .find(|it| it.is_file())
        };
        let under = |home: &Path| {
            [home.join("bin").join(&name), home.join(&name)]
                .into_iter()
                .find(|it| it.is_file())
        };
        let (found, place) = match (named, java_home.filter(|home| !home.is_empty())) {
            (Some(named), _) => {
                let file = Some(named.to_owned()).filter(|file| file.is_file());
                (
                    file.or_else(|| under(named)).or_else(|| on_path(named)),
                    format!("at {}", named.display()),
                )
            }
            (None, Some(home)) => (
                under(home.as_ref()),
                format!("under JAVA_HOME, {}", home.display()),
            ),
            (None, None) => (
                on_path(name.as_ref()),
                "on PATH; install a JDK, or name one with --java".into(),
            ),
        };
        let java = found.ok_or_else(|| Error::Unavailable(format!("no `java` {place}")))?;
        Ok(Self {
            java: path::absolute(&java).map_err(Error::at(&java))?,
        })
    }

    /// Its `java`.
    pub fn java(&self) -> &Path {
        &self.java
    }

    /// Its `javac`, which sits beside `java` or beside what `java` links to.
    pub fn javac(&self) -> Result<PathBuf, Error> {
        let places = self
            .java
            .canonicalize()
            .into_iter()
            .chain([self.java.clone()]);
        places
            .map(|java| java.with_file_name(format!("javac{EXE_SUFFIX}")))
            .find(|it| it.is_file())
            .ok_or_else(|| {
                Error::Unavailable(format!(
                    "no `javac` beside {}; .java files need a full JDK",
                    self.java.display()
                ))
            })
    }

    /// Asks it for its version, such as `17.0.15`.
    pub fn version(&self) -> Result<String, Error> {
        self.identify().map(|(version, _)| version)
    }

    /// Asks it for its release of Java, such as 17.
    pub fn release(&self) -> Result<u16, Error> {
        let version = self.version()?;
        release_of(&version)
            .ok_or_else(|| Error::Unavailable(format!("`{version}` names no release of Java")))
    }

    /// Its version, and what it prints to stdout without any program.
    pub(crate) fn identify(&self) -> Result<(String, Vec<u8>), Error> {
        let run = capture(tool(&self.java).arg("-version"), Duration::from_secs(60))?;
        let said = String::from_utf8_lossy(&run.stderr);
        let version = said
            .split_once(" version \"")
            .and_then(|(_, rest)| rest.split_once('"'));
        version
            .map(|(version, _)| (version.into(), run.stdout))
            .ok_or_else(|| {
                Error::Unavailable(format!(
                    "`{} -version` gave no Java version: {}",
                    self.java.display(),
                    said.trim()
                ))
            })
    }
}

/// A command for one of a JDK's tools.
pub(crate) fn tool(executable: &Path) -> Command {
    let mut command = Command::new(executable);
    for variable in [
        "JAVA_TOOL_OPTIONS",
        "_JAVA_OPTIONS",
        "JDK_JAVA_OPTIONS",
        "JDK_JAVAC_OPTIONS",
        "CLASSPATH",
    ] {
        command.env_remove(variable);
    }
    // In the POSIX locale a JVM cannot open a path with an accent in it.
    command.env("LC_ALL", "C.UTF-8");
    command
}

/// The release of a version: 8 for `1.8.0_192`, and 21 for `21-internal`.
pub(crate) fn release_of(version: &str) -> Option<u16> {
    let version = version.strip_prefix("1.").unwrap_or(version);
    version
        .split(|letter: char| !letter.is_ascii_digit())
        .next()?
        .parse()
        .ok()
}
