//! A method's code while it is written: its bytes, the types at its end, and the first refusal.

use jitfuzz_classfile::{Bci, CpIndex, Opcode};

use super::flow::Flow;
use super::types::signature;
use super::{Assembler, Local, Refusal, Type};

/// The code of one method. Each writing method checks the instruction against the tracked types, then appends it.
#[derive(Debug)]
pub struct Code<'c, 'a> {
    pub(super) owner: &'c mut Assembler<'a>,
    pub(super) bytes: Vec<u8>,
    /// One entry a value.
    pub(super) stack: Vec<Type<'a>>,
    /// One entry a slot, up to the last one assigned.
    pub(super) locals: Vec<Type<'a>>,
    pub(super) next_slot: u16,
    /// Whether the slots of a scope that has ended stay taken.
    pub(super) keeps_slots: bool,
    pub(super) max_locals: u16,
    pub(super) parameters: Vec<Local<'a>>,
    pub(super) result: Option<Type<'a>>,
    pub(super) reachable: bool,
    pub(super) flow: Flow<'a>,
    max_stack: usize,
    refusal: Option<(usize, Refusal)>,
}

impl<'c, 'a> Code<'c, 'a> {
    pub(super) fn new(
        owner: &'c mut Assembler<'a>,
        receiver: Option<Type<'a>>,
        descriptor: &'a str,
    ) -> Self {
        let mut code = Self {
            owner,
            bytes: Vec::with_capacity(256),
            stack: Vec::with_capacity(16),
            locals: Vec::with_capacity(16),
            next_slot: 0,
            keeps_slots: false,
            max_locals: 0,
            parameters: Vec::new(),
            result: None,
            reachable: true,
            flow: Flow::default(),
            max_stack: 0,
            refusal: None,
        };
        let (parameters, result) = code.signature(descriptor);
        code.result = result;
        for ty in receiver.into_iter().chain(parameters) {
            let local = code.new_local(ty);
            code.assign(local);
            code.parameters.push(local);
        }
        code
    }

    pub(super) fn finish(mut self) -> Result<jitfuzz_classfile::Code, (usize, Refusal)> {
        if self.reachable {
            self.refuse(Refusal::FallsOffEnd);
        }
        if self.bytes.len() > usize::from(u16::MAX) {
            self.refuse(Refusal::TooLong);
        }
        let (handlers, frames) = self.resolve_labels();
        let mut code =
            jitfuzz_classfile::Code::new(self.max_stack as u16, self.max_locals, self.bytes);
        (code.handlers, code.frames) = (handlers, frames);
        self.refusal.map_or(Ok(code), Err)
    }

    /// Whether control can reach the next instruction without a label.
    pub fn is_reachable(&self) -> bool {
        self.reachable
    }

    /// The types on the operand stack, bottom first.
    pub fn stack(&self) -> &[Type<'a>] {
        &self.stack
    }

    #[cold]
    pub(super) fn refuse(&mut self, refusal: Refusal) -> &mut Self {
        self.refusal.get_or_insert((self.bytes.len(), refusal));
        self
    }

    #[cold]
    pub(super) fn refuse_type(
        &mut self,
        expected: impl std::fmt::Debug,
        found: Type<'_>,
    ) -> &mut Self {
        self.refuse(Refusal::WrongType {
            expected: format!("{expected:?}"),
            found: format!("{found:?}"),
        })
    }

    pub(super) fn signature(&mut self, descriptor: &'a str) -> (Vec<Type<'a>>, Option<Type<'a>>) {
        signature(descriptor).unwrap_or_else(|| {
            self.refuse(Refusal::Descriptor(descriptor.to_owned()));
            Default::default()
        })
    }

    pub(super) fn has_frames(&self) -> bool {
        self.owner.class.version.major >= 50
    }

    pub(super) fn here(&self) -> Bci {
        Bci(self.bytes.len() as u16)
    }

    pub(super) fn emit(&mut self, op: Opcode, operands: &[u8]) -> &mut Self {
        if !self.reachable {
            self.refuse(Refusal::Unreachable);
        }
        self.bytes.push(op as u8);
        self.bytes.extend_from_slice(operands);
        self.reachable = op.falls_through();
        self
    }

    pub(super) fn emit_pooled(&mut self, op: Opcode, index: CpIndex) -> &mut Self {
        self.emit(op, &index.0.to_be_bytes())
    }

    pub(super) fn push(&mut self, ty: Type<'a>) -> &mut Self {
        self.stack.push(ty);
        // A value takes at most two slots, so most pushes cannot raise `max_stack` and skip the
        // sum.
        if 2 * self.stack.len() > self.max_stack {
            self.max_stack = self
                .max_stack
                .max(self.stack.iter().map(|ty| ty.slots()).sum());
        }
        self
    }

    pub(super) fn pop_any(&mut self) -> Type<'a> {
        self.stack.pop().unwrap_or_else(|| {
            self.refuse(if self.reachable {
                Refusal::StackUnderflow
            } else {
                Refusal::Unreachable
            });
            Type::Top
        })
    }

    pub(super) fn pop(&mut self, expected: Type<'a>) -> Type<'a> {
        let found = self.pop_any();
        if !self.owner.hierarchy.is_assignable(found, expected) {
            self.refuse_type(expected, found);
        }
        found
    }
}
