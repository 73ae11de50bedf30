//! Compiles and runs a test with a JDK's plain tools, as jtreg would.

use std::path::Path;
use std::time::Duration;

use tempfile::TempDir;

use super::JdkOutcome;
use super::text::Text;
use crate::backend::{CONFINING_FLAGS, Plan};
use crate::model::{ENABLE_PREVIEW, Ending, Error};
use crate::process::{
    Jdk, Rights, Stop, capture_unless, capture_with, files, scratch_folder, tool,
};
use crate::reduce::{ddmin, preview_flags};

/// How often a test must fail again with the flags that are left.
const REPEATS: usize = 2;
/// It lets a JDK that lacks one of the flags run the test.
const IGNORE_UNKNOWN: &str = "-XX:+IgnoreUnrecognizedVMOptions";
/// A test that runs this long has hung.
const TIME: Duration = Duration::from_secs(30);

/// The same for the test of a compilation that takes too long.
pub(super) const COMPILE_TIME: Duration = Duration::from_secs(8);
/// The flags that end a JVM at a bailout, or unlock one that does, hold one of these.
const ABORTS: [&str; 3] = [
    "UnlockDiagnosticVMOptions",
    "AbortVMOnCompilationFailure",
    "CompilationFailureAction",
];

/// How a test fails, where that takes more than running it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fault<'t> {
    /// By the JVM's own limit on a compilation's memory. Without that it would only seem to hang.
    Memory,
    /// By a short time limit.
    CompileTime,
    /// By a flag that ends the JVM at any bailout, so its last words must hold these.
    Bailout(&'t str),
    Other,
}

pub(in super::super) struct Test<'t> {
    pub(super) text: Text,
    /// In how many runs it fails at least once.
    pub(super) attempts: u32,
    pub(super) fault: Fault<'t>,
    /// The flags that the program needs in any mode.
    pub(super) common: Vec<String>,
    /// Those that make it fail.
    pub(super) flags: Vec<String>,
    pub(super) arguments: &'t [String],
    pub(super) requirements: Vec<String>,
    /// What the finding's JDK has run.
    pub(super) classes: Option<TempDir>,
    /// That of the finding's JDK.
    pub(super) release: u16,
    /// That of the JDK that runs it.
    pub(super) slowness: u32,
    pub(super) stop: &'t Stop,
}

impl Test<'_> {
    pub(super) fn file_name(&self) -> String {
        format!(
            "{}.java",
            self.text.class.rsplit('.').next().unwrap_or_default()
        )
    }

    /// Those for a javac of this release.
    pub(super) fn javac_flags(&self, release: u16) -> Vec<String> {
        let is_for_javac = |flag: &&String| {
            flag.starts_with("--add-modules=") || flag.starts_with("--add-exports=")
        };
        let mut flags = Vec::from_iter(self.common.iter().filter(is_for_javac).cloned());
        if self.common.iter().any(|flag| flag == ENABLE_PREVIEW) {
            flags.extend(preview_flags(release));
        }
        flags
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
            .args(self.javac_flags(jdk.release()?));
        javac.args([
            "-J-XX:TieredStopAtLevel=1",
            "-encoding",
            "UTF-8",
            "-d",
            ".",
            &self.file_name(),
        ]);
        let is_compiled =
            capture_unless(&mut javac, TIME * self.slowness, self.stop)?.ending == Ending::Exit(0);
        Ok(is_compiled.then_some(folder))
    }

    fn run(&self, jdk: &Jdk, classes: &Path, flags: &[String]) -> Result<JdkOutcome, Error> {
        let mut java = tool(jdk.java());
        java.current_dir(classes).arg("-XX:-UsePerfData");
        java.args(CONFINING_FLAGS).args(&self.common).args(flags);
        java.args(["-cp", ".", &self.text.class])
            .args(self.arguments);
        let time = if self.fault == Fault::CompileTime {
            COMPILE_TIME
        } else {
            TIME
        };
        let run = capture_with(Rights::Confined, &mut java, time * self.slowness, self.stop)?;
        let said = |words: &str| {
            [&run.stdout, &run.stderr]
                .iter()
                .any(|it| String::from_utf8_lossy(it).contains(words))
        };
        let has_crashed = said("A fatal error has been detected");
        if let (Fault::Bailout(reason), true) = (self.fault, run.ending != Ending::Exit(0)) {
            return Ok(if said(reason) {
                JdkOutcome::Fails
            } else {
                JdkOutcome::CannotRun
            });
        }
        Ok(match run.ending {
            // jtreg fails a test when any of its threads dies.
            Ending::Exit(0) if run.uncaught_elsewhere().is_empty() => JdkOutcome::NotSeen,
            Ending::Exit(0) => JdkOutcome::Fails,
            Ending::Exit(_) if run.uncaught().is_none() && !has_crashed => JdkOutcome::CannotRun,
            _ => JdkOutcome::Fails,
        })
    }

    pub(super) fn outcome(&self, jdk: &Jdk, classes: &Path) -> Result<JdkOutcome, Error> {
        if self.run(jdk, classes, &["-Xint".into()])? != JdkOutcome::NotSeen {
            return Ok(JdkOutcome::CannotRun);
        }
        for _ in 0..self.attempts {
            match self.run(jdk, classes, &self.flags)? {
                JdkOutcome::NotSeen => {}
                other => return Ok(other),
            }
        }
        Ok(JdkOutcome::NotSeen)
    }

    /// Does without `--enable-preview` if it can, and then gives its new classes.
    pub(super) fn drop_previews(
        &mut self,
        compiler: &Jdk,
        jdk: &Jdk,
    ) -> Result<Option<TempDir>, Error> {
        let Some(position) = self.common.iter().position(|flag| flag == ENABLE_PREVIEW) else {
            return Ok(None);
        };
        let flag = self.common.remove(position);
        if let Some(classes) = self.compile(compiler)?
            && self.outcome(jdk, classes.path())? == JdkOutcome::Fails
        {
            return Ok(Some(classes));
        }
        self.common.insert(position, flag);
        Ok(None)
    }

    /// Puts the flags that unlock others first, where a JVM needs them.
    pub(super) fn unlock(&mut self, unlocks: &[String]) {
        for list in [&mut self.common, &mut self.flags] {
            list.retain(|flag| !unlocks.contains(flag));
        }
        self.common.splice(..0, unlocks.iter().cloned());
    }

    /// What makes compilation synchronous stays, or the test would fail only on some runs. So does what keeps
    /// the compilers to the test: without that, the result would depend on all that jtreg runs first.
    pub(super) fn drop_flags(&mut self, jdk: &Jdk, classes: &Path) -> Result<(), Error> {
        // The reduction has left few flags, and each trial would cost much time.
        if self.attempts > 1 || self.fault == Fault::CompileTime {
            return Ok(());
        }
        let scope = self
            .flags
            .iter()
            .find(|flag| flag.contains("=compileonly,"));
        let stays = |flag: &&String| {
            ["-Xbatch", "-Xcomp"].contains(&flag.as_str())
                || Some(*flag) == scope
                || self.fault == Fault::Memory && flag.contains("=MemLimit,")
                || matches!(self.fault, Fault::Bailout(_))
                    && ABORTS.iter().any(|it| flag.contains(it))
                || flag.ends_with("+UseJVMCICompiler")
        };
        let (fixed, open): (Vec<_>, Vec<_>) = self.flags.iter().partition(stays);
        let with =
            |some: &[&String]| Vec::from_iter(fixed.iter().chain(some).map(|&flag| flag.clone()));
        let fails =
            |some: &[&String]| Ok(self.run(jdk, classes, &with(some))? == JdkOutcome::Fails);
        let needed = ddmin::fewest(open, fails)?;
        for _ in 0..REPEATS {
            if !fails(&needed)? {
                return Ok(());
            }
        }
        self.flags = with(&needed);
        Ok(())
    }

    /// A JDK that has a javac compiles the test itself. One that has none takes the classes that it has. `plan` is of that JDK.
    pub(in super::super) fn try_on(
        &mut self,
        jdk: &Jdk,
        plan: Option<&Plan>,
    ) -> Result<JdkOutcome, Error> {
        self.slowness = plan
            .and_then(|it| it.backend.traits().slowness)
            .unwrap_or(1);
        if let (Err(_), Some(classes)) = (
            jdk.javac(),
            self.classes.as_ref().map(|it| it.path().to_owned()),
        ) {
            return self.try_classes(jdk, &classes);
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
}
