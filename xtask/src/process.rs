//! Runs a child with its output in a log, and measures it.
//!
//! Figures are in CPU time, because the clock depends on what else the machine is doing.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use std::{io, mem, thread};

use anyhow::{Context, Error, Result, anyhow};

/// The variable that switches a planted bug on.
pub const PLANT: &str = "JITFUZZ_PLANT";
/// How many lines at the end of a log an error shows.
const LOG_LINES: usize = 20;
const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// A command that runs in `folder`, with no plant unless it is given one.
pub fn command(program: impl AsRef<OsStr>, folder: &Path) -> Command {
    let mut command = Command::new(program);
    command.current_dir(folder).env_remove(PLANT);
    command
}

/// A printed command, as if it were pasted into a shell.
pub fn pasted(line: &str, folder: &Path) -> Command {
    let mut shell = command("sh", folder);
    shell.args(["-c", line]);
    shell
}

pub fn quote(path: &Path) -> Result<String> {
    Ok(shlex::try_quote(&path.to_string_lossy())?.into_owned())
}

/// Has the kernel end the child once it has used this much CPU time.
pub fn cap_cpu(command: &mut Command, seconds: u32) {
    let seconds = libc::rlim_t::from(seconds);
    // The soft limit sends SIGXCPU, which libFuzzer does not take for a crash. By default that signal dumps core.
    let limits = [
        (libc::RLIMIT_CPU, seconds, seconds + 1),
        (libc::RLIMIT_CORE, 0, 0),
    ];
    let apply = move || {
        for (resource, rlim_cur, rlim_max) in limits {
            // SAFETY: The pointer is to a live `rlimit`.
            if unsafe { libc::setrlimit(resource, &libc::rlimit { rlim_cur, rlim_max }) } != 0 {
                return Err(io::Error::last_os_error());
            }
        }
        Ok(())
    };
    // SAFETY: `apply` only makes system calls. It neither allocates nor takes a lock.
    unsafe { command.pre_exec(apply) };
}

/// Runs a command to its end.
pub fn run(command: &mut Command, log: &Path) -> Result<Finished> {
    let mut running = Running::start(command, log)?;
    running.reap(0)?.context("wait4 returned early")
}

/// Runs a command, and kills it with all its children if it takes too long. Then there is no result.
pub fn run_for(command: &mut Command, log: &Path, time: Duration) -> Result<Option<Finished>> {
    let mut running = Running::start(command.process_group(0), log)?;
    let finished = running.wait_for(time)?;
    if finished.is_none() {
        // SAFETY: `kill` has no precondition. The child has not been reaped, so the group is still its own.
        unsafe { libc::kill(-running.id(), libc::SIGKILL) };
        running.reap(0)?;
    }
    Ok(finished)
}

pub struct Running {
    child: Child,
    start: Instant,
    log: PathBuf,
}

impl Running {
    pub fn start(command: &mut Command, log: &Path) -> Result<Self> {
        let output = File::create(log).with_context(|| log.display().to_string())?;
        command
            .stdin(Stdio::null())
            .stderr(output.try_clone()?)
            .stdout(output);
        let child = command
            .spawn()
            .with_context(|| format!("{} could not start", command.get_program().display()))?;
        Ok(Self {
            child,
            start: Instant::now(),
            log: log.into(),
        })
    }

    fn id(&self) -> libc::pid_t {
        self.child.id().cast_signed()
    }

    /// Gives nothing if it is still running after this time.
    pub fn wait_for(&mut self, time: Duration) -> Result<Option<Finished>> {
        let deadline = Instant::now() + time;
        loop {
            let finished = self.reap(libc::WNOHANG)?;
            if finished.is_some() || Instant::now() >= deadline {
                return Ok(finished);
            }
            thread::sleep(POLL_INTERVAL);
        }
    }

    /// Says whether the signal was sent.
    pub fn signal(&self, signal: i32) -> bool {
        // SAFETY: the id is that of a child that has not been reaped.
        unsafe { libc::kill(self.id(), signal) == 0 }
    }

    /// Ends it with SIGKILL, and leaves its children alone.
    pub fn kill(mut self) -> Result<()> {
        self.child.kill()?;
        self.reap(0).map(drop)
    }

    /// There is no figure for a process that has just exited.
    pub fn resident_megabytes(&self) -> Option<u64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.id())).ok()?;
        let line = status.lines().find_map(|it| it.strip_prefix("VmRSS:"))?;
        let kilobytes: u64 = line.split_whitespace().next()?.parse().ok()?;
        Some(kilobytes / 1024)
    }

    /// Unlike `Child::wait`, `wait4` tells what this one child used, with the children that it waited for.
    fn reap(&mut self, flags: libc::c_int) -> Result<Option<Finished>> {
        let mut status = 0;
        // SAFETY: `rusage` holds only integers.
        let mut usage: libc::rusage = unsafe { mem::zeroed() };
        // SAFETY: Both pointers are to live values.
        match unsafe { libc::wait4(self.id(), &mut status, flags, &mut usage) } {
            -1 => return Err(io::Error::last_os_error()).context("wait4"),
            0 => return Ok(None),
            _ => {}
        }
        let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
        Ok(Some(Finished {
            status: ExitStatus::from_raw(status),
            cpu_seconds: seconds(usage.ru_utime) + seconds(usage.ru_stime),
            wall_seconds: self.start.elapsed().as_secs_f64(),
            peak_megabytes: usage.ru_maxrss as u64 / 1024,
            log: self.log.clone(),
        }))
    }
}

pub struct Finished {
    pub status: ExitStatus,
    pub cpu_seconds: f64,
    pub wall_seconds: f64,
    pub peak_megabytes: u64,
    log: PathBuf,
}

impl Finished {
    pub fn exited(&self, code: i32) -> bool {
        self.status.code() == Some(code)
    }

    /// Whether the limit of [`cap_cpu`] ended it.
    pub fn was_capped(&self) -> bool {
        self.status.signal() == Some(libc::SIGXCPU)
    }

    pub fn must_exit(self, code: i32) -> Result<Self> {
        if self.exited(code) {
            return Ok(self);
        }
        Err(self.error(&format!("expected exit status {code}")))
    }

    pub fn output(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.log).unwrap_or_default()).into_owned()
    }

    /// An error that shows how it ended, and the end of its log.
    pub fn error(&self, problem: &str) -> Error {
        let output = self.output();
        let lines: Vec<_> = output.lines().collect();
        let end = lines[lines.len().saturating_sub(LOG_LINES)..].join("\n    ");
        anyhow!(
            "{problem} ({}). The end of {}:\n    {end}",
            self.status,
            self.log.display()
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cap_counts_cpu_time_and_not_the_clock() {
        let folder = tempfile::tempdir().unwrap();
        let run_capped = |line| {
            let mut shell = pasted(line, folder.path());
            cap_cpu(&mut shell, 1);
            run(&mut shell, &folder.path().join("log")).unwrap()
        };
        let busy = run_capped("while :; do :; done");
        assert!(busy.was_capped() && busy.cpu_seconds > 0.9);
        let idle = run_capped("sleep 1.2");
        assert!(idle.exited(0) && idle.cpu_seconds < 0.5);
    }
}
