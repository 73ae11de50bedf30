//! The reader's format checks (JVMS 4.8), for a class that was built or changed in memory.

use super::constants;
use super::members::{
    check_constant_value, check_field_head, check_method_body, check_method_head, class_flags,
};
use super::{ParseError, Parsed, check_distinct, check_supertypes, require};
use crate::descriptor::{is_class_name, is_field_descriptor};
use crate::{Access, ClassFile, Code, Constant, Field, Method};

/// A class file stores each count in 16 bits.
const MAX_COUNT: usize = u16::MAX as usize;

impl ClassFile {
    /// Makes the checks of [`ClassFile::parse`] on a class that was built or changed in memory, without writing it.
    ///
    /// It checks the version, the constant pool, names, descriptors, flags, members, exception tables and attributes.
    /// It does not check what only matters when the class is written: the length of each text, the size of the file,
    /// and whether each stack map frame has an encoding. The code is left to [`verify`](crate::verify()).
    ///
    /// ```
    /// use jitfuzz_classfile::{Access, ClassFile, Field};
    ///
    /// let mut class = ClassFile::new(52, "Point", "java/lang/Object");
    /// class.fields.push(Field::new(Access::PUBLIC, "x", "I"));
    /// assert!(class.check_format().is_ok());
    ///
    /// class.fields.push(Field::new(Access::PUBLIC, "x", "I"));
    /// assert!(class.check_format().is_err());
    /// ```
    pub fn check_format(&self) -> Result<(), ParseError> {
        let version = self.version;
        if !version.is_legal() {
            return Err(ParseError::UnsupportedVersion(version));
        }
        check_count("constants", self.pool.entries().len())?;
        check_count("interfaces", self.interfaces.len())?;
        check_count("fields", self.fields.len())?;
        check_count("methods", self.methods.len())?;
        check_constant_tags(self)?;
        constants::check(self)?;
        class_flags(self.access, version)?;
        check_class_names(self)?;
        check_supertypes(self)?;
        for field in &self.fields {
            check_declared_field(field, self)?;
        }
        for method in &self.methods {
            check_declared_method(method, self)?;
        }
        let fields = self.fields.iter();
        check_distinct("field", fields.map(|it| (&*it.name, &*it.descriptor)))?;
        let methods = self.methods.iter();
        check_distinct("method", methods.map(|it| (&*it.name, &*it.descriptor)))?;
        check_attributes(self)
    }
}

fn check_count(what: &str, count: usize) -> Parsed<()> {
    require!(count <= MAX_COUNT, "there are more than {MAX_COUNT} {what}");
    Ok(())
}

/// Refuses a sort of constant that is newer than the class (JVMS table 4.4-B).
fn check_constant_tags(class: &ClassFile) -> Parsed<()> {
    let major = class.version.major;
    for (index, entry) in class.pool.entries().iter().enumerate() {
        let since = match entry {
            Constant::MethodHandle(..) | Constant::MethodType(_) | Constant::InvokeDynamic(..) => {
                51
            }
            Constant::Module(_) | Constant::Package(_) => 53,
            Constant::Dynamic(..) => 55,
            _ => continue,
        };
        require!(
            major >= since,
            "constant #{index} needs version {since}, not {major}"
        );
    }
    Ok(())
}

/// Checks the names that the model holds as text. In a file they are `Class` constants, and are checked with the pool.
fn check_class_names(class: &ClassFile) -> Parsed<()> {
    let inner_classes = class.inner_classes.iter();
    let names = std::iter::once(&class.name)
        .chain(&class.super_name)
        .chain(&class.interfaces)
        .chain(&class.nest_host)
        .chain(&class.nest_members)
        .chain(class.permitted_subclasses.iter().flatten())
        .chain(inner_classes.flat_map(|inner| std::iter::once(&inner.name).chain(&inner.outer)));
    for name in names {
        let is_array = name.starts_with('[') && is_field_descriptor(name);
        require!(
            is_array || is_class_name(name),
            "`{name}` is not a class name"
        );
    }
    Ok(())
}

fn check_declared_field(field: &Field, class: &ClassFile) -> Parsed<()> {
    check_field_head(field.access, &field.name, &field.descriptor, class)?;
    // The constant value of an instance field is ignored (JVMS 4.7.2).
    if let Some(index) = field.constant
        && field.access.contains(Access::STATIC)
    {
        check_constant_value(&field.name, &field.descriptor, class.pool.get(index))?;
    }
    Ok(())
}

fn check_declared_method(method: &Method, class: &ClassFile) -> Parsed<()> {
    let name = &method.name;
    let (access, slots) = check_method_head(method.access, name, &method.descriptor, class)?;
    check_method_body(access, name, slots, method.code.as_ref())?;
    match &method.code {
        Some(code) => check_code(code, name, class),
        None => Ok(()),
    }
}

fn check_code(code: &Code, method: &str, class: &ClassFile) -> Parsed<()> {
    let length = code.bytes.len();
    require!(
        (1..=MAX_COUNT).contains(&length),
        "the method {method} has {length} bytes of code"
    );
    check_count("handlers", code.handlers.len())?;
    for handler in &code.handlers {
        let is_inside = handler.start < handler.end
            && handler.end.index() <= length
            && handler.target.index() < length;
        require!(
            is_inside,
            "a handler of {method} has an illegal range or target"
        );
        if let Some(index) = handler.catch_type {
            class.pool.class_name(index)?;
        }
    }
    let lines_are_inside = code.lines.iter().all(|line| line.start.index() < length);
    require!(
        lines_are_inside,
        "a line of {method} starts outside its code"
    );
    Ok(())
}

fn check_attributes(class: &ClassFile) -> Parsed<()> {
    require!(
        class.nest_host.is_none() || class.nest_members.is_empty(),
        "the class is both a nest's host and a member"
    );
    require!(
        class.permitted_subclasses.is_none() || !class.access.contains(Access::FINAL),
        "a final class permits subclasses"
    );
    for inner in &class.inner_classes {
        class_flags(inner.access, class.version)?;
        require!(
            inner.outer.as_ref() != Some(&inner.name),
            "{} is its own outer class",
            inner.name
        );
    }
    for method in &class.bootstrap_methods {
        class.pool.method_handle(method.handle)?;
        for &argument in &method.arguments {
            require!(
                is_loadable(class.pool.get(argument)),
                "the bootstrap argument {argument} is not a loadable constant"
            );
        }
    }
    Ok(())
}

/// JVMS table 4.4-C.
fn is_loadable(constant: &Constant) -> bool {
    use Constant::*;
    let is_number = matches!(constant, Integer(_) | Float(_) | Long(_) | Double(_));
    is_number
        || matches!(
            constant,
            Class(_) | String(_) | MethodHandle(..) | MethodType(_) | Dynamic(..)
        )
}
