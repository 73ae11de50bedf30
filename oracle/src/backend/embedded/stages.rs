//! The `optimizer` target's check: the IR is interpreted after each stage of the optimizer that changed it.

use crate::compare::{Assessment, Failure};
use crate::model::{Error, Lineup};

/// What the runs of all stages of one input may spend together. A program that needs more gets a sample
/// of its stages, or libFuzzer would report it as a timeout.
const STAGES_FUEL: u64 = 2_000_000;

type Examine<'a> = &'a mut dyn FnMut(&Lineup) -> Result<Assessment, Error>;

/// `whole` is of the run with every stage. If an earlier stage fails, its failure replaces those of that run.
pub(super) fn check_each(
    lineup: &Lineup,
    mut whole: Assessment,
    examine: Examine<'_>,
) -> Result<Assessment, Error> {
    let later = whole.stages.iter().filter(|(stage, _)| **stage > 0);
    let later = later.map(|(&stage, pass)| (stage, pass.as_str()));
    let stages: Vec<(u16, &str)> = [(0, "translation")].into_iter().chain(later).collect();
    let fuel = whole.fuel_used.unwrap_or(0) * stages.len() as u64;
    let stride = fuel.div_ceil(STAGES_FUEL) as usize;
    if whole.failures.is_empty() && stride > 1 {
        let sample: Vec<_> = stages.iter().copied().step_by(stride).collect();
        if first_wrong(lineup, &sample, examine)?.is_none() {
            return Ok(whole);
        }
    }
    if let Some(failure) = first_wrong(lineup, &stages, examine)? {
        whole.failures = vec![failure];
    }
    Ok(whole)
}

/// Runs the lineup's one mode with the optimizer stopped after each of these stages, which come with their passes.
fn first_wrong(
    lineup: &Lineup,
    stages: &[(u16, &str)],
    examine: Examine<'_>,
) -> Result<Option<Failure>, Error> {
    let stopped_after = |(stage, _): &(u16, &str)| {
        let limit = ("JIT_STAGE_LIMIT".into(), stage.to_string().into());
        lineup.modes[0].clone().with_knobs([limit])
    };
    let lineup = Lineup::new(
        lineup.reference.clone(),
        stages.iter().map(stopped_after).collect(),
    );
    let Some(mut first) = examine(&lineup)?.failures.into_iter().next() else {
        return Ok(None);
    };
    if let Some(position) = lineup.modes.iter().position(|mode| *mode == first.mode) {
        let (stage, pass) = stages[position];
        first.details.push(format!(
            "the IR is first wrong after {pass} (stage {stage})"
        ));
    }
    Ok(Some(first))
}
