//! Failures of loading, linking and selection, worded as HotSpot words them.

use super::{Class, Handle, Method, Origin};
use jitfuzz_classfile::{FieldType, MethodDescriptor};
use std::fmt;

pub type LinkResult<T> = Result<T, LinkError>;

/// A failure that becomes visible only when execution reaches it.
#[derive(Clone, Debug)]
pub enum LinkError {
    /// No class has this internal name.
    Missing(String),
    /// The program gets this error.
    Throw(Linkage, String),
    /// A real JVM would have it. The run ends here, since a handler could otherwise hide the difference.
    Unsupported(String),
}

/// The errors that linking can throw.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    AbstractMethod,
    BootstrapMethod,
    ClassCircularity,
    ClassFormat,
    IllegalAccess,
    IncompatibleClassChange,
    Instantiation,
    NoClassDefFound,
    NoSuchField,
    NoSuchMethod,
    UnsatisfiedLink,
    UnsupportedClassVersion,
    Verify,
}

impl Linkage {
    pub fn class_name(self) -> String {
        format!("java/lang/{self:?}Error")
    }

    pub fn with(self, message: impl Into<String>) -> LinkError {
        LinkError::Throw(self, message.into())
    }

    /// The same error, where it is the library that falls short.
    pub(super) fn in_library(self, what: &str) -> LinkError {
        LinkError::Unsupported(self.with(what).to_string())
    }
}

impl fmt::Display for LinkError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing(name) => write!(f, "java.lang.NoClassDefFoundError: {name}"),
            Self::Throw(kind, message) => write!(f, "java.lang.{kind:?}Error: {message}"),
            Self::Unsupported(what) => f.write_str(what),
        }
    }
}

/// A method as source would declare it, such as `'int pkg.Main.f(long, byte[])'`. `qualifier` goes before the name.
pub(super) fn signature(modifier: &str, qualifier: &str, name: &str, descriptor: &str) -> String {
    fn source(of: &FieldType) -> String {
        match of {
            FieldType::Primitive(primitive) => primitive.name().into(),
            FieldType::Object(name) => name.replace('/', "."),
            FieldType::Array(component) => source(component) + "[]",
        }
    }
    let Ok(parsed) = MethodDescriptor::parse(descriptor) else {
        return format!("{qualifier}{name}{descriptor}");
    };
    let result = parsed.result.as_ref().map_or("void".into(), source);
    let parameters: Vec<_> = parsed.params.iter().map(source).collect();
    format!(
        "'{modifier}{result} {qualifier}{name}({})'",
        parameters.join(", ")
    )
}

impl Method {
    /// Its name in error messages.
    pub fn signature(&self) -> String {
        signature(
            "",
            &(self.class.java_name() + "."),
            self.name(),
            self.descriptor(),
        )
    }
}

/// The closing remark of messages about two classes.
pub fn whereabouts(first: Handle<Class>, second: Handle<Class>) -> String {
    let home = |class: Handle<Class>| match class.element().origin {
        Origin::Library => "module java.base of loader 'bootstrap'",
        Origin::Program | Origin::Hidden(_) => "unnamed module of loader 'app'",
    };
    let first_name = first.java_name();
    let second_name = second.java_name();
    if home(first) == home(second) {
        format!("({first_name} and {second_name} are in {})", home(first))
    } else {
        format!(
            "({first_name} is in {}; {second_name} is in {})",
            home(first),
            home(second)
        )
    }
}
