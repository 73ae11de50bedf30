//! The reader's format checks (JVMS 4.8), for a class that was built or changed in memory.

use super::constants::{self, check_field, check_method};
use super::members::{class_flags, has_one_visibility, method_flags_are_legal};
use super::{ParseError, Parsed, check_distinct, check_supertypes, require};
use crate::descriptor::{DESCRIPTOR_LIMIT, is_class_name, is_field_descriptor};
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
        if !matches!((version.major, version.minor), (45..=55, _) | (56..=69, 0)) {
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
    let name = &field.name;
    let access = field.access;
    check_field(name, &field.descriptor)?;
    let fits_interface = access.contains(Access::PUBLIC | Access::STATIC | Access::FINAL)
        && !access.contains(Access::TRANSIENT)
        && !(class.version.major >= 49 && access.contains(Access::ENUM));
    let is_legal = has_one_visibility(access)
        && !access.contains(Access::FINAL | Access::VOLATILE)
        && (fits_interface || !class.is_interface());
    require!(
        is_legal,
        "the field {name} has the illegal flags {:#06x}",
        access.0
    );

    // The constant value of an instance field is ignored (JVMS 4.7.2).
    if let Some(index) = field.constant
        && access.contains(Access::STATIC)
    {
        let fits = matches!(
            (class.pool.get(index), field.descriptor.as_str()),
            (Constant::Integer(_), "Z" | "B" | "C" | "S" | "I")
                | (Constant::Long(_), "J")
                | (Constant::Float(_), "F")
                | (Constant::Double(_), "D")
                | (Constant::String(_), "Ljava/lang/String;")
        );
        require!(
            fits,
            "the constant value of the field {name} is not of its type"
        );
    }
    Ok(())
}

fn check_declared_method(method: &Method, class: &ClassFile) -> Parsed<()> {
    let name = method.name.as_str();
    let mut access = method.access;
    let param_slots = check_method(name, &method.descriptor)?;
    if name == "<clinit>" {
        let is_legal = class.version.major < 51 || (method.is_static() && param_slots == 0);
        require!(is_legal, "<clinit> must be static and have no parameters");
        // Its other flags mean nothing (JVMS 4.6).
        access = Access::STATIC;
    } else {
        let is_legal = method_flags_are_legal(access, name, class);
        require!(
            is_legal,
            "the method {name} has the illegal flags {:#06x}",
            access.0
        );
    }
    let slots = param_slots + usize::from(!access.contains(Access::STATIC));
    require!(
        slots <= DESCRIPTOR_LIMIT,
        "the method {name} has too many parameters"
    );

    let is_bodiless = access.intersects(Access::ABSTRACT | Access::NATIVE);
    let Some(code) = &method.code else {
        require!(is_bodiless, "the method {name} has no code");
        return Ok(());
    };
    require!(
        !is_bodiless,
        "the abstract or native method {name} has code"
    );
    require!(
        slots <= code.max_locals.into(),
        "the parameters of {name} do not fit its locals"
    );
    check_code(code, name, class)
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
