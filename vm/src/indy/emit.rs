//! Writes the methods of spun classes: straight code with short forward jumps, and Java's method-call conversions.

use jitfuzz_classfile::{
    Access, ClassFile, Code, ConstantPool, CpIndex, FieldType, Kind, Method, MethodDescriptor,
    Opcode, Primitive,
};

use super::{ENTRY, IndyError, OBJECT, STRING, Spun, require};

pub(super) const BUILDER: &str = "java/lang/StringBuilder";

/// Stack room beyond one call's arguments: a new object and its copy, and a wide value being converted.
const SCRATCH_SLOTS: u16 = 6;

/// A forward jump whose target is yet to be written.
#[must_use]
pub(super) struct Jump(usize);

pub(super) struct Emitter<'a> {
    pub(super) pool: &'a mut ConstantPool,
    bytes: Vec<u8>,
    /// The local and the kind of each parameter, without the receiver.
    params: Vec<(u16, Kind)>,
    /// The slots of the arguments of the largest call in the method.
    pub(super) call_slots: u16,
}

/// Adds the method that stands for the call site.
pub(super) fn entry(
    class: &mut ClassFile,
    descriptor: &MethodDescriptor,
    body: impl FnOnce(&mut Emitter<'_>) -> Spun,
) -> Spun {
    method(
        class,
        Access::PUBLIC | Access::STATIC,
        ENTRY,
        descriptor,
        body,
    )
}

/// Adds a method. Its body ends with the result on the stack.
pub(super) fn method(
    class: &mut ClassFile,
    access: Access,
    name: &str,
    descriptor: &MethodDescriptor,
    body: impl FnOnce(&mut Emitter<'_>) -> Spun,
) -> Spun {
    let mut max_locals = u16::from(!access.contains(Access::STATIC));
    let mut emitter = Emitter {
        pool: &mut class.pool,
        bytes: Vec::new(),
        params: Vec::new(),
        call_slots: 0,
    };
    for kind in descriptor.params.iter().map(FieldType::kind) {
        emitter.params.push((max_locals, kind));
        max_locals += kind.slots();
    }
    require(max_locals <= u8::MAX.into(), "too many parameters")?;
    body(&mut emitter)?;
    emitter.op(match descriptor.result.as_ref().map(FieldType::kind) {
        None => Opcode::Return,
        Some(Kind::Int) => Opcode::Ireturn,
        Some(Kind::Long) => Opcode::Lreturn,
        Some(Kind::Float) => Opcode::Freturn,
        Some(Kind::Double) => Opcode::Dreturn,
        Some(Kind::Ref) => Opcode::Areturn,
    });
    let Emitter {
        bytes, call_slots, ..
    } = emitter;
    if bytes.len().max(class.pool.entries().len()) > i16::MAX as usize {
        return Err(IndyError::Unsupported(
            "a call site with so many arguments".into(),
        ));
    }
    let code = Code::new(call_slots + SCRATCH_SLOTS, max_locals, bytes);
    class.methods.push(Method::new(
        access,
        name,
        descriptor.to_string(),
        Some(code),
    ));
    Ok(())
}

pub(super) fn object(class: &str) -> FieldType {
    FieldType::Object(class.into())
}

/// The class that boxes a primitive.
pub(super) fn wrapper(primitive: Primitive) -> &'static str {
    match primitive {
        Primitive::Boolean => "java/lang/Boolean",
        Primitive::Char => "java/lang/Character",
        Primitive::Float => "java/lang/Float",
        Primitive::Double => "java/lang/Double",
        Primitive::Byte => "java/lang/Byte",
        Primitive::Short => "java/lang/Short",
        Primitive::Int => "java/lang/Integer",
        Primitive::Long => "java/lang/Long",
    }
}

fn unwrapped(class: &FieldType) -> Option<Primitive> {
    Primitive::ALL
        .into_iter()
        .find(|&primitive| matches!(class, FieldType::Object(name) if name == wrapper(primitive)))
}

impl Emitter<'_> {
    pub(super) fn op(&mut self, opcode: Opcode) {
        self.bytes.push(opcode as u8);
    }

    pub(super) fn pooled(&mut self, opcode: Opcode, index: CpIndex) {
        self.op(opcode);
        self.bytes.extend(index.0.to_be_bytes());
    }

    pub(super) fn typed(&mut self, opcode: Opcode, class: &str) {
        let index = self.pool.add_class(class);
        self.pooled(opcode, index);
    }

    pub(super) fn field(&mut self, opcode: Opcode, class: &str, name: &str, holds: &FieldType) {
        let index = self.pool.add_field(class, name, &holds.to_string());
        self.pooled(opcode, index);
    }

    pub(super) fn call(&mut self, opcode: Opcode, class: &str, name: &str, descriptor: &str) {
        let index = self.pool.add_method(class, name, descriptor);
        self.pooled(opcode, index);
    }

    pub(super) fn call_interface(&mut self, method: CpIndex, slots_with_receiver: u8) {
        self.pooled(Opcode::Invokeinterface, method);
        self.bytes.extend([slots_with_receiver, 0]);
    }

    pub(super) fn int(&mut self, value: i32) {
        let index = self.pool.add_int(value);
        self.pooled(Opcode::LdcW, index);
    }

    pub(super) fn string(&mut self, units: &[u16]) {
        let index = self.pool.add_string_utf16(units);
        self.pooled(Opcode::LdcW, index);
    }

    pub(super) fn param(&mut self, position: usize) {
        let (local, kind) = self.params[position];
        self.op(match kind {
            Kind::Int => Opcode::Iload,
            Kind::Long => Opcode::Lload,
            Kind::Float => Opcode::Fload,
            Kind::Double => Opcode::Dload,
            Kind::Ref => Opcode::Aload,
        });
        self.bytes.push(local as u8);
    }

    pub(super) fn jump(&mut self, opcode: Opcode) -> Jump {
        self.bytes.extend([opcode as u8, 0, 0]);
        Jump(self.bytes.len() - 3)
    }

    pub(super) fn land(&mut self, Jump(from): Jump) {
        let offset = (self.bytes.len() - from) as u16;
        self.bytes[from + 1..from + 3].copy_from_slice(&offset.to_be_bytes());
    }

    /// Returns an `int` unless the branch is taken.
    pub(super) fn return_unless(&mut self, branch: Opcode, result: i32) {
        let taken = self.jump(branch);
        self.int(result);
        self.op(Opcode::Ireturn);
        self.land(taken);
    }

    pub(super) fn start_text(&mut self) {
        self.typed(Opcode::New, BUILDER);
        self.op(Opcode::Dup);
        self.call(Opcode::Invokespecial, BUILDER, "<init>", "()V");
    }

    /// Appends the value on the stack to the builder under it.
    pub(super) fn append(&mut self, value: &FieldType) {
        let taken = match value {
            FieldType::Primitive(Primitive::Byte | Primitive::Short) => {
                FieldType::Primitive(Primitive::Int)
            }
            FieldType::Primitive(_) => value.clone(),
            FieldType::Object(name) if name == STRING => value.clone(),
            _ => object(OBJECT),
        };
        self.call(
            Opcode::Invokevirtual,
            BUILDER,
            "append",
            &format!("({taken})L{BUILDER};"),
        );
    }

    pub(super) fn append_text(&mut self, units: &[u16]) {
        if !units.is_empty() {
            self.string(units);
            self.append(&object(STRING));
        }
    }

    pub(super) fn finish_text(&mut self) {
        self.call(
            Opcode::Invokevirtual,
            BUILDER,
            "toString",
            "()Ljava/lang/String;",
        );
    }

    /// Converts the value on the stack by a cast, boxing, unboxing and widening.
    pub(super) fn convert(&mut self, from: &FieldType, to: &FieldType) -> Spun {
        match (from, to) {
            _ if from == to => {}
            (&FieldType::Primitive(from), &FieldType::Primitive(to)) => self.widen(from, to)?,
            (&FieldType::Primitive(from), _) => {
                let boxed = unwrapped(to).unwrap_or(from);
                self.widen(from, boxed)?;
                let class = wrapper(boxed);
                self.call(
                    Opcode::Invokestatic,
                    class,
                    "valueOf",
                    &format!("({})L{class};", boxed.letter()),
                );
                self.convert(&object(class), to)?;
            }
            (_, &FieldType::Primitive(to)) => {
                let (class, unboxed) = match (unwrapped(from), to) {
                    (Some(own), _) => (wrapper(own), own),
                    (None, Primitive::Boolean | Primitive::Char) => (wrapper(to), to),
                    (None, _) => ("java/lang/Number", to),
                };
                self.convert(from, &object(class))?;
                self.call(
                    Opcode::Invokevirtual,
                    class,
                    &format!("{}Value", unboxed.name()),
                    &format!("(){}", unboxed.letter()),
                );
                self.widen(unboxed, to)?;
            }
            _ => {
                if let Some(name) = to.class_name()
                    && name != OBJECT
                {
                    self.typed(Opcode::Checkcast, &name);
                }
            }
        }
        Ok(())
    }

    fn widen(&mut self, from: Primitive, to: Primitive) -> Spun {
        use Primitive::*;
        match (from, to) {
            _ if from == to => {}
            (Byte, Short) | (Byte | Short | Char, Int) => {}
            (Byte | Short | Char | Int, Long) => self.op(Opcode::I2l),
            (Byte | Short | Char | Int, Float) => self.op(Opcode::I2f),
            (Byte | Short | Char | Int, Double) => self.op(Opcode::I2d),
            (Long, Float) => self.op(Opcode::L2f),
            (Long, Double) => self.op(Opcode::L2d),
            (Float, Double) => self.op(Opcode::F2d),
            _ => {
                return Err(IndyError::Invalid(format!(
                    "{} does not widen to {}",
                    from.name(),
                    to.name()
                )));
            }
        }
        Ok(())
    }
}
