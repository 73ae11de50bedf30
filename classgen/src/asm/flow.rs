//! Labels, jumps, switches, exception handlers and subroutines, and the stack map frames that they
//! need.
//!
//! The assembler checks control flow while the code is written, with no fixed point. It can,
//! because a label's frame is fixed when the label is made: the locals assigned at that moment, and
//! a given stack. A local that is first assigned later, say in one arm of an `if`, cannot be read
//! after the label.
//!
//! - A jump or a switch must fit the frame of each target. That frame is known even for a forward
//!   jump. Only the offset is not, so it is left as a [`Patch`].
//! - Binding a label checks the code that falls into it, and then continues from the label's frame.
//! - The locals must fit the handler of every open `try`. That is checked where a range begins,
//!   where a store changes a local's type, and at each label.
//! - A subroutine must return with locals that fit its own label, and its callers continue with
//!   those.
//!
//! So every edge into a label fits its frame, and the code after the label relies on nothing else.
//! That is what a verifier checks of a stack map (JVMS 4.10.1), so the labels' frames are written
//! out as the stack map. Version 49 has none, and the JVM infers the types. It merges the same
//! edges, so its types are at least as precise.
//!
//! [`Code::resolve_labels`] runs last, and fills in the offsets, the exception table and the
//! frames.

use std::ops::Range;

use jitfuzz_classfile::Opcode::{self, *};
use jitfuzz_classfile::{Bci, CpIndex, Format, FrameLocals, StackMapFrame};

use super::{Code, Local, Refusal, Type};

/// A place in the code, with the types that hold there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label(usize);

/// Where exceptions of one class go.
#[derive(Clone, Copy, Debug)]
pub struct Handler {
    label: Label,
    catch_type: Option<CpIndex>,
}

impl Handler {
    /// The label to bind where the handler starts. Its stack holds the exception.
    pub fn label(self) -> Label {
        self.label
    }
}

#[derive(Debug, Default)]
pub(super) struct Flow<'a> {
    /// The types of all label frames in one buffer, which each [`LabelFrame`] indexes.
    types: Vec<Type<'a>>,
    labels: Vec<LabelFrame>,
    /// The labels in the order of the code.
    bound: Vec<Label>,
    patches: Vec<Patch>,
    open_tries: Vec<(Bci, Handler)>,
    closed_tries: Vec<(Range<Bci>, Handler)>,
}

/// The types that hold at a label, as ranges of [`Flow::types`], and its bci once it is bound.
#[derive(Debug)]
struct LabelFrame {
    locals: Range<usize>,
    stack: Range<usize>,
    place: Option<Bci>,
}

/// An offset to fill in once its label is bound.
#[derive(Debug)]
struct Patch {
    instruction: Bci,
    field: Range<usize>,
    target: Label,
}

impl<'a> Code<'_, 'a> {
    /// A label with the locals assigned now and an empty stack.
    pub fn label(&mut self) -> Label {
        self.label_with(&[])
    }

    /// A label with the locals assigned now and the stack as it is now.
    pub fn label_here(&mut self) -> Label {
        self.label_above(&[])
    }

    /// A label with the locals assigned now, and `extra` on top of the stack as it is now.
    pub fn label_above(&mut self, extra: &[Type<'a>]) -> Label {
        let label = self.label();
        self.flow.types.extend(self.stack.iter().chain(extra));
        self.flow.labels[label.0].stack.end = self.flow.types.len();
        label
    }

    /// A label with the locals assigned now and this stack.
    pub fn label_with(&mut self, stack: &[Type<'a>]) -> Label {
        let Flow { types, labels, .. } = &mut self.flow;
        let mut append = |more: &[Type<'a>]| {
            types.extend_from_slice(more);
            types.len() - more.len()..types.len()
        };
        labels.push(LabelFrame {
            locals: append(&self.locals),
            stack: append(stack),
            place: None,
        });
        Label(labels.len() - 1)
    }

    /// Puts a label before the next instruction. From here on the types are those of the label.
    pub fn bind(&mut self, label: Label) -> &mut Self {
        if self.reachable && !self.fits(label) {
            self.refuse(Refusal::FallThroughMismatch);
        }
        let here = self.here();
        if self.flow.labels[label.0].place.replace(here).is_some() {
            self.refuse(Refusal::LabelBinding);
        }
        self.flow.bound.push(label);
        self.take_frame(label);
        self
    }

    /// Writes a conditional branch, `goto` or `goto_w`.
    pub fn jump(&mut self, op: Opcode, target: Label) -> &mut Self {
        if !matches!(op.format(), Format::Branch | Format::WideBranch) {
            return self.refuse(Refusal::Misplaced(op));
        }
        self.apply_effect(op);
        self.branch(op, target)
    }

    /// Writes a `tableswitch` whose keys start at `low`.
    pub fn table_switch(&mut self, low: i32, arms: &[Label], default: Label) -> &mut Self {
        let Some(high) = low
            .checked_add(arms.len() as i32 - 1)
            .filter(|&high| high >= low)
        else {
            return self.refuse(Refusal::SwitchKeys);
        };
        let start = self.open_switch(Tableswitch, default);
        self.bytes
            .extend(low.to_be_bytes().into_iter().chain(high.to_be_bytes()));
        arms.iter().for_each(|&arm| self.offset(start, 4, arm));
        self
    }

    /// Writes a `lookupswitch`. The keys must rise.
    pub fn lookup_switch(&mut self, arms: &[(i32, Label)], default: Label) -> &mut Self {
        if !arms.is_sorted_by(|left, right| left.0 < right.0) {
            return self.refuse(Refusal::SwitchKeys);
        }
        let start = self.open_switch(Lookupswitch, default);
        self.bytes.extend((arms.len() as i32).to_be_bytes());
        for &(key, arm) in arms {
            self.bytes.extend(key.to_be_bytes());
            self.offset(start, 4, arm);
        }
        self
    }

    /// A handler of exceptions of a class, or of all. It may read the locals assigned now.
    pub fn handler(&mut self, class: Option<&'a str>) -> Handler {
        let label = self.label_with(&[class.map_or(Type::THROWABLE, Type::Object)]);
        Handler {
            label,
            catch_type: class.map(|class| self.owner.class.pool.add_class(class)),
        }
    }

    /// Starts a range of code that `handler` covers. Ranges nest, and the innermost is searched first.
    pub fn begin_try(&mut self, handler: Handler) -> &mut Self {
        self.flow.open_tries.push((self.here(), handler));
        self.check_handlers();
        self
    }

    /// Ends the innermost range. One with no instruction in it is dropped.
    pub fn end_try(&mut self) -> &mut Self {
        match self.flow.open_tries.pop() {
            Some((start, handler)) if start < self.here() => {
                self.flow.closed_tries.push((start..self.here(), handler))
            }
            Some(_) => {}
            None => _ = self.refuse(Refusal::UnbalancedTry),
        }
        self
    }

    /// The entry of a subroutine that is called with an empty stack. Its first instruction must store the return address.
    pub fn subroutine(&mut self) -> Label {
        self.label_with(&[Type::ReturnAddress])
    }

    /// Calls a subroutine with `jsr` or `jsr_w`. Only the locals that its label knows survive the call.
    pub fn call_subroutine(&mut self, op: Opcode, subroutine: Label) -> &mut Self {
        if self.has_frames() || !matches!(op, Jsr | JsrW) {
            return self.refuse(Refusal::Misplaced(op));
        }
        self.push(Type::ReturnAddress)
            .branch(op, subroutine)
            .take_frame(subroutine);
        self.stack.pop();
        self
    }

    /// Leaves `subroutine` for the address in a local. Its callers rely on the types that it was entered with.
    pub fn ret(&mut self, subroutine: Label, address: Local<'a>) -> &mut Self {
        if !self.stack.is_empty() || !self.locals_fit(subroutine) {
            self.refuse(Refusal::JumpMismatch);
        }
        self.emit_ret(address)
    }

    pub(super) fn check_handlers(&mut self) {
        if !self
            .flow
            .open_tries
            .iter()
            .all(|(_, handler)| self.locals_fit(handler.label))
        {
            self.refuse(Refusal::HandlerMismatch);
        }
    }

    /// Fills in the jumps, and makes the exception table and the frames.
    pub(super) fn resolve_labels(
        &mut self,
    ) -> (Vec<jitfuzz_classfile::Handler>, Vec<StackMapFrame>) {
        let flow = std::mem::take(&mut self.flow);
        if !flow.open_tries.is_empty() {
            self.refuse(Refusal::UnbalancedTry);
        }
        let place = |code: &mut Self, label: Label| {
            flow.labels[label.0]
                .place
                .unwrap_or_else(|| code.refuse(Refusal::LabelBinding).here())
        };
        for Patch {
            instruction,
            field,
            target,
        } in &flow.patches
        {
            let offset = i32::from(place(self, *target).0) - i32::from(instruction.0);
            if field.len() == 2 && i16::try_from(offset).is_err() {
                self.refuse(Refusal::TooLong);
            }
            self.bytes[field.clone()].copy_from_slice(&offset.to_be_bytes()[4 - field.len()..]);
        }
        let handlers =
            flow.closed_tries
                .iter()
                .map(|(range, handler)| jitfuzz_classfile::Handler {
                    start: range.start,
                    end: range.end,
                    target: place(self, handler.label),
                    catch_type: handler.catch_type,
                });
        let handlers = handlers.collect();
        // Making frames adds classes to the pool. They are made even for a version that has none,
        // so that pool indexes, and so the code, are the same at both versions.
        let frames = self.frames(&flow);
        if self.has_frames() {
            (handlers, frames)
        } else {
            (handlers, Vec::new())
        }
    }

    fn frames(&mut self, flow: &Flow<'a>) -> Vec<StackMapFrame> {
        let pool = &mut self.owner.class.pool;
        // Labels at one place each fall into the next, so whatever fits any of them fits the last.
        let places = flow
            .bound
            .chunk_by(|left, right| flow.labels[left.0].place == flow.labels[right.0].place);
        let frame = |labels: &[Label]| {
            let frame = &flow.labels[labels.last()?.0];
            let mut slots = flow.types[frame.locals.clone()].iter();
            let mut locals = Vec::with_capacity(slots.len());
            while let Some(ty) = slots.next() {
                locals.push(ty.in_frame(pool));
                if ty.slots() == 2 {
                    slots.next();
                }
            }
            let stack = flow.types[frame.stack.clone()]
                .iter()
                .map(|ty| ty.in_frame(pool))
                .collect();
            Some(StackMapFrame {
                bci: frame.place?,
                locals: FrameLocals::Full(locals),
                stack,
            })
        };
        places.filter_map(frame).collect()
    }

    fn take_frame(&mut self, label: Label) {
        let LabelFrame { locals, stack, .. } = &self.flow.labels[label.0];
        self.flow.types[locals.clone()].clone_into(&mut self.locals);
        self.stack.clear();
        for index in stack.clone() {
            self.push(self.flow.types[index]);
        }
        self.reachable = true;
        self.check_handlers();
    }

    fn locals_fit(&self, label: Label) -> bool {
        let found = self.locals.iter().chain(std::iter::repeat(&Type::Top));
        self.all_assignable(found, self.flow.labels[label.0].locals.clone())
    }

    fn fits(&self, label: Label) -> bool {
        let stack = self.flow.labels[label.0].stack.clone();
        self.stack.len() == stack.len()
            && self.all_assignable(self.stack.iter(), stack)
            && self.locals_fit(label)
    }

    fn all_assignable<'t>(
        &self,
        found: impl Iterator<Item = &'t Type<'t>>,
        expected: Range<usize>,
    ) -> bool {
        found
            .zip(&self.flow.types[expected])
            .all(|(&from, &to)| self.owner.hierarchy.is_assignable(from, to))
    }

    fn branch(&mut self, op: Opcode, target: Label) -> &mut Self {
        let start = self.here();
        let width = if op.format() == Format::WideBranch {
            4
        } else {
            2
        };
        self.emit(op, &[]).offset(start, width, target);
        self
    }

    fn open_switch(&mut self, op: Opcode, default: Label) -> Bci {
        let start = self.here();
        self.pop(Type::Int);
        self.emit(op, &[]);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        self.offset(start, 4, default);
        start
    }

    fn offset(&mut self, instruction: Bci, width: usize, target: Label) {
        if !self.fits(target) {
            self.refuse(Refusal::JumpMismatch);
        }
        let field = self.bytes.len()..self.bytes.len() + width;
        self.bytes.resize(field.end, 0);
        self.flow.patches.push(Patch {
            instruction,
            field,
            target,
        });
    }
}
