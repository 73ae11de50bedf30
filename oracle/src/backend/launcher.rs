//! The part of a backend for a JVM with a launcher: its flags, and what the specification lets differ there.

use jitfuzz_classgen::Library;

use crate::compare::{Examiner, Failure};
use crate::model::{Error, Limits, Lineup, Mode, TestProgram, Testcase};
use crate::process::{Jdk, Stop};

pub(crate) trait Launcher {
    /// The flags that make one of its modes.
    fn flags_of(&self, _mode: &str) -> Vec<String> {
        Vec::new()
    }

    /// Its library, if the user wants programs for this release of Java.
    fn library_as_of(&self, own: Library, release: u16) -> Result<Library, Error> {
        if release > own.release() {
            let own = own.release();
            return Err(Error::Usage(format!(
                "--library {release}: this VM has that of Java {own}"
            )));
        }
        Ok(own.as_of(release))
    }

    /// Whether it can be given a flag that a test asks for.
    fn takes_flag(&self, _flag: &str) -> bool {
        false
    }

    /// Refuses a mode that would not start, or not be what its name says, under these common flags.
    fn check_flags(&self, _mode: &Mode, _common: &[String]) -> Result<(), Error> {
        Ok(())
    }

    /// Drops those of a program's flags that the VM lacks, or that clash with the user's.
    fn drop_unusable_flags(&self, _flags: &mut Vec<String>, _users: &[String]) {}

    /// What the runs of a split met that the specification lets differ, if they met such a thing. If not, the
    /// split may get a reference that is more like its mode.
    fn legal_difference(
        &self,
        _program: &TestProgram,
        _split: &mut Failure,
        _limits: Limits,
        _stop: &Stop,
    ) -> Result<Option<&'static str>, Error> {
        Ok(None)
    }

    /// Changes the lineup of a user's program where one of our own flags would make the program too slow.
    fn suit_lineup(
        &self,
        _lineup: &mut Lineup,
        _program: &TestProgram,
        _examiner: &mut Examiner<'_>,
    ) -> Result<(), Error> {
        Ok(())
    }

    /// Whether the expression of a jtreg test's `@requires` may hold, under the flags that the user gave.
    fn may_meet(&self, _requirement: &str, _users: &[String]) -> Result<bool, Error> {
        Ok(true)
    }

    /// The same mode with its objects at other addresses. The first is the steadiest.
    fn realigned(&self, _mode: &Mode) -> Vec<Mode> {
        Vec::new()
    }

    /// The JDK that it is, and the flags with which plain `java` runs a program in a mode. Only with those
    /// does a finding get a jtreg test.
    fn plain_java(
        &self,
        _mode: &Mode,
        _testcase: &Testcase,
    ) -> Result<Option<(Jdk, Vec<String>)>, Error> {
        Ok(None)
    }

    /// What a report says of the JVM and its machine.
    fn platform(&self) -> Result<Option<Platform>, Error> {
        Ok(None)
    }

    /// The flags that end the JVM when the compiler of a mode gives up.
    fn abort_on_bailout(&self, _mode: &Mode) -> Vec<String> {
        Vec::new()
    }

    /// The JVM as its users run it: first with synchronous compilation, and then without.
    fn default_modes(&self) -> Vec<Mode> {
        Vec::new()
    }

    /// What a test needs that fails in a mode under these flags.
    fn portability(&self, _mode: &Mode, _flags: &[String]) -> Portability {
        Portability::default()
    }
}

pub(crate) struct Platform {
    /// Its name and its build.
    pub(crate) jdk: String,
    pub(crate) system: String,
    /// The model, and the features that the JVM found.
    pub(crate) cpu: String,
}

/// What lets a jtreg test run on any build, and be skipped by one that it does not suit.
#[derive(Default)]
pub(crate) struct Portability {
    /// The flags that unlock its others.
    pub(crate) unlocks: Vec<String>,
    /// An expression for each `@requires`.
    pub(crate) requirements: Vec<String>,
}
