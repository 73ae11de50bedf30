//! What a command prints while it works: each program's remarks, and a line with the rate, the groups and
//! what is being reduced.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use jitfuzz_oracle::private::{HuntStatus, ProgramReport, Reduction};
use jitfuzz_oracle::{Kind, Remark};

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
    /// How many programs ran in a mode that their evidence does not confirm, or in none.
    unconfirmed: u64,
    hunt: Option<HuntStatus>,
    /// The size of each program that is being reduced.
    reductions: BTreeMap<String, usize>,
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
        let known = self.known.difference(&self.groups).count();
        let mut line = format!(
            "{done}{of} programs done, {rate:.1} a second; groups: {} new, {known} known",
            self.groups.len()
        );
        for (program, size) in &self.reductions {
            line += &format!("; reducing {program}, now {size} instructions");
        }
        if let Some(HuntStatus { corpus, reach }) = self.hunt {
            line += &format!(
                "; {}% compiled",
                100 * (done - self.unconfirmed) / done.max(1)
            );
            line += &match reach {
                Some((events, 0)) => format!(", {events} events"),
                Some((events, edges)) => format!(", {events} events, {edges} edges"),
                None => String::new(),
            };
            line += &format!(", corpus of {corpus}");
        }
        line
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
        let is_first_known = known
            .filter(|&it| self.known.insert(it.clone()) && !self.groups.contains(it))
            .count()
            > 0
            || report.known.is_none();
        // One variant in twenty is dropped before any mode runs. The summary counts those, and the JSON has the reasons.
        let is_dropped = |remark: &&Remark| remark.kind == Kind::Discarded && remark.mode.is_none();
        for remark in report.remarks.iter().filter(|it| !is_dropped(it)) {
            if (is_new_group || !remark.fails) && (is_first_known || remark.kind != Kind::Known) {
                self.bar.suspend(|| say(remark));
            }
        }
        self.bar.inc(1);
        self.unconfirmed +=
            u64::from(report.modes.is_empty() || report.modes.iter().any(|it| !it.1));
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

pub fn reducing(
    Reduction {
        program,
        signature,
        instructions,
    }: Reduction<'_>,
) {
    let Some(watch) = &mut *watch() else { return };
    let name = format!("{program}, {signature}");
    let before = match instructions {
        Some(size) => watch.reductions.insert(name.clone(), size),
        None => watch.reductions.remove(&name),
    };
    if let (Some(size), None) = (before, instructions) {
        watch.bar.suspend(|| {
            warn(format_args!(
                "the reduction of {name} ends at {size} instructions"
            ))
        });
    }
    watch.update(watch.line(), before.is_none());
}

/// Prints each program's remarks as they come, under a progress bar or between plain lines.
pub struct Progress(());

impl Progress {
    pub fn new(total: Option<u64>) -> Self {
        let template = if total.is_some() {
            "{bar:20} {eta} left; {wide_msg}"
        } else {
            "{elapsed_precise} {msg}"
        };
        let bar = total.map_or_else(ProgressBar::no_length, ProgressBar::new);
        bar.set_style(ProgressStyle::with_template(template).expect("the template is valid"));
        *watch() = Some(Watch {
            bar,
            last_line: Instant::now(),
            groups: BTreeSet::new(),
            known: BTreeSet::new(),
            unconfirmed: 0,
            hunt: None,
            reductions: BTreeMap::new(),
        });
        Self(())
    }

    pub fn show(&mut self, report: &ProgramReport) {
        if let Some(watch) = &mut *watch() {
            watch.show(report);
        }
    }

    pub fn show_hunt(&mut self, report: &ProgramReport, status: HuntStatus) {
        if let Some(watch) = &mut *watch() {
            watch.hunt = Some(status);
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
