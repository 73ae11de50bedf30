//! What a compilation produces: machine code, and what the runtime must know at each of its calls.

use crate::abi::{ClassId, MethodId, Position, StaticSlot};
use crate::flow::OsrEntry;
use crate::linker::Storage;
use crate::machine::Reason;
use jitfuzz_classfile::Kind;
use smallvec::SmallVec;
use std::sync::Arc;

/// One of the two compilers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Tier {
    /// The single-pass compiler.
    Baseline,
    /// The optimizing compiler.
    Optimized,
}

/// A compiled method. It holds no address, so it can be installed anywhere.
#[derive(Debug)]
pub struct CompiledCode {
    /// The method.
    pub method: MethodId,
    /// The compiler.
    pub tier: Tier,
    /// The loop header at which it is entered, if not at the start.
    pub osr: Option<OsrEntry>,
    /// The answers of [`Linker::unique_target`](crate::Linker::unique_target) that it relies on.
    /// When one stops holding, the VM must stop calling this code and change the method's epoch.
    pub dependencies: Vec<(Position, MethodId)>,
    pub(crate) form: Form,
}

impl CompiledCode {
    /// The machine code; empty where the IR is interpreted.
    pub fn bytes(&self) -> &[u8] {
        match &self.form {
            Form::Native(native) => &native.bytes,
            Form::Interpreted(_) => &[],
        }
    }
}

#[derive(Debug)]
pub(crate) enum Form {
    Native(NativeCode),
    Interpreted(Box<crate::ir::Graph>),
}

#[derive(Debug)]
pub(crate) struct NativeCode {
    pub bytes: Vec<u8>,
    /// Sorted by `return_offset`.
    pub sites: Vec<Site>,
}

/// The instruction that code stands for, then the calls that it is inlined into, innermost first.
pub(crate) type Positions = SmallVec<[Position; 2]>;

/// A call instruction in compiled code.
#[derive(Debug)]
pub(crate) struct Site {
    pub return_offset: u32,
    pub positions: Positions,
    /// The stack map: the frame slots that hold references that are used after the call.
    pub references: SmallVec<[u32; 4]>,
    pub action: Action,
}

/// What the call at a site is for.
#[derive(Debug)]
pub(crate) enum Action {
    Invoke,
    Service(Service),
    Exit(Box<Exit>),
}

/// Work that the runtime does for compiled code. Operands that are not known here are in the
/// outgoing arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Service {
    Allocate(ClassId),
    /// Takes the length.
    AllocateArray(ClassId),
    /// Takes this many lengths.
    AllocateMultiArray(ClassId, u8),
    Initialize(ClassId),
    MakeConstant(StaticSlot),
    Throw(Check),
    ThrowLinkageError,
    /// Takes two floats.
    FloatRemainder,
    /// Takes two doubles.
    DoubleRemainder,
}

/// A run-time check that throws when it fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Check {
    Null,
    Zero,
    /// Takes the index and the length.
    Bounds,
    /// Takes the length.
    ArraySize,
    /// Takes the object.
    Cast(ClassId),
    /// Takes the value.
    ArrayStore,
    Monitor,
}

/// A way out of compiled code into the interpreter.
#[derive(Debug)]
pub(crate) struct Exit {
    pub reason: Reason,
    pub shape: Arc<Shape>,
    pub objects: Vec<ObjectShape>,
    /// One for each value of the shape, then one for each field of each object.
    pub locations: Vec<Location>,
}

/// A frame state without its values. These come frame by frame: locals, operands, lock.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Shape {
    /// Outermost first.
    pub frames: Vec<FrameShape>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FrameShape {
    pub position: Position,
    pub locals: Vec<(u16, Kind)>,
    pub stack: Vec<Kind>,
    pub locked: bool,
}

impl Shape {
    /// The kinds of its values, in order.
    pub fn kinds(&self) -> impl Iterator<Item = Kind> {
        self.frames.iter().flat_map(|frame| {
            let locals = frame.locals.iter().map(|local| local.1);
            locals
                .chain(frame.stack.iter().copied())
                .chain(frame.locked.then_some(Kind::Ref))
        })
    }
}

/// A removed object without its field values.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ObjectShape {
    pub class: ClassId,
    pub length: Option<i32>,
    pub fields: Vec<(u32, Storage)>,
}

/// Where a value is at an exit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Location {
    Register(u8),
    FloatRegister(u8),
    Slot(u32),
    Constant(u64),
    /// An index into [`Exit::objects`].
    Removed(u32),
}
