//! What a command prints while it works: each program's remarks, and a line with the rate, the groups and
//! what is being reduced.

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use jitfuzz_oracle::{Kind, ProgramReport, Remark};

use crate::console::{say, warn};

/// How often the line is printed where there is no terminal for a bar.
const LINE_INTERVAL: Duration = Duration::from_secs(10);

/// That of the work under way. A campaign's threads reach it through plain functions.
static WATCH: Mutex<Option<Watch>> = Mutex::new(None);

struct Watch {
    bar: ProgressBar,
    last_line: Instant,
    /// The signatures so far. Only the first program of each is printed as it comes.
    groups: BTreeSet<String>,
    known: BTreeSet<String>,
}

fn watch() -> MutexGuard<'static, Option<Watch>> {
    WATCH.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Watch {
    fn line(&self) -> String {
        let done = self.bar.position();
        let of = self
            .bar
            .length()
            .map(|total| format!(" of {total}"))
            .unwrap_or_default();
        let rate = done as f64 / self.bar.elapsed().as_secs_f64();
        format!(
            "{done}{of} programs done, {rate:.1} a second; groups: {} new, {} known",
            self.groups.len(),
            self.known.len()
        )
    }

    fn update(&mut self, line: String, is_news: bool) {
        if !self.bar.is_hidden() {
            self.bar.set_message(line);
        } else if is_news || self.last_line.elapsed() >= LINE_INTERVAL {
            warn(line);
            self.last_line = Instant::now();
        }
    }

    fn show(&mut self, report: &ProgramReport) {
        if !report.log.is_empty() {
            self.bar.suspend(|| {
                warn(format_args!(
                    "== {}\n{}",
                    report.name,
                    report.log.trim_end()
                ))
            });
        }
        let findings = report.finding.iter().chain(&report.further_findings);
        let new_groups = findings.filter(|it| self.groups.insert(it.signature.clone()));
        let is_new_group = new_groups.count() > 0 || report.finding.is_none();
        let known = report.known.iter().chain(&report.further_known);
        let is_first_known =
            known.filter(|&it| self.known.insert(it.clone())).count() > 0 || report.known.is_none();
        // One variant in twenty is dropped before any mode runs. The summary counts those, and the JSON has the reasons.
        let is_dropped = |remark: &&Remark| remark.kind == Kind::Discarded && remark.mode.is_none();
        for remark in report.remarks.iter().filter(|it| !is_dropped(it)) {
            if (is_new_group || !remark.fails) && (is_first_known || remark.kind != Kind::Known) {
                self.bar.suspend(|| say(remark));
            }
        }
        self.bar.inc(1);
        self.update(self.line(), false);
    }
}

/// Names a failing program at once, so that its seed is known whatever becomes of its finding.
pub fn announce(report: &ProgramReport) {
    let failures = report.remarks.iter().filter(|remark| remark.fails);
    let modes: Vec<_> = failures
        .map(|remark| remark.mode.as_deref().unwrap_or("its build"))
        .collect();
    if let Some(watch) = &*watch() {
        watch.bar.suspend(|| {
            warn(format_args!(
                "{} fails in {}",
                report.name,
                modes.join(", ")
            ))
        });
    }
}

pub fn reducing(program: &str, signature: &str) {
    if let Some(watch) = &mut *watch() {
        watch.update(
            format!("{}; reducing {program}, {signature}", watch.line()),
            true,
        );
    }
}

/// Prints each program's remarks as they come, under a progress bar or between plain lines.
pub struct Progress(());

impl Progress {
    pub fn new(total: Option<u64>) -> Self {
        let template = if total.is_some() {
            "{bar:20} {eta} left; {wide_msg}"
        } else {
            "{wide_msg}"
        };
        let bar = total.map_or_else(ProgressBar::no_length, ProgressBar::new);
        bar.set_style(ProgressStyle::with_template(template).expect("the template is valid"));
        *watch() = Some(Watch {
            bar,
            last_line: Instant::now(),
            groups: BTreeSet::new(),
            known: BTreeSet::new(),
        });
        Self(())
    }

    pub fn show(&mut self, report: &ProgramReport) {
        if let Some(watch) = &mut *watch() {
            watch.show(report);
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some(watch) = watch().take() {
            watch.bar.finish_and_clear();
        }
    }
}
