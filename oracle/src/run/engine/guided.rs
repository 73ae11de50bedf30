//! A VM under a search, and the counters that guide the search: what the runs of one input made it do.

use super::aim::Aim;
use crate::model::{
    Error, Executor, Feature, Guidance, Limits, Mode, Observation, Run, TestProgram,
};

pub(in crate::run) struct Guided {
    vm: Box<dyn Executor>,
    /// Features and events.
    pub(in crate::run) guidance: Guidance,
    /// Those of a VM in another process. It is empty if that has none.
    pub(in crate::run) edges: Vec<u8>,
    pub(in crate::run) aim: Option<Aim>,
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
pub(super) fn feature_of(event: &str) -> Feature {
    let (topic, rest) = event.split_once(' ').unwrap_or((event, ""));
    Feature::of(topic).word(rest)
}

impl Executor for Guided {
    fn load(&mut self, program: &TestProgram) -> Result<(), Error> {
        self.vm.load(program)
    }

    fn run(&mut self, mode: &Mode, limits: Limits) -> Result<Run, Error> {
        let mut run = self.vm.run(mode, limits)?;
        if let Some(aim) = &mut self.aim {
            aim.add(&mut *self.vm, mode, limits, &run)?;
        }
        let evidence = &mut run.evidence;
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
