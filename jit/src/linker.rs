//! What the compilers ask the VM while they compile.
//!
//! The VM resolves eagerly and runs no Java code here. Where resolution fails, the answer is
//! `None`, and the compiled instruction asks the VM to throw the error
//! ([`Request::ThrowLinkageError`](crate::Request::ThrowLinkageError)).

use crate::abi::{ClassId, MethodId, Position, Selector, StaticSlot};
use crate::flow::Body;
use jitfuzz_classfile::{Kind, Primitive};
use std::sync::Arc;

/// The VM, as seen from a compiler. Each `Position` is an instruction of the kind that the question
/// is about.
pub trait Linker {
    /// The facts of a method. The VM analyzes its body once and keeps it.
    fn method(&mut self, method: MethodId) -> MethodInfo;
    /// The class, name and descriptor of a method, as `java/lang/Math.abs(I)I`. It identifies
    /// intrinsics and labels IR.
    fn method_name(&mut self, method: MethodId) -> String;
    /// The operand of an `ldc`, `ldc_w` or `ldc2_w`.
    fn constant(&mut self, at: Position) -> Option<Constant>;
    /// The field of a `getfield`, `putfield`, `getstatic` or `putstatic`.
    fn field(&mut self, at: Position) -> Option<Field>;
    /// The target of any invoke. An `invokedynamic` is a direct call of a static method with the
    /// site's descriptor.
    fn call(&mut self, at: Position) -> Option<Call>;
    /// The class of a `new`.
    fn instance(&mut self, at: Position) -> Option<Instance>;
    /// The class that a `checkcast` or `instanceof` tests, or the array class that an `anewarray`
    /// or `multianewarray` makes.
    fn class(&mut self, at: Position) -> Option<ClassId>;
    /// The class of arrays of a primitive type.
    fn primitive_array(&mut self, element: Primitive) -> ClassId;
    /// The class that row `handler` of the method's exception table catches. Not asked for a
    /// catch-all row. A class that does not resolve catches nothing.
    fn catch_type(&mut self, method: MethodId, handler: usize) -> Option<ClassId>;
    /// Whether an instance of `class` is assignable to `to`.
    fn is_subtype(&mut self, class: ClassId, to: ClassId) -> bool;
    /// Whether a class is an interface.
    fn is_interface(&mut self, class: ClassId) -> bool;
    /// The method that the virtual or interface call selects on an instance of exactly `receiver`,
    /// unless that throws.
    fn select(&mut self, at: Position, receiver: ClassId) -> Option<MethodId>;
    /// The one method that the virtual call selects on every class that has instances or is
    /// initialized so far. Code that relies on the answer lists it in
    /// [`CompiledCode::dependencies`](crate::CompiledCode::dependencies).
    fn unique_target(&mut self, at: Position) -> Option<MethodId>;
    /// How often the interpreter took and did not take a conditional branch. Both are zero without
    /// a profile.
    fn branch_profile(&mut self, at: Position) -> BranchProfile;
    /// The receiver class of a virtual or interface call, if the interpreter saw exactly one.
    fn receiver_profile(&mut self, at: Position) -> Option<ClassId>;
    /// Whether a speculation has failed at this position (a deoptimization's innermost one), so
    /// that none is made again.
    fn has_trapped(&mut self, at: Position) -> bool;
}

/// The facts of a method.
#[derive(Clone, Debug)]
pub struct MethodInfo {
    /// Its analyzed bytecode. `None` if it is native or abstract, if its class fails verification,
    /// or if the analysis declined it.
    pub body: Option<Arc<Body>>,
    /// What it locks while it runs.
    pub lock: Lock,
    /// Whether the optimizer may inline it.
    pub inlinable: bool,
    /// Whether the interpreter has run it often enough that what did not happen there is worth
    /// speculating on.
    pub profiled: bool,
    /// Its current [`MethodEntry::epoch`](crate::abi::MethodEntry::epoch).
    pub epoch: u32,
    /// Where its bytes start in [`Context::coverage`](crate::abi::Context::coverage).
    pub coverage_base: u32,
}

/// What a method locks. Its code, compiled or not, counts the monitor up on entry and down,
/// unchecked, on any exit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lock {
    /// It is not synchronized.
    None,
    /// Its receiver.
    Receiver,
    /// Its `Class` object, which is a [`Constant::Object`] in this slot.
    Class(StaticSlot),
}

/// A loadable constant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Constant {
    /// A number, by its bits.
    Number(Kind, u64),
    /// A string or a class. While the slot is null, code sends
    /// [`Request::MakeConstant`](crate::Request::MakeConstant).
    Object(StaticSlot),
}

/// How a field or an array element is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Storage {
    /// A byte that holds 0 or 1.
    Boolean,
    /// A signed byte.
    Byte,
    /// 16 unsigned bits.
    Char,
    /// 16 signed bits.
    Short,
    /// An `int`.
    Int,
    /// A `long`.
    Long,
    /// A `float`.
    Float,
    /// A `double`.
    Double,
    /// An address.
    Ref,
}

impl Storage {
    /// Its size in bytes.
    pub fn size(self) -> u8 {
        match self {
            Self::Boolean | Self::Byte => 1,
            Self::Char | Self::Short => 2,
            Self::Int | Self::Float => 4,
            Self::Long | Self::Double | Self::Ref => 8,
        }
    }

    /// What it is on the operand stack.
    pub fn kind(self) -> Kind {
        match self {
            Self::Boolean | Self::Byte | Self::Char | Self::Short | Self::Int => Kind::Int,
            Self::Long => Kind::Long,
            Self::Float => Kind::Float,
            Self::Double => Kind::Double,
            Self::Ref => Kind::Ref,
        }
    }
}

impl From<Primitive> for Storage {
    fn from(primitive: Primitive) -> Self {
        match primitive {
            Primitive::Boolean => Self::Boolean,
            Primitive::Byte => Self::Byte,
            Primitive::Char => Self::Char,
            Primitive::Short => Self::Short,
            Primitive::Int => Self::Int,
            Primitive::Long => Self::Long,
            Primitive::Float => Self::Float,
            Primitive::Double => Self::Double,
        }
    }
}

/// A resolved field. With one thread, `volatile` changes nothing.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    /// Where it is.
    pub place: Place,
    /// How it is stored.
    pub storage: Storage,
    /// The class to initialize first, for a static field whose class has not finished initializing.
    pub initialize: Option<ClassId>,
}

/// Where a field is.
#[derive(Clone, Copy, Debug)]
pub enum Place {
    /// At this offset from the start of the object.
    Instance(u32),
    /// In the context.
    Static(StaticSlot),
}

/// A resolved call.
#[derive(Clone, Copy, Debug)]
pub struct Call {
    /// How the target is found.
    pub dispatch: Dispatch,
    /// The class to initialize first, for a static method whose class has not finished
    /// initializing.
    pub initialize: Option<ClassId>,
}

/// How a call finds its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dispatch {
    /// It has one: a static, special, private or final method.
    Direct(MethodId),
    /// At this index of the receiver's virtual table.
    Virtual(u32),
    /// Under this key in the receiver's interface table.
    Interface(Selector),
}

/// A class that `new` can instantiate.
#[derive(Clone, Copy, Debug)]
pub struct Instance {
    /// The class.
    pub class: ClassId,
    /// The size of an instance in bytes, with its header, aligned.
    pub size: u32,
    /// Whether the class has finished initializing.
    pub initialized: bool,
}

/// The outcomes of a conditional branch.
#[derive(Clone, Copy, Debug, Default)]
pub struct BranchProfile {
    /// Jumps.
    pub taken: u32,
    /// Falls through.
    pub not_taken: u32,
}
