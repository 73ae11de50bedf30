//! The VMs that can be tested. Each is a [`Backend`], and no other layer asks which one it has.
//!
//! | backend | the VM |
//! |---|---|
//! | `embedded` | Our own, in this process or in a worker |
//! | `hotspot` | A JDK's HotSpot, in long-lived runners or in a JVM of its own |
//! | `profile` | Any JVM that a JSON file describes, in one process for each run |
//! | `custom` | A user's VM in Rust, inside their fuzz target |
//! | `lent` | Any executor that a caller of the library brings |
//!
//! A [`Subject`] is a backend with the modes and options that the user chose. The public [`Plan`] and
//! [`ExternalVm`] are two ways to make one, and [`Settings`] holds either.
//!
//! To add a JVM, implement [`Backend`] in a new module here, and give [`ExternalVm`] a constructor for
//! it. Only the first four methods have no default.

mod blame;
mod crash_report;
mod custom;
#[cfg_attr(not(feature = "embedded"), path = "without_embedded.rs")]
mod embedded;
mod external;
mod filter;
mod harm;
mod hotspot;
mod launcher;
mod lent;
mod plan;
mod profile;
mod recorder;
mod settings;
mod staged;
mod subject;
mod worker;

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::{Path, PathBuf};

use jitfuzz_classfile::ClassFile;
use jitfuzz_classgen::{Library, Program};

use crate::compare::{Assessment, Examiner, Failure, Interpreter, Predicate};
use crate::model::{
    EdgeMap, Error, Executor, InputFlags, KnobValue, Limits, Lineup, Mode, ModeName, Target,
    TestProgram, Testcase,
};
use crate::process::{Jdk, ShellCommand, Stop};

pub(crate) use blame::Blame;
pub use custom::CustomVm;
pub(crate) use embedded::library_class;
#[cfg(feature = "embedded")]
pub(crate) use embedded::{Compilers, Row, Sites, Witness, sites};
#[cfg(feature = "embedded")]
pub use embedded::{
    Embedded, ModeDefinition, apply_environment, serve_worker, write_compilation_report,
};
pub use external::ExternalVm;
pub(crate) use harm::CONFINING_FLAGS;
pub use hotspot::HotSpot;
pub(crate) use hotspot::flag_name;
pub use plan::Plan;
pub(crate) use recorder::{Point, Recorder};
pub use settings::Settings;
pub(crate) use subject::{Choices, Subject};
pub use worker::Worker;

/// All that the oracle needs to know of one kind of VM.
pub(crate) trait Backend: fmt::Debug + Send + Sync + UnwindSafe + RefUnwindSafe {
    /// Its name in the options file of a finding. Those of the embedded VM have none.
    fn name(&self) -> Option<&str>;

    /// The usual spelling of one of its modes.
    fn mode_named(&self, name: &str) -> Result<ModeName, Error>;

    /// An executor for one thread. A crash of the VM must not take this process along.
    fn executor(&self, stop: &Stop) -> Result<Box<dyn Executor>, Error>;

    /// Which program the commands of a report run.
    fn frontend(&self) -> Frontend;

    /// An executor whose evidence says all that the compilers did. A VM without events has it only for a
    /// fuzz target, where libFuzzer catches crashes, and so may run in this process.
    fn recording_executor(&self, stop: &Stop) -> Result<Box<dyn Executor>, Error> {
        self.executor(stop)
    }

    /// Whether that evidence has the events of a compile log.
    fn has_events(&self) -> bool {
        false
    }

    /// Where the edge counters in that evidence are, if it has any.
    fn edge_map(&self) -> Result<Option<EdgeMap>, Error> {
        Ok(None)
    }

    /// What a report calls it, with its version where that is known.
    fn description(&self) -> Option<String> {
        self.name().map(String::from)
    }

    /// The version of the JDK that it is.
    fn jdk_version(&self) -> Option<&str> {
        None
    }

    /// The flags that make one of its modes.
    fn flags_of(&self, _mode: &str) -> Vec<String> {
        Vec::new()
    }

    /// Whether a run takes tens of milliseconds or more, so that not every finding can be reduced.
    fn runs_are_costly(&self) -> bool {
        false
    }

    /// Whether it may decline a generated program as unsupported.
    fn may_decline(&self) -> bool {
        false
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

    // What a program runs under.

    /// The rounds of a full seed, if fewer than usual get it compiled.
    fn full_seed_rounds(&self) -> Option<u32> {
        None
    }

    /// The runs that one mode stands for, with the knobs and flags that the program draws.
    fn variations(&self, mode: &ModeName, _draw: Draw<'_>) -> Vec<Mode> {
        vec![Mode::new(mode.clone())]
    }

    /// The flags that a new input stores for the chosen modes.
    fn flags_for(&self, _choices: &Choices, _input: NewInput<'_>) -> InputFlags {
        InputFlags::default()
    }

    /// The same mode with its objects at other addresses. The first is the steadiest.
    fn realigned(&self, _mode: &Mode) -> Vec<Mode> {
        Vec::new()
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

    /// A fuzz input's program as a target runs it in one of these modes.
    fn prepare(
        &self,
        _choices: &Choices,
        target: Target,
        program: Program,
    ) -> Result<Program, Error> {
        if target == Target::HotSpot {
            return Err(Error::Usage(
                "an input of the hotspot target needs --vm hotspot".into(),
            ));
        }
        Ok(program)
    }

    /// Turns the chosen modes into those that a fuzz target compares.
    fn narrow_to_target(&self, _choices: &mut Choices, _target: Target) {}

    /// Leaves the few modes that one fuzz input draws, so that the input is cheap.
    fn narrow_to_drawn(
        &self,
        _choices: &mut Choices,
        _target: Target,
        _program: &Program,
        _classes: &[ClassFile],
    ) {
    }

    /// Whether its evidence can confirm a mode at all.
    fn can_confirm(&self, _mode: &str) -> bool {
        true
    }

    /// Whether a mode is meant to run compiled code.
    fn compiles(&self, mode: &str, reference: &str) -> bool {
        mode != reference
    }

    /// The knobs that bound a class which no generator made.
    fn raw_class_knobs(&self) -> Result<Vec<KnobValue>, Error> {
        let advice = "an input of `mutate` is a class: name it .class for another JVM";
        Err(Error::Usage(advice.into()))
    }

    /// A target's further runs of a program, after the first. `examine` makes them.
    fn follow_up(
        &self,
        _target: Target,
        _lineup: &Lineup,
        first: Assessment,
        _examine: &mut dyn FnMut(&Lineup) -> Result<Assessment, Error>,
    ) -> Result<Assessment, Error> {
        Ok(first)
    }

    // Knobs and flags.

    /// A knob as a [`Mode`] holds it, from its name in the environment.
    fn checked_knob(&self, variable: &str, value: &str) -> Result<KnobValue, Error> {
        check_variable(variable).map_err(Error::Usage)?;
        Ok((variable.to_owned().into(), value.to_owned().into()))
    }

    /// A knob's name in the environment.
    fn variable(&self, knob: &str) -> String {
        knob.into()
    }

    /// A mode's knobs as an options file holds them.
    fn stored_knobs(&self, mode: &Mode) -> StoredKnobs {
        let knobs = mode
            .knobs()
            .map(|(knob, value)| (knob.into(), value.into()));
        StoredKnobs {
            variables: knobs.collect(),
            plant: None,
        }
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

    // Reduction and blame.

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

    /// An interpreter that tells an endless candidate by fuel, for a VM that would need a timeout.
    fn screen(&self) -> Result<Option<Interpreter>, Error> {
        embedded::interpreter()
    }

    /// The same failure in a simpler mode, if there is one.
    fn simplify_mode(
        &self,
        _predicate: &mut Predicate<'_>,
        _testcase: &Testcase,
        failure: &Failure,
    ) -> Result<Failure, Error> {
        Ok(failure.clone())
    }

    /// Values that ask for less than this one does.
    fn smaller_values(&self, _knob: &str, _value: &str) -> Vec<String> {
        Vec::new()
    }

    /// The part of the VM that is at fault, where that can be found. The signatures of `known` bugs say where to look first.
    fn blame(
        &self,
        _predicate: &mut Predicate<'_>,
        _testcase: &Testcase,
        _failure: &Failure,
        _known: &[String],
    ) -> Result<Option<Blame>, Error> {
        Ok(None)
    }

    /// Whether every split that can be repeated gets a blame as it is, by experiment.
    fn blames_by_experiment(&self) -> bool {
        false
    }

    /// The program with what a failure [needs](Blame::needs) out of the compilers' sight, and the flags that keep it so.
    fn without(
        &self,
        _testcase: &Testcase,
        _mode: &Mode,
        _needs: &BTreeSet<String>,
    ) -> Option<(Testcase, Vec<String>)> {
        None
    }

    /// The blame of a reduced program, which may take more runs. `found` is that of the program as it was found.
    fn explain(
        &self,
        predicate: &mut Predicate<'_>,
        testcase: &Testcase,
        failure: &Failure,
        _found: Option<&Blame>,
    ) -> Result<Option<Blame>, Error> {
        self.blame(predicate, testcase, failure, &[])
    }

    // Commands.

    /// The JDK that it is, and the flags with which plain `java` runs a program in a mode. Only with those
    /// does a finding get a jtreg test.
    fn plain_java(
        &self,
        _mode: &Mode,
        _testcase: &Testcase,
    ) -> Result<Option<(Jdk, Vec<String>)>, Error> {
        Ok(None)
    }

    /// What a test needs that fails in a mode under these flags.
    fn portability(&self, _mode: &Mode, _flags: &[String]) -> Portability {
        Portability::default()
    }

    /// Whether it has a launcher of its own, so that its developers can do without ours. A finding then
    /// comes as Java source too.
    fn has_launcher(&self) -> bool {
        false
    }

    /// The command that runs a program once, in one mode.
    fn run_command(
        &self,
        _mode: &Mode,
        _class_path: &Path,
        _testcase: &Testcase,
    ) -> Result<Option<ShellCommand>, Error> {
        Ok(None)
    }
}

/// Where a program comes from, which decides the options that it runs under.
#[derive(Clone, Copy)]
pub(crate) enum Draw<'a> {
    /// A file, which draws none.
    Nothing,
    Seed(u64, &'a Program),
    Input(Target, &'a Program, &'a InputFlags),
    /// The number that a variant draws by, the flags that its test has for the compilers, and those of its input.
    Variant(u64, &'a [String], &'a InputFlags),
}

/// What a new input draws its flags by.
#[derive(Clone, Copy)]
pub(crate) enum NewInput<'a> {
    Generated(&'a Program),
    Variant(u64),
}

/// What lets a jtreg test run on any build, and be skipped by one that it does not suit.
#[derive(Default)]
pub(crate) struct Portability {
    /// The flags that unlock its others.
    pub(crate) unlocks: Vec<String>,
    /// An expression for each `@requires`.
    pub(crate) requirements: Vec<String>,
}

/// The program that judges a VM for the user.
pub(crate) enum Frontend {
    /// The `jitfuzz` command. These variables and options make it choose the VM.
    Command {
        variables: Vec<(String, OsString)>,
        options: Vec<OsString>,
    },
    /// The fuzz target at this path, which has the VM in it.
    FuzzTarget(PathBuf),
    /// The user's own, whose flags we do not know.
    Unknown,
}

/// What an options file holds of a mode's knobs.
pub(crate) struct StoredKnobs {
    pub(crate) variables: BTreeMap<String, String>,
    /// The planted bug, which is only recorded.
    pub(crate) plant: Option<String>,
}

/// The one of a VM's modes that has this name, in any letter case.
fn find_mode<'a>(
    name: &str,
    vm: &str,
    modes: impl IntoIterator<Item = &'a str>,
) -> Result<ModeName, Error> {
    let modes = Vec::from_iter(modes);
    match modes
        .iter()
        .find(|mode| mode.eq_ignore_ascii_case(name.trim()))
    {
        Some(&mode) => Ok(mode.to_owned().into()),
        None => Err(unknown_mode(name, vm, &modes)),
    }
}

fn unknown_mode(name: &str, vm: &str, modes: &[&str]) -> Error {
    Error::Usage(format!(
        "unknown mode `{name}`; {vm} has {}",
        modes.join(", ")
    ))
}

fn check_variable(name: &str) -> Result<(), String> {
    if name.is_empty() || name.starts_with('-') || name.contains(['=', '\0']) {
        return Err(format!("`{name}` is no name for an environment variable"));
    }
    Ok(())
}
