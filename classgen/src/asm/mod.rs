//! The typed assembler. It tracks the types of the stack and the locals, and refuses code that a verifier would.
//!
//! A label's frame is fixed when the label is made: the locals assigned at that moment, and a given stack. Every jump
//! and fall-through must fit it. The first refusal is kept and ends the method, so calls chain with no `?` between them.
//! Subtypes are taken on trust.
//!
//! ```
//! use jitfuzz_classfile::{Access, Opcode::*};
//! use jitfuzz_classgen::{ClassVersion, asm::Assembler};
//!
//! let mut class = Assembler::new(ClassVersion::V52, "Abs", "java/lang/Object");
//! class.method(Access::STATIC, "abs", "(I)I", |code| {
//!     let (x, positive) = (code.parameter(0), code.label());
//!     code.load(x).jump(Ifge, positive).load(x).op(Ineg).store(x);
//!     code.bind(positive).load(x).op(Ireturn);
//! })?;
//! assert!(class.method(Access::STATIC, "wrong", "()I", |code| _ = code.long(1).op(Ireturn)).is_err());
//! assert_eq!(class.finish().methods.len(), 1);
//! # Ok::<(), jitfuzz_classgen::BuildError>(())
//! ```

mod code;
mod error;
mod flow;
mod locals;
mod objects;
mod stack;
mod types;

use jitfuzz_classfile::{Access, ClassFile, Field, Method};

pub use code::Code;
pub use error::{BuildError, Refusal};
pub use flow::{Handler, Label};
pub use locals::{Local, Scope};
pub use types::Type;

use crate::ClassVersion;
use types::Hierarchy;

/// One class being written. `'a` is the life of the class names and descriptors that its code mentions.
#[derive(Debug)]
pub struct Assembler<'a> {
    class: ClassFile,
    name: &'a str,
    hierarchy: Hierarchy<'a>,
}

impl<'a> Assembler<'a> {
    /// A public class with no members.
    pub fn new(version: ClassVersion, name: &'a str, super_name: &'a str) -> Self {
        let class = ClassFile::new(version.major(), name, super_name);
        Self {
            class,
            name,
            hierarchy: Hierarchy(vec![(name, super_name)]),
        }
    }

    /// Replaces the class's access flags.
    pub fn access(&mut self, access: Access) {
        self.class.access = access;
    }

    /// The class so far, for the parts that code does not depend on.
    pub(crate) fn class_file(&mut self) -> &mut ClassFile {
        &mut self.class
    }

    /// Adds a direct superinterface.
    pub fn implement(&mut self, interface: &'a str) {
        self.class.interfaces.push(interface.to_owned());
        self.assume_subtype(self.name, interface);
    }

    /// Lets code use a `subtype` where its direct `supertype` is expected. The assembler loads no class to find out.
    pub fn assume_subtype(&mut self, subtype: &'a str, supertype: &'a str) {
        self.hierarchy.0.push((subtype, supertype));
    }

    /// Adds a field.
    pub fn field(&mut self, access: Access, name: &str, descriptor: &str) {
        self.class.fields.push(Field::new(access, name, descriptor));
    }

    /// Adds a method with no code.
    pub fn abstract_method(&mut self, name: &str, descriptor: &str) {
        let access = Access::PUBLIC | Access::ABSTRACT;
        self.class
            .methods
            .push(Method::new(access, name, descriptor, None));
    }

    /// Adds the method that `body` writes, unless something in it is refused.
    pub fn method(
        &mut self,
        access: Access,
        name: &str,
        descriptor: &'a str,
        body: impl FnOnce(&mut Code<'_, 'a>),
    ) -> Result<(), BuildError> {
        let receiver = if name == "<init>" {
            Type::UninitializedThis
        } else {
            Type::Object(self.name)
        };
        let mut code = Code::new(
            self,
            (!access.contains(Access::STATIC)).then_some(receiver),
            descriptor,
        );
        body(&mut code);
        let code = code.finish().map_err(|(offset, refusal)| BuildError {
            method: format!("{}.{name}{descriptor}", self.name),
            offset,
            refusal,
        })?;
        self.class
            .methods
            .push(Method::new(access, name, descriptor, Some(code)));
        Ok(())
    }

    /// The finished class.
    pub fn finish(self) -> ClassFile {
        self.class
    }
}
