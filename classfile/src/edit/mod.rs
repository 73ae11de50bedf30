//! Editing a method's code: instructions can be replaced freely, and jumps, handlers and frames
//! follow.
//!
//! In a class file, jumps and handlers hold byte offsets, so one change of length can invalidate
//! them all. A [`Draft`] holds positions in a list of instructions instead. An edit has four
//! stages:
//!
//! 1. [`Draft::of`] decodes the code, and turns each offset into a position. It drops the frames
//!    and the limits.
//! 2. [`Draft::splice`] and [`Draft::prune`] change the list. Each then passes every position
//!    through one map from old to new. The map never changes the order of two positions, so a
//!    handler's range stays a range, and one that becomes empty is dropped.
//! 3. [`Draft::encode`] turns positions back into offsets, in two passes. It never widens a jump,
//!    so no instruction's length depends on a target, and the first pass already finds where each
//!    one starts. A jump that does not fit its offset is an error.
//! 4. [`ClassFile::compute_frames`](crate::ClassFile::compute_frames) infers the frames and the
//!    limits anew. This is the first stage that looks at types, and it refuses an edit that broke
//!    them.

mod compact;
mod encode;
pub mod steps;

use std::ops::Range;

use crate::{Bci, Code, DecodeError, Handler, Opcode, Operand, instructions};

/// One instruction of a [`Draft`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    /// Its opcode. An `ldc` becomes `ldc_w` by itself where its constant needs that.
    pub opcode: Opcode,
    /// Its operand. A target counts instructions, not bytes.
    pub operand: Operand,
    /// Whether it has the `wide` prefix even where its operand fits without.
    pub wide: bool,
    /// Its source line.
    pub line: Option<u16>,
}

impl Step {
    /// An instruction without a line, as narrow as its operand allows.
    pub fn new(opcode: Opcode, operand: Operand) -> Step {
        Step {
            opcode,
            operand,
            wide: false,
            line: None,
        }
    }

    /// The positions that it names as jump targets, a switch's default first.
    pub fn targets(&self) -> impl Iterator<Item = usize> + '_ {
        self.operand.targets().map(Bci::index)
    }

    /// Changes each of its targets.
    pub fn retarget(&mut self, mut change: impl FnMut(Bci) -> Bci) {
        match &mut self.operand {
            Operand::Target(target) => *target = change(*target),
            Operand::Switch(switch) => {
                switch.default = change(switch.default);
                switch
                    .cases
                    .iter_mut()
                    .for_each(|(_, target)| *target = change(*target));
            }
            _ => {}
        }
    }
}

impl From<Opcode> for Step {
    fn from(opcode: Opcode) -> Step {
        Step::new(opcode, Operand::None)
    }
}

/// A method's code as a list. Every [`Bci`] in it is a position in that list.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Draft {
    /// The instructions.
    pub steps: Vec<Step>,
    /// The exception table.
    pub handlers: Vec<Handler>,
}

impl Draft {
    /// Takes code apart. Its jumps and handlers must land on instructions.
    pub fn of(code: &Code) -> Result<Draft, DecodeError> {
        let decoded = instructions(&code.bytes).collect::<Result<Vec<_>, _>>()?;
        let position = |bci: Bci| Bci(decoded.partition_point(|it| it.bci < bci) as u16);
        let mut draft = Draft {
            steps: Vec::with_capacity(decoded.len()),
            handlers: code.handlers.clone(),
        };
        for it in &decoded {
            if it.targets().any(|target| {
                decoded
                    .get(position(target).index())
                    .is_none_or(|to| to.bci != target)
            }) {
                return Err(DecodeError::Target(it.bci));
            }
            let line = code.line_at(it.bci);
            draft.steps.push(Step {
                opcode: it.opcode,
                operand: it.operand.clone(),
                wide: it.wide,
                line,
            });
        }
        draft.renumber(position);
        Ok(draft)
    }

    fn renumber(&mut self, change: impl Fn(Bci) -> Bci) {
        self.steps
            .iter_mut()
            .for_each(|step| step.retarget(&change));
        for handler in &mut self.handlers {
            [handler.start, handler.end, handler.target] =
                [handler.start, handler.end, handler.target].map(&change);
        }
        self.handlers.retain(|handler| handler.start < handler.end);
    }

    /// Replaces a range of instructions. A jump or a handler that pointed into it now points at its
    /// start. If the range is empty, one that pointed at its start skips the new steps.
    ///
    /// Targets in `steps` are positions from before the change. A new step without a line takes
    /// that of the instruction at the start of the range.
    pub fn splice(&mut self, range: Range<usize>, steps: impl IntoIterator<Item = Step>) {
        let line = self.steps.get(range.start).and_then(|step| step.line);
        let before = self.steps.len();
        self.steps.splice(
            range.clone(),
            steps.into_iter().map(|step| Step {
                line: step.line.or(line),
                ..step
            }),
        );
        let after = self.steps.len();
        self.renumber(|bci| match bci.index() {
            at if at >= range.end => Bci((at + after - before) as u16),
            at => Bci(at.min(range.start) as u16),
        });
    }

    /// Removes what no path reaches, which a stack map could not describe.
    pub fn prune(&mut self) {
        let mut reached = vec![false; self.steps.len()];
        let mut pending = vec![0];
        while let Some(at) = pending.pop() {
            if reached.get(at) != Some(&false) {
                continue;
            }
            reached[at] = true;
            let step = &self.steps[at];
            let returns_here =
                step.opcode.falls_through() || matches!(step.opcode, Opcode::Jsr | Opcode::JsrW);
            pending.extend(step.targets().chain(returns_here.then_some(at + 1)));
            pending.extend(
                self.handlers
                    .iter()
                    .filter(|it| it.covers(Bci(at as u16)))
                    .map(|it| it.target.index()),
            );
        }
        // The new position of an instruction is the number of kept ones before it.
        let mut positions = vec![0];
        let mut kept_so_far = 0;
        for &is_kept in &reached {
            kept_so_far += u16::from(is_kept);
            positions.push(kept_so_far);
        }
        let mut kept = reached.iter();
        self.steps.retain(|_| kept.next() == Some(&true));
        self.renumber(|bci| Bci(positions[bci.index().min(reached.len())]));
    }
}
