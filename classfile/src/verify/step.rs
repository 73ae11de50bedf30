//! What one instruction needs of a frame and does to it (JVMS 4.10.1.9). Control flow is left to the two verifiers.

use super::frame::TypeFrame;
use super::operands::Listing;
use super::types::{Element, Type};
use super::{Checked, Dialect, Verifier, ensure};
use crate::{Instruction, Kind, Opcode, Operand, Primitive};

impl Verifier<'_, '_> {
    /// Applies an instruction whose operand has been checked.
    pub(super) fn step(
        &mut self,
        frame: &mut TypeFrame,
        instruction: &Instruction,
        listing: &Listing,
    ) -> Checked {
        use Opcode::*;
        self.at = instruction.bci;
        let opcode = instruction.opcode;
        match (opcode, &instruction.operand) {
            (Ret, _) => {}
            (_, &Operand::Local(local)) => self.move_local(frame, opcode, local)?,
            (_, &Operand::Iinc { local, .. }) => {
                self.classes.expect(frame.load(local), Type::Int)?
            }
            (AconstNull, _) => frame.push(Type::Null),
            (Ldc | LdcW | Ldc2W, &Operand::Pool(index)) => frame.push(self.constant_type(index)?),
            (Jsr | JsrW, &Operand::Target(entry)) => frame.push(Type::ReturnAddress(entry)),

            (Iaload | Iastore, _) => self.access_array(frame, opcode, &[Primitive::Int])?,
            (Laload | Lastore, _) => self.access_array(frame, opcode, &[Primitive::Long])?,
            (Faload | Fastore, _) => self.access_array(frame, opcode, &[Primitive::Float])?,
            (Daload | Dastore, _) => self.access_array(frame, opcode, &[Primitive::Double])?,
            (Baload | Bastore, _) => {
                self.access_array(frame, opcode, &[Primitive::Byte, Primitive::Boolean])?
            }
            (Caload | Castore, _) => self.access_array(frame, opcode, &[Primitive::Char])?,
            (Saload | Sastore, _) => self.access_array(frame, opcode, &[Primitive::Short])?,
            (Aaload, _) => {
                let component = self.pop_cell(frame)?;
                frame.push(component);
            }
            (Aastore, _) => {
                self.pop(frame, Type::OBJECT)?;
                self.pop_cell(frame)?;
            }
            (Arraylength, _) => {
                let array = frame.pop()?;
                ensure!(
                    array == Type::Null || array.dimensions() > 0,
                    "{} is no array",
                    self.classes.show(array)
                );
                frame.push(Type::Int);
            }

            (Pop, _) => frame.stack.truncate(frame.whole_values(0, 1)?),
            (Pop2, _) => frame.stack.truncate(frame.whole_values(0, 2)?),
            (Dup, _) => duplicate(frame, 1, 0)?,
            (DupX1, _) => duplicate(frame, 1, 1)?,
            (DupX2, _) => duplicate(frame, 1, 2)?,
            (Dup2, _) => duplicate(frame, 2, 0)?,
            (Dup2X1, _) => duplicate(frame, 2, 1)?,
            (Dup2X2, _) => duplicate(frame, 2, 2)?,
            (Swap, _) => {
                let top = frame.whole_values(0, 1)?;
                let under = frame.whole_values(1, 1)?;
                frame.stack.swap(top, under);
            }

            (Ifnull | Ifnonnull, _) => self.pop_reference(frame)?,
            (Monitorenter | Monitorexit, _) if self.classes.dialect == Dialect::Checking => {
                self.pop_reference(frame)?
            }
            (IfAcmpeq | IfAcmpne, _) if self.classes.dialect == Dialect::Checking => {
                self.pop_reference(frame)?;
                self.pop_reference(frame)?;
            }
            (Athrow, _) => {
                let throwable = self.classes.named("java/lang/Throwable")?;
                self.pop(frame, throwable)?;
            }
            _ if opcode.is_return() => self.leave(frame, opcode)?,

            (Getstatic | Putstatic | Getfield | Putfield, &Operand::Pool(index)) => {
                self.access_field(frame, opcode, index)?
            }
            (
                Invokevirtual | Invokespecial | Invokestatic | Invokeinterface | Invokedynamic,
                &Operand::Pool(index),
            ) => {
                self.call(frame, opcode, index, listing)?;
            }
            (New, _) => frame.push(Type::Uninitialized(instruction.bci)),
            (_, &Operand::NewArray(element)) => {
                self.pop(frame, Type::Int)?;
                frame.push(Type::Ref(Element::Primitive(element), 1));
            }
            (Anewarray, &Operand::Pool(class)) => {
                self.pop(frame, Type::Int)?;
                if let Type::Ref(element, dimensions) = self.classes.constant(class)? {
                    frame.push(Type::Ref(element, dimensions + 1));
                }
            }
            (_, &Operand::MultiArray { class, dimensions }) => {
                for _ in 0..dimensions {
                    self.pop(frame, Type::Int)?;
                }
                frame.push(self.classes.constant(class)?);
            }
            (Checkcast, &Operand::Pool(class)) => {
                self.pop(frame, Type::OBJECT)?;
                frame.push(self.classes.constant(class)?);
            }
            _ => {
                let (popped, pushed) = effect(opcode);
                for &kind in popped.iter().rev() {
                    self.pop(frame, Type::of_kind(kind))?;
                }
                if let Some(kind) = pushed {
                    frame.push(Type::of_kind(kind));
                }
            }
        }
        ensure!(
            frame.stack.len() <= self.code.max_stack.into(),
            "the stack grows past max_stack"
        );
        Ok(())
    }

    /// Pops a value that may be used as `needed`, and gives its own type.
    #[inline]
    pub(super) fn pop(&mut self, frame: &mut TypeFrame, needed: Type) -> Checked<Type> {
        let found = frame.pop()?;
        self.classes.expect(found, needed)?;
        Ok(found)
    }

    fn pop_reference(&mut self, frame: &mut TypeFrame) -> Checked {
        self.expect_kind(frame.pop()?, Kind::Ref)
    }

    /// Unlike assignment to `Object`, this lets an unconstructed object pass for a reference.
    fn expect_kind(&mut self, found: Type, kind: Kind) -> Checked {
        if kind == Kind::Ref && found.is_reference() {
            Ok(())
        } else {
            self.classes.expect(found, Type::of_kind(kind))
        }
    }

    fn move_local(&mut self, frame: &mut TypeFrame, opcode: Opcode, local: u16) -> Checked {
        let (popped, pushed) = effect(opcode);
        if let Some(kind) = pushed {
            let value = frame.load(local);
            self.expect_kind(value, kind)?;
            frame.push(value);
        }
        if let &[kind] = popped {
            let value = frame.pop()?;
            if !matches!((value, kind), (Type::ReturnAddress(_), Kind::Ref)) {
                self.expect_kind(value, kind)?;
            }
            let before = frame.locals.len();
            frame.store(local, value);
            self.charge(frame.locals.len() - before)?;
        }
        Ok(())
    }

    fn access_array(
        &mut self,
        frame: &mut TypeFrame,
        opcode: Opcode,
        elements: &[Primitive],
    ) -> Checked {
        let value = Type::of_kind(elements[0].kind());
        let is_load = effect(opcode).1.is_some();
        if !is_load {
            self.pop(frame, value)?;
        }
        self.pop(frame, Type::Int)?;
        let array = frame.pop()?;
        let fits = array == Type::Null
            || matches!(array, Type::Ref(Element::Primitive(p), 1) if elements.contains(&p));
        ensure!(
            fits,
            "{opcode} cannot be used on {}",
            self.classes.show(array)
        );
        if is_load {
            frame.push(value);
        }
        Ok(())
    }

    /// Pops an index and an array of references, and gives the type of its components.
    fn pop_cell(&mut self, frame: &mut TypeFrame) -> Checked<Type> {
        self.pop(frame, Type::Int)?;
        Ok(match self.pop(frame, Type::Ref(Element::Object, 1))? {
            Type::Ref(element, dimensions) => Type::Ref(element, dimensions - 1),
            null => null,
        })
    }

    fn leave(&mut self, frame: &mut TypeFrame, opcode: Opcode) -> Checked {
        let fits = match (effect(opcode).0, self.result) {
            ([], None) => true,
            (&[kind], Some(result)) => {
                self.pop(frame, result)?;
                result == Type::of_kind(kind) || (kind == Kind::Ref && result.is_reference())
            }
            _ => false,
        };
        ensure!(fits, "{opcode} does not fit the method's result");
        ensure!(
            self.method.name != "<init>" || !frame.unconstructed,
            "the constructor returns before it calls another"
        );
        Ok(())
    }
}

fn effect(opcode: Opcode) -> (&'static [Kind], Option<Kind>) {
    opcode
        .effect()
        .expect("every opcode without a fixed effect has a rule of its own")
}

/// Copies the top `count` slots to below the `under` slots beneath them.
fn duplicate(frame: &mut TypeFrame, count: usize, under: usize) -> Checked {
    let copied = frame.whole_values(0, count)?;
    let place = frame.whole_values(count, under)?;
    frame.stack.extend_from_within(copied..);
    frame.stack[place..].rotate_right(count);
    Ok(())
}
