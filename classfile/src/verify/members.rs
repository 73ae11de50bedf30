//! The rules for field accesses, calls and constructors, with the check of protected access (JVMS 4.10.1.8).

use super::frame::TypeFrame;
use super::operands::Listing;
use super::types::Type;
use super::{Checked, UnplacedError, Verifier, ensure};
use crate::{Access, CpIndex, Instruction, MemberRef, Opcode, Operand};

impl<'a> Verifier<'a, '_> {
    pub(super) fn access_field(
        &mut self,
        frame: &mut TypeFrame,
        opcode: Opcode,
        index: CpIndex,
    ) -> Checked {
        let field = self.class.pool.member(index)?;
        let value = self.classes.described(field.descriptor)?;
        let is_write = matches!(opcode, Opcode::Putstatic | Opcode::Putfield);
        if is_write {
            self.pop(frame, value)?;
        }
        if matches!(opcode, Opcode::Getfield | Opcode::Putfield) {
            let class = self.classes.named(field.class)?;
            let receiver = frame.pop()?;
            // A constructor may set its own class's fields before it calls another.
            let is_early_write = is_write
                && (receiver, class) == (Type::UninitializedThis, Type::THIS)
                && self.class.field(field.name, field.descriptor).is_some();
            let strict = self.strict_field(field.name, field.descriptor);
            if is_early_write {
                frame.unset.retain(|&it| Some(it) != strict);
            } else {
                let declared = self.class.field(field.name, field.descriptor);
                let is_frozen = strict.is_some()
                    && class == Type::THIS
                    && declared.is_some_and(|it| it.access.contains(Access::FINAL));
                ensure!(
                    !(is_write && is_frozen),
                    "the strict final field {} is set in a constructed object",
                    field.name
                );
                self.classes.expect(receiver, class)?;
                self.check_protected(receiver, class, field)?;
            }
        }
        if !is_write {
            frame.push(value);
        }
        Ok(())
    }

    pub(super) fn call(
        &mut self,
        frame: &mut TypeFrame,
        opcode: Opcode,
        index: CpIndex,
        listing: &Listing,
    ) -> Checked {
        let pool = &self.class.pool;
        let method = (opcode != Opcode::Invokedynamic)
            .then(|| pool.member(index))
            .transpose()?;
        let descriptor = match method {
            Some(method) => method.descriptor,
            None => pool.dynamic(index)?.descriptor,
        };
        let mut params = Vec::new();
        let result = self
            .classes
            .method_types(descriptor, |param| params.push(param))?;
        self.charge(descriptor.len())?;
        for param in params.into_iter().rev() {
            self.pop(frame, param)?;
        }
        match (opcode, method) {
            (Opcode::Invokespecial, Some(method)) if method.name == "<init>" => {
                self.construct(frame, method, listing)?
            }
            (Opcode::Invokespecial, _) => _ = self.pop(frame, Type::THIS)?,
            (Opcode::Invokevirtual | Opcode::Invokeinterface, Some(method)) => {
                let class = self.classes.named(method.class)?;
                let receiver = self.pop(frame, class)?;
                let clones_array =
                    class == Type::OBJECT && receiver.dimensions() > 0 && method.name == "clone";
                if opcode == Opcode::Invokevirtual && !clones_array {
                    self.check_protected(receiver, class, method)?;
                }
            }
            _ => {}
        }
        if let Some(result) = result {
            frame.push(result);
        }
        Ok(())
    }

    /// Whether the instruction calls a constructor, and so changes the type of an object wherever it is held.
    pub(super) fn is_construction(&self, instruction: &Instruction) -> bool {
        matches!((instruction.opcode, &instruction.operand), (Opcode::Invokespecial, &Operand::Pool(index))
            if self.class.pool.member(index).is_ok_and(|method| method.name == "<init>"))
    }

    fn construct(
        &mut self,
        frame: &mut TypeFrame,
        constructor: MemberRef<'a>,
        listing: &Listing,
    ) -> Checked {
        let class = self.classes.named(constructor.class)?;
        let receiver = frame.pop()?;
        let constructed = match receiver {
            Type::UninitializedThis => {
                let legal = class == Type::THIS
                    || self.class.super_name.as_deref() == Some(constructor.class);
                ensure!(
                    legal,
                    "{} is neither this class nor its superclass",
                    constructor.class
                );
                ensure!(
                    class == Type::THIS || frame.unset.is_empty(),
                    "a strict field is unset when the superclass's constructor is called"
                );
                frame.unset.clear();
                frame.unconstructed = false;
                Type::THIS
            }
            Type::Uninitialized(bci) => {
                let Some(&Operand::Pool(made)) = listing.at(bci).map(|new| &new.operand) else {
                    return Err(UnplacedError::rejected(format_args!(
                        "there is no new at {bci}"
                    )));
                };
                ensure!(
                    self.classes.constant(made)? == class,
                    "the object from {bci} is no {}",
                    constructor.class
                );
                self.check_protected(class, class, constructor)?;
                class
            }
            other => {
                return Err(UnplacedError::rejected(format_args!(
                    "a constructor is called on {}",
                    self.classes.show(other)
                )));
            }
        };
        frame.replace(|slot| if slot == receiver { constructed } else { slot });
        self.charge(frame.slots())
    }

    fn check_protected(&mut self, receiver: Type, class: Type, member: MemberRef<'_>) -> Checked {
        if receiver != Type::THIS && self.classes.is_protected(class, member)? {
            // Any object is assignable to an interface. If the current class is one, that must not
            // give it access to the protected methods of a plain `Object`.
            let legal =
                receiver != Type::OBJECT && self.classes.is_assignable(receiver, Type::THIS)?;
            ensure!(
                legal,
                "the protected member {} is used on {}",
                member.name,
                self.classes.show(receiver)
            );
        }
        Ok(())
    }
}
