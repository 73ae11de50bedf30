//! What a fuzzer's inputs have done, so that a run that never reaches compiled code shows as one.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use crate::compare::Assessment;
use crate::model::ModeName;
use crate::report::Declines;

/// Counts over all inputs so far. It displays as a few lines.
#[derive(Clone, Debug)]
pub struct Statistics {
    inputs: u64,
    discards: u64,
    /// How many inputs failed on another JVM in a way that is no finding, such as one hang or a legal difference.
    pub(crate) flaky: u64,
    /// How many inputs showed each known bug, by its signature.
    pub(crate) known: BTreeMap<String, u64>,
    /// How many inputs threw each class of `java.lang`, or any other, caught or not.
    exceptions: BTreeMap<String, u64>,
    confirmed: Vec<(String, u64)>,
    declined: Declines,
    /// In the same order, how many inputs ran in each mode.
    drawn: Vec<u64>,
}

/// How often one mode ran, and did what it promises.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ModeStatistics<'a> {
    /// The mode.
    pub name: &'a str,
    /// How many inputs ran in it. A discarded one ran in none.
    pub drawn: u64,
    /// How many of those its evidence confirms.
    pub confirmed: u64,
}

impl Statistics {
    pub(crate) fn of(modes: &[ModeName]) -> Self {
        let confirmed: Vec<_> = modes.iter().map(|mode| (mode.to_string(), 0)).collect();
        Self {
            inputs: 0,
            discards: 0,
            flaky: 0,
            declined: Declines::default(),
            known: BTreeMap::new(),
            exceptions: BTreeMap::new(),
            drawn: vec![0; confirmed.len()],
            confirmed,
        }
    }

    /// Counts an input. A mode is confirmed if all of its runs are.
    pub(crate) fn add(&mut self, assessment: &Assessment) {
        self.inputs += 1;
        self.discards += u64::from(!assessment.judged);
        assessment
            .declines
            .iter()
            .for_each(|it| self.declined.add(it, 1));
        // Each program names its own classes anew, so their names would grow without end.
        let names = assessment
            .exceptions
            .keys()
            .map(|class| class.strip_prefix("java/lang/").unwrap_or("other"));
        for name in names.collect::<BTreeSet<_>>() {
            *self.exceptions.entry(name.into()).or_default() += 1;
        }
        for ((name, confirmed), drawn) in self.confirmed.iter_mut().zip(&mut self.drawn) {
            let mut runs = assessment
                .runs
                .iter()
                .filter(|(mode, _)| mode.name() == name)
                .peekable();
            if runs.peek().is_some() {
                *drawn += 1;
                *confirmed += u64::from(runs.all(|&(_, is_confirmed)| is_confirmed));
            }
        }
    }

    /// How many inputs there were.
    pub fn inputs(&self) -> u64 {
        self.inputs
    }

    /// How many of them were not judged: the reference ran out of fuel, the VM lacks something, or under `mutate` the class did not qualify.
    pub fn discards(&self) -> u64 {
        self.discards
    }

    /// How many of them showed each known bug, by its signature.
    pub fn known(&self) -> &BTreeMap<String, u64> {
        &self.known
    }

    /// For each mode, how many of them its evidence confirms.
    pub fn confirmed(&self) -> &[(String, u64)] {
        &self.confirmed
    }

    /// Each mode, with how many inputs ran in it.
    pub fn modes(&self) -> impl Iterator<Item = ModeStatistics<'_>> {
        let rows = self.confirmed.iter().zip(&self.drawn);
        rows.map(|((name, confirmed), &drawn)| ModeStatistics {
            name,
            drawn,
            confirmed: *confirmed,
        })
    }
}

impl fmt::Display for Statistics {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let share =
            |count: u64, of: u64| format!("{:.1}%", 100.0 * count as f64 / of.max(1) as f64);
        let list = |items: Vec<String>| {
            if items.is_empty() {
                "none".into()
            } else {
                items.join(", ")
            }
        };
        let thrown = self
            .exceptions
            .iter()
            .map(|(class, &count)| format!("{class} {}", share(count, self.inputs)));
        let confirmed = self.modes().map(|it| {
            format!(
                "{} {} of {}",
                it.name,
                share(it.confirmed, it.drawn),
                it.drawn
            )
        });
        writeln!(
            out,
            "== jitfuzz: {} inputs, {} discarded ({})",
            self.inputs,
            self.discards,
            share(self.discards, self.inputs)
        )?;
        if self.flaky > 0 {
            writeln!(
                out,
                "   flaky: {} inputs hung or died only once, or differ in a way that may be legal",
                self.flaky
            )?;
        }
        for (signature, count) in &self.known {
            writeln!(out, "   known: {count} inputs of {signature}")?;
        }
        // A VM in another process counts none.
        if !self.exceptions.is_empty() {
            writeln!(out, "   exceptions: {}", list(thrown.collect()))?;
        }
        if !self.declined.is_empty() {
            writeln!(out, "{}", self.declined)?;
        }
        write!(out, "   confirmed: {}", list(confirmed.collect()))
    }
}
