//! One method as the reducers see it: its instructions, what is on the stack before each, and the way back to a class.

use std::ops::Range;
use std::sync::Arc;

use super::look_up;
use crate::model::Testcase;
use jitfuzz_classfile::instructions;
use jitfuzz_classfile::steps::{loaded, pops, zero};
use jitfuzz_classfile::{
    ClassFile, Draft, Kind, MethodDescriptor, Opcode, Stacks, Step, VerifyError,
};

/// How many reads of locals that have lost their value are replaced before an edit is given up.
const MAX_REPAIRS: usize = 24;

/// Ranges in rising order, each with what replaces it. Only the last may bring jumps.
pub(super) type Edit = Vec<(Range<usize>, Vec<Step>)>;

/// The positions of a class in a testcase, and of a method in that class.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct MethodAt {
    pub(super) class: usize,
    pub(super) method: usize,
}

pub(super) struct Body {
    pub(super) at: MethodAt,
    pub(super) class: Arc<ClassFile>,
    pub(super) descriptor: MethodDescriptor,
    /// Every instruction in it is reachable.
    pub(super) draft: Draft,
    pub(super) stacks: Stacks,
    pub(super) max_locals: u16,
}

impl Body {
    /// `None` for a method without code, or whose types cannot be inferred.
    pub(super) fn of(testcase: &Testcase, at: MethodAt) -> Option<Self> {
        let class = testcase.classes[at.class].clone();
        let method = &class.methods[at.method];
        let code = method.code.as_ref()?;
        let (mut draft, max_locals) = (Draft::of(code).ok()?, code.max_locals);
        let stacks = install(&mut testcase.clone(), at, &mut draft)?;
        let descriptor = MethodDescriptor::parse(&method.descriptor).ok()?;
        Some(Self {
            at,
            class,
            descriptor,
            draft,
            stacks,
            max_locals,
        })
    }

    pub(super) fn len(&self) -> usize {
        self.draft.steps.len()
    }

    pub(super) fn edited(&self, testcase: &Testcase, edit: Edit) -> Option<Testcase> {
        let mut draft = self.draft.clone();
        edit.into_iter()
            .rev()
            .for_each(|(range, steps)| draft.splice(range, steps));
        with_draft(testcase.clone(), self.at, draft)
    }

    /// The straight-line instructions that push the value which is on top after the one at `last`, and its kind.
    pub(super) fn expression(&self, last: usize) -> Option<(Range<usize>, Kind)> {
        let (&kind, below) = self.stacks.get(last + 1)?.split_last()?;
        let is_straight = |at: &usize| {
            let step = &self.draft.steps[*at];
            step.opcode.falls_through() && step.targets().next().is_none()
        };
        let start = (0..=last)
            .rev()
            .take_while(is_straight)
            .find(|&at| self.stacks[at].len() <= below.len())?;
        (self.stacks[start] == below).then_some((start..last + 1, kind))
    }

    /// Pops and zeros that do to the stack's shape what a range does.
    pub(super) fn stand_in(&self, range: Range<usize>) -> Option<Vec<Step>> {
        let (before, after) = (&self.stacks[range.start], self.stacks.get(range.end)?);
        let kept = before.iter().zip(after).take_while(|(a, b)| a == b).count();
        Some(
            pops(&before[kept..])
                .chain(after[kept..].iter().map(|&kind| zero(kind)))
                .collect(),
        )
    }
}

pub(super) fn with_draft(
    mut testcase: Testcase,
    at: MethodAt,
    mut draft: Draft,
) -> Option<Testcase> {
    install(&mut testcase, at, &mut draft).map(|_| testcase)
}

/// Makes a draft a method's code. A read of a local that no longer has a value becomes a zero.
fn install(testcase: &mut Testcase, at: MethodAt, draft: &mut Draft) -> Option<Stacks> {
    draft.prune();
    let mut class = ClassFile::clone(&testcase.classes[at.class]);
    for _ in 0..MAX_REPAIRS {
        class.methods[at.method].code = Some(draft.encode(&class.pool).ok()?);
        let bci = match class
            .compute_frames(at.method, &mut |name: &str| Some(look_up(testcase, name)))
        {
            Ok(stacks) => {
                testcase.classes[at.class] = Arc::new(class);
                return Some(stacks);
            }
            Err(VerifyError::Rejected { bci, .. }) => bci,
            Err(_) => return None,
        };
        let bytes = &class.methods[at.method].code.as_ref()?.bytes;
        let position = instructions(bytes).flatten().position(|it| it.bci == bci)?;
        let step = &draft.steps[position];
        let repair = if step.opcode == Opcode::Iinc {
            None
        } else {
            Some(zero(loaded(step)?.1))
        };
        draft.splice(position..position + 1, repair);
    }
    None
}
