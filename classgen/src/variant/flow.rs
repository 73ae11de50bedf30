//! What edits need to know of a method's control flow: its loops, its closed regions, and which locals are live.

use std::collections::BTreeMap;
use std::ops::Range;

use jitfuzz_classfile::steps::{loaded, stored};
use jitfuzz_classfile::{Bci, Draft, Format, Handler, Opcode, Operand, Step};

use super::body::Body;
use crate::input::Stream;

/// A region has at most this many instructions.
const LONGEST_REGION: usize = 200;
/// It is one of so many shortest ones that start at its place.
const REGION_CHOICES: usize = 4;

/// A target of backward jumps, and the last of those.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Loop {
    pub(super) header: usize,
    pub(super) last: usize,
}

/// In the order of their headers.
pub(super) fn loops(draft: &Draft) -> Vec<Loop> {
    let mut lasts = BTreeMap::new();
    for (at, step) in draft.steps.iter().enumerate() {
        lasts.extend(step.targets().filter(|&it| it <= at).map(|it| (it, at)));
    }
    let loops = lasts.into_iter();
    loops.map(|(header, last)| Loop { header, last }).collect()
}

pub(super) fn is_conditional(step: &Step) -> bool {
    step.opcode.format() == Format::Branch && step.opcode.falls_through()
}

/// Whether control goes on with the next instruction, and nowhere else.
pub(super) fn is_straight(step: &Step) -> bool {
    step.opcode.falls_through() && step.targets().next().is_none()
}

impl Loop {
    pub(super) fn contains(self, at: usize) -> bool {
        (self.header..=self.last).contains(&at)
    }

    /// The position of its first conditional jump that may end it, and where control then goes.
    pub(super) fn exit(self, draft: &Draft) -> Option<(usize, usize)> {
        (self.header..=self.last).find_map(|at| {
            let step = Some(&draft.steps[at]).filter(|it| is_conditional(it))?;
            let target = step.targets().next()?;
            match at == self.last {
                true => Some((at, at + 1)),
                false => (target > self.last).then_some((at, target)),
            }
        })
    }
}

impl Body {
    pub(super) fn is_in_loop(&self, at: usize) -> bool {
        self.loops.iter().any(|it| it.contains(at))
    }

    pub(super) fn handlers_of(&self, at: usize) -> impl Iterator<Item = &Handler> {
        let handlers = self.draft.handlers.iter();
        handlers.filter(move |it| it.covers(Bci(at as u16)))
    }

    /// Some whole statements from `start` on, which can be moved or wrapped as one.
    pub(super) fn region(&self, start: usize, random: &mut Stream) -> Option<Range<usize>> {
        if !self.stacks[start].is_empty() {
            return None;
        }
        let ends = start + 1..self.len().min(start + LONGEST_REGION);
        let regions: Vec<_> = ends
            .filter(|&end| self.stacks[end].is_empty())
            .map(|end| start..end)
            .filter(|it| self.is_closed(it))
            .take(REGION_CHOICES)
            .collect();
        random.choose(regions.into_iter())
    }

    /// Whether control enters only at its start, and leaves only at its end or by an exception.
    fn is_closed(&self, region: &Range<usize>) -> bool {
        let Range { start, end } = *region;
        let inside = &self.draft.steps[start..end];
        let stays = |step: &Step| {
            !step.opcode.is_return()
                && !matches!(step.opcode, Opcode::Jsr | Opcode::JsrW | Opcode::Ret)
                && step.targets().all(|it| (start..=end).contains(&it))
        };
        let count = |opcode| inside.iter().filter(|it| it.opcode == opcode).count();
        let is_whole = |it: &Handler| {
            let [from, to] = [it.start, it.end].map(Bci::index);
            if region.contains(&it.target.index()) {
                start <= from && to <= end
            } else {
                to <= start || end <= from || from <= start && end <= to
            }
        };
        let outside = self.draft.steps[..start]
            .iter()
            .chain(&self.draft.steps[end..]);
        // A `synchronized` block unlocks at its end, and in its handler.
        inside.iter().all(stays)
            && count(Opcode::Monitorexit) == 2 * count(Opcode::Monitorenter)
            && self.draft.handlers.iter().all(is_whole)
            && outside
                .flat_map(Step::targets)
                .all(|it| it <= start || end <= it)
    }

    /// Whether some path from an instruction reads a local before it writes it.
    pub(super) fn is_live(&self, local: u16, from: usize) -> bool {
        let mut is_seen = vec![false; self.len()];
        let mut pending = vec![from];
        while let Some(at) = pending.pop() {
            if std::mem::replace(&mut is_seen[at], true) {
                continue;
            }
            let step = &self.draft.steps[at];
            if read(step) == Some(local) {
                return true;
            }
            pending.extend(self.handlers_of(at).map(|it| it.target.index()));
            if written(step) != Some(local) {
                pending.extend(step.targets());
                pending.extend(step.opcode.falls_through().then_some(at + 1));
            }
        }
        false
    }
}

fn incremented(step: &Step) -> Option<u16> {
    match step.operand {
        Operand::Iinc { local, .. } => Some(local),
        _ => None,
    }
}

pub(super) fn read(step: &Step) -> Option<u16> {
    loaded(step).map(|(local, _)| local).or(incremented(step))
}

pub(super) fn written(step: &Step) -> Option<u16> {
    stored(step).map(|(local, _)| local).or(incremented(step))
}
