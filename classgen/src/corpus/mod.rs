//! The opcode corpus: one small program for each of the 202 opcodes, the same every time.
//!
//! In each, the opcode sits in a loop inside a `try`, with a trip count derived from `args.length`, so that it can be
//! seen running in every tier, after OSR, after deoptimization and under a handler. Where the opcode can throw, the
//! loop's last trip makes it. Each prints `##DIFFTEST-CHECKSUM## op<nnn>-<mnemonic> <hex>`, an FNV-1a 64 of its values.
//!
//! ```
//! use jitfuzz_classgen::corpus::{Body, recipes};
//!
//! let iadd = &recipes()[96];
//! assert_eq!((iadd.class_name(), iadd.checksum_name()), ("Op096_iadd".into(), "op096-iadd".into()));
//! assert!(matches!(iadd.program()?, Body::Java(source) if source.contains("x + y")));
//! # Ok::<(), jitfuzz_classgen::BuildError>(())
//! ```

mod assembled;
mod bodies;
mod source;

use jitfuzz_classfile::{ClassFile, Format, Opcode, Primitive};

use crate::BuildError;

/// Calls of the method that holds the loop: enough for low thresholds to compile it and then enter it compiled.
const CALLS: i32 = 6;
/// Trips of the loop when there are no arguments. With [`CALLS`], each pair of eight edge values is met.
const TRIPS: i32 = 20;

/// How to make the program of one opcode.
#[derive(Clone, Debug)]
pub struct Recipe {
    opcode: Opcode,
    encoding: Vec<u8>,
}

/// A recipe's program.
#[derive(Clone, Debug)]
pub enum Body {
    /// The source of `<class name>.java`. All of them compile in one run of javac.
    Java(String),
    /// An assembled class, for an opcode that javac never writes.
    Class(Box<ClassFile>),
}

/// Every recipe, at the index of its opcode.
pub fn recipes() -> Vec<Recipe> {
    Opcode::ALL
        .map(|opcode| Recipe {
            opcode,
            encoding: encoding(opcode),
        })
        .into()
}

impl Recipe {
    /// The opcode that its program runs.
    pub fn opcode(&self) -> Opcode {
        self.opcode
    }

    /// The name of its program's main class, such as `Op096_iadd`.
    pub fn class_name(&self) -> String {
        format!("Op{:03}_{}", self.opcode as u8, self.opcode)
    }

    /// The name under which its program declares its checksum, such as `op096-iadd`.
    pub fn checksum_name(&self) -> String {
        format!("op{:03}-{}", self.opcode as u8, self.opcode)
    }

    /// One whole instruction with this opcode, as at the start of a method. Its jumps lead to itself.
    pub fn encoding(&self) -> &[u8] {
        &self.encoding
    }

    /// Whether javac writes the opcode only for a very large method.
    pub fn is_large(&self) -> bool {
        matches!(self.opcode, Opcode::Wide | Opcode::GotoW)
    }

    /// Why no Java source yields the opcode, if none does. Its program is then an assembled class.
    pub fn unreachable_reason(&self) -> Option<&'static str> {
        match self.opcode {
            Opcode::Nop => Some("javac has no use for an instruction that does nothing"),
            Opcode::Swap => Some("javac pushes operands in the order in which they are used"),
            Opcode::Jsr | Opcode::Ret | Opcode::JsrW => Some(
                "javac copies finally blocks, and class files from version 51 on may hold no subroutine",
            ),
            _ => None,
        }
    }

    /// Its program.
    ///
    /// Those of `newarray`, `multianewarray` and `wide` hold every operand form that javac writes. The program of
    /// `ret` adds `wide ret`. That of `nop` adds a `multianewarray` of one dimension, and the six returns inside a
    /// `try` range, where javac never leaves one.
    pub fn program(&self) -> Result<Body, BuildError> {
        Ok(match bodies::of(self.opcode) {
            Some(parts) => Body::Java(parts.source(self)),
            None => Body::Class(Box::new(assembled::class(self)?)),
        })
    }
}

fn encoding(opcode: Opcode) -> Vec<u8> {
    let operands: &[u8] = match opcode.format() {
        Format::None | Format::ImplicitLocal(_) => &[],
        Format::Byte | Format::Local | Format::PoolByte => &[7],
        Format::Short | Format::Iinc | Format::Pool => &[1, 7],
        Format::InvokeInterface => &[1, 7, 1, 0],
        Format::InvokeDynamic => &[1, 7, 0, 0],
        Format::MultiArray => &[1, 7, 2],
        Format::NewArray => &[Primitive::Int.code()],
        Format::Branch => &[0; 2],
        Format::WideBranch => &[0; 4],
        // Padding and the default; then the range from 7 to 7 or one pair with the key 7; then that key's offset.
        Format::TableSwitch => &[0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 7, 0, 0, 0, 7, 0, 0, 0, 0],
        Format::LookupSwitch => &[0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 7, 0, 0, 0, 0],
        Format::Wide => &[Opcode::Iload as u8, 1, 7],
    };
    [&[opcode as u8], operands].concat()
}
