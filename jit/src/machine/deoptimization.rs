//! The interpreter frames that a compiled frame stands for, read out of it as it leaves.
//!
//! # How it works
//!
//! For each exit, a compiler records an [`Exit`]. Its *shape* lists the frames, with the kind of each live local and
//! operand. Its *locations* say where each of those values is at that point: in a register, in a frame slot, a constant,
//! or an object that the optimizer removed. Leaving takes three steps:
//!
//! 1. The code calls the deoptimization stub, which saves the registers. The return address identifies the exit.
//! 2. [`Deoptimization::read`] copies each value from its location, while the compiled frame still exists.
//! 3. The stub drops that frame. If the VM had called it, [`call`](super::call) returns the state. If compiled code had,
//!    the state goes to the VM as [`Request::Resume`](super::Request::Resume), and the interpreter's result returns to
//!    that caller as if the compiled method had finished.
//!
//! The IR interpreter uses only step 2, with the values of its nodes as constants.
//!
//! # Why it is right
//!
//! - Only the innermost compiled frame ever leaves, and only at its own exit. No other frame is moved or patched.
//! - Locations are one flat list, so the compilers and [`Deoptimization::read`] must agree on its order: for each frame
//!   its locals, operands and lock, then the fields of each removed object.
//! - The upper half of a word that holds an `int` or a `float` is undefined in compiled code, so reading clears it.
//! - Nothing collects between step 2 and the moment when the VM gets the state. From then on the VM must treat its
//!   references as roots, through [`Deoptimization::visit_roots`].

use crate::abi::{ClassId, MethodId, Position};
use crate::code::{Exit, Location, Tier};
use crate::linker::Storage;
use jitfuzz_classfile::Kind;

/// The state of a compiled frame that has left. Its references are not roots until the VM makes them so.
#[derive(Clone, Debug)]
pub struct Deoptimization {
    /// Why it left.
    pub reason: Reason,
    /// Which compiler made the code.
    pub tier: Tier,
    /// The code that it left.
    pub code: super::CodeId,
    /// The frames, outermost first; more than one where calls were inlined. The last resumes by executing the instruction
    /// at its position. Each other is in the middle of the invoke at its position, with the arguments popped.
    pub frames: Vec<FrameImage>,
    /// The objects that the optimizer removed, which the VM must now allocate.
    pub objects: Vec<ObjectImage>,
}

/// Why compiled code left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Reason {
    /// A forced exit point counted down to it. The code is still good.
    Forced,
    /// Baseline code has spent its budget: the method is hot.
    TierUp,
    /// The method's epoch changed, because a dependency no longer holds.
    Invalidated,
    /// A branch went the way that the profile had never seen.
    BranchProfile,
    /// A receiver was not of the profiled class.
    TypeProfile,
    /// A guard before a loop could not rule out that a check in the loop fails.
    LoopPredicate,
}

impl Reason {
    /// Whether the code guessed wrong, so that the VM must discard it and remember the position.
    pub fn is_failed_speculation(self) -> bool {
        matches!(
            self,
            Self::BranchProfile | Self::TypeProfile | Self::LoopPredicate
        )
    }

    /// Its name in reports and in the IR's text form.
    pub fn name(self) -> &'static str {
        match self {
            Self::Forced => "forced",
            Self::TierUp => "tier-up",
            Self::Invalidated => "invalidated",
            Self::BranchProfile => "branch-profile",
            Self::TypeProfile => "type-profile",
            Self::LoopPredicate => "loop-predicate",
        }
    }
}

/// One interpreter frame.
#[derive(Clone, Debug)]
pub struct FrameImage {
    /// Its method and instruction.
    pub position: Position,
    /// The live locals with their slots. The rest may hold anything that is not a stale reference.
    pub locals: Vec<(u16, Value)>,
    /// The operands, bottom first. A `long` or `double` is one entry.
    pub stack: Vec<Value>,
    /// The object that a synchronized method has locked.
    pub lock: Option<Value>,
}

/// A value in a frame or in a removed object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value {
    /// A value by its bits, zero-extended. A return address is an `Int` that holds its bytecode index.
    Bits(Kind, u64),
    /// A reference to this entry of [`Deoptimization::objects`].
    Removed(usize),
}

impl Value {
    /// Its kind.
    pub fn kind(self) -> Kind {
        match self {
            Self::Bits(kind, _) => kind,
            Self::Removed(_) => Kind::Ref,
        }
    }
}

/// An object that exists only in a frame state.
#[derive(Clone, Debug)]
pub struct ObjectImage {
    /// Its class.
    pub class: ClassId,
    /// Its length, if it is an array.
    pub length: Option<i32>,
    /// What to store at which offset from its start. The monitor count is one of them. The rest is zero.
    pub fields: Vec<(u32, Storage, Value)>,
}

impl Deoptimization {
    /// Reads the values that `exit` describes.
    pub(crate) fn read(
        exit: &Exit,
        tier: Tier,
        code: super::CodeId,
        bits: impl Fn(Location) -> u64,
    ) -> Box<Self> {
        let value = |kind: Kind, location: Location| match (location, kind) {
            (Location::Removed(object), _) => Value::Removed(object as usize),
            (_, Kind::Int | Kind::Float) => Value::Bits(kind, bits(location) & u64::from(u32::MAX)),
            _ => Value::Bits(kind, bits(location)),
        };
        let mut locations = exit.locations.iter().copied();
        let mut next = |kind: Kind| {
            value(
                kind,
                locations
                    .next()
                    .expect("an exit locates every value of its shape"),
            )
        };
        let frames = exit
            .shape
            .frames
            .iter()
            .map(|frame| FrameImage {
                position: frame.position,
                locals: frame
                    .locals
                    .iter()
                    .map(|&(slot, kind)| (slot, next(kind)))
                    .collect(),
                stack: frame.stack.iter().map(|&kind| next(kind)).collect(),
                lock: frame.locked.then(|| next(Kind::Ref)),
            })
            .collect();
        let objects = exit
            .objects
            .iter()
            .map(|object| ObjectImage {
                class: object.class,
                length: object.length,
                fields: object
                    .fields
                    .iter()
                    .map(|&(offset, storage)| (offset, storage, next(storage.kind())))
                    .collect(),
            })
            .collect();
        Box::new(Self {
            reason: exit.reason,
            tier,
            code,
            frames,
            objects,
        })
    }

    /// The method whose code left.
    pub fn method(&self) -> MethodId {
        self.frames[0].position.method
    }

    /// Shows the collector every reference that is not null.
    pub fn visit_roots(&mut self, mut visit: impl FnMut(&mut u64)) {
        let frames = self.frames.iter_mut().flat_map(|frame| {
            frame
                .locals
                .iter_mut()
                .map(|local| &mut local.1)
                .chain(&mut frame.stack)
                .chain(&mut frame.lock)
        });
        let fields = self
            .objects
            .iter_mut()
            .flat_map(|object| object.fields.iter_mut().map(|field| &mut field.2));
        for value in frames.chain(fields) {
            if let Value::Bits(Kind::Ref, address @ 1..) = value {
                visit(address);
            }
        }
    }
}
