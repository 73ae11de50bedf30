//! Runs a child process to its end, and takes what it printed.

use std::io;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use wait_timeout::ChildExt;

use super::family::{Family, Output, crash};
use super::stop::poll_within;
use crate::model::{Ending, Error, MAX_OUTPUT, Observation};
use crate::process::{Rights, Stop, Watch, by_the_clock};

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
    capture_watched(rights, command, time, stop, &mut by_the_clock)
}

/// As [`capture_with`], but the watch decides when it has run too long.
pub(crate) fn capture_watched(
    rights: Rights,
    command: &mut Command,
    time: Duration,
    stop: &Stop,
    watch: Watch<'_>,
) -> Result<Observation, Error> {
    let run = run(rights, command, time, stop, watch).map_err(Error::at(command.get_program()));
    stop.check().and(run)
}

fn run(
    rights: Rights,
    command: &mut Command,
    time: Duration,
    stop: &Stop,
    watch: Watch<'_>,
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
        let wait = poll_within(time.saturating_sub(start.elapsed()));
        if let Some(status) = family.child.wait_timeout(wait)? {
            break status.code().map_or_else(|| crash(status), Ending::Exit);
        }
        if stop.check().is_err() || stdout.len() + stderr.len() > MAX_OUTPUT {
            break Ending::Timeout;
        } else if let Some(ending) = family.overrun(start.elapsed() >= time, watch) {
            break ending;
        }
    };
    family.kill();
    let mut run = Observation::new(ending, stdout.take(), stderr.take());
    if run.stdout.len() + run.stderr.len() > MAX_OUTPUT {
        run.ending = Ending::OutputLimit;
    }
    Ok(run)
}
