//! Compiles and runs a test with a JDK's plain tools, as jtreg would.

use std::path::Path;
use std::time::Duration;

use tempfile::TempDir;

use super::text::Text;
use super::{JdkOutcome, Jtreg};
use crate::model::{Ending, Error, VECTOR_MODULE};
use crate::process::{Jdk, Stop, capture_unless, files, scratch_folder, tool};
use crate::reduce::halves;

/// How often a test must fail again with the flags that are left.
const REPEATS: usize = 2;
/// It lets a JDK that lacks one of the flags run the test.
const IGNORE_UNKNOWN: &str = "-XX:+IgnoreUnrecognizedVMOptions";
/// A test that runs this long has hung.
const TIME: Duration = Duration::from_secs(30);

/// Whether jtreg takes a word as it is, inside a comment.
pub(super) fn fits_tag(word: &str) -> bool {
    let is_plain = |letter: char| letter.is_ascii_graphic() && !"\"\\@$".contains(letter);
    !word.is_empty() && word.chars().all(is_plain) && !word.contains("*/")
}

pub(super) struct Test<'t> {
    pub(super) text: Text,
    pub(super) has_vectors: bool,
    /// The flags that the program needs in any mode.
    pub(super) common: Vec<String>,
    /// Those that make it fail.
    pub(super) flags: Vec<String>,
    pub(super) arguments: &'t [String],
    pub(super) stop: &'t Stop,
}

impl Test<'_> {
    fn file_name(&self) -> String {
        format!(
            "{}.java",
            self.text.class.rsplit('.').next().unwrap_or_default()
        )
    }

    /// The folder with its classes, unless javac refuses it.
    pub(super) fn compile(&self, jdk: &Jdk) -> Result<Option<TempDir>, Error> {
        let folder = scratch_folder()?;
        files::write_whole(
            &folder.path().join(self.file_name()),
            self.text.java.as_bytes(),
        )?;
        let mut javac = tool(&jdk.javac()?);
        javac
            .current_dir(&folder)
            .args(self.has_vectors.then_some(VECTOR_MODULE));
        javac.args([
            "-J-XX:TieredStopAtLevel=1",
            "-encoding",
            "UTF-8",
            "-d",
            ".",
            &self.file_name(),
        ]);
        let is_compiled = capture_unless(&mut javac, TIME, self.stop)?.ending == Ending::Exit(0);
        Ok(is_compiled.then_some(folder))
    }

    fn run(&self, jdk: &Jdk, classes: &Path, flags: &[String]) -> Result<JdkOutcome, Error> {
        let mut java = tool(jdk.java());
        java.current_dir(classes).arg("-XX:-UsePerfData");
        java.args(self.has_vectors.then_some(VECTOR_MODULE))
            .args(&self.common)
            .args(flags);
        java.args(["-cp", ".", &self.text.class])
            .args(self.arguments);
        let run = capture_unless(&mut java, TIME, self.stop)?;
        let has_crashed =
            String::from_utf8_lossy(&run.stdout).contains("A fatal error has been detected");
        Ok(match run.ending {
            Ending::Exit(0) => JdkOutcome::Passes,
            Ending::Exit(_) if run.uncaught().is_none() && !has_crashed => JdkOutcome::CannotRun,
            _ => JdkOutcome::Fails,
        })
    }

    pub(super) fn outcome(&self, jdk: &Jdk, classes: &Path) -> Result<JdkOutcome, Error> {
        match self.run(jdk, classes, &["-Xint".into()])? {
            JdkOutcome::Passes => self.run(jdk, classes, &self.flags),
            _ => Ok(JdkOutcome::CannotRun),
        }
    }

    /// What makes compilation synchronous stays, or the test would fail only on some runs. So does what keeps
    /// the compilers to the test: without that, the result would depend on all that jtreg runs first.
    pub(super) fn drop_flags(&mut self, jdk: &Jdk, classes: &Path) -> Result<(), Error> {
        let scope = self
            .flags
            .iter()
            .find(|flag| flag.contains("=compileonly,"));
        let stays =
            |flag: &&String| ["-Xbatch", "-Xcomp"].contains(&flag.as_str()) || Some(*flag) == scope;
        let (fixed, open): (Vec<_>, Vec<_>) = self.flags.iter().partition(stays);
        let with =
            |some: &[&String]| Vec::from_iter(fixed.iter().chain(some).map(|&flag| flag.clone()));
        let fails =
            |some: &[&String]| Ok(self.run(jdk, classes, &with(some))? == JdkOutcome::Fails);
        let needed = halves::fewest(open, fails)?;
        for _ in 0..REPEATS {
            if !fails(&needed)? {
                return Ok(());
            }
        }
        self.flags = with(&needed);
        Ok(())
    }

    /// A JDK that has a javac compiles the test itself. One that has none takes these classes.
    pub(super) fn try_on(&mut self, jdk: &Jdk, classes: &Path) -> Result<JdkOutcome, Error> {
        if jdk.javac().is_err() {
            return self.try_classes(jdk, classes);
        }
        match self.compile(jdk)? {
            Some(own) => self.try_classes(jdk, own.path()),
            None => Ok(JdkOutcome::CannotRun),
        }
    }

    fn try_classes(&mut self, jdk: &Jdk, classes: &Path) -> Result<JdkOutcome, Error> {
        let mut outcome = self.outcome(jdk, classes)?;
        if outcome == JdkOutcome::CannotRun && !self.flags.iter().any(|flag| flag == IGNORE_UNKNOWN)
        {
            self.flags.insert(0, IGNORE_UNKNOWN.into());
            outcome = self.outcome(jdk, classes)?;
            if outcome == JdkOutcome::CannotRun {
                self.flags.remove(0);
            }
        }
        Ok(outcome)
    }

    pub(super) fn with_tags(&self, signature: &str) -> Jtreg {
        let summary: Vec<_> = signature.split(' ').filter(|word| fits_tag(word)).collect();
        let modules = if self.has_vectors {
            " * @modules jdk.incubator.vector\n"
        } else {
            ""
        };
        let run = [
            &self.common[..],
            &self.flags,
            std::slice::from_ref(&self.text.class),
            self.arguments,
        ]
        .concat();
        Jtreg {
            file_name: self.file_name(),
            text: format!(
                "/*\n * @test\n * @summary Compiled code must do what the interpreter does ({})\n{modules} * @run main/othervm {}\n */\n\n{}",
                summary.join(" "),
                run.join(" "),
                self.text.java
            ),
        }
    }
}
