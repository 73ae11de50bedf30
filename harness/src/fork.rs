//! Runs a user's VM in a fork of its worker. The child has the VM as it was booted, and dies alone.
//!
//! The worker is a second process of the target, in which libFuzzer never starts. The fuzzer's own process would be several
//! times as costly to fork.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, Write};

use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::process::ExitStatusExt;
use std::panic::{self, AssertUnwindSafe};
use std::process::{self, ExitStatus};

use std::time::{Duration, Instant};

use jitfuzz_oracle::private::{Fork, Host, Hosting};

use crate::edges;
use crate::signals::exit_at_once;

/// So much of the start of a child's output is kept.
const MOST_OUTPUT: u64 = 1 << 20;

pub(crate) fn hosting() -> Hosting {
    Hosting {
        edges: edges::count(),
        start: || {
            let has_threads =
                fs::read_dir("/proc/self/task").is_ok_and(|threads| threads.count() > 1);
            Box::new(Forker { has_threads })
        },
    }
}

struct Forker {
    /// Whether the VM has started threads, which a fork would lack.
    has_threads: bool,
}

impl Forker {
    fn fork_and_wait(time: Duration, work: &mut dyn FnMut() -> Vec<u8>) -> io::Result<Fork> {
        let (reader, mut writer) = io::pipe()?;
        // SAFETY: the name is a C string, and nothing else owns the new descriptor.
        let mut output = unsafe {
            File::from_raw_fd(checked(libc::memfd_create(
                c"output".as_ptr(),
                libc::MFD_CLOEXEC,
            ))?)
        };
        // SAFETY: the other thread, which reads requests, holds no lock that the child takes but the allocator's,
        // which `fork` sees to. The child never returns from here.
        let child = checked(unsafe { libc::fork() })?;
        if child == 0 {
            Self::detach(&output);
            // The hook of libfuzzer-sys aborts by itself.
            let answer =
                panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| process::abort());
            _ = io::stdout().flush();
            exit_at_once(writer.write_all(&answer).is_err().into());
        }
        drop(writer);
        let answer = read_within(reader, time);
        let has_ended = matches!(answer, Ok(Some(_)));
        let mut status = 0;
        // SAFETY: the process is our child, and has not been waited for.
        unsafe {
            if !has_ended {
                libc::kill(child, libc::SIGKILL);
            }
            while checked(libc::waitpid(child, &mut status, 0))
                .is_err_and(|it| it.kind() == ErrorKind::Interrupted)
            {}
        }
        let mut printed = Vec::new();
        output.rewind()?;
        output.take(MOST_OUTPUT).read_to_end(&mut printed)?;
        Ok(Fork {
            answer: answer?.unwrap_or_default(),
            output: printed,
            status: has_ended.then(|| ExitStatus::from_raw(status)),
        })
    }

    /// The child must leave no core, must not outlive us, and must not print among the worker's answers.
    fn detach(output: &File) {
        // SAFETY: each call only changes this process.
        unsafe {
            libc::prctl(libc::PR_SET_DUMPABLE, 0);
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
            libc::dup2(output.as_raw_fd(), libc::STDOUT_FILENO);
            libc::dup2(output.as_raw_fd(), libc::STDERR_FILENO);
        }
    }
}

fn checked(result: i32) -> io::Result<i32> {
    if result < 0 {
        Err(io::Error::last_os_error())
    } else {
        Ok(result)
    }
}

/// All up to the end of a pipe, if that comes in time.
fn read_within(mut pipe: io::PipeReader, time: Duration) -> io::Result<Option<Vec<u8>>> {
    let deadline = Instant::now() + time;
    let (mut all, mut buffer) = (Vec::new(), [0; 1 << 14]);
    loop {
        let left = deadline
            .saturating_duration_since(Instant::now())
            .as_millis()
            .try_into()
            .unwrap_or(i32::MAX);
        let mut wanted = libc::pollfd {
            fd: pipe.as_raw_fd(),
            events: libc::POLLIN,
            revents: 0,
        };
        // SAFETY: it reads and writes only that structure.
        let count = match checked(unsafe { libc::poll(&mut wanted, 1, left) }) {
            Ok(0) => return Ok(None),
            ready => ready.and_then(|_| pipe.read(&mut buffer)),
        };
        match count {
            Ok(0) => return Ok(Some(all)),
            Ok(count) => all.extend_from_slice(&buffer[..count]),
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
}

impl Host for Forker {
    fn clear_edges(&self) {
        edges::clear_taken();
    }

    fn edges(&self) -> Vec<u32> {
        edges::taken()
    }

    fn fork(&self, time: Duration, work: &mut dyn FnMut() -> Vec<u8>) -> Option<io::Result<Fork>> {
        (!self.has_threads).then(|| Self::fork_and_wait(time, work))
    }
}
