//! What `/proc` says of the processes of a group. Without `/proc` a group has none.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use super::memory::field;

/// `/proc` counts CPU time in these, on every CPU that has a JDK.
const TICK: Duration = Duration::from_millis(10);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Group(pub(super) u32);

/// What some threads have done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Activity {
    pub(crate) cpu_time: Duration,
    /// Whether one is running, or waits only for a core.
    pub(crate) is_running: bool,
}

impl Group {
    /// The folder and the status of each process.
    fn members(self) -> impl Iterator<Item = (PathBuf, String)> {
        let processes = fs::read_dir("/proc").into_iter().flatten().flatten();
        processes.filter_map(move |process| {
            let status = fs::read_to_string(process.path().join("status")).ok()?;
            (field(&status, "NSpgid:") == Some(self.0.into())).then(|| (process.path(), status))
        })
    }

    /// Its bytes of anonymous memory.
    pub(super) fn memory(self) -> u64 {
        let held = self
            .members()
            .filter_map(|(_, status)| field(&status, "RssAnon:"));
        held.sum::<u64>() << 10
    }

    /// That of its threads whose names start in one of these ways.
    pub(crate) fn activity(self, names: &[&str]) -> Activity {
        let threads = self
            .members()
            .flat_map(|(folder, _)| fs::read_dir(folder.join("task")));
        let lines = threads
            .flatten()
            .flatten()
            .flat_map(|it| fs::read_to_string(it.path().join("stat")));
        lines
            .filter_map(|line| activity(&line, names))
            .fold(Activity::default(), |all, it| Activity {
                cpu_time: all.cpu_time + it.cpu_time,
                is_running: all.is_running || it.is_running,
            })
    }
}

/// Reads `id (name) state`, ten other fields, and the user and the system time.
fn activity(stat: &str, names: &[&str]) -> Option<Activity> {
    let (name, rest) = stat.split_once('(')?.1.rsplit_once(')')?;
    names.iter().find(|it| name.starts_with(*it))?;
    let fields = Vec::from_iter(rest.split_whitespace());
    let ticks = |position: usize| fields.get(position)?.parse::<u32>().ok();
    Some(Activity {
        cpu_time: TICK * (ticks(11)? + ticks(12)?),
        is_running: fields[0] == "R",
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_thread_is_read_by_its_name_whatever_that_holds() {
        let stat = "77 (C2 a) b) R 1 2 3 0 -1 4194368 900 0 0 0 140 10 7 7 20 0";
        let expected = Activity {
            cpu_time: Duration::from_millis(1500),
            is_running: true,
        };
        assert_eq!(activity(stat, &["C1 ", "C2 "]), Some(expected));
        assert_eq!(activity(stat, &["C1 "]), None);
    }
}
