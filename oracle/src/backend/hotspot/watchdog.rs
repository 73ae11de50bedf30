//! Tells a compilation that blows up from a hang, and from a busy machine.
//!
//! Compilation is synchronous, so the last task in the log is the one that the compiler threads work on. Their CPU time
//! since it appeared is its own, less at most one poll. The clock does not end a run in the middle of a compilation.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::PathBuf;
use std::time::Duration;

use super::log;
use crate::model::Ending;
use crate::process::Group;

/// How the names of compiler threads start. The system keeps only 15 bytes of each.
const COMPILER_THREADS: [&str; 3] = ["C1 ", "C2 ", "JVMCI"];
/// The last task is looked for in so many bytes at the end of the log.
const TAIL: u64 = 1 << 16;

pub(super) struct Watchdog {
    log: PathBuf,
    /// Without it, only the clock counts.
    limit: Option<Duration>,
    latest: Option<Task>,
    /// The compilation that was under way when the time was up.
    awaited: Option<u32>,
}

struct Task {
    id: u32,
    method: String,
    /// The CPU time of the compiler threads at the first poll that saw it, and at the latest.
    cpu_time: [Duration; 2],
    is_under_way: bool,
}

impl Watchdog {
    pub(super) fn new(log: PathBuf, limit: Option<Duration>) -> Self {
        Self {
            log,
            limit,
            latest: None,
            awaited: None,
        }
    }

    /// The method that was being compiled at the latest poll.
    pub(super) fn compiling(&self) -> Option<&str> {
        self.latest
            .as_ref()
            .filter(|it| it.is_under_way)
            .map(|it| &*it.method)
    }

    /// It is a [`Watch`](crate::process::Watch).
    pub(super) fn poll(&mut self, group: Option<Group>, is_due: bool) -> Option<Ending> {
        if let Some((group, limit)) = group.zip(self.limit)
            && let Some((id, method)) = log::last_task(&self.tail().unwrap_or_default())
        {
            let activity = group.activity(&COMPILER_THREADS);
            let now = activity.cpu_time;
            let earlier = self.latest.take().filter(|it| it.id == id);
            let [start, before] = earlier.map_or([now; 2], |it| it.cpu_time);
            let is_under_way = activity.is_running || now > before;
            self.latest = Some(Task {
                id,
                method,
                cpu_time: [start, now],
                is_under_way,
            });
            if now.saturating_sub(start) >= limit {
                return Some(Ending::CompileLimit);
            } else if is_due && is_under_way && *self.awaited.get_or_insert(id) == id {
                return None;
            }
        }
        is_due.then_some(Ending::Timeout)
    }

    fn tail(&self) -> Option<String> {
        let mut file = File::open(&self.log).ok()?;
        let length = file.metadata().ok()?.len();
        file.seek(SeekFrom::Start(length.saturating_sub(TAIL)))
            .ok()?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).ok()?;
        Some(String::from_utf8_lossy(&bytes).into())
    }
}
