//! The VMs that can be tested. Each is a [`Backend`], and no other layer asks which one it has.
//!
//! | backend | the VM |
//! |---|---|
//! | `embedded` | Our own, in this process or in a worker |
//! | `hotspot` | A JDK's HotSpot, in long-lived runners or in a JVM of its own |
//! | `profile` | Any JVM that a JSON file describes, in one process for each run |
//! | `custom` | A user's VM or compiler in Rust, inside their fuzz target |
//! | `caller` | Any executor that is given to `Minimizer::run_on` |
//!
//! A [`Plan`] is a backend with the modes and options that the user chose. [`Options`] are the flags that make one.
//!
//! To add a JVM, implement [`Backend`] in a new module here, and give it a name in `options.rs`. Only the first four
//! methods have no default. Four optional parts add the rest: a [`Sampler`] draws a program's options, [`Coverage`]
//! guides the search, a [`Launcher`] has flags of its own, and a [`Blamer`] finds the part at fault.

mod against;
mod blame;
mod caller;
mod coverage;
mod crash_report;
mod cures;
mod custom;
#[cfg_attr(not(feature = "embedded"), path = "without_embedded.rs")]
mod embedded;
mod filter;
mod harm;
mod hotspot;
mod launch_errors;
mod launcher;
mod options;
mod plan;
mod profile;
mod recorder;
mod sampler;
mod settings;
mod shims;
mod sizes;
mod staged;
mod worker;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::model::{Error, Executor, KnobValue, Mode, ModeName, Testcase};
use crate::process::{ShellCommand, Stop};

pub use against::Against;
pub(crate) use blame::{Blame, Blamer};
pub(crate) use coverage::{Coverage, Place, Switch};
pub use custom::{CustomVm, Fork, Host, Hosting};
#[cfg(feature = "embedded")]
pub(crate) use embedded::{Compilers, Row, Sites, Witness, sites};
#[cfg(feature = "embedded")]
pub use embedded::{
    Embedded, ModeDefinition, apply_environment, serve_worker, write_compilation_report,
};
pub(crate) use embedded::{interpreter as embedded_interpreter, library_class};
pub(crate) use harm::CONFINING_FLAGS;
pub(crate) use hotspot::{HotSpot, flag_name, plan as hotspot_plan};
pub(crate) use launcher::{Launcher, Platform, Portability};
pub use options::{Options, VmName, duration, locate_jdk};
pub(crate) use plan::Choices;
pub use plan::Plan;
pub(crate) use recorder::{Point, Recorder};
pub(crate) use sampler::{Draw, NewInput, Sampler};
pub use settings::Settings;
pub(crate) use sizes::Resizing;
pub use worker::Worker;

/// All that the oracle needs to know of one kind of VM.
pub(crate) trait Backend: fmt::Debug + Send + Sync + UnwindSafe + RefUnwindSafe {
    /// Its name in the options file of a finding. Those of the embedded VM have none.
    fn name(&self) -> Option<&str>;

    /// The usual spelling of one of its modes.
    fn mode_named(&self, name: &str) -> Result<ModeName, Error>;

    /// An executor for one thread. A crash of the VM must not take this process along.
    fn executor(&self, choices: &Choices, stop: &Stop) -> Result<Box<dyn Executor>, Error>;

    /// Which program the commands of a report run.
    fn frontend(&self) -> Frontend;

    fn traits(&self) -> Traits<'_> {
        Traits::default()
    }

    /// Whether a mode is meant to run compiled code.
    fn compiles(&self, mode: &str, reference: &str) -> bool {
        mode != reference
    }

    /// Whether its evidence can confirm a mode at all.
    fn can_confirm(&self, _mode: &str) -> bool {
        true
    }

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

    /// The command that runs a program once, in one mode.
    fn run_command(
        &self,
        _choices: &Choices,
        _mode: &Mode,
        _class_path: &Path,
        _testcase: &Testcase,
    ) -> Result<Option<ShellCommand>, Error> {
        Ok(None)
    }

    fn sampler(&self) -> &dyn Sampler {
        &Absent
    }

    fn coverage(&self) -> Option<&dyn Coverage> {
        None
    }

    fn launcher(&self) -> &dyn Launcher {
        &Absent
    }

    fn blamer(&self) -> &dyn Blamer {
        &Absent
    }
}

/// An optional part that a backend does not have.
struct Absent;

impl Sampler for Absent {}
impl Launcher for Absent {}
impl Blamer for Absent {}

/// Plain facts about a VM.
#[derive(Clone, Copy, Default)]
pub(crate) struct Traits<'a> {
    /// The version of the JDK that it is.
    pub(crate) jdk_version: Option<&'a str>,
    /// The CPU that it is built for, such as `x64`.
    pub(crate) cpu: Option<&'a str>,
    /// How many times as long as usual it takes, if that has been measured.
    pub(crate) slowness: Option<u32>,
    /// The CPU time that one compilation may take, if its compilers can be watched.
    pub(crate) compilation_time: Option<Duration>,
    /// Whether a launcher of its own starts it. A run then takes tens of milliseconds, so that not every finding can be
    /// reduced, and its developers want a finding as Java source.
    pub(crate) has_launcher: bool,
    /// Whether it counts the fuel of a run itself.
    pub(crate) counts_fuel: bool,
    /// Whether it may decline a generated program as unsupported.
    pub(crate) may_decline: bool,
    /// Whether each run takes place in a fork, and so leaves nothing behind.
    pub(crate) forks: bool,
    /// What to do if few of its programs run compiled.
    pub(crate) advice: Option<&'static str>,
    /// Whether its evidence has the events of a compile log.
    pub(crate) has_events: bool,
    /// The rounds of a full seed, if fewer than usual get it compiled.
    pub(crate) full_seed_rounds: Option<u32>,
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
    /// A caller of the library, who has the executor.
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
