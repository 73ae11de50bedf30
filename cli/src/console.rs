//! Everything that the judging commands print, and their exit codes.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use jitfuzz_oracle::{Kind, Plan, Summary};

/// How many of the files that were passed over are named. The JSON has them all.
const NAMED_FILES: usize = 8;

#[derive(Clone, Copy)]
pub enum Status {
    Clean,
    Findings,
    Usage,
    /// It could not start or write, or it ran and proved nothing.
    CouldNotStart,
    /// Stopped by Ctrl-C, with the code that a shell gives that.
    Interrupted,
    /// What a program exited with under `run`.
    Program(u8),
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(match status {
            Status::Clean => 0,
            Status::Findings => 1,
            Status::Usage => 2,
            Status::CouldNotStart => 3,
            Status::Interrupted => 130,
            Status::Program(code) => code,
        })
    }
}

/// Prints a line of results. A closed pipe loses the line, and neither the files nor the exit code.
pub fn say(line: impl Display) {
    _ = writeln!(io::stdout(), "{line}");
}

/// Prints a line that is not a result.
pub fn warn(line: impl Display) {
    _ = writeln!(io::stderr(), "{line}");
}

/// Prints the totals, with the modes in the order in which they were asked for.
pub fn summarize(summary: &Summary, plan: &Plan) -> Status {
    for (reason, files) in &summary.passed_over {
        let more = files
            .len()
            .checked_sub(NAMED_FILES)
            .filter(|&more| more > 0)
            .map(|more| format!(" and {more} more"));
        let named = files[..files.len().min(NAMED_FILES)].join(", ");
        say(format_args!(
            "passed over ({reason}): {named}{}",
            more.unwrap_or_default()
        ));
    }
    let mut modes: Vec<_> = summary
        .modes
        .iter()
        .filter(|(_, tally)| tally.runs > 0)
        .collect();
    let order = plan.modes();
    modes.sort_by_key(|(name, _)| order.iter().position(|mode| mode.0 == *name));
    for (name, tally) in modes {
        let alarm = if tally.confirmed == 0 {
            "  unconfirmed: no evidence that a program took this path"
        } else {
            ""
        };
        say(format_args!(
            "{name:18} confirmed for {} of {}{alarm}",
            tally.confirmed, tally.runs
        ));
    }
    for (signature, count) in &summary.known {
        say(format_args!("known {signature}: {count} of the programs"));
    }
    summary.aim.iter().for_each(say);
    let groups = summary.groups();
    groups.iter().for_each(say);
    // A program counts once, in however many modes it has a remark.
    let remarks = summary.failures.iter().chain(&summary.notes);
    let programs: BTreeSet<(Kind, &str)> = remarks.map(|it| (it.kind, &*it.program)).collect();
    let mut counts: Vec<_> = Vec::from_iter(programs)
        .chunk_by(|one, next| one.0 == next.0)
        .map(|same| format!("{} {}", same.len(), same[0].0))
        .collect();
    match groups.len() {
        0 => {}
        1 => counts.push("1 group".into()),
        count => counts.push(format!("{count} groups")),
    }
    let (verdict, status) = match (summary.interrupted, summary.failures.is_empty()) {
        _ if summary.error.is_some() => ("stopped", Status::CouldNotStart),
        (true, _) => ("interrupted", Status::Interrupted),
        (false, true) if summary.shortfall.is_some() => ("UNPROVEN", Status::CouldNotStart),
        (false, true) => ("ok", Status::Clean),
        (false, false) => ("FAILED", Status::Findings),
    };
    if let Some(warning) = &summary.warning {
        warn(format_args!("warning: {warning}"));
    }
    let error = summary.error.as_ref().or(summary.shortfall.as_ref());
    if let (Status::CouldNotStart, Some(error)) = (status, error) {
        warn(format_args!("error: {error}"));
    }
    let remarks = if counts.is_empty() {
        String::new()
    } else {
        format!("; {}", counts.join(", "))
    };
    say(format_args!(
        "{verdict}: {} programs, {} judged{remarks}",
        summary.programs, summary.judged
    ));
    status
}
