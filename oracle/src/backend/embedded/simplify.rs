//! Simpler modes and knobs of the embedded VM under which a failure may still show.

use jitfuzz_vm::Pass;

use super::tuning::{BASELINE_ALONE, OPTIMIZER_ALONE};
use crate::compare::{Failure, Predicate};
use crate::model::{Error, KnobValue, Mode, Testcase};

/// The embedded VM's modes that isolate one tier or one transition, the simplest first.
const SIMPLE_MODES: [(&str, Option<KnobValue>); 7] = [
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
pub(super) fn simplest_mode(
    predicate: &mut Predicate<'_>,
    testcase: &Testcase,
    failure: &Failure,
) -> Result<Failure, Error> {
    // Interpreted IR is a check of its own, and already tells the passes from the back end.
    if failure.mode.name() == "ir-interp" {
        return Ok(failure.clone());
    }
    let kept = failure
        .mode
        .knobs
        .iter()
        .filter(|(knob, _)| !TIER_KNOBS.iter().any(|start| knob.starts_with(start)));
    for (name, compiler) in SIMPLE_MODES {
        if name == failure.mode.name() && compiler.is_none() {
            break;
        }
        let mode = Mode {
            knobs: kept.clone().cloned().chain(compiler).collect(),
            ..Mode::new(name)
        };
        if let Some(simpler) = predicate.same(testcase, &mode)? {
            return Ok(simpler);
        }
    }
    Ok(failure.clone())
}

/// The failure with inlining off, if it does not need that. Else a method could shrink only until it is inlined, and its
/// arguments become constants.
pub(super) fn without_inlining(
    predicate: &mut Predicate<'_>,
    testcase: &Testcase,
    failure: &Failure,
) -> Result<Failure, Error> {
    Ok(predicate
        .same(testcase, &without_pass(&failure.mode, Pass::Inline))?
        .unwrap_or_else(|| failure.clone()))
}

/// A mode with one more pass switched off.
pub(super) fn without_pass(mode: &Mode, pass: Pass) -> Mode {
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

/// A list of disabled passes with one less, or fewer control bytes.
pub(super) fn smaller_values(knob: &str, value: &str) -> Vec<String> {
    match knob {
        DISABLED_PASSES if value.contains(',') => {
            let others = |pass| {
                let others: Vec<_> = value.split(',').filter(|&other| other != pass).collect();
                others.join(",")
            };
            value.split(',').map(others).collect()
        }
        "JIT_CONTROL" => (2..value.len())
            .step_by(2)
            .map(|digits| value[..digits].into())
            .collect(),
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pass_is_disabled_once_and_values_shrink_by_their_parts() {
        let passes = [Pass::Fold, Pass::Inline, Pass::Fold];
        let mode = passes
            .into_iter()
            .fold(Mode::new("ir-jit"), |mode, pass| without_pass(&mode, pass));
        assert!(mode.knobs().eq([(DISABLED_PASSES, "inline,fold")]));
        assert_eq!(
            smaller_values(DISABLED_PASSES, "inline,fold"),
            ["fold", "inline"]
        );
        assert_eq!(smaller_values("JIT_CONTROL", "aabbcc"), ["aa", "aabb"]);
    }
}
