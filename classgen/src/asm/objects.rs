//! Instructions that name a class or a member: allocation, casts, fields and calls.

use jitfuzz_classfile::Opcode::{self, *};
use jitfuzz_classfile::{BootstrapMethod, Constant, ConstantPool, Primitive};

use super::{Code, Refusal, Type};

impl<'a> Code<'_, 'a> {
    /// Pushes an instance on which a constructor must be called next.
    pub fn new_object(&mut self, class: &str) -> &mut Self {
        self.push(Type::Uninitialized(self.here()))
            .emit_class(New, class)
    }

    /// Pops a length and pushes an array with this descriptor.
    pub fn new_array(&mut self, descriptor: &'a str) -> &mut Self {
        self.pop(Type::Int);
        self.push(Type::Object(descriptor));
        let element = descriptor.strip_prefix('[').unwrap_or_default();
        match (
            Type::of(element),
            element.chars().next().and_then(Primitive::from_letter),
        ) {
            (Some(Type::Object(class)), _) => self.emit_class(Anewarray, class),
            (Some(_), Some(primitive)) => self.emit(Newarray, &[primitive.code()]),
            _ => self.refuse(Refusal::Descriptor(descriptor.to_owned())),
        }
    }

    /// Pops the lengths of the first `dimensions` and pushes an array with this descriptor.
    pub fn new_multi_array(&mut self, descriptor: &'a str, dimensions: u8) -> &mut Self {
        if !(1..=descriptor.bytes().take_while(|&byte| byte == b'[').count())
            .contains(&dimensions.into())
        {
            return self.refuse(Refusal::Descriptor(descriptor.to_owned()));
        }
        for _ in 0..dimensions {
            self.pop(Type::Int);
        }
        self.push(Type::Object(descriptor))
            .emit_class(Multianewarray, descriptor)
            .bytes
            .push(dimensions);
        self
    }

    /// Writes `checkcast`.
    pub fn check_cast(&mut self, class: &'a str) -> &mut Self {
        self.pop(Type::OBJECT);
        self.push(Type::Object(class)).emit_class(Checkcast, class)
    }

    /// Takes the reference on top for one of a supertype, on trust. It writes nothing.
    pub fn assume(&mut self, supertype: Type<'a>) -> &mut Self {
        self.pop(Type::OBJECT);
        self.push(supertype)
    }

    /// Writes `instanceof`.
    pub fn instance_of(&mut self, class: &str) -> &mut Self {
        self.pop(Type::OBJECT);
        self.push(Type::Int).emit_class(Instanceof, class)
    }

    /// Writes one of the four field instructions.
    pub fn field(
        &mut self,
        op: Opcode,
        class: &'a str,
        name: &str,
        descriptor: &'a str,
    ) -> &mut Self {
        let Some(ty) = Type::of(descriptor) else {
            return self.refuse(Refusal::Descriptor(descriptor.to_owned()));
        };
        match op {
            Putstatic | Putfield => _ = self.pop(ty),
            Getstatic | Getfield => {}
            _ => return self.refuse(Refusal::Misplaced(op)),
        }
        if op == Putfield
            && class == self.owner.name
            && self.stack.last() == Some(&Type::UninitializedThis)
        {
            // A constructor may set its own class's fields before it calls another.
            self.pop_any();
        } else if matches!(op, Getfield | Putfield) {
            self.pop(Type::Object(class));
        }
        if matches!(op, Getstatic | Getfield) {
            self.push(ty);
        }
        let index = self.owner.class.pool.add_field(class, name, descriptor);
        self.emit_pooled(op, index)
    }

    /// Writes a call. Only `invokeinterface` names an interface.
    pub fn invoke(
        &mut self,
        op: Opcode,
        class: &'a str,
        name: &str,
        descriptor: &'a str,
    ) -> &mut Self {
        let (slots, result) = self.pop_arguments(descriptor);
        match op {
            Invokestatic => {}
            Invokespecial if name == "<init>" => self.initialize(class),
            Invokespecial => _ = self.pop(Type::Object(self.owner.name)),
            Invokevirtual | Invokeinterface => _ = self.pop(Type::Object(class)),
            _ => return self.refuse(Refusal::Misplaced(op)),
        }
        if let Some(ty) = result {
            self.push(ty);
        }
        let pool = &mut self.owner.class.pool;
        if op == Invokeinterface {
            let [high, low] = pool
                .add_interface_method(class, name, descriptor)
                .0
                .to_be_bytes();
            self.emit(op, &[high, low, slots as u8 + 1, 0])
        } else {
            let index = pool.add_method(class, name, descriptor);
            self.emit_pooled(op, index)
        }
    }

    /// Writes a call of an interface's static method.
    pub fn invoke_interface_static(
        &mut self,
        interface: &str,
        name: &str,
        descriptor: &'a str,
    ) -> &mut Self {
        if !self.has_frames() {
            return self.refuse(Refusal::Misplaced(Invokestatic));
        }
        if let (_, Some(ty)) = self.pop_arguments(descriptor) {
            self.push(ty);
        }
        let index = self
            .owner
            .class
            .pool
            .add_interface_method(interface, name, descriptor);
        self.emit_pooled(Invokestatic, index)
    }

    /// Writes `invokedynamic`. `bootstrap` adds the bootstrap method's handle and arguments to the pool.
    pub fn invoke_dynamic(
        &mut self,
        name: &str,
        descriptor: &'a str,
        bootstrap: impl FnOnce(&mut ConstantPool) -> BootstrapMethod,
    ) -> &mut Self {
        if !self.has_frames() {
            return self.refuse(Refusal::Misplaced(Invokedynamic));
        }
        if let (_, Some(ty)) = self.pop_arguments(descriptor) {
            self.push(ty);
        }
        let class = &mut self.owner.class;
        let position = class.bootstrap_methods.len() as u16;
        class.bootstrap_methods.push(bootstrap(&mut class.pool));
        let name_and_type = class.pool.add_name_and_type(name, descriptor);
        let [high, low] = class
            .pool
            .add(Constant::InvokeDynamic(position, name_and_type))
            .0
            .to_be_bytes();
        self.emit(Invokedynamic, &[high, low, 0, 0])
    }

    fn emit_class(&mut self, op: Opcode, class: &str) -> &mut Self {
        let index = self.owner.class.pool.add_class(class);
        self.emit_pooled(op, index)
    }

    /// Gives the slots that they took, and the type of the result.
    fn pop_arguments(&mut self, descriptor: &'a str) -> (usize, Option<Type<'a>>) {
        let (parameters, result) = self.signature(descriptor);
        (
            parameters
                .into_iter()
                .rev()
                .map(|ty| self.pop(ty).slots())
                .sum(),
            result,
        )
    }

    /// Pops the receiver of a constructor of `class`, and marks every copy of it as initialized.
    fn initialize(&mut self, class: &'a str) {
        let receiver = self.pop_any();
        let owner = &mut *self.owner;
        let initialized = match receiver {
            Type::UninitializedThis
                if class == owner.name || Some(class) == owner.class.super_name.as_deref() =>
            {
                owner.name
            }
            Type::Uninitialized(new)
                if self.bytes[new.index() + 1..]
                    .starts_with(&owner.class.pool.add_class(class).0.to_be_bytes()) =>
            {
                class
            }
            _ => {
                self.refuse_type(format_args!("an uninitialized {class}"), receiver);
                return;
            }
        };
        for ty in self
            .stack
            .iter_mut()
            .chain(&mut self.locals)
            .filter(|ty| **ty == receiver)
        {
            *ty = Type::Object(initialized);
        }
    }
}
