//! A compiler with no VM around it.

use std::error::Error;
use std::fmt;

use jitfuzz_classfile::{ClassFile, Kind, Method};

/// Compiles static methods on numbers, and calls them. Our interpreter is its reference.
pub trait Compiler {
    /// A compiled method.
    type Code;

    /// An error declines the method. That is no bug, and the statistics count each reason.
    fn compile(&mut self, leaf: &Leaf<'_>) -> Result<Self::Code, Box<dyn Error>>;

    /// An error is the class of the exception that the call threw, such as `java.lang.ArithmeticException`.
    fn call(&mut self, code: &Self::Code, arguments: &[Value]) -> Result<Value, Box<dyn Error>>;
}

/// A static method that takes and gives numbers, and has no call, no handler and no object.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Leaf<'a> {
    /// The class file, for a compiler with a reader of its own.
    pub class_bytes: &'a [u8],
    /// The same, parsed.
    pub class: &'a ClassFile,
    /// The position of the method among those of its class.
    pub index: usize,
    /// The method, with its `name`, its `descriptor` and its `code`.
    pub method: &'a Method,
}

/// An argument or a result. A `boolean`, `byte`, `char` or `short` is an int. It displays alike for every NaN.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    /// `int`
    Int(i32),
    /// `long`
    Long(i64),
    /// `float`
    Float(f32),
    /// `double`
    Double(f64),
}

impl Value {
    pub(crate) fn from_bits(kind: Kind, bits: i64) -> Self {
        match kind {
            Kind::Long => Self::Long(bits),
            Kind::Float => Self::Float(f32::from_bits(bits as u32)),
            Kind::Double => Self::Double(f64::from_bits(bits as u64)),
            _ => Self::Int(bits as i32),
        }
    }

    pub(crate) fn bits(self) -> i64 {
        match self {
            Self::Int(it) => it.into(),
            Self::Long(it) => it,
            Self::Float(it) => it.to_bits().into(),
            Self::Double(it) => it.to_bits() as i64,
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(it) => write!(out, "{it}"),
            Self::Long(it) => write!(out, "{it}L"),
            Self::Float(it) if it.is_finite() => write!(out, "{it:?}f"),
            Self::Float(it) => write!(out, "(float) {it:?}"),
            Self::Double(it) => write!(out, "{it:?}"),
        }
    }
}
