//! A long-lived JVM that runs one program after another, each in a class loader of its own.

use std::fs::File;
use std::io::Read;
use std::process::Command;
use std::time::Duration;

use tempfile::TempDir;

use super::log;
use crate::backend::crash_report;
use crate::model::{Ending, Error, Observation};
use crate::process::{Message, Server, Stop, files, scratch_folder};

const CLASS: &[u8] = include_bytes!("../../../runner/jitfuzz/Runner.class");

/// It is replaced after this many programs, long before their code could fill its code cache.
const MAX_PROGRAMS: u32 = 512;

pub(super) struct Runner {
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
    pub(super) fn start(mut java: Command, stop: &Stop) -> Result<Self, Error> {
        let folder = scratch_folder()?;
        files::write_whole(&folder.path().join("jitfuzz/Runner.class"), CLASS)?;
        java.current_dir(&folder)
            .args(["-cp", ".", "jitfuzz.Runner"]);
        let server = Server::start(java, stop)?;
        Ok(Self {
            server,
            log: File::open(folder.path().join(log::FILE)).ok(),
            programs: 0,
            is_alive: true,
            folder,
        })
    }

    pub(super) fn is_usable(&self) -> bool {
        self.is_alive && self.programs < MAX_PROGRAMS
    }

    /// What a program showed, and what the JVM logged meanwhile. `None` if the JVM ended without a crash report, as it
    /// does on `System.exit`: the program's output is then lost.
    pub(super) fn run(
        &mut self,
        request: &Message,
        time: Duration,
    ) -> Result<Option<(Observation, String)>, Error> {
        self.programs += 1;
        self.is_alive = false;
        self.server.send(request);
        let run = match self.server.receive(time)?.map(<[_; 3]>::try_from) {
            Ok(Ok([code, stdout, stderr])) if code.len() == 1 => {
                self.is_alive = true;
                Observation::new(Ending::Exit(code[0].into()), stdout, stderr)
            }
            Ok(_) => return Ok(None),
            Err(mut last) => {
                crash_report::collect(self.folder.path(), &mut last)?;
                if last.crash_report.is_none() && last.ending != Ending::Timeout {
                    return Ok(None);
                }
                last
            }
        };
        let mut logged = Vec::new();
        if let Some(file) = &mut self.log {
            file.read_to_end(&mut logged)
                .map_err(Error::at(self.folder.path().join(log::FILE)))?;
        }
        Ok(Some((run, String::from_utf8_lossy(&logged).into())))
    }
}
