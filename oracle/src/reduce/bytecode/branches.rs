//! Decides branches and switches one way, and removes handlers. What no path then reaches goes with them.

use std::collections::BTreeSet;

use jitfuzz_classfile::steps::pops;
use jitfuzz_classfile::{Bci, Opcode, Operand, Step};

use super::Search;
use super::body::{Body, Edit, with_draft};
use crate::model::Error;

pub(super) fn decide(body: &Body, at: usize) -> Vec<Edit> {
    let step = &body.draft.steps[at];
    let mut targets: BTreeSet<_> = step.targets().collect();
    if targets.is_empty() {
        return Vec::new();
    }
    let operands = step.opcode.effect().map_or(&[][..], |(popped, _)| popped);
    // The condition goes too, if it can be found. Where its effects matter, only its value is dropped.
    let condition = operands.iter().try_fold(at, |end, _| {
        Some(body.expression(end.checked_sub(1)?)?.0.start)
    });
    let starts = condition
        .map(|start| (start, Vec::new()))
        .into_iter()
        .chain([(at, pops(operands).collect())]);
    targets.insert(at + 1);
    let mut edits = Vec::new();
    for (start, before) in starts {
        for &target in targets.iter().rev() {
            let jump = (target != at + 1)
                .then(|| Step::new(Opcode::Goto, Operand::Target(Bci(target as u16))));
            edits.push(vec![(
                start..at + 1,
                before.iter().cloned().chain(jump).collect(),
            )]);
        }
    }
    if let Operand::Switch(switch) = &step.operand {
        let last = switch.cases.len().saturating_sub(1);
        for case in (0..switch.cases.len())
            .filter(|&it| step.opcode == Opcode::Lookupswitch || it == 0 || it == last)
        {
            let mut fewer = switch.clone();
            fewer.cases.remove(case);
            edits.push(vec![(
                at..at + 1,
                vec![Step::new(step.opcode, Operand::Switch(fewer))],
            )]);
        }
        // A case that must stay can still share its code with the default.
        for case in (0..switch.cases.len()).filter(|&it| switch.cases[it].1 != switch.default) {
            let mut shared = switch.clone();
            shared.cases[case].1 = switch.default;
            edits.push(vec![(
                at..at + 1,
                vec![Step::new(step.opcode, Operand::Switch(shared))],
            )]);
        }
    }
    edits
}

pub(super) fn drop_handlers(search: &mut Search<'_>, body: &mut Body) -> Result<(), Error> {
    let mut next = body.draft.handlers.len();
    while let Some(handler) = next.min(body.draft.handlers.len()).checked_sub(1) {
        let mut draft = body.draft.clone();
        draft.handlers.remove(handler);
        search.replace(body, with_draft(search.best.clone(), body.at, draft))?;
        next = handler;
    }
    Ok(())
}
