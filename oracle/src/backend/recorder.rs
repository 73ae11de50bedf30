//! Collects what a VM's compilers did over many programs, from any number of threads.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Instant;

use serde::Serialize;

use crate::model::{Error, Evidence, Executor, Limits, Mode, Observation, Run, TestProgram};

/// A clone adds to the same record.
#[derive(Clone, Debug)]
pub(crate) struct Recorder(Arc<Mutex<Record>>);

#[derive(Debug)]
pub(crate) struct Record {
    pub(crate) start: Instant,
    /// How many programs had a compiler do anything.
    pub(crate) programs: u64,
    /// How many programs reached each event.
    pub(crate) events: BTreeMap<String, u64>,
    /// For each edge, 1 if a program has reached it.
    pub(crate) edges: Vec<u8>,
    /// A point for each program that reached something new. Their number is bounded by what there is to reach.
    pub(crate) curve: Vec<Point>,
}

/// How much had been reached at some time.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub(crate) struct Point {
    /// On the clock.
    pub(crate) seconds: f64,
    pub(crate) programs: u64,
    pub(crate) events: usize,
    pub(crate) edges: usize,
}

impl Recorder {
    pub(crate) fn new() -> Self {
        Self(Arc::new(Mutex::new(Record {
            start: Instant::now(),
            programs: 0,
            events: BTreeMap::new(),
            edges: Vec::new(),
            curve: Vec::new(),
        })))
    }

    pub(crate) fn record(&self) -> MutexGuard<'_, Record> {
        self.0.lock().expect("no holder panics")
    }

    /// The same VM, with its runs recorded.
    pub(super) fn watch(&self, vm: Box<dyn Executor>) -> Box<dyn Executor> {
        Box::new(Watched {
            vm,
            recorder: self.clone(),
            events: BTreeSet::new(),
        })
    }
}

impl Record {
    pub(crate) fn now(&self) -> Point {
        Point {
            seconds: self.start.elapsed().as_secs_f64(),
            programs: self.programs,
            events: self.events.len(),
            edges: self.edges.iter().map(|&it| usize::from(it)).sum(),
        }
    }
}

struct Watched {
    vm: Box<dyn Executor>,
    recorder: Recorder,
    /// Those that the loaded program has been counted for.
    events: BTreeSet<String>,
}

impl Executor for Watched {
    fn load(&mut self, program: &TestProgram) -> Result<(), Error> {
        self.events.clear();
        self.vm.load(program)
    }

    fn run(&mut self, mode: &Mode, limits: Limits) -> Result<Run, Error> {
        let run = self.vm.run(mode, limits)?;
        let Evidence { events, edges, .. } = &run.evidence;
        if events.is_empty() {
            return Ok(run);
        }
        let mut record = self.recorder.record();
        record.programs += u64::from(self.events.is_empty());
        for event in events
            .iter()
            .filter(|&event| self.events.insert(event.clone()))
        {
            *record.events.entry(event.clone()).or_default() += 1;
        }
        let length = edges
            .last()
            .map_or(0, |&last| last as usize + 1)
            .max(record.edges.len());
        record.edges.resize(length, 0);
        edges.iter().for_each(|&it| record.edges[it as usize] = 1);
        let now = record.now();
        let before = record.curve.last().copied().unwrap_or_default();
        if (now.events, now.edges) != (before.events, before.edges) {
            record.curve.push(now);
        }
        Ok(run)
    }

    fn run_alone(&mut self, mode: &Mode, limits: Limits) -> Result<Option<Observation>, Error> {
        self.vm.run_alone(mode, limits)
    }

    fn renew(&mut self) {
        self.vm.renew();
    }
}
