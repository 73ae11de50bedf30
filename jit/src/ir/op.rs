//! The operations of the IR, and what a pass may do with each.

use super::{ObjectId, OriginId, StateId, TableId};
use crate::abi::{ClassId, MethodId, StaticSlot, object};
use crate::code::Service;
use crate::linker::{Dispatch, Storage};
use crate::machine::Reason;
use jitfuzz_classfile::Kind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Type {
    Int,
    Long,
    Float,
    Double,
    Ref,
    /// [`Graph::vector_bytes`](super::Graph::vector_bytes) bytes.
    Vector,
    /// A state of the heap and the statics.
    Memory,
    Void,
}

impl Type {
    pub fn is_integer(self) -> bool {
        matches!(self, Self::Int | Self::Long)
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::Float | Self::Double)
    }

    /// The width of a scalar.
    pub fn bits(self) -> u32 {
        if matches!(self, Self::Int | Self::Float) {
            32
        } else {
            64
        }
    }

    /// What it is to the JVM, if anything.
    pub fn kind(self) -> Option<Kind> {
        Some(match self {
            Self::Int => Kind::Int,
            Self::Long => Kind::Long,
            Self::Float => Kind::Float,
            Self::Double => Kind::Double,
            Self::Ref => Kind::Ref,
            Self::Vector | Self::Memory | Self::Void => return None,
        })
    }
}

impl From<Kind> for Type {
    fn from(kind: Kind) -> Self {
        match kind {
            Kind::Int => Self::Int,
            Kind::Long => Self::Long,
            Kind::Float => Self::Float,
            Kind::Double => Self::Double,
            Kind::Ref => Self::Ref,
        }
    }
}

impl From<Storage> for Type {
    fn from(storage: Storage) -> Self {
        storage.kind().into()
    }
}

/// What a node does. Each comment gives its arguments. A *condition* is an `int` that is true
/// unless it is zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    /// Its bits, zero-extended. It is in no block and dominates everything.
    Constant(u64),
    /// A block's parameter.
    Param,
    /// The memory on entry.
    Start,
    /// An incoming word, or with `split` two that hold 32 bits each.
    Argument {
        word: u32,
        split: bool,
    },

    Unary(Unary),
    Binary(Binary),
    /// Two values of one type. It gives 0 or 1.
    Compare(Condition),
    /// Two values of one type. It gives -1, 0 or 1, and this number if either is NaN.
    Order(i8),
    /// A condition, the value if it holds, and the value if not.
    Select,

    /// An array that is not null.
    Length,
    /// An object that is not null. It gives the [`ClassId`].
    ClassOf,
    /// A reference. It gives 0 or 1.
    Instance {
        class: ClassId,
        null_passes: bool,
    },
    /// An array of references that is not null, and a reference. It gives 1 if the array may hold
    /// it.
    Storable,

    /// Memory and the cell's address.
    Load(Cell),
    /// Memory, the cell's address and a value, which is cut to the cell's size.
    Store(Cell),
    /// Memory, a source array and byte offset, a target array and byte offset, and a byte count.
    /// They may overlap.
    Copy,
    /// Memory and operands. The only safepoint. With `catches`, a `Pending` follows; without, an
    /// exception unwinds.
    Runtime {
        work: Work,
        origin: OriginId,
        catches: bool,
    },
    /// The `Runtime` just before it. It is garbage if that threw.
    Result,
    /// The `Runtime` before it. It takes the exception that was thrown, or gives null.
    Pending,

    /// Memory, a condition and the service's operands. Unless the condition holds, the service
    /// throws and the frame unwinds.
    Check(Service, OriginId),
    /// Memory, a condition and a frame state. Unless the condition holds, the frame leaves.
    Guard(Reason, StateId),
    /// Memory and a frame state: a forced exit point.
    Poll(StateId),
    /// Memory and a frame state. It does nothing, and lends its state to guards that move before
    /// its loop.
    Anchor(StateId),
    /// The fields of a removed object, as they are at the one frame state that uses it.
    Virtual(ObjectId),

    Fuel(i8),
    /// Sets bits of a byte in the coverage map.
    Mark {
        index: u32,
        bits: u8,
    },
    /// Records that optimized code of a method ran.
    Entered(MethodId),

    Vector(Lanewise, Storage),
    /// Follows the last use of vectors.
    EndVectors,

    /// The arguments of its one successor.
    Jump,
    /// A condition. Its first successor is for true.
    Branch,
    /// A key. Its first successor is the default.
    Switch(TableId),
    /// Memory, and the result if there is one.
    Return,
    /// Memory and an exception, with which the frame unwinds.
    Throw,

    /// A node that a pass has replaced by its one argument. None is left after
    /// [`Graph::tidy`](super::Graph::tidy).
    Replaced,
    Removed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Unary {
    Neg,
    Abs,
    Sqrt,
    /// Java's cast from the argument's type to the node's.
    Convert,
    /// To a `byte`, `char` or `short`, and back.
    Narrow(Storage),
    /// The same bits as another type.
    Reinterpret,
    BitCount,
    LeadingZeros,
    TrailingZeros,
    ReverseBytes,
}

/// With Java's meaning. An integer divisor is not zero, and a shift count is an `int`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Binary {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    Ushr,
    RotateLeft,
    Min,
    Max,
    /// The upper half of a signed product of two `long`s.
    MulHigh,
}

impl Binary {
    pub fn is_shift(self) -> bool {
        matches!(self, Self::Shl | Self::Shr | Self::Ushr | Self::RotateLeft)
    }

    /// Whether integer operands may be reordered and regrouped.
    pub fn is_associative(self) -> bool {
        matches!(
            self,
            Self::Add | Self::Mul | Self::And | Self::Or | Self::Xor | Self::Min | Self::Max
        )
    }
}

/// The last four are unsigned for integers. For floats they also hold, as `Ne` does, if either side
/// is NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Condition {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    Below,
    BelowEq,
    Above,
    AboveEq,
}

impl Condition {
    const ALL: [Self; 10] = {
        use Condition::*;
        [Eq, Ne, Lt, Le, Gt, Ge, Below, BelowEq, Above, AboveEq]
    };
    pub const LESS: u8 = 1;
    pub const EQUAL: u8 = 2;
    pub const GREATER: u8 = 4;
    pub const ANY_OUTCOME: u8 = Self::LESS | Self::EQUAL | Self::GREATER;

    /// The ordered outcomes for which it holds.
    pub fn outcomes(self) -> u8 {
        match self {
            Self::Eq => Self::EQUAL,
            Self::Ne => Self::LESS | Self::GREATER,
            Self::Lt | Self::Below => Self::LESS,
            Self::Le | Self::BelowEq => Self::LESS | Self::EQUAL,
            Self::Gt | Self::Above => Self::GREATER,
            Self::Ge | Self::AboveEq => Self::GREATER | Self::EQUAL,
        }
    }

    pub fn is_unsigned(self) -> bool {
        matches!(
            self,
            Self::Below | Self::BelowEq | Self::Above | Self::AboveEq
        )
    }

    /// The condition with these outcomes, of which there are one or two. `unsigned` does not affect
    /// `Eq` and `Ne`.
    pub fn with(outcomes: u8, unsigned: bool) -> Self {
        let fits = |it: &Self| matches!(it, Self::Eq | Self::Ne) || it.is_unsigned() == unsigned;
        Self::ALL
            .into_iter()
            .filter(fits)
            .find(|it| it.outcomes() == outcomes)
            .expect("one or two outcomes")
    }

    /// The same test with its sides exchanged.
    pub fn swapped(self) -> Self {
        // Reversing the three bits exchanges `LESS` and `GREATER`.
        Self::with(self.outcomes().reverse_bits() >> 5, self.is_unsigned())
    }

    /// The opposite test on values of a type.
    pub fn negated(self, of: Type) -> Self {
        Self::with(
            self.outcomes() ^ Self::ANY_OUTCOME,
            self.is_unsigned() != of.is_float(),
        )
    }
}

/// An alias class: accesses to different cells never overlap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Cell {
    /// Its address is an object.
    Field(u32, Storage),
    /// Its address is an array and an index within it.
    Element(Storage),
    Static(StaticSlot, Storage),
    /// A method's [`epoch`](crate::abi::MethodEntry::epoch).
    Epoch(MethodId),
}

impl Cell {
    pub const MONITOR: Self = Self::Field(object::MONITOR as u32, Storage::Int);

    pub fn storage(self) -> Storage {
        match self {
            Self::Field(_, storage) | Self::Element(storage) | Self::Static(_, storage) => storage,
            Self::Epoch(_) => Storage::Int,
        }
    }

    /// The types of its address.
    pub fn address(self) -> &'static [Type] {
        match self {
            Self::Field(..) => &[Type::Ref],
            Self::Element(_) => &[Type::Ref, Type::Int],
            Self::Static(..) | Self::Epoch(_) => &[],
        }
    }
}

/// What a safepoint does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Work {
    Call(Dispatch),
    New {
        class: ClassId,
        size: u32,
    },
    /// Takes a length that is not negative.
    NewArray {
        class: ClassId,
        element: Storage,
    },
    Service(Service),
}

/// An operation on vectors of one element type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Lanewise {
    /// Memory, an array and the first index.
    Load,
    /// Memory, an array, the first index and a vector.
    Store,
    /// A scalar, for every lane.
    Splat,
    /// Two vectors.
    Binary(Binary),
    /// A vector, and this count.
    Shift(Binary, u8),
    /// A vector, whose lanes it combines into a scalar.
    Reduce(Binary),
}

impl Op {
    /// Whether its first argument is the current memory.
    pub fn takes_memory(self) -> bool {
        use Op::*;
        matches!(
            self,
            Load(_) | Store(_) | Copy | Runtime { .. } | Result | Pending | Return | Throw
        ) || matches!(
            self,
            Check(..)
                | Guard(..)
                | Poll(_)
                | Anchor(_)
                | Vector(Lanewise::Load | Lanewise::Store, _)
        )
    }

    /// Whether it may run where the program would not have run it.
    pub fn is_speculatable(self, ty: Type) -> bool {
        match self {
            Self::Binary(Binary::Div | Binary::Rem) => ty.is_float(),
            Self::Unary(_) | Self::Binary(_) | Self::Compare(_) | Self::Order(_) | Self::Select => {
                true
            }
            _ => false,
        }
    }

    /// Whether its value depends on its arguments alone.
    pub fn is_pure(self) -> bool {
        use Op::*;
        matches!(
            self,
            Unary(_)
                | Binary(_)
                | Compare(_)
                | Order(_)
                | Select
                | Length
                | ClassOf
                | Instance { .. }
                | Storable
        )
    }

    /// Whether it can go when nothing uses it.
    pub fn is_removable(self) -> bool {
        self.is_pure()
            || matches!(
                self,
                Self::Param
                    | Self::Argument { .. }
                    | Self::Load(_)
                    | Self::Result
                    | Self::Virtual(_)
            )
            || matches!(self, Self::Vector(lanewise, _) if lanewise != Lanewise::Store)
    }

    pub fn ends_block(self) -> bool {
        matches!(
            self,
            Self::Jump | Self::Branch | Self::Switch(_) | Self::Return | Self::Throw
        )
    }

    /// Which argument is its condition.
    pub fn condition(self) -> Option<usize> {
        match self {
            Self::Branch | Self::Select => Some(0),
            Self::Check(..) | Self::Guard(..) => Some(1),
            _ => None,
        }
    }

    /// Its frame state, and the argument at which the state's values start.
    pub fn state(self) -> Option<(StateId, usize)> {
        match self {
            Self::Guard(_, state) => Some((state, 2)),
            Self::Poll(state) | Self::Anchor(state) => Some((state, 1)),
            _ => None,
        }
    }

    pub fn is_gone(self) -> bool {
        matches!(self, Self::Replaced | Self::Removed)
    }
}
