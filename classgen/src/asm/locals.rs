//! Locals. Each has a declared type that it keeps whatever is stored in it, so frames agree wherever paths join.

use jitfuzz_classfile::Opcode::{self, *};

use super::{Code, Type};

/// A local variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Local<'a> {
    slot: u16,
    ty: Type<'a>,
}

/// A mark among the locals. [`Code::end_scope`] frees those made after it.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Scope(u16);

impl<'a> Code<'_, 'a> {
    /// A parameter by its position, the receiver first.
    ///
    /// # Panics
    /// If the method has no such parameter.
    pub fn parameter(&self, index: usize) -> Local<'a> {
        self.parameters[index]
    }

    /// Sets aside the next free slot. The local cannot be read until it is stored to.
    pub fn new_local(&mut self, ty: Type<'a>) -> Local<'a> {
        let slot = self.next_slot;
        self.next_slot = slot.saturating_add(ty.slots() as u16);
        self.max_locals = self.max_locals.max(self.next_slot);
        Local { slot, ty }
    }

    /// Pops the top value into a new local.
    pub fn define(&mut self, ty: Type<'a>) -> Local<'a> {
        let local = self.new_local(ty);
        self.store(local);
        local
    }

    /// Leaves the slots below `slot` unused, so that new locals start there.
    pub fn skip_to_slot(&mut self, slot: u16) -> &mut Self {
        self.next_slot = self.next_slot.max(slot);
        self
    }

    /// Marks the locals made so far.
    pub fn scope(&self) -> Scope {
        Scope(self.next_slot)
    }

    /// Frees the slots of the locals made since the mark.
    pub fn end_scope(&mut self, scope: Scope) -> &mut Self {
        if !self.keeps_slots {
            self.next_slot = scope.0;
        }
        self.locals.truncate(scope.0.into());
        self
    }

    /// Frees the slots of a local and of all later ones.
    pub(crate) fn free(&mut self, local: Local<'a>) -> &mut Self {
        self.end_scope(Scope(local.slot))
    }

    /// From now on no slot is used for a second local.
    pub(crate) fn keep_slots(&mut self) {
        self.keeps_slots = true;
    }

    /// Pushes a local with the shortest instruction.
    pub fn load(&mut self, local: Local<'a>) -> &mut Self {
        self.read(local).access(Iload, Iload0, local, false)
    }

    /// Pushes a local with the `wide` prefix.
    pub fn load_wide(&mut self, local: Local<'a>) -> &mut Self {
        self.read(local).access(Iload, Iload0, local, true)
    }

    /// Pops into a local with the shortest instruction.
    pub fn store(&mut self, local: Local<'a>) -> &mut Self {
        self.write(local).access(Istore, Istore0, local, false)
    }

    /// Pops into a local with the `wide` prefix.
    pub fn store_wide(&mut self, local: Local<'a>) -> &mut Self {
        self.write(local).access(Istore, Istore0, local, true)
    }

    /// Adds a constant to an int local with the shortest instruction.
    pub fn iinc(&mut self, local: Local<'a>, delta: i16) -> &mut Self {
        match (u8::try_from(local.slot), i8::try_from(delta)) {
            (Ok(slot), Ok(delta)) => self
                .expect_local(local, Type::Int)
                .emit(Iinc, &[slot, delta as u8]),
            _ => self.iinc_wide(local, delta),
        }
    }

    /// Adds a constant to an int local with the `wide` prefix.
    pub fn iinc_wide(&mut self, local: Local<'a>, delta: i16) -> &mut Self {
        self.expect_local(local, Type::Int)
            .emit_local(Iinc, local, true)
            .bytes
            .extend(delta.to_be_bytes());
        self
    }

    /// Returns from a subroutine to the address in `local`.
    pub(super) fn emit_ret(&mut self, local: Local<'a>) -> &mut Self {
        self.expect_local(local, Type::ReturnAddress)
            .emit_local(Ret, local, false)
    }

    pub(super) fn assign(&mut self, local: Local<'a>) {
        let slot = usize::from(local.slot);
        let end = slot + local.ty.slots();
        if self.locals.len() < end {
            self.locals.resize(end, Type::Top);
        }
        if slot > 0 && self.locals[slot - 1].slots() == 2 {
            self.locals[slot - 1] = Type::Top;
        }
        self.locals[slot..end].fill(Type::Top);
        self.locals[slot] = local.ty;
    }

    fn held_in(&self, local: Local<'a>) -> Type<'a> {
        self.locals
            .get(usize::from(local.slot))
            .copied()
            .unwrap_or(Type::Top)
    }

    fn expect_local(&mut self, local: Local<'a>, expected: Type<'a>) -> &mut Self {
        let found = self.held_in(local);
        if found == expected {
            self
        } else {
            self.refuse_type(expected, found)
        }
    }

    fn read(&mut self, local: Local<'a>) -> &mut Self {
        match (local.ty, self.held_in(local)) {
            (Type::ReturnAddress, found) => self.refuse_type(format_args!("a value"), found),
            // A constructor's receiver changes its type when it is initialized.
            (Type::UninitializedThis, found @ Type::Object(_)) => self.push(found),
            (declared, _) => self.expect_local(local, declared).push(declared),
        }
    }

    fn write(&mut self, local: Local<'a>) -> &mut Self {
        self.pop(local.ty);
        if self.held_in(local) != local.ty {
            self.assign(local);
            self.check_handlers();
        }
        self
    }

    fn access(
        &mut self,
        int_form: Opcode,
        int_form_0: Opcode,
        local: Local<'a>,
        wide: bool,
    ) -> &mut Self {
        let family = usize::from(local.ty.family_index());
        if local.slot < 4 && !wide {
            self.emit(
                Opcode::ALL[int_form_0 as usize + 4 * family + usize::from(local.slot)],
                &[],
            )
        } else {
            self.emit_local(Opcode::ALL[int_form as usize + family], local, wide)
        }
    }

    fn emit_local(&mut self, op: Opcode, local: Local<'a>, wide: bool) -> &mut Self {
        match u8::try_from(local.slot) {
            Ok(slot) if !wide => self.emit(op, &[slot]),
            _ => self.emit(Wide, &[]).emit(op, &local.slot.to_be_bytes()),
        }
    }
}
