//! A long-lived JVM that runs one program after another, each in a class loader of its own.

use std::fs::File;
use std::io::Read;
use std::process::Command;

use tempfile::TempDir;

use super::edges::Counters;
use super::events::ThreadLogs;
use super::log;
use super::watchdog::Watchdog;
use crate::backend::crash_report;
use crate::model::{Ending, Error, Limits, Observation};
use crate::process::{Message, Rights, Server, Stop, files, scratch_folder};

const CLASS: &[u8] = include_bytes!("../../../runner/jitfuzz/Runner.class");

/// It is replaced after this many programs, long before their code could fill its code cache.
const MAX_PROGRAMS: u32 = 2048;

/// What a JVM wrote down during one run.
#[derive(Default)]
pub(super) struct Traces {
    pub(super) log: String,
    pub(super) edges: Vec<u32>,
    /// The JVM's process, if it still runs and logs its compilations.
    pub(super) process: Option<u32>,
    /// The method that was being compiled when it was killed.
    pub(super) compiling: Option<String>,
}

pub(super) struct Runner {
    /// Before the server, so that it is dropped while the JVM lives.
    thread_logs: Option<ThreadLogs>,
    counters: Option<Counters>,
    server: Server,
    /// Read up to the end of the last program. A JVM that only interprets keeps none.
    log: Option<File>,
    programs: u32,
    is_alive: bool,
    /// Its working folder.
    folder: TempDir,
}

impl Runner {
    /// `java` has its flags, and no class path yet.
    pub(super) fn start(mut java: Command, rights: Rights, stop: &Stop) -> Result<Self, Error> {
        let folder = scratch_folder()?;
        files::write_whole(&folder.path().join("jitfuzz/Runner.class"), CLASS)?;
        java.current_dir(&folder)
            .args(["-cp", ".", "jitfuzz.Runner"]);
        let server = Server::start_with(rights, java, stop)?;
        let mut runner = Self {
            thread_logs: None,
            counters: Counters::open(folder.path())?,
            server,
            log: File::open(folder.path().join(log::FILE)).ok(),
            programs: 0,
            is_alive: true,
            folder,
        };
        // What the JVM did to start is no program's doing.
        runner.traces()?;
        Ok(runner)
    }

    /// What it has written since the last call.
    fn traces(&mut self) -> Result<Traces, Error> {
        let mut logged = Vec::new();
        if let Some(file) = &mut self.log {
            file.read_to_end(&mut logged)
                .map_err(Error::at(self.folder.path().join(log::FILE)))?;
        }
        let mut traces = Traces {
            log: String::from_utf8_lossy(&logged).into(),
            ..Traces::default()
        };
        // JDK 17 may hold back the head of its log until it first compiles.
        if self.thread_logs.is_none() {
            self.thread_logs = ThreadLogs::of(&traces.log);
        }
        if let Some(logs) = &mut self.thread_logs {
            traces.log += &logs.read();
            traces.process = self.is_alive.then_some(logs.process);
        }
        if let Some(counters) = &mut self.counters {
            traces.edges = counters.take()?;
        }
        Ok(traces)
    }

    pub(super) fn is_usable(&self) -> bool {
        self.is_alive && self.programs < MAX_PROGRAMS
    }

    /// What a program showed, and what the JVM logged meanwhile. `None` if the JVM ended without a crash report, as it
    /// does on `System.exit`: the program's output is then lost.
    pub(super) fn run(
        &mut self,
        request: &Message,
        limits: Limits,
    ) -> Result<Option<(Observation, Traces)>, Error> {
        self.programs += 1;
        self.is_alive = false;
        self.server.send(request);
        let mut watchdog = Watchdog::new(self.folder.path().join(log::FILE), limits.compilation);
        let answer = self
            .server
            .receive_watched(limits.time, &mut |group, is_due| {
                watchdog.poll(group, is_due)
            })?;
        let run = match answer.map(<[_; 3]>::try_from) {
            Ok(Ok([code, stdout, stderr])) if code.len() == 1 => {
                self.is_alive = true;
                Observation::new(Ending::Exit(code[0].into()), stdout, stderr)
            }
            Ok(_) => return Ok(None),
            Err(mut last) => {
                crash_report::collect(self.folder.path(), &mut last)?;
                if last.crash_report.is_none() && matches!(last.ending, Ending::Crash(_)) {
                    return Ok(None);
                }
                last
            }
        };
        let compiling = watchdog.compiling().map(String::from);
        Ok(Some((
            run,
            Traces {
                compiling,
                ..self.traces()?
            },
        )))
    }
}
