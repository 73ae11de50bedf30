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
const TIER_KNOBS: [&str; 7] = [
    "JIT_NO_IR",
    "JIT_FORCE_C2",
    "JIT_THRESHOLD",
    "JIT_OSR",
    "TIER_",
    "OSR_",
    "DEOPT_",
];

const DISABLED_PASSES: &str = "JIT_DISABLE_PASSES";

/// The failure in the simplest mode of the embedded VM that shows it.
pub(crate) fn simplest_mode(
    trial: &mut Trial<'_>,
    specimen: &Specimen,
    fault: &Fault,
) -> Result<Fault, Error> {
    // Interpreted IR is a check of its own, and already tells the passes from the back end.
    if fault.mode.name() == "ir-interp" {
        return Ok(fault.clone());
    }
    let kept = fault
        .mode
        .knobs
        .iter()
        .filter(|(knob, _)| !TIER_KNOBS.iter().any(|start| knob.starts_with(start)));
    for (name, compiler) in SIMPLE_MODES {
        if name == fault.mode.name() && compiler.is_none() {
            break;
        }
        let mode = Mode {
            knobs: kept.clone().cloned().chain(compiler).collect(),
            ..Mode::new(name)
        };
        if let Some(simpler) = trial.same(specimen, &mode)? {
            return Ok(simpler);
        }
    }
    Ok(fault.clone())
}

/// The failure with inlining off, if it does not need that. Else a method could shrink only until it is inlined, and its
/// arguments become constants.
pub(crate) fn without_inlining(
    trial: &mut Trial<'_>,
    specimen: &Specimen,
    fault: &Fault,
) -> Result<Fault, Error> {
    Ok(trial
        .same(specimen, &without_pass(&fault.mode, Pass::Inline))?
        .unwrap_or_else(|| fault.clone()))
}

/// A mode with one more pass switched off.
pub(crate) fn without_pass(mode: &Mode, pass: Pass) -> Mode {
    let (lists, mut knobs): (Vec<_>, Vec<_>) = mode
        .knobs
        .iter()
        .cloned()
        .partition(|(knob, _)| knob == DISABLED_PASSES);
    let others = lists
        .last()
        .into_iter()
        .flat_map(|(_, list)| list.split(','));
    let names: Vec<_> = others
        .filter(|&it| it != pass.name() && it != "none" && !it.is_empty())
        .chain([pass.name()])
        .collect();
    knobs.push((DISABLED_PASSES.into(), names.join(",").into()));
    Mode {
        knobs,
        ..mode.clone()
    }
}

/// The failure without each flag, knob, disabled pass and trailing control byte that it does not need.
pub(crate) fn fewest_knobs(
    trial: &mut Trial<'_>,
    specimen: &Specimen,
    mut fault: Fault,
) -> Result<Fault, Error> {
    'smaller: loop {
        for mode in smaller_modes(&fault.mode) {
            if let Some(same) = trial.same(specimen, &mode)? {
                fault = same;
                continue 'smaller;
            }
        }
        return Ok(fault);
    }
}

fn smaller_modes(mode: &Mode) -> Vec<Mode> {
    let (mut without, mut shorter) = (Vec::new(), Vec::new());
    for (index, (knob, value)) in mode.knobs.iter().enumerate() {
        let with = |value: Option<String>| {
            let mut mode = mode.clone();
            mode.knobs.splice(
                index..=index,
                value.map(|value| (knob.clone(), value.into())),
            );
            mode
        };
        without.push(with(None));
        let values: Vec<String> = match &**knob {
            DISABLED_PASSES if value.contains(',') => {
                let others = |pass| {
                    value
                        .split(',')
                        .filter(|&other| other != pass)
                        .collect::<Vec<_>>()
                        .join(",")
                };
                value.split(',').map(others).collect()
            }
            "JIT_CONTROL" => (2..value.len())
                .step_by(2)
                .map(|digits| value[..digits].into())
                .collect(),
            _ => Vec::new(),
        };
        shorter.extend(values.into_iter().map(Some).map(with));
    }
    for index in 0..mode.flags.len() {
        without.push(Mode {
            flags: [&mode.flags[..index], &mode.flags[index + 1..]].concat(),
            ..mode.clone()
        });
    }
    [without, shorter].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_knobs_go_first_and_then_parts_of_their_values() {
        let mode = Mode {
            knobs: vec![("JIT_CONTROL".into(), "aabbcc".into())],
            ..Mode::new("ir-jit")
        };
        let mode = [Pass::Fold, Pass::Inline, Pass::Fold]
            .into_iter()
            .fold(mode, |mode, pass| without_pass(&mode, pass));
        let values = |mode: &Mode| {
            mode.knobs()
                .map(|(_, value)| value)
                .collect::<Vec<_>>()
                .join(" ")
        };
        let expected = [
            "inline,fold",
            "aabbcc",
            "aa inline,fold",
            "aabb inline,fold",
            "aabbcc fold",
            "aabbcc inline",
        ];
        assert_eq!(
            smaller_modes(&mode).iter().map(values).collect::<Vec<_>>(),
            expected
        );
    }
}
