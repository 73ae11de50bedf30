//! Verification by type checking (JVMS 4.10.1), in one pass over the code.
//!
//! The class's stack map declares a frame at every jump target and handler. The verifier first
//! expands those frames from their compressed form. Then it walks the instructions in order, with
//! one current frame:
//!
//! 1. Where a frame is declared, it replaces the current one. If control can fall into it, the
//!    current one must first be assignable to it. After an instruction that does not fall through,
//!    a frame must be declared.
//! 2. For each handler that covers the instruction, the current locals and a stack of just the
//!    exception must be assignable to the handler's frame.
//! 3. The instruction is applied to the current frame.
//! 4. The result must be assignable to the frame of each jump target.
//!
//! The stack map is not trusted. The entry frame is true because it comes from the descriptor, each
//! instruction turns a true frame into a true one, and every edge into a declared frame is checked.
//! So, by induction over any execution, each declared frame is true whenever control reaches it. No
//! fixed point is needed, even for loops.
//!
//! Step 2 gives the same answer for as long as the locals stay the same. So it runs only where a
//! handler's range starts, after a store, at a declared frame, and after a constructor call, which
//! changes the type of its receiver in every local.

use super::frame::TypeFrame;
use super::operands::Listing;
use super::types::Type;
use super::{Checked, STORAGE_COST, UnplacedError, Verifier, ensure};
use crate::{Bci, FrameLocals, Opcode, Operand, VerificationType};

/// From Java 22 on a constructor may loop before it calls another, so HotSpot lets an unconstructed object cross a
/// backward branch.
const LOOPS_BEFORE_SUPER: u16 = 66;

/// The stack map with every frame written out, in rising order.
struct Declared(Vec<(Bci, TypeFrame)>);

impl Declared {
    fn at(&self, bci: Bci) -> Checked<&TypeFrame> {
        let found = self.0.binary_search_by_key(&bci, |&(bci, _)| bci);
        found.map(|index| &self.0[index].1).map_err(|_| {
            UnplacedError::rejected(format_args!("there is no stack map frame at {bci}"))
        })
    }
}

impl Verifier<'_, '_> {
    pub(super) fn check_types(
        &mut self,
        listing: &Listing,
        mut frame: TypeFrame,
        caught: &[Type],
    ) -> Checked {
        let declared = self.expand_frames(listing, &frame)?;
        let mut upcoming = declared.0.iter().peekable();
        let mut reachable = true;
        let mut locals_changed = true;
        for instruction in &listing.instructions {
            self.at = instruction.bci;
            if let Some((bci, next)) = upcoming.next_if(|(bci, _)| *bci == instruction.bci) {
                if reachable {
                    self.check_edge(&frame, &frame.stack, *bci, next)?;
                }
                frame.assign(next);
                locals_changed = true;
            } else {
                ensure!(reachable, "there is no stack map frame after a jump");
            }
            self.check_handlers(&frame, &declared, caught, locals_changed)?;
            let depth = frame.stack.len();
            let was_unconstructed = frame.unconstructed;
            self.step(&mut frame, instruction, listing)?;
            locals_changed =
                matches!(instruction.operand, Operand::Local(_)) && frame.stack.len() < depth;
            if !caught.is_empty() && self.is_construction(instruction) {
                // A constructor may throw before or after it has done its work, and a handler must take both.
                let is_unconstructed =
                    std::mem::replace(&mut frame.unconstructed, was_unconstructed);
                self.check_handlers(&frame, &declared, caught, true)?;
                frame.unconstructed = is_unconstructed;
            }
            for target in instruction.targets() {
                self.check_edge(&frame, &frame.stack, target, declared.at(target)?)?;
                let mut slots = frame.locals.iter().chain(&frame.stack);
                let legal = target >= instruction.bci
                    || self.class.version.major >= LOOPS_BEFORE_SUPER
                    || !slots.any(|slot| slot.is_uninitialized());
                ensure!(
                    legal,
                    "an unconstructed object is held across a backward branch"
                );
            }
            reachable = instruction.opcode.falls_through();
        }
        ensure!(!reachable, "control falls off the end of the code");
        Ok(())
    }

    fn check_handlers(
        &mut self,
        frame: &TypeFrame,
        declared: &Declared,
        caught: &[Type],
        locals_changed: bool,
    ) -> Checked {
        self.each_handler(locals_changed, |this, row| {
            let target = this.code.handlers[row].target;
            this.check_edge(frame, &[caught[row]], target, declared.at(target)?)
        })
    }

    fn check_edge(
        &mut self,
        frame: &TypeFrame,
        stack: &[Type],
        bci: Bci,
        target: &TypeFrame,
    ) -> Checked {
        self.charge(frame.slots() + target.slots())?;
        ensure!(
            stack.len() == target.stack.len(),
            "the stack's depth does not fit the frame at {bci}"
        );
        ensure!(
            target.unconstructed || !frame.unconstructed,
            "the frame at {bci} takes this for constructed"
        );
        ensure!(
            frame.unset.is_subset(&target.unset),
            "the frame at {bci} takes a strict field for set"
        );
        let locals = target
            .locals
            .iter()
            .enumerate()
            .map(|(local, &needed)| (frame.slot(local), needed));
        for (found, needed) in locals.chain(stack.iter().copied().zip(target.stack.iter().copied()))
        {
            let fits = self.classes.is_assignable(found, needed)?;
            ensure!(
                fits,
                "found {} where the frame at {bci} has {}",
                self.classes.show(found),
                self.classes.show(needed)
            );
        }
        Ok(())
    }

    fn expand_frames(&mut self, listing: &Listing, entry: &TypeFrame) -> Checked<Declared> {
        let mut frames: Vec<(Bci, TypeFrame)> = Vec::with_capacity(self.code.frames.len());
        for declared in &self.code.frames {
            self.at = declared.bci;
            let in_order = frames.last().is_none_or(|(bci, _)| *bci < declared.bci);
            ensure!(
                in_order && listing.at(declared.bci).is_some(),
                "a stack map frame is not on an instruction"
            );
            let previous = frames.last().map_or(entry, |(_, frame)| frame);
            let mut frame = TypeFrame::default();
            if !matches!(declared.locals, FrameLocals::Full(_)) {
                frame.locals.clone_from(&previous.locals);
            }
            match &declared.locals {
                FrameLocals::Same => {}
                FrameLocals::Chop(count) => {
                    for _ in 0..*count {
                        if frame.locals.last() == Some(&Type::High) {
                            frame.locals.pop();
                        }
                        ensure!(
                            frame.locals.pop().is_some(),
                            "a stack map frame drops more locals than there are"
                        );
                    }
                }
                FrameLocals::Append(types) | FrameLocals::Full(types) => {
                    self.expand(types, &mut frame.locals, listing)?
                }
            }
            self.expand(&declared.stack, &mut frame.stack, listing)?;
            let inherits = matches!(declared.locals, FrameLocals::Same | FrameLocals::Append(_));
            frame.unconstructed = (inherits && previous.unconstructed)
                || frame
                    .locals
                    .iter()
                    .chain(&frame.stack)
                    .any(|&slot| slot == Type::UninitializedThis);
            if let Some(fields) = self.code.unset_fields.get(&declared.bci) {
                ensure!(
                    frame.unconstructed,
                    "a frame lists unset fields of a constructed object"
                );
                for &field in fields {
                    let (name, descriptor) = self.class.pool.name_and_type(field)?;
                    let position = self.strict_field(name, descriptor);
                    ensure!(position.is_some(), "{name} is no strict field");
                    frame.unset.extend(position);
                }
            } else if frame.unconstructed {
                frame.unset.clone_from(&previous.unset);
            }
            let fits = frame.locals.len() <= self.code.max_locals.into()
                && frame.stack.len() <= self.code.max_stack.into();
            ensure!(
                fits,
                "a stack map frame is larger than max_locals or max_stack"
            );
            self.charge(STORAGE_COST * frame.slots())?;
            frames.push((declared.bci, frame));
        }
        Ok(Declared(frames))
    }

    fn expand(
        &mut self,
        types: &[VerificationType],
        slots: &mut Vec<Type>,
        listing: &Listing,
    ) -> Checked {
        slots.reserve(types.len());
        for &declared in types {
            let expanded = match declared {
                VerificationType::Top => Type::Top,
                VerificationType::Int => Type::Int,
                VerificationType::Float => Type::Float,
                VerificationType::Double => Type::Double,
                VerificationType::Long => Type::Long,
                VerificationType::Null => Type::Null,
                VerificationType::UninitializedThis => Type::UninitializedThis,
                VerificationType::Object(class) => self.classes.constant(class)?,
                VerificationType::Uninitialized(bci) => {
                    ensure!(
                        listing.at(bci).is_some_and(|new| new.opcode == Opcode::New),
                        "there is no new at {bci}"
                    );
                    Type::Uninitialized(bci)
                }
            };
            expanded.push_to(slots);
        }
        Ok(())
    }
}
