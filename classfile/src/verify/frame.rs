//! The types of the locals and the stack at one instruction, slot by slot.

use std::collections::BTreeSet;

use super::types::Type;
use super::{Checked, UnplacedError, ensure};

#[derive(Clone, Default)]
pub(super) struct TypeFrame {
    /// Locals past the end are `Top`.
    pub(super) locals: Vec<Type>,
    pub(super) stack: Vec<Type>,
    /// Whether a constructor may have yet to call another on its receiver: the JVMS's `flagThisUninit`.
    pub(super) unconstructed: bool,
    /// The strict fields that it may have yet to set, by their positions among the class's strict fields.
    pub(super) unset: BTreeSet<usize>,
}

impl TypeFrame {
    pub(super) fn slots(&self) -> usize {
        self.locals.len() + self.stack.len() + self.unset.len()
    }

    /// Copies another frame into this one's buffers.
    pub(super) fn assign(&mut self, other: &TypeFrame) {
        self.locals.clone_from(&other.locals);
        self.stack.clone_from(&other.stack);
        self.unconstructed = other.unconstructed;
        self.unset.clone_from(&other.unset);
    }

    #[inline]
    pub(super) fn slot(&self, local: usize) -> Type {
        self.locals.get(local).copied().unwrap_or(Type::Top)
    }

    /// The value in a local. A wide one needs both its halves.
    #[inline]
    pub(super) fn load(&self, local: u16) -> Type {
        let value = self.slot(local.into());
        if value.is_wide() && self.slot(usize::from(local) + 1) != Type::High {
            Type::Top
        } else {
            value
        }
    }

    pub(super) fn store(&mut self, local: u16, value: Type) {
        let local = usize::from(local);
        let last = local + usize::from(value.is_wide());
        if self.locals.len() <= last {
            self.locals.resize(last + 1, Type::Top);
        }
        if local > 0 && self.locals[local - 1].is_wide() {
            self.locals[local - 1] = Type::Top;
        }
        self.locals[last] = Type::High;
        self.locals[local] = value;
    }

    #[inline]
    pub(super) fn push(&mut self, value: Type) {
        value.push_to(&mut self.stack);
    }

    /// Pops one value, of one slot or two.
    #[inline]
    pub(super) fn pop(&mut self) -> Checked<Type> {
        match self
            .stack
            .pop()
            .ok_or_else(|| UnplacedError::rejected("the stack is empty"))?
        {
            Type::High => Ok(self
                .stack
                .pop()
                .filter(|low| low.is_wide())
                .unwrap_or(Type::Top)),
            value => Ok(value),
        }
    }

    /// The stack position of the `count` slots that lie below the top `above` slots. It is an error
    /// if they start in the middle of a long or a double, or hold an unusable value.
    pub(super) fn whole_values(&self, above: usize, count: usize) -> Checked<usize> {
        ensure!(
            above + count <= self.stack.len(),
            "the stack is too shallow"
        );
        let start = self.stack.len() - above - count;
        let slots = &self.stack[start..start + count];
        ensure!(
            slots.first() != Some(&Type::High),
            "a long or a double on the stack is split"
        );
        ensure!(
            !slots.contains(&Type::Top),
            "an unusable value on the stack is moved"
        );
        Ok(start)
    }

    pub(super) fn replace(&mut self, replacement: impl Fn(Type) -> Type) {
        self.locals
            .iter_mut()
            .chain(&mut self.stack)
            .for_each(|slot| *slot = replacement(*slot));
    }
}
