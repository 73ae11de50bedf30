//! Constants, and the instructions that have no operand bytes.

use jitfuzz_classfile::Opcode::{self, *};
use jitfuzz_classfile::{CpIndex, Format};

use super::{Code, Refusal, Type};

impl<'a> Code<'_, 'a> {
    /// Writes an instruction that is nothing but its opcode.
    pub fn op(&mut self, op: Opcode) -> &mut Self {
        if op.format() != Format::None {
            return self.refuse(Refusal::Misplaced(op));
        }
        match op {
            AconstNull => _ = self.push(Type::Null),
            Pop | Pop2 | Dup | DupX1 | DupX2 | Dup2 | Dup2X1 | Dup2X2 | Swap => self.shuffle(op),
            Iaload | Laload | Faload | Daload | Aaload | Baload | Caload | Saload => {
                self.pop(Type::Int);
                let element = self.pop_array(op as u8 - Iaload as u8);
                self.push(element);
            }
            Iastore | Lastore | Fastore | Dastore | Aastore | Bastore | Castore | Sastore => {
                self.pop(
                    op.effect()
                        .map_or(Type::Top, |(popped, _)| popped[2].into()),
                );
                self.pop(Type::Int);
                self.pop_array(op as u8 - Iastore as u8);
            }
            Arraylength => {
                let array = self.pop_any();
                if array != Type::Null && array.element().is_none() {
                    self.refuse_type(format_args!("an array"), array);
                }
                self.push(Type::Int);
            }
            Athrow => _ = self.pop(Type::THROWABLE),
            _ if op.is_return() => self.pop_result(op),
            _ => self.apply_effect(op),
        }
        self.emit(op, &[])
    }

    /// Drops the top value, whatever its size.
    pub fn discard(&mut self) -> &mut Self {
        self.op(if self.top_slots() == 2 { Pop2 } else { Pop })
    }

    /// Copies the top value, whatever its size, to below the `under` slots beneath it.
    ///
    /// # Panics
    /// If `under` is over 2.
    pub fn duplicate(&mut self, under: usize) -> &mut Self {
        self.op([[Dup, DupX1, DupX2], [Dup2, Dup2X1, Dup2X2]][self.top_slots() - 1][under])
    }

    /// Returns from the method with the instruction that its descriptor calls for.
    pub fn leave(&mut self) -> &mut Self {
        self.op(self.return_op())
    }

    /// Pushes an int with the shortest instruction.
    pub fn int(&mut self, value: i32) -> &mut Self {
        if let -1..=5 = value {
            self.op([
                IconstM1, Iconst0, Iconst1, Iconst2, Iconst3, Iconst4, Iconst5,
            ][(value + 1) as usize])
        } else if let Ok(byte) = i8::try_from(value) {
            self.push(Type::Int).emit(Bipush, &byte.to_be_bytes())
        } else if let Ok(short) = i16::try_from(value) {
            self.push(Type::Int).emit(Sipush, &short.to_be_bytes())
        } else {
            let index = self.owner.class.pool.add_int(value);
            self.load_constant(index, Type::Int)
        }
    }

    /// Pushes an int with `ldc_w`, which javac writes only in a class of over 255 constants.
    pub fn int_wide(&mut self, value: i32) -> &mut Self {
        let index = self.owner.class.pool.add_int(value);
        self.push(Type::Int).emit_pooled(LdcW, index)
    }

    /// Pushes a long.
    pub fn long(&mut self, value: i64) -> &mut Self {
        if let 0..=1 = value {
            return self.op([Lconst0, Lconst1][value as usize]);
        }
        let index = self.owner.class.pool.add_long(value);
        self.load_constant(index, Type::Long)
    }

    /// Pushes a float, bit for bit.
    pub fn float(&mut self, value: f32) -> &mut Self {
        if let Some(small) = [0f32, 1.0, 2.0]
            .iter()
            .position(|small| small.to_bits() == value.to_bits())
        {
            return self.op([Fconst0, Fconst1, Fconst2][small]);
        }
        let index = self.owner.class.pool.add_float(value);
        self.load_constant(index, Type::Float)
    }

    /// Pushes a double, bit for bit.
    pub fn double(&mut self, value: f64) -> &mut Self {
        if let Some(small) = [0f64, 1.0]
            .iter()
            .position(|small| small.to_bits() == value.to_bits())
        {
            return self.op([Dconst0, Dconst1][small]);
        }
        let index = self.owner.class.pool.add_double(value);
        self.load_constant(index, Type::Double)
    }

    /// Pushes a string.
    pub fn string(&mut self, text: &str) -> &mut Self {
        let index = self.owner.class.pool.add_string(text);
        self.load_constant(index, Type::Object("java/lang/String"))
    }

    /// Pushes the `Class` of this internal name, or of this array's descriptor.
    pub fn class_constant(&mut self, class: &str) -> &mut Self {
        let index = self.owner.class.pool.add_class(class);
        self.load_constant(index, Type::Object("java/lang/Class"))
    }

    fn load_constant(&mut self, index: CpIndex, ty: Type<'a>) -> &mut Self {
        self.push(ty);
        match u8::try_from(index.0) {
            _ if ty.slots() == 2 => self.emit_pooled(Ldc2W, index),
            Ok(byte) => self.emit(Ldc, &[byte]),
            Err(_) => self.emit_pooled(LdcW, index),
        }
    }

    /// Pops and pushes what the opcode table lists.
    pub(super) fn apply_effect(&mut self, op: Opcode) {
        let Some((popped, pushed)) = op.effect() else {
            self.refuse(Refusal::Misplaced(op));
            return;
        };
        for &kind in popped.iter().rev() {
            self.pop(kind.into());
        }
        if let Some(kind) = pushed {
            self.push(kind.into());
        }
    }

    fn top_slots(&self) -> usize {
        self.stack.last().map_or(1, |ty| ty.slots())
    }

    fn return_op(&self) -> Opcode {
        self.result.map_or(Return, |ty| {
            [Ireturn, Lreturn, Freturn, Dreturn, Areturn][usize::from(ty.family_index())]
        })
    }

    fn pop_result(&mut self, op: Opcode) {
        if op != self.return_op() || self.locals.first() == Some(&Type::UninitializedThis) {
            self.refuse(Refusal::Misplaced(op));
        } else if let Some(ty) = self.result {
            self.pop(ty);
        }
    }

    /// Pops the array of the `index`-th array load or store, and gives the type of its elements.
    fn pop_array(&mut self, index: u8) -> Type<'a> {
        let letters = ["I", "J", "F", "D", "L[", "BZ", "C", "S"][usize::from(index)];
        let array = self.pop_any();
        match array.element() {
            Some(element) if element.starts_with(|first| letters.contains(first)) => {
                Type::of(element)
            }
            None if array == Type::Null => Some(Type::of(&letters[..1]).unwrap_or(Type::Null)),
            _ => None,
        }
        .unwrap_or_else(|| {
            self.refuse_type(format_args!("an array of {letters}"), array);
            Type::Top
        })
    }

    /// Every shuffle moves whole slots, so each is a count of slots on top and a count of slots under those.
    fn shuffle(&mut self, op: Opcode) {
        let (top, under) = match op {
            Pop | Dup => (1, 0),
            DupX1 | Swap => (1, 1),
            DupX2 => (1, 2),
            Pop2 | Dup2 => (2, 0),
            Dup2X1 => (2, 1),
            _ => (2, 2),
        };
        let top = self.pop_slots(op, top);
        let under = self.pop_slots(op, under);
        let pushed: &[_] = match op {
            Pop | Pop2 => &[],
            Swap => &[top, under],
            _ => &[top, under, top],
        };
        for &ty in pushed.iter().flatten().flatten() {
            self.push(ty);
        }
    }

    /// Pops the values that fill up to two slots. The deeper one comes first.
    fn pop_slots(&mut self, op: Opcode, slots: usize) -> [Option<Type<'a>>; 2] {
        let upper = (slots > 0).then(|| self.pop_any());
        let lower = (upper.map_or(0, Type::slots) < slots).then(|| self.pop_any());
        if lower.map_or(0, Type::slots) + upper.map_or(0, Type::slots) != slots {
            self.refuse(Refusal::SplitsValue(op));
        }
        [lower, upper]
    }
}
