//! The Java class file format: reader, writer, decoder, verifier and disassembler.
//!
//! ```
//! use jitfuzz_classfile::{Access, ClassFile, Code, Method, Opcode, instructions};
//!
//! let mut class = ClassFile::new(52, "Answer", "java/lang/Object");
//! let bytes = vec![Opcode::Bipush as u8, 42, Opcode::Ireturn as u8];
//! class.methods.push(Method::new(Access::PUBLIC | Access::STATIC, "get", "()I", Some(Code::new(1, 0, bytes))));
//!
//! let read = ClassFile::parse(&class.to_bytes()?)?;
//! let code = read.method("get", "()I").and_then(|method| method.code.as_ref()).unwrap();
//! assert_eq!(instructions(&code.bytes).count(), 2);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![forbid(unsafe_code)]

mod class;
// It is public only for the other crates of jitfuzz, and any release may change it.
#[cfg(feature = "class-path")]
#[doc(hidden)]
pub mod class_path;
mod decode;
mod descriptor;
mod disassemble;
mod edit;
mod main_method;
mod opcode;
mod pool;
mod read;
mod verify;
mod write;

pub use class::{
    Access, Attribute, BootstrapMethod, ClassFile, Code, Field, FrameLocals, Handler, InnerClass,
    LineNumber, Method, RecordComponent, StackMapFrame, VerificationType, Version,
};
pub use decode::{
    Bci, DecodeError, Instruction, Instructions, Operand, Switch, decode, instructions,
};
pub use descriptor::{DescriptorError, FieldType, Kind, MethodDescriptor, Primitive};
// It is public only for the other crates of jitfuzz, and any release may change it.
#[doc(hidden)]
pub use edit::steps;
pub use edit::{Draft, Step};
pub use opcode::{Format, Opcode};
pub use pool::{
    Constant, ConstantPool, CpIndex, DynamicRef, HandleKind, MemberKind, MemberRef, PoolError,
};
pub use read::{MAX_CLASS_BYTES, ParseError};
pub use verify::{Hierarchy, Stacks, VerifyError, verify};
pub use write::WriteError;
