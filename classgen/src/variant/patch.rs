//! New code with jumps and handlers of its own, and how it takes the place of old code.

use std::ops::Range;

use jitfuzz_classfile::{Bci, CpIndex, Draft, Handler, Opcode, Operand, Step};

/// Its targets count from its own start, and its length stands for what follows it.
#[derive(Default)]
pub(super) struct Patch {
    draft: Draft,
    /// The steps whose targets are positions in the method around it.
    outer: Vec<usize>,
}

/// A jump that waits for [`Patch::land`].
#[must_use]
pub(super) struct Ahead(usize);

fn bci(position: usize) -> Bci {
    Bci(position as u16)
}

fn shifted(handler: Handler, by: usize) -> Handler {
    let [start, end, target] =
        [handler.start, handler.end, handler.target].map(|it| bci(it.index() + by));
    Handler {
        start,
        end,
        target,
        ..handler
    }
}

impl Patch {
    /// Straight-line code.
    pub(super) fn of(steps: impl IntoIterator<Item = impl Into<Step>>) -> Self {
        let mut patch = Self::default();
        patch.steps(steps);
        patch
    }

    /// A copy of a range that no jump leaves, except to its end.
    pub(super) fn copy_of(draft: &Draft, range: Range<usize>) -> Self {
        let inner = |position: Bci| bci(position.index() - range.start);
        let mut patch = Self::of(draft.steps[range.clone()].iter().cloned());
        for step in &mut patch.draft.steps {
            step.retarget(inner);
        }
        for handler in &draft.handlers {
            if range.contains(&handler.target.index()) {
                patch.draft.handlers.push(Handler {
                    start: inner(handler.start),
                    end: inner(handler.end),
                    target: inner(handler.target),
                    ..*handler
                });
            }
        }
        patch
    }

    /// The position of the next step.
    pub(super) fn here(&self) -> usize {
        self.draft.steps.len()
    }

    pub(super) fn step(&mut self, step: impl Into<Step>) -> &mut Self {
        self.draft.steps.push(step.into());
        self
    }

    pub(super) fn steps(&mut self, steps: impl IntoIterator<Item = impl Into<Step>>) -> &mut Self {
        self.draft.steps.extend(steps.into_iter().map(Into::into));
        self
    }

    /// Adds a step whose targets are positions in the method around it.
    pub(super) fn outer_step(&mut self, step: Step) -> &mut Self {
        self.outer.push(self.here());
        self.step(step)
    }

    pub(super) fn leave(&mut self, opcode: Opcode, outer: usize) -> &mut Self {
        self.outer_step(Step::new(opcode, Operand::Target(bci(outer))))
    }

    pub(super) fn jump(&mut self, opcode: Opcode, target: usize) -> &mut Self {
        self.step(Step::new(opcode, Operand::Target(bci(target))))
    }

    pub(super) fn jump_ahead(&mut self, opcode: Opcode) -> Ahead {
        let ahead = Ahead(self.here());
        self.jump(opcode, 0);
        ahead
    }

    pub(super) fn land(&mut self, ahead: Ahead) -> &mut Self {
        self.draft.steps[ahead.0].operand = Operand::Target(bci(self.here()));
        self
    }

    /// Starts a handler here. Without a class it catches all.
    pub(super) fn catch(&mut self, covered: Range<usize>, class: Option<CpIndex>) -> &mut Self {
        self.draft.handlers.push(Handler {
            start: bci(covered.start),
            end: bci(covered.end),
            target: bci(self.here()),
            catch_type: class,
        });
        self
    }

    /// Adds code that no jump leaves, except to its end, and gives its place.
    pub(super) fn append(&mut self, other: impl Into<Draft>) -> Range<usize> {
        let Draft { steps, handlers } = other.into();
        let start = self.here();
        for mut step in steps {
            step.retarget(|target| bci(target.index() + start));
            self.step(step);
        }
        let handlers = handlers.into_iter().map(|it| shifted(it, start));
        self.draft.handlers.extend(handlers);
        start..self.here()
    }

    /// A jump into the range now goes to the patch, and a handler in the range goes away. A jump to an empty range
    /// skips the patch.
    pub(super) fn replace(self, draft: &mut Draft, range: Range<usize>) {
        let start = range.start;
        let length = self.here();
        let is_inside = |it: &Handler| start < it.target.index() && it.target.index() < range.end;
        draft.handlers.retain(|it| !is_inside(it));
        draft.splice(range.clone(), vec![Step::from(Opcode::Nop); length]);
        for (position, mut step) in self.draft.steps.into_iter().enumerate() {
            let is_outer = self.outer.contains(&position);
            step.retarget(|target| match target.index() {
                inner if !is_outer => bci(start + inner),
                after if after >= range.end => bci(after + length - range.len()),
                before => bci(before.min(start)),
            });
            let place = &mut draft.steps[start + position];
            step.line = step.line.or(place.line);
            *place = step;
        }
        // The innermost handler is searched first.
        let own = self.draft.handlers.into_iter();
        draft.handlers.splice(..0, own.map(|it| shifted(it, start)));
    }
}

impl From<Patch> for Draft {
    fn from(patch: Patch) -> Self {
        debug_assert!(patch.outer.is_empty());
        patch.draft
    }
}
