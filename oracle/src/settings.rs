//! The VM to judge and the limits of the work, and the start of the printed commands that choose the same again.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use crate::examination::Fault;
use crate::shell::ShellCommand;
use crate::stop::Stop;
use crate::{Executor, ExternalVm, Kind, Limits, Lineup, Plan, Worker};

/// What every command that judges many programs needs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// What to compare.
    pub plan: Plan,
    /// The JVM to judge in place of the embedded one. Of the plan only the filter then counts.
    pub vm: Option<ExternalVm>,
    /// Once this is set, the work ends and no process of it is left.
    pub stop: Arc<AtomicBool>,
    /// The `jitfuzz` executable. Workers run it, and printed commands name it.
    pub executable: PathBuf,
    /// The limits of one run.
    pub limits: Limits,
    /// How many programs are judged at a time. The result does not depend on it.
    pub jobs: NonZeroUsize,
    /// Whether a rejection by the IR verifier is a failure, and not only reported.
    pub fail_on_rejection: bool,
}

impl Settings {
    /// One job, under the default limits.
    pub fn new(plan: Plan, executable: PathBuf) -> Self {
        let (limits, jobs) = (Limits::default(), NonZeroUsize::MIN);
        Self {
            plan,
            vm: None,
            stop: Arc::default(),
            executable,
            limits,
            jobs,
            fail_on_rejection: false,
        }
    }

    pub(crate) fn stop(&self) -> Stop {
        Stop {
            flag: self.stop.clone(),
            deadline: None,
        }
    }

    /// The VM to judge, for one thread.
    pub(crate) fn subject(&self) -> Box<dyn Executor> {
        self.vm.as_ref().map_or_else(
            || Box::new(Worker::new(&self.executable)) as _,
            |vm| vm.executor(self.stop()),
        )
    }

    /// The lineup of a program that draws no options.
    pub(crate) fn lineup(&self) -> Lineup {
        self.vm
            .as_ref()
            .map_or_else(|| self.plan.lineup(), |vm| vm.lineup(None))
    }

    /// The start of a command of ours on the same VM.
    pub(crate) fn command(&self, subcommand: &str) -> ShellCommand {
        let location = self.vm.as_ref().and_then(ExternalVm::location);
        let start = location
            .into_iter()
            .fold(self.plan.command(), |it, (name, value)| {
                it.assign(name, value)
            });
        self.vm.iter().fold(
            start.arg(&self.executable).arg(subcommand),
            |command, vm| vm.choose_in(command),
        )
    }

    /// The start of a command that judges a fault's mode, with the options that are not stored beside a program.
    pub(crate) fn judging_command(&self, subcommand: &str, fault: &Fault) -> ShellCommand {
        let mut command = self.command(subcommand);
        if self.limits.time != Limits::default().time {
            command = command.option("--timeout", self.limits.time.as_secs_f64().to_string());
        }
        if subcommand != "gate" && self.plan.reference != Plan::default().reference {
            command = command.option("--reference", self.plan.reference.name());
        }
        let rejected = fault.kind == Kind::IrVerifyReject;
        command
            .option("--modes", fault.mode.name())
            .args(rejected.then_some("--fail-on-ir-verify-reject"))
    }
}
