//! Reduces the options of a failure, so that its repro command carries only what matters.

use jitfuzz_vm::Pass;

use super::{Specimen, Trial};
use crate::examination::Fault;
use crate::executor::Setting;
use crate::tuning::{BASELINE_ALONE, OPTIMIZER_ALONE};
use crate::{Error, Mode};

/// The embedded VM's modes that isolate one tier or one transition, the simplest first.
const SIMPLE_MODES: [(&str, Option<Setting>); 7] = [
    ("interp-decoded", None),
    ("direct-emit", None),
    ("ir-jit", None),
    ("forced-deopt", Some(BASELINE_ALONE)),
    ("forced-deopt", Some(OPTIMIZER_ALONE)),
    ("osr-eager", Some(BASELINE_ALONE)),
    ("osr-eager", Some(OPTIMIZER_ALONE)),
];

/// What the names of the knobs start with that choose tiers and transitions. They would belie another mode's name.
const TIER_KNOBS: [&str; 7] = ["JIT_NO_IR", "JIT_FORCE_C2", "JIT_THRESHOLD", "JIT_OSR", "TIER_", "OSR_", "DEOPT_"];

const DISABLED_PASSES: &str = "JIT_DISABLE_PASSES";

/// The failure in the simplest mode of the embedded VM that shows it.
pub(crate) fn simplest_mode(trial: &mut Trial<'_>, specimen: &Specimen, fault: &Fault) -> Result<Fault, Error> {
    // Interpreted IR is a check of its own, and already tells the passes from the back end.
    if fault.mode.name() == "ir-interp" {
        return Ok(fault.clone());
    }
    let kept = fault.mode.knobs.iter().filter(|(knob, _)| !TIER_KNOBS.iter().any(|start| knob.starts_with(start)));
    for (name, compiler) in SIMPLE_MODES {
        if name == fault.mode.name() && compiler.is_none() {
            break;
        }
        let mode = Mode { name: name.into(), knobs: kept.clone().cloned().chain(compiler).collect() };
        if let Some(simpler) = trial.same(specimen, &mode)? {
            return Ok(simpler);
        }
    }
    Ok(fault.clone())
}

/// The failure with inlining off, if it does not need that. Else a method could shrink only until it is inlined, and its
/// arguments become constants.
pub(crate) fn without_inlining(trial: &mut Trial<'_>, specimen: &Specimen, fault: &Fault) -> Result<Fault, Error> {
    Ok(trial.same(specimen, &without_pass(&fault.mode, Pass::Inline))?.unwrap_or_else(|| fault.clone()))
}

/// A mode with one more pass switched off.
pub(crate) fn without_pass(mode: &Mode, pass: Pass) -> Mode {
    let (lists, mut knobs): (Vec<_>, Vec<_>) =
        mode.knobs.iter().cloned().partition(|(knob, _)| knob == DISABLED_PASSES);
    let others = lists.last().into_iter().flat_map(|(_, list)| list.split(','));
    let names: Vec<_> =
        others.filter(|&it| it != pass.name() && it != "none" && !it.is_empty()).chain([pass.name()]).collect();
    knobs.push((DISABLED_PASSES.into(), names.join(",").into()));
    Mode { name: mode.name.clone(), knobs }
}

/// The failure without each knob, and each disabled pass, that it does not need.
pub(crate) fn fewest_knobs(trial: &mut Trial<'_>, specimen: &Specimen, mut fault: Fault) -> Result<Fault, Error> {
    for index in (0..fault.mode.knobs.len()).rev() {
        let (knob, value) = fault.mode.knobs[index].clone();
        let mut mode = fault.mode.clone();
        mode.knobs.remove(index);
        if let Some(without) = trial.same(specimen, &mode)? {
            fault = without;
        } else if knob == DISABLED_PASSES {
            for pass in value.split(',') {
                let mut mode = fault.mode.clone();
                let list = &mut mode.knobs[index].1;
                *list = list.split(',').filter(|&other| other != pass).collect::<Vec<_>>().join(",").into();
                fault = trial.same(specimen, &mode)?.unwrap_or(fault);
            }
        }
    }
    Ok(fault)
}
