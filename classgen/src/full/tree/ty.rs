//! The types, classes, fields and variables that a tree can name. [`Classes`](super::Classes) says how classes are related.

use std::fmt;

use crate::full::table::LibraryType;
use crate::number::{Num, Prim};

/// A class of the program, or one of the library.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Class {
    Main,
    /// The interface: `int f(int)` and `int g(int)`, which has a default from version 52 on.
    I,
    /// Implements `I`. It has whichever instance fields the program names.
    A,
    /// Extends `A`.
    B,
    /// Extends `A`.
    C,
    /// Extends `B`.
    D,
    /// Implements `I`, and is no `A`.
    E,
    /// An unchecked exception.
    X,
    // Classes with a static initializer.
    L0,
    L1,
    L2,
    L3,
    /// A second interface, which is unrelated to `I`: `int h(int)`. `C` and `E` implement it.
    J,
    /// An interface that extends `J`. `D` implements it.
    K,
    /// One that the input declares, by its position.
    Declared(u8),
    Object,
    String,
    StringBuilder,
    Integer,
    Long,
    Mirror,
    Throwable,
    RuntimeException,
    ArithmeticException,
    IndexOutOfBoundsException,
    NullPointerException,
    CastException,
}

impl Class {
    /// The classes that every program may use without declaring them.
    pub(crate) const STANDARD: [Self; 14] = {
        use Class::*;
        [Main, I, A, B, C, D, E, X, L0, L1, L2, L3, J, K]
    };
    pub(crate) const LAZY: [Self; 4] = [Self::L0, Self::L1, Self::L2, Self::L3];

    /// The descriptor of an array of a library class, which holds the class's own descriptor and name.
    pub(crate) fn library_array(self) -> Option<&'static str> {
        Some(match self {
            Self::Object => "[Ljava/lang/Object;",
            Self::String => "[Ljava/lang/String;",
            Self::StringBuilder => "[Ljava/lang/StringBuilder;",
            Self::Integer => "[Ljava/lang/Integer;",
            Self::Long => "[Ljava/lang/Long;",
            Self::Mirror => "[Ljava/lang/Class;",
            Self::Throwable => "[Ljava/lang/Throwable;",
            Self::RuntimeException => "[Ljava/lang/RuntimeException;",
            Self::ArithmeticException => "[Ljava/lang/ArithmeticException;",
            Self::IndexOutOfBoundsException => "[Ljava/lang/IndexOutOfBoundsException;",
            Self::NullPointerException => "[Ljava/lang/NullPointerException;",
            Self::CastException => "[Ljava/lang/ClassCastException;",
            _ => return None,
        })
    }

    pub(crate) fn is_own(self) -> bool {
        self < Self::Object
    }

    pub(crate) fn is_declared(self) -> bool {
        matches!(self, Self::Declared(_))
    }

    /// The position of one of the program's classes: the standard ones come first.
    pub(crate) fn index(self) -> usize {
        match self {
            Self::Declared(number) => Self::STANDARD.len() + usize::from(number),
            _ => Self::STANDARD
                .binary_search(&self)
                .expect("it is one of the program's"),
        }
    }

    pub(crate) fn is_exception(self) -> bool {
        self == Self::X || self >= Self::Throwable
    }

    /// Whether a tree may hold its instances as `Object`s. Boxes, strings and exceptions are kept
    /// out, because a JVM may share or duplicate them, which `==` and locks would show.
    pub(crate) fn is_plain(self) -> bool {
        self <= Self::Object && !matches!(self, Self::Main | Self::X)
    }
}

/// The simple name of one of the program's classes, other than the main one.
impl fmt::Display for Class {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Declared(number) => write!(out, "T{number}"),
            _ => write!(out, "{self:?}"),
        }
    }
}

/// The type of an expression, a variable, a field or a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Ty {
    Void,
    /// A condition. It is only ever branched on.
    Test,
    /// Expressions and variables are never narrower than `int`. Fields, elements and results may be.
    Prim(Prim),
    Array(Prim),
    Matrix(Prim),
    Object(Class),
    Objects(Class),
    /// A reference that only entries of the table make and take.
    Library(LibraryType),
}

impl Ty {
    pub(crate) const INT: Self = Self::Prim(Prim::Int);
    pub(crate) const LONG: Self = Self::Prim(Prim::Long);
    pub(crate) const A: Self = Self::Object(Class::A);
    pub(crate) const OBJECT: Self = Self::Object(Class::Object);

    pub(crate) fn num(self) -> Option<Num> {
        if let Self::Prim(prim) = self {
            Some(prim.num())
        } else {
            None
        }
    }

    /// The type of what is read from storage of this type.
    pub(crate) fn widened(self) -> Self {
        self.num().map_or(self, Self::from)
    }

    pub(crate) fn is_array(self) -> bool {
        matches!(self, Self::Array(_) | Self::Matrix(_) | Self::Objects(_))
    }

    pub(crate) fn is_reference(self) -> bool {
        self.is_array() || matches!(self, Self::Object(_) | Self::Library(_))
    }

    /// The type of an array's elements.
    pub(crate) fn element(self) -> Self {
        match self {
            Self::Array(prim) => Self::Prim(prim),
            Self::Matrix(prim) => Self::Array(prim),
            Self::Objects(class) => Self::Object(class),
            _ => unreachable!("{self:?} is no array"),
        }
    }

    /// Whether a handler of this type catches all that an operation can throw. A failing initializer has its own.
    pub(crate) fn catches_all(self) -> bool {
        matches!(
            self,
            Self::Object(Class::RuntimeException | Class::Throwable)
        )
    }

    /// Its descriptor, unless that depends on the program's name.
    pub(crate) fn library_descriptor(self) -> Option<&'static str> {
        Some(match self {
            Self::Void => "V",
            Self::Test => "Z",
            Self::Prim(prim) => &prim.array_descriptor()[1..],
            Self::Array(prim) => prim.array_descriptor(),
            Self::Matrix(prim) => prim.matrix_descriptor(),
            Self::Object(class) => &class.library_array()?[1..],
            Self::Objects(class) => class.library_array()?,
            Self::Library(library) => library.descriptor(),
        })
    }

    pub(crate) fn class(self) -> Option<Class> {
        if let Self::Object(class) | Self::Objects(class) = self {
            Some(class)
        } else {
            None
        }
    }
}

impl From<Num> for Ty {
    fn from(num: Num) -> Self {
        Self::Prim(num.into())
    }
}

/// A local variable or a parameter. Its number is unique in the whole program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Var {
    pub(crate) id: VarId,
    pub(crate) ty: Ty,
    /// No expression assigns to it, so what is known of its first value stays true. A loop's counter is final.
    pub(crate) is_final: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct VarId(pub(crate) u16);

impl VarId {
    pub(crate) fn index(self) -> usize {
        self.0.into()
    }
}

/// A field. It is declared if it is a component, or if some live code names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Field {
    pub(crate) owner: Class,
    pub(crate) role: Role,
    pub(crate) ty: Ty,
    pub(crate) index: u8,
    pub(crate) is_volatile: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Role {
    /// The static count of calls of `t`.
    Calls,
    /// The static hash, for what methods with no hash of their own observe.
    Sink,
    Static,
    Instance,
}

impl Field {
    pub(crate) const CALLS: Self = Self::new(Class::Main, Role::Calls, Ty::INT, 0);
    pub(crate) const SINK: Self = Self::new(Class::Main, Role::Sink, Ty::LONG, 0);
    /// What `A`'s constructor stores its argument in.
    pub(crate) const KEY: Self = Self::new(Class::A, Role::Instance, Ty::INT, 0);
    pub(crate) const NEXT: Self = Self::new(Class::A, Role::Instance, Ty::A, 0);

    pub(crate) const fn new(owner: Class, role: Role, ty: Ty, index: u8) -> Self {
        Self {
            owner,
            role,
            ty,
            index,
            is_volatile: false,
        }
    }

    pub(crate) fn is_static(self) -> bool {
        self.role != Role::Instance
    }

    /// Whether it is one of the shared arrays, which the scaffolding fills.
    pub(crate) fn is_shared_array(self) -> bool {
        self.owner == Class::Main && matches!(self.ty, Ty::Array(_))
    }
}

/// Its name.
impl fmt::Display for Field {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        // No field of a declared class may hide another in Java.
        if let Class::Declared(number) = self.owner {
            match (self.role, self.ty) {
                (Role::Instance, _) => {
                    return write!(out, "f{number}{}", char::from(b'a' + self.index));
                }
                (_, Ty::Object(class)) => write!(out, "s{class}_")?,
                (_, Ty::Objects(class)) => write!(out, "s{class}s_")?,
                _ => out.write_str("s_")?,
            }
        }
        let (stem, plural) = match (self.role, self.ty) {
            (Role::Calls, _) => return out.write_str("calls"),
            (Role::Sink, _) => return out.write_str("sink"),
            (_, Ty::Prim(prim)) => (prim.name(), ""),
            (_, Ty::Array(prim)) => (prim.name(), "s"),
            _ => ("ref", ""),
        };
        write!(
            out,
            "{stem}{plural}{}{}",
            if self.is_volatile { "V" } else { "" },
            self.index
        )
    }
}
