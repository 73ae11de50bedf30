//! Verification types (JVMS 4.10.1.2). They borrow their names from descriptors, so tracking them allocates nothing.

use jitfuzz_classfile::{Bci, ConstantPool, Kind, Primitive, VerificationType};

/// The type of a local or of a value on the stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Type<'a> {
    /// An unassigned local, or the second slot of a long or a double.
    Top,
    /// `int` and everything narrower.
    Int,
    /// `long`
    Long,
    /// `float`
    Float,
    /// `double`
    Double,
    /// `null`
    Null,
    /// An instance of the class with this internal name, or an array with this descriptor.
    Object(&'a str),
    /// What the `new` at this place made, before its constructor ran.
    Uninitialized(Bci),
    /// A constructor's receiver, before it calls another constructor.
    UninitializedThis,
    /// What `jsr` pushes.
    ReturnAddress,
}

impl<'a> Type<'a> {
    /// `java.lang.Object`
    pub const OBJECT: Type<'static> = Type::Object("java/lang/Object");
    pub(super) const THROWABLE: Type<'static> = Type::Object("java/lang/Throwable");

    /// The type of a field descriptor.
    pub fn of(descriptor: &'a str) -> Option<Self> {
        Self::split_first(descriptor)
            .filter(|(_, rest)| rest.is_empty())
            .map(|(ty, _)| ty)
    }

    /// The type whose descriptor starts `text`, and the text after it.
    pub(super) fn split_first(text: &'a str) -> Option<(Self, &'a str)> {
        let element = text.trim_start_matches('[');
        let (ty, rest) = match element.strip_prefix('L') {
            Some(class) => class
                .split_once(';')
                .map(|(name, rest)| (Self::Object(name), rest))?,
            None => (
                Self::from(Primitive::from_letter(element.chars().next()?)?.kind()),
                &element[1..],
            ),
        };
        Some((
            if element.len() < text.len() {
                Self::Object(&text[..text.len() - rest.len()])
            } else {
                ty
            },
            rest,
        ))
    }

    pub(super) fn slots(self) -> usize {
        if matches!(self, Self::Long | Self::Double) {
            2
        } else {
            1
        }
    }

    /// The descriptor of an array's elements.
    pub(super) fn element(self) -> Option<&'a str> {
        if let Self::Object(name) = self {
            name.strip_prefix('[')
        } else {
            None
        }
    }

    /// Which of int, long, float, double and reference it is: the order of the JVM's typed opcodes.
    pub(super) fn family_index(self) -> u8 {
        [Self::Int, Self::Long, Self::Float, Self::Double]
            .iter()
            .position(|&ty| ty == self)
            .unwrap_or(4) as u8
    }

    pub(super) fn in_frame(self, pool: &mut ConstantPool) -> VerificationType {
        match self {
            // Only version 49 has return addresses, and it has no frames.
            Self::Top | Self::ReturnAddress => VerificationType::Top,
            Self::Int => VerificationType::Int,
            Self::Long => VerificationType::Long,
            Self::Float => VerificationType::Float,
            Self::Double => VerificationType::Double,
            Self::Null => VerificationType::Null,
            Self::Object(name) => VerificationType::Object(pool.add_class(name)),
            Self::Uninitialized(bci) => VerificationType::Uninitialized(bci),
            Self::UninitializedThis => VerificationType::UninitializedThis,
        }
    }
}

impl From<Kind> for Type<'_> {
    fn from(kind: Kind) -> Self {
        match kind {
            Kind::Int => Self::Int,
            Kind::Long => Self::Long,
            Kind::Float => Self::Float,
            Kind::Double => Self::Double,
            Kind::Ref => Type::OBJECT,
        }
    }
}

/// The parameters and the result (`None` for `void`) of a method descriptor.
pub(super) fn signature(descriptor: &str) -> Option<(Vec<Type<'_>>, Option<Type<'_>>)> {
    let (mut rest, result) = descriptor.strip_prefix('(')?.split_once(')')?;
    let mut parameters = Vec::new();
    while !rest.is_empty() {
        let (ty, after) = Type::split_first(rest)?;
        parameters.push(ty);
        rest = after;
    }
    Some((
        parameters,
        if result == "V" {
            None
        } else {
            Some(Type::of(result)?)
        },
    ))
}

/// Pairs of a class and one of its direct supertypes.
#[derive(Debug)]
pub(super) struct Hierarchy<'a>(pub(super) Vec<(&'a str, &'a str)>);

impl Hierarchy<'_> {
    pub(super) fn is_assignable(&self, from: Type<'_>, to: Type<'_>) -> bool {
        match (from, to) {
            (_, Type::Top) | (Type::Null, Type::Object(_)) => true,
            (Type::Object(from), Type::Object(to)) => self.is_subtype(from, to),
            _ => from == to,
        }
    }

    fn is_subtype(&self, from: &str, to: &str) -> bool {
        if from == to || Type::Object(to) == Type::OBJECT {
            return true;
        }
        if let (Some(from), Some(to)) = (from.strip_prefix('['), to.strip_prefix('[')) {
            return match (Type::of(from), Type::of(to)) {
                (Some(Type::Object(from)), Some(Type::Object(to))) => self.is_subtype(from, to),
                _ => false,
            };
        }
        let is_library_exception = from.starts_with("java/") && from.ends_with("Exception");
        (is_library_exception && Type::Object(to) == Type::THROWABLE)
            || self
                .0
                .iter()
                .any(|&(subtype, supertype)| subtype == from && self.is_subtype(supertype, to))
    }
}
