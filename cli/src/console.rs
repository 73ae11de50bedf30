//! Everything that the judging commands print, and their exit codes.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use jitfuzz_oracle::{Kind, Plan, ProgramReport, Summary};

/// How often progress is printed where there is no terminal for a bar.
const LINE_INTERVAL: Duration = Duration::from_secs(10);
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

/// Names a failing program at once, so that its seed is known whatever becomes of its finding.
pub fn announce(report: &ProgramReport) {
    let failures = report.remarks.iter().filter(|remark| remark.fails);
    let modes: Vec<_> = failures
        .map(|remark| remark.mode.as_deref().unwrap_or("its build"))
        .collect();
    warn(format_args!(
        "{} fails in {}",
        report.name,
        modes.join(", ")
    ));
}

/// Prints each program's remarks as they come, under a progress bar or between plain lines.
pub struct Progress {
    bar: ProgressBar,
    last_line: Instant,
    /// The signatures of the findings so far. Only the first finding of each is printed as it comes.
    signatures: BTreeSet<String>,
}

impl Progress {
    pub fn new(total: Option<u64>) -> Self {
        let template = if total.is_some() {
            "{wide_bar} {pos}/{len} programs, {eta} left"
        } else {
            "{pos} programs"
        };
        let bar = total.map_or_else(ProgressBar::no_length, ProgressBar::new);
        bar.set_style(ProgressStyle::with_template(template).expect("the template is valid"));
        Self {
            bar,
            last_line: Instant::now(),
            signatures: BTreeSet::new(),
        }
    }

    pub fn show(&mut self, report: &ProgramReport) {
        if !report.log.is_empty() {
            self.bar.suspend(|| {
                warn(format_args!(
                    "== {}\n{}",
                    report.name,
                    report.log.trim_end()
                ))
            });
        }
        let is_new = report
            .finding
            .as_ref()
            .is_none_or(|finding| self.signatures.insert(finding.signature.clone()));
        for remark in report
            .remarks
            .iter()
            .filter(|remark| is_new || !remark.fails)
        {
            self.bar.suspend(|| say(remark));
        }
        self.bar.inc(1);
        if self.bar.is_hidden() && self.last_line.elapsed() >= LINE_INTERVAL {
            let of = self
                .bar
                .length()
                .map(|total| format!(" of {total}"))
                .unwrap_or_default();
            warn(format_args!("{}{of} programs done", self.bar.position()));
            self.last_line = Instant::now();
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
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
    modes.sort_by_key(|(name, _)| {
        plan.modes()
            .iter()
            .position(|mode| mode.name() == *name)
            .unwrap_or(usize::MAX)
    });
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
    summary.groups().iter().for_each(say);
    let mut kinds: Vec<Kind> = summary
        .failures
        .iter()
        .chain(&summary.notes)
        .map(|remark| remark.kind)
        .collect();
    kinds.sort();
    let counts: Vec<_> = kinds
        .chunk_by(PartialEq::eq)
        .map(|same| format!("{} {}", same.len(), same[0]))
        .collect();
    let (verdict, status) = match (summary.interrupted, summary.failures.is_empty()) {
        (true, _) => ("interrupted", Status::Interrupted),
        (false, true) if summary.shortfall.is_some() => ("UNPROVEN", Status::CouldNotStart),
        (false, true) => ("ok", Status::Clean),
        (false, false) => ("FAILED", Status::Findings),
    };
    if let Some(warning) = &summary.warning {
        warn(format_args!("warning: {warning}"));
    }
    if let (Status::CouldNotStart, Some(shortfall)) = (status, &summary.shortfall) {
        warn(format_args!("error: {shortfall}"));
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
