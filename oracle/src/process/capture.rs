//! Runs a child process to its end, and takes what it printed.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use wait_timeout::ChildExt;

use super::stop::POLL;
use crate::model::{Ending, Error, MAX_OUTPUT, Observation};
use crate::process::Stop;

/// Runs a process to its end, or to the limit of time or output.
pub(crate) fn capture(command: &mut Command, time: Duration) -> Result<Observation, Error> {
    capture_unless(command, time, &Stop::default())
}

/// As [`capture`]. Ctrl-C kills the child too, and that must not pass for a crash.
pub(crate) fn capture_unless(
    command: &mut Command,
    time: Duration,
    stop: &Stop,
) -> Result<Observation, Error> {
    let program = command.get_program().to_owned();
    let mut run = || {
        let mut files = [tempfile::tempfile()?, tempfile::tempfile()?];
        command
            .stdin(Stdio::null())
            .stdout(files[0].try_clone()?)
            .stderr(files[1].try_clone()?);
        let mut child = command.spawn()?;
        let start = Instant::now();
        let ending = loop {
            let status = child.wait_timeout(POLL.min(time.saturating_sub(start.elapsed())))?;
            if files[0].metadata()?.len() + files[1].metadata()?.len() > MAX_OUTPUT as u64 {
                break Ending::OutputLimit;
            } else if let Some(status) = status {
                break status.code().map_or_else(|| crash(status), Ending::Exit);
            } else if start.elapsed() >= time || stop.check().is_err() {
                break Ending::Timeout;
            }
        };
        child.kill()?;
        child.wait()?;
        Ok(Observation::new(
            ending,
            read_back(&mut files[0])?,
            read_back(&mut files[1])?,
        ))
    };
    let run = run().map_err(Error::at(program));
    stop.check().and(run)
}

pub(super) fn crash(status: ExitStatus) -> Ending {
    Ending::Crash(status.to_string().replace(" (core dumped)", ""))
}

/// What a child wrote to a file, up to one byte past the limit.
pub(super) fn read_back(file: &mut File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MAX_OUTPUT as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}
