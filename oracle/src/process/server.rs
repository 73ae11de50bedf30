//! A long-lived child process that answers requests, and whose death or silence is a result.
//!
//! A message is a count of parts, then each part's length and bytes, all numbers as big-endian `u32`. A child opens with
//! an empty message.

use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::process::{ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use wait_timeout::ChildExt;

use super::family::{Family, Output, crash};
use super::stop::poll_within;
use crate::model::{Classes, Ending, Error, MAX_OUTPUT, Observation};
use crate::process::{Rights, Stop, Watch, by_the_clock};

/// How long a child may take to start, or to exit once it has closed its stdout.
const GRACE: Duration = Duration::from_secs(60);

pub(crate) type Message = Vec<Vec<u8>>;

pub(crate) fn write_message(out: &mut impl Write, parts: &[Vec<u8>]) -> io::Result<()> {
    let number = |length: usize| {
        u32::try_from(length)
            .map(u32::to_be_bytes)
            .map_err(io::Error::other)
    };
    out.write_all(&number(parts.len())?)?;
    for part in parts {
        out.write_all(&number(part.len())?)?;
        out.write_all(part)?;
    }
    out.flush()
}

/// Reads messages on a thread of its own, which calls `at_end` when there are no more.
pub(crate) fn read_messages(input: impl Read + Send + 'static, at_end: fn()) -> Receiver<Message> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut input = BufReader::new(input);
        // A script that starts the child may print text first. A message starts with a zero byte.
        while input
            .fill_buf()
            .is_ok_and(|bytes| bytes.first().is_some_and(|&first| first != 0))
        {
            input.consume(1);
        }
        while read_message(&mut input).is_ok_and(|message| sender.send(message).is_ok()) {}
        at_end();
    });
    receiver
}

pub(crate) fn read_message<R: Read>(input: &mut R) -> io::Result<Message> {
    let number = |input: &mut R| {
        let mut bytes = [0; 4];
        input.read_exact(&mut bytes)?;
        // Text that strays into the stream reads as a huge number.
        Some(u32::from_be_bytes(bytes) as usize)
            .filter(|&n| n <= 2 * MAX_OUTPUT)
            .ok_or(io::Error::other("not a message"))
    };
    let part = |input: &mut R| {
        let mut bytes = vec![0; number(input)?];
        input.read_exact(&mut bytes).map(|()| bytes)
    };
    (0..number(input)?).map(|_| part(input)).collect()
}

/// A name and a class file for each class in memory.
pub(crate) fn class_parts(classes: &Classes) -> Result<Message, Error> {
    let Classes::Memory(classes) = classes else {
        return Ok(Vec::new());
    };
    let mut parts = Vec::new();
    for class in classes {
        let bytes = class
            .to_bytes()
            .map_err(|cause| Error::damaged(class.name.as_ref(), cause))?;
        parts.extend([class.name.clone().into_bytes(), bytes]);
    }
    Ok(parts)
}

pub(crate) struct Server {
    family: Family,
    requests: BufWriter<ChildStdin>,
    answers: Receiver<Message>,
    stderr: Output,
    stop: Stop,
}

impl Server {
    pub(crate) fn start(command: Command, stop: &Stop) -> Result<Self, Error> {
        Self::start_with(Rights::Full, command, stop)
    }

    pub(crate) fn start_with(
        rights: Rights,
        mut command: Command,
        stop: &Stop,
    ) -> Result<Self, Error> {
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut family =
            Family::start(&mut command, rights).map_err(Error::at(command.get_program()))?;
        let child = &mut family.child;
        let mut server = Self {
            requests: BufWriter::new(child.stdin.take().expect("it is piped")),
            answers: read_messages(child.stdout.take().expect("it is piped"), || ()),
            stderr: Output::of(child.stderr.take().expect("it is piped")),
            family,
            stop: stop.clone(),
        };
        match server.receive(GRACE)? {
            Ok(_) => Ok(server),
            Err(last) => {
                let program = command.get_program().display();
                let said = String::from_utf8_lossy(&last.stderr);
                Err(Error::Unavailable(format!(
                    "{program} did not start: {}\n{said}",
                    last.ending
                )))
            }
        }
    }

    pub(crate) fn send(&mut self, message: &[Vec<u8>]) {
        // A write fails only if the child is dead, and the next `receive` says why.
        _ = write_message(&mut self.requests, message);
    }

    /// The next answer, or else how the child ended. After that it is of no more use.
    pub(crate) fn receive(
        &mut self,
        time: Duration,
    ) -> Result<Result<Message, Observation>, Error> {
        self.receive_watched(time, &mut by_the_clock)
    }

    /// The same, but the watch decides when it has taken too long.
    pub(crate) fn receive_watched(
        &mut self,
        time: Duration,
        watch: Watch<'_>,
    ) -> Result<Result<Message, Observation>, Error> {
        let start = Instant::now();
        let ending = loop {
            let answer = self
                .answers
                .recv_timeout(poll_within(time.saturating_sub(start.elapsed())));
            self.stop.check()?;
            match answer {
                Ok(message) => return Ok(Ok(message)),
                Err(RecvTimeoutError::Timeout) => {
                    if let Some(ending) = self.family.overrun(start.elapsed() >= time, watch) {
                        break ending;
                    }
                }
                Err(RecvTimeoutError::Disconnected) => {
                    match self.family.child.wait_timeout(GRACE) {
                        Ok(Some(status)) => break crash(status),
                        _ => break Ending::Crash("the process stopped answering".into()),
                    }
                }
            }
        };
        self.family.kill();
        Ok(Err(Observation::new(
            ending,
            Vec::new(),
            self.stderr.take(),
        )))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // First, so that closing the requests does not wait for a child that reads no more.
        self.family.kill();
    }
}
