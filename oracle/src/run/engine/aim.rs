//! What the user wants a search to reach: events and edges that match a pattern, or code that a switch changes.

use regex_lite::{Regex, RegexBuilder};

use super::guided::feature_of;
use crate::backend::{Plan, Switch};
use crate::model::{EdgeMap, Ending, Error, Evidence, Executor, Feature, Limits, Mode, Run};

/// Room for the features of an aim.
const FEATURES: usize = 4096;

/// A clone is for another job.
#[derive(Clone)]
pub(in crate::run) struct Aim {
    goal: Goal,
    /// The counters of the functions that match.
    pub(in crate::run) edges: Vec<usize>,
    /// A copy of each of those, and then a counter for each hash of a feature that is on aim.
    pub(super) counters: Vec<u8>,
    /// How many inputs have reached any.
    pub(in crate::run) inputs: u64,
}

#[derive(Clone)]
enum Goal {
    Pattern(Regex),
    /// With the VM that it is of.
    Switch(Switch, Box<Plan>),
}

impl Aim {
    fn new(goal: Goal, edges: Vec<usize>) -> Self {
        Self {
            goal,
            counters: vec![0; edges.len() + FEATURES],
            edges,
            inputs: 0,
        }
    }

    /// It refuses a pattern that can match nothing.
    pub(super) fn at_pattern(
        text: &str,
        plan: &Plan,
        map: Option<&EdgeMap>,
    ) -> Result<Self, Error> {
        let pattern = RegexBuilder::new(text).case_insensitive(true).build();
        let pattern = pattern.map_err(|cause| Error::Usage(format!("--aim: {cause}")))?;
        let functions = map.into_iter().flat_map(|map| &map.functions);
        let matching =
            functions.filter(|it| pattern.is_match(&it.name) || pattern.is_match(&it.file));
        let edges = Vec::from_iter(matching.flat_map(|it| it.counters.clone()));
        let events = edges
            .is_empty()
            .then(|| plan.backend.coverage()?.possible_events());
        if events
            .flatten()
            .is_some_and(|all| !all.iter().any(|it| pattern.is_match(it)))
        {
            let functions = if map.is_some() {
                ", function or file"
            } else {
                ""
            };
            return Err(Error::Usage(format!(
                "--aim: `{text}` matches no event{functions} of this JVM; `jitfuzz reach` lists events, and `hunt --aim-flag` aims at any switch"
            )));
        }
        Ok(Self::new(Goal::Pattern(pattern), edges))
    }

    /// That of a plan which [aims at a switch](Plan::aim_at).
    pub(super) fn at_switch(plan: &Plan) -> Option<Self> {
        let switch = plan.choices.switch.clone()?;
        Some(Self::new(
            Goal::Switch(switch, plan.clone().into()),
            Vec::new(),
        ))
    }

    /// Whether the latest input has reached it.
    pub(super) fn is_reached(&self) -> bool {
        self.counters.iter().any(|&it| it != 0)
    }

    /// Takes note of a run of the program that a VM has loaded. For a switch that takes another run.
    pub(super) fn add(
        &mut self,
        vm: &mut dyn Executor,
        mode: &Mode,
        limits: Limits,
        run: &Run,
    ) -> Result<(), Error> {
        if self.is_reached() && matches!(self.goal, Goal::Switch(..)) {
            return Ok(());
        }
        let was_reached = self.is_reached();
        let Evidence {
            events,
            features,
            edges,
            ..
        } = &run.evidence;
        let on_aim: Vec<Feature> = match &self.goal {
            Goal::Pattern(pattern) => events
                .iter()
                .filter(|it| pattern.is_match(it))
                .map(|it| feature_of(it))
                .collect(),
            // All else that such a program does counts, so that the parents differ from each other.
            Goal::Switch(switch, plan) if is_changed_by(switch, plan, vm, mode, limits, run)? => {
                events
                    .iter()
                    .map(|it| feature_of(it))
                    .chain(features.iter().copied())
                    .collect()
            }
            Goal::Switch(..) => Vec::new(),
        };
        let (own_edges, own_features) = self.counters.split_at_mut(self.edges.len());
        for (aimed, &counter) in own_edges.iter_mut().zip(&self.edges) {
            *aimed |= u8::from(edges.binary_search(&(counter as u32)).is_ok());
        }
        on_aim
            .iter()
            .for_each(|it| own_features[it.counter() % FEATURES] = 1);
        self.inputs += u64::from(!was_reached && self.is_reached());
        Ok(())
    }
}

/// Whether a run's compiled code is another with the switch flipped.
fn is_changed_by(
    switch: &Switch,
    plan: &Plan,
    vm: &mut dyn Executor,
    mode: &Mode,
    limits: Limits,
    run: &Run,
) -> Result<bool, Error> {
    let Some((coverage, own)) = plan.backend.coverage().zip(run.evidence.code) else {
        return Ok(false);
    };
    let mut code_in = |mode: &Mode| {
        let run = vm.run(mode, limits)?;
        Ok::<_, Error>(
            run.evidence
                .code
                .filter(|_| matches!(run.observation.ending, Ending::Exit(_))),
        )
    };
    let steady = coverage.steady(mode, switch);
    let own = if steady == *mode {
        Some(own)
    } else {
        code_in(&steady)?
    };
    let flipped = code_in(&steady.with_flags([&switch.flipped]))?;
    Ok(own
        .zip(flipped)
        .is_some_and(|(own, flipped)| own.differs_from(flipped)))
}
