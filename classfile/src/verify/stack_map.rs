//! Computes what a compiler must declare of a method: `max_stack`, `max_locals` and the stack map.
//!
//! 1. Both limits are raised to their maximum, so that the verifier does not reject the code for
//!    exceeding the old ones. `max_locals` is then the highest slot that a parameter or an
//!    instruction uses.
//! 2. Type inference finds the frame at each place where paths join.
//! 3. One pass in the order of the code starts from those frames and applies each instruction. It
//!    records the deepest stack, and writes a full frame at each jump target and handler. Before a
//!    constructor has called another, each frame also lists the strict fields that may be unset.
//!
//! An inferred frame is the merge of all the edges into it, so each edge is assignable to it, which
//! is what type checking asks for. Type checking also needs a frame after each instruction that
//! does not fall through. The next instruction can be reached only as a jump target or a handler,
//! so it has one. Inference finds no frame for unreachable code, which is therefore an error:
//! [`Draft::prune`](crate::Draft::prune) removes it.

use std::collections::{BTreeMap, BTreeSet};

use super::frame::TypeFrame;
use super::operands::locals_used;
use super::types::{Classes, Element, Type};
use super::{BUDGET, Checked, Dialect, Hierarchy, UnplacedError, Verifier, VerifyError, ensure};
use crate::{
    Bci, ClassFile, Code, ConstantPool, FieldType, FrameLocals, Instruction, Kind, Primitive,
    StackMapFrame, VerificationType,
};

/// For each instruction in order, the kinds of the values on the stack before it, bottom first.
pub type Stacks = Vec<Vec<Kind>>;

impl ClassFile {
    /// Sets `max_stack`, `max_locals` and, from version 50, the frames of the method at this position.
    ///
    /// The code loses its other attributes, which may describe locals that it no longer has.
    /// Every instruction must be reachable. After an error the method's limits and frames are meaningless.
    ///
    /// # Panics
    ///
    /// If the class has no method at that position.
    pub fn compute_frames(
        &mut self,
        method: usize,
        hierarchy: &mut impl Hierarchy,
    ) -> Result<Stacks, VerifyError> {
        let Some(code) = &mut self.methods[method].code else {
            return Ok(Stacks::new());
        };
        (code.max_stack, code.max_locals) = (u16::MAX, u16::MAX);
        let mut pool = self.pool.clone();
        let (code, stacks) =
            self.infer(method, hierarchy, |it| it.declare(&mut pool, |_, _, _| ()))?;
        self.pool = pool;
        self.methods[method].code = Some(code);
        Ok(stacks)
    }

    /// The locals that hold a number or a constructed object before the instruction at a position, with
    /// their types. The method's frames must have been computed.
    #[doc(hidden)]
    pub fn locals_before(
        &self,
        method: usize,
        position: usize,
        hierarchy: &mut impl Hierarchy,
    ) -> Result<Vec<(u16, FieldType)>, VerifyError> {
        let mut locals = Vec::new();
        let note = |verifier: &Verifier<'_, '_>, at: usize, frame: &TypeFrame| {
            if at == position {
                let typed = |local| Some((local, verifier.field_type(frame.load(local))?));
                locals.extend((0..frame.locals.len() as u16).filter_map(typed));
            }
        };
        self.infer(method, hierarchy, |it| {
            it.declare(&mut ConstantPool::new(), note)
        })?;
        Ok(locals)
    }

    /// Does some work with a verifier of a method that has code.
    fn infer<T>(
        &self,
        method: usize,
        hierarchy: &mut impl Hierarchy,
        work: impl FnOnce(&mut Verifier<'_, '_>) -> Checked<T>,
    ) -> Result<T, VerifyError> {
        let mut classes = Classes::new(self, hierarchy);
        let mut budget = BUDGET;
        classes.dialect = Dialect::Inference;
        let method = &self.methods[method];
        let mut verifier = Verifier {
            covering: Default::default(),
            class: self,
            method,
            code: method.code.as_ref().expect("the method has code"),
            classes: &mut classes,
            result: None,
            at: Bci(0),
            budget: &mut budget,
        };
        work(&mut verifier).map_err(|error| verifier.place(error))
    }
}

impl Verifier<'_, '_> {
    /// `visit` is shown the position of each instruction, and the frame before it.
    fn declare(
        &mut self,
        pool: &mut ConstantPool,
        mut visit: impl FnMut(&Self, usize, &TypeFrame),
    ) -> Checked<(Code, Stacks)> {
        let listing = self.list()?;
        let entry = self.entry_frame()?;
        let caught = self.caught_types(&listing)?;
        let used = listing
            .instructions
            .iter()
            .filter_map(locals_used)
            .map(|(local, slots)| local + slots);
        let max_locals = used.fold(entry.locals.len(), usize::max) as u16;
        let mut leaders = self.infer_types(&listing, entry, &caught)?;

        let handlers = self.code.handlers.iter().map(|handler| handler.target);
        let mut joins: BTreeSet<_> = listing
            .instructions
            .iter()
            .flat_map(Instruction::targets)
            .chain(handlers)
            .collect();
        if self.class.version.major < 50 {
            joins.clear();
        }
        let mut frames = Vec::new();
        let strict_fields = Vec::from_iter(self.class.strict_fields());
        let mut unset_fields = BTreeMap::new();
        let mut stacks = Stacks::new();
        let mut max_stack = 0;
        let mut current: Option<TypeFrame> = None;
        for (instruction, leader) in listing.instructions.iter().zip(&mut leaders) {
            self.at = instruction.bci;
            let mut frame = leader
                .take()
                .or(current)
                .ok_or_else(|| UnplacedError::rejected("no path reaches it"))?;
            if joins.contains(&instruction.bci) {
                let used = frame
                    .locals
                    .iter()
                    .rposition(|&slot| slot != Type::Top)
                    .map_or(0, |last| last + 1);
                let locals = FrameLocals::Full(self.entries(&frame.locals[..used], pool));
                frames.push(StackMapFrame {
                    bci: instruction.bci,
                    locals,
                    stack: self.entries(&frame.stack, pool),
                });
                if frame.unconstructed && !strict_fields.is_empty() {
                    let unset = frame.unset.iter().map(|&it| strict_fields[it]);
                    let unset = unset.map(|it| pool.add_name_and_type(&it.name, &it.descriptor));
                    unset_fields.insert(instruction.bci, unset.collect());
                }
            }
            ensure!(
                !frame.stack.contains(&Type::Top),
                "an unusable value is on the stack"
            );
            visit(self, stacks.len(), &frame);
            stacks.push(frame.stack.iter().filter_map(|&slot| kind(slot)).collect());
            max_stack = max_stack.max(frame.stack.len());
            self.step(&mut frame, instruction, &listing)?;
            max_stack = max_stack.max(frame.stack.len());
            current = instruction.opcode.falls_through().then_some(frame);
        }
        Ok((
            Code {
                max_stack: max_stack as u16,
                max_locals,
                frames,
                unset_fields,
                attributes: Vec::new(),
                ..self.code.clone()
            },
            stacks,
        ))
    }

    /// `None` for null, and for what cannot be stored in a field.
    fn field_type(&self, slot: Type) -> Option<FieldType> {
        let primitive = match slot {
            Type::Int => Primitive::Int,
            Type::Long => Primitive::Long,
            Type::Float => Primitive::Float,
            Type::Double => Primitive::Double,
            Type::Ref(element, dimensions) => {
                let innermost = match element {
                    Element::Primitive(primitive) => FieldType::Primitive(primitive),
                    _ => FieldType::Object(self.classes.name(element).into()),
                };
                let array_of = |component, _| FieldType::Array(Box::new(component));
                return Some((0..dimensions).fold(innermost, array_of));
            }
            _ => return None,
        };
        Some(FieldType::Primitive(primitive))
    }

    /// Slots as a stack map lists them, where a `long` or a `double` is one entry.
    fn entries(&self, slots: &[Type], pool: &mut ConstantPool) -> Vec<VerificationType> {
        let mut entries = Vec::new();
        let mut slots = slots.iter().copied().peekable();
        while let Some(slot) = slots.next() {
            let is_whole = slot.is_wide() && slots.next_if_eq(&Type::High).is_some();
            entries.push(match slot {
                Type::Int => VerificationType::Int,
                Type::Float => VerificationType::Float,
                Type::Long if is_whole => VerificationType::Long,
                Type::Double if is_whole => VerificationType::Double,
                Type::Null => VerificationType::Null,
                Type::UninitializedThis => VerificationType::UninitializedThis,
                Type::Uninitialized(bci) => VerificationType::Uninitialized(bci),
                Type::Ref(..) => {
                    let name = self.field_type(slot).and_then(|it| it.class_name());
                    VerificationType::Object(pool.add_class(&name.expect("it is a reference")))
                }
                Type::Top | Type::High | Type::Long | Type::Double | Type::ReturnAddress(_) => {
                    VerificationType::Top
                }
            });
        }
        entries
    }
}

/// The kind of the value that starts in a slot. A return address counts as a reference.
fn kind(slot: Type) -> Option<Kind> {
    match slot {
        Type::High => None,
        Type::Int => Some(Kind::Int),
        Type::Float => Some(Kind::Float),
        Type::Long => Some(Kind::Long),
        Type::Double => Some(Kind::Double),
        _ => Some(Kind::Ref),
    }
}
