//! Runs a child process to its end, and takes what it printed.

use std::io;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use wait_timeout::ChildExt;

use super::family::{Family, Output, crash};
use super::stop::POLL;
use crate::model::{Ending, Error, MAX_OUTPUT, Observation};
use crate::process::{Rights, Stop};

/// Runs a process to its end, or to the limit of time, output or memory.
pub(crate) fn capture(command: &mut Command, time: Duration) -> Result<Observation, Error> {
    capture_unless(command, time, &Stop::default())
}

/// As [`capture`], unless it is told to stop first.
pub(crate) fn capture_unless(
    command: &mut Command,
    time: Duration,
    stop: &Stop,
) -> Result<Observation, Error> {
    capture_with(Rights::Full, command, time, stop)
}

/// As [`capture_unless`], with these rights.
pub(crate) fn capture_with(
    rights: Rights,
    command: &mut Command,
    time: Duration,
    stop: &Stop,
) -> Result<Observation, Error> {
    let run = run(rights, command, time, stop).map_err(Error::at(command.get_program()));
    stop.check().and(run)
}

fn run(
    rights: Rights,
    command: &mut Command,
    time: Duration,
    stop: &Stop,
) -> io::Result<Observation> {
    command
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut family = Family::start(command, rights)?;
    let stdout = Output::of(family.child.stdout.take().expect("it is piped"));
    let stderr = Output::of(family.child.stderr.take().expect("it is piped"));
    let start = Instant::now();
    let ending = loop {
        let wait = POLL.min(time.saturating_sub(start.elapsed()));
        if let Some(status) = family.child.wait_timeout(wait)? {
            break status.code().map_or_else(|| crash(status), Ending::Exit);
        }
        if start.elapsed() >= time
            || stop.check().is_err()
            || stdout.len() + stderr.len() > MAX_OUTPUT
        {
            break Ending::Timeout;
        } else if family.is_over_memory_limit() {
            break Ending::MemoryLimit;
        }
    };
    family.kill();
    let mut run = Observation::new(ending, stdout.take(), stderr.take());
    if run.stdout.len() + run.stderr.len() > MAX_OUTPUT {
        run.ending = Ending::OutputLimit;
    }
    Ok(run)
}
