//! Value kinds, and the grammar of field and method descriptors (JVMS 4.3).

use std::fmt;

/// What the operand stack and the locals hold: the JVMS's computational types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    /// `int`, and the narrower types that are widened to it.
    Int,
    /// `long`
    Long,
    /// `float`
    Float,
    /// `double`
    Double,
    /// A reference.
    Ref,
}

impl Kind {
    /// How many locals or stack slots a value takes.
    #[inline]
    pub const fn slots(self) -> u16 {
        match self {
            Kind::Long | Kind::Double => 2,
            Kind::Int | Kind::Float | Kind::Ref => 1,
        }
    }
}

/// A primitive type of a field or an array element. Its value is its `newarray` code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(u8)]
pub enum Primitive {
    /// `boolean`
    Boolean = 4,
    /// `char`
    Char,
    /// `float`
    Float,
    /// `double`
    Double,
    /// `byte`
    Byte,
    /// `short`
    Short,
    /// `int`
    Int,
    /// `long`
    Long,
}

impl Primitive {
    /// All eight, in the order of their codes.
    pub const ALL: [Primitive; 8] = [
        Self::Boolean,
        Self::Char,
        Self::Float,
        Self::Double,
        Self::Byte,
        Self::Short,
        Self::Int,
        Self::Long,
    ];

    /// The type that a `newarray` operand names.
    pub fn from_code(code: u8) -> Option<Primitive> {
        Self::ALL
            .get(usize::from(code.checked_sub(Self::Boolean.code())?))
            .copied()
    }

    /// Its `newarray` operand.
    pub const fn code(self) -> u8 {
        self as u8
    }

    /// The type that a descriptor's letter names.
    pub fn from_letter(letter: char) -> Option<Primitive> {
        Self::ALL
            .into_iter()
            .find(|primitive| primitive.letter() == letter)
    }

    /// Its letter in a descriptor.
    pub const fn letter(self) -> char {
        ['Z', 'C', 'F', 'D', 'B', 'S', 'I', 'J'][self.position()]
    }

    /// Its keyword in Java.
    pub const fn name(self) -> &'static str {
        [
            "boolean", "char", "float", "double", "byte", "short", "int", "long",
        ][self.position()]
    }

    /// The bytes that an array element takes.
    pub const fn size(self) -> usize {
        [1, 2, 4, 8, 1, 2, 4, 8][self.position()]
    }

    /// What it is on the operand stack.
    pub const fn kind(self) -> Kind {
        match self {
            Self::Long => Kind::Long,
            Self::Float => Kind::Float,
            Self::Double => Kind::Double,
            _ => Kind::Int,
        }
    }

    const fn position(self) -> usize {
        (self.code() - Self::Boolean.code()) as usize
    }
}

/// Text that is not a descriptor.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not a valid descriptor")]
pub struct DescriptorError(String);

/// The type of a field, a parameter or a result. It displays as its descriptor.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum FieldType {
    /// A primitive.
    Primitive(Primitive),
    /// A class or interface, by its internal name such as `java/lang/String`.
    Object(String),
    /// An array of this component type.
    Array(Box<FieldType>),
}

impl FieldType {
    /// Reads a descriptor such as `[Ljava/lang/String;`.
    pub fn parse(descriptor: &str) -> Result<FieldType, DescriptorError> {
        if is_field_descriptor(descriptor) {
            Ok(Self::build(descriptor))
        } else {
            Err(DescriptorError(descriptor.into()))
        }
    }

    /// Reads the name in a `Class` constant: an internal name, or an array's descriptor.
    pub fn from_class_name(name: &str) -> Result<FieldType, DescriptorError> {
        if is_class_name(name) {
            Ok(FieldType::Object(name.into()))
        } else {
            Self::parse(name)
        }
    }

    /// The name that a `Class` constant would give this type. A primitive has none.
    pub fn class_name(&self) -> Option<String> {
        match self {
            FieldType::Primitive(_) => None,
            FieldType::Object(name) => Some(name.clone()),
            FieldType::Array(_) => Some(self.to_string()),
        }
    }

    /// What it is on the operand stack.
    pub fn kind(&self) -> Kind {
        match self {
            FieldType::Primitive(primitive) => primitive.kind(),
            FieldType::Object(_) | FieldType::Array(_) => Kind::Ref,
        }
    }

    fn build(valid: &str) -> FieldType {
        match valid.strip_prefix('[') {
            Some(component) => FieldType::Array(Box::new(Self::build(component))),
            None => match valid.chars().next().and_then(Primitive::from_letter) {
                Some(primitive) => FieldType::Primitive(primitive),
                None => FieldType::Object(valid[1..valid.len() - 1].into()),
            },
        }
    }
}

impl fmt::Display for FieldType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            FieldType::Primitive(primitive) => write!(f, "{}", primitive.letter()),
            FieldType::Object(name) => write!(f, "L{name};"),
            FieldType::Array(component) => write!(f, "[{component}"),
        }
    }
}

/// A method's parameter and result types. It displays as its descriptor.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct MethodDescriptor {
    /// The parameters, without the receiver.
    pub params: Vec<FieldType>,
    /// The result, or `None` for `void`.
    pub result: Option<FieldType>,
}

impl MethodDescriptor {
    /// Reads a descriptor such as `(IJ)V`. Its parameters take at most 255 slots.
    pub fn parse(descriptor: &str) -> Result<MethodDescriptor, DescriptorError> {
        let mut params = Vec::new();
        let (result, _) = walk_method(descriptor, |param| params.push(FieldType::build(param)))
            .ok_or_else(|| DescriptorError(descriptor.into()))?;
        Ok(MethodDescriptor {
            params,
            result: result.map(FieldType::build),
        })
    }

    /// The slots that the parameters take, without the receiver.
    pub fn param_slots(&self) -> u16 {
        self.params.iter().map(|param| param.kind().slots()).sum()
    }
}

impl fmt::Display for MethodDescriptor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("(")?;
        self.params.iter().try_for_each(|param| param.fmt(f))?;
        match &self.result {
            Some(result) => write!(f, "){result}"),
            None => f.write_str(")V"),
        }
    }
}

/// The most dimensions of an array, and the most slots of a method's parameters.
pub(crate) const DESCRIPTOR_LIMIT: usize = 255;

/// Whether this is the internal name of a class that is not an array (JVMS 4.2.1).
pub(crate) fn is_class_name(name: &str) -> bool {
    let mut previous = b'/';
    for byte in name.bytes() {
        if matches!(byte, b'.' | b';' | b'[') || (byte == b'/' && previous == b'/') {
            return false;
        }
        previous = byte;
    }
    previous != b'/'
}

pub(crate) fn is_field_descriptor(text: &str) -> bool {
    field_length(text) == Some(text.len())
}

/// The length of the field descriptor at the start of `text`.
fn field_length(text: &str) -> Option<usize> {
    let dimensions = text.bytes().take_while(|&byte| byte == b'[').count();
    let element = match text.as_bytes().get(dimensions)? {
        b'L' => {
            let name = &text[dimensions + 1..];
            let name = &name[..name.bytes().position(|byte| byte == b';')?];
            is_class_name(name).then_some(name.len() + 2)?
        }
        &letter => Primitive::from_letter(letter.into()).map(|_| 1)?,
    };
    (dimensions <= DESCRIPTOR_LIMIT).then_some(dimensions + element)
}

/// Checks a method descriptor without allocating, and shows each parameter's descriptor to `param`.
/// Gives the result's descriptor and the count of parameter slots.
pub(crate) fn walk_method<'a>(
    text: &'a str,
    mut param: impl FnMut(&'a str),
) -> Option<(Option<&'a str>, usize)> {
    let mut rest = text.strip_prefix('(')?;
    let mut slots = 0;
    while !rest.starts_with(')') {
        let (first, after) = rest.split_at(field_length(rest)?);
        slots += if matches!(first, "J" | "D") { 2 } else { 1 };
        param(first);
        rest = after;
    }
    let result = Some(&rest[1..]).filter(|&result| result != "V");
    (slots <= DESCRIPTOR_LIMIT && result.is_none_or(is_field_descriptor)).then_some((result, slots))
}
