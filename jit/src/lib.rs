//! A single-pass and an optimizing compiler from Java bytecode to x86-64, and the [`Machine`] that
//! runs their code.
//!
//! A VM answers the compilers' questions as a [`Linker`], serves running code as a [`Host`], and
//! lays out its heap and tables as [`abi`] says. The bytecode must be verified: nothing here checks
//! it again.
//!
//! This crate is a private part of `jitfuzz-vm`. Only what that one exports again is stable.
//!
//! ```
//! use jitfuzz_classfile::{Access, ClassFile, Code, Method, Opcode};
//! use jitfuzz_jit::Body;
//!
//! let mut class = ClassFile::new(52, "Spin", "java/lang/Object");
//! let code = Code::new(0, 0, vec![Opcode::Goto as u8, 0, 0]);
//! class.methods.push(Method::new(Access::STATIC, "forever", "()V", Some(code)));
//! assert!(Body::analyze(class.into(), 0)?.has_loop());
//! # Ok::<(), jitfuzz_jit::Bailout>(())
//! ```

#![doc(hidden)]
// `dynasm!` converts every register number that it is given.
#![allow(clippy::useless_conversion)]

pub mod abi;
mod backend;
mod baseline;
mod bitset;
mod code;
mod compiler;
mod decision;
mod flow;
mod ir;
mod linker;
mod machine;
mod opt;
mod options;
mod pass_context;
mod plant;
#[cfg(test)]
mod tests;
mod translate;
mod x64;

pub use code::{CompiledCode, Tier};
pub use compiler::{Bailout, Compiler, Report, Task};
pub use decision::Decision;
pub use flow::{Body, OsrEntry, is_guarded};
pub use linker::{
    BranchProfile, Call, Constant, Dispatch, Field, Instance, Linker, Lock, MethodInfo, Place,
    Storage,
};
pub use machine::{
    Arguments, CodeId, Completion, Deoptimization, FailedCheck, FrameImage, Host, InstallError,
    Machine, ObjectImage, Reason, Request, SUPPORTED, Value, call,
};
pub use options::{
    Allocator, CompileOptions, CpuFeatures, ForcedExits, Lanes, Pass, PassCounts, PassSet,
};
pub use plant::Plant;
