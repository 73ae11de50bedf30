//! A VM under a search, and the counters that guide the search: what the runs of one input made it do.

use crate::model::{
    EdgeMap, Error, Evidence, Executor, Feature, Guidance, Limits, Mode, Observation, Run,
    TestProgram,
};
use regex_lite::Regex;

pub(in crate::run) struct Guided {
    vm: Box<dyn Executor>,
    /// Features and events.
    pub(in crate::run) guidance: Guidance,
    /// Those of a VM in another process. It is empty if that has none.
    pub(in crate::run) edges: Vec<u8>,
    pub(in crate::run) aim: Option<Aim>,
}

/// The events and edges that the user wants reached.
pub(in crate::run) struct Aim {
    pattern: Regex,
    /// The counters of the functions that match.
    pub(in crate::run) edges: Vec<usize>,
    /// A copy of each of those, and then a counter for each hash of an event that matches.
    counters: Vec<u8>,
    /// How many inputs have reached any.
    pub(in crate::run) inputs: u64,
}

/// Room for the events that an aim matches.
const AIMED_EVENTS: usize = 4096;

impl Aim {
    pub(in crate::run) fn new(pattern: &str, map: Option<&EdgeMap>) -> Result<Self, Error> {
        let pattern = regex_lite::RegexBuilder::new(pattern)
            .case_insensitive(true)
            .build();
        let pattern = pattern.map_err(|cause| Error::Usage(format!("--aim: {cause}")))?;
        let functions = map.into_iter().flat_map(|map| &map.functions);
        let matching =
            functions.filter(|it| pattern.is_match(&it.name) || pattern.is_match(&it.file));
        let edges: Vec<_> = matching.flat_map(|it| it.counters.clone()).collect();
        Ok(Self {
            pattern,
            counters: vec![0; edges.len() + AIMED_EVENTS],
            edges,
            inputs: 0,
        })
    }

    fn add(&mut self, evidence: &Evidence) {
        let was_hit = self.counters.iter().any(|&it| it != 0);
        let (edges, events) = self.counters.split_at_mut(self.edges.len());
        for (aimed, &counter) in edges.iter_mut().zip(&self.edges) {
            *aimed |= u8::from(evidence.edges.binary_search(&(counter as u32)).is_ok());
        }
        for event in evidence
            .events
            .iter()
            .filter(|event| self.pattern.is_match(event))
        {
            events[feature_of(event).counter() % AIMED_EVENTS] = 1;
        }
        self.inputs += u64::from(!was_hit && self.counters.iter().any(|&it| it != 0));
    }
}

impl Guided {
    pub(in crate::run) fn new(vm: Box<dyn Executor>, edges: usize) -> Self {
        Self {
            vm,
            guidance: Guidance::default(),
            edges: vec![0; edges],
            aim: None,
        }
    }

    /// Forgets the input before.
    pub(in crate::run) fn clear(&mut self) {
        self.guidance.clear();
        self.edges.fill(0);
        if let Some(aim) = &mut self.aim {
            aim.counters.fill(0);
        }
    }

    /// The counters, the most telling first. The search takes most parents for the first table.
    pub(in crate::run) fn tables(&self) -> Vec<&[u8]> {
        let aimed = self.aim.as_ref().map_or(&[][..], |aim| &aim.counters);
        let tables = [aimed, &self.edges, self.guidance.counters()];
        tables
            .into_iter()
            .filter(|table| !table.is_empty())
            .collect()
    }
}

/// Its topic is its family.
fn feature_of(event: &str) -> Feature {
    let (topic, rest) = event.split_once(' ').unwrap_or((event, ""));
    Feature::of(topic).word(rest)
}

impl Executor for Guided {
    fn load(&mut self, program: &TestProgram) -> Result<(), Error> {
        self.vm.load(program)
    }

    fn run(&mut self, mode: &Mode, limits: Limits) -> Result<Run, Error> {
        let mut run = self.vm.run(mode, limits)?;
        let evidence = &mut run.evidence;
        if let Some(aim) = &mut self.aim {
            aim.add(evidence);
        }
        self.guidance.extend(evidence.features.drain(..));
        self.guidance
            .extend(evidence.events.iter().map(|event| feature_of(event)));
        for edge in std::mem::take(&mut evidence.edges) {
            if let Some(counter) = self.edges.get_mut(edge as usize) {
                *counter = 1;
            }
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
