//! Reads fields and methods, and checks access flags (JVMS 4.1, 4.5, 4.6) as HotSpot does for each version.

use super::attributes::{Count, Seen};
use super::constants::{check_field, check_method};
use super::{Input, Parsed, attributes, code, require};
use crate::descriptor::DESCRIPTOR_LIMIT;
use crate::{Access, ClassFile, Code, Constant, ConstantPool, Field, Method, Version};

pub(super) fn class_flags(mut access: Access, version: Version) -> Parsed<Access> {
    if version.major < 53 {
        access.0 &= !Access::MODULE.0;
    }
    let is_interface = access.contains(Access::INTERFACE);
    if is_interface && version.major < 50 {
        access = access | Access::ABSTRACT;
    }
    let modern = version.major >= 49;
    let legal = if is_interface {
        access.contains(Access::ABSTRACT)
            && !(modern && access.intersects(Access::SUPER | Access::ENUM))
    } else {
        !(modern && access.contains(Access::ANNOTATION))
    };
    require!(
        version.is_open_ended() || legal && !access.contains(Access::ABSTRACT | Access::FINAL),
        "illegal class flags {:#06x}",
        access.0
    );
    Ok(access)
}

fn has_one_visibility(access: Access) -> bool {
    (access.0 & (Access::PUBLIC | Access::PROTECTED | Access::PRIVATE).0).count_ones() <= 1
}

pub(super) fn field(
    input: &mut Input<'_>,
    pool: &ConstantPool,
    class: &ClassFile,
) -> Parsed<Field> {
    let (access, name, descriptor) = (
        Access(input.u16()?),
        pool.utf8(input.index()?)?,
        pool.utf8(input.index()?)?,
    );
    check_field_head(access, name, descriptor, class)?;

    let mut constant = None;
    let attributes = attributes::each(input, pool, |attribute, body| match attribute {
        "ConstantValue" if access.contains(Access::STATIC) => {
            let index = body.index()?;
            check_constant_value(name, descriptor, pool.get(index))?;
            constant = Some(index);
            Ok(Seen::Modelled(Count::One))
        }
        _ => attributes::of_any_declaration(attribute, body, pool, class.version),
    })?;
    Ok(Field {
        access,
        name: name.into(),
        descriptor: descriptor.into(),
        constant,
        attributes,
    })
}

pub(super) fn method(
    input: &mut Input<'_>,
    pool: &ConstantPool,
    class: &ClassFile,
) -> Parsed<Method> {
    let (access, name, descriptor) = (
        Access(input.u16()?),
        pool.utf8(input.index()?)?,
        pool.utf8(input.index()?)?,
    );
    let (access, slots) = check_method_head(access, name, descriptor, class)?;

    let mut code = None;
    let attributes = attributes::each(input, pool, |attribute, body| match attribute {
        "Code" => {
            code = Some(code::read(body, pool, class.version, name)?);
            Ok(Seen::Modelled(Count::One))
        }
        "Exceptions" => {
            body.list(|input| Ok(pool.class_name(input.index()?).map(drop)?))?;
            Ok(Seen::Checked(Count::Many))
        }
        "MethodParameters" => {
            let count = body.u8()?;
            body.bytes(4 * usize::from(count))?;
            Ok(Seen::Checked(Count::One))
        }
        _ => attributes::of_any_declaration(attribute, body, pool, class.version),
    })?;
    check_method_body(access, name, slots, code.as_ref())?;
    Ok(Method {
        access,
        name: name.into(),
        descriptor: descriptor.into(),
        code,
        attributes,
    })
}

pub(super) fn check_field_head(
    access: Access,
    name: &str,
    descriptor: &str,
    class: &ClassFile,
) -> Parsed<()> {
    check_field(name, descriptor)?;
    let fits_interface = access.contains(Access::PUBLIC | Access::STATIC | Access::FINAL)
        && !access.contains(Access::TRANSIENT)
        && !(class.version.major >= 49 && access.contains(Access::ENUM));
    let is_legal = has_one_visibility(access)
        && !access.contains(Access::FINAL | Access::VOLATILE)
        && (fits_interface || !class.is_interface());
    require!(
        is_legal || class.version.is_open_ended(),
        "the field {name} has the illegal flags {:#06x}",
        access.0
    );
    Ok(())
}

pub(super) fn check_constant_value(field: &str, descriptor: &str, value: &Constant) -> Parsed<()> {
    let fits = matches!(
        (value, descriptor),
        (Constant::Integer(_), "Z" | "B" | "C" | "S" | "I")
            | (Constant::Long(_), "J")
            | (Constant::Float(_), "F")
            | (Constant::Double(_), "D")
            | (Constant::String(_), "Ljava/lang/String;")
    );
    require!(
        fits,
        "the constant value of the field {field} is not of its type"
    );
    Ok(())
}

/// Gives the flags that count, and the slots that the parameters and the receiver take.
pub(super) fn check_method_head(
    mut access: Access,
    name: &str,
    descriptor: &str,
    class: &ClassFile,
) -> Parsed<(Access, usize)> {
    let param_slots = check_method(name, descriptor)?;
    if name == "<clinit>" {
        let is_legal =
            class.version.major < 51 || (access.contains(Access::STATIC) && param_slots == 0);
        require!(is_legal, "<clinit> must be static and have no parameters");
        // Its other flags mean nothing (JVMS 4.6).
        access = Access::STATIC;
    } else {
        require!(
            class.version.is_open_ended() || method_flags_are_legal(access, name, class),
            "the method {name} has the illegal flags {:#06x}",
            access.0
        );
    }
    let slots = param_slots + usize::from(!access.contains(Access::STATIC));
    require!(
        slots <= DESCRIPTOR_LIMIT,
        "the method {name} has too many parameters"
    );
    Ok((access, slots))
}

pub(super) fn check_method_body(
    access: Access,
    name: &str,
    slots: usize,
    code: Option<&Code>,
) -> Parsed<()> {
    let is_bodiless = access.intersects(Access::ABSTRACT | Access::NATIVE);
    let Some(code) = code else {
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
    Ok(())
}

fn method_flags_are_legal(access: Access, name: &str, class: &ClassFile) -> bool {
    let major = class.version.major;
    let none_of = |flags: Access| !access.intersects(flags);
    let is_abstract = access.contains(Access::ABSTRACT);
    let abstract_is_legal =
        none_of(Access::FINAL | Access::NATIVE | Access::PRIVATE | Access::STATIC)
            && (major < 49 || none_of(Access::SYNCHRONIZED))
            && (!(49..61).contains(&major) || none_of(Access::STRICT));
    let fits_place = if name == "<init>" {
        !class.is_interface()
            && none_of(
                Access::STATIC
                    | Access::FINAL
                    | Access::SYNCHRONIZED
                    | Access::NATIVE
                    | Access::ABSTRACT,
            )
            && (major < 49 || none_of(Access::BRIDGE))
    } else if !class.is_interface() {
        true
    } else if major >= 52 {
        access.intersects(Access::PUBLIC | Access::PRIVATE)
            && none_of(Access::NATIVE | Access::FINAL | Access::SYNCHRONIZED)
    } else {
        access.contains(Access::PUBLIC | Access::ABSTRACT)
    };
    has_one_visibility(access) && fits_place && (!is_abstract || abstract_is_legal)
}
