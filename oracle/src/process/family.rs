//! A child process and all that it starts, none of which may outlive the oracle.
//!
//! `java` may be a script that starts the real one, so killing the child is not enough. And after SIGKILL
//! the oracle can kill nothing. So each child joins the process group of a *guard*: a shell that waits
//! for the end of a pipe from us, and then kills its whole group. The system closes that pipe however we
//! end. A group of its own also keeps Ctrl-C from the child, where it could pass for a crash.

use std::io::{self, Read};
use std::process::{Child, Command, ExitStatus};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use super::confinement::{self, Rights};
use super::group::Group;
use super::memory;
use crate::model::{Ending, MAX_OUTPUT};

/// How long a pipe may stay open once the family is dead. Only a process that left the group can hold it.
const DRAIN_TIME: Duration = Duration::from_secs(10);

/// What a wait for a child asks at each poll, given the child's process group and whether its time is up. An answer ends
/// the child.
pub(crate) type Watch<'w> = &'w mut dyn FnMut(Option<Group>, bool) -> Option<Ending>;

/// The watch that only minds the time.
pub(crate) fn by_the_clock(_: Option<Group>, is_due: bool) -> Option<Ending> {
    is_due.then_some(Ending::Timeout)
}

pub(super) struct Family {
    pub(super) child: Child,
    guard: Option<Child>,
    memory_limit: Option<u64>,
}

impl Family {
    pub(super) fn start(command: &mut Command, rights: Rights) -> io::Result<Self> {
        let mut guard = start_guard(command)?;
        match confinement::spawn(command, rights) {
            Ok(child) => Ok(Self {
                child,
                guard,
                memory_limit: memory::limit(command),
            }),
            Err(error) => {
                release(&mut guard);
                Err(error)
            }
        }
    }

    /// How it ends now, if it is past a limit.
    pub(super) fn overrun(&self, is_due: bool, watch: Watch<'_>) -> Option<Ending> {
        let group = self.guard.as_ref().map(|it| Group(it.id()));
        let watched = watch(group, is_due);
        let is_too_large =
            (group.zip(self.memory_limit)).is_some_and(|(it, limit)| it.memory() > limit);
        is_too_large.then_some(Ending::MemoryLimit).or(watched)
    }

    pub(super) fn kill(&mut self) {
        release(&mut self.guard);
        // Both fail only for a child that is already gone.
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        self.kill();
    }
}

/// Starts a guard, and makes a command join its group.
#[cfg(unix)]
fn start_guard(command: &mut Command) -> io::Result<Option<Child>> {
    use std::os::unix::process::CommandExt;
    use std::process::Stdio;

    let guard = Command::new("/bin/sh")
        .args(["-c", "read line; kill -s KILL 0"])
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .process_group(0)
        .spawn()?;
    // Under an emulator `spawn` may return before the guard has made its group. This fails only if it has.
    let pid = Some(rustix::process::Pid::from_child(&guard));
    _ = rustix::process::setpgid(pid, pid);
    command.process_group(guard.id().try_into().map_err(io::Error::other)?);
    Ok(Some(guard))
}

#[cfg(not(unix))]
fn start_guard(_: &mut Command) -> io::Result<Option<Child>> {
    Ok(None)
}

/// Has the guard kill the group now. Waiting for a child closes its stdin first.
fn release(guard: &mut Option<Child>) {
    if let Some(mut guard) = guard.take() {
        _ = guard.wait();
    }
}

pub(super) fn crash(status: ExitStatus) -> Ending {
    Ending::Crash(status.to_string().replace(" (core dumped)", ""))
}

/// What a child has written to a pipe. It is kept in memory, since a full disk would cut a file short unseen.
pub(super) struct Output {
    bytes: Arc<Mutex<Vec<u8>>>,
    /// It is disconnected at the end of the pipe.
    reading: Receiver<()>,
}

impl Output {
    /// Reads on a thread of its own, and keeps little more than the limit on output.
    pub(super) fn of(mut pipe: impl Read + Send + 'static) -> Self {
        let bytes = Arc::<Mutex<Vec<u8>>>::default();
        let (sender, reading) = mpsc::channel();
        let kept = bytes.clone();
        thread::spawn(move || {
            let _connected = sender;
            let mut buffer = [0; 1 << 14];
            loop {
                match pipe.read(&mut buffer) {
                    Ok(count @ 1..) => {
                        let mut kept = kept.lock().expect("no holder panics");
                        if kept.len() <= MAX_OUTPUT {
                            kept.extend(&buffer[..count]);
                        }
                    }
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                    _ => return,
                }
            }
        });
        Self { bytes, reading }
    }

    pub(super) fn len(&self) -> usize {
        self.bytes.lock().expect("no holder panics").len()
    }

    /// All of it, once the family has been killed.
    pub(super) fn take(&self) -> Vec<u8> {
        _ = self.reading.recv_timeout(DRAIN_TIME);
        std::mem::take(&mut self.bytes.lock().expect("no holder panics"))
    }
}
