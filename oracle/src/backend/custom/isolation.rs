//! Each run of a user's VM takes place in a fork of the process that has booted it. So it starts from a clean state,
//! and a crash or a hang ends only that run.

use std::io;
use std::process::ExitStatus;
use std::time::Duration;

use crate::backend::worker::{decode_run, encode_run};
use crate::model::{
    Ending, Error, Executor, Limits, Mode, Observation, PANIC_AT, Run, TestProgram,
};
use crate::process::{read_message, write_message};

/// What the process of a fuzz target does for the VM in it.
pub trait Host {
    /// Sets the edge counters to zero.
    fn clear_edges(&self);

    /// The positions of those that are not zero.
    fn edges(&self) -> Vec<u32>;

    /// Does some work in a child, for at most so long. It is `None` if this process cannot fork.
    fn fork(&self, time: Duration, work: &mut dyn FnMut() -> Vec<u8>) -> Option<io::Result<Fork>>;
}

/// What became of a child.
pub struct Fork {
    /// What its work gave.
    pub answer: Vec<u8>,
    /// What it wrote to stdout and stderr.
    pub output: Vec<u8>,
    /// It has none if it ran out of time.
    pub status: Option<ExitStatus>,
}

/// A kind of [`Host`].
#[derive(Clone, Copy)]
pub struct Hosting {
    /// How many edge counters it has.
    pub edges: usize,
    /// It is called once the VM has started.
    pub start: fn() -> Box<dyn Host>,
}

/// Does some work in a fork. The evidence gets the edges of that work, and of nothing else.
fn isolate(
    host: &dyn Host,
    time: Duration,
    mut work: impl FnMut() -> Result<Run, Error>,
) -> Result<Run, Error> {
    let mut counted = || {
        let mut run = work()?;
        run.evidence.edges = host.edges();
        Ok(run)
    };
    host.clear_edges();
    let fork = host.fork(time, &mut || {
        // An error is a message of one part.
        let parts =
            counted().map_or_else(|error: Error| vec![error.to_string().into()], encode_run);
        let mut answer = Vec::new();
        write_message(&mut answer, &parts).expect("it goes to memory");
        answer
    });
    let Some(fork) = fork else { return counted() };
    let Fork {
        answer,
        output,
        status,
    } = fork.map_err(Error::at("a fork of the VM"))?;
    let parts = read_message(&mut &answer[..]).unwrap_or_default();
    if let [error] = &parts[..] {
        return Err(Error::Unavailable(String::from_utf8_lossy(error).into()));
    } else if let Some(mut run) = decode_run(parts) {
        run.observation.stderr.splice(..0, output);
        return Ok(run);
    }
    let ending = status.map_or(Ending::Timeout, |it| {
        Ending::Crash(cause_of(it, &String::from_utf8_lossy(&output)))
    });
    // Only a kill could have come from outside.
    let has_crashed_alone = matches!(&ending, Ending::Crash(cause) if cause != "SIGKILL");
    let mut run = Run::from(Observation::new(ending, Vec::new(), output));
    run.evidence.has_crashed_alone = has_crashed_alone;
    Ok(run)
}

/// Such as `SIGFPE`, or `panic at src/lower.rs:12`.
fn cause_of(status: ExitStatus, output: &str) -> String {
    let panic = output.split_once("panicked at ").and_then(|(_, rest)| {
        let mut parts = rest.lines().next()?.split(':');
        let (file, line) = (parts.next()?, parts.next()?);
        // Any number of bugs may end at one place in Rust's own library.
        if file.starts_with("/rustc/") {
            return Some("panic".into());
        }
        // The folders before it differ by machine.
        let start = file.rfind("src/").unwrap_or(0);
        Some(format!("{PANIC_AT}{}:{line}", &file[start..]))
    });
    let status = status.to_string();
    panic.unwrap_or_else(|| status.split(['(', ')']).nth(1).unwrap_or(&status).into())
}

/// A VM that loads its program in each fork.
pub(super) struct Isolated<E> {
    vm: E,
    /// Without one, runs take place in this process.
    host: Option<Box<dyn Host>>,
    /// The program, until the VM has loaded it in this very process.
    unloaded: Option<TestProgram>,
}

impl<E> Isolated<E> {
    pub(super) fn new(vm: E, hosting: Option<Hosting>) -> Self {
        Self {
            vm,
            host: hosting.map(|it| (it.start)()),
            unloaded: None,
        }
    }
}

impl<E: Executor> Executor for Isolated<E> {
    fn load(&mut self, program: &TestProgram) -> Result<(), Error> {
        self.unloaded = Some(program.clone());
        Ok(())
    }

    fn run(&mut self, mode: &Mode, limits: Limits) -> Result<Run, Error> {
        let mut work = || {
            self.unloaded
                .take()
                .iter()
                .try_for_each(|it| self.vm.load(it))?;
            self.vm.run(mode, limits)
        };
        match &self.host {
            Some(host) => isolate(&**host, limits.time, work),
            None => work(),
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::process::ExitStatusExt;

    use super::*;

    #[test]
    fn a_crash_is_named_by_its_signal_or_by_the_place_of_its_panic() {
        let panic =
            "thread 'main' panicked at /home/me/jit-0.3/src/x64/lower.rs:12:5:\nno register";
        let in_library = "panicked at /rustc/5980/library/core/src/num/mod.rs:394:5:";
        let causes = [(8, ""), (6, panic), (6, in_library), (3 << 8, "")]
            .map(|(status, output)| cause_of(ExitStatus::from_raw(status), output));
        assert_eq!(
            causes,
            [
                "SIGFPE",
                "panic at src/x64/lower.rs:12",
                "panic",
                "exit status: 3"
            ]
        );
    }
}
