//! The model of a class file: plain owned data that the reader fills and the writer stores.
//!
//! Names are held as text. Only what bytecode itself refers to is held as a pool index. An attribute that has no field of
//! its own is kept as bytes, so that a class of any version survives reading and writing.

use std::collections::BTreeMap;
use std::ops::BitOr;

use crate::{Bci, ConstantPool, CpIndex};

/// A class or an interface.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ClassFile {
    /// The format's version.
    pub version: Version,
    /// The constants. The writer adds those that the names below need.
    pub pool: ConstantPool,
    /// Its access flags.
    pub access: Access,
    /// Its internal name, such as `java/lang/String`.
    pub name: String,
    /// Its superclass. Only `java/lang/Object` and module descriptors have none.
    pub super_name: Option<String>,
    /// Its direct superinterfaces.
    pub interfaces: Vec<String>,
    /// The fields that it declares.
    pub fields: Vec<Field>,
    /// The methods that it declares.
    pub methods: Vec<Method>,
    /// The file name that stack traces show.
    pub source_file: Option<String>,
    /// What its `Dynamic` and `InvokeDynamic` constants refer to.
    pub bootstrap_methods: Vec<BootstrapMethod>,
    /// The class whose nest it claims to be in.
    pub nest_host: Option<String>,
    /// The classes that it admits to its nest.
    pub nest_members: Vec<String>,
    /// The nested classes that it mentions, itself included.
    pub inner_classes: Vec<InnerClass>,
    /// The subclasses that it permits, if it is sealed.
    pub permitted_subclasses: Option<Vec<String>>,
    /// Whether it has a `Record` attribute.
    pub is_record: bool,
    /// The components in that attribute.
    pub record_components: Vec<RecordComponent>,
    /// Its other attributes.
    pub attributes: Vec<Attribute>,
}

impl ClassFile {
    /// A public class with no members.
    pub fn new(major: u16, name: &str, super_name: &str) -> ClassFile {
        ClassFile {
            version: Version { major, minor: 0 },
            access: Access::PUBLIC | Access::SUPER,
            name: name.into(),
            super_name: Some(super_name.into()),
            ..ClassFile::default()
        }
    }

    /// The method that it declares with this name and descriptor.
    pub fn method(&self, name: &str, descriptor: &str) -> Option<&Method> {
        self.methods
            .iter()
            .find(|method| method.name == name && method.descriptor == descriptor)
    }

    /// The field that it declares with this name and descriptor.
    pub fn field(&self, name: &str, descriptor: &str) -> Option<&Field> {
        self.fields
            .iter()
            .find(|field| field.name == name && field.descriptor == descriptor)
    }

    /// Whether it is an interface.
    pub fn is_interface(&self) -> bool {
        self.access.contains(Access::INTERFACE)
    }

    /// Whether its instances have no identity (JEP 401). The flag that says so meant nothing before Java 28.
    pub fn is_value_class(&self) -> bool {
        self.version.may_have_values()
            && !(self.access).intersects(Access::IDENTITY | Access::INTERFACE | Access::MODULE)
    }

    /// The instance fields that a constructor must set before it calls that of the superclass.
    pub fn strict_fields(&self) -> impl Iterator<Item = &Field> {
        self.fields.iter().filter(|field| {
            self.version.may_have_values()
                && field.access.contains(Access::STRICT_INIT)
                && !field.access.contains(Access::STATIC)
        })
    }
}

/// An attribute as it stands in the file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attribute {
    /// Its name.
    pub name: String,
    /// What follows its length. Pool indexes in it are those of its class.
    pub bytes: Vec<u8>,
}

/// A component of a record.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RecordComponent {
    /// Its name.
    pub name: String,
    /// Its type's descriptor.
    pub descriptor: String,
    /// Its signature and annotations.
    pub attributes: Vec<Attribute>,
}

/// A class file version. Java 8 writes 52.0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version {
    /// The major version.
    pub major: u16,
    /// The minor version.
    pub minor: u16,
}

impl Version {
    /// That of Java 25, the last whose rules on flags the reader enforces.
    const LAST_CHECKED: u16 = 69;
    /// That of Java 28, which has value classes as a preview.
    const FIRST_WITH_VALUES: u16 = 72;

    /// Whether a JVM loads it only under `--enable-preview`.
    pub fn is_preview(self) -> bool {
        self.major >= 56 && self.minor == u16::MAX
    }

    /// The release of Java that writes it.
    pub fn release(self) -> u16 {
        self.major.saturating_sub(44)
    }

    /// Whether some JVM may load it (JVMS 4.1).
    pub(crate) fn is_legal(self) -> bool {
        matches!(
            (self.major, self.minor),
            (45..=55, _) | (56.., 0 | u16::MAX)
        )
    }

    /// Whether it may give flags and frame types a meaning that Java 25 does not. Its JVM must then judge them.
    pub(crate) fn is_open_ended(self) -> bool {
        self.major > Self::LAST_CHECKED || self.is_preview()
    }

    fn may_have_values(self) -> bool {
        self.major > Self::FIRST_WITH_VALUES || self.major > Self::LAST_CHECKED && self.is_preview()
    }
}

/// The access flags of a class, a field or a method.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Access(pub u16);

macro_rules! flags {
    ($($name:ident = $bit:literal,)*) => {
        $(#[doc = concat!("`ACC_", stringify!($name), "`")] pub const $name: Access = Access($bit);)*
    };
}

impl Access {
    flags! {
        PUBLIC = 0x0001, PRIVATE = 0x0002, PROTECTED = 0x0004, STATIC = 0x0008, FINAL = 0x0010, SUPER = 0x0020,
        SYNCHRONIZED = 0x0020, VOLATILE = 0x0040, BRIDGE = 0x0040, TRANSIENT = 0x0080, VARARGS = 0x0080,
        NATIVE = 0x0100, INTERFACE = 0x0200, ABSTRACT = 0x0400, STRICT = 0x0800, SYNTHETIC = 0x1000,
        ANNOTATION = 0x2000, ENUM = 0x4000, MODULE = 0x8000, IDENTITY = 0x0020, STRICT_INIT = 0x0800,
    }

    /// Whether all of these flags are set.
    #[inline]
    pub const fn contains(self, flags: Access) -> bool {
        self.0 & flags.0 == flags.0
    }

    /// Whether any of these flags is set.
    #[inline]
    pub const fn intersects(self, flags: Access) -> bool {
        self.0 & flags.0 != 0
    }
}

impl BitOr for Access {
    type Output = Access;

    fn bitor(self, other: Access) -> Access {
        Access(self.0 | other.0)
    }
}

/// A field.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Field {
    /// Its access flags.
    pub access: Access,
    /// Its name.
    pub name: String,
    /// Its type's descriptor.
    pub descriptor: String,
    /// The `ConstantValue` of a static field.
    pub constant: Option<CpIndex>,
    /// Its other attributes.
    pub attributes: Vec<Attribute>,
}

impl Field {
    /// A field with no constant value.
    pub fn new(access: Access, name: impl Into<String>, descriptor: impl Into<String>) -> Field {
        Field {
            access,
            name: name.into(),
            descriptor: descriptor.into(),
            ..Field::default()
        }
    }
}

/// A method.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Method {
    /// Its access flags.
    pub access: Access,
    /// Its name.
    pub name: String,
    /// Its descriptor.
    pub descriptor: String,
    /// Its body, unless it is abstract or native.
    pub code: Option<Code>,
    /// Its other attributes.
    pub attributes: Vec<Attribute>,
}

impl Method {
    /// A method with no other attribute than its code.
    pub fn new(
        access: Access,
        name: impl Into<String>,
        descriptor: impl Into<String>,
        code: Option<Code>,
    ) -> Method {
        Method {
            access,
            name: name.into(),
            descriptor: descriptor.into(),
            code,
            attributes: Vec::new(),
        }
    }

    /// Whether it has no receiver.
    pub fn is_static(&self) -> bool {
        self.access.contains(Access::STATIC)
    }
}

/// A method's body.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Code {
    /// The most slots on its operand stack.
    pub max_stack: u16,
    /// Its slots of locals, parameters included.
    pub max_locals: u16,
    /// The bytecode.
    pub bytes: Vec<u8>,
    /// The exception table, in the order of search.
    pub handlers: Vec<Handler>,
    /// The `StackMapTable`, in rising order of bci.
    pub frames: Vec<StackMapFrame>,
    /// For each `early_larval` frame, by its bci, the `NameAndType` of every strict field that may still be unset there.
    pub unset_fields: BTreeMap<Bci, Vec<CpIndex>>,
    /// The `LineNumberTable`, in any order.
    pub lines: Vec<LineNumber>,
    /// Its other attributes. They name places in these very bytes, so code that is edited has none.
    pub attributes: Vec<Attribute>,
}

impl Code {
    /// Code with no handlers, stack map or line numbers.
    pub fn new(max_stack: u16, max_locals: u16, bytes: Vec<u8>) -> Code {
        Code {
            max_stack,
            max_locals,
            bytes,
            ..Code::default()
        }
    }

    /// The source line of the instruction at `bci`.
    pub fn line_at(&self, bci: Bci) -> Option<u16> {
        // Among entries that start at one place, HotSpot takes the first for that place and the last for later ones.
        let exact = self.lines.iter().find(|entry| entry.start == bci);
        let before = || {
            self.lines
                .iter()
                .filter(|entry| entry.start < bci)
                .max_by_key(|entry| entry.start)
        };
        exact.or_else(before).map(|entry| entry.line)
    }
}

/// An entry of the exception table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Handler {
    /// The first instruction that it covers.
    pub start: Bci,
    /// The first place after `start` that it does not cover.
    pub end: Bci,
    /// Where it goes.
    pub target: Bci,
    /// The class that it catches, or `None` for all.
    pub catch_type: Option<CpIndex>,
}

impl Handler {
    /// Whether it covers the instruction at `bci`.
    #[inline]
    pub fn covers(&self, bci: Bci) -> bool {
        self.start <= bci && bci < self.end
    }
}

/// Where a source line's code starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LineNumber {
    /// Its first instruction.
    pub start: Bci,
    /// The line.
    pub line: u16,
}

/// The types that hold at one instruction (JVMS 4.7.4). A `long` or a `double` is one entry.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StackMapFrame {
    /// The instruction, as an absolute index.
    pub bci: Bci,
    /// The locals.
    pub locals: FrameLocals,
    /// The operand stack, bottom first. It may hold one entry with `Same`, any number with `Full`, and else none.
    pub stack: Vec<VerificationType>,
}

/// A frame's locals, in terms of the frame before it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FrameLocals {
    /// The same locals.
    Same,
    /// Without the last one to three.
    Chop(u8),
    /// With one to three more.
    Append(Vec<VerificationType>),
    /// Exactly these.
    Full(Vec<VerificationType>),
}

/// A type in a stack map frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum VerificationType {
    /// Nothing usable.
    Top,
    /// `int`
    Int,
    /// `float`
    Float,
    /// `double`
    Double,
    /// `long`
    Long,
    /// `null`
    Null,
    /// A constructor's receiver, before it calls another constructor.
    UninitializedThis,
    /// An instance of this `Class` constant.
    Object(CpIndex),
    /// The result of the `new` at this place, before its constructor is called.
    Uninitialized(Bci),
}

/// An entry of the `BootstrapMethods` attribute.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BootstrapMethod {
    /// A `MethodHandle` constant.
    pub handle: CpIndex,
    /// Its static arguments.
    pub arguments: Vec<CpIndex>,
}

/// An entry of the `InnerClasses` attribute.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InnerClass {
    /// The nested class.
    pub name: String,
    /// The class that it is a member of, unless it is local or anonymous.
    pub outer: Option<String>,
    /// Its name in the source, unless it is anonymous.
    pub simple_name: Option<String>,
    /// Its flags in the source.
    pub access: Access,
}
